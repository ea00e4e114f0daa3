"""Gives each column one type. A cell alone can't say what 1,234 or 3/4/2026 means."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from integrations.documents.dates import ORDERS, Order, is_date, read_date, read_month
from integrations.documents.grids import Cell, Grid
from integrations.documents.numbers import is_missing, is_number, read_number, unit_of
from integrations.failures import BadInput
from integrations.wording import Text

Way = TypeVar("Way")
Reading = Mapping[str, Cell]
"""What each text in a column means."""

_IDENTIFIER = re.compile(
    r"(?:^|[\W_])(?:(?:tele)?phone|tel|mobile|fax|zip|postal|postcode)(?:[\W_]?(?:number|no|code))?$"
    r"|(?:전화|휴대폰|핸드폰|우편|계좌|등록)\s?번호$|연락처$",
    re.I,
)
_CODE = re.compile(r"[0+][\d -]+|\d{16,}")
_DATED = re.compile(r"(?:^|[\W_])(?:date|day)(?:$|[\W_])|날짜|일자", re.I)
_MONTHLY = re.compile(r"month|period|월|기간|기준|시점", re.I)
_YEAR_FIRST_SCRIPTS = re.compile("[가-힣ぁ-ヿ一-鿿]")
_SCALED = re.compile(r"[십백천만억조]\s?원")
_ARROWS = str.maketrans("▲△▼▽", "++--")
_WHICH_NUMBER = Text(
    "In “{sheet}”, “{value}” on line {line} (column “{column}”) could have a decimal mark or a "
    "thousands mark. Share an .xlsx file in which these cells are numbers, not text.",
    "“{sheet}” {line}행(“{column}” 열)의 “{value}”에 쓰인 기호가 소수점인지 천 단위 구분인지 알 수 "
    "없습니다. 해당 셀이 텍스트가 아닌 숫자로 저장된 .xlsx 파일을 공유해 주세요.",
)
_SERIAL = Text(
    "Column “{column}” may hold dates as a spreadsheet counts them, in days since 1899-12-30.",
    "“{column}” 열은 스프레드시트식 날짜(1899-12-30부터 센 일수)일 수 있습니다.",
)
_WHICH_DATE = Text(
    "Column “{column}” is kept as text: “{value}” on line {line} could be day or month first, or "
    "start with the year. Write dates as 2026-03-04.",
    "“{column}” 열은 텍스트로 두었습니다. {line}행의 “{value}”에서 연, 월, 일의 순서를 알 수 "
    "없습니다. 날짜를 2026-03-04 형식으로 써 주세요.",
)
_MIXED = Text(
    "Column “{column}” is kept as text: “{value}” on line {line} isn't like its other values.",
    "“{column}” 열은 텍스트로 두었습니다. {line}행의 “{value}” 값이 다른 값들과 형식이 다릅니다.",
)
_UNCALCULATED = Text(
    "Column “{column}” has formulas that were never calculated, such as “{value}” on line {line}. "
    "Open the file in a spreadsheet and save it.",
    "“{column}” 열에 계산되지 않은 수식이 있습니다({line}행의 “{value}”). "
    "스프레드시트에서 파일을 열어 다시 저장해 주세요.",
)


@dataclass(frozen=True)
class Column:
    """A column whose values all have one type, or are None."""

    values: list[Cell]
    unit: str | None = None
    """The currency or measure that was written beside its numbers."""
    note: Text | None = None
    stayed_text: bool = False
    """It looks like numbers or dates, and `note` says why it isn't."""


@dataclass
class _Column:
    name: str
    cells: Sequence[Cell]

    def __post_init__(self) -> None:
        distinct = dict.fromkeys(self.cells)
        self.has_numbers = any(isinstance(cell, int | float) for cell in distinct)
        self.texts = [c for c in distinct if isinstance(c, str) and not is_missing(c)]
        is_identifier = _IDENTIFIER.search(self.name)
        self.numbers = {} if is_identifier else self._readings(self._reader(), ".,")
        self.dates = {} if self.has_numbers else self._readings(read_date, ORDERS)
        self.months = self._months()

    def _reader(self) -> Callable[[str, str], Cell]:
        """A triangle is a minus sign, except where ones that point down are."""
        if any(text[0] in "▼▽" for text in self.texts):
            return lambda text, mark: read_number(text.translate(_ARROWS), mark)
        return read_number

    def _months(self) -> dict[Cell, Cell]:
        """Read `2026.01` and `2026.10` as months, if all of the column is like that."""
        months: dict[Cell, Cell] = {}
        for cell in self.cells:
            if cell is not None and cell not in months:
                months[cell] = read_month(
                    f"{cell:.2f}"
                    if isinstance(cell, float) and cell == round(cell, 2)
                    else str(cell)
                )
                if months[cell] is None:
                    return {}
        is_padded = len(months) > 1 and any(
            re.search(r"\.(?:0\d|10)$", str(cell)) for cell in months
        )
        return months if is_padded or _MONTHLY.search(self.name) or _DATED.search(self.name) else {}

    def _readings(
        self, read: Callable[[str, Way], Cell], ways: Sequence[Way]
    ) -> dict[Way, Reading]:
        """Give the ways in which all of the column can be read."""
        readings: dict[Way, Reading] = {}
        for way in ways:
            reading = {}
            for text in self.texts:
                reading[text] = read(text, way)
                if reading[text] is None:
                    break
            else:
                readings[way] = reading
        return readings


def typed_columns(
    grid: Grid, names: list[str], lines: list[int], cells: Sequence[Sequence[Cell]]
) -> list[Column]:
    """Type each column's cells, which stand on `lines`."""
    columns = [_Column(name, each) for name, each in zip(names, cells, strict=True)]
    # A column that can be read in only one way shows how the whole sheet was written.
    marks = {mark for c in columns if len(c.numbers) == 1 for mark in c.numbers}
    orders = {order for c in columns if len(c.dates) == 1 for order in c.dates}
    if grid.delimiter != ";":  # semicolons are used where the comma is the decimal mark
        marks.add(".")
    is_year_first = _YEAR_FIRST_SCRIPTS.search(" ".join(names))

    def about(text: Text, column: _Column, value: str) -> Text:
        line = lines[column.cells.index(value)]
        return text.format(sheet=grid.name, column=column.name, value=value[:40], line=line)

    def typed(column: _Column) -> Column:
        if column.months:
            return Column([column.months.get(cell) for cell in column.cells])
        likely: set[Order] = {"ymd"} if is_year_first and "ymd" in column.dates else orders
        dates = column.dates if "ymd" in likely else _without_unlikely_years(column.dates)
        reading, doubtful = _settle(column.numbers, marks) or _settle(dates, likely) or (None, None)
        if doubtful and column.numbers:
            raise BadInput(about(_WHICH_NUMBER, column, doubtful))
        if odd := doubtful or _odd_one(column):
            is_formula = odd.startswith("=") and not grid.delimiter
            cause = _WHICH_DATE if doubtful else _UNCALCULATED if is_formula else _MIXED
            return Column(_values(column, None), note=about(cause, column, odd), stayed_text=True)
        values = _values(column, reading)
        unit = (
            next(filter(None, map(unit_of, column.texts[:1000])), None) if column.numbers else None
        )
        is_serial = _DATED.search(column.name) and _could_be_day_counts(values)
        note = _SERIAL.format(column=column.name) if is_serial else None
        return Column(values, None if unit == "%" else unit, note)

    return [typed(column) for column in columns]


def _without_unlikely_years(dates: Mapping[Order, Reading]) -> Mapping[Order, Reading]:
    """Drop the year-first reading if it would scatter the dates over many more years."""
    years = {order: len({str(day)[:4] for day in each.values()}) for order, each in dates.items()}
    is_unlikely = years.get("ymd", 0) >= min(years.values(), default=0) + 3
    return {order: each for order, each in dates.items() if order != "ymd" or not is_unlikely}


def _settle(
    readings: Mapping[Way, Reading], likely: set[Way]
) -> tuple[Reading | None, str | None] | None:
    """Give the one reading, or else a value on which two differ. None if there is no reading."""
    if not readings:
        return None
    first, *others = [readings[way] for way in likely if way in readings] or readings.values()
    doubtful = next((t for other in others for t in first if first[t] != other[t]), None)
    return (None, doubtful) if doubtful else (first, None)


def _odd_one(column: _Column) -> str | None:
    """Find the value that keeps a column of mostly numbers or dates from being one."""
    if column.numbers:
        by_unit = {unit_of(text): text for text in column.texts if not text.isdigit()}
        scaled = (text for text in column.texts if re.search("[천만억조]", text))
        if _SCALED.search(column.name) and (odd := next(scaled, None)):
            return odd  # under “(만원)”, 3억 and 5000 are in different units
        return next(iter([text for unit, text in by_unit.items() if unit][1:]), None)
    if column.dates or _IDENTIFIER.search(column.name):
        return None
    if formula := next((text for text in column.texts if text.startswith("=")), None):
        return formula
    for fits in (_is_number_or_code, is_date):
        sample = column.texts[:1000]
        if column.has_numbers or sum(map(fits, sample)) * 2 >= len(sample):
            return next((text for text in column.texts if not fits(text)), None)
    return None


def _could_be_day_counts(values: list[Cell]) -> bool:
    filled = [value for value in values if value is not None]
    return bool(filled) and all(not isinstance(v, str) and 20_000 < v < 60_000 for v in filled)


def _is_number_or_code(text: str) -> bool:
    return bool(_CODE.fullmatch(text)) or is_number(text)


def _values(column: _Column, reading: Reading | None) -> list[Cell]:
    if reading is None or not (reading or column.has_numbers):
        return [None if cell is None else str(cell) for cell in column.cells]
    values = [reading.get(cell) if isinstance(cell, str) else cell for cell in column.cells]
    if any(isinstance(value, float) for value in values):  # SQL divides whole numbers differently
        return [float(value) if isinstance(value, int) else value for value in values]
    return values
