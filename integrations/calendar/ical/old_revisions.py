"""Drops the earlier revisions of an event that exports often hold."""

from icalendar import Component

from integrations.calendar.ical.document import Document, Reader, is_cancelled

_RULES = ("RRULE", "RDATE", "EXDATE")


def drop_superseded(document: Document, reader: Reader) -> None:
    latest: dict[str, Component] = {}
    for part in sorted(document.parts, key=lambda part: -int(part.get("SEQUENCE", -1))):
        latest.setdefault(document.stamp_of(part), part)
    # An exception with rules of its own dates from some revision of the series, maybe an old one.
    dated = {s: part for s, part in latest.items() if s and any(name in part for name in _RULES)}
    lapsed = [
        s for s, part in dated.items() if not (is_cancelled(part) or document.find(s, reader))
    ]
    for part in dated.values():
        for name in _RULES:
            part.pop(name, None)
    others = [each for each in document.calendar.subcomponents if each.name != "VEVENT"]
    document.calendar.subcomponents = others + [p for s, p in latest.items() if s not in lapsed]
