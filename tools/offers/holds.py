"""An offer's times in the calendar: holding them, checking a pick, and freeing them."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

from integrations.calendar.events import Event
from integrations.failures import Failure
from integrations.json_data import Json
from integrations.store.database import derive_id
from integrations.wording import Text
from tools import Context
from tools.calendar.agenda import Agenda, read_agenda, unless_down
from tools.calendar.common import open_named
from tools.calendar.ends import end_for
from tools.calendar.invitations import operation_of
from tools.when.spelling import spell

_MAX_NEAR = 200
_CLASH_SECONDS = 8
_HOLD = Text("Hold: {title}", "임시: {title}")
_TAKEN = Text(
    "They picked {time}, which is no longer free. The holds are freed.",
    "상대가 고른 {time}은(는) 이제 비어 있지 않아, 잡아 둔 시간을 비웠습니다.",
)
_UNCHECKED = Text(
    "They picked {time}, but I couldn't read all of the calendar then. The holds are freed.",
    "상대가 {time}을(를) 골랐지만 그때의 일정을 다 읽지 못해, 잡아 둔 시간을 비웠습니다.",
)


def meeting_at(offer: Json, start: datetime) -> Event:
    end = end_for(start, None, timedelta(minutes=offer["minutes"]))
    return Event("", offer["title"], start, end)


async def _agenda_at(ctx: Context, offer: Json, start: datetime) -> Agenda:
    zone = ctx.asker.zone
    first, last = (each.astimezone(zone) for each in meeting_at(offer, start).span(zone))
    return await read_agenda(ctx.accounts, ctx.calendar_owner, first, last, "", _MAX_NEAR)


async def known_clashes(ctx: Context, offer: Json) -> list[str]:
    """The clashes that the card will warn of. Once approved, they stop no booking."""
    readings = (_agenda_at(ctx, offer, start) for start in offer["starts"])
    agendas = await unless_down(asyncio.gather(*readings), _CLASH_SECONDS) or ()
    return [_occasion(event) for agenda in agendas for event in agenda.events if event.busy]


def _occasion(event: Event) -> str:
    """Names an event at its present time, so that one that has moved counts as new."""
    return derive_id(event.id, event.essentials()["start"], event.essentials()["end"])[:12]


async def obstacle_to(ctx: Context, offer: Json, start: datetime, holds: list[str]) -> Text | None:
    """Why the picked time can't be booked, if it can't."""
    agenda = await _agenda_at(ctx, offer, start)
    others = [each for each in agenda.events if each.busy and each.id not in holds]
    if start <= ctx.now or any(_occasion(each) not in (offer["clashing"] or ()) for each in others):
        return _TAKEN.format(time=spell(start))
    return _UNCHECKED.format(time=spell(start)) if agenda.warnings() else None


async def hold_times(ctx: Context, offer: Json) -> list[str]:
    """Put an event at each time, and return their ids."""
    opened, holds = await open_named(ctx, "own"), []
    title = ctx.say(_HOLD.format(title=offer["title"]))
    for at, start in enumerate(offer["starts"]):
        with suppress(Failure):  # the pick is checked against the calendar anyway
            hold = replace(meeting_at(offer, start), title=title)
            made = await opened.calendar.create(hold, await operation_of(ctx, f"/hold{at}"))
            holds.append(made.id)
    return holds


async def free_holds(ctx: Context, holds: list[str]) -> None:
    """Delete them, except one that has since been made a meeting."""
    opened = await open_named(ctx, "own")
    for hold in holds:
        if (event := await opened.get(hold)) and not event.attendees:
            await opened.calendar.cancel(event, await operation_of(ctx, "/free"))
