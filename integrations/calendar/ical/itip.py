"""The messages of RFC 5546, by which calendars tell each other about meetings."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Literal

from icalendar import Component, vCalAddress, vText

from integrations.calendar.events import Event, Operation
from integrations.calendar.ical.document import Document, Reader, is_cancelled
from integrations.calendar.ical.syntax import each_of, envelope, one_of, with_zones
from integrations.calendar.notifications import News, Notification
from integrations.failures import BadInput
from integrations.mail.message import parse_address
from integrations.store.database import derive_id

_METHODS: dict[News, Literal["REQUEST", "CANCEL", "REPLY"]] = {
    "invited": "REQUEST",
    "changed": "REQUEST",
    "cancelled": "CANCEL",
}


def notifications_for(
    news: News,
    addresses: Sequence[str],
    event: Event,
    parts: Sequence[Component],
    document: Document,
    reader: Reader,
    op: Operation,
) -> list[Notification]:
    """One notification, or none if there is nobody to tell or it is no meeting."""
    to = [each for each in _mailable(addresses) if each.lower() not in reader.addresses]
    if not (to and any("ORGANIZER" in part for part in parts)):
        return []
    method = _METHODS.get(news, "REPLY")
    public = [_for_others(part, method, to, reader) for part in parts]
    for part in public if op.note else ():
        part["COMMENT"] = vText(op.note)
    message = envelope([*document.calendar.walk("VTIMEZONE"), *public])
    message.add("METHOD", method)
    details = [event.location, event.link, event.description] if method == "REQUEST" else []
    details.insert(0, op.note)
    notification = Notification(
        id=derive_id(op.key, news),
        news=news,
        to=to,
        method=method,
        calendar=with_zones(message),
        title=event.title,
        start=event.start.isoformat(),
        repeats=event.rrule is not None,
        details=[each for each in details if each],
    )
    return [notification]


def _mailable(addresses: Sequence[str]) -> list[str]:
    """A room, or a group, may have a name that is no address."""
    found = []
    for address in addresses:
        with suppress(BadInput):
            found.append(parse_address(address).addr_spec)
    return list(dict.fromkeys(found))


def _for_others(part: Component, method: str, to: list[str], reader: Reader) -> Component:
    public = part.copy()  # which leaves out the owner's alarms
    guests = each_of(part, "ATTENDEE")
    if method == "REPLY":
        guests = [each for each in guests if reader.is_me(each)][:1]
        public.pop("DESCRIPTION", None)  # it may hold their own notes
    elif method == "CANCEL":
        guests = [vCalAddress(f"mailto:{address}") for address in to]
        if not is_cancelled(part):  # it goes on without them, which is said by giving no status
            public.pop("STATUS", None)
    public["ATTENDEE"] = [_plain(each) for each in guests]
    if "ORGANIZER" in part:
        public["ORGANIZER"] = _plain(one_of(part, "ORGANIZER"))
    return public


def _plain(person: Any) -> vCalAddress:
    """Without what is only between this calendar and its server."""
    inner = ("SCHEDULE-", "X-NODBOT-")
    params = {name: value for name, value in person.params.items() if not name.startswith(inner)}
    return vCalAddress(str(person), params=params)
