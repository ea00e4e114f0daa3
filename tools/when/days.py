"""Finds the days that a phrase names. More than one means that it is ambiguous."""

from calendar import monthrange
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from tools.when.parts import DAY_SLOTS, Parts, Span
from tools.when.questions import IMPOSSIBLE, Unclear, other_day
from tools.when.rule import LAST, LAST_DAY, nth_weekday

_WEEK = timedelta(weeks=1)
MAX_SPAN = Span(months=12 * 300, days=366 * 300, seconds=86400 * 366 * 300)


def days_named(parts: Parts, today: date) -> list[date]:
    parts = parts.only(*DAY_SLOTS)
    if any(len(each or ()) > 1 for each in (parts.monthdays, parts.nth)):
        raise Unclear
    if parts.shift and parts.shift.seconds:
        raise Unclear
    if parts.shift:
        return _after_shift(parts.without("shift"), parts.shift, today)
    if parts.delay:
        return _after_delay(parts.without("delay"), parts.delay, today)
    if parts.has("lunar", "holiday", "quarter", "quarters_ahead", "business"):
        raise Unclear  # `calendars` has replaced those that name a day
    if parts.dates:
        return _in_any_order(parts, today)
    if parts.filled() == {"monthdays", "weekdays"}:
        return [_next_with_both(parts, today)]
    if parts.has("monthdays", "nth"):
        return [_agreed(_in_a_month(parts, today), parts, today)]
    if parts.has("year", "years_ahead", "month"):
        raise Unclear
    if parts.days_ahead is not None:
        return [_agreed(today + timedelta(parts.days_ahead), parts, today)]
    if parts.weekdays and not parts.has("months_ahead"):
        return _on_weekdays(parts, today)
    return _in_a_period(parts, today)


def periods_named(parts: Parts, today: date) -> list[tuple[date, date]]:
    """The first and last day of "next week" or "in March". One day is a period too."""
    slots = parts.only(*DAY_SLOTS).filled()
    if slots == {"weeks_ahead"}:
        monday = _monday(today, parts.weeks_ahead or 0)
        return [(monday, monday + timedelta(6))]
    if slots and slots <= {"year", "years_ahead"}:
        year = year_named(parts, today)
        return [(date(year, 1, 1), date(year, 12, 31))]
    if slots and slots <= {"year", "years_ahead", "month", "months_ahead"}:
        months = [*_months(parts, today)]
        first = next((month for month in months if month >= today.replace(day=1)), months[-1])
        return [(first, first + relativedelta(day=31))]
    return [(day, day) for day in days_named(parts, today)]


def moved(day: date, span: Span) -> date:
    """By the span's months and days, and then on to its weekday."""
    check_span(span)
    day += relativedelta(months=span.months, days=span.days)
    if span.weekday is not None:
        way = 1 if span.days > 0 else -1
        day += timedelta(way * (way * (span.weekday - day.weekday()) % 7))
    return checked(day)


def check_span(span: Span) -> None:
    too_long = abs(span.months) > MAX_SPAN.months or abs(span.days) > MAX_SPAN.days
    if too_long or abs(span.seconds) > MAX_SPAN.seconds:
        raise Unclear(IMPOSSIBLE)


def checked(day: date) -> date:
    if not 1900 <= day.year <= LAST_DAY.year:
        raise Unclear(IMPOSSIBLE)
    return day


def _after_shift(parts: Parts, shift: Span, today: date) -> list[date]:
    """The weekday of "Sunday, 3 weeks after March 5" may belong to either end."""
    if not parts.weekdays or not parts.has("monthdays", "dates", "days_ahead"):
        return [moved(day, shift) for day in days_named(parts, today)]
    found = []
    for day in days_named(parts.without("weekdays", "which"), today):
        later = moved(day, shift)
        found += [later] if day.weekday() in parts.weekdays else _nearest(later, parts.weekdays)
    return found


def _nearest(day: date, weekdays: tuple[int, ...]) -> list[date]:
    """The day itself if it is one of the weekdays, and else the one before and the one after."""
    before = min((day.weekday() - number) % 7 for number in weekdays)
    after = min((number - day.weekday()) % 7 for number in weekdays)
    return sorted({day - timedelta(before), day + timedelta(after)})


def _next_with_both(parts: Parts, today: date) -> date:
    """The next "Friday the 13th", unless it looks like a slip for a day of the coming week."""
    weekdays, soonest = parts.weekdays or (), _in_a_month(parts, today)
    off_by_one = any((soonest.weekday() - number) % 7 in (1, 6) for number in weekdays)
    if off_by_one and soonest <= today + _WEEK:
        raise other_day(soonest)
    days = (_day_in(month, parts) for month in _months(parts, today))
    matching = (day for day in days if day and day >= today and day.weekday() in weekdays)
    return _agreed(next(matching, soonest), parts, today)


def _after_delay(parts: Parts, delay: Span, today: date) -> list[date]:
    slots = parts.filled()
    if delay.seconds:
        raise Unclear
    if parts.days_ahead and delay != Span():
        raise Unclear
    if slots <= {"days_ahead"}:
        return [moved(today + timedelta(parts.days_ahead or 0), delay)]
    if parts.which == "this":  # "not this Friday but next"
        return [moved(day, delay) for day in days_named(parts, today)]
    if slots == {"weekdays"} and not delay.months and delay.days % 7 == 0:
        return days_named(replace(parts, weeks_ahead=0), moved(today, delay))
    if slots == {"weekdays"}:
        return _nearest(moved(today, delay), parts.weekdays or ())
    if slots in ({"monthdays"}, {"nth", "weekdays"}) and not delay.days:
        return days_named(replace(parts, months_ahead=0), moved(today, delay))
    raise Unclear


def _in_any_order(parts: Parts, today: date) -> list[date]:
    days, refusals = [], []
    for year, month, day in parts.dates or ():
        written = parts.without("dates").merged(Parts(year=year, month=month, monthdays=(day,)))
        if not written:
            raise Unclear
        try:
            days += days_named(written, today)
        except Unclear as refusal:
            refusals.append(refusal)
    if not days:
        raise refusals[0]
    return days


def _in_a_month(parts: Parts, today: date) -> date:
    """The next such day, or the only one where the month and year are given."""
    days = [day for month in _months(parts, today) if (day := _day_in(month, parts))]
    if not days:
        raise Unclear(IMPOSSIBLE)
    return checked(next((day for day in days if day >= today), days[-1]))


def _months(parts: Parts, today: date) -> Iterator[date]:
    this_month, has_year = today.replace(day=1), parts.has("year", "years_ahead")
    if parts.month is None:
        if has_year:
            raise Unclear
        ahead = range(13) if parts.months_ahead is None else [parts.months_ahead]
        return (this_month + relativedelta(months=n) for n in ahead)
    if parts.has("months_ahead"):
        raise Unclear
    if not 1 <= parts.month <= 12:
        raise Unclear(IMPOSSIBLE)
    year = year_named(parts, today)
    # February 29 can be eight years away.
    return (date(year + n, parts.month, 1) for n in range(1 if has_year else 9))


def year_named(parts: Parts, today: date) -> int:
    year = today.year + (parts.years_ahead or 0) if parts.year is None else parts.year
    if not 1900 <= year <= LAST_DAY.year:
        raise Unclear(IMPOSSIBLE)
    return year


def _day_in(month: date, parts: Parts) -> date | None:
    if parts.nth and parts.weekdays:
        return nth_weekday(month, parts.nth[0], parts.weekdays)
    (number,), length = parts.monthdays or (0,), monthrange(month.year, month.month)[1]
    number = length if number == LAST else number
    return month.replace(day=number) if 1 <= number <= length else None


def _agreed(day: date, parts: Parts, today: date) -> date:
    """Refuse "Monday, March 5" where March 5 is a Friday."""
    agrees = (
        not parts.weekdays or day.weekday() in parts.weekdays,
        parts.days_ahead in (None, (day - today).days),
        parts.weeks_ahead in (None, (_monday(day) - _monday(today)).days // 7),
    )
    if not all(agrees):
        raise other_day(day)
    return day


def _on_weekdays(parts: Parts, today: date) -> list[date]:
    weekdays = parts.weekdays or ()
    if parts.weeks_ahead is not None:
        return [_monday(today, parts.weeks_ahead) + timedelta(number) for number in weekdays]
    coming = [today + timedelta((number - today.weekday()) % 7) for number in weekdays]
    if parts.which == "last":
        return [day - _WEEK for day in coming]
    if parts.which == "coming":
        return [day + _WEEK if day == today else day for day in coming]
    if coming == [today] and parts.which != "this":
        return [today, today + _WEEK]
    return coming


def _in_a_period(parts: Parts, today: date) -> list[date]:
    """ "Next week" may mean its Monday, or a week from today."""
    if parts.filled() not in ({"weeks_ahead"}, {"months_ahead"}):
        raise Unclear
    same_day = today + relativedelta(weeks=parts.weeks_ahead or 0, months=parts.months_ahead or 0)
    if same_day == today:
        raise Unclear
    return [periods_named(parts, today)[0][0], same_day]


def _monday(day: date, weeks_ahead: int = 0) -> date:
    return day - timedelta(day.weekday()) + weeks_ahead * _WEEK
