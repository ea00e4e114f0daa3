"""Resolves a time that comes once."""

from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta, timezone

from tools.when.clocks import times_of_day
from tools.when.days import check_span, checked, days_named, moved
from tools.when.parts import CLOCK_SLOTS, DAY_SLOTS, Parts, Span
from tools.when.questions import IMPOSSIBLE, NO_ANCHOR, Unclear, skipped

_DAY = timedelta(days=1)
_SMALL_HOURS = 5


def moments(parts: Parts, now: datetime, today: date) -> list[datetime | date]:
    """Every reading, past ones too, in the zone of `now`. A bare date stays a date."""
    if parts.filled() - {*CLOCK_SLOTS, *DAY_SLOTS, "window", "zones", "utc_offset"}:
        raise Unclear
    if parts.shift and parts.shift.seconds:
        return [*_shifted(parts, parts.shift, now, today)]
    if len(parts.clocks or ()) > 1:
        raise Unclear
    has_clock = parts.has(*CLOCK_SLOTS, "window")
    if parts.delay and not has_clock and parts.filled() <= {"delay", "days_ahead", "zones"}:
        return [_after(parts.delay, parts.days_ahead, now)]
    if parts.delay == Span() and not has_clock:
        return [*_at_this_time(parts.without("delay"), now, today)]
    if not has_clock:
        return [*days_named(parts, today)]
    times = [clock for (clock,) in times_of_day(parts)]
    if not parts.has(*DAY_SLOTS):
        return [*_next_on_the_clock(parts, times, now)]
    days = days_named(parts, today)
    if parts.utc_offset is not None:
        return [_at_offset(days[0], times[0], parts.utc_offset).astimezone(now.tzinfo)]
    if parts.days_ahead == 0 and min(times) >= _DAY and now.hour < _SMALL_HOURS:
        days.insert(0, today - _DAY)  # at 00:30, "tonight at 2" may be this very night
    return [moment for day in days for clock in times for moment in _on_the_wall(day, clock, now)]


def is_later(moment: datetime, now: datetime) -> bool:
    return moment.astimezone(UTC) > now.astimezone(UTC)


def _after(delay: Span, days_ahead: int | None, now: datetime) -> datetime:
    if days_ahead and delay != Span():
        raise Unclear
    check_span(delay)
    day = moved(now.date() + timedelta(days_ahead or 0), delay)
    start = now if day == now.date() else datetime.combine(day, now.time(), now.tzinfo)
    moment = (start.astimezone(UTC) + timedelta(seconds=delay.seconds)).astimezone(now.tzinfo)
    checked(moment)
    return moment.replace(microsecond=0)


def _shifted(parts: Parts, shift: Span, now: datetime, today: date) -> list[datetime]:
    """Hours and minutes from a clock time, as elapsed time."""
    if not parts.has("clocks", "window"):
        raise Unclear(NO_ANCHOR)
    found = moments(parts.without("shift"), now, today)
    return [_after(shift, None, each) for each in found if isinstance(each, datetime)]


def _at_this_time(parts: Parts, now: datetime, today: date) -> list[datetime]:
    """The same time next week is a week from now."""
    if parts.filled() <= {"weeks_ahead", "months_ahead", "years_ahead"}:
        months = 12 * (parts.years_ahead or 0) + (parts.months_ahead or 0)
        days = [moved(today, Span(months, 7 * (parts.weeks_ahead or 0)))]
    else:
        days = days_named(parts, today)
    return [datetime.combine(day, time(now.hour, now.minute), now.tzinfo) for day in days]


def _next_on_the_clock(parts: Parts, times: list[timedelta], now: datetime) -> list[datetime]:
    found = [moment for clock in times for moment in _coming(clock, now)]
    clock = parts.clocks[0] if parts.clocks else None
    if clock and clock.part == "24h" and 10 <= clock.hour <= 12 and not parts.daypart:
        # At nine in the evening, "10:30" may well be tonight.
        ((morning,), (evening,)) = times_of_day(Parts(clocks=(replace(clock, part=None),)))
        other = _coming(morning if clock.hour == 12 else evening, now)
        found += [moment for moment in other if is_later(found[0], moment)]
    return found


def _coming(clock: timedelta, now: datetime) -> list[datetime]:
    day = now.date()
    if not any(is_later(moment, now) for moment in _both_folds(day, clock % _DAY, now)):
        day += _DAY
    return [moment for moment in _on_the_wall(day, clock % _DAY, now) if is_later(moment, now)]


def _on_the_wall(day: date, clock: timedelta, now: datetime) -> list[datetime]:
    """One moment, or two in an hour that comes twice."""
    first, second = _both_folds(day, clock, now)
    if is_later(first, second):
        raise skipped(first)
    return [first, second] if is_later(second, first) else [first]


def _both_folds(day: date, clock: timedelta, now: datetime) -> tuple[datetime, datetime]:
    moment = datetime.combine(day, time(), now.tzinfo) + clock
    return moment, moment.replace(fold=1)


def _at_offset(day: date, clock: timedelta, minutes_east: int) -> datetime:
    if abs(minutes_east) >= 24 * 60:
        raise Unclear(IMPOSSIBLE)
    return datetime.combine(day, time(), timezone(timedelta(minutes=minutes_east))) + clock
