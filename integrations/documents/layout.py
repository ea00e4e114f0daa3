"""Makes tables of a grid, leaving out titles, empty columns, totals and footnotes."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from integrations.documents.columns import typed_columns
from integrations.documents.grids import Cell, Grid, Line, filled
from integrations.documents.headers import (
    column_names,
    header_rows,
    holds_values,
    is_units,
    reach,
    table_start,
)
from integrations.documents.regions import split_tables
from integrations.documents.totals import find_totals
from integrations.failures import BadInput
from integrations.wording import Text, shortened

_NOTE = re.compile(
    r"[#*※`]|\(\d+ rows?|[(\[]?(?:source|note|unit|출처|자료|단위|주)s?\s?[:)]", re.I
)
_MAX_CAPTIONS, _MAX_CAPTION_LENGTH, _MAX_LINES_NAMED = 6, 100, 10

_TOO_WIDE = Text(
    "In “{sheet}”, line {line} has {cells} cells but the header has {columns}. "
    "Put quotes around any value that holds “{delimiter}”.",
    "“{sheet}” {line}행의 셀은 {cells}개인데 머리글은 {columns}개입니다. "
    "“{delimiter}” 기호가 들어간 값은 따옴표로 감싸 주세요.",
)
_NO_HEADER = Text(
    "Line {line} holds values, not headings, so the columns are numbered.",
    "{line}행이 머리글이 아닌 값이어서 열에 번호를 붙였습니다.",
)
_LEFT_OUT = Text(
    "Lines left out as titles, units, totals or notes: {lines}.",
    "제목, 단위, 합계 또는 주석으로 보아 제외한 행: {lines}.",
)
_AROUND = Text("Written around the table: {captions}.", "표 주변에 적힌 내용: {captions}.")
_UNITS = Text("Units: {units}.", "단위: {units}.")
_BY_CHANCE = Text(
    "Lines that equal a sum of others, but look like data and were kept: {lines}.",
    "다른 행들의 합과 같지만 데이터로 보여 남겨 둔 행: {lines}.",
)


@dataclass(frozen=True)
class Sheet:
    """One table of a file, with typed values."""

    name: str
    columns: list[str]
    """Not empty, and unique whatever their case."""
    rows: list[tuple[Cell, ...]]
    """Each as long as `columns`. A column's values have one type, or are None."""
    lines: list[int]
    """Each row's number in the file."""
    notes: list[Text] = field(default_factory=list)
    """What was left out or kept as text. Whoever draws on the rows should see these."""
    captions: list[str] = field(default_factory=list)
    """Its titles, units and footnotes."""
    stayed_text: dict[str, Text] = field(default_factory=dict)
    """The columns that look like numbers or dates but aren't, each with the reason."""
    possible_totals: set[int] = field(default_factory=set)
    """The lines that were kept, although they may be totals."""


def find_tables(grid: Grid) -> list[Sheet]:
    """Give each of a grid's tables, all under the grid's name."""
    return [_table(grid, lines) for lines in split_tables(grid.lines)]


def _table(grid: Grid, lines: list[Line]) -> Sheet:
    start, headed = table_start(lines)
    first, end, header = header_rows(lines, start, grid.merges) if headed else (start, start, [])
    repeats = [row for _, row in lines[first:end] if len(filled(row)) > 1]
    body = [line for line in lines[end:] if line[1] not in repeats]
    units = body.pop(0)[1] if repeats and len(body) > 1 and is_units(body[0][1]) else []
    footnotes = body[_end_of_rows(body) if repeats else len(body) :]
    del body[len(body) - len(footnotes) :]
    if grid.delimiter and headed:
        _check_widths(grid, body, len(header))
    width = max(len(row) for _, row in [(0, header), (0, units), *body])
    header, units, *rows = (
        row + [None] * (width - len(row)) for row in (header, units, *(row for _, row in body))
    )
    formulas = {
        at
        for at, (number, _) in enumerate(body)
        if any(c < width and rows[at][c] is not None for c in grid.total_cells.get(number, ()))
    }
    totals = find_totals(rows, formulas, ",." if grid.delimiter == ";" else ".,")
    kept = [at for at in range(len(rows)) if at not in totals.sure]
    numbers = [body[at][0] for at in kept]
    used = [
        each
        for each in zip(header, units, *(rows[at] for at in kept), strict=True)
        if each[0] is not None or filled(each[2:])
    ]
    names = column_names([each[0] for each in used])
    columns = typed_columns(grid, names, numbers, [each[2:] for each in used])

    around = [
        *grid.captions,
        *(" ".join(map(str, filled(row))) for _, row in [*lines[:first], *footnotes]),
    ]
    captions = _chosen(around)
    quoted = ", ".join(f"“{each}”" for each in captions)
    notes = [_AROUND.format(captions=quoted)] if captions else []
    given = [
        column.unit or (each[1] if each[1] != "-" else None)
        for column, each in zip(columns, used, strict=True)
    ]
    if stated := [f"{name}: {unit}" for name, unit in zip(names, given, strict=True) if unit]:
        notes.append(_UNITS.format(units=", ".join(stated)))
    notes += [column.note for column in columns if column.note]
    if left_out := {number for number, _ in lines[:first] + lines[end:]} - {*numbers}:
        notes.append(_LEFT_OUT.format(lines=listed(left_out)))
    if totals.by_chance:
        notes.append(_BY_CHANCE.format(lines=listed(body[at][0] for at in totals.by_chance)))
    if not headed:
        notes.append(_NO_HEADER.format(line=lines[start][0]))
    return Sheet(
        grid.name,
        names,
        list(zip(*(column.values for column in columns), strict=True)),
        numbers,
        notes,
        [*captions, *stated],
        {name: c.note for name, c in zip(names, columns, strict=True) if c.stayed_text and c.note},
        {body[at][0] for at in totals.doubtful},
    )


def listed(lines: Iterable[int]) -> str:
    numbers = sorted(lines)
    more = "…" if len(numbers) > _MAX_LINES_NAMED else ""
    return ", ".join(map(str, numbers[:_MAX_LINES_NAMED])) + more


def _chosen(captions: list[str]) -> list[str]:
    """Keep a few captions, and before others those in brackets or with a colon, as units are."""
    ranked = sorted(
        captions, key=lambda text: (not _NOTE.search(text), not re.search(r"[(:]", text))
    )
    chosen = set(ranked[:_MAX_CAPTIONS])
    return [
        shortened(" ".join(text.split()), _MAX_CAPTION_LENGTH)
        for text in dict.fromkeys(captions)
        if text in chosen
    ]


def _end_of_rows(body: list[Line]) -> int:
    """Find where the notes under a table begin."""
    end = len(body)
    while end > 1 and len(filled(body[end - 1][1])) == 1:
        end -= 1
    for at in range(end, len(body)):
        lone = filled(body[at][1])
        set_apart = body[at][0] > body[at - 1][0] + 1 and not holds_values(lone)
        if set_apart or _NOTE.match(str(lone[0])):
            return at
    return len(body)


def _check_widths(grid: Grid, body: list[Line], width: int) -> None:
    for number, row in body:
        if len(row) > width and (cells := reach(row)) > width:
            sizes = {"cells": cells, "columns": width, "delimiter": grid.delimiter}
            raise BadInput(_TOO_WIDE.format(sheet=grid.name, line=number, **sizes))
