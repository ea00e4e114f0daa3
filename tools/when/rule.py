"""A recurrence on a calendar and a wall clock, with no zone."""

from calendar import monthrange
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from typing import Literal

from cronsim import CronSim
from pydantic import BaseModel, ConfigDict, PositiveInt

from tools.when.holidays import is_public_holiday
from tools.when.lunar import LAST_YEAR, solar_date

LAST = -1
"""As a day of the month, or as the place of a weekday in it."""
WORKDAYS = (0, 1, 2, 3, 4)
LAST_DAY = date(2200, 12, 31)


class Rule(BaseModel):
    """The days and clock times of a recurrence.

    Hours are counted in minutes, and years in months. Monday is weekday 0.
    """

    model_config = ConfigDict(frozen=True)

    unit: Literal["minute", "day", "week", "month"] = "day"
    every: PositiveInt = 1
    times: tuple[time, ...] = ()
    weekdays: tuple[int, ...] = ()
    nth: tuple[int, ...] = ()
    """Which of the month's `weekdays`: (1, 3) is the first and the third."""
    monthdays: tuple[int, ...] = ()
    lunar_month: int | None = None
    """It comes once a year, and `monthdays` holds a day of this lunar month."""
    holidays_of: str | None = None
    """A zone. Its country's public holidays are skipped, and aren't counted for `nth`."""
    cron: str | None = None
    """Five fields, which take the place of all the others."""

    def clock_times(self) -> tuple[time, ...]:
        if not self.cron:
            return self.times
        fields = CronSim(self.cron, datetime.combine(LAST_DAY, time()))
        return tuple(time(hour, minute) for hour in fields.hours for minute in fields.minutes)

    def days(self, since: date, anchor: date) -> Iterator[date]:
        """The days that it falls on. "Every other" counts from the anchor's day, week or month."""
        if self.cron:
            midnights = " ".join(["0", "0", *self.cron.split()[2:]])
            for midnight in CronSim(
                midnights, datetime.combine(since, time()) - timedelta(hours=1)
            ):
                if midnight.date() > LAST_DAY:
                    return
                yield midnight.date()
            return
        if month := self.lunar_month:
            for year in range(since.year - 1, LAST_YEAR + 1):
                found = solar_date(year, month, self.monthdays[0]) or solar_date(year, month, LAST)
                if found and found >= since:
                    yield found
            return
        for ordinal in range(since.toordinal(), LAST_DAY.toordinal() + 1):
            day = date.fromordinal(ordinal)
            is_due = (self._period(day) - self._period(anchor)) % self.every == 0
            if is_due and self._picks(day) and not _is_holiday(day, self.holidays_of):
                yield day

    def _period(self, day: date) -> int:
        if self.unit == "month":
            return day.year * 12 + day.month
        return (day.toordinal() - 1) // 7 if self.unit == "week" else day.toordinal()

    def _picks(self, day: date) -> bool:
        if self.monthdays:
            length = monthrange(day.year, day.month)[1]
            return any(day.day == (length if n == LAST else min(n, length)) for n in self.monthdays)
        if self.weekdays and day.weekday() not in self.weekdays:
            return False
        return not self.nth or any(
            day == nth_weekday(day, n, self.weekdays, self.holidays_of) for n in self.nth
        )


def nth_weekday(
    month: date, nth: int, weekdays: tuple[int, ...], holidays_of: str | None = None
) -> date | None:
    """The nth of the month's days that are one of these weekdays, if it has so many."""
    days = (month.replace(day=n + 1) for n in range(monthrange(month.year, month.month)[1]))
    found = [day for day in days if day.weekday() in weekdays and not _is_holiday(day, holidays_of)]
    return found[nth - 1 if nth > 0 else nth] if 0 < abs(nth) <= len(found) else None


def _is_holiday(day: date, zone: str | None) -> bool:
    return zone is not None and is_public_holiday(day, zone)
