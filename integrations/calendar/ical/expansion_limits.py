"""Refuses recurrence rules that would take too long to expand, by arithmetic on the rule.

dateutil works out every step from a series' first, and can't be interrupted.
"""

import calendar
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from functools import lru_cache

from dateutil.rrule import rrulestr

from integrations.calendar.events import DAY
from integrations.calendar.rules import Parts, day_of, parts_of, rule_of

MAX_RULES = 10
MAX_STEPS = 200_000
"""From a series' first occurrence to the end of the span that is read."""
MAX_AT_ONCE = 2_000
"""Occurrences that overlap one moment, or that come more often than once a minute."""
MAX_A_DAY = 96
"""For an endless series. One that is denser may have `MAX_DENSE` occurrences in all."""
MAX_DENSE = 50_000

_SECONDS = {"SECONDLY": 1, "MINUTELY": 60, "HOURLY": 3600}
_TIMES = {"BYSECOND": 1, "BYMINUTE": 60, "BYHOUR": 3600}
_TOO_OFTEN = "it repeats too often"


def check_rules(rules: Sequence[str], start: date, length: timedelta) -> None:
    """Raise ValueError if any span of the series would be too slow to read."""
    rate = per_day(rules)
    total = sum(_steps(parts_of(rule), start, date.max) for rule in rules)
    densest = sum(_times_a_day(parts_of(rule)) for rule in rules)
    allowed = MAX_AT_ONCE if densest > 1440 or rate * (length / DAY) > MAX_AT_ONCE else MAX_DENSE
    if len(rules) > MAX_RULES or (total > allowed and (densest > MAX_A_DAY or allowed < MAX_DENSE)):
        raise ValueError(_TOO_OFTEN)
    for rule in rules:
        _check_ever_occurs(rule, start)


def check_reach(rules: Sequence[str], start: date, end: date) -> None:
    """Raise ValueError if the series has too many occurrences before `end`."""
    if sum(_steps(parts_of(rule), start, end) for rule in rules) > MAX_STEPS:
        raise ValueError(_TOO_OFTEN)


def check_zone_rule(rule: str) -> None:
    """Raise ValueError unless it changes the clocks as a real time zone does."""
    parts = parts_of(rule)
    if parts.get("FREQ") != "YEARLY" or _times_a_day(parts) > 1 or _days_a_year(parts) > 12:
        raise ValueError("its time zone changes too often")
    _check_ever_occurs(rule, date(2000, 1, 1))


def per_day(rules: Sequence[str]) -> float:
    """At most how many occurrences an average day has."""
    return sum(_rate(parts_of(rule)) for rule in rules)


def _rate(parts: Parts) -> float:
    return _times_a_day(parts) * min(1, _days_a_year(parts) / 365)


def _steps(parts: Parts, start: date, end: date) -> float:
    last = day_of(end)
    if "UNTIL" in parts:
        last = min(last, date.fromisoformat(parts["UNTIL"][:8]))
    steps = _rate(parts) * max(0, (last - day_of(start)).days + 1)
    count = int(parts.get("COUNT", 0))
    return min(steps, count) if count > 0 else steps


def _times_a_day(parts: Parts) -> float:
    interval, step = int(parts.get("INTERVAL", 1)), _SECONDS.get(parts.get("FREQ", ""))
    if interval < 1:
        raise ValueError(_TOO_OFTEN)
    times = 86_400 / (step * interval) if step else 1
    for name, unit in _TIMES.items():
        if unit < (step or 86_400):  # a finer unit adds times, and a coarser one only filters
            times *= _count(parts, name) or 1
    return times


def _days_a_year(parts: Parts) -> int:
    frequency = parts.get("FREQ")
    if frequency == "WEEKLY":
        return 53 * (_count(parts, "BYDAY") or 1)
    if frequency not in ("MONTHLY", "YEARLY"):
        return 365
    months = _count(parts, "BYMONTH") or 12
    return (
        _count(parts, "BYYEARDAY")
        or _count(parts, "BYMONTHDAY") * months
        or _count(parts, "BYWEEKNO") * 7
        or _count(parts, "BYDAY") * months * 5
        or (months if frequency == "MONTHLY" or "BYMONTH" in parts else 1)
    )


def _count(parts: Parts, name: str) -> int:
    return len(parts[name].split(",")) if name in parts else 0


@lru_cache(1024)
def _check_ever_occurs(rule: str, start: date) -> None:
    """Raise ValueError if the rule names no day, as with 30 February.

    dateutil would search up to the year 9999, so the rule is tried shortly before that.
    """
    parts = {k: v for k, v in parts_of(rule).items() if k not in ("COUNT", "UNTIL")}
    filters = {name for name in parts if name.startswith("BY")}
    if not filters:
        return
    step = _SECONDS.get(parts.get("FREQ", ""))
    if step and ("BYSETPOS" in filters or step == 1 or _times_a_day(parts) > MAX_A_DAY):
        raise ValueError(_TOO_OFTEN)
    twin = next(year for year in range(9970, 9900, -1) if _layout(year) == _layout(start.year))
    late = datetime(*start.replace(year=twin).timetuple()[:6])  # noqa: DTZ001
    if next(iter(rrulestr(rule_of(parts), dtstart=late)), None) is None:
        raise ValueError("its rule names a day that never comes")


def _layout(year: int) -> tuple[bool, int]:
    return calendar.isleap(year), calendar.weekday(year, 1, 1)
