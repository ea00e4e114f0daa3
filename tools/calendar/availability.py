"""Finds out when people are busy or away from work. Of anyone's events, only the times are used."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from integrations.calendar.events import Span
from integrations.failures import BadInput
from integrations.mail.message import parse_address
from integrations.wording import Text
from tools import Context
from tools.calendar.agenda import read_agenda, unless_down
from tools.calendar.free_time import gaps, working
from tools.context import Person, PersonId

_MAX_EVENTS = 5000
_TIMEOUT_SECONDS = 10
_WHO = Text(
    "I can't tell who “{name}” is. Mention them, or give their address.",
    "“{name}”이(가) 누구인지 알 수 없습니다. 멘션하거나 이메일 주소를 알려 주세요.",
)


@dataclass
class Guest:
    """Someone whose time is asked about, and what is known of it."""

    name: str
    address: str | None
    person: Person | None
    """None for someone outside the team."""
    busy: list[Span] = field(default_factory=list)
    away: list[Span] = field(default_factory=list)
    """The part of `busy` in which they are out of office."""
    off: list[Span] = field(default_factory=list)
    """When they aren't at work, if their zone is known."""
    seen: bool = False
    """A calendar that they use has been read."""
    built_in: bool = False
    """Only their built-in calendar has been read."""
    partial: bool = False
    """Some of their events couldn't be read."""
    team_unseen: bool = False
    complete: bool = False
    """Their own linked calendar has answered."""


async def guests_named(ctx: Context, named: list[str]) -> list[Guest]:
    """The asker or whom they act for, and then each person named, once."""
    host = ctx.owner or ctx.asker
    guests: dict[str, Guest] = {host.id: Guest(host.name, host.email, host)}
    texts = [each.strip() for text in named for each in _split_names(ctx, text) if each.strip()]
    for guest in await asyncio.gather(*(guest_named(ctx, text) for text in texts)):
        guests.setdefault(guest.person.id if guest.person else guest.name.lower(), guest)
    return list(guests.values())


def _split_names(ctx: Context, text: str) -> Sequence[str]:
    return PersonId.all_in(text, ctx.asker.platform) or (
        re.split("[,;]", text) if text.count("@") > 1 else [text]
    )


async def guest_named(ctx: Context, text: str) -> Guest:
    words = text.removeprefix("@")
    if "@" in words:
        address = parse_address(words).addr_spec
        mine = address.lower() in ctx.asker.own_addresses
        person = ctx.asker if mine else await ctx.directory.with_address(address)
        return Guest(person.name if person else address, address, person)
    found = [ctx.mentioned[text]] if text in ctx.mentioned else await ctx.directory.named(words)
    if len(found) != 1:
        raise BadInput(_WHO.format(name=text[:100]))
    return Guest(found[0].name, found[0].email, found[0])


async def look_up_busy(
    ctx: Context, guests: Sequence[Guest], start: datetime, end: datetime
) -> None:
    """Fill in each guest's times, from their own calendar or else from the asker's service."""
    readings = (_read_own_calendar(ctx, each, start, end) for each in guests)
    await asyncio.gather(*(unless_down(each, _TIMEOUT_SECONDS) for each in readings))
    for each in guests:
        if each.person and each.person.zone_known:  # a country's holidays take a while to load
            each.off = gaps(await asyncio.to_thread(working, each.person, start, end), start, end)
    others = (each for each in guests if each.person != ctx.asker and not each.complete)
    rest = {each.address: each for each in others if each.address}

    async def look_up() -> dict[str, list[Span]]:
        return await (await ctx.accounts.calendar(ctx.asker)).busy_of(list(rest), start, end)

    seen = await unless_down(look_up(), _TIMEOUT_SECONDS) if rest else None
    for address, spans in (seen or {}).items():
        guest = rest[address]
        guest.busy, guest.seen, guest.built_in = guest.busy + spans, True, False


async def _read_own_calendar(ctx: Context, guest: Guest, start: datetime, end: datetime) -> None:
    if guest.person is None:
        return
    person, zone = guest.person, guest.person.zone
    agenda = await read_agenda(ctx.accounts, person, start.astimezone(zone), end, "", _MAX_EVENTS)
    guest.busy += [
        event.span(zone) for event in agenda.events if event.busy or event.kind == "out_of_office"
    ]
    guest.away = [event.span(zone) for event in agenda.events if event.kind == "out_of_office"]
    guest.built_in, guest.team_unseen = not agenda.linked, agenda.team_unseen
    guest.partial = bool(agenda.unreadable or agenda.cut_off or len(agenda.events) >= _MAX_EVENTS)
    guest.seen = agenda.linked or await (await ctx.accounts.calendar(person)).in_use()
    guest.complete = agenda.linked and not guest.partial
