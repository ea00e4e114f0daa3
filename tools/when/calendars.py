"""Turns holidays, lunar dates, quarters and business days into plain dates.

It runs before the rest of the resolving, which then needs to know of none of them.
"""

import re
from dataclasses import replace
from datetime import date, datetime, timedelta

from dateutil.relativedelta import relativedelta

from tools.when.days import checked, days_named, periods_named, year_named
from tools.when.holidays import is_business_day, public_holidays
from tools.when.lunar import solar_date
from tools.when.parts import DAY_SLOTS, HOME, Holiday, Parts, Span
from tools.when.questions import IMPOSSIBLE, NO_LUNAR_DATE, UNKNOWN_HOLIDAY, Unclear
from tools.when.rule import LAST, nth_weekday

MAX_BUSINESS_DAYS = 1000
_YEAR_SLOTS = ("year", "years_ahead")
_QUARTER_SLOTS = ("quarter", "quarters_ahead")


def with_plain_days(parts: Parts, now: datetime) -> Parts:
    """The same time, with its days as a plain calendar names them. `now` gives the country."""
    parts = replace(
        parts,
        starting=parts.starting and with_plain_days(parts.starting, now),
        until=parts.until and with_plain_days(parts.until, now),
    )
    today, zone = now.date(), str(now.tzinfo)
    if parts.repeats:
        return _plain_rule(parts, today, zone)
    if parts.delay and (count := parts.delay.business_days):
        return replace(parts, delay=Span(days=(_business_days_on(today, count, zone) - today).days))
    days = _plain_days(parts.only(*DAY_SLOTS).without("shift"), parts.shift, today, zone)
    if parts.shift and (count := parts.shift.business_days):
        days = _on(*(_business_days_on(day, count, zone) for day in days_named(days, today)))
    else:
        days = replace(days, shift=parts.shift)
    return parts.without(*DAY_SLOTS).merged(days) or parts


def quarter_named(parts: Parts, today: date) -> date:
    """The first day of the calendar quarter. "Q1" without a year is the one that hasn't ended."""
    current = date(today.year, today.month - (today.month - 1) % 3, 1)
    if parts.quarter is None:
        return current + relativedelta(months=3 * (parts.quarters_ahead or 0))
    first = date(year_named(parts, today), 3 * parts.quarter - 2, 1)
    is_over = first < current and not parts.has(*_YEAR_SLOTS)
    return first.replace(year=first.year + 1) if is_over else first


def _plain_days(days: Parts, shift: Span | None, today: date, zone: str) -> Parts:
    # On the day after Chuseok, "the day after Chuseok" is today.
    since = today - timedelta(min(max(shift.days, 0), 31)) if shift else today
    if days.holiday:
        found = _holiday_dates(days.holiday, _years(days, today), zone)
        return _merged(days.without("holiday", *_YEAR_SLOTS), _on(_next(found, since)))
    if days.lunar:
        rest = days.without("lunar", "month", "monthdays", "dates", *_YEAR_SLOTS)
        return _merged(rest, _on(_next(_lunar_dates(days, today), since)))
    if days.has(*_QUARTER_SLOTS):
        days = _in_its_month(days, today)
    return _on(_business_day(days, today, zone)) if days.business else days


def _plain_rule(parts: Parts, today: date, zone: str) -> Parts:
    if parts.holiday:
        found = _holiday_dates(parts.holiday, range(today.year, today.year + 3), zone)
        if len({(day.month, day.day) for day in found}) > 1:
            raise Unclear
        fixed = Parts(month=found[0].month, monthdays=(found[0].day,))
        return _merged(parts.without("holiday"), fixed)
    if parts.has(*_QUARTER_SLOTS):
        if parts.every != (3, "month"):
            raise Unclear
        days = _in_its_month(parts.only(*DAY_SLOTS).without("business"), today)
        if days_named(days, today)[0] < today:
            days = _in_its_month(replace(parts.only("monthdays", "nth"), quarters_ahead=1), today)
        parts = _merged(parts.without(*_QUARTER_SLOTS), Parts(starting=days.only("year", "month")))
    return replace(parts, business=None, skips_holidays=True) if parts.business else parts


def _holiday_dates(holiday: Holiday, years: range, home: str) -> list[date]:
    for zone in (home if zone == HOME else zone for zone in holiday.zones):
        each_year = (
            [
                day
                for day, names in public_holidays(year, zone, unofficial=True).items()
                if any(re.fullmatch(holiday.name, name) for name in names)
            ]
            for year in years
        )
        if found := [min(days) + timedelta(holiday.days_later) for days in each_year if days]:
            return found
    raise Unclear(UNKNOWN_HOLIDAY)


def _lunar_dates(days: Parts, today: date) -> list[date]:
    year, month, day = days.dates[0] if days.dates else (None, days.month, None)
    if days.monthdays and len(days.monthdays) == 1:
        day = days.monthdays[0]
    if month is None or day is None:
        raise Unclear
    years = _years(replace(days, year=year) if year else days, today)
    if len(years) > 1:
        years = range(today.year - 1, today.year + 2)  # its last months fall in the next solar year
    found = [each for n in years if (each := solar_date(n, month, day, days.lunar == "leap"))]
    if not found or (len(years) > 1 and found[-1] < today):
        raise Unclear(NO_LUNAR_DATE)
    return found


def _in_its_month(days: Parts, today: date) -> Parts:
    """A quarter's last day is in its third month, and its first Monday in its first."""
    places = days.nth or days.monthdays
    if not places or len(places) > 1:
        raise Unclear
    month = quarter_named(days, today) + relativedelta(months=2 if places == (LAST,) else 0)
    rest = days.without(*_QUARTER_SLOTS, *_YEAR_SLOTS)
    return _merged(rest, Parts(year=month.year, month=month.month))


def _business_day(days: Parts, today: date, zone: str) -> date:
    """The next business day, or the nth of a month or a week."""
    if days.filled() == {"business", "which"}:
        return _business_days_on(today, 1, zone)
    if not days.nth or len(days.nth) > 1 or not days.weekdays:
        raise Unclear
    period = days.without("business", "nth", "weekdays")
    if period.filled() == {"weeks_ahead"}:
        monday = periods_named(period, today)[0][0]
        week = [day for n in range(5) if is_business_day(day := monday + timedelta(n), zone)]
        if not week or days.nth[0] > len(week):
            raise Unclear(IMPOSSIBLE)
        return week[-1 if days.nth[0] == LAST else days.nth[0] - 1]
    months = [today, today + relativedelta(months=1)]
    if period.filled():
        first, last = periods_named(period, today)[0]
        months = [last if days.nth[0] == LAST else first]
    found = (nth_weekday(month, days.nth[0], days.weekdays, zone) for month in months)
    return _next([day for day in found if day], today)


def _business_days_on(day: date, count: int, zone: str) -> date:
    if abs(count) > MAX_BUSINESS_DAYS:
        raise Unclear(IMPOSSIBLE)
    step, left = timedelta(1 if count > 0 else -1), abs(count)
    while left:
        day += step
        if is_business_day(day, zone):
            left -= 1
    return checked(day)


def _years(days: Parts, today: date) -> range:
    first = year_named(days, today)
    return range(first, first + (1 if days.has(*_YEAR_SLOTS) else 2))


def _next(days: list[date], since: date) -> date:
    if not days:
        raise Unclear(IMPOSSIBLE)
    return next((day for day in days if day >= since), days[-1])


def _on(*days: date) -> Parts:
    return Parts(dates=tuple((day.year, day.month, day.day) for day in days))


def _merged(one: Parts, other: Parts) -> Parts:
    both = one.merged(other)
    if not both:
        raise Unclear
    return both
