"""Microsoft's recurrence patterns as rules, and back."""

from datetime import date, datetime
from typing import Any

from integrations.accounts.shape import Shape
from integrations.calendar.rules import (
    WEEKDAYS,
    day_of,
    last_day_of,
    on_day,
    parts_of,
    rule_of,
    until,
)
from integrations.calendar.zones import windows_name

_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_CODES = dict(zip(_DAYS, WEEKDAYS, strict=True))
_NAMES = dict(zip(WEEKDAYS, _DAYS, strict=True))
_PLACES = {"first": "1", "second": "2", "third": "3", "fourth": "4", "last": "-1"}


class _Pattern(Shape):
    type: str
    interval: int = 1
    month: int = 0
    day_of_month: int = 0
    days_of_week: tuple[str, ...] = ()
    first_day_of_week: str = "sunday"
    index: str = "first"


class _Range(Shape):
    type: str
    end_date: date | None = None
    number_of_occurrences: int = 0
    recurrence_time_zone: str | None = None


class Recurrence(Shape):
    """A series' pattern and range, as Graph has them."""

    pattern: _Pattern
    range: _Range


def rule_from(recurrence: Recurrence, start: date) -> str:
    """`start` is on the series' own clock, here and below."""
    pattern, span = recurrence.pattern, recurrence.range
    frequency = pattern.type.removeprefix("absolute").removeprefix("relative").upper()
    parts, days = {"FREQ": frequency}, ",".join(_CODES[each] for each in pattern.days_of_week)
    if pattern.interval > 1:
        parts["INTERVAL"] = str(pattern.interval)
    if frequency == "YEARLY":
        parts["BYMONTH"] = str(pattern.month)
    if frequency == "WEEKLY":
        parts |= {"BYDAY": days, "WKST": _CODES[pattern.first_day_of_week]}
    elif pattern.type.startswith("absolute"):
        parts |= on_day(pattern.day_of_month)
    elif pattern.type.startswith("relative"):
        place = _PLACES[pattern.index]
        parts |= {"BYDAY": days, "BYSETPOS": place} if "," in days else {"BYDAY": place + days}
    if span.type == "endDate" and span.end_date:
        parts["UNTIL"] = until(span.end_date, start)
    elif span.type == "numbered":
        parts["COUNT"] = str(span.number_of_occurrences)
    return rule_of(parts)


def fits_a_pattern(rule: str) -> bool:
    """Outlook's monthly patterns name one day, or one place in the month."""
    parts = parts_of(rule)
    if parts.get("FREQ") not in ("MONTHLY", "YEARLY"):
        return True
    if "BYSETPOS" in parts:
        return parts["BYSETPOS"] in _PLACES.values()
    days = parts.get("BYDAY", "1MO")
    return days[:-2] in _PLACES.values() and parts.get("BYMONTHDAY", "1").isdecimal()


def recurrence_from(rule: str, start: date) -> dict[str, Any]:
    """For the rules that Nodbot makes, and those that `rule_from` gives."""
    parts = parts_of(rule)
    frequency, days = parts["FREQ"], parts.get("BYDAY", WEEKDAYS[start.weekday()]).split(",")
    names = [_NAMES[each[-2:]] for each in days]
    pattern: dict[str, Any] = {"type": frequency.lower(), "interval": int(parts.get("INTERVAL", 1))}
    if frequency == "WEEKLY":
        pattern |= {"daysOfWeek": names, "firstDayOfWeek": _NAMES[parts.get("WKST", "MO")]}
    elif "BYDAY" in parts:
        place = parts.get("BYSETPOS") or days[0][:-2]
        index = next(name for name, number in _PLACES.items() if number == place)
        pattern |= {"type": f"relative{frequency.title()}", "daysOfWeek": names, "index": index}
    elif frequency != "DAILY":
        # Outlook, too, takes the last day of a month that lacks this one.
        day = int(parts.get("BYMONTHDAY", str(start.day)).split(",")[-1])
        pattern |= {"type": f"absolute{frequency.title()}", "dayOfMonth": day}
    if frequency == "YEARLY":
        pattern["month"] = int(parts.get("BYMONTH", start.month))
    span: dict[str, Any] = {"type": "noEnd", "startDate": str(day_of(start))}
    if isinstance(start, datetime):
        span["recurrenceTimeZone"] = windows_name(start.tzinfo)
    if "UNTIL" in parts:
        span |= {"type": "endDate", "endDate": str(last_day_of(parts, start))}
    elif "COUNT" in parts:
        span |= {"type": "numbered", "numberOfOccurrences": int(parts["COUNT"])}
    return {"pattern": pattern, "range": span}
