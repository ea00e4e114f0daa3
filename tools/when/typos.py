"""Spots misspelt days, so that "firday at 3pm" isn't taken for 3pm today."""

import re
import unicodedata
from collections.abc import Iterator
from difflib import get_close_matches

_DAYS = (
    *("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"),
    *("today", "tomorrow", "tonight"),
)
# The short months are one letter from too many words.
_MONTHS = ("january", "february", "august", "september", "october", "november", "december")
_LOOKALIKES = {
    "frida",
    "sundae",
    "sundry",
    "toady",
    "toddy",
    "tbody",
    "augusta",
    "augusto",
    "someday",
    "midday",
    "mayday",
    "weekday",
    "workday",
}
_BEFORE_A_DAY = re.compile(
    r"\b(?:(?P<every>evry|evey|evrey|eveyr|evert|everu)|(?P<next>nex|nxet|netx|nect))"
    r"(?= ?\w*day| week| month| \W)"
)
_KOREAN = (
    "내일",
    "모레",
    "다음주",
    "담주",
    "이번주",
    "다음달",
    *(f"{day}요일" for day in "월화수목금토일"),
)
_KOREAN_LOOKALIKES = {
    "매일",
    "메일",
    "내실",
    "내릴",
    "내밀",
    "네일",
    "모래",
    "모델",
    "모텔",
    "모네",
    "이번",
    "다음",
    "다음날",
    "이번달",
}
_CLIPPED = re.compile(r"(?<![\w/@#.-])(?:[t2]o?m+o?[rwz][orwz]*)(?![\w'])")
_READ = {"tomorrow", "tomorow", "tommorow", "tommorrow", "tomoz", "tmr", "tmrw", "tmw", "tmro"}
_WORD = re.compile(r"(?<![\w/@#.-])[a-z]{5,11}(?![\w'])")


def typos_in(words: str) -> Iterator[tuple[str, str]]:
    """Each misspelt word, with the one that it resembles."""
    for match in _BEFORE_A_DAY.finditer(words):
        yield match[0], "every" if match["every"] else "next"
    yield from ((word, "tomorrow") for word in _CLIPPED.findall(words) if word not in _READ)
    for word in re.findall(r"(?<!\S)[가-힣]{2,3}(?!\S)", words):
        if word not in (*_KOREAN, *_KOREAN_LOOKALIKES):
            yield from ((word, name) for name in _KOREAN if _is_one_letter_off(word, name))
    for word in _WORD.findall(words):
        if word in _LOOKALIKES or word.removesuffix("s") in (*_DAYS, *_MONTHS):
            continue
        # A day that is spelt by ear, as "wensday" is, may be further off.
        is_like_a_day = word.endswith(("day", "dya", "dai", "orrow", "oro", "arow", "nite"))
        alike = [
            name
            for name in (*_DAYS, *_MONTHS)
            if name[0] == word[0] and abs(len(name) - len(word)) <= (2 if is_like_a_day else 1)
        ]
        for meant in get_close_matches(word, alike, n=1, cutoff=0.7 if is_like_a_day else 0.8):
            yield word, meant


def _is_one_letter_off(word: str, name: str) -> bool:
    """Hangul is typed letter by letter, so syllables are compared by their letters."""
    typed, meant = (unicodedata.normalize("NFD", each) for each in (word, name))
    return len(typed) == len(meant) and sum(a != b for a, b in zip(typed, meant, strict=True)) == 1
