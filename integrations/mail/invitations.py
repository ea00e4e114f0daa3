"""Puts into words the meeting that a mail carries as iCalendar."""

from contextlib import suppress
from datetime import date, datetime

_MAX_LENGTH = 200_000
_TITLES = {"REQUEST": "Invitation", "CANCEL": "Cancelled meeting", "REPLY": "Answer to a meeting"}


def invitation_text(calendar: str) -> str:
    """Its first event's title, time and place, or "" if it has none that can be read."""
    import icalendar

    with suppress(ValueError, KeyError, AttributeError, TypeError, OverflowError):
        parsed = icalendar.Calendar.from_ical(calendar[:_MAX_LENGTH])
        for event in parsed.events:
            rule = event.get("RRULE")
            lines = {
                _TITLES.get(str(parsed.get("METHOD")).upper(), "Event"): event.get("SUMMARY", "-"),
                "When": _span(event.start, event.end),
                "Repeats": rule and rule.to_ical().decode(),
                "Where": event.get("LOCATION"),
            }
            return "\n".join(f"{name}: {value}" for name, value in lines.items() if value)
    return ""


def _span(start: date, end: date) -> str:
    if isinstance(start, datetime) and isinstance(end, datetime):
        return f"{start.isoformat(timespec='minutes')} to {end.isoformat(timespec='minutes')}"
    last = date.fromordinal(max(start.toordinal(), end.toordinal() - 1))
    return f"{start}, all day" if last == start else f"{start} to {last}, all day"
