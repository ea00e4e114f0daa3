"""Resolves a span of time, such as "this week", "March 5 to 9" or "2시~4시"."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from typing import TypeVar
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta

from tools.when.calendars import quarter_named, with_plain_days
from tools.when.clocks import hours_of, ranges_of, readings_of
from tools.when.days import days_named, moved, periods_named
from tools.when.once import moments
from tools.when.parts import CLOCK_SLOTS, DAY_SLOTS, FROM_TODAY, Parts
from tools.when.questions import TOO_OPEN, Unclear

_T = TypeVar("_T")
_DAY = timedelta(days=1)
_DAYBREAK = timedelta(hours=7)
_WHOLE_UNITS = {"years_ahead", "year", "months_ahead", "month", "weeks_ahead"}


@dataclass(frozen=True)
class Period:
    """A span of whole days or of instants. Its end is left out of it."""

    start: datetime | date
    end: datetime | date | None = None
    """None where the phrase named a single day or instant."""


def period_named(parts: Parts, now: datetime) -> Period | None:
    """None where the parts name a single day or instant."""
    today, slots = now.date(), parts.filled()
    if parts.has("quarter", "quarters_ahead") and not parts.has("monthdays", "nth"):
        if slots - {"quarter", "quarters_ahead", "year", "years_ahead"}:
            raise Unclear
        first = quarter_named(parts, today)
        return Period(first, first + relativedelta(months=3))
    if parts.lasting and slots <= {"lasting", "starting"}:
        start = _edges(parts.starting, now, today)[0] if parts.starting else today
        if parts.lasting.seconds and not parts.starting:
            return Period(now, now + timedelta(seconds=min(parts.lasting.seconds, 10**8)))
        if parts.lasting.seconds or isinstance(start, datetime):
            raise Unclear
        return Period(start, moved(start, parts.lasting))
    if parts.until:
        opening = parts.without("until", "starting").merged(parts.starting or Parts())
        if not opening:
            raise Unclear
        start = _edges(opening, now, today)[0] if opening.filled() else today
        first = start.date() if isinstance(start, datetime) else start
        return Period(start, _edges(parts.until, now, first)[1])
    if parts.window or (parts.daypart and not parts.has("clocks", "vague")):
        return _within_a_day(parts, now)
    if parts.weekdays and slots <= {"weekdays", "which", "weeks_ahead"} and parts.weekdays[1:]:
        return _weekdays(parts, today)
    if slots and slots <= _WHOLE_UNITS:
        return Period(*_edges(parts, now, today))
    return None


def _edges(parts: Parts, now: datetime, since: date) -> tuple[datetime | date, datetime | date]:
    """Where it begins and ends. "From Monday until Friday" means the Friday after that Monday."""
    parts = with_plain_days(parts, now)
    today = now.date() if parts.has(*FROM_TODAY) else since
    if parts.has(*CLOCK_SLOTS):
        if not parts.has(*DAY_SLOTS):
            parts = replace(parts, days_ahead=0)
        moment = _only(moments(parts, now, today))
        return moment, moment
    first, last = _only(periods_named(_from_today_on(parts), today))
    return first, last + _DAY


def _within_a_day(parts: Parts, now: datetime) -> Period:
    """Of "2 to 4", the reading in the daytime."""
    if parts.filled() - {*DAY_SLOTS, "window", "daypart", "zones"} or parts.repeats:
        raise Unclear
    days = _from_today_on(with_plain_days(parts, now).only(*DAY_SLOTS))
    day = _only(days_named(days, now.date())) if days.filled() else now.date()
    if parts.window:
        opens, closes = map(readings_of, parts.window)
        ranges = ranges_of(parts.window, parts.daypart) or [(opens[-1], closes[0] + _DAY)]
        start, end = next((each for each in ranges if each[0] >= _DAYBREAK), ranges[0])
    else:
        start, end = hours_of(parts.daypart or "midday")
    midnight = datetime.combine(
        day, time(), ZoneInfo(_only(parts.zones)) if parts.zones else now.tzinfo
    )
    return Period(
        (midnight + start).astimezone(now.tzinfo), (midnight + end).astimezone(now.tzinfo)
    )


def _weekdays(parts: Parts, today: date) -> Period:
    """The weekend, or "Mon-Fri", of the week in which it hasn't ended."""
    weekdays = parts.weekdays or ()
    if weekdays != tuple(range(weekdays[0], weekdays[-1] + 1)):
        raise Unclear
    ahead = int(today.weekday() > weekdays[-1]) if parts.weeks_ahead is None else parts.weeks_ahead
    days = days_named(Parts(weekdays=weekdays, weeks_ahead=ahead), today)
    return Period(days[0], days[-1] + _DAY)


def _from_today_on(parts: Parts) -> Parts:
    """On a Wednesday, the Wednesday of a span is today."""
    return replace(parts, which="this") if parts.filled() == {"weekdays"} else parts


def _only(readings: Sequence[_T]) -> _T:
    if len(set(readings)) > 1:
        raise Unclear(TOO_OPEN)
    return readings[0]
