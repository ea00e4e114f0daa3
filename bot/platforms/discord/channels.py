"""Discord's channels and their history, read over REST since only one process has a gateway."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

import discord

from bot.chat.platform import Channels, ThreadMessage, Undeliverable
from bot.platforms.discord import payloads
from bot.platforms.discord.api import translated_errors
from bot.platforms.discord.client import Client
from bot.platforms.discord.components import user_id
from tools.workspace import ChannelInfo

_WITH_MESSAGES = discord.TextChannel | discord.ForumChannel | discord.VoiceChannel
_MAX_ARCHIVED = 100


class DiscordChannels(Channels):
    """The channels of the servers that Nodbot serves. A private thread is never read."""

    def __init__(self, client: Client) -> None:
        self._client = client

    async def readable(self, person_id: str) -> list[ChannelInfo]:
        assert self._client.user
        found = []
        for number in self._client.served:
            with suppress(Undeliverable), translated_errors():
                guild = await self._client.fetch_guild(number, with_counts=False)
                ids = user_id(person_id), self._client.user.id
                both = [await guild.fetch_member(each) for each in ids]
                found += [
                    ChannelInfo(
                        str(each.id),
                        each.name,
                        public=_is_public(each),
                        topic=getattr(each, "topic", None) or "",
                        server=str(number),
                    )
                    for each in await guild.fetch_channels()
                    if isinstance(each, _WITH_MESSAGES)
                    and not both[0].pending
                    and all(_reads(each, who) for who in both)
                ]
        return found

    async def messages(
        self, channel: str, thread: str | None, since: datetime, until: datetime
    ) -> AsyncIterator[ThreadMessage]:
        assert self._client.user
        with translated_errors():
            place = await self._client.fetch_channel(int(thread or channel))
            # A thread's id is the asker's word, and says nothing of who may read it.
            if thread and not (isinstance(place, discord.Thread) and _is_open_in(place, channel)):
                raise Undeliverable("no such thread")
            if isinstance(place, discord.abc.Messageable):
                async for said in place.history(limit=None, before=until):
                    if said.created_at <= since:
                        return
                    if said.type in payloads.SAID:
                        read = payloads.earlier(said, self._client.user.id)
                        yield replace(read, thread=thread) if thread else read

    async def threads(
        self, channel: str, since: datetime, seen: Sequence[ThreadMessage]
    ) -> list[str]:
        with translated_errors():
            parent = await self._client.fetch_channel(int(channel))
            if not isinstance(parent, discord.TextChannel | discord.ForumChannel):
                return []
            found = await parent.guild.active_threads()
            async for thread in parent.archived_threads(limit=_MAX_ARCHIVED):
                if thread.archive_timestamp < since:
                    break
                found.append(thread)
        last = {str(t.id): t.last_message_id or t.id for t in found if _is_open_in(t, channel)}
        active = (each for each in last if last[each] > discord.utils.time_snowflake(since))
        return sorted(active, key=last.__getitem__, reverse=True)

    async def members(self, channel: str) -> list[str] | None:
        """A channel's readers, or None without the app's Server Members intent."""
        with suppress(Undeliverable), translated_errors():
            found = await self._client.readers.channel(int(channel))
            if found and (members := await self._client.readers.members(found.guild)) is not None:
                return [f"discord:{m.id}" for m in members if not m.bot and _reads(found, m)]
        return None

    async def groups(self) -> Mapping[str, str]:
        roles: list[discord.Role] = []
        for number in self._client.served:
            with suppress(Undeliverable), translated_errors():
                roles += (await self._client.fetch_guild(number, with_counts=False)).roles
        return {str(r.id): r.name for r in roles if not (r.is_default() or r.is_bot_managed())}


def _reads(channel: discord.abc.GuildChannel, who: discord.Member | discord.Role) -> bool:
    allowed = channel.permissions_for(who)
    return allowed.view_channel and allowed.read_message_history


def _is_public(channel: discord.abc.GuildChannel) -> bool:
    """Whether everyone may read it, and no role or person is shut out."""
    rules = channel.overwrites.values()
    shuts_out = any(False in (rule.view_channel, rule.read_message_history) for rule in rules)
    return _reads(channel, channel.guild.default_role) and not shuts_out


def _is_open_in(thread: discord.Thread, channel: str) -> bool:
    return str(thread.parent_id) == channel and not thread.is_private()
