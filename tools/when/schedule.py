"""When something fires, once or again and again."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from itertools import count, takewhile
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict

from integrations.wording import Text
from tools.when.describing import describe_rule
from tools.when.rule import Rule
from tools.when.spelling import spell

_DAY = timedelta(days=1)

# Python compares two times of one zone by their wall clocks, which is wrong in a doubled hour.
_Instant = Annotated[AwareDatetime, AfterValidator(lambda moment: moment.astimezone(UTC))]


class Schedule(BaseModel):
    """When something fires. It needs no "now", and survives a trip through JSON."""

    model_config = ConfigDict(frozen=True)

    zone: str
    start: _Instant
    """The first firing."""
    rule: Rule | None = None
    end: _Instant | None = None
    """Nothing fires later. A number of times is stored as the last of them."""
    zone_named: bool = False
    """The phrase gave the zone, so it shouldn't follow a person who moves."""

    @property
    def repeats(self) -> bool:
        return self.rule is not None

    def after(self, instant: datetime) -> datetime | None:
        """The first firing that is later than the instant."""
        return next(self.firings(instant), None)

    def firings(self, after: datetime) -> Iterator[datetime]:
        """Every firing that is later than the instant, in order, in the schedule's zone."""
        zone, after = ZoneInfo(self.zone), after.astimezone(UTC)
        instants = self._instants_from_before(max(after, self.start))
        for instant in takewhile(lambda each: not self.end or each <= self.end, instants):
            if instant > after and instant >= self.start:
                yield instant.astimezone(zone)

    def describe(self) -> Text:
        """A one-off's time, or else the rule with its zone and its end."""
        zone = ZoneInfo(self.zone)
        start = self.start.astimezone(zone)
        if not self.rule:
            return spell(start)
        return describe_rule(self.rule, start, self.end and self.end.astimezone(zone))

    def moved_to(self, zone: ZoneInfo | str) -> "Schedule":
        """The same wall-clock times in another zone."""
        old, new = ZoneInfo(self.zone), ZoneInfo(str(zone))

        def moved(instant: datetime) -> datetime:
            return instant.astimezone(old).replace(tzinfo=new).astimezone(UTC)

        end = self.end and moved(self.end)
        return self.model_copy(update={"zone": new.key, "start": moved(self.start), "end": end})

    def _instants_from_before(self, since: datetime) -> Iterator[datetime]:
        if not self.rule:
            return iter([self.start])
        if self.rule.unit == "minute":
            step = timedelta(minutes=self.rule.every)
            return (self.start + n * step for n in count((since - self.start) // step))
        zone = ZoneInfo(self.zone)
        days = self.rule.days(
            since.astimezone(zone).date() - _DAY, anchor=self.start.astimezone(zone).date()
        )
        return instants_on(days, self.rule.clock_times(), zone)


@dataclass(frozen=True)
class Reading:
    """One way to understand a request: its time, and the text that is left."""

    schedule: Schedule
    text: str


def instants_on(
    days: Iterator[date], times: tuple[time, ...], zone: ZoneInfo
) -> Iterator[datetime]:
    """Each time of each day, once and in order, in UTC.

    Python reads a wall-clock time with the offset from before a change. That is the rule wanted
    here: a missing 02:30 is 03:30, and a doubled 01:30 is the first of the two.
    """
    waiting: set[datetime] = set()
    for day in days:
        waiting |= {datetime.combine(day, clock, zone).astimezone(UTC) for clock in times}
        # A missing 23:30 lands on the next day, and must take its place among that day's times.
        ready = {instant for instant in waiting if instant.astimezone(zone).date() <= day}
        yield from sorted(ready)
        waiting -= ready
    yield from sorted(waiting)
