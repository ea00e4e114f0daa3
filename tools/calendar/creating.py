"""Adding an event, and taking that back."""

import asyncio
from dataclasses import replace
from datetime import date
from typing import Annotated

from integrations.calendar.events import Event, from_iso, in_zone, instant
from integrations.calendar.rules import day_of
from integrations.failures import BadInput, Failure
from integrations.json_data import Json
from integrations.wording import Text
from tools import Context, Effect, tool
from tools.arguments import Addresses, Line, LongText, Moment, check_recipients
from tools.calendar.clashes import clashes
from tools.calendar.common import Which, open_holding, open_named
from tools.calendar.delegation import (
    ADDED,
    UNDONE,
    Owner,
    acting_remark,
    for_owner,
    names_an_owner,
    tell_owner,
)
from tools.calendar.ends import End, end_for, read_end
from tools.calendar.guests import OptionalGuests, Rooms, guest_remarks, with_guests_given
from tools.calendar.invitations import notify, operation_of
from tools.calendar.repeats import repeated
from tools.calendar.zones import Zone, in_named_zone, zone_of
from tools.examples import calendar as examples
from tools.registry import EXCLUSIVE, Only
from tools.when.mentions import mentions
from tools.when.spelling import spell

_RECENT_LINES = 8

_TITLE = Text("Create event", "일정 만들기")
_PAST = Text(
    "{start} is in the past: it is now {now}, in {year}. Which day and time is it for?",
    "{start}은(는) 지난 시각입니다. 지금은 {year}년 {now}입니다. 언제로 잡을까요?",
)
_BAD_UNTIL = Text(
    "“until” is the last day of a series, so it needs “repeat”, and can't be before the start.",
    "“until”은 반복의 마지막 날이므로 “repeat”가 필요하고, 시작일보다 앞설 수 없습니다.",
)
_NO_LINKS = Text(
    "Only Google and Microsoft calendars make video links. Put a link of your own in the location.",
    "화상 회의 링크는 Google과 Microsoft 캘린더에서만 만들 수 있습니다. 장소에 링크를 적어 주세요.",
)
_LISTED = Text("Dates listed", "날짜 지정")
_LISTED_UNTIL = Text(
    "No calendar knows such a rule, so its days are worked out up to {day}.",
    "캘린더에 없는 규칙이어서 {day}까지의 날짜를 미리 계산해 넣습니다.",
)
_NO_LINK_YET = Text(
    "The service has made no video link so far.", "화상 회의 링크는 아직 만들어지지 않았습니다."
)
_SINCE_CHANGED = Text(
    "That event has been changed since, so I left it. Ask me to cancel it.",
    "그 뒤로 일정이 바뀌어 그대로 두었습니다. 취소하려면 다시 요청해 주세요.",
)


async def _drafted(ctx: Context, given: Json) -> Event:
    zone, until = zone_of(given), given.get("until") and day_of(given["until"])
    event = Event(
        id="",
        title=given["title"],
        start=given["start"],
        end=given["end"],
        location=given.get("location") or "",
        description=given.get("description") or "",
        zone=zone,
        private=bool(given.get("private")),
    )
    event = with_guests_given(event, given)
    if repeat := given.get("repeat"):
        clock, language = zone or ctx.asker.zone, ctx.asker.language
        return await asyncio.to_thread(repeated, event, repeat, until, clock, language)
    return event


@for_owner
async def _complete(ctx: Context, given: Json) -> Json:
    start, until = given["start"], given["until"] and day_of(given["until"])
    end = end_for(start, read_end(ctx, start, given["end"]))
    _check_not_past(ctx, start, end)
    if until and (not given["repeat"] or until < day_of(start, zone_of(given))):
        raise BadInput(_BAD_UNTIL)
    event = await _drafted(ctx, given | {"end": end})
    check_recipients(ctx, event.attendees)
    opened = await open_named(ctx, given["calendar"])
    opened.calendar.check_series(event)
    if given["video"] and not opened.calendar.makes_links:
        raise BadInput(_NO_LINKS)
    times = {edge: in_zone(getattr(event, edge), ctx.asker.zone) for edge in ("start", "end")}
    flags = {name: given[name] or None for name in ("video", "private")}
    return given | times | flags | {"until": until}


def _check_not_past(ctx: Context, start: date, end: date) -> None:
    """Refuse a past day unless the asker named it. Models take the year from their training."""
    if ctx.said is None or instant(end, ctx.asker.zone) > ctx.now:
        return
    day, language = day_of(start), ctx.asker.language
    lines = ctx.said.splitlines()[-_RECENT_LINES:]
    if not any(each.names(day, ctx.now) for line in lines for each in mentions(line, language)):
        raise BadInput(_PAST.format(start=spell(start), now=spell(ctx.now), year=ctx.now.year))


@for_owner
async def _remarks(ctx: Context, given: Json) -> dict[Text, str]:
    opened, event = await open_named(ctx, given.get("calendar")), await _drafted(ctx, given)
    taken, guests = await asyncio.gather(clashes(ctx, opened, event), guest_remarks(ctx, event))
    last = max(map(day_of, (*event.left_out, *event.added)), default=None)
    listed = {_LISTED: ctx.say(_LISTED_UNTIL.format(day=last))} if last else {}
    return acting_remark(ctx) | taken | guests | listed


@for_owner
async def _create(ctx: Context, given: Json) -> Json:
    opened, op = await open_named(ctx, given["calendar"]), await operation_of(ctx)
    event = await opened.calendar.create(
        await _drafted(ctx, given), op, with_link=bool(given["video"])
    )
    result = opened.describe(event) | await notify(ctx, opened.calendar, op, event.attendees)
    result |= {"owner": given["owner"]} if ctx.owner else {}
    await tell_owner(ctx, ADDED, event)
    if given["video"] and not event.link:
        result["note"] = f"{ctx.say(_NO_LINK_YET)} {result.get('note', '')}".strip()
    return result


@for_owner
async def remove_created(ctx: Context, result: Json) -> None:
    opened, op = await open_holding(ctx, result["id"]), await operation_of(ctx, "/undo")
    if event := await opened.get(result["id"]):
        start, end = from_iso(result["start"]), from_iso(result["end"])
        if event.differences(replace(event, title=result["title"], start=start, end=end)):
            raise Failure(_SINCE_CHANGED)
        await opened.calendar.cancel(event, op)
        await tell_owner(ctx, UNDONE, event, "/undo")
    told = await notify(ctx, opened.calendar, op, [])
    if result.get("notified") and told.get("notified", True) is not True:
        # Guests still expect the meeting, and an undone card has no room to say so.
        await ctx.chat.show_choices(told["note"], "cancel_event", {})


@tool(
    category="calendar",
    effect=Effect.WRITE,
    repeatable=True,
    title=_TITLE,
    reread=in_named_zone,
    resolve=_complete,
    remarks=_remarks,
    confirm=_create,
    undo=remove_created,
    private_if=names_an_owner,
    examples=examples.CREATE,
)
async def create_event(
    ctx: Context,
    title: Line,
    start: Annotated[Moment, "ISO time in the asker's zone, or a date for a whole day"],
    end: Annotated[End | None, "Exclusive; an hour later if left out", EXCLUSIVE] = None,
    attendees: Annotated[Addresses | None, "Email addresses"] = None,
    location: Line | None = None,
    description: LongText | None = None,
    repeat: Annotated[Line | None, "Such as weekly, weekdays, biweekly or first Thursday"] = None,
    until: Annotated[Moment | None, Text("Until", "반복 종료일")] = None,
    video: Annotated[
        bool | None, Text("Video link", "화상 회의"), "Add Meet or Teams", Only("video")
    ] = None,
    calendar: Which | None = None,
    optional: OptionalGuests = None,
    rooms: Rooms = None,
    zone: Zone = None,
    private: Annotated[bool | None, Text("Private", "비공개")] = None,
    owner: Owner = None,
) -> Json:
    """Add an event to the asker's calendar, and invite its attendees."""
    when = {"start": start, "end": end, "repeat": repeat, "until": until, "zone": zone}
    what = {"title": title, "location": location, "description": description, "video": video}
    who = {"attendees": attendees, "optional": optional, "rooms": rooms, "owner": owner}
    return await _create(ctx, when | what | who | {"calendar": calendar, "private": private})
