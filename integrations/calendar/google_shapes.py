"""What Google Calendar answers with, as far as Nodbot reads it."""

import datetime as dt
from typing import Any

from pydantic import AwareDatetime

from integrations.accounts.shape import Shape


class _Time(Shape):
    date: dt.date | None = None
    date_time: AwareDatetime | None = None
    time_zone: str = ""

    @property
    def moment(self) -> dt.date:
        return self.date_time or self.date or dt.date.min


class Person(Shape, extra="allow"):
    """An organiser or a guest."""

    email: str = ""
    self: bool = False
    response_status: str = ""
    optional: bool = False
    resource: bool = False


class _Entrance(Shape):
    entry_point_type: str = ""
    uri: str = ""


class _Conference(Shape):
    entry_points: tuple[_Entrance, ...] = ()


class Item(Shape):
    """An event."""

    id: str
    etag: str = "*"
    status: str = ""
    event_type: str = ""
    extended_properties: dict[str, dict[str, str]] = {}  # noqa: RUF012
    summary: str = ""
    location: str = ""
    description: str = ""
    start: _Time = _Time()
    end: _Time = _Time()
    transparency: str = ""
    visibility: str = ""
    guests_can_modify: bool = False
    organizer: Person | None = None
    attendees: tuple[Person, ...] = ()
    hangout_link: str = ""
    conference_data: _Conference = _Conference()
    recurrence: tuple[str, ...] = ()
    recurring_event_id: str | None = None
    original_start_time: _Time | None = None

    @property
    def happens(self) -> bool:
        return self.status != "cancelled" and self.event_type != "workingLocation"


class Items(Shape):
    """A page of events."""

    items: tuple[Item, ...] = ()
    next_page_token: str | None = None


class _Entry(Shape):
    id: str
    primary: bool = False


class CalendarList(Shape):
    """The calendars that a person owns."""

    items: tuple[_Entry, ...] = ()


class _Period(Shape):
    start: AwareDatetime
    end: AwareDatetime


class _Busy(Shape):
    busy: tuple[_Period, ...] = ()
    errors: tuple[Any, ...] = ()


class FreeBusy(Shape):
    """The answer to a free/busy query."""

    calendars: dict[str, _Busy]
