"""Cancelling an event, one occurrence, or a series."""

from integrations.failures import BadInput
from integrations.json_data import Json
from integrations.wording import Text
from tools import Context, Effect, tool
from tools.calendar.common import opened_for, original_of
from tools.calendar.existing import (
    ORGANIZER,
    Id,
    Series,
    Version,
    as_it_is,
    check_unchanged,
    meant,
    stored,
)
from tools.calendar.invitations import ORIGINAL, notify_all, operation_of
from tools.examples import calendar as examples

_NOT_YOURS_TO_CANCEL = Text(
    "That would remove the meeting for everyone, so only its organiser, {organizer}, can do it. "
    "You can decline it.",
    "모두의 캘린더에서 사라지므로 주최자({organizer})만 취소할 수 있습니다. "
    "초대는 거절할 수 있습니다.",
)
_OWN_COPY = Text(
    "{organizer}. This only takes it off your calendar.",
    "{organizer}. 내 캘린더에서만 삭제합니다.",
)


async def _pin(ctx: Context, call: Json) -> Json:
    _, event, call = await meant(ctx, call)
    if event.organizer and (await opened_for(ctx, call["id"])).shared:
        raise BadInput(_NOT_YOURS_TO_CANCEL.format(organizer=event.organizer))
    return call


async def _whose(ctx: Context, call: Json) -> dict[Text, str]:
    organizer = (await stored(ctx, call)).organizer
    return {ORGANIZER: ctx.say(_OWN_COPY.format(organizer=organizer))} if organizer else {}


async def _cancel(ctx: Context, call: Json) -> Json:
    book, act = await opened_for(ctx, call["id"]), await operation_of(ctx)
    if event := await book.get(call["id"]):
        check_unchanged(event, call)
        former, original = await original_of(ctx, book, event)
        if original:
            await former.calendar.cancel(original, await operation_of(ctx, ORIGINAL))
        await book.calendar.cancel(event, act)
    concerned = event.attendees if event and not event.organizer else []
    return {"cancelled": call["id"]} | await notify_all(ctx, book.calendar, act, concerned)


@tool(
    category="calendar",
    effect=Effect.WRITE,
    private=True,
    repeatable=True,
    title=Text("Cancel event", "일정 취소"),
    resolve=_pin,
    before=as_it_is,
    remarks=_whose,
    confirm=_cancel,
    examples=examples.CANCEL,
)
async def cancel_event(
    ctx: Context,
    id: Id,  # noqa: A002
    series: Series = None,
    version: Version = "",
) -> Json:
    """Cancel an event, and tell its attendees."""
    return await _cancel(ctx, {"id": id, "version": version})
