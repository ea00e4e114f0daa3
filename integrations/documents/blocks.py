"""The paragraphs and tables of a document, whatever its format."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from itertools import groupby
from typing import NamedTuple

from integrations.documents.sections import Section

NEW_PAGE = "\f"
"""Stands in a paragraph's text where a page ends."""
_PLAIN_WHEN_RAISED = re.compile(r"st|nd|rd|th|[®™©°*†]+")


class Style(Enum):
    """Formatting that changes what text means. Each value shows how it is written."""

    PLAIN = "{}"
    STRUCK = "~~{}~~"
    RAISED = "^({})"


class Run(NamedTuple):
    """A stretch of text in one style."""

    text: str
    style: Style = Style.PLAIN


@dataclass(frozen=True)
class Paragraph:
    """A paragraph's text, with struck and raised parts marked."""

    text: str
    is_heading: bool = False


class TableCell(NamedTuple):
    """A cell's content, its position from 0, and how many rows and columns it spans."""

    blocks: Sequence["Block"]
    row: int
    column: int
    rows: int = 1
    columns: int = 1

    @property
    def text(self) -> str:
        lines = (line for block in self.blocks for line in lines_of(block))
        return " ".join(lines).replace("\n", " ").strip(" \t")


@dataclass(frozen=True)
class Table:
    """A table's cells in reading order, without those that a merged cell covers."""

    cells: Sequence[TableCell]


Block = Paragraph | Table


@dataclass(frozen=True)
class Flow:
    """Text that is read in one go: a document's body, its footnotes, or a slide."""

    blocks: Iterable[Block]
    first_page: int | None = None
    heading: str | None = None


def paragraph(runs: Iterable[Run], is_heading: bool = False) -> list[Paragraph]:
    """Join runs into a paragraph, or into nothing if they are blank."""
    pieces = []
    for style, alike in groupby((run for run in runs if run.text), lambda run: run.style):
        text = "".join(run.text for run in alike)
        words = text.strip()
        plain = not words or (style is Style.RAISED and _PLAIN_WHEN_RAISED.fullmatch(words))
        pieces.append(text if plain else text.replace(words, style.value.format(words)))
    text = "".join(pieces)
    return [Paragraph(text, is_heading)] if text.strip(" \n\t") else []


def table(cells: Sequence[TableCell]) -> list[Block]:
    """Make a table, unless it is only a frame around text or other tables."""
    blocks = [block for cell in cells for block in cell.blocks]
    is_frame = len(cells) < 2 or any(isinstance(block, Table) for block in blocks)
    return blocks if is_frame else [Table(cells)]


def lines_of(block: Block) -> Iterator[str]:
    if isinstance(block, Paragraph):
        yield block.text
        return
    for _, cells in groupby(block.cells, lambda cell: cell.row):
        texts: list[str] = []
        for cell in cells:
            texts += [*[""] * min(cell.column - len(texts), 100), cell.text]
        if (row := " | ".join(texts)).strip(" |"):
            # Every cell of a row records the same new page.
            yield NEW_PAGE + row.replace(NEW_PAGE, "") if NEW_PAGE in row else row


def sections_of(flow: Flow) -> Iterator[Section]:
    """Cut a flow wherever its page or heading changes."""
    for (page, heading), lines in groupby(_placed(flow), lambda each: each[:2]):
        yield Section("\n".join(line[2] for line in lines), page, heading=heading)


def _placed(flow: Flow) -> Iterator[tuple[int | None, str | None, str]]:
    page, heading = flow.first_page, flow.heading
    for block in flow.blocks:
        if isinstance(block, Paragraph) and block.is_heading:
            heading = block.text
        for line in lines_of(block):
            for number, text in enumerate(line.split(NEW_PAGE)):
                if page and number > 0:
                    page += 1
                yield page, heading, text
