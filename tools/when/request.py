"""Strips a request of its politeness ("remind me to", "알려줘"), and cuts the time out of it."""

import re
import unicodedata

from tools.when.pieces import View
from tools.when.quoting import unquoted
from tools.when.runs import Run

_ASKING = (
    r"(?:좀\s)?(?:알려|말해|리마인드\s?(?:해)?|(?:알림|알람|리마인더)\s?(?:좀\s)?(?:설정\s?해|맞춰|보내|해)?)"
    r"\s?(?:줘요?|주세요|줄래요?|주라|주십시오|주실래요|주겠니)|리마인드|(?<=라고\s)해\s?(?:줘요?|주세요)"
)
_OPENING = re.compile(
    r"(?:(?:please|pls|can you|could you)\s+){0,2}(?:remind\s+(?=me\b))?me\b(?![-'’])[\s,:]*"
    r"|set (?:a |an )?(?:reminder|alarm)\s+(?:for\s+)?|for\s+(?=\d\S*\s?[ap]m|tomorrow|\w+day\b)"
    r"|(?:나한테|나에게|저에게|저한테)\s+",
    re.I,
)
_CLOSING = re.compile(
    rf"(?:(?<![가-힣])|(?<=[에고]))(?:{_ASKING})[.!?~]*$|,?\s(?:please|pls)[.!?]*$", re.I
)
_LEADING = re.compile(
    rf"(?:(?:(?:please\s+)?remind\s+)?me(?:\s+|$))?(?:(?:to|that)(?:\s+|$))?(?:(?:{_ASKING})[\s,:.]+)?(?:(?:나한테|나에게)\s+)?",
    re.I,
)
_TAIL = 40


def trimmed(text: str) -> str:
    text = unicodedata.normalize("NFC", text).strip()
    if opening := _OPENING.match(text):
        text = text[opening.end() :]
    closing = _CLOSING.search(text, max(0, len(text) - _TAIL))
    return text[: closing.start()].rstrip() if closing else text


def text_without(runs: tuple[Run, ...], text: str, view: View) -> str:
    """What is left, as typed. Only the punctuation that set the time off goes with it."""
    kept, at = [], 0
    stretches = sorted(stretch for run in runs for stretch in run.stretches)
    for first, last in stretches:
        start, end = max(at, view.offsets[first]), max(at, view.offsets[last - 1] + 1)
        before, inside = text[at:start], text[start:end]
        for opening, closing in ("()", "[]"):
            if text[end : end + 1] == closing and (opening in inside or before.endswith(opening)):
                before, end = before.removesuffix(opening), end + 1
            elif closing in inside and opening not in inside:
                before = before.removesuffix(opening)
        kept.append(before)
        at = end
    kept.append(text[at:] if text[at:].strip(" .!?") else "")
    stripped = [_without_separators(each, n > 0, n < len(stretches)) for n, each in enumerate(kept)]
    rest = " ".join(each for each in stripped if each)
    leading = _LEADING.match(rest)
    return unquoted(rest[leading.end() :] if leading else rest)


def _without_separators(words: str, after_time: bool, before_time: bool) -> str:
    words = words.strip()
    if after_time and (separator := re.match(r"[,;]|[:.–—-](?=\s|$)", words)):
        words = words[separator.end() :]
    if before_time:
        words = words.removesuffix(",").removesuffix(" -").removesuffix(";")
    return words.strip()
