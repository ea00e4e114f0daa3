"""The aggregates that people expect, and that SQLite lacks."""

import sqlite3
import statistics
from array import array
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

NAMES = "median, stddev, stddev_pop, variance, var_pop, percentile(x, 0-100), mode, corr(x, y)"

_MAX_VALUES = 5_000_000


def _percentile(values: Sequence[float], shares: Sequence[float], whole: int) -> float:
    """Between two values it interpolates, as Excel and PostgreSQL do."""
    if not 0 <= shares[0] <= whole:
        raise ValueError
    ordered = sorted(values)
    at, part = divmod((len(ordered) - 1) * shares[0] / whole, 1)
    low, high = ordered[int(at)], ordered[min(int(at) + 1, len(ordered) - 1)]
    return low + (high - low) * part


_OF_ONE: dict[str, Callable[..., float]] = {
    "median": statistics.median,
    **dict.fromkeys(["stddev", "stdev", "stddev_samp"], statistics.stdev),
    "stddev_pop": statistics.pstdev,
    **dict.fromkeys(["variance", "var_samp"], statistics.variance),
    "var_pop": statistics.pvariance,
}
_OF_TWO: dict[str, Callable[..., float]] = {
    "corr": statistics.correlation,
    "percentile": partial(_percentile, whole=100),
    "percentile_cont": partial(_percentile, whole=1),
}


class _Numbers:
    """Skips NULLs. Text that isn't a number is an error, where `avg` would count it as 0."""

    def __init__(self, function: Callable[..., float], width: int) -> None:
        self._function = function
        self._columns = [array("d") for _ in range(width)]

    def step(self, *values: float | str | None) -> None:
        if len(self._columns[0]) == _MAX_VALUES:
            raise MemoryError
        given = [value for value in values if value is not None]
        if len(given) == len(values):
            for column, value in zip(self._columns, given, strict=True):
                column.append(float(value))

    def finalize(self) -> float | None:
        try:
            return self._function(*self._columns) if self._columns[0] else None
        except statistics.StatisticsError:  # too few values, or no spread
            return None


class _Mode:
    def __init__(self) -> None:
        self._counts = Counter[object]()

    def step(self, value: object) -> None:
        if len(self._counts) == _MAX_VALUES // 10:
            raise MemoryError
        if value is not None:
            self._counts[value] += 1

    def finalize(self) -> object:
        return next((value for value, _ in self._counts.most_common(1)), None)


def add_statistics(connection: sqlite3.Connection) -> None:
    add: Callable[..., None] = connection.create_aggregate  # its stubs allow only integers
    add("mode", 1, _Mode)
    for width, functions in enumerate([_OF_ONE, _OF_TWO], 1):
        for name, function in functions.items():
            add(name, width, partial(_Numbers, function, width))
