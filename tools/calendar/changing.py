"""Changing an event, one occurrence, or a series."""

from dataclasses import replace
from datetime import UTC, date, datetime
from typing import Annotated

from integrations.calendar.events import Event, in_zone, instant
from integrations.calendar.rules import day_of, moved_rule
from integrations.failures import BadInput
from integrations.json_data import Json
from integrations.wording import Text
from tools import Context, Effect, tool
from tools.arguments import Addresses, Line, LongText, Moment, check_recipients
from tools.calendar.clashes import clashes
from tools.calendar.common import opened_for, original_of
from tools.calendar.ends import End, end_for, moved_end, read_end
from tools.calendar.existing import Id, Series, Version, check_unchanged, meant, stored, with_guests
from tools.calendar.invitations import ORIGINAL, notify_all, operation_of
from tools.examples import calendar as examples
from tools.registry import EXCLUSIVE

_FIELDS = ("title", "start", "end", "attendees", "location", "description")
_NO_CHANGE = Text("Say what should change.", "무엇을 바꿀지 알려 주세요.")
_LINK = Text("⚠️ Video link", "⚠️ 화상 회의")
_LINK_LOST = Text(
    "A new description removes or replaces it. To keep it, edit the description in Outlook.",
    "설명을 바꾸면 링크가 없어지거나 바뀝니다. 링크를 유지하려면 Outlook에서 설명을 고쳐 주세요.",
)
_NOT_YOURS = Text(
    "Only its organiser, {organizer}, can change that meeting. Decline it, or write to them.",
    "그 회의는 주최자({organizer})만 변경할 수 있습니다. 거절하거나 주최자에게 연락해 주세요.",
)


def _changed(event: Event, change: Json) -> Event:
    given = {name: change[name] for name in _FIELDS if change.get(name) is not None}
    cleared: Json = {name: "" for name in ("location", "description") if given.get(name) == "-"}
    new = replace(event, **given | cleared)
    if event.link_needs_description and "description" in event.differences(new):
        new = replace(new, link="")
    if event.rrule and "start" in event.differences(new):
        old_start, new_start = (in_zone(each.start, event.zone) for each in (event, new))
        return replace(new, rrule=moved_rule(event.rrule, old_start, new_start))
    return new


async def _complete_change(ctx: Context, change: Json) -> Json:
    """An event that moves keeps its length."""
    named, event, change = await meant(ctx, change)
    if event.organizer:
        raise BadInput(_NOT_YOURS.format(organizer=event.organizer))
    if change["start"] or change["end"]:
        start = change["start"] or named.start
        given = read_end(ctx, start, change["end"])
        end = end_for(start, given) if given else moved_end(event.start, event.end, start)
        if named is not event:
            length = instant(end, UTC) - instant(start, UTC)
            start = _first_start(event, named, start) if change["start"] else event.start
            start = in_zone(start, ctx.asker.zone)
            end = end_for(start, None, length)
        # An event of no length keeps that, which an end among the arguments could not say.
        change |= {"start": start, "end": end if end != start else None}
    if not event.differences(_changed(event, _with_end(change))):
        raise BadInput(_NO_CHANGE)
    check_recipients(ctx, change["attendees"] or [])
    return change


def _with_end(change: Json) -> Json:
    return change | {"end": change.get("end") or change.get("start")}


def _first_start(series: Event, occurrence: Event, start: date) -> date:
    """Where the series must begin for this occurrence to fall on `start`."""
    zone, planned = series.zone, occurrence.planned or occurrence.start
    day = day_of(series.start, zone) + (day_of(start, zone) - day_of(planned, zone))
    if isinstance(start, datetime):
        return datetime.combine(day, start.astimezone(zone).time(), zone)
    return day


async def _before_change(ctx: Context, change: Json) -> Json:
    """Attendees are shown even if they stay, since they will be told."""
    event = await with_guests(ctx, change)
    shown = [name for name in _FIELDS if name in ("title", "start", "attendees", *change)]
    return {name: getattr(event, name) for name in shown}


async def _warnings(ctx: Context, change: Json) -> dict[Text, str]:
    if not change.keys() & {"start", "description"}:
        return {}
    book, old = await opened_for(ctx, change["id"]), await stored(ctx, change)
    new = _changed(old, _with_end(change))
    taken = await clashes(ctx, book, new) if "start" in change else {}
    return taken | ({_LINK: ctx.say(_LINK_LOST)} if new.link != old.link else {})


async def _update(ctx: Context, change: Json) -> Json:
    book, act = await opened_for(ctx, change["id"]), await operation_of(ctx)
    old = await stored(ctx, change)
    new, concerned = _changed(old, _with_end(change)), []
    if old.differences(new):
        check_unchanged(old, change)
        former, original = await original_of(ctx, book, old)
        if original:
            new = replace(new, attendees=old.attendees)  # its service would invite them again
            if original.differences(revised := _changed(original, _with_end(change))):
                await former.calendar.update(original, revised, await operation_of(ctx, ORIGINAL))
        if old.differences(new):
            await book.calendar.update(old, new, act)
        concerned = old.attendees + new.attendees
    return book.describe(new) | await notify_all(ctx, book.calendar, act, concerned)


@tool(
    category="calendar",
    effect=Effect.WRITE,
    private=True,
    repeatable=True,
    title=Text("Change event", "일정 변경"),
    resolve=_complete_change,
    before=_before_change,
    remarks=_warnings,
    confirm=_update,
    examples=examples.UPDATE,
)
async def update_event(
    ctx: Context,
    id: Id,  # noqa: A002
    title: Line | None = None,
    start: Annotated[Moment | None, "It keeps its length unless end is given"] = None,
    end: Annotated[End | None, EXCLUSIVE] = None,
    attendees: Annotated[Addresses | None, "The whole new list"] = None,
    location: Line | None = None,
    description: LongText | None = None,
    series: Series = None,
    version: Version = "",
) -> Json:
    """Change an event. Give only what changes; "-" clears a location or description."""
    given: Json = {"title": title, "start": start, "end": end, "attendees": attendees}
    given |= {"location": location, "description": description}
    return await _update(ctx, given | {"id": id, "version": version})
