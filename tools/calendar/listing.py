"""Reading a calendar."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field

from integrations.calendar.events import Event
from integrations.json_data import Json
from tools import Context, Effect, tool
from tools.arguments import Line, MomentOrSpan
from tools.calendar.agenda import built_in_note, read_agenda, warnings_about
from tools.calendar.common import Which, describe, opened, window

_GLIMPSE = 300


@tool(category="calendar", effect=Effect.READ, private=True)
async def list_events(
    ctx: Context,
    start: Annotated[MomentOrSpan, "ISO date or time, or a span such as this week"],
    end: Annotated[MomentOrSpan | None, "Exclusive; else all of that day or span"] = None,
    query: Annotated[Line | None, "Words that the event must hold"] = None,
    limit: Annotated[int, Field(ge=1, le=10_000)] = 100,
    calendar: Which | None = None,
) -> Json:
    """List the asker's calendar events in a span of time."""
    asked = (*window(ctx, start, end), query or "", limit + 1)
    listed: Json = {}
    if calendar == "team":
        book = await opened(ctx, calendar)
        listing = await book.calendar.between(*asked)
        found = [replace(each, id=book.prefix + each.id) for each in listing.events]
        notes = warnings_about(listing)
    else:
        agenda = await read_agenda(ctx.accounts, ctx.asker, *asked)
        found, notes = agenda.events, agenda.warnings()
    if notes:
        listed["incomplete"] = True
    if calendar != "team" and not agenda.linked:
        notes.append(built_in_note(ctx.asker))
    if notes:
        listed["note"] = " ".join(map(ctx.say, notes))
    if any(event.organizer for event in found):  # anyone can send an invitation
        listed["untrusted"] = True
    if len(found) > limit:
        listed["more"] = True
    shown = found[:1] if min(len(found), limit) == 1 else map(_glimpse, found[:limit])
    return {"events": [describe(event) for event in shown]} | listed


def _glimpse(event: Event) -> Event:
    """A few invitations' dial-in instructions would crowd out the rest of the week."""
    if len(event.description) <= _GLIMPSE:
        return event
    cut = f"{event.description[:_GLIMPSE]}… (cut; list this event alone for all of it)"
    return replace(event, description=cut)
