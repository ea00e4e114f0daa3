"""Splits a sheet into the tables that stand above and beside each other on it."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from integrations.documents.grids import Cell, Line, filled, used_columns
from integrations.documents.headers import holds_values, is_units, table_start, value_columns
from integrations.documents.numbers import is_missing, is_number
from integrations.documents.total_labels import Label, label_of

_MAX_SAMPLE = 30


def split_tables(lines: list[Line]) -> list[list[Line]]:
    """Give each table's lines, with its titles. Other tables' cells are emptied in them."""
    tables = []
    for band in _stacked(lines):
        sides = _side_by_side(band)
        tables += [each for side in sides for each in _stacked(side)] if len(sides) > 1 else sides
    return tables


def _stacked(lines: list[Line]) -> Iterator[list[Line]]:
    """Start a new table where, after an empty row, a new header stands."""
    current: list[Line] = []
    titles: list[Line] = []
    for _, run in groupby(enumerate(lines), lambda each: each[1][0] - each[0]):
        block = [line for _, line in run]
        wide = next((at for at, (_, row) in enumerate(block) if len(filled(row)) > 1), None)
        if wide is None and len(block) <= 3:
            titles += block
            continue
        if wide is not None and _starts_table(current, [*titles, *block[:wide]], block[wide:]):
            footnotes = [line for line in titles if str(filled(line[1])[0])[0] in "*※"]
            yield current + footnotes
            current, titles = [], [line for line in titles if line not in footnotes]
        current += titles + block
        titles = []
    if current or titles:
        yield current + titles


def _starts_table(current: list[Line], titles: list[Line], block: list[Line]) -> bool:
    block = block[:_MAX_SAMPLE]
    if not current or len(block) < 2 or all(holds_values(row) for _, row in block[:3]):
        return False
    start, headed = table_start(block)
    header, rows = block[start][1], [row for _, row in block[start + 1 :]]
    is_data = any(holds_values(row) and len(filled(row)) > 2 for _, row in block[:start])
    if is_data or not (headed and rows) or any(is_missing(str(cell)) for cell in filled(header)):
        return False
    old_start, old_headed = table_start(current[:_MAX_SAMPLE])
    old_header = current[old_start][1]
    old_rows = [row for _, row in current[old_start + old_headed : old_start + _MAX_SAMPLE]]
    if not _is_table(old_header, old_rows):
        return False
    if filled(header) == filled(old_header):  # each printed page may repeat the header
        has_ended = any(
            label_of(str(cell)) >= Label.MENTIONS_TOTAL for cell in filled(current[-1][1])
        )
        old_titles = [row for _, row in current[:old_start]]
        is_retitled = any(row not in old_titles for _, row in titles[:1])
        return has_ended or is_retitled or used_columns(header) != used_columns(old_header)
    columns = used_columns(header)
    heads_values = columns & (value_columns(rows) | value_columns(old_rows))
    return bool(heads_values or columns - used_columns(old_header)) and not is_units(header)


def _is_table(header: list[Cell], rows: list[list[Cell]]) -> bool:
    """Tell a table from the captions or the signature box above one."""
    wide = [row for row in rows if len(filled(row)) > 1]
    if not wide or str(filled(header)[0]).endswith(":") or str(filled(wide[0])[0]).endswith(":"):
        return False
    if len(wide) > 3:
        return True
    first = min(used_columns(header))
    return not holds_values(header) and any(first in used_columns(row) for row in wide)


def _side_by_side(lines: list[Line]) -> list[list[Line]]:
    """Split at each empty column that has unrelated rows on its two sides."""
    width = max(len(row) for _, row in lines)
    unused = set(range(width))
    for _, row in lines:
        unused -= {at for at in unused if at < len(row) and row[at] is not None}
    used = [at for at in range(width) if at not in unused]
    for gap in (after for before, after in pairwise(used) if after > before + 1):
        left, right = _columns(lines, 0, gap), _columns(lines, gap, width)
        if _are_apart(left, right):
            return [left, *_side_by_side(right)]
    return [lines]


def _columns(lines: list[Line], start: int, end: int) -> list[Line]:
    margin: list[Cell] = [None] * start
    return [(number, margin + row[start:end]) for number, row in lines if filled(row[start:end])]


def _are_apart(left: list[Line], right: list[Line]) -> bool:
    if any(
        sum(len(filled(row)) > 1 for _, row in side[:_MAX_SAMPLE]) < 2 for side in (left, right)
    ):
        return False
    (at, headed), (right_at, right_headed) = table_start(left), table_start(right)
    if not (headed and right_headed):
        return False
    left, right = left[at:], right[right_at:]
    if abs(left[0][0] - right[0][0]) > 1 or filled(left[0][1]) == filled(right[0][1]):
        return True
    # Under one header, the right side is a table of its own if it has its own labels and length.
    values = value_columns([row for _, row in right[1:_MAX_SAMPLE]])
    has_labels = len(right) > 1 and not is_number(str(filled(right[1][1])[0]))
    is_unbroken = right[-1][0] - right[0][0] <= len(right)
    return bool(values) and has_labels and is_unbroken and left[-1][0] != right[-1][0]
