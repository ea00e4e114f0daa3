"""Finds the pieces of a time ("next Friday", "at 3pm", "매주") wherever they stand in a text."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from tools.when.parts import Parts
from tools.when.zones import ONLY_IN_CAPITALS

Match = re.Match[str]
Meaning = Callable[[Match], Parts | None]
Bound = Literal["starting", "until"]

CUT = "\0"
"""Stands for the middle of a long text, where no time is looked for."""
_EDGE = 400
_ZONE_IN_CAPITALS = re.compile(rf"(?<=[\dmM] )(?:{'|'.join(ONLY_IN_CAPITALS)})\b")
_LOOKALIKES = str.maketrans("‘’“”–—−〜∼\0", "''\"\"---~~?")


@dataclass(frozen=True)
class View:
    """The text as the grammar reads it: lower case, plain characters and single spaces."""

    words: str
    offsets: Sequence[int]
    """Where each character, and then the end, stands in the text as typed."""

    @classmethod
    def of(cls, text: str) -> "View":
        places: Sequence[int] = range(len(text))
        if len(text) > 2 * _EDGE:
            places = [*range(_EDGE + 1), *range(len(text) - _EDGE + 1, len(text))]
        capitals = {place for word in _zones_in_capitals(text) for place in range(*word.span())}
        characters: list[str] = []
        offsets = []
        for place in places:
            plain = unicodedata.normalize("NFKC", text[place]).lower().translate(_LOOKALIKES)
            if place == _EDGE and len(places) < len(text):
                plain = CUT
            elif place in capitals:
                plain = text[place]
            elif plain.isspace():
                plain = "" if characters[-1:] == [" "] else " "
            characters += plain
            offsets += [place] * len(plain)
        return cls("".join(characters), [*offsets, len(text)])


def _zones_in_capitals(text: str) -> Iterator[Match]:
    """Only its capitals tell "3pm EAT" from "3pm eat", so they are kept."""
    return iter(()) if text.isupper() else _ZONE_IN_CAPITALS.finditer(text)


@dataclass(frozen=True)
class Piece:
    """A stretch of the text that one form of the grammar matched, and what it says."""

    start: int
    end: int
    parts: Parts
    loose: bool = False
    """It is as likely to be ordinary text: "3/4", "sat", "weekly", "at 2"."""
    introduced: bool = False
    """A preposition or a particle marks it as a time."""
    bound: Bound | None = None
    """It is "until" or "부터", which says what the days beside it are for."""
    korean: bool = False


@dataclass(frozen=True)
class _Form:
    source: str
    meaning: Meaning
    loose: bool
    bound: Bound | None

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(self.source)


@dataclass
class Grammar:
    """The forms of one language. Each is compiled when first tried, which keeps start-up quick."""

    ending: str
    """What must follow every form, so that none ends inside a word."""
    korean: bool = False
    forms: list[_Form] = field(default_factory=list)

    def form(
        self, pattern: str, *, lead: str = "", loose: bool = False, bound: Bound | None = None
    ) -> Callable[[Meaning], Meaning]:
        """Give a pattern its meaning. `lead` holds the prepositions that may come before it."""

        def add(meaning: Meaning) -> Meaning:
            before = f"(?P<lead>(?:{lead}) )?" if lead else ""
            self.forms.append(_Form(f"{before}(?:{pattern}){self.ending}", meaning, loose, bound))
            return meaning

        return add

    def fixed(self, pattern: str, parts: Parts, *, lead: str = "", loose: bool = False) -> None:
        self.form(pattern, lead=lead, loose=loose)(lambda _: parts)

    def marker(self, pattern: str, bound: Bound) -> None:
        self.form(pattern, bound=bound)(lambda _: Parts())

    def pieces_at(self, words: str, start: int) -> Iterator[Piece]:
        for form in self.forms:
            if (match := form.pattern.match(words, start)) and (parts := form.meaning(match)):
                groups = match.groupdict()
                marked = bool(groups.get("lead") or groups.get("particle"))
                loose = form.loose and not marked
                yield Piece(start, match.end(), parts, loose, marked, form.bound, self.korean)


_NEXT_WORD = re.compile(r'(?:"[^"]*"|`[^`]*`)?.*?(?:[ (\[]+|,(?!\d)|$)')


def scan(words: str, grammars: Sequence[Grammar]) -> list[Piece]:
    """From left to right, the longest piece at each word. Quoted words are passed over.

    Of two of one length the first wins, and of stacked forms the lowest is the first.
    """
    pieces, at = [], 0
    while at < len(words):
        found = [piece for grammar in grammars for piece in grammar.pieces_at(words, at)]
        if found:
            pieces.append(max(found, key=lambda piece: piece.end))
            at = pieces[-1].end
        else:
            passed = _NEXT_WORD.match(words, at)
            at = passed.end() if passed else len(words)
    return pieces
