"""What the words of a time phrase say, before any calendar is consulted."""

from dataclasses import dataclass, fields, replace
from typing import Literal

Daypart = Literal["dawn", "morning", "midday", "lunch", "afternoon", "evening", "night"]
Unit = Literal["second", "minute", "hour", "day", "week", "month", "year"]


@dataclass(frozen=True)
class Clock:
    """A time of day as it was written, which may leave morning or afternoon open."""

    hour: int
    minute: int = 0
    second: int = 0
    part: Daypart | Literal["am", "pm", "24h", "midnight"] | None = None
    """What places the hour in the day. With nothing, 5 may be 05:00 or 17:00."""
    early_by: int = 0
    """Minutes before that time, as in "ten to five"."""
    or_end_of_day: bool = False
    """The day's last second may be meant instead, as in "EOD" and "by Friday"."""
    digital: bool = False
    """It was written with a colon."""


@dataclass(frozen=True)
class Span:
    """A length of time. When the clocks change, months and days keep the clock time."""

    months: int = 0
    days: int = 0
    seconds: int = 0
    business_days: int = 0
    weekday: int | None = None
    """It goes on to the first such weekday, as in "the Friday before"."""

    @classmethod
    def of(cls, amount: float, unit: Unit) -> "Span":
        if unit in ("month", "year"):
            months, rest = divmod(amount * (12 if unit == "year" else 1), 1)
            return cls(int(months), round(rest * 30))
        if unit in ("day", "week"):
            days, rest = divmod(amount * (7 if unit == "week" else 1), 1)
            return cls(0, int(days), round(rest * 86400))
        return cls(seconds=round(amount * {"second": 1, "minute": 60, "hour": 3600}[unit]))

    def __add__(self, other: "Span") -> "Span":
        return Span(
            self.months + other.months, self.days + other.days, self.seconds + other.seconds
        )

    def __neg__(self) -> "Span":
        return Span(-self.months, -self.days, -self.seconds, -self.business_days, self.weekday)


HOME = ""
"""Stands for the person's own zone."""


@dataclass(frozen=True)
class Holiday:
    """A day that the `holidays` library knows."""

    name: str
    """A pattern for its English name there."""
    zones: tuple[str, ...]
    """The first of these whose country has the holiday gives its date."""
    days_later: int = 0


@dataclass(frozen=True)
class Parts:
    """The slots of a time. Each piece of a phrase fills a few, and none is filled twice."""

    clocks: tuple[Clock, ...] | None = None
    daypart: Daypart | None = None
    zones: tuple[str, ...] | None = None
    """More than one where the name is ambiguous."""
    utc_offset: int | None = None
    """In minutes, from an ISO time."""

    years_ahead: int | None = None
    year: int | None = None
    lunar: Literal["plain", "leap"] | None = None
    holiday: Holiday | None = None
    quarters_ahead: int | None = None
    quarter: int | None = None
    months_ahead: int | None = None
    month: int | None = None
    nth: tuple[int, ...] | None = None
    weeks_ahead: int | None = None
    days_ahead: int | None = None
    monthdays: tuple[int, ...] | None = None
    dates: tuple[tuple[int | None, int, int], ...] | None = None
    """Year, month and day, in each order that "3/4" may have been meant."""
    weekdays: tuple[int, ...] | None = None
    which: Literal["this", "coming", "last", "either", "each"] | None = None
    """Of the weekdays: "this", "coming" or "last Friday", "on the weekend", "Fridays"."""
    business: bool | None = None
    """The weekdays are business days, so public holidays don't count."""
    delay: Span | None = None
    """From now. An empty one keeps the present clock time, as in "same time tomorrow"."""
    shift: Span | None = None
    """From another time, as in "a week from Friday" and "10 minutes before the 3pm call"."""

    every: tuple[int, Unit] | None = None
    """By days or larger units."""
    interval: int | None = None
    """In seconds, for what repeats within a day."""
    each: bool | None = None
    """It repeats, and the days say how often: "every March 5"."""
    cron: str | None = None
    excepted: tuple[int, ...] | None = None
    skips_holidays: bool | None = None
    window: tuple[Clock, Clock] | None = None
    past_the_hour: int | None = None
    starting: "Parts | None" = None
    until: "Parts | None" = None
    lasting: Span | None = None
    count: int | None = None

    vague: Literal["clock", "day", "rule"] | None = None
    """Words that are about time but name none: "after lunch", "soon", "twice a day"."""

    def filled(self) -> set[str]:
        return {slot.name for slot in fields(self) if getattr(self, slot.name) is not None}

    def has(self, *slots: str) -> bool:
        return any(getattr(self, slot) is not None for slot in slots)

    def only(self, *slots: str) -> "Parts":
        return Parts(**{slot: getattr(self, slot) for slot in slots})

    def without(self, *slots: str) -> "Parts":
        return self.only(*self.filled().difference(slots))

    def merged(self, other: "Parts") -> "Parts | None":
        """Both together, or nothing if they both fill one slot."""
        if self.filled() & other.filled():
            return None
        return replace(self, **{slot: getattr(other, slot) for slot in other.filled()})

    @property
    def repeats(self) -> bool:
        return self.has("every", "interval", "each", "cron") or self.which == "each"

    @property
    def is_exact(self) -> bool:
        """It leaves no room for a day or a clock time."""
        return self.has("cron") or bool(self.delay and self.delay.seconds)


CLOCK_SLOTS = ("clocks", "daypart")
DAY_SLOTS = (
    *("years_ahead", "year", "lunar", "holiday", "quarters_ahead", "quarter", "months_ahead"),
    *("month", "nth", "weeks_ahead", "days_ahead", "monthdays", "dates", "weekdays", "which"),
    *("business", "delay", "shift"),
)
"""From the largest unit to the smallest, which is the order of a Korean date."""
FROM_TODAY = ("days_ahead", "weeks_ahead", "months_ahead", "years_ahead", "delay")


def repeating(amount: int, unit: Unit) -> Parts:
    if unit in ("second", "minute", "hour"):
        return Parts(interval=Span.of(amount, unit).seconds)
    return Parts(every=(amount, unit))


def repeating_after(span: Span) -> Parts:
    if sum(map(bool, (span.months, span.days, span.seconds))) != 1:
        return Parts(vague="rule")
    if span.seconds:
        return repeating(span.seconds, "second")
    if span.months:
        years, months = divmod(span.months, 12)
        return repeating(span.months, "month") if months else repeating(years, "year")
    return repeating(span.days, "day") if span.days % 7 else repeating(span.days // 7, "week")
