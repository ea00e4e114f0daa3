"""Changing an event, one occurrence, or a series."""

from dataclasses import replace
from datetime import UTC, date, datetime, tzinfo
from typing import Annotated
from zoneinfo import ZoneInfo

from integrations.calendar.events import Event, from_iso, in_zone, instant
from integrations.calendar.rules import day_of, moved_rule
from integrations.failures import BadInput, Failure
from integrations.json_data import Json
from integrations.wording import Text
from tools import Context, Effect, tool
from tools.arguments import Addresses, Line, LongText, Moment, check_recipients
from tools.calendar.auto_reply import auto_reply_following, auto_reply_remark
from tools.calendar.clashes import clashes
from tools.calendar.common import OpenCalendar, describe, open_holding, original_of
from tools.calendar.delegation import CHANGED, UNDONE, Owner, acting_remark, for_owner, tell_owner
from tools.calendar.ends import End, end_for, moved_end, read_end
from tools.calendar.existing import (
    Following,
    Id,
    Series,
    Version,
    check_unchanged,
    find_target,
    stored_event,
    with_guests,
)
from tools.calendar.guests import OptionalGuests, Rooms, guest_remarks, with_guests_given
from tools.calendar.invitations import ORIGINAL, notify_all, operation_of
from tools.calendar.series import (
    PinnedSplit,
    Split,
    halves,
    rejoin_series,
    series_of,
    split_at,
    split_remark,
    split_series,
)
from tools.calendar.zones import Zone, in_named_zone, zone_of
from tools.examples import calendar as examples
from tools.registry import EXCLUSIVE, FOR_UNDO

_FIELDS = ("title", "start", "end", "location", "description")
_GUESTS = ("attendees", "optional", "rooms")
_TITLE = Text("Change event", "일정 변경")
_SINCE_CHANGED = Text(
    "That event has been changed again since, so I left it.",
    "그 뒤로 일정이 또 바뀌어 그대로 두었습니다.",
)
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
    change = change | {"end": change.get("end") or change.get("start")}
    given = {name: change[name] for name in _FIELDS if change.get(name) is not None}
    cleared: Json = {name: "" for name in ("location", "description") if given.get(name) == "-"}
    new = with_guests_given(
        replace(event, **given | cleared, zone=zone_of(change) or event.zone), change
    )
    if event.link_needs_description and "description" in event.differences(new):
        new = replace(new, link="")
    if event.rrule and "start" in event.differences(new):
        old_start, new_start = (in_zone(each.start, each.zone) for each in (event, new))
        return replace(new, rrule=moved_rule(event.rrule, old_start, new_start))
    return new


@for_owner
async def _complete_change(ctx: Context, change: Json) -> Json:
    """Pin the event and work out its new times. One that moves keeps its length."""
    named, event, change = await find_target(ctx, change)
    if event.organizer and not event.open_to_guests:
        raise BadInput(_NOT_YOURS.format(organizer=event.organizer))
    if change["following"]:
        change["split"] = await split_at(ctx, await open_holding(ctx, change["id"]), event, named)
        event = halves(event, change["split"])[1]
    if change["start"] or change["end"]:
        start = change["start"] or named.start
        given = read_end(ctx, start, change["end"])
        end = end_for(start, given) if given else moved_end(event.start, event.end, start)
        if named is not event:
            length = instant(end, UTC) - instant(start, UTC)
            first = event.start
            if change["start"]:
                first = _first_start(event, named, start, zone_of(change))
            start = in_zone(first, ctx.asker.zone)
            end = end_for(start, None, length)
        # An event of no length keeps that, which an end among the arguments could not say.
        change |= {"start": start, "end": end if end != start else None}
    if not event.differences(new := _changed(event, change)):
        raise BadInput(_NO_CHANGE)
    check_recipients(ctx, new.attendees if any(change[name] for name in _GUESTS) else [])
    return change


def _first_start(series: Event, occurrence: Event, start: date, named: tzinfo | None) -> date:
    """Where the series must begin for this occurrence to fall on `start`."""
    zone, planned = named or series.zone, occurrence.planned or occurrence.start
    day = day_of(start, zone) - (day_of(planned, series.zone) - day_of(series.start, series.zone))
    if isinstance(start, datetime):
        return datetime.combine(day, start.astimezone(zone).time(), zone)
    return day


@for_owner
async def _before_change(ctx: Context, change: Json) -> Json:
    """The old values, for the card. Attendees are always shown, since they will be told."""
    event = await with_guests(ctx, change)
    before = {name: getattr(event, name) for name in _FIELDS if name in ("title", "start", *change)}
    guests = describe(event)
    return before | {
        name: guests.get(name, []) for name in _GUESTS if name in ("attendees", *change)
    }


async def _subject(ctx: Context, change: Json) -> Event:
    """What the change is to: an event, a series, or the later part of one."""
    if split := change.get("split"):
        return halves((await series_of(ctx, split))[1], split)[1]
    return await stored_event(ctx, change)


@for_owner
async def _remarks(ctx: Context, change: Json) -> dict[Text, str]:
    opened, old = await open_holding(ctx, change["id"]), await _subject(ctx, change)
    new = _changed(old, change)
    taken = await clashes(ctx, opened, new) if "start" in change else {}
    link = {_LINK: ctx.say(_LINK_LOST)} if new.link != old.link else {}
    guests = await guest_remarks(ctx, new, old)
    split = split_remark(ctx, change.get("split"))
    return (
        acting_remark(ctx) | taken | guests | link | split | await auto_reply_remark(ctx, old, new)
    )


@for_owner
async def _update(ctx: Context, change: Json) -> Json:
    opened, old = await open_holding(ctx, change["id"]), await _subject(ctx, change)
    new, undo = _changed(old, change), None
    if change.get("split"):
        made, told = await split_series(ctx, change, new)
        new = made or new
        undo = {"split": change["split"], "later": opened.prefix + new.id}
    else:
        if old.differences(new):
            check_unchanged(ctx, old, change)
            undo = _reversal(old, new, change)
        new, told = await _write(ctx, opened, old, change)
    await tell_owner(ctx, CHANGED, new)
    start, end = (in_zone(each, ctx.asker.zone) for each in (new.start, new.end))
    answers = {} if old.differences(new) & {"start", "end"} else new.answers
    shown = opened.describe(replace(new, start=start, end=end, answers=answers))
    return shown | told | {FOR_UNDO: undo and undo | {"owner": change["owner"]}}


async def _write(
    ctx: Context, opened: OpenCalendar, old: Event, change: Json, step: str = ""
) -> tuple[Event, Json]:
    new, op, concerned = _changed(old, change), await operation_of(ctx, step), []
    if old.differences(new):
        former, original = await original_of(ctx, opened, old)
        if original:  # its service would invite them again
            new = replace(new, attendees=old.attendees, roles=old.roles)
            if original.differences(revised := _changed(original, change)):
                await former.calendar.update(
                    original, revised, await operation_of(ctx, step + ORIGINAL)
                )
        if old.differences(new):
            async with auto_reply_following(ctx, old, new):
                await opened.calendar.update(old, new, op)
        concerned = old.attendees + new.attendees
    return new, await notify_all(ctx, opened.calendar, op, concerned, step)


def _reversal(old: Event, new: Event, change: Json) -> Json | None:
    """The change that takes this one back. A lost video link can't be."""
    if new.link != old.link:
        return None
    before: Json = {name: getattr(old, name) or "-" for name in _FIELDS if change.get(name)}
    if "attendees" in old.differences(new):
        before |= {name: describe(old).get(name, []) for name in _GUESTS}
    if change.get("zone") and isinstance(old.zone, ZoneInfo):
        before["zone"] = str(old.zone)
    if "start" in before:
        before["end"] = old.end
    return {"id": change["id"], "before": before, "after": replace(new, rrule=None).essentials()}


@for_owner
async def _revert(ctx: Context, undo: Json) -> None:
    if "split" in undo:
        await rejoin_series(ctx, split := Split.model_validate(undo["split"]), undo["later"])
        return await tell_owner(ctx, UNDONE, (await series_of(ctx, split))[1], "/undo")
    opened, event = await open_holding(ctx, undo["id"]), await stored_event(ctx, undo)
    before = undo["before"] | {
        k: from_iso(undo["before"][k]) for k in ("start", "end") if k in undo["before"]
    }
    changed_since = replace(event, rrule=None).essentials() != undo["after"]
    if changed_since and event.differences(_changed(event, before)):
        raise Failure(_SINCE_CHANGED)
    reverted, _ = await _write(ctx, opened, event, before, "/undo")
    return await tell_owner(ctx, UNDONE, reverted, "/undo")


@tool(
    category="calendar",
    effect=Effect.WRITE,
    private=True,
    repeatable=True,
    title=_TITLE,
    reread=in_named_zone,
    resolve=_complete_change,
    before=_before_change,
    remarks=_remarks,
    confirm=_update,
    undo=lambda ctx, result: _revert(ctx, result[FOR_UNDO]),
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
    following: Following = None,
    optional: OptionalGuests = None,
    rooms: Rooms = None,
    zone: Zone = None,
    owner: Owner = None,
    version: Version = "",
    split: PinnedSplit = None,
) -> Json:
    """Change an event. Give only what changes; "-" clears a location or description."""
    given: Json = {"title": title, "start": start, "end": end, "zone": zone}
    given |= {"attendees": attendees, "optional": optional, "rooms": rooms, "owner": owner}
    given |= {"location": location, "description": description}
    return await _update(ctx, given | {"id": id, "version": version, "split": split})
