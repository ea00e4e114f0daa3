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
from tools.calendar.free_time import best_slots, gaps, least_bad, overlaps_any
from tools.examples import calendar as examples
from tools.examples.finders import LENGTHS
from tools.examples.markup import PEOPLE
from tools.when.spelling import spell

_MAX_SLOTS = 5
_MAX_COMPROMISES = 3
_MAX_SPAN = timedelta(days=62)  # Microsoft's limit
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
_LEAST_BAD = Text("The least bad times:", "그나마 나은 시간입니다:")
_COSTS = {
    "would_move": Text("{names} would have to move something", "{names} 님이 일정을 옮겨야 합니다"),
    "outside_hours": Text("outside the hours of {names}", "{names} 님의 근무 시간이 아닙니다"),
}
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
    guests = await guests_named(ctx, people)
    await look_up_busy(ctx, guests, first, last)
    off = [span for each in guests for span in each.off]
    busy = [span for each in guests for span in each.busy]
    zone = ctx.asker.zone
    best = best_slots(gaps(off + busy, first, last), length, zone, _MAX_SLOTS)
    slots = [(a.astimezone(zone), b.astimezone(zone)) for a, b in best]

    unseen = [each.name for each in guests if not each.seen]
    caveats = {
        _UNSEEN: unseen,
        _PARTIAL: [each.name for each in guests if each.partial],
        _BUILT_IN: [each.name for each in guests[1:] if each.built_in],
        _NO_HOURS: [each.name for each in guests if not (each.person and each.person.zone_known)],
        _NO_ADDRESS: [each.name for each in guests[1:] if not each.address],
    }
    notes = [
        ctx.say(text.format(names=", ".join(names))) for text, names in caveats.items() if names
    ]
    if guests[0].built_in:
        notes.append(ctx.say(built_in_note(ctx.asker)))
    if any(each.team_unseen for each in guests):
        notes.append(ctx.say(TEAM_UNSEEN))
    invited = [each.address for each in guests[1:] if each.address]
    meeting = {"title": title or ctx.say(_MEETING), "attendees": invited}
    found: Json = {"slots": [{"start": a.isoformat(), "end": b.isoformat()} for a, b in slots]}
    question = [ctx.say(_PICK.format(minutes=minutes, zone=zone))]
    if not slots:
        shared = best_slots(gaps(off, first, last), length, zone, 1)
        taken = [(each.busy, each.off) for each in guests]
        best = await asyncio.to_thread(least_bad, taken, first, last, length, _MAX_COMPROMISES)
        slots = [(a.astimezone(zone), b.astimezone(zone)) for a, b in best]
        found["least_bad"] = [_compromise(guests, span) for span in slots]
        lines = [
            f"{_label(ctx, *span)}: {_cost(ctx, c)}"
            for span, c in zip(slots, found["least_bad"], strict=True)
        ]
        why = ctx.say(_ALL_TAKEN if shared else _NO_OVERLAP)
        heading = f"{why} {ctx.say(_LEAST_BAD)}" if lines else why
        notes.insert(0, "\n".join([heading, *lines, ""]))
        question = []
    if slots:
        calls = {_label(ctx, a, b): meeting | {"start": a, "end": b} for a, b in slots}
        await ctx.chat.show_choices(" ".join([*question, *notes]).strip(), "create_event", calls)
    details = {"unseen": unseen, "note": " ".join(notes).strip()}
    return found | {name: value for name, value in details.items() if value}


def _compromise(guests: Sequence[Guest], span: Span) -> Json:
    names = {
        "would_move": [each.name for each in guests if overlaps_any(each.busy, span)],
        "outside_hours": [each.name for each in guests if overlaps_any(each.off, span)],
    }
    times = {"start": span[0].isoformat(), "end": span[1].isoformat()}
    return times | {cost: who for cost, who in names.items() if who}


def _cost(ctx: Context, compromise: Json) -> str:
    said = (
        text.format(names=", ".join(compromise[key]))
        for key, text in _COSTS.items()
        if key in compromise
    )
    return "; ".join(map(ctx.say, said))


def _label(ctx: Context, start: datetime, end: datetime) -> str:
    return f"{ctx.say(spell(start.date()))} {start:%H:%M}–{end:%H:%M}"
