"""An event's guests: their roles, and what a card says of their time."""

import asyncio
from dataclasses import replace
from datetime import datetime
from typing import Annotated

from integrations.calendar.events import Event, Role
from integrations.json_data import Json
from integrations.wording import Text
from tools import Context
from tools.arguments import Addresses
from tools.calendar.availability import Guest, look_up_busy
from tools.calendar.clashes import coming_spans
from tools.calendar.common import named_zone
from tools.calendar.free_time import gaps, overlaps_any
from tools.when.spelling import spell

OptionalGuests = Annotated[Addresses | None, Text("Optional", "선택 참석자"), "Optional guests"]
Rooms = Annotated[Addresses | None, Text("Rooms", "회의실"), "Their addresses"]

_MAX_LOOKED_UP = 20
_BUSY = Text("⚠️ Busy then", "⚠️ 그 시간에 바쁜 참석자")
_OFF = Text("⚠️ Outside the working hours of", "⚠️ 근무 시간이 아닌 참석자")
_ELSEWHERE = Text("In other zones", "다른 시간대")


def with_guests_given(event: Event, given: Json) -> Event:
    """The event with each given list of guests in place of its own. The other lists stay."""
    people, optional, rooms = (given.get(name) for name in ("attendees", "optional", "rooms"))
    if people is None:
        people = [each for each in event.attendees if each not in event.having("room")]
    if optional is None:
        staying = {each.lower() for each in people}
        optional = [each for each in event.having("optional") if each.lower() in staying]
    if rooms is None:
        rooms = event.having("room")
    roles: dict[str, Role] = {each.lower(): "optional" for each in optional}
    roles |= {each.lower(): "room" for each in rooms}
    everyone = {each.lower(): each for each in (*people, *optional, *rooms)}
    return replace(event, attendees=list(everyone.values()), roles=roles)


async def guest_remarks(ctx: Context, new: Event, old: Event | None = None) -> dict[Text, str]:
    """A card's remarks on which guests aren't free, without the reason, and on their local time."""
    moved = old is None or bool(old.differences(new) & {"start", "end"})
    skipped = set(ctx.calendar_owner.own_addresses)
    if old and not moved:
        skipped.update(map(str.lower, old.attendees))
    addresses = [each for each in new.attendees if each.lower() not in skipped][:_MAX_LOOKED_UP]
    members = await asyncio.gather(*map(ctx.directory.with_address, addresses))
    guests = [Guest(p.name if p else a, a, p) for a, p in zip(addresses, members, strict=True)]
    busy, off = await _unavailable(ctx, guests, new, old) if guests else ([], [])
    lines = {
        _BUSY: ", ".join(busy),
        _OFF: ", ".join(off),
        _ELSEWHERE: _elsewhere(ctx, new, guests) if moved else "",
    }
    return {label: text for label, text in lines.items() if text}


async def _unavailable(
    ctx: Context, guests: list[Guest], new: Event, old: Event | None
) -> tuple[list[str], list[str]]:
    """The names of those who have something else then, and of those who aren't at work."""
    spans = await asyncio.to_thread(coming_spans, ctx, new)
    if not spans or spans[-1][1] <= ctx.now:
        return [], []
    await look_up_busy(ctx, guests, spans[0][0], spans[-1][1])
    # Those who are invited already are busy with the meeting itself.
    own_time = await asyncio.to_thread(coming_spans, ctx, old) if old else []
    fresh = [part for span in spans for part in gaps(own_time, *span)]
    invited = {each.lower() for each in old.attendees} if old else set()

    def is_busy(guest: Guest) -> bool:
        wanted = fresh if (guest.address or "").lower() in invited else spans
        return any(overlaps_any(guest.busy, each) for each in wanted)

    def is_off(guest: Guest) -> bool:
        return isinstance(new.start, datetime) and any(overlaps_any(guest.off, s) for s in spans)

    return [g.name for g in guests if is_busy(g)], [g.name for g in guests if is_off(g)]


def _elsewhere(ctx: Context, event: Event, guests: list[Guest]) -> str:
    if not isinstance(event.start, datetime):
        return ""
    here = event.start.astimezone(ctx.asker.zone)
    names: dict[str, list[str]] = {}
    if named_zone(replace(event, start=here)):
        names[ctx.say(spell(here.astimezone(event.zone)))] = []
    for person in (each.person for each in guests if each.person and each.person.zone_known):
        if (there := here.astimezone(person.zone)).utcoffset() != here.utcoffset():
            names.setdefault(ctx.say(spell(there)), []).append(person.name)
    return "; ".join(f"{time} · {', '.join(who)}" if who else time for time, who in names.items())
