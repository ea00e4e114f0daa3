"""Finding a time that suits everyone."""

import asyncio
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Annotated

from pydantic import BeforeValidator, Field

from integrations.calendar.events import Span
from integrations.failures import BadInput
from integrations.json_data import Json
from integrations.wording import Language, Text
from tools import Context, Effect, tool
from tools.arguments import Line, MomentOrSpan, as_list, check_recipients
from tools.calendar.agenda import TEAM_UNSEEN, built_in_note
from tools.calendar.availability import Guest, guests_named, look_up_busy
from tools.calendar.common import window
from tools.calendar.delegation import Owner, acting_for
from tools.calendar.free_time import best_slots, gaps, least_bad, overlaps_any
from tools.examples import calendar as examples
from tools.examples.finders import LENGTHS
from tools.examples.markup import PEOPLE
from tools.when.spelling import spell_range

_MAX_SLOTS = 5
_MAX_COMPROMISES = 3
_MAX_SPAN_WITH_BUSY = timedelta(days=1, hours=1)
_MAX_SPAN = timedelta(days=62)  # Microsoft's limit
_MEETING = Text("Meeting", "회의")
_PICK = Text(
    "Pick a time for {minutes} minutes ({zone}).", "{minutes}분 회의 시간을 골라 주세요({zone})."
)
_UNSEEN = Text(
    "I couldn't see the calendar of {names}, who may be busy then.",
    "{names} 님의 캘린더는 볼 수 없어, 그 시간에 다른 일정이 있을 수 있습니다.",
)
_PARTIAL = Text(
    "I couldn't read every event of {names}, who may be busy then.",
    "{names} 님의 일정 일부를 읽지 못해, 그 시간에 다른 일정이 있을 수 있습니다.",
)
_BUILT_IN = Text(
    "For {names} I have only the built-in calendar, until they link their own with /nod connect.",
    "{names} 님의 일정은 /nod connect로 캘린더를 연결하기 전까지 내장 캘린더만 볼 수 있습니다.",
)
_NO_HOURS = Text("I don't know the time zone of {names}.", "{names}의 시간대는 알 수 없습니다.")
_NO_ADDRESS = Text(
    "I have no address to invite {names} at.", "{names} 님의 이메일 주소를 몰라 초대할 수 없습니다."
)
_AWAY = Text("{names}: out of office in that span.", "{names} 님은 그 기간에 부재중입니다.")
_NO_OVERLAP = Text(
    "Their working hours don't overlap for that long in that span, public holidays aside.",
    "그 기간에는 공휴일을 빼면 모두의 근무 시간이 그만큼 겹치지 않습니다.",
)
_ALL_TAKEN = Text(
    "Someone is busy at every such time. Try a longer span, or a shorter meeting.",
    "가능한 시간마다 일정이 있는 사람이 있습니다. 기간을 늘리거나 회의 시간을 줄여 보세요.",
)
_LEAST_BAD = Text("The least bad times:", "그나마 나은 시간입니다:")
_WOULD_MOVE = Text("{names} would have to move something", "{names} 님이 일정을 옮겨야 합니다")
_OFF_HOURS = Text("outside the hours of {names}", "{names} 님의 근무 시간이 아닙니다")
_THEIR_TIME = Text("{times} for them", "현지 {times}")
_SHOWN = "The asker has these times and the note above your answer, with buttons. Repeat neither."
_BAD_SPAN = Text(
    "Give a span that is still to come, of less than 62 days.",
    "아직 지나지 않은 기간을 62일 미만으로 알려 주세요.",
)
_FOUND = Text("Pick a time, and I'll book it.", "시간을 고르시면 예약하겠습니다.")


def _show(language: Language, _: Json, found: Json) -> str:
    """The buttons' own message has the times and the notes."""
    return _FOUND[language] if found["slots"] or found["least_bad"] else str(found["note"])


@tool(category="calendar", effect=Effect.READ, examples=examples.FREE, show=_show)
async def find_free_slots(
    ctx: Context,
    people: Annotated[
        list[str], BeforeValidator(as_list), "Names or addresses, besides the asker", PEOPLE
    ],
    start: Annotated[MomentOrSpan, "ISO date or time, or a span such as next week"],
    end: Annotated[MomentOrSpan | None, "Exclusive; else all of that day or span"] = None,
    minutes: Annotated[int, Field(ge=5, le=1440), LENGTHS] = 30,
    title: Line | None = None,
    owner: Annotated[Owner, "Whose meeting, in place of the asker, for their delegate"] = None,
    buttons: Annotated[bool, "False unless the asker is to pick one and book it"] = True,
) -> Json:
    """Find times when all are free and at work, with their zones, and for one day their busy \
times."""
    ctx = await acting_for(ctx, owner)
    first, last = (each.astimezone(UTC) for each in window(ctx, start, end))
    first, length = max(first, ctx.now.astimezone(UTC)), timedelta(minutes=minutes)
    if not first < last < first + _MAX_SPAN:
        raise BadInput(_BAD_SPAN)
    check_recipients(ctx, people)
    guests = await guests_named(ctx, people)
    await look_up_busy(ctx, guests, first, last)
    taken = [span for each in guests for span in (*each.off, *each.busy)]
    slots = best_slots(gaps(taken, first, last), length, ctx.asker.zone, _MAX_SLOTS)
    found: Json = {"slots": [_times(ctx, span) for span in slots]}
    heading, explanation = ctx.say(_PICK.format(minutes=minutes, zone=ctx.asker.zone)), ""
    if not slots:
        slots, explanation = await _compromises(ctx, guests, first, last, length)
        found["least_bad"] = [_times(ctx, span) | _costs(guests, span) for span in slots]
    caveats = " ".join(map(ctx.say, _caveats(ctx, guests)))
    if slots and buttons:
        meeting = {
            "title": title or ctx.say(_MEETING),
            "attendees": [each.address for each in guests[1:] if each.address],
        } | ({"owner": ctx.owner.id} if ctx.owner else {})
        local = (_local(ctx, span) for span in slots)
        calls = {ctx.say(spell_range(a, b)): meeting | {"start": a, "end": b} for a, b in local}
        question = f"{explanation or heading}\n{caveats}".strip()
        await ctx.chat.show_choices(question, "create_event", calls)
        found["shown"] = _SHOWN
    details = {
        "people": [_about(ctx, each, first, last) for each in guests],
        "unseen": [each.name for each in guests if not each.seen],
        "note": f"{explanation}\n{caveats}".strip(),
    }
    return found | {name: value for name, value in details.items() if value}


def _caveats(ctx: Context, guests: Sequence[Guest]) -> list[Text]:
    """What couldn't be found out about the people, the first of whom is the host."""
    host, others = guests[0], guests[1:]
    named = {
        _UNSEEN: [each for each in guests if not each.seen],
        _PARTIAL: [each for each in guests if each.partial],
        _BUILT_IN: [each for each in (guests if ctx.owner else others) if each.built_in],
        _NO_HOURS: [each for each in guests if not (each.person and each.person.zone_known)],
        _NO_ADDRESS: [each for each in others if not each.address],
    }
    caveats = [text.format(names=_names(who)) for text, who in named.items() if who]
    if host.built_in and not ctx.owner:
        caveats.append(built_in_note(ctx.asker))
    if any(each.team_unseen for each in guests):
        caveats.append(TEAM_UNSEEN)
    return caveats


async def _compromises(
    ctx: Context, guests: Sequence[Guest], first: datetime, last: datetime, length: timedelta
) -> tuple[list[Span], str]:
    """The least bad times at which nobody is out of office, and what is wrong with each."""
    off = [span for each in guests for span in each.off]
    away = [span for each in guests for span in each.away]
    taken = [(each.busy, each.off) for each in guests]
    spans = await asyncio.to_thread(least_bad, taken, first, last, length, _MAX_COMPROMISES, away)
    share_hours = best_slots(gaps(off, first, last), length, ctx.asker.zone, 1)
    reasons = [_ALL_TAKEN if share_hours else _NO_OVERLAP]
    if absent := [each for each in guests if each.away]:
        reasons.insert(0, _AWAY.format(names=_names(absent)))
    if spans:
        reasons.append(_LEAST_BAD)
    lines = [_compromise_line(ctx, guests, span) for span in spans]
    return spans, "\n".join([" ".join(map(ctx.say, reasons)), *lines])


def _costs(guests: Sequence[Guest], span: Span) -> Json:
    names = {
        "would_move": [each.name for each in guests if overlaps_any(each.busy, span)],
        "outside_hours": [each.name for each in guests if overlaps_any(each.off, span)],
    }
    return {cost: who for cost, who in names.items() if who}


def _compromise_line(ctx: Context, guests: Sequence[Guest], span: Span) -> str:
    costs = []
    if busy := [each for each in guests if overlaps_any(each.busy, span)]:
        costs.append(ctx.say(_WOULD_MOVE.format(names=_names(busy))))
    if off := [each for each in guests if overlaps_any(each.off, span)]:
        clocks = (f"{span[0].astimezone(each.person.zone):%H:%M}" for each in off if each.person)
        their_time = ctx.say(_THEIR_TIME.format(times=", ".join(clocks)))
        costs.append(f"{ctx.say(_OFF_HOURS.format(names=_names(off)))} ({their_time})")
    return f"{ctx.say(spell_range(*_local(ctx, span)))}: {'; '.join(costs)}"


def _about(ctx: Context, guest: Guest, first: datetime, last: datetime) -> Json:
    about: Json = {"name": guest.name} | ({"address": guest.address} if guest.address else {})
    if guest.person and guest.person.zone_known:
        about["zone"] = guest.person.zone.key
    if guest.seen and last - first <= _MAX_SPAN_WITH_BUSY:
        # Joined, so that they tell nothing of how many events there are.
        busy = gaps(gaps(guest.busy, first, last), first, last)
        about["busy"] = [_times(ctx, span) for span in busy]
    return about


def _names(guests: Sequence[Guest]) -> str:
    return ", ".join(each.name for each in guests)


def _local(ctx: Context, span: Span) -> Span:
    return span[0].astimezone(ctx.asker.zone), span[1].astimezone(ctx.asker.zone)


def _times(ctx: Context, span: Span) -> Json:
    start, end = _local(ctx, span)
    return {"start": start.isoformat(), "end": end.isoformat()}
