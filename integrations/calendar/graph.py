"""The calendars of a Microsoft 365 or Outlook.com account. New events go into the default one."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import partial
from typing import Any

from integrations.accounts.oauth import GRAPH
from integrations.calendar.events import (
    DAY,
    MARGIN,
    Answer,
    Changed,
    Event,
    Listing,
    Operation,
    Role,
    Span,
    in_zone,
    link_in,
    merged,
)
from integrations.calendar.graph_patterns import fits_a_pattern, recurrence_from, rule_from
from integrations.calendar.graph_shapes import CalendarItem, Calendars, Item, Items, Schedules
from integrations.calendar.hosted import GONE, MAX_CALENDARS, HostedCalendar, segment
from integrations.calendar.paging import Page, first_events
from integrations.calendar.zones import windows_name, zone_called
from integrations.failures import BadInput, Failure
from integrations.store.database import derive_id
from integrations.wording import Text

_EVENTS = f"{GRAPH}/me/events"
_PREFER = {"Prefer": 'outlook.timezone="UTC", outlook.body-content-type="text"'}
_MAX_ASKED = 20
_MAX_AT_ONE_TIME = 1000
_MAX_VIEW = timedelta(days=1825)
_FREE = ("free", "workingelsewhere")  # Graph's own examples differ in letter case
_VERBS = {"accepted": "accept", "tentative": "tentativelyAccept", "declined": "decline"}
_ANSWERS: dict[str, Answer] = {
    "accepted": "accepted",
    "tentativelyAccepted": "tentative",
    "declined": "declined",
}
_TOO_LONG = Text(
    "Microsoft lists less than five years at once. Ask for a shorter span.",
    "Microsoft 캘린더는 한 번에 5년 미만만 조회할 수 있습니다. 기간을 줄여 주세요.",
)
_CROSSING = Text(
    "Outlook keeps an occurrence between the days of the one before and the one after. "
    "Choose a day between them, or cancel this one and make a new event.",
    "Outlook에서는 한 회차를 앞 회차와 다음 회차 사이의 날짜로만 옮길 수 있습니다. "
    "그 사이의 날짜를 고르거나, 이 회차를 취소하고 새 일정을 만들어 주세요.",
)
_NO_PATTERN = Text(
    "Outlook has no pattern for that repeat. Make it as several simpler series.",
    "Outlook에는 그런 반복 규칙이 없습니다. 더 단순한 반복 일정 여러 개로 만들어 주세요.",
)
_TYPES = {None: "required", "optional": "optional", "room": "resource"}
_ROLES: dict[str, Role] = {"optional": "optional", "resource": "room"}
_REFUSED = Text(
    "Microsoft refused that event (HTTP {status}).",
    "Microsoft에서 그 일정을 거부했습니다(HTTP {status}).",
)


# `originalStart` comes only when it is asked for.
_SELECT = {"$select": ",".join(str(f.alias) for n, f in Item.model_fields.items() if n != "etag")}


class GraphCalendar(HostedCalendar):
    """The `Calendar` of a linked Microsoft account."""

    async def check(self) -> None:
        params = _SELECT | {"$top": "1"}
        (await self._account.request("GET", _EVENTS, headers=_PREFER, params=params)).read(Items)

    def check_series(self, event: Event) -> None:
        if event.added or not fits_a_pattern(event.rrule or ""):
            raise BadInput(_NO_PATTERN)

    async def between(self, start: datetime, end: datetime, query: str, limit: int) -> Listing:
        if end - start + 2 * MARGIN > _MAX_VIEW:
            raise BadInput(_TOO_LONG)
        asked = _SELECT | {
            "startDateTime": (start - MARGIN).astimezone(UTC).isoformat(timespec="seconds"),
            "endDateTime": (end + MARGIN).astimezone(UTC).isoformat(timespec="seconds"),
            "$orderby": "start/dateTime",
            "$top": "250",
        }

        async def page(calendar: str, link: str | None) -> Page:
            url, params = (link, None) if link else (f"{GRAPH}/me{calendar}/calendarView", asked)
            answer = await self._account.request("GET", url, headers=_PREFER, params=params)
            listed = answer.read(Items)
            return [self._event(i) for i in listed.value if not i.is_cancelled], listed.next_link

        calendars = ["", *(f"/calendars/{segment(each)}" for each in await self._others())]
        readings = (
            first_events(partial(page, each), start, end, query, limit)
            for each in calendars[:MAX_CALENDARS]
        )
        found = merged(await asyncio.gather(*readings), start.tzinfo, limit)
        return replace(found, cut_off=len(calendars) > MAX_CALENDARS)

    async def _others(self) -> list[str]:
        remembered = self._account.remembered
        if "calendars" not in remembered:
            url, asked = f"{GRAPH}/me/calendars", {"$top": "100"}
            answer = await self._account.request("GET", url, params=asked, allow=(404,))
            remembered["calendars"] = " ".join(
                answer.read(Calendars).other_own if answer.status == 200 else ()
            )
        return remembered["calendars"].split()

    async def get(self, event_id: str) -> Event | None:
        url = _url(event_id)
        answer = await self._account.request(
            "GET", url, allow=GONE, headers=_PREFER, params=_SELECT
        )
        item = None if answer.status in GONE else answer.read(Item)
        return self._event(item) if item and not item.is_cancelled else None

    async def create(self, event: Event, op: Operation, *, with_link: bool = False) -> Event:
        """Outlook takes no list of days to leave out, so those occurrences are deleted."""
        made = await self._made(event, op, with_link)
        for planned in event.left_out:
            start, end = replace(event, start=planned, end=planned).span(self._zone)
            there = await self.between(
                start.astimezone(self._zone), end + DAY / 2, "", _MAX_AT_ONE_TIME
            )
            for each in there.events:
                if each.series == made.id and each.span(self._zone)[0] == start:
                    await self.cancel(each, op)
        return made

    async def _events_beside(self, event_id: str) -> str:
        """The events' address of the calendar that holds this event, or else of the default one."""
        if event_id and (others := await self._others()):
            answer = await self._account.request("GET", f"{_url(event_id)}/calendar", allow=GONE)
            if answer.status not in GONE and (holder := answer.read(CalendarItem).id) in others:
                return f"{GRAPH}/me/calendars/{segment(holder)}/events"
        return _EVENTS

    async def _made(self, event: Event, op: Operation, with_link: bool) -> Event:
        transaction = derive_id(op.key)
        body = _body(event, set(event.essentials()), event.zone or self._zone)
        body["transactionId"] = transaction
        body |= {"sensitivity": "private"} if event.private else {}
        body |= {"showAs": "oof"} if event.kind == "out_of_office" else {}
        body |= {"isOnlineMeeting": True} if with_link else {}
        body |= {} if event.busy else {"showAs": "free"}
        repeated, url = (400, 409), await self._events_beside(event.id)
        made = await self._account.request("POST", url, allow=repeated, headers=_PREFER, json=body)
        if made.status not in repeated:
            return self._event(made.read(Item))
        # A repeated transaction may be answered with its event, or with a refusal.
        start, end = event.span(self._zone)
        there = await self.between(start.astimezone(self._zone), end, "", _MAX_AT_ONE_TIME)
        for each in there.events:
            if _item_of(each).transaction_id == transaction:
                return await self.get(each.series or each.id) or each
        raise Failure(_REFUSED.format(status=made.status))

    async def update(self, old: Event, new: Event, op: Operation) -> None:
        item = _item_of(old)
        body = _body(new, old.differences(new), new.zone or self._zone)
        answer = await self._write_if_current("PATCH", _url(old.id), item.etag, (400,), json=body)
        if answer.status == 400:
            crossing = b"ErrorOccurrenceCrossingBoundary" in answer.body
            raise Failure(_CROSSING if crossing else _REFUSED.format(status=answer.status))

    async def cancel(self, event: Event, op: Operation) -> None:
        """Deleting one's own meeting sends its cancellation, which can't be taken back."""
        if op.note and event.attendees and not event.organizer:
            await self._account.request(
                "POST", f"{_url(event.id)}/cancel", json={"comment": op.note}
            )
        else:
            await self._write_if_current("DELETE", _url(event.id), _item_of(event).etag)

    async def restore(self, cancelled: str, op: Operation) -> None:
        raise Changed

    async def answer(self, event: Event, answer: Answer, op: Operation) -> None:
        url, note = f"{_url(event.id)}/{_VERBS[answer]}", {"comment": op.note} if op.note else {}
        await self._account.request("POST", url, json={"sendResponse": True, **note})

    async def busy_of(
        self, addresses: Sequence[str], start: datetime, end: datetime
    ) -> dict[str, list[Span]]:
        url, seen = f"{GRAPH}/me/calendar/getSchedule", {}
        span = {"startTime": _time(start, UTC), "endTime": _time(end, UTC)}
        for position in range(0, len(addresses), _MAX_ASKED):
            some = {each.lower(): each for each in addresses[position : position + _MAX_ASKED]}
            body = span | {"schedules": list(some)}
            answer = await self._account.request(
                "POST", url, reads=True, headers=_PREFER, json=body
            )
            for found in answer.read(Schedules).value:
                if (address := some.get(found.schedule_id.lower())) and not found.error:
                    taken = [i for i in found.schedule_items if i.status.lower() not in _FREE]
                    seen[address] = [(each.start.moment, each.end.moment) for each in taken]
        return seen

    def _event(self, item: Item) -> Event:
        start, end = (
            each.date_time.date() if item.is_all_day else each.moment.astimezone(self._zone)
            for each in (item.start, item.end)
        )
        named = item.recurrence.range.recurrence_time_zone if item.recurrence else None
        zone = zone_called(named or item.original_start_time_zone) or self._zone
        host = "" if item.is_organizer else item.organizer.email_address.address
        said, location = item.response_status.response, item.location.display_name
        return Event(
            id=item.id,
            title=item.subject,
            start=start,
            end=end,
            attendees=[a for each in item.attendees if (a := each.email_address.address)],
            location=location,
            description=item.body.content.strip(),
            link=item.online_meeting.join_url or link_in(location, item.body.content),
            link_needs_description=bool(item.online_meeting.join_url),
            busy=item.show_as.lower() not in _FREE and said != "declined",
            organizer=host,
            answer=_ANSWERS.get(said, "none") if host else None,
            rrule=rule_from(item.recurrence, in_zone(start, zone)) if item.recurrence else None,
            zone=zone,
            series=item.series_master_id,
            planned=None if item.is_all_day else item.original_start,
            roles={
                each.email_address.address.lower(): _ROLES[each.type]
                for each in item.attendees
                if each.type in _ROLES
            },
            # Only the organiser's copy has them.
            answers={
                each.email_address.address: _ANSWERS.get(each.status.response, "none")
                for each in item.attendees
                if not host
            },
            private=item.sensitivity in ("private", "confidential"),
            kind="out_of_office" if item.show_as.lower() == "oof" else "",
            stored=item,
        )


def _body(event: Event, fields: set[str], zone: tzinfo) -> dict[str, Any]:
    """Only these fields: sending the text back unchanged would strip its formatting."""
    guests = [
        {"emailAddress": {"address": address}, "type": _TYPES[event.roles.get(address.lower())]}
        for address in event.attendees
    ]
    start = in_zone(event.start, zone)
    span = {"start": _time(start, zone), "end": _time(event.end, zone)}
    times: dict[str, Any] = span | {"isAllDay": not isinstance(start, datetime)}
    pattern = {"recurrence": recurrence_from(event.rrule, start)} if event.rrule else {}
    by_field: dict[str, dict[str, Any]] = {
        "title": {"subject": event.title},
        "location": {"location": {"displayName": event.location}},
        "description": {"body": {"contentType": "text", "content": event.description}},
        "attendees": {"attendees": guests},
        "start": times | pattern,
        "end": times,
        "rrule": pattern,
    }
    return {name: value for field in sorted(fields) for name, value in by_field[field].items()}


def _time(moment: date, zone: tzinfo) -> dict[str, str]:
    local = in_zone(moment, zone)
    local = local if isinstance(local, datetime) else datetime.combine(local, time())
    if local.fold:  # only UTC can name the second pass of a repeated hour
        return _time(local, UTC)
    return {"dateTime": f"{local:%Y-%m-%dT%H:%M:%S}", "timeZone": windows_name(zone)}


def _url(event_id: str) -> str:
    return f"{_EVENTS}/{segment(event_id)}"


def _item_of(event: Event) -> Item:
    assert isinstance(event.stored, Item)
    return event.stored
