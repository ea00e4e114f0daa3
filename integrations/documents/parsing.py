"""Turns a file of any kind into passages, ready to store and index."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from unicodedata import normalize

from integrations.documents.formats import EMPTY, Kind, kind_of
from integrations.documents.readers import read_sections
from integrations.documents.worker import in_child
from integrations.failures import BadInput
from integrations.store.fulltext.terms import terms
from integrations.wording import well_formed

PASSAGE_CHARACTERS = 1000
PART_BYTES = 16_000
_BREAKS = ("\n\n", ".\n", "\n", ". ", " ")
_NOT_TEXT = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0b-\x1f\x7f\ufeff]")


class Passage(NamedTuple):
    """A short stretch of a file's text, with where it is and its search terms."""

    part: int
    """What one call of `read_document` gives, counted from 1."""
    page: int | None
    sheet: str | None
    heading: str | None
    text: str
    """Joined in order, passages are the whole text."""
    terms: str = ""


STORED_FIELDS = tuple(name for name in Passage._fields if name != "terms")
"""The columns of a passage's row. Its terms go to the index."""


async def parse(name: str, content: bytes, largest: int) -> list[Passage]:
    """At least one passage, or a `BadInput` that says why there is none."""
    return await in_child(passages_of, name, content, kind_of(name, content, largest), largest)


def passages_of(name: str, content: bytes, kind: Kind, largest: int) -> list[Passage]:
    found: list[Passage] = []
    part, size, title = 1, 0, terms(re.sub(r"\.\w+$", "", name))
    for section in read_sections(name, content, kind, largest):
        heading = " ".join(_clean(section.heading or "").split())[:200] or None
        label = terms(f"{section.sheet or ''} {heading or ''}")
        for text in _cut(_clean(section.text)):
            size += len(text.encode())
            if size > PART_BYTES:
                part, size = part + 1, len(text.encode())
            # The file's name tells of every passage, and most of all of the first.
            words = " ".join([terms(text), label, *[title] * (1 if found else 3)])
            found.append(Passage(part, section.page, section.sheet, heading, text, words))
    if not found:
        raise BadInput(EMPTY.format(name=name))
    return found


def _clean(text: str) -> str:
    spaced = "\n".join(line.rstrip() for line in text.replace("\xa0", " ").splitlines())
    return normalize("NFC", _NOT_TEXT.sub("", well_formed(spaced))).strip()


def _cut(text: str) -> Iterator[str]:
    """At the strongest break in the second half of each passage."""
    start = 0
    while start + PASSAGE_CHARACTERS < len(text):
        end = start + PASSAGE_CHARACTERS
        found = ((text.rfind(mark, (start + end) // 2, end), mark) for mark in _BREAKS)
        end = next((at + len(mark) for at, mark in found if at >= 0), end)
        yield text[start:end]
        start = end
    if text:
        yield text[start:] + "\n\n"
