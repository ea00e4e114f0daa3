"""Which calendar a call means, the span that it names, and an event as the model reads it."""

import re
from dataclasses import dataclass
from datetime import date, datetime
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from integrations.calendar.events import DAY, Calendar, Event, instant
from integrations.calendar.rules import day_of
from integrations.failures import BadInput
from integrations.html_text import html_text
from integrations.json_data import Json
from integrations.wording import Text
from tools import Context
from tools.calendar.ends import BACKWARDS
from tools.registry import Only
from tools.when.phrases import Period, read_period

Which = Annotated[Literal["own", "team"], Only("team_calendar")]

TEAM, BUILT_IN, INVITED = "team:", "builtin:", "invited:"
"""The prefixes of the ids of events that aren't in the asker's own calendar."""

_HTML = re.compile(r"<(?:br|p|div|a href|ul|b)\b[^<>]*>", re.I)
_UNVERIFIED = Text(
    "I can't confirm that the invited address is yours. Answer the invitation from your mail.",
    "초대받은 주소가 본인 것인지 확인할 수 없습니다. 초대 메일에서 응답해 주세요.",
)
_NO_TEAM = Text(
    "There is no team calendar. Whoever runs Nodbot can set NODBOT_TEAM_CALENDAR_URL.",
    "팀 캘린더가 없습니다. 운영자가 NODBOT_TEAM_CALENDAR_URL로 설정할 수 있습니다.",
)


@dataclass(frozen=True)
class OpenCalendar:
    """A calendar, and the prefix by which its events' ids say where they are."""

    calendar: Calendar
    prefix: str

    @property
    def shared(self) -> bool:
        return self.prefix in (TEAM, INVITED)

    async def get(self, event_id: str) -> Event | None:
        return await self.calendar.get(event_id.removeprefix(self.prefix))

    def describe(self, event: Event) -> Json:
        return describe(event) | {"id": self.prefix + event.id}


def describe(event: Event) -> Json:
    has_answers = set(event.answers.values()) - {"none"} or not event.organizer
    details = {
        "attendees": [each for each in event.attendees if each not in event.having("room")],
        "optional": event.having("optional"),
        "rooms": event.having("room"),
        "answers": dict(event.answers) if has_answers else {},
        "organizer": event.organizer,
        "answer": event.answer,
        "location": event.location,
        "link": event.link,
        "description": html_text(text) if _HTML.search(text := event.description) else text,
        "zone": named_zone(event),
        "private": event.private,
        "kind": event.kind,
        "repeats": bool(event.rrule or event.series),
        "free": not event.busy,
    }
    span = {"start": event.start.isoformat(), "end": event.end.isoformat()}
    named = {"id": event.id, "title": event.title}
    return named | span | {name: value for name, value in details.items() if value}


def named_zone(event: Event) -> str:
    """Its own zone, if it has one whose clocks differ from those that it is shown in."""
    if not (isinstance(event.zone, ZoneInfo) and isinstance(event.start, datetime)):
        return ""
    differs = event.start.astimezone(event.zone).utcoffset() != event.start.utcoffset()
    return event.zone.key if differs and not event.zone.key.endswith("UTC") else ""


async def open_named(ctx: Context, which: Which | None) -> OpenCalendar:
    if which != "team":
        return OpenCalendar(await ctx.accounts.calendar(ctx.calendar_owner), "")
    if team := ctx.accounts.team_calendar(ctx.calendar_owner):
        return OpenCalendar(team, TEAM)
    raise BadInput(_NO_TEAM)


async def open_holding(ctx: Context, event_id: str) -> OpenCalendar:
    """The calendar that holds the event, by its id's prefix."""
    if event_id.startswith(BUILT_IN):
        return OpenCalendar(ctx.accounts.former_calendar(ctx.calendar_owner), BUILT_IN)
    if event_id.startswith(INVITED):
        invited = ctx.accounts.invited_calendar(ctx.calendar_owner)
        if not (invited and ctx.calendar_owner.email_verified):
            raise BadInput(_UNVERIFIED)
        return OpenCalendar(invited, INVITED)
    return await open_named(ctx, "team" if event_id.startswith(TEAM) else "own")


async def original_of(
    ctx: Context, opened: OpenCalendar, event: Event
) -> tuple[OpenCalendar, Event | None]:
    """The built-in calendar, and the meeting there that this is a copy of, if it has guests."""
    former = ctx.accounts.former_calendar(ctx.calendar_owner)
    maybe_copied = opened.calendar.linked and not opened.prefix
    return OpenCalendar(former, BUILT_IN), await former.original_of(event) if maybe_copied else None


def window(ctx: Context, start: date | str, end: date | str | None) -> tuple[datetime, datetime]:
    """A span to look through. One date twice means that day."""
    start, end = _edges(ctx, start, end)
    if start == end and not isinstance(end, datetime):
        end += DAY
    zone = ctx.asker.zone
    first, last = instant(start, zone), instant(end, zone)
    if last <= first:
        raise BadInput(BACKWARDS)
    return first.astimezone(zone), last.astimezone(zone)


def _edges(ctx: Context, start: date | str, end: date | str | None) -> tuple[date, date]:
    """From the beginning of `start` to the end of `end`. With no `end`, all of its span or day."""

    def period(value: date | str) -> Period:
        if isinstance(value, str):
            return read_period(value, ctx.now, ctx.asker.language)
        return Period(value)

    first = period(start)
    if end is None:
        return first.start, first.end or day_of(first.start) + DAY
    last = period(end)
    return first.start, last.end or last.start
