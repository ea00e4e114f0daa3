"""Ends a series before one of its occurrences, and starts another there."""

import asyncio
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import Annotated

from pydantic import BaseModel

from integrations.calendar.events import DAY, Changed, Event, in_zone
from integrations.calendar.rules import day_of, split_rule, starts_of, with_time_of
from integrations.failures import BadInput, Failure, Unconfirmed
from integrations.json_data import Json
from integrations.wording import Text
from tools import Context
from tools.calendar.common import OpenCalendar, open_holding, original_of
from tools.calendar.ends import moved_end
from tools.calendar.existing import GONE, check_unchanged
from tools.calendar.invitations import notify, operation_of
from tools.registry import PINNED

_AHEAD = timedelta(days=366)
_MAX_READ = 5000
_MAX_LEFT_OUT = 40
_NEW = "/following"
_ONLY_ORGANISER = Text(
    "Only its organiser, {organizer}, can end that series. Decline its occurrences, or all of it.",
    "그 반복 일정은 주최자({organizer})만 끝낼 수 있습니다. 회차별로 또는 전체를 거절해 주세요.",
)
_NO_RULE = Text(
    "That series is a list of dates, so change its occurrences one at a time.",
    "날짜를 하나씩 지정한 반복 일정이므로 한 회차씩 바꿔 주세요.",
)
_COPIED = Text(
    "That series is a copy, and its guests would not hear of a split. Change or cancel all of it, "
    "or one occurrence at a time.",
    "복사한 반복 일정이어서 중간에 나누면 참석자에게 알릴 수 없습니다. "
    "전체를 처리하거나 한 회차씩 처리해 주세요.",
)
_RESET = Text("⚠️ Changed separately", "⚠️ 따로 바꾼 회차")
_FOLLOW_AGAIN = Text(
    "{count} of those occurrences, which will follow the series again.",
    "그중 {count}개 회차이며, 다시 반복 일정을 따르게 됩니다.",
)


class Split(BaseModel, frozen=True):
    """Where a series is cut. It is worked out for the card, since the first write changes it."""

    series: str
    day: date
    """The first day that the old series no longer has, on its own clock."""
    rule: str
    """The whole series' rule, before the cut."""
    left_out: list[date] = []
    """The later days whose occurrences were cancelled."""
    changed: int = 0
    """How many later occurrences differ from the series."""


PinnedSplit = Annotated[Split | None, PINNED]


async def split_at(ctx: Context, opened: OpenCalendar, series: Event, occurrence: Event) -> Split:
    if series.organizer:
        raise BadInput(_ONLY_ORGANISER.format(organizer=series.organizer))
    _, original = await original_of(ctx, opened, series)
    if original:
        raise BadInput(_COPIED)
    zone = series.zone or ctx.asker.zone
    day, first = day_of(occurrence.planned or occurrence.start, zone), in_zone(series.start, zone)
    if not series.rrule:
        raise BadInput(_NO_RULE)
    planned = await asyncio.to_thread(starts_of, series.rrule, first, day + _AHEAD)
    if day not in map(day_of, planned):
        raise BadInput(_NO_RULE)
    begins = datetime.combine(day - DAY, time(), ctx.asker.zone)
    listing = await opened.calendar.between(begins, begins + _AHEAD + 32 * DAY, "", _MAX_READ)
    there = {day_of(e.planned or e.start, zone): e for e in listing.events if e.series == series.id}
    later = [each for each in planned if day <= day_of(each)]
    complete = len(listing.events) < _MAX_READ and not (listing.cut_off or listing.unreadable)
    missing = [day_of(each) for each in later if complete and day_of(each) not in there]
    changed = [
        each
        for each in later[1:]
        if (found := there.get(day_of(each)))
        and _occurrence(series, each).differences(replace(found, zone=None))
    ]
    return Split(
        series=opened.prefix + series.id,
        day=day,
        rule=series.rrule,
        left_out=missing[:_MAX_LEFT_OUT],
        changed=len(changed) + len(missing[_MAX_LEFT_OUT:]),
    )


def _occurrence(series: Event, start: date) -> Event:
    return replace(series, start=start, end=moved_end(series.start, series.end, start), rrule=None)


def halves(series: Event, split: Split) -> tuple[Event, Event]:
    """The series up to the cut, and from it on."""
    first = in_zone(series.start, series.zone)
    head, tail = split_rule(split.rule, first, split.day)
    later = _occurrence(series, with_time_of(split.day, first))
    return replace(series, rrule=head), replace(later, rrule=tail)


def split_remark(ctx: Context, split: Split | None) -> dict[Text, str]:
    if split and split.changed:
        return {_RESET: ctx.say(_FOLLOW_AGAIN.format(count=split.changed))}
    return {}


async def series_of(ctx: Context, split: Split) -> tuple[OpenCalendar, Event]:
    opened = await open_holding(ctx, split.series)
    if series := await opened.get(split.series):
        return opened, series
    raise Failure(GONE)


async def split_series(ctx: Context, call: Json, later: Event | None) -> tuple[Event | None, Json]:
    """Start `later`, if there is one, and then end the old series. Run again, it does what is left.

    Give the new series, and who was told.
    """
    split: Split = call["split"]
    opened, series = await series_of(ctx, split)
    head = halves(series, split)[0]
    op, starting = await operation_of(ctx, note=call.get("note")), await operation_of(ctx, _NEW)
    ended = await asyncio.to_thread(_ends_before, series, split.day)
    if not ended:
        check_unchanged(ctx, series, call)
    if later:
        start = in_zone(later.start, later.zone)
        shift = day_of(start) - split.day
        left_out = [with_time_of(day + shift, start) for day in split.left_out]
        later = replace(later, left_out=left_out)
        later = await opened.calendar.create(
            later, starting, with_link=bool(later.link and opened.calendar.makes_links)
        )
        if not await opened.get(later.id):  # an earlier try was rolled back, and its id is spent
            raise Changed
    try:
        if not ended:
            await opened.calendar.update(series, head, op)
    except Failure as failure:
        made = (
            later and not isinstance(failure, Unconfirmed) and await opened.calendar.get(later.id)
        )
        if made:  # or every later occurrence would be there twice
            await opened.calendar.cancel(made, starting)
        raise
    told = await notify(ctx, opened.calendar, op, series.attendees)
    if later:
        told |= await notify(ctx, opened.calendar, starting, later.attendees)
    return later, told


def _ends_before(series: Event, day: date) -> bool:
    """Whether it has ended by that day. Days are compared, as services respell a rule."""
    starts = starts_of(series.rrule or "", in_zone(series.start, series.zone), day)
    return not starts or day_of(starts[-1]) < day


async def rejoin_series(ctx: Context, split: Split, later: str | None) -> None:
    """Undo a split: restore the old series' rule, and cancel the new series."""
    opened, series = await series_of(ctx, split)
    op, ending = await operation_of(ctx, "/undo"), await operation_of(ctx, f"/undo{_NEW}")
    if await asyncio.to_thread(_ends_before, series, split.day):
        await opened.calendar.update(series, replace(series, rrule=split.rule), op)
    if later and (made := await opened.get(later)):
        await opened.calendar.cancel(made, ending)
    for each in (op, ending):
        await notify(ctx, opened.calendar, each, [])
