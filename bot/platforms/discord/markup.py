"""Discord's own Markdown."""

import re
from contextlib import suppress
from datetime import datetime

from bot.chat.markdown import FENCE, PRODUCT

_URL = r"https?://[^\s<>*`|\\]+"
_SYNTAX = re.compile(rf"({_URL})|([\\*_~|`\[<]|^[>#-]|(?<=^\s)[>#-])", re.M)
_SPELLED = re.compile(  # as `spell` writes an instant, in either language
    r"(\d{4})(?:-|년 )(\d\d?)(?:-|월 )(\d\d?)(?:일 \w+)? (\d\d:\d\d(?::\d\d)?) "
    r"\((?:[\w/\\+-]+, UTC([+-]\d\d:\d\d)|UTC)\)"
)
_CODE_OR_URL = re.compile(rf"(``.+?``|`[^`]+`|{_URL})")
_REWRITES = (
    (re.compile(r"^#{4,6}\s+(.+)"), r"**\1**"),  # it has three levels of heading
    (re.compile(r"^ {0,3}(?:-{3,}|\*{3,}|_{3,})\s*$"), "────────"),
    (re.compile(r"^(\s*)\+ "), r"\1- "),
)


def escape(text: str) -> str:
    """`<` is escaped too, so that `<@&42>` doesn't even look like a mention."""
    escaped = _SYNTAX.sub(lambda found: found[1] or f"\\{found[2]}", text)
    return _SPELLED.sub(_with_timestamp, escaped)


def _with_timestamp(spelled: re.Match[str]) -> str:
    """Discord shows it on each reader's own clock."""
    year, month, day, clock, offset = spelled.groups()
    with suppress(ValueError):
        moment = datetime.fromisoformat(f"{year}-{month:0>2}-{day:0>2}T{clock}{offset or 'Z'}")
        return f"{spelled[0]} · <t:{int(moment.timestamp())}:f>"
    return spelled[0]


def dialect(flat: str) -> str:
    """Rewrite what Discord would show wrongly, or swallow. Code is left as it is."""
    lines, in_code = [], False
    for line in flat.split("\n"):
        is_fence = bool(FENCE.match(line))
        in_code ^= is_fence
        lines.append(line if in_code or is_fence else _prose(line))
    return "\n".join(lines)


def _prose(line: str) -> str:
    for pattern, replacement in _REWRITES:
        line = pattern.sub(replacement, line)
    pieces = _CODE_OR_URL.split(line)
    pieces[::2] = map(_words, pieces[::2])
    return "".join(pieces)


def _words(text: str) -> str:
    text = PRODUCT.sub(lambda stars: "\\*" * len(stars[0]), text)
    return re.sub(r"(?<!\\)(\|(?=\|)|<(?=[@#]))", r"\\\1", text).replace("![", "[")
