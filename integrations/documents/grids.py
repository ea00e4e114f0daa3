"""The cells of a sheet or table as they stand, before anything is made of them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import NamedTuple
from unicodedata import normalize

from integrations.documents.blocks import Flow, Paragraph, Table
from integrations.documents.numbers import is_number
from integrations.failures import BadInput
from integrations.wording import Text

Cell = str | int | float | None
Line = tuple[int, list[Cell]]
"""A row, with its number as an editor or spreadsheet shows it."""

MAX_CELLS = 5_000_000
_MAX_CAPTION_LENGTH = 80
_YEAR = re.compile(r"(?:19|20)\d\d")
_ROUNDED = re.compile(r"(?:ROUND(?:UP|DOWN)?|IFERROR)\((.+)[,;][^,;()]*\)")
_AGGREGATE = re.compile(
    r"(?:SUM|AVERAGE|MIN|MAX|COUNTA?|SUBTOTAL|AGGREGATE)\((?:\d+[,;])*([^()]+)\)"
)

_TOO_MANY_CELLS = Text(
    "“{name}” has more than {limit:,} cells, the limit. Split it into smaller files.",
    "“{name}” 파일의 셀이 한도인 {limit:,}개를 넘습니다. 더 작은 파일로 나누어 주세요.",
)


class Merge(NamedTuple):
    """A merged cell: its first line, its first column from 0, and its size."""

    line: int
    column: int
    rows: int
    columns: int


@dataclass
class SheetDetails:
    """What a workbook records about a sheet beside its values."""

    merges: list[Merge] = field(default_factory=list)
    total_cells: dict[int, list[int]] = field(default_factory=dict)


@dataclass(frozen=True)
class Grid:
    """A sheet, a delimited file or a table in a document."""

    name: str
    lines: list[Line]
    """Only those that hold something."""
    delimiter: str | None = None
    merges: list[Merge] = field(default_factory=list)
    total_cells: dict[int, list[int]] = field(default_factory=dict)
    """By line, the columns whose formula adds up other cells of that column."""
    captions: list[str] = field(default_factory=list)
    """The short paragraphs just above a table in a document."""


def grid_of(name: str, rows: dict[int, list[Cell]], details: SheetDetails) -> Grid:
    """Make a grid in which a label that is merged down stands in each of its rows.

    An amount stands only in the first, or a sum would count it several times.
    """
    lines = {number: row for number, row in sorted(rows.items()) if filled(row)}
    last = max(lines, default=0)
    for line, column, height, _ in details.merges:
        top = lines.get(line, [])
        value = top[column] if column < len(top) else None
        if is_number(str(value)) and filled(top[:column]) and not _YEAR.fullmatch(str(value)):
            continue
        for number in range(line + 1, min(line + height, last + 1)):
            if row := lines.get(number):
                row += [None] * (column + 1 - len(row))
                row[column] = value
    return Grid(name, list(lines.items()), None, details.merges, details.total_cells)


def table_grid(file_name: str, name: str, table: Table) -> Grid:
    rows: dict[int, list[Cell]] = {}
    details, count = SheetDetails(), 0
    for cell in table.cells:
        row = rows.setdefault(cell.row + 1, [])
        missing = max(cell.column + 1 - len(row), 0)
        check_cells(file_name, count := count + missing)
        row += [None] * missing
        row[cell.column] = tidy(cell.text)
        if cell.rows > 1 or cell.columns > 1:
            details.merges.append(Merge(cell.row + 1, cell.column, cell.rows, cell.columns))
    return grid_of(name, rows, details)


def document_grids(name: str, flows: Iterable[Flow]) -> Iterator[Grid]:
    """Give the tables of a document, each named after the file."""
    for flow in flows:
        above: list[str] = []
        for block in flow.blocks:
            if isinstance(block, Paragraph):
                above.append(" ".join(block.text.split()))
                continue
            grid = table_grid(name, PurePath(name).stem, block)
            if len(grid.lines) < 2:  # a title in a box
                above += [str(cell) for _, row in grid.lines for cell in filled(row)]
                continue
            grid.captions.extend(
                text for text in above[-2:] if 0 < len(text) <= _MAX_CAPTION_LENGTH
            )
            above = []
            yield grid


def adds_own_column(formula: str, column: int) -> bool:
    """Tell whether a formula only aggregates other cells of its column, as `SUM(C2:C9)` in C."""
    formula = re.sub(r"[$\s]", "", formula.upper()).lstrip("+")
    formula = rounded[1] if (rounded := _ROUNDED.fullmatch(formula)) else formula
    if re.fullmatch(r"SUBTOTAL\(\d+,[^\[\]]*\[[^@#]+\]\)", formula):  # an Excel table's total row
        return True
    own = re.compile(rf"{_column_letters(column)}\d+|R(?:\[~?\d+\]|\d+)C")
    terms = re.split(r"[+,;:]", _AGGREGATE.sub(r"\1", formula.replace("[-", "[~")))
    return all(map(own.fullmatch, terms)) and (len(terms) > 1 or "(" in formula)


def check_cells(name: str, count: int) -> None:
    if count > MAX_CELLS:
        raise BadInput(_TOO_MANY_CELLS.format(name=name, limit=MAX_CELLS))


def tidy(text: str) -> str | None:
    text = text.replace("\xa0", " ").replace("\r\n", "\n")
    return normalize("NFC", text).strip("\0\u200b\ufeff").strip() or None


def filled(row: Iterable[Cell]) -> list[Cell]:
    return [cell for cell in row if cell is not None]


def used_columns(row: Iterable[Cell]) -> set[int]:
    return {at for at, cell in enumerate(row) if cell is not None}


def _column_letters(column: int) -> str:
    return (_column_letters(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)
