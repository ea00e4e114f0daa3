"""Posting a message for the asker."""

from typing import Annotated

from pydantic import Field

from integrations.failures import BadInput
from integrations.json_data import Json
from integrations.wording import Text
from tools import Context, Effect, tool
from tools.arguments import Line, LongText
from tools.examples import chat as examples
from tools.examples.markup import PEOPLE
from tools.later import SendAt, time_to_wait_for, until_send_at
from tools.naming import pinned, readers_warning, receiver

_EMPTY = Text("Say what the message should be.", "보낼 내용을 알려 주세요.")
_POSTED = Text(
    "It is on its way to {name}. If it can't be shown there, I'll tell you.",
    "{name} 앞으로 보내고 있습니다. 전달되지 않으면 알려 드리겠습니다.",
)


async def _resolve(ctx: Context, post: Json) -> Json:
    if not post["text"].strip():
        raise BadInput(_EMPTY)
    send_at = await time_to_wait_for(ctx, post["send_at"])
    return post | {"to": pinned(await receiver(ctx, post["to"])), "send_at": send_at}


async def _take_back(ctx: Context, _: Json) -> None:
    await ctx.workspace.take_back(ctx.key)


@tool(
    category="chat",
    effect=Effect.WRITE,
    needs="chat",
    repeatable=True,
    title=Text("Post message", "메시지 보내기"),
    resolve=_resolve,
    remarks=readers_warning,
    waits=until_send_at,
    undo=_take_back,
    examples=examples.POST,
)
async def post_message(
    ctx: Context,
    to: Annotated[Line, "A channel or a person", PEOPLE],
    text: Annotated[LongText, Field(max_length=8000), "Markdown"],
    send_at: SendAt = None,
) -> Json:
    """Post in a channel, or message a teammate, marked as sent for the asker."""
    named = await receiver(ctx, to)
    await ctx.workspace.post(ctx.key, named, text)
    return {"to": named.name, "note": ctx.say(_POSTED.format(name=named.name))}
