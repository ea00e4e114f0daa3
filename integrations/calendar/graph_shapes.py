"""What Microsoft Graph answers with, as far as Nodbot reads it."""

from datetime import UTC, datetime
from typing import Any

from pydantic import AwareDatetime, Field

from integrations.accounts.shape import Shape
from integrations.calendar.graph_patterns import Recurrence
from integrations.calendar.zones import zone_called


class _Time(Shape):
    date_time: datetime
    time_zone: str = "UTC"

    @property
    def moment(self) -> datetime:
        return self.date_time.replace(tzinfo=zone_called(self.time_zone) or UTC)


class _Address(Shape):
    address: str = ""


class _Facet(Shape):
    """Graph wraps each of these texts in an object of its own."""

    content: str = ""
    display_name: str = ""
    join_url: str = ""
    response: str = ""


class Person(Shape):
    """An organiser or a guest."""

    email_address: _Address = _Address()
    type: str = "required"
    status: _Facet = _Facet()


class Item(Shape):
    """An event."""

    id: str
    etag: str = Field("*", alias="@odata.etag")
    subject: str = ""
    body: _Facet = _Facet()
    location: _Facet = _Facet()
    start: _Time
    end: _Time
    is_all_day: bool = False
    is_cancelled: bool = False
    is_organizer: bool = True
    show_as: str = "busy"
    sensitivity: str = ""
    organizer: Person = Person()
    attendees: tuple[Person, ...] = ()
    response_status: _Facet = _Facet()
    online_meeting: _Facet = _Facet()
    recurrence: Recurrence | None = None
    series_master_id: str | None = None
    original_start: AwareDatetime | None = None
    original_start_time_zone: str = ""
    transaction_id: str = ""


class Items(Shape):
    """A page of events."""

    value: list[Item]
    next_link: str | None = Field(None, alias="@odata.nextLink")


class CalendarItem(Shape):
    id: str
    is_default_calendar: bool = False
    can_edit: bool = False
    can_share: bool = False


class Calendars(Shape):
    """A mailbox's calendars, colleagues' included."""

    value: list[CalendarItem]

    @property
    def other_own(self) -> list[str]:
        """Only a calendar's creator can share it. Holidays and birthdays can't be edited."""
        return [
            c.id for c in self.value if c.can_edit and c.can_share and not c.is_default_calendar
        ]


class _Period(Shape):
    status: str
    start: _Time
    end: _Time


class _Schedule(Shape):
    schedule_id: str
    schedule_items: tuple[_Period, ...] = ()
    error: Any = None


class Schedules(Shape):
    """The answer to a free/busy query."""

    value: list[_Schedule]
