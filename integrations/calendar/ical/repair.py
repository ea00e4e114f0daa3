"""Rewrites properties that break the standard, or the libraries, where their meaning is plain."""

import re
from datetime import date, datetime, timedelta

from icalendar import Component, vBroken, vDDDLists, vDDDTypes, vRecur

from integrations.calendar.rules import Parts, on_day, parts_of, rule_of

_DAY = timedelta(days=1)
_LISTS = ("EXDATE", "RDATE")
_OPTIONAL = (*_LISTS, "RRULE", "DTEND", "DURATION", "RECURRENCE-ID")
_OF_MONTHS = {"BYMONTH", "BYMONTHDAY", "BYYEARDAY", "BYWEEKNO"}


def repair(event: Component) -> None:
    """What can't be repaired stays as it is, and fails when it is read."""
    for name in (each for each in _OPTIONAL if each in event):
        given: list[object] = found if isinstance(found := event[name], list) else [found]
        if name != "RRULE" and not any(isinstance(each, vBroken) for each in given):
            continue
        try:
            values = [new for each in given if (new := _repaired(event, name, each)) is not None]
        except ValueError:
            continue
        event.errors = [error for error in event.errors if error[0] != name]
        if values:
            event[name] = values if values[1:] else values[0]
        else:
            del event[name]
    _end_on_a_day(event)


def _end_on_a_day(event: Component) -> None:
    """An all-day event whose end has a time would become a timed one, and move with the zone."""
    edges = [event.get(name) for name in ("DTSTART", "DTEND", "DURATION")]
    start, end, length = (each.dt if isinstance(each, vDDDTypes) else None for each in edges)
    if not isinstance(start, date) or isinstance(start, datetime):
        return
    if isinstance(end, datetime):
        # An end in UTC is someone's midnight. Any other counts the day that it is on.
        rounded = end + (_DAY / 2 if str(end.tzinfo) == "UTC" else _DAY - _DAY.resolution)
        last = rounded.date()
    elif isinstance(end, date):
        last = end
    elif isinstance(length, timedelta):
        last = start + _DAY * round(length / _DAY)
    else:
        return
    if last < start or last != end:
        event.pop("DURATION", None)
        event["DTEND"] = vDDDTypes(max(last, start + _DAY))


def _repaired(event: Component, name: str, value: object) -> object:
    """None for a property with nothing in it."""
    if isinstance(value, vRecur):
        return _rule(event, value.to_ical().decode()) if value else None  # type: ignore[no-untyped-call]
    if not isinstance(value, vBroken):
        return value
    text = re.sub(r"[\s\\]", "", str(value)).upper()
    text = ";".join(",".join(filter(None, part.split(","))) for part in text.split(";"))
    if not text:
        return None
    if name == "RRULE":
        return _rule(event, text)
    if name not in _LISTS:
        raise ValueError(name)
    dates = vDDDLists.from_ical(text, value.params.get("TZID"))  # type: ignore[no-untyped-call]
    listed = vDDDLists(dates)
    listed.params = value.params
    return listed


def _rule(event: Component, text: str) -> vRecur:
    parts = {k: v for k, v in parts_of(text).items() if v and not k.startswith("X-")}
    if parts.keys() & {"RSCALE", "SKIP"}:
        parts = _gregorian(parts, getattr(event.get("DTSTART"), "dt", None))
    rule: vRecur = vRecur.from_ical(rule_of(parts))
    return rule


def _gregorian(parts: Parts, start: object) -> Parts:
    """The same rule without RFC 7529, which dateutil doesn't know."""
    plain = {name: value for name, value in parts.items() if name not in ("RSCALE", "SKIP")}
    if parts.get("FREQ") not in ("MONTHLY", "YEARLY") and not parts.keys() & _OF_MONTHS:
        return plain  # days and weeks are the same in every calendar
    scale, skip = parts.get("RSCALE", "GREGORIAN").upper(), parts.get("SKIP", "OMIT").upper()
    if scale != "GREGORIAN" or not isinstance(start, date):
        raise ValueError("RSCALE")
    day = int(parts.get("BYMONTHDAY", 1 if "BYDAY" in parts else start.day))
    if skip == "OMIT" or abs(day) <= 28:
        return plain
    month = {"BYMONTH": str(start.month)} if parts["FREQ"] == "YEARLY" else {}
    if skip != "BACKWARD" or day < 0 or (month and "," in parts.get("BYMONTH", "")):
        raise ValueError("SKIP")
    return month | plain | on_day(day)
