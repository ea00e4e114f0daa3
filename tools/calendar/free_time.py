"""Arithmetic on spans of time, all in UTC."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, date, datetime, timedelta, tzinfo
from itertools import islice

from integrations.calendar.events import DAY, Span
from tools.context import Person
from tools.when.holidays import is_public_holiday

_QUARTER = timedelta(minutes=15)
_HOUR = timedelta(hours=1)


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
    """The parts of the span that aren't taken."""
    left, reached = [], start
    for first, last in sorted(each for each in taken if each[0] < each[1]):
        if reached < min(first, end):
            left.append((reached, min(first, end)))
        reached = max(reached, last)
    return left + ([(reached, end)] if reached < end else [])


def best_slots(free: Iterable[Span], length: timedelta, zone: tzinfo, most: int) -> list[Span]:
    """Choose slots spread over the days: the earliest on each day, then the next on each."""
    by_day: dict[date, list[datetime]] = defaultdict(list)
    for start in (each for span in free for each in _starts(*span, length)):
        by_day[start.astimezone(zone).date()].append(start)
    apart = max(_HOUR, length)
    chosen: list[datetime] = []
    for _ in range(most):
        for starts in by_day.values():
            clear = (each for each in starts if all(abs(each - other) >= apart for other in chosen))
            if len(chosen) < most:
                chosen += islice(clear, 1)
    return [(start, start + length) for start in sorted(chosen)]


def overlaps_any(taken: Iterable[Span], span: Span) -> bool:
    return any(max(first, span[0]) < min(last, span[1]) for first, last in taken)


def least_bad(
    people: Sequence[tuple[list[Span], list[Span]]],
    start: datetime,
    end: datetime,
    length: timedelta,
    most: int,
    excluded: Sequence[Span] = (),
) -> list[Span]:
    """The times that cost least, by each person's busy and off hours. No two overlap.

    Someone who must move something costs as much as someone for whom it is an hour past work.
    Further hours cost ever more, so that two people give up an evening before one gives up a night.
    """
    starts = [each for span in gaps(excluded, start, end) for each in _starts(*span, length)]
    costs = [0.0] * len(starts)

    def within(span: Span) -> range:
        return range(bisect_right(starts, span[0] - length), bisect_left(starts, span[1]))

    for busy, off in people:
        for at in {at for span in busy if span[0] < span[1] for at in within(span)}:
            costs[at] += 2
        for first, last in off:
            for at in within((first, last)):
                late = starts[at] + length - first if first > start else DAY
                early = last - starts[at] if last < end else DAY
                costs[at] += 1 + (min(late, early) / _HOUR) ** 2
    chosen: list[Span] = []
    for _, begins in sorted(zip(costs, starts, strict=True)):
        if len(chosen) < most and not overlaps_any(chosen, (begins, begins + length)):
            chosen.append((begins, begins + length))
    return chosen


def _starts(first: datetime, last: datetime, length: timedelta) -> Iterator[datetime]:
    """The possible starts. They are on quarter hours, which are the same in every zone."""
    start = first + (datetime.min.replace(tzinfo=UTC) - first) % _QUARTER
    while start + length <= last:
        yield start
        start += _QUARTER
