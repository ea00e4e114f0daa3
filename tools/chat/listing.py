"""Listing channels, and who is in one."""

from typing import Annotated

from integrations.failures import BadInput, Failure
from integrations.json_data import Json
from integrations.wording import Language, Text, shortened
from tools import Context, Effect, tool
from tools.arguments import Line
from tools.context import Person
from tools.examples import chat as examples
from tools.examples.finders import CHANNELS
from tools.naming import names_a_private_channel, readable, readable_channels

_MAX_CHANNELS = 300

_ONLY = Text(
    "These are the channels that I'm in, and that everyone here can read.",
    "제가 들어가 있고, 이곳의 모든 분이 읽을 수 있는 채널입니다.",
)
_MORE = Text("{count} more are left out.", "{count}개는 생략했습니다.")
_UNLISTED = Text(
    "The chat service won't list those members. On Discord the app needs Server Members.",
    "채팅 서비스가 멤버 목록을 주지 않습니다. Discord에서는 앱에 Server Members 권한이 필요합니다.",
)


def _show_channels(language: Language, _: Json, found: Json) -> str:
    return f"{', '.join(each['name'] for each in found['channels'])}\n{found['note']}".strip()


@tool(
    category="chat",
    effect=Effect.READ,
    needs="chat",
    examples=examples.CHANNELS,
    show=_show_channels,
)
async def list_channels(ctx: Context) -> Json:
    """List the channels that can be read."""
    found = await readable_channels(ctx)
    rows = [
        {"id": f"{ctx.asker.platform}:#{each.id}", "name": f"#{each.name}"}
        | ({} if each.public else {"private": True})
        for each in found[:_MAX_CHANNELS]
    ]
    notes = [_ONLY]
    if len(found) > len(rows):
        notes.append(_MORE.format(count=len(found) - len(rows)))
    return {"note": " ".join(map(ctx.say, notes)), "channels": rows}


async def members_of(ctx: Context, name: str) -> list[Person]:
    """The members of the channel with that name, or else of the user group or role."""
    try:
        people = await ctx.workspace.members(await readable(ctx, name))
    except BadInput:
        if name.startswith("#") or (people := await ctx.workspace.group(name)) is None:
            raise
    if people is None:
        raise Failure(_UNLISTED)
    return people


def _show_members(language: Language, _: Json, found: Json) -> str:
    return ", ".join(each["name"] for each in found["members"]) or "–"


@tool(
    category="chat",
    effect=Effect.READ,
    needs="chat",
    private_if=names_a_private_channel,
    examples=examples.MEMBERS,
    show=_show_members,
)
async def list_members(
    ctx: Context, channel: Annotated[Line, "A channel, user group or role", CHANNELS]
) -> Json:
    """List who is in a channel or group, with their addresses."""
    rows = [
        {"id": each.id, "name": shortened(each.name, 60)}
        | ({"address": each.email} if each.email else {})
        | ({} if await ctx.directory.member(each.id) else {"guest": True})
        for each in await members_of(ctx, channel)
    ]
    if any("guest" in each for each in rows):  # guests choose their own names
        return {"members": rows, "untrusted": True}
    return {"members": rows}
