"""Keeps the mail's automatic reply in step with the time away that it was set for."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from integrations.calendar.events import Event
from integrations.failures import Failure, Unconfirmed
from integrations.json_data import Json
from integrations.mail.auto_replies import AutoReply
from integrations.wording import Text
from tools import Context

AUTO_REPLY = Text("Automatic reply", "자동 회신")
_FOLLOWS = Text("It gets the new dates too.", "기간을 함께 바꿉니다.")
_ENDS = Text("It is turned off too.", "함께 끕니다.")


async def auto_reply_remark(ctx: Context, old: Event, new: Event | None) -> dict[Text, str]:
    """A card's line on what becomes of it. `new` is None if the event is cancelled."""
    if await _set_for(ctx, old, new, on=True) is None:
        return {}
    return {AUTO_REPLY: ctx.say(_FOLLOWS if new else _ENDS)}


@asynccontextmanager
async def auto_reply_following(ctx: Context, old: Event, new: Event | None) -> AsyncIterator[bool]:
    """Give it the event's new dates or turn it off, around the event's write. Say whether it was.

    It goes first, since a second run would no longer find the old event.
    """
    if (found := await _set_for(ctx, old, new, on=True)) is None:
        yield False
        return
    reply, setting = found
    change = reply.dates(*new.span(ctx.asker.zone)) if new else reply.switch(on=False)
    await reply.put(setting | change)
    try:
        yield True
    except Failure as failure:
        if not isinstance(failure, Unconfirmed):
            await reply.put(setting)
        raise


async def resume_auto_reply(ctx: Context, restored: Event) -> None:
    """Turn it on again with the event that it was turned off with."""
    if found := await _set_for(ctx, restored, None, on=False):
        reply, setting = found
        await reply.put(setting | reply.switch(on=True))


async def _set_for(
    ctx: Context, old: Event, new: Event | None, *, on: bool
) -> tuple[AutoReply, Json] | None:
    """The asker's automatic reply and its setting, if it has the event's dates and those change."""
    zone = ctx.asker.zone
    if old.kind != "out_of_office" or ctx.owner or (new and new.span(zone) == old.span(zone)):
        return None
    if (reply := await ctx.accounts.auto_reply(ctx.asker)) is None:
        return None
    setting = await reply.current()
    return (reply, setting) if reply.is_set_for(setting, *old.span(zone), on=on) else None
