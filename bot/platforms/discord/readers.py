"""Who can read a Discord channel."""

import logging
from collections.abc import Collection, Sequence

import discord

from bot.chat.platform import Undeliverable, Users
from bot.platforms.cache import Cache
from bot.platforms.discord.api import translated_errors
from integrations.clock import Clock

log = logging.getLogger(__name__)

MAX_MEMBERS = 100_000
_SECONDS = 20
# Anyone can preview the first kind of server. On the second, people read before they are let in.
_OPEN = {"DISCOVERABLE", "MEMBER_VERIFICATION_GATE_ENABLED"}


class Readers:
    """Finds out whether a channel has outsiders, over REST as only one process has a gateway."""

    def __init__(self, client: discord.Client, served: Collection[int], clock: Clock) -> None:
        self._client = client
        self._served = served
        self._verdicts = Cache(self._has_outsiders, _SECONDS, clock)

    async def has_outsiders(self, channel: int, users: Users | None) -> bool:
        return await self._verdicts.get((channel, users))

    def forget(self) -> None:
        self._verdicts.clear()

    async def members(
        self, guild: discord.Guild, most: int = MAX_MEMBERS
    ) -> Sequence[discord.Member] | None:
        """None without the app's Server Members intent, or if there are too many to list."""
        if not self._client.intents.members:
            return None
        try:
            with translated_errors():
                found = [each async for each in guild.fetch_members(limit=most + 1)]
        except Undeliverable:
            return None
        return found if len(found) <= most else None

    async def _has_outsiders(self, asked: tuple[int, Users | None]) -> bool:
        number, users = asked
        try:
            with translated_errors():
                channel = await self.channel(number)
                if channel is None or channel.type is discord.ChannelType.news:
                    return True
                guild = channel.guild
                if _OPEN & set(guild.features) and _reads(channel, guild.default_role):
                    return True
                return users is not None and await self._read_by_others(channel, users)
        except Undeliverable as error:
            log.warning("Who reads %s is unknown (%s), so outsiders are assumed.", number, error)
            return True

    async def channel(self, number: int) -> discord.abc.GuildChannel | None:
        """A channel with its server's roles. A thread gives its parent, whose readers can join."""
        found = await self._client.fetch_channel(number)
        if isinstance(found, discord.abc.PrivateChannel) or found.guild.id not in self._served:
            return None
        guild = await self._client.fetch_guild(found.guild.id, with_counts=False)
        whole = await guild.fetch_channel(
            found.parent_id if isinstance(found, discord.Thread) else number
        )
        return None if isinstance(whole, discord.Thread) else whole

    async def _read_by_others(self, channel: discord.abc.GuildChannel, users: Users) -> bool:
        """Whether a non-user can read it. Without a member list, any other role counts as one."""
        guild = channel.guild
        members = await self.members(guild)
        if members is None:
            roles = (role for role in guild.roles if not role.is_bot_managed())
            if any(_reads(channel, role) and str(role.id) not in users.groups for role in roles):
                return True
            named = {each.id for each, rule in channel.overwrites.items() if rule.view_channel}
            people = {guild.owner_id or 0, *named} - {role.id for role in guild.roles}
            members = [found for each in people if (found := await _member(guild, each))]
        return any(
            _reads(channel, each) and not (each.bot or _serves(users, each)) for each in members
        )


def _reads(channel: discord.abc.GuildChannel, who: discord.Member | discord.Role) -> bool:
    return channel.permissions_for(who).view_channel


def _serves(users: Users, member: discord.Member) -> bool:
    by_role = any(str(role.id) in users.groups for role in member.roles)
    return not member.pending and (by_role or f"discord:{member.id}" in users.people)


async def _member(guild: discord.Guild, number: int) -> discord.Member | None:
    try:
        return await guild.fetch_member(number)
    except discord.NotFound:  # they have left
        return None
