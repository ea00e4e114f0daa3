"""Finds the rows of a table that only add up other rows, so that a sum counts nothing twice.

A row can equal a sum by chance, as 300 does under 100 and 200. So each match is given odds against
chance, from its digits, the number of rows and columns that agree, and how unlike the other rows it
looks. High odds make a total, and middling odds a doubt that a query has to settle.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from math import gcd, isqrt, prod
from operator import add, sub

from integrations.documents.grids import Cell
from integrations.documents.numbers import is_missing, read_number
from integrations.documents.total_labels import Label, label_of

_SURE, _DOUBTFUL = 500.0, 20.0
_SCALE = 10**6
"""Figures are counted in millionths, so that sums are exact."""
_MAX_COLUMNS, _MAX_KEY_COLUMNS, _MAX_SAMPLE, _MAX_DEPTH = 40, 3, 30, 3
_MAX_ROWS_FOR_RETRIES = 5000
_BLANK, _NUMBER, _DATE, _TEXT = " ndt"
_DATE_LIKE = re.compile(r"\d{1,4}\s?[-/.년월]\s?\d[\d\s\-/.:T월일]*|\d\d?[- ][A-Za-z]{3}[- ]\d+")

Sums = tuple[int, ...]


@dataclass
class Totals:
    """The positions of the rows that are totals, or might be."""

    sure: set[int] = field(default_factory=set)
    doubtful: set[int] = field(default_factory=set)
    by_chance: set[int] = field(default_factory=set)
    """Rows that equal the sum of the others, but in all else look like them."""


@dataclass(frozen=True)
class _Match:
    """A row that equals the sum of the data rows from `start` on."""

    odds: float
    start: int


def find_totals(rows: Sequence[Sequence[Cell]], formulas: set[int], marks: str) -> Totals:
    """Judge equally long rows. `formulas` are those known to be totals, by their formulas.

    `marks` holds the two decimal marks, the likelier first.
    """
    table, found = _Table(rows, formulas, marks), Totals(set(formulas))
    everything = range(len(rows))
    odds, totals = _best_outline(table, everything)
    named = {at for at in everything if table.labels[at] is Label.TOTAL}
    if odds >= _SURE and formulas | named <= totals:
        return Totals(totals)
    scans = [_judge(table, everything)]
    if len(rows) <= _MAX_ROWS_FOR_RETRIES:  # some tables put each total above its rows
        scans.append(_judge(table, everything[::-1]))
    judged = max(scans, key=lambda scan: sum(each >= _SURE for each in scan.values()))
    found.sure |= {at for at, each in judged.items() if each >= _SURE}
    found.doubtful |= judged.keys() - found.sure
    is_confirmed = bool(found.sure)
    _add_by_label(table, found)
    if not is_confirmed:
        if found.sure:
            odds, totals = _best_outline(table, [at for at in everything if at not in found.sure])
        if odds >= _SURE and not found.doubtful - totals:
            found.sure |= totals
        elif odds >= _DOUBTFUL:
            found.doubtful |= totals
        elif odds > 1:
            found.by_chance = totals - found.doubtful
    found.doubtful -= found.sure
    return found


class _Table:
    """A table's figures, and what each row looks like."""

    def __init__(self, rows: Sequence[Sequence[Cell]], formulas: set[int], marks: str) -> None:
        self.rows, self.formulas = rows, formulas
        self.labels = [Label.OTHER] * len(rows)
        kinds, columns = [], []
        for cells in zip(*rows, strict=True):
            numbers = _numbers(cells, marks)
            kind = {cell: _NUMBER if cell in numbers else _kind(cell) for cell in set(cells)}
            kinds.append(column := [kind[cell] for cell in cells])
            labels = {c: label_of(str(c)) for c, each in kind.items() if each == _TEXT}
            for at, cell in enumerate(cells) if any(labels.values()) else ():
                self.labels[at] = max(self.labels[at], labels.get(cell, Label.OTHER))
            if any(numbers.values()) and column.count(_NUMBER) >= column.count(_TEXT):
                columns.append([numbers.get(cell, 0) for cell in cells])
        # The columns with the most digits say most, so matches are looked for in those.
        columns.sort(key=lambda column: -max(map(abs, column)) // gcd(*column))
        del columns[_MAX_COLUMNS:]
        self.shapes = ["".join(each) for each in zip(*kinds, strict=True)]
        self.figures: list[Sums] = list(zip(*columns, strict=True)) or [()] * len(rows)
        self.keys = range(min(len(columns), _MAX_KEY_COLUMNS))
        self.is_signed = [min(column) < 0 for column in columns]
        self.zero = (0,) * len(columns)
        steps = [gcd(_SCALE, *column) for column in columns]
        self._last_digit = [max(10**n for n in range(7) if step % 10**n == 0) for step in steps]

    def agrees(self, column: int, total: int, summed: int, count: int) -> bool:
        """Allow for figures that were rounded after they had been added."""
        if (gap := abs(total - summed)) * 200 > abs(total):
            return False
        return gap == 0 or (count > 1 and gap <= self._last_digit[column] * isqrt(count + 2))

    def odds(self, at: int, sums: Sums, count: int, sample: Sequence[int]) -> float:
        """Give the odds against a row's equalling `sums`, of `count` rows, by chance."""
        odds, shares, most = 1.0, set(), 0
        for column, (total, summed) in enumerate(zip(self.figures[at], sums, strict=True)):
            if not total:
                continue
            parts = [part for each in sample if (part := self.figures[each][column])]
            if not self.agrees(column, total, summed, count):
                # An average or a rate lies among the rows' own.
                odds /= 3 if parts and min(parts) <= total <= max(parts) else 30
            elif (share := round(sum(parts[:1]) / total, 3)) not in shares:
                shares.add(share)  # a column in proportion to another adds no evidence
                step = (
                    gcd(total, *parts)
                    if total == summed
                    else 3 * self._last_digit[column] * isqrt(count)
                )
                is_mixed = any(part * total < 0 for part in parts)
                odds = min(odds * abs(total) / step / (count if is_mixed else 1), 1e30)
                most = max(most, 0 if is_mixed else len(parts))
        if not shares:
            return 0
        if self.labels[at] is Label.TOTAL or at in self.formulas:
            return max(odds, _SURE * 10)
        return odds * max(1, most - 1) ** 2 * self.unlikeness(at, sample)

    def unlikeness(self, at: int, sample: Sequence[int]) -> float:
        """Give a factor for how much a row stands out among data rows. An ordinary row gets 1."""
        shape = self.shapes[at]
        usual = zip(shape, self.shapes[sample[0]], self.shapes[sample[-1]], strict=True)
        changes = {(own, first) for own, first, last in usual if own != first == last != _BLANK}
        if self.labels[at] >= Label.MENTIONS_TOTAL or {(_TEXT, _DATE), (_TEXT, _NUMBER)} & changes:
            return 200
        return 10 if any(own == _BLANK for own, _ in changes) else 1

    def has_own_label(self, at: int, sample: Sequence[int]) -> bool:
        return any(
            kind == _TEXT
            and all(self.rows[each][column] != self.rows[at][column] for each in sample)
            for column, kind in enumerate(self.shapes[at])
        )

    def family(self, at: int, sample: Sequence[int]) -> str:
        """Give what a row shares with the table's other totals, if it is one."""
        if self.labels[at] < Label.MENTIONS_TOTAL and self.unlikeness(at, sample) > 1:
            return self.shapes[at]
        column = self.shapes[at].rfind(_TEXT)
        return f"{self.shapes[at]}:{str(self.rows[at][column]).split()[-1] if column >= 0 else ''}"


def _numbers(cells: Sequence[Cell], marks: str) -> dict[Cell, int]:
    """Read a column with the decimal mark that fits more of it."""
    distinct = set(cells)
    texts = [cell for cell in distinct if isinstance(cell, str)]
    mark = max(marks, key=lambda m: sum(read_number(t, m) is not None for t in texts[:1000]))
    read = {c: read_number(c, mark) if isinstance(c, str) else c for c in distinct}
    return {c: round(n * _SCALE) for c, n in read.items() if n is not None and abs(n) < 1e30}


def _kind(cell: Cell) -> str:
    if cell is None or is_missing(str(cell)):
        return _BLANK
    return _DATE if _DATE_LIKE.fullmatch(str(cell)) else _TEXT


def _best_outline(table: _Table, rows: Sequence[int]) -> tuple[float, set[int]]:
    """Try to read the whole table as groups, each with its total. Give the likeliest reading."""
    rows = [at for at in rows if any(table.figures[at])]
    best: tuple[float, set[int]] = 0, set()
    for order, key, depth in product((rows, rows[::-1]), table.keys, range(1, _MAX_DEPTH + 1)):
        # A pivot table has its grand total at the other end from its groups' totals.
        for grand in (False, True) if depth < _MAX_DEPTH else (False,):
            grouped = order[1:] if grand else order
            if len(order) > 2 and (groups := _outline(table, grouped, key, depth)):
                if grand:
                    data = sorted({*order[1:]} - groups.keys())
                    groups[order[0]] = data
                best = max(best, (_outline_odds(table, groups), set(groups)), key=lambda b: b[0])
    return best


def _outline(table: _Table, order: Sequence[int], key: int, depth: int) -> dict[int, list[int]]:
    """Read backwards, taking the last row for a total. Give each total's data rows, if all fit."""
    groups: dict[int, list[int]] = {}

    def value(position: int) -> int:
        return table.figures[order[position]][key]

    def take(end: int, depth: int) -> int | None:
        """Give the position before all that the row at `end` covers."""
        if depth == 0:
            return end - 1
        total, summed, count = value(end), 0, 0
        at: int | None = end - 1
        while at is not None and at >= 0:
            fits = count and table.agrees(key, total, summed, end - at - 1)
            if fits and abs(total - summed) < abs(total - summed - value(at)):
                break
            if summed > total and not table.is_signed[key] and value(at):
                return None
            summed, count = summed + value(at), count + 1
            at = take(at, depth - 1)
        if at is None or not (count and total and table.agrees(key, total, summed, end - at - 1)):
            return None
        groups[order[end]] = [each for each in order[at + 1 : end] if each not in groups]
        return at

    end: int | None = len(order) - 1
    while end is not None and end >= 0:
        end = take(end, depth)
    return {} if end is None else groups


def _outline_odds(table: _Table, groups: dict[int, list[int]]) -> float:
    odds = 1.0
    confirmed = {row for at in groups if table.labels[at] is Label.TOTAL for row in groups[at]}
    for at, data in groups.items():
        sums = tuple(map(sum, zip(*(table.figures[each] for each in data), strict=True)))
        sample = [data[0], *data[1:][-_MAX_SAMPLE:]]
        odds = min(odds * table.odds(at, sums, len(data), sample), 1e30)
        is_ordinary = table.unlikeness(at, sample) == 1 and not table.has_own_label(at, sample)
        if is_ordinary and data[0] not in confirmed:
            return _DOUBTFUL if odds >= _SURE else 0
    if any(_DATE in table.shapes[at] and table.labels[at] is Label.OTHER for at in groups):
        return min(odds, _DOUBTFUL) if len(groups) == 1 else odds  # a payment of several invoices
    return odds


def _judge(table: _Table, order: range) -> dict[int, float]:
    """Give the odds of each row that may be a total of the rows before it.

    A row taken for a total by mistake spoils the sums after it, so the scan is repeated without it.
    """
    ignored, tries = set[int](), 12 if len(order) <= _MAX_ROWS_FOR_RETRIES else 3
    for left in reversed(range(tries)):
        matches = _scan(table, order, ignored)
        odds = _pooled(table, order, matches)
        if not (weak := [at for at in matches if odds[at] < _DOUBTFUL]):
            break
        if left > 1:
            ignored.add(weak[0])
        else:  # the tries are running out, so ignore every unlikely row at once
            unlabelled = (at for at in order if table.labels[at] is Label.OTHER)
            ignored |= {at for at in unlabelled if odds.get(at, 0) < _DOUBTFUL} - table.formulas
    return {at: each for at, each in odds.items() if each >= _DOUBTFUL}


def _scan(table: _Table, order: range, ignored: Collection[int]) -> dict[int, _Match]:
    """Go through the rows, and set aside each that equals the sum of a run of those before it."""
    matches: dict[int, _Match] = {}
    data: list[int] = []
    sums = [table.zero]
    seen: list[dict[int, int]] = [{0: 0} for _ in table.keys]
    breaks = {0: None}

    def starts(at: int, stands_out: bool) -> Iterator[int]:
        last = next(each for each in reversed(breaks) if each < len(data))
        for key in table.keys:
            if total := table.figures[at][key]:
                for start in (last, 0):
                    if table.agrees(
                        key, total, sums[-1][key] - sums[start][key], len(data) - start
                    ):
                        yield start
                start = seen[key].get(sums[-1][key] - total, len(data))
                if start < len(data) and (stands_out or start in breaks):
                    yield start

    for at in order:
        is_named = table.labels[at] is Label.TOTAL or at in table.formulas
        if data and at not in ignored:
            stands_out = bool(table.labels[at]) or table.shapes[at] != table.shapes[data[-1]]
            for start in set(starts(at, stands_out or is_named)):
                sample = [data[start], *data[max(start + 1, len(data) - _MAX_SAMPLE) :]]
                summed = tuple(map(sub, sums[-1], sums[start]))
                odds = table.odds(at, summed, len(data) - start, sample) / (
                    1 if start in breaks else 10
                )
                is_labelled = (
                    is_named or table.unlikeness(at, sample) > 1 or table.has_own_label(at, sample)
                )
                if is_labelled and odds >= (matches[at].odds if at in matches else 1):
                    matches[at] = _Match(odds, data[start])
        if at in matches or is_named or not any(table.figures[at]):
            breaks[len(data)] = None
        else:
            data.append(at)
            sums.append(tuple(map(add, sums[-1], table.figures[at])))
            for key in table.keys:
                seen[key][sums[-1][key]] = len(data)
    return matches


def _pooled(table: _Table, order: range, matches: dict[int, _Match]) -> dict[int, float]:
    """Let totals that look alike vouch for each other, and a total for the totals that it spans."""
    families = defaultdict(list)
    for at, match in matches.items():
        families[table.family(at, [match.start])].append(at)
    sizes = Counter(table.shapes) if matches else Counter[str]()
    odds = {}
    for name, members in families.items():
        is_ordinary = ":" in name and table.labels[members[0]] < Label.MENTIONS_TOTAL
        misses = 0 if ":" in name else sizes[name] - len(members)
        pooled = prod(min(matches[at].odds, 1e6) for at in members[:20]) / 30.0 ** min(misses, 100)
        for at in members:
            odds[at] = max(matches[at].odds / (1 + misses) ** 2, pooled)
            if is_ordinary and at not in table.formulas:
                odds[at] = min(odds[at] / 10, _DOUBTFUL if len(members) == 1 else 1e30)
    reach = len(order)
    for at in reversed(matches):
        if order.index(at) > reach:
            odds[at] = max(odds[at], _SURE)
        elif odds[at] >= _SURE:
            reach = order.index(matches[at].start)
    return odds


def _add_by_label(table: _Table, found: Totals) -> None:
    """Judge the rows that don't add up, but are labelled or shaped as totals or averages."""
    data = [at for at, label in enumerate(table.labels) if not label and at not in found.sure]
    data = [at for at in data if any(table.figures[at])] or data
    if not data:
        return
    usual = Counter(table.shapes[at] for at in data).most_common(1)[0][0]
    for at, label in enumerate(table.labels):
        if not label or at in found.sure:
            continue
        shape = table.shapes[at]
        is_reshaped = any(
            own != kind != _BLANK and own in (_BLANK, _TEXT)
            for own, kind in zip(shape, usual, strict=True)
        )
        texts = {str(table.rows[at][c]) for c, kind in enumerate(shape) if kind == _TEXT}
        is_alone = sum(not text.startswith("=") for text in texts) == 1
        is_last = at > data[-1]
        if label is Label.AVERAGE:
            if is_alone and (is_reshaped or _is_mean(table, at, data)):
                found.sure.add(at)
        elif (
            label is Label.TOTAL
            and (is_reshaped or is_last)
            and (is_alone or (is_reshaped and is_last))
        ):
            found.sure.add(at)
        elif label is Label.TOTAL or is_last or (is_reshaped and is_alone):
            found.doubtful.add(at)


def _is_mean(table: _Table, at: int, data: list[int]) -> bool:
    """Tell whether a row under all the data is their mean, to the digits that it shows."""
    if at < data[-1] or len(data) < 2:
        return False
    for key in table.keys:
        mean = sum(table.figures[each][key] for each in data) / len(data)
        shown = table.figures[at][key]
        if shown and abs(mean - shown) <= max(gcd(shown, _SCALE) / 2, abs(mean) / 1000):
            return True
    return False
