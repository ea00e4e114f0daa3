"""Reading a calendar."""

from dataclasses import replace
from datetime import date, datetime
from typing import Annotated

from pydantic import Field

from integrations.calendar.events import DAY, Event, from_iso
from integrations.calendar.rules import day_of
from integrations.json_data import Json
from integrations.wording import Language, Text
from tools import Context, Effect, tool
from tools.arguments import Line, MomentOrSpan
from tools.calendar.agenda import built_in_note, read_agenda, warnings_about
from tools.calendar.common import Which, describe, open_named, window
from tools.calendar.delegation import Owner, acting_for, as_seen
from tools.calendar.replies import take_replies
from tools.examples import calendar as examples
from tools.when.spelling import weekday

_MAX_DESCRIPTION = 300
_ONLY_MAIN = Text(
    "Only the main Google calendar was read. To count the others, link again with /nod connect.",
    "기본 Google 캘린더만 읽었습니다. 다른 캘린더도 보려면 /nod connect로 다시 연결해 주세요.",
)
_DECLINED = Text("declined: {names}", "거절: {names}")
_FREE = Text("Nothing is on.", "일정이 없습니다.")
_NONE_FOUND = Text("I found no events.", "찾은 일정이 없습니다.")
_ALL_DAY = Text("All day", "종일")
_MORE = Text("…and more.", "…그 밖에도 더 있습니다.")


def events_in_words(found: Json, language: Language, day: date | None = None) -> str:
    lines = [_event_line(language, event, day) for event in found["events"]]
    lines += [_MORE[language]] if found.get("more") else []
    if "note" in found:
        lines = [*(lines or [_NONE_FOUND[language]]), found["note"]]
    return "\n".join(lines) or _FREE[language]


def _event_line(language: Language, event: Json, day: date | None) -> str:
    """Where no one `day` is shown, the line begins with the event's own."""
    start, end = from_iso(event["start"]), from_iso(event["end"])
    if isinstance(start, datetime):
        usual = day or start.date()
        times = (f"{e:%H:%M}" if day_of(e) == usual else f"{e:%m-%d %H:%M}" for e in (start, end))
        span = "–".join(times)
    else:
        span = _ALL_DAY[language] + ("" if day or end - start <= DAY else f" → {end - DAY:%m-%d}")
    if not day:
        span = f"{start:%m-%d} {weekday(start)[language]} {span}"
    where = f" ({event['location']})" if "location" in event else ""
    declined = ", ".join(
        who for who, said in event.get("answers", {}).items() if said == "declined"
    )
    where += f" · {_DECLINED.format(names=declined)[language]}" if declined else ""
    return f"• {span} {event['title']}{where}"


@tool(
    category="calendar",
    effect=Effect.READ,
    private=True,
    examples=examples.LIST,
    show=lambda language, _, found: events_in_words(found, language),
)
async def list_events(
    ctx: Context,
    start: Annotated[MomentOrSpan, "ISO date or time, or a span such as this week"],
    end: Annotated[MomentOrSpan | None, "Exclusive; else all of that day or span"] = None,
    query: Annotated[Line | None, "Words that the event must hold"] = None,
    limit: Annotated[int, Field(ge=1, le=10_000)] = 100,
    calendar: Which | None = None,
    owner: Owner = None,
) -> Json:
    """List the asker's calendar events in a span of time."""
    ctx = await acting_for(ctx, owner)
    asked = (*window(ctx, start, end), query or "", limit + 1)
    listed: Json = {}
    if calendar == "team":
        opened = await open_named(ctx, calendar)
        listing = await opened.calendar.between(*asked)
        found = [replace(each, id=opened.prefix + each.id) for each in listing.events]
        notes = warnings_about(listing)
    else:
        agenda = await read_agenda(ctx.accounts, ctx.calendar_owner, *asked)
        if not ctx.owner and await take_replies(ctx, agenda.events):  # a delegate reads no mail
            agenda = await read_agenda(ctx.accounts, ctx.asker, *asked)
        found, notes = agenda.events, agenda.warnings()
        if agenda.only_main:
            notes.append(_ONLY_MAIN)
    # A search by words would give away what a private event holds.
    found = [as_seen(ctx, e) for e in found if not (ctx.owner and e.private and query)]
    if notes:
        listed["incomplete"] = True
    if calendar != "team" and not (agenda.linked or ctx.owner):
        notes.append(built_in_note(ctx.asker))
    if notes:
        listed["note"] = " ".join(map(ctx.say, notes))
    if any(event.organizer for event in found):  # anyone can send an invitation
        listed["untrusted"] = True
    if len(found) > limit:
        listed["more"] = True
    shown = found[:1] if min(len(found), limit) == 1 else map(_abridged, found[:limit])
    return {"events": [describe(event) for event in shown]} | listed


def _abridged(event: Event) -> Event:
    """Shorten the description, since dial-in instructions would crowd out other events."""
    if len(event.description) <= _MAX_DESCRIPTION:
        return event
    cut = f"{event.description[:_MAX_DESCRIPTION]}… (cut; list this event alone for all of it)"
    return replace(event, description=cut)
