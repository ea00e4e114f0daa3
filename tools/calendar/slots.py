"""Finding a time that suits everyone. Of anyone's events, only the times are used."""

import asyncio
import re
from collections.abc import Awaitable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Annotated, TypeVar

from pydantic import BeforeValidator, Field

from integrations.calendar.events import Span
from integrations.failures import BadInput, Failure
from integrations.json_data import Json
from integrations.mail.message import parse_address
from integrations.wording import Language, Text
from tools import Context, Effect, tool
from tools.arguments import Line, MomentOrSpan, as_list, check_recipients
from tools.calendar.agenda import TEAM_UNSEEN, built_in_note, read_agenda
from tools.calendar.common import window
from tools.calendar.free_time import best_slots, gaps, working
from tools.context import Person, PersonId
from tools.examples import calendar as examples
from tools.examples.finders import LENGTHS
from tools.examples.markup import PEOPLE
from tools.when.spelling import spell

T = TypeVar("T")

_MAX_SLOTS = 5
_MAX_EVENTS = 5000
_MAX_SPAN = timedelta(days=62)  # Microsoft's limit
_SECONDS = 10
_MEETING = Text("Meeting", "회의")
_PICK = Text(
    "Pick a time for {minutes} minutes ({zone}).", "{minutes}분 회의 시간을 골라 주세요({zone})."
)
_UNSEEN = Text(
    "I couldn't see the calendar of {names}, who may be busy then.",
    "{names}의 캘린더는 볼 수 없어, 그 시간에 다른 일정이 있을 수 있습니다.",
)
_PARTIAL = Text(
    "I couldn't read every event of {names}, who may be busy then.",
    "{names}의 일정 일부를 읽지 못해, 그 시간에 다른 일정이 있을 수 있습니다.",
)
_BUILT_IN = Text(
    "For {names} I have only the built-in calendar, until they link their own with /nod connect.",
    "{names}의 일정은 /nod connect로 캘린더를 연결하기 전까지 내장 캘린더만 볼 수 있습니다.",
)
_NO_HOURS = Text("I don't know the time zone of {names}.", "{names}의 시간대는 알 수 없습니다.")
_NO_ADDRESS = Text(
    "I have no address to invite {names} at.", "{names}의 이메일 주소를 몰라 초대할 수 없습니다."
)
_NO_OVERLAP = Text(
    "Their working hours and public holidays leave no such time in common in that span.",
    "그 기간에는 공휴일을 빼면 모두의 근무 시간이 그만큼 겹치는 때가 없습니다.",
)
_ALL_TAKEN = Text(
    "Someone is busy at every such time. Try a longer span, or a shorter meeting.",
    "가능한 시간마다 일정이 있는 사람이 있습니다. 기간을 늘리거나 회의 시간을 줄여 보세요.",
)
_BAD_SPAN = Text(
    "Give a span that is still to come, of less than 62 days.",
    "아직 지나지 않은 기간을 62일 미만으로 알려 주세요.",
)
_WHO = Text(
    "I can't tell who “{name}” is. Mention them, or give their address.",
    "“{name}”이(가) 누구인지 알 수 없습니다. 멘션하거나 이메일 주소를 알려 주세요.",
)
_FOUND = Text("Pick a time, and I'll book it.", "시간을 고르시면 예약하겠습니다.")


@dataclass
class _Guest:
    name: str
    address: str | None
    person: Person | None
    """None for someone outside the team."""
    busy: list[Span] = field(default_factory=list)
    seen: bool = False
    """A calendar that they use has been read."""
    built_in: bool = False
    """Only their built-in calendar has been read."""
    partial: bool = False
    """Some of their events couldn't be read."""
    team_unseen: bool = False
    settled: bool = False
    """Their own linked calendar has answered."""


def _show(language: Language, _: Json, found: Json) -> str:
    """The buttons' own message has the times and the notes."""
    return _FOUND[language] if found["slots"] else str(found["note"])


@tool(category="calendar", effect=Effect.READ, examples=examples.FREE, show=_show)
async def find_free_slots(
    ctx: Context,
    people: Annotated[
        list[str], BeforeValidator(as_list), "Addresses or ids, besides the asker", PEOPLE
    ],
    start: Annotated[MomentOrSpan, "ISO date or time, or a span such as next week"],
    end: Annotated[MomentOrSpan | None, "Exclusive; else all of that day or span"] = None,
    minutes: Annotated[int, Field(ge=5, le=1440), LENGTHS] = 30,
    title: Line | None = None,
) -> Json:
    """Find times when all are free and at work. The asker gets buttons that book one."""
    first, last = (each.astimezone(UTC) for each in window(ctx, start, end))
    first, length = max(first, ctx.now.astimezone(UTC)), timedelta(minutes=minutes)
    if not first < last < first + _MAX_SPAN:
        raise BadInput(_BAD_SPAN)
    check_recipients(ctx, people)
    guests = await _guests(ctx, people)
    await _look(ctx, guests, first, last)

    members = [each.person for each in guests if each.person and each.person.zone_known]
    # In a thread, since a country's holidays take a while to load.
    hours = await asyncio.to_thread(lambda: [working(each, first, last) for each in members])
    off = [span for each in hours for span in gaps(each, first, last)]
    busy = [span for each in guests for span in each.busy]
    zone = ctx.asker.zone
    best = best_slots(gaps(off + busy, first, last), length, zone, _MAX_SLOTS)
    slots = [(a.astimezone(zone), b.astimezone(zone)) for a, b in best]

    unseen = [each.name for each in guests if not each.seen]
    caveats = {
        _UNSEEN: unseen,
        _PARTIAL: [each.name for each in guests if each.partial],
        _BUILT_IN: [each.name for each in guests[1:] if each.built_in],
        _NO_HOURS: [each.name for each in guests if each.person not in members],
        _NO_ADDRESS: [each.name for each in guests[1:] if not each.address],
    }
    notes = [
        ctx.say(text.format(names=", ".join(names))) for text, names in caveats.items() if names
    ]
    notes += [ctx.say(built_in_note(ctx.asker))] if guests[0].built_in else []
    notes += [ctx.say(TEAM_UNSEEN)] if any(each.team_unseen for each in guests) else []
    if slots:
        invited = [each.address for each in guests[1:] if each.address]
        meeting = {"title": title or ctx.say(_MEETING), "attendees": invited}
        calls = {_label(ctx, a, b): meeting | {"start": a, "end": b} for a, b in slots}
        question = ctx.say(_PICK.format(minutes=minutes, zone=zone))
        await ctx.chat.offer(" ".join([question, *notes]), "create_event", calls)
    else:
        shared = best_slots(gaps(off, first, last), length, zone, 1)
        notes.insert(0, ctx.say(_ALL_TAKEN if shared else _NO_OVERLAP))
    found: Json = {"slots": [{"start": a.isoformat(), "end": b.isoformat()} for a, b in slots]}
    return found | {k: v for k, v in {"unseen": unseen, "note": " ".join(notes)}.items() if v}


async def _guests(ctx: Context, named: list[str]) -> list[_Guest]:
    """The asker comes first, and nobody twice."""
    guests: dict[str, _Guest] = {ctx.asker.id: _Guest(ctx.asker.name, ctx.asker.email, ctx.asker)}
    texts = [each.strip() for text in named for each in _parted(ctx, text) if each.strip()]
    for guest in await asyncio.gather(*(_guest(ctx, text) for text in texts)):
        guests.setdefault(guest.person.id if guest.person else guest.name.lower(), guest)
    return list(guests.values())


def _parted(ctx: Context, text: str) -> Sequence[str]:
    return PersonId.all_in(text, ctx.asker.platform) or (
        re.split("[,;]", text) if text.count("@") > 1 else [text]
    )


async def _guest(ctx: Context, text: str) -> _Guest:
    words = text.removeprefix("@")
    if "@" in words:
        address = parse_address(words).addr_spec
        mine = address.lower() in ctx.asker.own_addresses
        person = ctx.asker if mine else await ctx.directory.with_address(address)
        return _Guest(person.name if person else address, address, person)
    found = [ctx.mentioned[text]] if text in ctx.mentioned else await ctx.directory.named(words)
    if len(found) != 1:
        raise BadInput(_WHO.format(name=text[:100]))
    return _Guest(found[0].name, found[0].email, found[0])


async def _look(ctx: Context, guests: list[_Guest], start: datetime, end: datetime) -> None:
    """In each one's own calendar, and for those who have linked none, at the asker's service."""
    await asyncio.gather(*(_patiently(_look_in_own(ctx, each, start, end)) for each in guests))
    rest = {each.address: each for each in guests[1:] if each.address and not each.settled}

    async def look_up() -> dict[str, list[Span]]:
        return await (await ctx.accounts.calendar(ctx.asker)).busy_of(list(rest), start, end)

    seen = await _patiently(look_up()) if rest else None
    for address, spans in (seen or {}).items():
        guest = rest[address]
        guest.busy, guest.seen, guest.built_in = guest.busy + spans, True, False


async def _look_in_own(ctx: Context, guest: _Guest, start: datetime, end: datetime) -> None:
    if guest.person is None:
        return
    person, zone = guest.person, guest.person.zone
    agenda = await read_agenda(ctx.accounts, person, start.astimezone(zone), end, "", _MAX_EVENTS)
    guest.busy += [event.span(zone) for event in agenda.events if event.busy]
    guest.built_in, guest.team_unseen = not agenda.linked, agenda.team_unseen
    guest.partial = bool(agenda.unreadable or agenda.cut_off or len(agenda.events) >= _MAX_EVENTS)
    guest.seen = agenda.linked or await (await ctx.accounts.calendar(person)).in_use()
    guest.settled = agenda.linked and not guest.partial


async def _patiently(look: Awaitable[T]) -> T | None:
    """Why someone's calendar can't be read is their own business."""
    try:
        async with asyncio.timeout(_SECONDS):
            return await look
    except (Failure, TimeoutError):
        return None


def _label(ctx: Context, start: datetime, end: datetime) -> str:
    return f"{ctx.say(spell(start.date()))} {start:%H:%M}–{end:%H:%M}"
