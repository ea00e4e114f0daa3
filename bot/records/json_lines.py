"""JSON Lines, in UTF-8."""

import json
from base64 import b64encode
from datetime import datetime

# Some readers end a line at these too.
_BREAKS = {ord(each): f"\\u{ord(each):04x}" for each in "\x85\u2028\u2029"}


def json_line(record: object) -> bytes:
    """A time is ISO, and bytes are `{"base64": ...}`."""
    text = json.dumps(record, ensure_ascii=False, default=_plain).translate(_BREAKS)
    return text.encode(errors="replace") + b"\n"


def _plain(value: datetime | bytes) -> object:
    if isinstance(value, datetime):
        return value.isoformat()
    return {"base64": b64encode(value).decode()}
