"""The sandbox's chat platform: a world's people and channels, connected to nothing."""

from collections.abc import AsyncIterator, Sequence
from datetime import datetime
from email.headerregistry import Address

from bot.chat.places import Place
from bot.chat.platform import Channels, Platform, Profile, ThreadMessage, Users, is_called
from bot.chat.views import Notice, View
from bot.evaluation.cases import World
from tools.workspace import ChannelInfo

ASKER = "slack:U0"


def person_id(world: World, person: Address) -> str:
    addresses = [each.addr_spec for each in (world.me, *world.people)]
    return f"slack:U{addresses.index(person.addr_spec)}"


def message_keys(world: World) -> dict[str, str]:
    """Give each chat message's key, in Slack's form, by the message's name."""
    return {
        name: f"{world.local(said.at).timestamp():.0f}.{number:06}"
        for number, (name, said) in enumerate(world.chat.items())
    }


class _Channels(Channels):
    """A world's channels, all of them public."""

    def __init__(self, world: World) -> None:
        self._world = world
        self.names = {f"C{number}": name for number, name in enumerate(world.channels)}

    async def readable(self, person_id: str) -> list[ChannelInfo]:
        return [ChannelInfo(channel, name, public=True) for channel, name in self.names.items()]

    async def messages(
        self, channel: str, thread: str | None, since: datetime, until: datetime
    ) -> AsyncIterator[ThreadMessage]:
        for said in self._said_in(channel):
            here = thread in (said.key, said.thread) if thread else said.thread in ("", said.key)
            if here and since <= said.at < until:
                yield said

    async def threads(
        self, channel: str, since: datetime, seen: Sequence[ThreadMessage]
    ) -> list[str]:
        recent = (m.thread for m in self._said_in(channel) if m.thread and m.at >= since)
        return list(dict.fromkeys(recent))

    async def members(self, channel: str) -> list[str]:
        others = self._world.channels[self.names[channel]]
        return list(dict.fromkeys([ASKER, *(person_id(self._world, each) for each in others)]))

    def _said_in(self, channel: str) -> list[ThreadMessage]:
        """List a channel's messages with their replies, the newest first."""
        world, keys = self._world, message_keys(self._world)
        threads = {name: said.answers for name, said in world.chat.items() if said.answers}
        threads |= {root: root for root in threads.values()}
        messages = [
            ThreadMessage(
                keys[name],
                said.text,
                world.local(said.at),
                person_id(world, said.sender),
                link=f"https://chat.invalid/archives/{channel}/p{keys[name].replace('.', '')}",
                thread=keys[threads[name]] if name in threads else "",
            )
            for name, said in world.chat.items()
            if said.channel == self.names[channel]
        ]
        return sorted(messages, key=lambda each: each.at, reverse=True)


class Office(Platform):
    """Passes for Slack, since tools know colleagues and channels only by a platform's ids."""

    name = "slack"
    channels: _Channels

    def __init__(self, world: World) -> None:
        self.notices: list[str] = []
        self.channels = _Channels(world)
        self._profiles = {
            person_id(world, each): Profile(
                each.display_name or each.username, True, world.zone.key, email=each.addr_spec
            )
            for each in (*world.people, world.me)
        }

    async def profile(self, person_id: str) -> Profile:
        return self._profiles.get(person_id, Profile("nobody", member=False))

    async def members_called(self, words: str) -> list[str]:
        return [key for key, each in self._profiles.items() if is_called(each.name, words)]

    async def member_with_address(self, address: str) -> str | None:
        return next((k for k, p in self._profiles.items() if p.email == address.lower()), None)

    async def channel_name(self, channel: str, person_id: str) -> str | None:
        return self.channels.names.get(channel)

    async def has_outsiders(self, channel: str, users: Users | None) -> bool:
        return False

    async def post(self, place: Place, view: View, tag: str) -> str:
        if isinstance(view, Notice):
            self.notices.append(view.text)
        return tag
