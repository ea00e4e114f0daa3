"""The primary calendar of a Google account."""

import datetime as dt
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any

from integrations.accounts.oauth import GOOGLE_CALENDAR
from integrations.calendar.events import (
    MARGIN,
    Answer,
    Event,
    Listing,
    Operation,
    Span,
    in_zone,
    link_in,
)
from integrations.calendar.google_shapes import FreeBusy, Item, Items, Person
from integrations.calendar.hosted import GONE, HostedCalendar, segment
from integrations.calendar.paging import Page, first_events
from integrations.calendar.rules import parts_of, rule_of
from integrations.calendar.zones import zone_called
from integrations.failures import Failure
from integrations.store.database import derive_id

_EVENTS = f"{GOOGLE_CALENDAR}/calendars/primary/events"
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

    async def between(self, start: datetime, end: datetime, query: str, limit: int) -> Listing:
        asked = {
            "timeMin": (start - MARGIN).isoformat(timespec="seconds"),
            "timeMax": (end + MARGIN).isoformat(timespec="seconds"),
            "singleEvents": "true",
            "orderBy": "startTime",
            "maxResults": "250",
        }

        async def page(token: str | None) -> Page:
            params = asked | ({"pageToken": token} if token else {})
            listed = (await self._account.request("GET", _EVENTS, params=params)).read(Items)
            return [self._event(i) for i in listed.items if i.happens], listed.next_page_token

        return await first_events(page, start, end, query, limit)

    async def get(self, event_id: str) -> Event | None:
        answer = await self._account.request("GET", _url(event_id), allow=GONE)
        item = None if answer.status in GONE else answer.read(Item)
        return self._event(item) if item and item.happens else None

    async def create(self, event: Event, act: Operation, *, with_link: bool = False) -> Event:
        event_id, zone = derive_id(act.key), self._zone.key
        body: dict[str, Any] = {name: getattr(event, field) for field, name in _TEXTS.items()}
        body |= {"id": event_id, "start": _time(event.start, zone), "end": _time(event.end, zone)}
        body["attendees"] = [{"email": address} for address in event.attendees]
        body["recurrence"] = [f"RRULE:{event.rrule}"] if event.rrule else []
        body["transparency"] = "" if event.busy else "transparent"
        if with_link:
            meet = {"requestId": event_id, "conferenceSolutionKey": {"type": "hangoutsMeet"}}
            body["conferenceData"] = {"createRequest": meet}
        params = {"sendUpdates": "all", "conferenceDataVersion": 1}
        filled = {name: value for name, value in body.items() if value}
        made = await self._account.request(
            "POST", _EVENTS, allow=(409,), params=params, json=filled
        )
        # It is there from before a crash, or its link was still being made.
        if made.status == 409 or (with_link and not made.read(Item).hangout_link):
            return await self._read_back(event_id, event)
        return self._event(made.read(Item))

    async def update(self, old: Event, new: Event, act: Operation) -> None:
        item, changed = _item_of(old), old.differences(new)
        body = {name: getattr(new, field) for field, name in _TEXTS.items() if field in changed}
        if changed & {"start", "end"}:
            zone = item.start.time_zone or self._zone.key
            cleared = {"date": None, "dateTime": None}  # a patch merges, and it may have only one
            body |= {
                "start": cleared | _time(new.start, zone),
                "end": cleared | _time(new.end, zone),
            }
        if "rrule" in changed:
            others = [line for line in item.recurrence if not line.startswith("RRULE")]
            body["recurrence"] = [f"RRULE:{new.rrule}", *others]
        if "attendees" in changed:
            known = {each.email.lower(): _as_given(each) for each in item.attendees}
            body["attendees"] = [known.get(a.lower(), {"email": a}) for a in new.attendees]
        await self._patch(item, body)

    async def cancel(self, event: Event, act: Operation) -> None:
        params = {"sendUpdates": "none" if event.organizer else "all"}
        await self._write_if_current("DELETE", _url(event.id), _item_of(event).etag, params=params)

    async def answer(self, event: Event, answer: Answer, act: Operation) -> None:
        item, said = _item_of(event), {"responseStatus": answer}
        guests = [_as_given(each) | (said if each.self else {}) for each in item.attendees]
        await self._patch(item, {"attendees": guests})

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

    async def _patch(self, item: Item, body: dict[str, Any]) -> None:
        params = {"sendUpdates": "all"}
        await self._write_if_current("PATCH", _url(item.id), item.etag, params=params, json=body)

    def _event(self, item: Item) -> Event:
        host = item.organizer.email if item.organizer and not item.organizer.self else ""
        said = [each.response_status for each in item.attendees if each.self]
        ways = [e.uri for e in item.conference_data.entry_points if e.entry_point_type == "video"]
        rules = [line.partition(":")[2] for line in item.recurrence if line.startswith("RRULE")]
        return Event(
            id=item.id,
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
            series=item.recurring_event_id,
            planned=item.original_start_time.moment if item.original_start_time else None,
            stored=item,
        )


def _url(event_id: str) -> str:
    return f"{_EVENTS}/{segment(event_id)}"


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
