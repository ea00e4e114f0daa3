"""Which of a result's columns is x, and which are series."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from typing import Literal

from integrations.failures import BadInput
from integrations.sql.backend import Rows, Value
from integrations.wording import Language, Text

Kind = Literal["bar", "line", "scatter"]
Point = tuple[float | datetime, float | None]

MAX_SERIES = 10
MAX_BARS = 120
_MAX_LABELS = 5000
_NUMBER = re.compile(r"-?[0-9]{1,100}(\.[0-9]+)?")
_MONTH = re.compile(r"[0-9]{4}-[0-9]{2}")

_BLANK = Text("(none)", "(없음)")
_EMPTY = Text(
    "The query gave no numbers, so there is nothing to draw.", "조회 결과에 그릴 숫자가 없습니다."
)
_SHAPE = Text(
    "A chart needs x and then numbers, or x, a series name and one number. {fault}",
    "차트에는 x와 숫자 열, 또는 x와 계열 이름과 숫자 열 하나가 필요합니다. {fault}",
)
_ONE_COLUMN = Text("The query gave one column.", "조회 결과에 열이 하나뿐입니다.")
_NO_NUMBER = Text("Column “{column}” holds “{value}”.", "“{column}” 열에 “{value}” 값이 있습니다.")
_TOO_MANY = Text(
    "That is too many {things} to draw. Group the rows, or take the top ones with LIMIT.",
    "그릴 {things} 수가 너무 많습니다. 묶어서 집계하거나 LIMIT로 상위 항목만 고르세요.",
)
_ROWS = Text("rows", "행")
_SERIES = Text(f"series (over {MAX_SERIES})", f"계열(최대 {MAX_SERIES}개)")
_BARS = Text(f"bars (over {MAX_BARS})", f"막대(최대 {MAX_BARS}개)")
_TWICE = Text(
    "Series “{series}” has two values for “{x}”. Use GROUP BY to give it one.",
    "“{series}” 계열에 “{x}” 값이 둘 있습니다. GROUP BY로 하나만 남기세요.",
)
_MISSING = Text("Values left out as NULL: {count}.", "NULL이어서 그리지 않은 값: {count}개.")


@dataclass
class Chart:
    """All that is needed to draw a chart."""

    kind: Kind
    title: str
    x_name: str
    y_name: str
    series: list[tuple[str, list[Point]]]
    labels: list[str] = field(default_factory=list)
    """Where x is no scale, each x is a place in this list."""
    notes: list[Text] = field(default_factory=list)


def chart_of(found: Rows, kind: Kind, title: str, language: Language) -> Chart:
    if found.cut:
        raise BadInput(_TOO_MANY.format(things=_ROWS))
    if not found.rows:
        raise BadInput(_EMPTY)
    if len(found.columns) < 2:
        raise BadInput(_SHAPE.format(fault=_ONE_COLUMN))
    names, columns = found.columns, list(zip(*found.rows, strict=True))
    if kind == "scatter" and len(names) == 3 and _scale(columns[0]) is None and _scale(columns[1]):
        # A name before two numbers says whose point it is.
        named = len(set(columns[0])) <= MAX_SERIES
        order = (1, 0, 2) if named else (1, 2)
        names, columns = [names[at] for at in order], [columns[at] for at in order]
    grouped = len(names) == 3 and _names_series(kind, columns[0], columns[1])
    scale = None if kind == "bar" else _scale(columns[0])
    labels = [] if scale else [_label(value, language) for value in columns[0]]
    xs: Sequence[float | datetime | None] = scale or range(len(labels))
    if labels and (grouped or kind == "scatter"):  # elsewhere, namesakes keep a place each
        places = {label: at for at, label in enumerate(dict.fromkeys(labels))}
        xs, labels = [places[label] for label in labels], list(places)

    if grouped:
        groups: dict[str, list[tuple[float | datetime | None, float | None]]] = {}
        seen = set()
        ys = _numbers(names[2], columns[2])
        for x, y, given, name in zip(xs, ys, columns[0], columns[1], strict=True):
            if kind != "scatter" and (name, x) in seen:
                raise BadInput(_TWICE.format(series=str(name)[:40], x=str(given)[:40]))
            seen.add((name, x))
            groups.setdefault(_label(name, language), []).append((x, y))
        series = list(groups.items())
    else:
        series = [
            (name, list(zip(xs, _numbers(name, column), strict=True)))
            for name, column in zip(names[1:], columns[1:], strict=True)
        ]

    missing = sum(x is None or y is None for _, points in series for x, y in points)
    if missing == sum(len(points) for _, points in series):
        raise BadInput(_EMPTY)
    _check_size(kind, len(series), len(labels))
    return Chart(
        kind,
        title,
        names[0],
        names[-1] if grouped or len(series) == 1 else "",
        [(name, [(x, y) for x, y in points if x is not None]) for name, points in series],
        labels,
        [_MISSING.format(count=missing)] if missing else [],
    )


def _check_size(kind: Kind, series: int, labels: int) -> None:
    if series > MAX_SERIES:
        raise BadInput(_TOO_MANY.format(things=_SERIES))
    if kind == "bar" and series * labels > MAX_BARS:
        raise BadInput(_TOO_MANY.format(things=_BARS))
    if labels > _MAX_LABELS:
        raise BadInput(_TOO_MANY.format(things=_ROWS))


def _names_series(kind: Kind, xs: Sequence[Value], column: Sequence[Value]) -> bool:
    """Numbers do too, such as years, where a few of them come round again for each x."""
    if any(isinstance(v, str | bool) and not _NUMBER.fullmatch(str(v)) for v in column):
        return True
    recurring = len(set(xs)) * 1.5 <= len(xs) == len(set(zip(xs, column, strict=True)))
    return kind != "scatter" and recurring and len(set(column)) <= min(MAX_SERIES, len(xs) / 1.5)


def _label(value: Value, language: Language) -> str:
    if isinstance(value, float | Decimal):
        return f"{float(value):.12g}"
    text = "" if value is None else " ".join(str(value).split())
    return re.sub(r"[T ]00:00:00(?:[+-][0-9:]+)?$", "", text) or _BLANK[language]


def _number(value: Value) -> float | None:
    if isinstance(value, str) and not _NUMBER.fullmatch(value):
        raise ValueError(value)
    return None if value is None else float(value)


def _numbers(name: str, column: Sequence[Value]) -> list[float | None]:
    try:
        return [_number(value) for value in column]
    except ValueError as error:
        fault = _NO_NUMBER.format(column=name[:40], value=str(error)[:40])
        raise BadInput(_SHAPE.format(fault=fault)) from None


def _moment(value: Value) -> datetime | None:
    """On the clock that the database gave it in."""
    if value is None:
        return None
    text = f"{value}-01" if _MONTH.fullmatch(str(value)) else str(value)
    return datetime.fromisoformat(text).replace(tzinfo=None)


def _scale(column: Sequence[Value]) -> Sequence[float | datetime | None] | None:
    """The column as numbers or as times, if all of it is one of those."""
    for read in (_number, _moment):
        try:
            return [read(value) for value in column]
        except ValueError:
            continue
    return None
