"""Finds a table's header, of one row or several, and names the columns."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from integrations.documents.dates import read_date, read_month
from integrations.documents.grids import Cell, Line, Merge, filled, used_columns
from integrations.documents.numbers import is_missing, is_number

_MAX_HEADER_ROWS = 4
_MAX_ROWS_ABOVE_HEADER = 8
_UNIT = re.compile(
    r"[(\[]\D{1,12}[)\]]|[$€£¥₩%]|°[CF]|(?:[십백천]?[만억]?)원|[명건개]|USD|EUR|KRW|kg|km|cm|mm"
)
_REMARK = re.compile(r"[(\[※*].*|.*:.*", re.S)


def table_start(lines: list[Line]) -> tuple[int, bool]:
    """Find where the table begins, and whether that line is its header."""
    rows = [row for _, row in lines[:200]]
    reaches = Counter(reach(row) for row in rows if len(filled(row)) > 1)
    if not reaches:
        apart = [at for at, (a, b) in enumerate(pairwise(lines[:4]), 1) if b[0] > a[0] + 1]
        titled = apart and apart[0] + 1 < len(rows) and not holds_values(rows[apart[0]])
        start = apart[0] if titled and lines[apart[0] + 1][0] == lines[apart[0]][0] + 1 else 0
        return start, not holds_values(rows[start])
    usual = max(reaches, key=lambda each: (reaches[each], each))
    spanning = [at for at, row in enumerate(rows) if len(filled(row)) > 1 and reach(row) >= usual]
    most = max(len(filled(rows[at])) for at in spanning[:5])
    start = next(at for at in spanning if len(filled(rows[at])) * 2 > most)
    while start + 1 < len(rows) and (
        _is_caption(rows[start], rows[start + 1]) or _is_set_apart(lines[start : start + 3])
    ):
        start += 1
    if not holds_values(rows[start]):
        return _lowest_header(rows, start), True
    # A header may leave some columns unnamed, and so be shorter than its rows.
    above = [at for at in range(start) if len(filled(rows[at])) > 1 or reach(rows[at]) == usual]
    headers = [at for at in above if not holds_values(rows[at])]
    return (headers[-1], True) if headers else (start, False)


def _is_caption(row: list[Cell], below: list[Cell]) -> bool:
    """Tell whether a row is like “Exported:, 2026-03-04”, above a header that is no wider."""
    labelled = str(filled(row)[0]).startswith("#") and str(filled(row)[0]) != "#"
    labelled |= len(filled(row)) == 2 and (str(filled(row)[0])[-1] == ":" or holds_values(row))
    return labelled and len(filled(below)) > 1 and not holds_values(below)


def _is_set_apart(lines: list[Line]) -> bool:
    """Tell whether the first line is a pair such as a filter, with a gap before a header."""
    if len(lines) < 3 or len(filled(lines[0][1])) != 2:
        return False
    (above, _), (number, header), (below, row) = lines
    is_header = len(filled(header)) > 1 and not holds_values(header) and holds_values(row)
    has_no_gaps = not any(is_missing(str(cell)) for cell in filled(header))
    return above + 1 < number == below - 1 and is_header and has_no_gaps


def holds_values(row: list[Cell]) -> bool:
    """Tell whether a row has numbers or dates, other than a series of years, months or days."""
    texts = [str(cell) for cell in filled(row)]
    numbers = [t for t in texts if is_number(t)]
    if len(numbers) > 2 and all(map(read_month, numbers)):
        return False
    dates = [day for t in texts if (day := read_date(t, "mdy") or read_date(t, "dmy"))]
    if not numbers:
        return bool(dates) and not (len(dates) > 2 and dates == sorted(set(dates)))
    if dates or not all(text.isdigit() for text in numbers):
        return True
    series = [int(text) for text in numbers]
    counting = len(series) > 2 and all(b == a + 1 for a, b in pairwise(series))
    years = all(1990 <= year <= 2050 for year in series) and len(set(Counter(series).values())) == 1
    return not (counting or years)


def value_columns(rows: Sequence[list[Cell]]) -> set[int]:
    """Give the columns in which most of these rows have numbers or dates."""
    votes = Counter[int]()
    for row in rows:
        for at in used_columns(row):
            text = str(row[at])
            is_value = is_number(text) or read_date(text, "dmy") or read_date(text, "mdy")
            votes[at] += 1 if is_value else 0 if is_missing(text) else -1
    return {at for at, count in votes.items() if count > 0}


def is_units(row: list[Cell]) -> bool:
    return all(cell == "-" or _UNIT.fullmatch(str(cell)) for cell in filled(row))


def header_rows(lines: list[Line], start: int, merges: list[Merge]) -> tuple[int, int, list[Cell]]:
    """Give the bounds of the header that includes `start`, and each column's joined headings."""
    first, end = start, start + 1
    values = value_columns([row for _, row in lines[start + 1 : start + 30]])
    while end + 1 < len(lines) and end - first < _MAX_HEADER_ROWS:
        lower = lines[end][1]
        if (
            holds_values(lower)
            or is_units(lower)
            or _is_labelled_data(lines[end - 1][1], lower)
            or not _spread(lines[end - 1], lines[end], merges, values)
        ):
            break
        end += 1
    while (
        first
        and end - first < _MAX_HEADER_ROWS
        and _spread(lines[first - 1], lines[first], merges, values, is_header=True)
    ):
        first -= 1
    levels = [
        _spread(upper, lower, merges, values, is_header=True) or upper[1]
        for upper, lower in pairwise(lines[first:end])
    ]
    levels.append(lines[end - 1][1])
    headings: list[Cell] = []
    for column in range(max(map(len, levels))):
        parts = dict.fromkeys(filled(row[column] for row in levels if column < len(row)))
        headings.append(" ".join(map(str, parts)) or None)
    return first, end, headings


def _is_labelled_data(upper: list[Cell], lower: list[Cell]) -> bool:
    """Tell figures that happen to run like months or years, by their own label."""
    label = min(used_columns(lower))
    has_own_label = not is_number(str(lower[label])) and upper[label : label + 1] not in (
        [lower[label]],
        [None],
    )
    return has_own_label and any(is_number(str(cell)) for cell in filled(lower))


def _lowest_header(rows: list[list[Cell]], start: int) -> int:
    """Pass over a box of text, such as one for signatures, that doesn't fit the rows below it."""
    nearby = range(start + 1, min(start + _MAX_ROWS_ABOVE_HEADER, len(rows)))
    body = next((at for at in nearby if holds_values(rows[at])), None)
    if body is None or body - 1 == start or is_units(rows[body - 1]):
        return start
    used = {column for row in rows[body : body + 30] for column in used_columns(row)}
    fits = used == used_columns(rows[body - 1]) and not any(
        is_missing(str(c)) for c in filled(rows[body - 1])
    )
    above = used_columns(rows[start])
    return body - 1 if fits and used - above and above - used else start


def _spread(
    upper: Line, lower: Line, merges: list[Merge], values: set[int], is_header: bool = False
) -> list[Cell]:
    """Repeat each heading of `upper` over the columns of `lower` that it groups.

    The result is empty if `upper` groups none. With `is_header`, `lower` is known to be headings.
    """
    (number, top), (lower_number, bottom) = upper, lower
    above, below = used_columns(top), used_columns(bottom)
    if lower_number != number + 1 or len(below) < 2 or holds_values(top):
        return []
    if any(_REMARK.fullmatch(str(top[at])) for at in above) and len(above) < 3:
        return []
    if len(above) == 1 and min(above) <= min(below) and (len(set(filled(bottom))) == len(below)):
        return []  # a title
    spans = {m.column: m.columns for m in merges if m.line == number and m.column in above}
    is_merged = any(width > 1 and at + 1 in below for at, width in spans.items())
    has_repeats = len(set(filled(bottom))) < len(below) or len(set(filled(top))) < len(above)
    has_gaps = any(at - 1 in above and at - 1 in below for at in below - above)
    heads_values = below & values and not any(is_missing(str(bottom[at])) for at in below)
    is_grouped = (
        has_gaps and (has_repeats or min(above) < min(below) or (len(above) > 1 and not is_header))
    ) or (len(set(filled(top))) < len(above) and len(below & values) > 1)
    if not (is_merged or (heads_values and is_grouped)):
        return []
    spread: list[Cell] = [*top, *[None] * (len(bottom) - len(top))]
    for at in sorted(above):
        end = at + spans.get(at, 1 if is_merged else len(spread))
        for column in range(at + 1, min(end, len(spread))):
            if column in above or not (is_merged or {column - 1, column} <= below):
                break
            spread[column] = top[at]
    return spread


def column_names(headings: list[Cell]) -> list[str]:
    names: dict[str, str] = {}
    for number, heading in enumerate(headings, 1):
        words = ("" if heading is None else str(heading)).replace("\0", "").split()
        name = base = " ".join(words) or f"column_{number}"
        repeat = 1
        while name.casefold() in names:
            repeat += 1
            name = f"{base}_{repeat}"
        names[name.casefold()] = name
    return list(names.values())


def reach(row: list[Cell]) -> int:
    """Count a row's cells up to its last filled one."""
    return max((at for at, cell in enumerate(row, 1) if cell is not None), default=0)
