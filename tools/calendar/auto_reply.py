"""Keeps the mail's automatic reply in step with the time away that it was set for."""

from integrations.calendar.events import Event
from integrations.mail.auto_replies import AutoReply
from integrations.wording import Text
from tools import Context

AUTO_REPLY = Text("Automatic reply", "자동 회신")
_FOLLOWS = Text("It gets the new dates too.", "기간을 함께 바꿉니다.")
_ENDS = Text("It is turned off too.", "함께 끕니다.")


async def auto_reply_remark(ctx: Context, old: Event, new: Event | None) -> dict[Text, str]:
    """A card's line on what becomes of it. `new` is None if the event is cancelled."""
    if await _affected(ctx, old, new) is None:
        return {}
    return {AUTO_REPLY: ctx.say(_FOLLOWS if new else _ENDS)}


async def follow_event(ctx: Context, old: Event, new: Event | None) -> None:
    """Give it the event's new dates, or turn it off with the event."""
    if reply := await _affected(ctx, old, new):
        await (reply.turn_on(*new.span(ctx.asker.zone)) if new else reply.turn_off())


async def resume_with(ctx: Context, restored: Event) -> None:
    """Turn it on again with the event that it was turned off with."""
    if reply := await _affected(ctx, restored, None):
        await reply.turn_on(*restored.span(ctx.asker.zone))


async def _affected(ctx: Context, old: Event, new: Event | None) -> AutoReply | None:
    """The asker's automatic reply, if it has the event's dates and those change."""
    zone = ctx.asker.zone
    if old.kind != "out_of_office" or ctx.owner or (new and new.span(zone) == old.span(zone)):
        return None
    reply = await ctx.accounts.auto_reply(ctx.asker)
    return reply if reply and await reply.is_set_for(*old.span(zone)) else None
