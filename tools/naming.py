"""Works out which channel or person a name means."""

import re
from unicodedata import normalize

from integrations.failures import BadInput
from integrations.json_data import Json
from integrations.wording import Text
from tools.context import Channel, Choose, Context, Person
from tools.workspace import ChannelInfo

_ONESELF = ("me", "myself", "self", "user", "나", "저")
_HERE = ("here", "channel", "this channel", "everyone", "여기", "채널", "이 채널")

_NOBODY = Text(
    "I found no member of the team called “{name}”. Mention them, or a channel.",
    "“{name}” 님을 팀에서 찾지 못했습니다. 사람이나 채널을 멘션해 주세요.",
)
_WHO = Text("Who do you mean: {names}?", "누구를 말씀하시나요: {names}?")
_CANT_POST = Text(
    "I can write only to a channel in which both you and I can post. Invite me there first.",
    "요청하신 분과 제가 모두 글을 쓸 수 있는 채널에만 보낼 수 있습니다. 먼저 저를 초대해 주세요.",
)
# The same whether it is hidden or doesn't exist, so that the refusal gives nothing away.
_CANT_READ = Text(
    "I found no channel “{name}” that both you and I can read. Check its name, or invite me there.",
    "요청하신 분과 제가 모두 읽을 수 있는 “{name}” 채널이 없습니다. 이름을 확인하거나 저를 초대해 "
    "주세요.",
)
_READERS = Text("⚠️ Readers", "⚠️ 읽는 사람")
_OUTSIDERS = Text(
    "People outside the team can read that channel.", "팀 외부인도 볼 수 있는 채널입니다."
)
_WHICH_CHANNEL = Text(
    "Several channels are called “{name}”. Mention the one that you mean.",
    "“{name}” 채널이 여러 개입니다. 원하시는 채널을 멘션해 주세요.",
)


async def _channels_called(ctx: Context, name: str) -> list[ChannelInfo]:
    ids = re.findall(rf"\b{re.escape(ctx.asker.platform)}:#(\w+)", name)
    wanted = normalize("NFC", name).strip("#<> ").casefold()
    channels = await ctx.workspace.channels()
    if ids:
        return [each for each in channels if each.id == ids[-1]]
    spellings = wanted, wanted.replace(" ", "-")
    named = [c for c in channels if c.id.casefold() == wanted or c.name.casefold() in spellings]
    if wanted in _HERE and not (named and name.startswith("#")):
        return [each for each in channels if each.id == ctx.workspace.here]
    return named


async def readable(ctx: Context, name: str) -> ChannelInfo:
    """The channel, if the asker and all who read the answer can read it."""
    found = [
        each for each in await _channels_called(ctx, name) if await ctx.workspace.may_show(each)
    ]
    if len(found) != 1:
        raise BadInput((_WHICH_CHANNEL if found else _CANT_READ).format(name=name[:80]))
    return found[0]


async def readable_channels(ctx: Context) -> list[ChannelInfo]:
    """The channels that the asker and all who read the answer can read."""
    return [each for each in await ctx.workspace.channels() if await ctx.workspace.may_show(each)]


async def names_a_private_channel(ctx: Context, given: Json) -> bool:
    """Whether the `channel` argument means one that not everyone here can read."""
    found = await _channels_called(ctx, str(given["channel"])) if given.get("channel") else []
    return not all([await ctx.workspace.may_show(each) for each in found])


async def receiver(ctx: Context, to: str, parameter: str = "to") -> Person | Channel:
    """A member of the team, or a channel where the asker can post."""
    name = to.removeprefix("@")
    if name.casefold() in _ONESELF or name == ctx.asker.name:
        return ctx.asker
    ids = re.findall(rf"\b{re.escape(ctx.asker.platform)}:#?\w+", name)
    last = ids[-1] if ids else ""  # a name could hold one
    if "#" in last or (not last and name.casefold() in _HERE):
        return await _postable(ctx, last or None)
    if last or "@" in name:
        known = await (ctx.directory.member(last) if last else ctx.directory.with_address(name))
        people = [known] if known else []
    else:
        people = [] if name.startswith("#") else await ctx.directory.named(name)
    if len(people) > 1:
        labels = {f"{n}. {p.name} {p.email or ''}".strip(): p for n, p in enumerate(people[:5], 1)}
        question = _WHO.format(
            names=", ".join(f"{p.name} ({p.email or p.id})" for p in people[:10])
        )
        if not parameter:
            raise BadInput(question)
        raise Choose(question, {label: {parameter: each.id} for label, each in labels.items()})
    if people:
        return people[0]
    channels = [] if last or "@" in name else await _channels_called(ctx, name)
    if len(channels) == 1:
        return await _postable(ctx, f"{ctx.asker.platform}:#{channels[0].id}")
    raise BadInput(_CANT_POST if name.startswith("#") else _NOBODY.format(name=name[:60]))


async def teammate(ctx: Context, name: str, parameter: str) -> Person:
    if isinstance(found := await receiver(ctx, name, parameter), Person):
        return found
    raise BadInput(_NOBODY.format(name=name[:60]))


async def _postable(ctx: Context, channel_id: str | None) -> Channel:
    if channel := await ctx.directory.channel(channel_id):
        return channel
    raise BadInput(_CANT_POST)


def pinned(named: Person | Channel) -> str:
    """A name with its id, which a card shows and `receiver` can resolve again."""
    return f"{named.name} ({named.id})"


async def readers_warning(ctx: Context, post: Json) -> dict[Text, str]:
    to = await receiver(ctx, post["to"]) if post.get("to") else None
    outsiders = isinstance(to, Channel) and await ctx.workspace.has_outsiders(to)
    return {_READERS: ctx.say(_OUTSIDERS)} if outsiders else {}
