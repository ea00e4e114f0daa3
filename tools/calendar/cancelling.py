"""Cancelling an event, one occurrence, or a series."""

from integrations.failures import BadInput
from integrations.json_data import Json
from integrations.wording import Text
from tools import Context, Effect, tool
from tools.calendar.auto_reply import auto_reply_following, auto_reply_remark, resume_auto_reply
from tools.calendar.common import open_holding, original_of
from tools.calendar.delegation import CANCELLED, UNDONE, Owner, acting_remark, for_owner, tell_owner
from tools.calendar.existing import (
    ORGANIZER,
    Following,
    Id,
    Note,
    Series,
    Version,
    check_unchanged,
    current_fields,
    find_target,
    stored_event,
)
from tools.calendar.invitations import ORIGINAL, notify, notify_all, operation_of
from tools.calendar.series import (
    PinnedSplit,
    Split,
    halves,
    rejoin_series,
    series_of,
    split_at,
    split_series,
)
from tools.examples import calendar as examples
from tools.registry import FOR_UNDO

_NOT_YOURS_TO_CANCEL = Text(
    "That would remove the meeting for everyone, so only its organiser, {organizer}, can do it. "
    "You can decline it.",
    "모두의 캘린더에서 사라지므로 주최자({organizer})만 취소할 수 있습니다. "
    "초대는 거절할 수 있습니다.",
)
_TITLE = Text("Cancel event", "일정 취소")
_TELLS_NOBODY = Text(
    "That meeting is someone else's, so cancelling it tells nobody. Decline it with the note.",
    "다른 사람의 회의여서 취소해도 아무에게도 알리지 않습니다. 메모와 함께 거절해 주세요.",
)
_OWN_COPY = Text(
    "{organizer}. This only takes it off your calendar.",
    "{organizer}. 내 캘린더에서만 삭제합니다.",
)


@for_owner
async def _pin(ctx: Context, call: Json) -> Json:
    named, event, call = await find_target(ctx, call)
    opened = await open_holding(ctx, call["id"])
    if event.organizer and opened.shared:
        raise BadInput(_NOT_YOURS_TO_CANCEL.format(organizer=event.organizer))
    if event.organizer and call["note"]:
        raise BadInput(_TELLS_NOBODY)
    return call | (
        {"split": await split_at(ctx, opened, event, named)} if call["following"] else {}
    )


@for_owner
async def _remarks(ctx: Context, call: Json) -> dict[Text, str]:
    event = await stored_event(ctx, call)
    organizer = event.organizer
    theirs = {ORGANIZER: ctx.say(_OWN_COPY.format(organizer=organizer))} if organizer else {}
    return acting_remark(ctx) | theirs | await auto_reply_remark(ctx, event, None)


@for_owner
async def _cancel(ctx: Context, call: Json) -> Json:
    result, undo = {"cancelled": call["id"]}, {"id": call["id"], "owner": call["owner"]}
    if split := call.get("split"):
        _, told = await split_series(ctx, call, None)
        await tell_owner(ctx, CANCELLED, halves((await series_of(ctx, split))[1], split)[1])
        return result | told | {FOR_UNDO: None if split.changed else undo | {"split": split}}
    opened, op = await open_holding(ctx, call["id"]), await operation_of(ctx, note=call.get("note"))
    cancelled = original = None
    if event := await opened.get(call["id"]):
        check_unchanged(ctx, event, call)
        former, original = await original_of(ctx, opened, event)
        if original:
            await former.calendar.cancel(original, await operation_of(ctx, ORIGINAL, op.note))
        async with auto_reply_following(ctx, event, None) as turned_off:
            cancelled = await opened.calendar.cancel(event, op)
        undo["auto_reply"] = turned_off
        await tell_owner(ctx, CANCELLED, event)
    concerned = event.attendees if event and not event.organizer else []
    told = await notify_all(ctx, opened.calendar, op, concerned)
    restorable = cancelled and not original
    return result | told | {FOR_UNDO: undo | {"event": cancelled} if restorable else None}


@for_owner
async def _restore(ctx: Context, undo: Json) -> None:
    opened, op = await open_holding(ctx, undo["id"]), await operation_of(ctx, "/undo")
    if "split" in undo:
        await rejoin_series(ctx, Split.model_validate(undo["split"]), None)
    else:
        await opened.calendar.restore(undo["event"], op)
        await notify(ctx, opened.calendar, op, [])
    if event := await opened.get(undo["id"]):
        if undo.get("auto_reply"):
            await resume_auto_reply(ctx, event)
        await tell_owner(ctx, UNDONE, event, "/undo")


@tool(
    category="calendar",
    effect=Effect.WRITE,
    private=True,
    repeatable=True,
    title=_TITLE,
    resolve=_pin,
    before=current_fields,
    remarks=_remarks,
    confirm=_cancel,
    undo=lambda ctx, result: _restore(ctx, result[FOR_UNDO]),
    examples=examples.CANCEL,
)
async def cancel_event(
    ctx: Context,
    id: Id,  # noqa: A002
    series: Series = None,
    following: Following = None,
    note: Note = None,
    owner: Owner = None,
    version: Version = "",
    split: PinnedSplit = None,
) -> Json:
    """Cancel an event, and tell its attendees."""
    return await _cancel(
        ctx, {"id": id, "version": version, "note": note, "owner": owner, "split": split}
    )
