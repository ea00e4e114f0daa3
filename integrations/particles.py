"""Chooses the Korean particle that fits how a word is read aloud."""

import re
import unicodedata
from enum import Enum, auto

# Each as a template writes it, then its form after a consonant and after a vowel.
_FORMS = {
    **{
        written: (closed, opened)
        for closed, opened in ("은는", "을를", "이가", "과와", "아야", ("이에요", "예요"))
        for written in (f"{closed}({opened})", f"{opened}({closed})")
    },
    "(이)": ("이", ""),
    "(으)": ("으", ""),
}
UNDECIDED = "|".join(map(re.escape, _FORMS))
"""A pattern for a particle that is written both ways, such as 을(를) or the start of (으)로."""

_MAX_TAIL = 200
_ASIDE = re.compile(r"(?<=\S)\s*\([^()]*\)$")
_LAST_WORD = re.compile(r"(\d{4}-\d\d-\d\d|\d:\d\d|\d+(?:[.,]\d+)*|[A-Za-z]+|[^\W_]|%)[\W_]*$")
_ENDS_IN_L = re.compile(r"le?$")
_ENDS_CLOSED = re.compile(r"(m|n|ng|mb|[aeiouy][mn]e|ook|york|(?<![aeiou])[aeiou](c?k|pp?|[bct]))$")


class _Ending(Enum):
    VOWEL = auto()
    RIEUL = auto()
    CONSONANT = auto()


def particle_after(text: str, undecided: str) -> str:
    """The form of a match of `UNDECIDED` that follows the text."""
    ending, (closed, opened) = _ending(text), _FORMS[undecided]
    is_open = ending is _Ending.VOWEL or (ending is _Ending.RIEUL and closed == "으")
    return opened if is_open else closed


def _ending(text: str) -> _Ending:
    """A particle goes by the word before a remark in brackets, and signs aren't read."""
    spoken = _ASIDE.sub("", unicodedata.normalize("NFKC", text[-_MAX_TAIL:]).strip())
    word = found[1] if (found := _LAST_WORD.search(spoken)) else ""
    if word[-1:].isdecimal():
        return _of_number(word)
    if word.isascii() and word.isalpha():
        return _of_latin(word)
    name = unicodedata.name(unicodedata.normalize("NFD", word or " ")[-1], "")
    if name.startswith(("HANGUL JONGSEONG", "HANGUL CHOSEONG")):  # ㅋ alone is read 키읔
        return _Ending.RIEUL if name.endswith(" RIEUL") else _Ending.CONSONANT
    return _Ending.VOWEL


def _of_number(number: str) -> _Ending:
    if "-" in number:  # 일
        return _Ending.RIEUL
    if ":" in number:  # 시, or 분
        return _Ending.VOWEL if number.endswith(":00") else _Ending.CONSONANT
    digits = number.replace(",", "")
    if number[-1] in "2459" or 12 <= len(digits) - len(digits.rstrip("0")) < 16:  # 조
        return _Ending.VOWEL
    return _Ending.RIEUL if number[-1] in "178" else _Ending.CONSONANT


def _of_latin(word: str) -> _Ending:
    """The likeliest reading: letter by letter for URL or pdf, and otherwise as English."""
    lower = word.lower()
    if (word.isupper() and len(word) <= 3) or not re.search("[aeiouy]", lower):
        rieul, closed = lower[-1] in "lr", lower[-1] in "mn"
    else:
        rieul, closed = bool(_ENDS_IN_L.search(lower)), bool(_ENDS_CLOSED.search(lower))
    return _Ending.RIEUL if rieul else _Ending.CONSONANT if closed else _Ending.VOWEL
