"""Adding an event, and taking that back."""

from dataclasses import replace
from datetime import date
from typing import Annotated

from integrations.calendar.events import Event, from_iso, instant
from integrations.calendar.rules import Repeat, day_of, rule_for
from integrations.failures import BadInput, Failure
from integrations.json_data import Json
from integrations.wording import Text
from tools import Context, Effect, tool
from tools.arguments import Addresses, Line, LongText, Moment, check_recipients
from tools.calendar.clashes import clashes
from tools.calendar.common import Which, opened, opened_for
from tools.calendar.ends import End, end_for, read_end
from tools.calendar.invitations import notify, operation_of
from tools.examples import calendar as examples
from tools.registry import EXCLUSIVE, Only
from tools.when.mentions import mentions
from tools.when.spelling import spell

_RECENT_LINES = 8

_PAST = Text(
    "{start} is in the past: it is now {now}, in {year}. Which day and time is it for?",
    "{start}은(는) 지난 시각입니다. 지금은 {year}년 {now}입니다. 언제로 잡을까요?",
)
_WEEKEND = Text(
    "An event that repeats on weekdays can't start at a weekend. Start it on the Monday.",
    "평일마다 반복하는 일정은 주말에 시작할 수 없습니다. 월요일부터 시작해 주세요.",
)
_BAD_UNTIL = Text(
    "“until” is the last day of a series, so it needs “repeat”, and can't be before the start.",
    "“until”은 반복의 마지막 날이므로 “repeat”가 필요하고, 시작일보다 앞설 수 없습니다.",
)
_NO_LINKS = Text(
    "Only Google and Microsoft calendars make video links. Put a link of your own in the location.",
    "화상 회의 링크는 Google과 Microsoft 캘린더에서만 만들 수 있습니다. 장소에 링크를 적어 주세요.",
)
_NO_LINK_YET = Text(
    "The service has made no video link so far.", "화상 회의 링크는 아직 만들어지지 않았습니다."
)
_SINCE_CHANGED = Text(
    "That event has been changed since, so I left it. Ask me to cancel it.",
    "그 뒤로 일정이 바뀌어 그대로 두었습니다. 취소하려면 다시 요청해 주세요.",
)


def _drafted(given: Json) -> Event:
    repeat, start = given.get("repeat"), given["start"]
    return Event(
        id="",
        title=given["title"],
        start=start,
        end=given["end"],
        attendees=given.get("attendees") or [],
        location=given.get("location") or "",
        description=given.get("description") or "",
        rrule=rule_for(repeat, start, given.get("until")) if repeat else None,
    )


async def _complete(ctx: Context, event: Json) -> Json:
    start, until = event["start"], event["until"] and day_of(event["until"])
    end = end_for(start, read_end(ctx, start, event["end"]))
    _check_not_past(ctx, start, end)
    if event["repeat"] == "weekdays" and start.weekday() > 4:
        raise BadInput(_WEEKEND)
    if until and (not event["repeat"] or until < day_of(start)):
        raise BadInput(_BAD_UNTIL)
    check_recipients(ctx, event["attendees"] or [])
    book = await opened(ctx, event["calendar"])
    if event["video"] and not book.calendar.makes_links:
        raise BadInput(_NO_LINKS)
    return event | {"end": end, "until": until, "video": event["video"] or None}


def _check_not_past(ctx: Context, start: date, end: date) -> None:
    """Models take the year from their training. People do sometimes record what is over."""
    if ctx.said is None or instant(end, ctx.asker.zone) > ctx.now:
        return
    day, language = day_of(start), ctx.asker.language
    lines = ctx.said.splitlines()[-_RECENT_LINES:]
    if not any(each.names(day, ctx.now) for line in lines for each in mentions(line, language)):
        raise BadInput(_PAST.format(start=spell(start), now=spell(ctx.now), year=ctx.now.year))


async def _clashes(ctx: Context, event: Json) -> dict[Text, str]:
    book = await opened(ctx, event.get("calendar"))
    return await clashes(ctx, book, _drafted(event))


async def _create(ctx: Context, given: Json) -> Json:
    book, act = await opened(ctx, given["calendar"]), await operation_of(ctx)
    event = await book.calendar.create(_drafted(given), act, with_link=bool(given["video"]))
    result = book.describe(event) | await notify(ctx, book.calendar, act, event.attendees)
    if given["video"] and not event.link:
        result["note"] = f"{ctx.say(_NO_LINK_YET)} {result.get('note', '')}".strip()
    return result


async def _remove(ctx: Context, result: Json) -> None:
    book, act = await opened_for(ctx, result["id"]), await operation_of(ctx, "/undo")
    if event := await book.get(result["id"]):
        start, end = from_iso(result["start"]), from_iso(result["end"])
        if event.differences(replace(event, title=result["title"], start=start, end=end)):
            raise Failure(_SINCE_CHANGED)
        await book.calendar.cancel(event, act)
    told = await notify(ctx, book.calendar, act, [])
    if result.get("notified") and told.get("notified", True) is not True:
        # Guests still expect the meeting, and an undone card has no room to say so.
        await ctx.chat.offer(told["note"], "cancel_event", {})


@tool(
    category="calendar",
    effect=Effect.WRITE,
    repeatable=True,
    title=Text("Create event", "일정 만들기"),
    resolve=_complete,
    remarks=_clashes,
    confirm=_create,
    undo=_remove,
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
    repeat: Repeat | None = None,
    until: Annotated[Moment | None, Text("Until", "반복 종료일")] = None,
    video: Annotated[
        bool | None, Text("Video link", "화상 회의"), "Add Meet or Teams", Only("video")
    ] = None,
    calendar: Which | None = None,
) -> Json:
    """Add an event to the asker's calendar, and invite its attendees."""
    when = {"start": start, "end": end, "repeat": repeat, "until": until}
    what = {"title": title, "location": location, "description": description, "video": video}
    return await _create(ctx, when | what | {"attendees": attendees, "calendar": calendar})
