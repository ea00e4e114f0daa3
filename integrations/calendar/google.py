"""The calendars that a Google account owns. New events go into the primary one.

The id of an event in another begins with that calendar's key and a tilde.
"""

import asyncio
import datetime as dt
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import TypeAdapter

from integrations.accounts.oauth import GOOGLE_CALENDAR
from integrations.calendar.events import (
    MARGIN,
    Answer,
    Event,
    Kind,
    Listing,
    Operation,
    Span,
    in_zone,
    link_in,
    merged,
)
from integrations.calendar.google_shapes import CalendarList, FreeBusy, Item, Items, Person
from integrations.calendar.hosted import GONE, MAX_CALENDARS, HostedCalendar, segment
from integrations.calendar.paging import Page, first_events
from integrations.calendar.rules import as_stamp, parts_of, rule_of
from integrations.calendar.zones import zone_called
from integrations.failures import Failure
from integrations.store.database import derive_id

_EVENTS = f"{GOOGLE_CALENDAR}/calendars/primary/events"
_CALENDARS = TypeAdapter[dict[str, str] | None](dict[str, str] | None)
_OWN_KIND = "nodbotKind"
_KINDS: dict[str, Kind] = {
    "outOfOffice": "out_of_office",
    "focusTime": "focus_time",
    "birthday": "birthday",
}
_MAX_ASKED = 50
_TEXTS = {"title": "summary", "location": "location", "description": "description"}
_ANSWERS: dict[str, Answer] = {
    "accepted": "accepted",
    "tentative": "tentative",
    "declined": "declined",
}


class GoogleCalendar(HostedCalendar):
    """The `Calendar` of a linked Google account."""

    async def check(self) -> None:
        (await self._account.request("GET", _EVENTS, params={"maxResults": 1})).read(Items)

    def check_series(self, event: Event) -> None:
        """It takes any rule."""

    async def between(self, start: datetime, end: datetime, query: str, limit: int) -> Listing:
        asked = {
            "timeMin": (start - MARGIN).isoformat(timespec="seconds"),
            "timeMax": (end + MARGIN).isoformat(timespec="seconds"),
            "singleEvents": "true",
            "orderBy": "startTime",
            "maxResults": "250",
        }

        async def page(prefix: str, url: str, token: str | None) -> Page:
            params = asked | ({"pageToken": token} if token else {})
            listed = (await self._account.request("GET", url, params=params)).read(Items)
            events = [self._event(each, prefix) for each in listed.items if each.happens]
            return events, listed.next_page_token

        others = await self._others()
        calendars = [("", _EVENTS), *(others or {}).items()]
        readings = (
            first_events(partial(page, *each), start, end, query, limit)
            for each in calendars[:MAX_CALENDARS]
        )
        found = merged(await asyncio.gather(*readings), start.tzinfo, limit)
        return replace(found, cut_off=len(calendars) > MAX_CALENDARS, only_main=others is None)

    async def _others(self) -> dict[str, str] | None:
        """Where the other calendars' events are, by their ids' prefix. None if not allowed."""
        remembered = self._account.remembered
        if not self._account.allows("calendar.calendarlist.readonly"):
            return None
        if "calendars" not in remembered:
            url, asked = f"{GOOGLE_CALENDAR}/users/me/calendarList", {"minAccessRole": "owner"}
            answer = await self._account.request("GET", url, params=asked, allow=(403, 404))
            found = None
            if answer.status == 200:
                found = {
                    f"{derive_id(each.id)[:6]}~": _EVENTS.replace("primary", segment(each.id))
                    for each in answer.read(CalendarList).items
                    if not each.primary
                }
            remembered["calendars"] = _CALENDARS.dump_json(found).decode()
        return _CALENDARS.validate_json(remembered["calendars"])

    async def _events_of(self, event_id: str) -> str:
        """The address of the events of its calendar."""
        prefix = _prefix(event_id)
        return (await self._others() or {}).get(prefix, _EVENTS) if prefix else _EVENTS

    async def _url(self, event_id: str) -> str:
        own_id = event_id.removeprefix(_prefix(event_id))
        return f"{await self._events_of(event_id)}/{segment(own_id)}"

    async def get(self, event_id: str) -> Event | None:
        answer = await self._account.request("GET", await self._url(event_id), allow=GONE)
        item = None if answer.status in GONE else answer.read(Item)
        return self._event(item, _prefix(event_id)) if item and item.happens else None

    async def create(self, event: Event, op: Operation, *, with_link: bool = False) -> Event:
        event_id, zone, prefix = derive_id(op.key), self._zone_of(event), _prefix(event.id)
        body: dict[str, Any] = {name: getattr(event, field) for field, name in _TEXTS.items()}
        body |= {"id": event_id, "start": _time(event.start, zone), "end": _time(event.end, zone)}
        body["attendees"] = _guests(event, ())
        body["recurrence"] = _recurrence(event)
        body["visibility"] = "private" if event.private else ""
        body["transparency"] = "" if event.busy else "transparent"
        if event.kind:  # Google's own event types take no whole days, nor a personal account
            body["extendedProperties"] = {"private": {_OWN_KIND: event.kind}}
        if with_link:
            meet = {"requestId": event_id, "conferenceSolutionKey": {"type": "hangoutsMeet"}}
            body["conferenceData"] = {"createRequest": meet}
        params = {"sendUpdates": "all", "conferenceDataVersion": 1}
        filled = {name: value for name, value in body.items() if value}
        made = await self._account.request(
            "POST", await self._events_of(event.id), allow=(409,), params=params, json=filled
        )
        # It is there from before a crash, or its link was still being made.
        if made.status == 409 or (with_link and not made.read(Item).hangout_link):
            return await self._read_back(prefix + event_id, event)
        return self._event(made.read(Item), prefix)

    async def update(self, old: Event, new: Event, op: Operation) -> None:
        item, changed = _item_of(old), old.differences(new)
        body = {name: getattr(new, field) for field, name in _TEXTS.items() if field in changed}
        if changed & {"start", "end"}:
            zone = self._zone_of(new)
            cleared = {"date": None, "dateTime": None}  # a patch merges, and it may have only one
            body |= {
                "start": cleared | _time(new.start, zone),
                "end": cleared | _time(new.end, zone),
            }
        if "rrule" in changed:
            others = [line for line in item.recurrence if not line.startswith("RRULE")]
            body["recurrence"] = [f"RRULE:{new.rrule}", *others]
        if "attendees" in changed:
            body["attendees"] = _guests(new, item.attendees)
        await self._patch(old, body)

    async def cancel(self, event: Event, op: Operation) -> str | None:
        """A note goes into the description, since Google's cancellation mail shows only that."""
        if op.note and not event.organizer:
            noted = {"description": f"{op.note}\n\n{event.description}".strip()}
            event = self._event(await self._patch(event, noted, tell=False), _prefix(event.id))
        params = {"sendUpdates": "none" if event.organizer else "all"}
        url, etag = await self._url(event.id), _item_of(event).etag
        await self._write_if_current("DELETE", url, etag, params=params)
        return None if event.organizer or op.note else event.id

    async def restore(self, cancelled: str, op: Operation) -> None:
        if await self.get(cancelled) is None:
            url, params = await self._url(cancelled), {"sendUpdates": "all"}
            await self._account.request("PATCH", url, params=params, json={"status": "confirmed"})

    async def answer(self, event: Event, answer: Answer, op: Operation) -> None:
        said = {"responseStatus": answer} | ({"comment": op.note} if op.note else {})
        guests = [
            _as_given(each) | (said if each.self else {}) for each in _item_of(event).attendees
        ]
        await self._patch(event, {"attendees": guests})

    async def busy_of(
        self, addresses: Sequence[str], start: datetime, end: datetime
    ) -> dict[str, list[Span]]:
        self._account.require("calendar.freebusy")
        url, seen = f"{GOOGLE_CALENDAR}/freeBusy", {}
        span = {"timeMin": start.isoformat(), "timeMax": end.isoformat()}
        for position in range(0, len(addresses), _MAX_ASKED):
            some = addresses[position : position + _MAX_ASKED]
            body = span | {"items": [{"id": address} for address in some]}
            answer = await self._account.request("POST", url, reads=True, json=body)
            for address, found in answer.read(FreeBusy).calendars.items():
                if address in some and not found.errors:
                    seen[address] = [(each.start, each.end) for each in found.busy]
        return seen

    async def _read_back(self, event_id: str, sent: Event) -> Event:
        """The event is made by now, so failing to read it must not look like failing to make it."""
        with suppress(Failure):
            if stored := await self.get(event_id):
                return stored
        return replace(sent, id=event_id)

    async def _patch(self, event: Event, body: dict[str, Any], *, tell: bool = True) -> Item:
        url, params = await self._url(event.id), {"sendUpdates": "all" if tell else "none"}
        etag = _item_of(event).etag
        answer = await self._write_if_current("PATCH", url, etag, params=params, json=body)
        return answer.read(Item)

    def _zone_of(self, event: Event) -> str:
        return str(event.zone if isinstance(event.zone, ZoneInfo) else self._zone)

    def _event(self, item: Item, prefix: str) -> Event:
        host = item.organizer.email if item.organizer and not item.organizer.self else ""
        said = [each.response_status for each in item.attendees if each.self]
        ways = [e.uri for e in item.conference_data.entry_points if e.entry_point_type == "video"]
        rules = [line.partition(":")[2] for line in item.recurrence if line.startswith("RRULE")]
        return Event(
            id=prefix + item.id,
            title=item.summary,
            start=in_zone(item.start.moment, self._zone),
            end=in_zone(item.end.moment, self._zone),
            attendees=[each.email for each in item.attendees if each.email],
            location=item.location,
            description=item.description,
            link=item.hangout_link or next(iter(ways), link_in(item.location, item.description)),
            busy=item.transparency != "transparent" and "declined" not in said,
            organizer=host,
            answer=_ANSWERS.get(said[0], "none") if said and host else None,
            rrule=rule_of(parts_of(rules[0])) if rules else None,
            zone=zone_called(item.start.time_zone) or self._zone,
            series=item.recurring_event_id and prefix + item.recurring_event_id,
            planned=item.original_start_time.moment if item.original_start_time else None,
            roles={
                each.email.lower(): "room" if each.resource else "optional"
                for each in item.attendees
                if each.resource or each.optional
            },
            answers={e.email: _ANSWERS.get(e.response_status, "none") for e in item.attendees},
            private=item.visibility in ("private", "confidential"),
            kind=_kind_of(item),
            open_to_guests=item.guests_can_modify,
            stored=item,
        )


def _prefix(event_id: str) -> str:
    return event_id[:7] if event_id[6:7] == "~" else ""


def _guests(event: Event, known: Sequence[Person]) -> list[dict[str, Any]]:
    given, guests = {each.email.lower(): _as_given(each) for each in known}, []
    for address in event.attendees:
        guest = given.get(address.lower(), {"email": address})
        guest.pop("optional", None)
        if role := event.roles.get(address.lower()):
            guest["resource" if role == "room" else "optional"] = True
        guests.append(guest)
    return guests


def _recurrence(event: Event) -> list[str]:
    lines = [f"RRULE:{event.rrule}"] if event.rrule else []
    kind = "" if isinstance(event.start, datetime) else ";VALUE=DATE"
    for name, moments in (("EXDATE", event.left_out), ("RDATE", event.added)):
        if moments:
            lines.append(f"{name}{kind}:{','.join(map(as_stamp, moments))}")
    return lines


def _time(moment: dt.date, zone: str) -> dict[str, str]:
    if isinstance(moment, datetime):
        return {"dateTime": moment.isoformat(), "timeZone": zone}
    return {"date": moment.isoformat()}


def _as_given(person: Person) -> dict[str, Any]:
    """A patch replaces the whole list, so what isn't sent back is lost."""
    return person.model_dump(by_alias=True, exclude_unset=True)


def _item_of(event: Event) -> Item:
    assert isinstance(event.stored, Item)
    return event.stored


def _kind_of(item: Item) -> Kind:
    marked = item.extended_properties.get("private", {}).get(_OWN_KIND)
    return "out_of_office" if marked == "out_of_office" else _KINDS.get(item.event_type, "")
