"""The warning on a card that its time is already taken."""

import asyncio
from datetime import UTC, datetime, timedelta

from integrations.calendar.events import Event, Span, in_zone, instant
from integrations.calendar.rules import starts_of
from integrations.failures import Failure
from integrations.wording import Text
from tools import Context
from tools.calendar.agenda import read_agenda, warnings_about
from tools.calendar.common import TEAM, OpenCalendar
from tools.calendar.delegation import as_seen
from tools.when.spelling import spell

_AHEAD = timedelta(weeks=8)
_TIMEOUT_SECONDS = 8
_MAX_READ = 2000
_MAX_SHOWN = 3
_CLASH = Text("⚠️ Clashes with", "⚠️ 겹치는 일정")
UNCHECKED = Text("⚠️ Clashes not checked", "⚠️ 겹치는 일정 확인 못 함")
_BUSY = Text("busy", "다른 일정 있음")
_ON_THIS_CARD = Text("{event}, which this card changes", "{event} (이 카드에서 함께 바꿉니다)")
_MORE = Text("and {count} more", "외 {count}건")
_TOO_MANY = Text("There are too many events to check all.", "일정이 너무 많아 일부만 확인했습니다.")
_SLOW = Text("The calendar took too long to answer.", "캘린더의 응답이 너무 늦습니다.")


async def clashes(ctx: Context, opened: OpenCalendar, event: Event) -> dict[Text, str]:
    """A card's remarks on what else is at the event's time, and on what couldn't be checked."""
    zone = ctx.asker.zone
    spans = [(a.astimezone(zone), b) for a, b in await asyncio.to_thread(coming_spans, ctx, event)]
    if not spans:
        return {}
    try:
        async with asyncio.timeout(_TIMEOUT_SECONDS):
            near, warnings = await _near(ctx, opened, spans[0][0], spans[-1][1])
    except (Failure, TimeoutError) as error:
        return {UNCHECKED: ctx.say(error.text if isinstance(error, Failure) else _SLOW)}
    if len(near) >= _MAX_READ:
        warnings.append(_TOO_MANY)
    unchecked = {UNCHECKED: " ".join(map(ctx.say, warnings))} if warnings else {}
    itself = event.id if opened.prefix == TEAM else opened.prefix + event.id
    others = [each for each in near if each.busy and itself not in (each.id, each.series)]
    found = await asyncio.to_thread(_overlapping, others, spans)
    if not found:
        return unchecked
    if not ctx.chat.private:
        return {_CLASH: ctx.say(_BUSY)} | unchecked
    lines = [event_line(ctx, as_seen(ctx, each)) for each in found[:_MAX_SHOWN]]
    if len(found) > _MAX_SHOWN:
        lines.append(ctx.say(_MORE.format(count=len(found) - _MAX_SHOWN)))
    return {_CLASH: "; ".join(lines)} | unchecked


async def _near(
    ctx: Context, opened: OpenCalendar, start: datetime, end: datetime
) -> tuple[list[Event], list[Text]]:
    if opened.prefix == TEAM:
        listing = await opened.calendar.between(start, end, "", _MAX_READ)
        return listing.events, warnings_about(listing)
    agenda = await read_agenda(ctx.accounts, ctx.calendar_owner, start, end, "", _MAX_READ)
    return agenda.events, agenda.warnings()


def _overlapping(events: list[Event], spans: list[Span]) -> list[Event]:
    return [each for each in events if any(each.overlaps(*span) for span in spans)]


def coming_spans(ctx: Context, event: Event) -> list[Span]:
    """The event's span or, for a series, those of its occurrences in the coming weeks."""
    zone = ctx.asker.zone
    first, last = event.span(zone)
    if not event.rrule:
        return [(first, last)]
    since = max(first, ctx.now.astimezone(UTC))
    planned = starts_of(
        event.rrule, in_zone(event.start, event.zone or zone), (since + _AHEAD).date()
    )
    starts = sorted(instant(each, zone) for each in {*planned, *event.added} - {*event.left_out})
    return [(at, at + (last - first)) for at in starts if since <= at < since + _AHEAD][:_MAX_READ]


def event_line(ctx: Context, event: Event) -> str:
    """An event's title and start, and whether the same card changes it."""
    line = f"{' '.join(event.title.split())[:100]}, {ctx.say(spell(event.start))}"
    return ctx.say(_ON_THIS_CARD.format(event=line)) if event.id in ctx.changing else line
