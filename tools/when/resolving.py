"""Turns the parts of a phrase into every schedule that they may mean."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from math import prod
from zoneinfo import ZoneInfo

from tools.when.calendars import with_plain_days
from tools.when.clocks import NINE
from tools.when.once import is_later, moments
from tools.when.parts import CLOCK_SLOTS, DAY_SLOTS, FROM_TODAY, Clock, Parts
from tools.when.questions import NOT_ONCE, Unclear, past
from tools.when.repeating import recurrences
from tools.when.schedule import Schedule

_LATELY = timedelta(days=31)


def schedules(parts: Parts, now: datetime) -> list[Schedule]:
    """The readings that are still to come. There is at least one."""
    is_deadline = parts.has("until") and not parts.has("starting") and not parts.repeats
    parts, named = with_plain_days(_without_bounds(parts), now), parts.has("zones", "utc_offset")
    if is_deadline and not parts.has(*CLOCK_SLOTS, "delay"):
        # "By Friday" says when the task is due, which may be too late to be told of it.
        parts = replace(parts, clocks=(Clock(9, part="am", or_end_of_day=True),))
    if parts.repeats or _listed(parts) > 1:
        found = [
            schedule
            for local in _clocks_of_its_zones(parts, now)
            for each in ([parts] if parts.repeats else _as_repeats(parts))
            for schedule in recurrences(each, local, str(now.tzinfo))
        ]
        return [schedule.model_copy(update={"zone_named": named}) for schedule in found]
    times = [at_nine(moment, local) for moment, local in _moments(parts, now)]
    coming = [moment for moment in times if is_later(moment, now)]
    if not coming:
        raise past(times[-1])
    return [Schedule(zone=str(each.tzinfo), start=each, zone_named=named) for each in coming]


def single_moments(parts: Parts, now: datetime) -> list[datetime | date]:
    """The readings of a time that must not repeat, past ones too, in the person's zone."""
    if not parts.repeats and (parts.window or (parts.starting and parts.until)):
        raise Unclear  # its end would be lost
    parts = with_plain_days(_without_bounds(parts), now)
    if parts.repeats or _listed(parts) > 1:
        raise Unclear(NOT_ONCE)
    found = _lately(parts, now)
    try:
        found += [moment for moment, _ in _moments(parts, now)]
    except Unclear:
        if not found:
            raise
    return [each.astimezone(now.tzinfo) if isinstance(each, datetime) else each for each in found]


def at_nine(moment: datetime | date, now: datetime) -> datetime:
    """A date alone means 09:00."""
    if isinstance(moment, datetime):
        return moment
    return datetime.combine(moment, time(), now.tzinfo) + NINE


def _lately(parts: Parts, now: datetime) -> list[datetime | date]:
    """A date without its year may be the one that has just passed."""
    if not parts.has("month", "dates") or parts.has(*FROM_TODAY):
        return []
    try:
        found = [moment for moment, _ in _moments(parts, now - _LATELY)]
    except Unclear:
        return []
    return [each for each in found if at_nine(each, now).date() < now.date()]


def _moments(parts: Parts, now: datetime) -> Iterator[tuple[datetime | date, datetime]]:
    for local in _clocks_of_its_zones(parts, now):
        # "Tomorrow 9am PST", said in Seoul, may be the speaker's tomorrow or California's.
        todays = {local.date(), now.date()} if parts.has("days_ahead", "delay") else {local.date()}
        for today in sorted(todays):
            yield from ((moment, local) for moment in moments(parts, local, today))


def _clocks_of_its_zones(parts: Parts, now: datetime) -> list[datetime]:
    """The present in each zone that the phrase may mean. In Chicago, CST is no riddle."""
    if not parts.zones or str(now.tzinfo) in parts.zones:
        return [now]
    return [now.astimezone(ZoneInfo(zone)) for zone in parts.zones]


def _without_bounds(parts: Parts) -> Parts:
    """With nothing to repeat, "by Friday" and "금요일까지" simply name the time.

    A span of days stands for its first. With a clock, it may mean each of them.
    """
    if parts.starting and parts.until and not parts.repeats:
        if parts.has(*CLOCK_SLOTS):
            raise Unclear
        parts = parts.without("until")
    bound = parts.until or parts.starting
    if parts.repeats or not bound:
        return parts
    merged = parts.without("until" if parts.until else "starting").merged(bound)
    if not merged:
        raise Unclear
    return merged


def _listed(parts: Parts) -> int:
    """How many times it names, as in "Monday and Thursday at 9am and 5pm"."""
    weekdays = None if parts.which == "either" or parts.has("nth") else parts.weekdays
    return prod(len(each) for each in (parts.clocks, weekdays, parts.monthdays, parts.nth) if each)


def _as_repeats(parts: Parts) -> list[Parts]:
    """Several times are a short recurrence. "On Monday and Thursday" may be an endless one."""
    days = parts.only(*DAY_SLOTS)
    if parts.has("until", "count", "lasting") or parts.which == "either":
        raise Unclear
    if days.filled() and _listed(days) == 1:
        return [replace(parts.without(*DAY_SLOTS), each=True, starting=days, until=days)]
    if days.filled() <= {"weekdays", "monthdays", "nth"}:
        return [replace(parts, each=True, count=_listed(parts)), replace(parts, each=True)]
    return [replace(parts, each=True)]
