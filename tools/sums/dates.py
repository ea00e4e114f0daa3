"""The days between two dates, and the date so long after another."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

from dateutil.parser import parserinfo
from dateutil.relativedelta import relativedelta

from integrations.failures import BadInput
from integrations.wording import Text

Today = Callable[[], date]
"""It is called only when needed, because it depends on the asker's zone."""

_NO_SUCH_DAY = Text("“{text}” is no day of the calendar.", "“{text}”은(는) 달력에 없는 날짜입니다.")
_UNCLEAR = Text(
    "“{text}” looks like a date, but I can't tell what to work out. Write the year first, as in "
    "2027-03-31 - 2027-03-17 or 2027-03-17 + 14 days. For arithmetic, put spaces around its signs.",
    "“{text}”은(는) 날짜 같지만 무엇을 계산할지 분명하지 않습니다. 2027-03-31 - 2027-03-17 또는 "
    "2027-03-17 + 14일처럼 연도부터 적어 주세요. 수식이라면 기호 앞뒤를 띄어 주세요.",
)

_NEAR = {"yesterday": -1, "어제": -1, "today": 0, "오늘": 0, "tomorrow": 1, "내일": 1}
_MONTHS = {name.lower(): n for n, names in enumerate(parserinfo.MONTHS, 1) for name in names}
_MONTH = rf"(?:{'|'.join(_MONTHS)})\b\.?"
_YEAR = r"(?:19|2[01])\d\d"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_IN_DIGITS = rf"{_YEAR}(?:-\d\d?-\d\d?|/\d\d?/\d\d?|\. ?\d\d?\. ?\d\d?\.?)(?!\d)"
_DATE = (
    rf"({_IN_DIGITS}|(?:\d{{4}}년 ?)?\d\d?월 ?\d\d?일"
    rf"|(?:{_MONTH} {_DAY}|{_DAY} {_MONTH})(?:,? \d{{4}})?|{'|'.join(_NEAR)})"
)
_UNITS = {
    **dict.fromkeys(("days", "day", "d", "일"), relativedelta(days=1)),
    **dict.fromkeys(("weeks", "week", "w", "주일", "주"), relativedelta(weeks=1)),
    **dict.fromkeys(("months", "month", "개월", "달"), relativedelta(months=1)),
    **dict.fromkeys(("years", "year", "년"), relativedelta(years=1)),
}
_STEP = rf"(\d{{1,6}}) ?({'|'.join(_UNITS)})"
_LENGTH = rf"((?:\d{{1,6}} ?(?:{'|'.join(_UNITS)}) ?)+)"
_DAYS = r"(?:how many |number of )?days"
_HOW_MANY = r"(?: ?(?:남은 )?(?:며칠|몇 ?일|일수|날짜)[\w ]*)"
# Nobody writes arithmetic like these: 2027-03-17, 2027/03/17, 3/17/2027, 2027/3/17 + 14.
_SURELY_A_DATE = re.compile(
    rf"(?<![\d.])(?:{_YEAR}(?:-[01]\d-[0-3]\d|/0\d/\d\d?|/\d\d?/0\d|\.\d\d?\.\d\d?)"
    rf"|\d\d?([-/.])\d\d?\1{_YEAR}|{_YEAR}/(?:1[0-2]|\d)/[1-3]?\d(?= ?[-+])"
    rf"|{_YEAR}-(?:1[0-2]|\d)-[1-3]?\d(?= [-+])|0[1-9]/[0-3]\d)(?![\d.])"
    rf"|\b{_MONTH} \d\d?|\d\d?월 ?\d\d?일|today|오늘"
)


@dataclass(frozen=True)
class Span:
    """From one day to another, which may be earlier."""

    start: date
    end: date

    @property
    def days(self) -> int:
        return (self.end - self.start).days


def date_sum(text: str, today: Today) -> Span | date | None:
    """None unless all of the text is a sum of dates."""
    try:
        return _span(text, today) or _shifted(text, today)
    except (ValueError, OverflowError) as error:
        raise BadInput(_NO_SUCH_DAY.format(text=text[:100])) from error


def without_dates(text: str, today: Today) -> str:
    """Put a number of days for each span in brackets. No other date may pass for arithmetic."""

    def counted(found: re.Match[str]) -> str:
        span = date_sum(found[1].strip(), today)
        return f"({span.days})" if isinstance(span, Span) else found[0]

    text = re.sub(r"\(([^()]+)\)", counted, text)
    if found := _SURELY_A_DATE.search(text):
        raise BadInput(_UNCLEAR.format(text=found[0]))
    return text


def _span(text: str, today: Today) -> Span | None:
    if found := re.fullmatch(rf"{_DATE} ?(?:-|minus|빼기) ?{_DATE}(?: in days)?", text):
        span = _between(found[2], found[1], today)
        if _lacks_year(found[1]) and span.start.year != span.end.year:  # or is the dash a range's?
            raise BadInput(_UNCLEAR.format(text=found[1]))
        return span
    if found := (
        re.fullmatch(rf"(?:{_DAYS} )?(?:between |from )?{_DATE} (?:and|to|until) {_DATE}", text)
        or re.fullmatch(rf"{_DATE} ?(?:부터|에서|~) ?{_DATE}(?:까지)?{_HOW_MANY}?", text)
    ):
        return _between(found[1], found[2], today)
    if found := (
        re.fullmatch(rf"{_DAYS} (?:left )?(?:until|till|to) {_DATE}", text)
        or re.fullmatch(rf"{_DATE}까지{_HOW_MANY}", text)
    ):
        return _between("today", found[1], today)
    if found := re.fullmatch(rf"{_DAYS} since {_DATE}", text):
        return _between(found[1], "today", today)
    return None


def _between(first: str, second: str, today: Today) -> Span:
    """A date with no year gets the one that makes the span run forwards, and under a year."""
    if _lacks_year(first) and not _lacks_year(second):
        end = _day(second, today)
        start = _day(first, lambda: end)
        return Span(start if start <= end else start.replace(year=start.year - 1), end)
    start = _day(first, today)
    if not _lacks_year(second):
        return Span(start, _day(second, today))
    end = _day(second, lambda: start)
    return Span(start, end if start <= end else end.replace(year=end.year + 1))


def _shifted(text: str, today: Today) -> date | None:
    if found := re.fullmatch(rf"{_DATE}((?: ?(?:[-+]|plus|minus) ?{_LENGTH}){{1,5}})", text):
        day = _day(found[1], today)
        for sign, length in re.findall(rf"([-+]|plus|minus) ?{_LENGTH}", found[2]):
            day += _length(length) * (1 if sign in ("+", "plus") else -1)
        return day
    if found := re.fullmatch(rf"{_LENGTH}(?:(after|from|before) {_DATE}|(ago))", text):
        sign = 1 if found[2] in ("after", "from") else -1
        return _day(found[3] or "today", today) + _length(found[1]) * sign
    if found := re.fullmatch(rf"(?:{_DATE}(?:로부터|부터|에서|의)? ?)?{_LENGTH}([후뒤전])", text):
        sign = -1 if found[3] == "전" else 1
        return _day(found[1] or "today", today) + _length(found[2]) * sign
    # As in a spreadsheet, a bare number is days.
    found = re.fullmatch(rf"{_DATE} ?([-+]) ?(\d{{1,6}})", text)
    if found and _SURELY_A_DATE.search(found[1]):
        return _day(found[1], today) + timedelta(days=int(found[2] + found[3]))
    return None


def _length(text: str) -> relativedelta:
    steps = (_UNITS[unit] * int(count) for count, unit in re.findall(_STEP, text))
    return sum(steps, relativedelta())


def _lacks_year(text: str) -> bool:
    return text not in _NEAR and not re.search(r"\d{4}", text)


def _day(text: str, today: Today) -> date:
    if text in _NEAR:
        return today() + timedelta(days=_NEAR[text])
    numbers = [int(each) for each in re.findall(r"\d+", text)]
    if month := re.search(_MONTH, text):
        numbers = [*numbers[1:], _MONTHS[month[0].rstrip(".")], numbers[0]]
    try:
        return date(*([today().year, *numbers] if _lacks_year(text) else numbers))
    except ValueError as error:
        raise BadInput(_NO_SUCH_DAY.format(text=text)) from error
