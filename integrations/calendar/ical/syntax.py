"""Text to components and back, with each time in the zone that its own file means."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, tzinfo
from functools import cache, lru_cache
from typing import Any

from icalendar import Calendar, Component, Timezone

from integrations.calendar.ical.expansion_limits import check_zone_rule
from integrations.calendar.ical.repair import repair
from integrations.calendar.zones import is_standard, zone_called

PROSE = ("SUMMARY", "LOCATION", "DESCRIPTION")
TIMES = ("DTSTART", "DTEND", "RECURRENCE-ID", "EXDATE", "RDATE")
FAULTS = (ValueError, KeyError, TypeError, AttributeError, IndexError, OverflowError)
"""What the libraries raise on a file that breaks the standard."""


def parse(text: str) -> list[Component]:
    # As bytes, since a string of one line would be taken for the name of a file.
    calendars: list[Component] = [*Calendar.from_ical(text.encode(), multiple=True)]
    for calendar in calendars:
        for event in calendar.walk("VEVENT"):
            repair(event)
        for definition in calendar.walk("VTIMEZONE"):
            if not is_standard(text_of(definition, "TZID")):
                for rule in (each for part in definition.walk() for each in rules_of(part)):
                    check_zone_rule(rule)
        _use_own_zones(calendar)
    return calendars


def check_times(calendar: Component) -> None:
    """Raise ValueError unless it is plain when each of its events happens."""
    zone_stated = zone_called(text_of(calendar, "X-WR-TIMEZONE"))
    for event in calendar.walk("VEVENT"):
        for name, reason in event.errors:
            if name in (*TIMES, "DURATION", "RRULE"):
                raise ValueError(f"{name}: {reason}")
        if len(each_of(event, "DTSTART")) != 1:
            raise ValueError("it needs one DTSTART")
        for edge in (*each_of(event, "DTSTART"), *each_of(event, "DTEND")):
            named = edge.params.get("TZID")
            if named and not zone_stated and isinstance(edge.dt, datetime) and not edge.dt.tzinfo:
                raise ValueError(f"its time zone, {named}, is neither known nor defined")


def envelope(components: Sequence[Component]) -> Calendar:
    calendar = Calendar()
    calendar.add("VERSION", "2.0")
    calendar.add("PRODID", "-//Nodbot//EN")
    calendar.subcomponents = list(components)
    return calendar


def with_zones(calendar: Component) -> str:
    """As other programs need it, with every zone that it names defined."""
    defined = {str(each.get("TZID")) for each in calendar.walk("VTIMEZONE")}
    missing = [name for name in sorted(zones_named(calendar) - defined) if zone_called(name)]
    whole = calendar.copy()
    whole.subcomponents = [*map(_definition, missing), *calendar.subcomponents]
    return str(whole.to_ical(), "utf-8")


def each_of(component: Component, name: str) -> list[Any]:
    """A property may be absent, or there once, or many times."""
    found = component.get(name, [])
    return found if isinstance(found, list) else [found]


def one_of(component: Component, name: str) -> Any:
    return each_of(component, name)[0]


def dates_of(component: Component, name: str) -> list[Any]:
    """The values of every EXDATE or RDATE line. A period is a tuple."""
    return [each.dt for line in each_of(component, name) for each in line.dts]


def rules_of(component: Component) -> list[str]:
    return [rule.to_ical().decode() for rule in each_of(component, "RRULE") if rule]


def text_of(component: Component, name: str) -> str:
    return str(next(iter(each_of(component, name)), ""))


def address_of(person: object) -> str:
    """Apple's servers name people by a path, with the address beside it."""
    scheme, _, rest = str(person).partition(":")
    beside = getattr(person, "params", {}).get("EMAIL", "")
    return str(rest if scheme.lower() == "mailto" else beside or person).strip()


def zones_named(calendar: Component) -> set[str]:
    return {str(each.params["TZID"]) for each in _times(calendar) if "TZID" in each.params}


def _times(calendar: Component) -> Iterator[Any]:
    for event in calendar.walk("VEVENT"):
        for name in TIMES:
            yield from each_of(event, name)


def _use_own_zones(calendar: Component) -> None:
    """icalendar keeps one zone of each name for the whole process, whoever's file defined it."""
    own: dict[str, tzinfo] = {}
    for definition in calendar.walk("VTIMEZONE"):
        if not is_standard(name := text_of(definition, "TZID")):
            with suppress(*FAULTS):
                own[name] = _zone_defined(definition.to_ical())
    for times in _times(calendar):
        name = str(times.params.get("TZID", ""))
        if name and not is_standard(name) and (zone := own.get(name) or zone_called(name)):
            for each in getattr(times, "dts", [times]):
                each.dt = _placed(each.dt, zone)


def _placed(value: Any, zone: tzinfo) -> Any:
    if isinstance(value, tuple):
        return tuple(_placed(each, zone) for each in value)
    return value.replace(tzinfo=zone) if isinstance(value, datetime) else value


@lru_cache(256)
def _zone_defined(definition: bytes) -> tzinfo:
    parsed = Timezone.from_ical(definition)
    assert isinstance(parsed, Timezone)
    zone: tzinfo = parsed.to_tz(lookup_tzid=False)
    return zone


@cache
def _definition(name: str) -> Timezone:
    zone = zone_called(name)
    assert zone
    return Timezone.from_tzinfo(zone, name, date(2020, 1, 1), date(2050, 1, 1))
