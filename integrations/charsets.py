"""Turns the bytes of mail, web pages and files into text."""

import codecs
import re
from collections.abc import Sequence
from contextlib import suppress

from integrations.wording import well_formed

BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)

# Programs put the older name on text in the larger set that replaced it.
_SUPERSETS = {
    "euc_kr": "cp949",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "cp950",
    "shift_jis": "cp932",
    "iso2022_jp": "iso2022_jp_ext",
    "iso8859-1": "cp1252",
}


def decode(data: bytes, charset: str | None) -> str:
    """Decode by the label, or else by detection. A byte that doesn't fit becomes U+FFFD."""
    codec = codec_called(charset) or detect(data) or "cp1252"
    return well_formed(data.decode(codec, "replace")).removeprefix("\ufeff")


def detect(data: bytes, likely: str | None = None, among: Sequence[str] = ()) -> str | None:
    """Find a codec that fits all the bytes: `likely` (or UTF-8) if it does, else the best one."""
    if not data.startswith(BYTE_ORDER_MARKS):
        with suppress(UnicodeError):
            data.decode(codec := codec_called(likely) or "utf-8")
            return codec
    from charset_normalizer import from_bytes

    best = from_bytes(data, cp_isolation=list(among), threshold=1 if among else 0.2).best()
    return best.encoding if best else None


def codec_called(charset: str | None) -> str | None:
    """Python's codec for a label. ASCII gives None, since it is put on text of any kind."""
    label = re.sub(r"^(x-)?windows-?(?=\d)", "cp", (charset or "").lower()).removeprefix("x-")
    try:
        name = codecs.lookup(label.partition("*")[0]).name  # a language may follow the star
        b"\xff".decode(name, "replace")
    except (LookupError, ValueError):  # unknown, or one of Python's that is no character set
        return None
    return None if name == "ascii" else _SUPERSETS.get(name, name)
