"""Arithmetic on spans of time, all in UTC."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta, tzinfo
from itertools import chain, zip_longest

from integrations.calendar.events import DAY, Span
from tools.context import Person
from tools.when.holidays import is_public_holiday

_QUARTER = timedelta(minutes=15)


def working(person: Person, start: datetime, end: datetime) -> list[Span]:
    """Their working hours, on days that are no public holiday where they are."""
    hours, zone = person.hours, person.zone
    first = start.astimezone(zone).date() - DAY  # last night's shift may still be on
    days = (first + DAY * n for n in range((end.astimezone(zone).date() - first).days + 1))
    overnight = DAY if hours.end <= hours.start else timedelta(0)
    return [
        (
            datetime.combine(day, hours.start, zone).astimezone(UTC),
            datetime.combine(day + overnight, hours.end, zone).astimezone(UTC),
        )
        for day in days
        if day.weekday() in hours.weekdays and not is_public_holiday(day, zone)
    ]


def gaps(taken: Iterable[Span], start: datetime, end: datetime) -> list[Span]:
    """What is left of the span."""
    left, reached = [], start
    for first, last in sorted(each for each in taken if each[0] < each[1]):
        if reached < min(first, end):
            left.append((reached, min(first, end)))
        reached = max(reached, last)
    return left + ([(reached, end)] if reached < end else [])


def best_slots(free: Iterable[Span], length: timedelta, zone: tzinfo, most: int) -> list[Span]:
    """The earliest on each day, then the next on each: a real choice, and soon."""
    by_day = defaultdict(list)
    for span in free:
        for start in _starts(*span, length):
            by_day[start.astimezone(zone).date()].append(start)
    in_turns = chain.from_iterable(zip_longest(*by_day.values()))
    return [(start, start + length) for start in sorted([s for s in in_turns if s][:most])]


def _starts(first: datetime, last: datetime, length: timedelta) -> Iterator[datetime]:
    """On quarter hours, which are the same in every zone."""
    start = first + (datetime.min.replace(tzinfo=UTC) - first) % _QUARTER
    while start + length <= last:
        yield start
        start += max(4 * _QUARTER, length + -length % _QUARTER)
