"""Discord as a `Platform`."""

import asyncio
import logging
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress
from datetime import datetime, timedelta
from typing import Any

import aiohttp
import discord
from discord.gateway import DiscordWebSocket

from bot.chat.events import Attachment, Message
from bot.chat.places import Place
from bot.chat.platform import (
    EventReceiver,
    Limits,
    Platform,
    Profile,
    ThreadMessage,
    Unavailable,
    Undeliverable,
    Users,
    is_called,
    left_out,
)
from bot.chat.views import Card, File, Reply, View
from bot.platforms.cache import Cache
from bot.platforms.discord import components, markup, payloads
from bot.platforms.discord.api import (
    THREAD_ARCHIVED,
    THREAD_EXISTS,
    UNKNOWN_MEMBER,
    code_of,
    translated_errors,
)
from bot.platforms.discord.channels import DiscordChannels
from bot.platforms.discord.client import Client
from bot.platforms.discord.readers import MAX_MEMBERS
from integrations.failures import Failure
from integrations.wording import Text

log = logging.getLogger(__name__)

_MAX_THREAD_MESSAGES = 100
_DOWNLOAD = aiohttp.ClientTimeout(total=60)
_TOKEN_CHECK_SECONDS = 30
_ONE_PAGE = 999  # members, with one more to show that there are others
_MAX_NAMESAKES = 25
_EPHEMERAL = "fleeting"
_CLOCK_SKEW = timedelta(seconds=1)  # any more could find an earlier post with the same words
_NO_SEARCH = Text(
    "I can't search this server's members by name. Mention the person instead.",
    "이 서버의 멤버를 이름으로 찾을 수 없습니다. 대신 멘션해 주세요.",
)


class Discord(Platform):
    """The adapter for Discord."""

    name = "discord"
    exclusive = True
    takes_passwords = False  # rule 4 of its Developer Policy
    limits = Limits(
        text=1880,  # of 2,000, which leaves room for a preview's status line
        card=3900,  # of an embed's 4,096
        inputs=5,
        input_text=components.MAX_INPUT,
        edit_seconds=1.2,  # five edits in five seconds, in each channel
        signal_seconds=8,
        edits_a_minute=600,
        dialect=markup.dialect,
        escape=markup.escape,
    )

    def __init__(self, client: Client) -> None:
        self._client = client
        self.channels = DiscordChannels(client)
        self._token_works = Cache(self._try_token, _TOKEN_CHECK_SECONDS, client.clock)

    @asynccontextmanager
    async def listening(self, intake: EventReceiver) -> AsyncIterator[None]:
        async with self._client.handing_to(intake):
            gateway = asyncio.create_task(self._stay_connected())
            try:
                yield
            finally:
                gateway.cancel()
                await asyncio.wait([gateway])
                self._client.online = False
                if isinstance(self._client.ws, DiscordWebSocket) and self._client.ws.open:
                    await self._client.ws.close(code=1000)

    async def _stay_connected(self) -> None:
        try:
            await self._client.connect()
        except discord.DiscordException as error:
            log.error("Discord ended the connection for good (%s). Run `nodbot doctor`.", error)

    async def connected(self) -> bool:
        return self._client.online and await self._token_works.get(None)

    async def _try_token(self, _: None) -> bool:
        """Whether the token works. The gateway checks it only on connecting."""
        assert self._client.user
        try:
            async with asyncio.timeout(2):
                await self._client.fetch_user(self._client.user.id)
        except (discord.DiscordException, aiohttp.ClientError, OSError) as error:
            if isinstance(error, discord.HTTPException) and error.status == 401:
                log.error("Discord refuses DISCORD_TOKEN. Run `nodbot doctor`.")
                return False
        return True

    async def profile(self, person_id: str) -> Profile:
        if not person_id.removeprefix("discord:").isdecimal():  # as a role's list may hold
            return Profile(person_id, member=False)
        number, locale = components.user_id(person_id), self._client.locales.get(person_id, "")
        refusals = set()
        for guild_id in self._client.served:
            try:
                with translated_errors():
                    member = await (await self._guild(guild_id)).fetch_member(number)
            except Undeliverable as error:
                refusals.add(code_of(error))
                continue
            full, name = not (member.bot or member.pending), member.global_name or ""
            return Profile(member.display_name, full, locale=locale, real_name=name)
        return Profile(str(number), member=False, locale=locale, left=refusals == {UNKNOWN_MEMBER})

    async def members_called(self, words: str) -> list[str]:
        found: list[discord.Member] = []
        for guild_id in self._client.served:
            with suppress(Undeliverable), translated_errors():
                found += await self._search(await self._guild(guild_id), words[:100])
        return list(dict.fromkeys(f"discord:{member.id}" for member in found))

    async def _search(self, guild: discord.Guild, words: str) -> list[discord.Member]:
        """Look through the member list, or else search by the gateway.

        That matches only the start of a name, and so misses a Korean given name.
        """
        online = self._client.online
        members = await self._client.readers.members(guild, _ONE_PAGE if online else MAX_MEMBERS)
        if members is not None:
            return [each for each in members if _is_called(each, words)][:_MAX_NAMESAKES]
        if not online:
            raise Failure(_NO_SEARCH)
        return await guild.query_members(words, limit=_MAX_NAMESAKES, cache=False)

    async def members_of(self, groups: Collection[str]) -> list[str] | None:
        """The people with these roles, or None without the app's Server Members intent."""
        found: list[str] = []
        for guild_id in self._client.served:
            members = None
            with suppress(Undeliverable), translated_errors():
                members = await self._client.readers.members(await self._guild(guild_id))
            if members is None:
                return None
            found += [f"discord:{each.id}" for each in members if _has_role(each, groups)]
        return found

    async def in_a_group(self, person_id: str, groups: Collection[str]) -> bool:
        for guild_id in self._client.served:
            with suppress(Undeliverable), translated_errors():
                guild = await self._guild(guild_id)
                if _has_role(await guild.fetch_member(components.user_id(person_id)), groups):
                    return True
        return False

    async def _guild(self, number: int) -> discord.Guild:
        """A server, from the gateway's cache while connected, and else by request."""
        known = self._client.get_guild(number) if self._client.online else None
        return known or await self._client.fetch_guild(number)

    async def channel_name(self, channel: str, person_id: str) -> str | None:
        """A channel's name, if the person and Nodbot may both post there."""
        assert self._client.user
        with suppress(Undeliverable, ValueError), translated_errors():
            named = await self._client.fetch_channel(int(channel))
            # A thread has its parent's permissions, and a forum takes messages only in threads.
            found = await self._client.readers.channel(int(channel))
            thread = named if isinstance(named, discord.Thread) else None
            if (
                found
                and isinstance(named, discord.abc.Messageable)
                and not (thread and thread.is_private())
            ):
                both = components.user_id(person_id), self._client.user.id
                allowed = [found.permissions_for(await found.guild.fetch_member(n)) for n in both]
                able = (a.send_messages_in_threads if thread else a.send_messages for a in allowed)
                return (thread or found).name if all(able) else None
        return None

    async def has_outsiders(self, channel: str, users: Users | None) -> bool:
        return await self._client.readers.has_outsiders(int(channel), users)

    async def post(self, place: Place, view: View, tag: str) -> str:
        # A link's preview is fetched unasked, and a model's link could carry data out.
        message = components.message(view)
        message["suppress_embeds"] = not isinstance(view, Card) and (
            not place.ephemeral or "://" in message.get("content", "")
        )
        message["silent"] = isinstance(view, Reply) and view.is_preview
        with translated_errors():
            if place.ephemeral:
                await self._post_ephemeral(place, message)
                return _EPHEMERAL
            sent = await (await self._channel(place)).send(nonce=tag[:25], **message)
            # The nonce may have brought back an earlier try.
            if not (isinstance(view, File) or _shows(sent, view)):
                await self.update(place, _reference(sent), view, tag)
            return _reference(sent)

    async def update(self, place: Place, reference: str, view: View, tag: str) -> None:
        message, changed = self._message(reference), components.message(view)
        with translated_errors():
            try:
                await message.edit(**changed)
            except discord.HTTPException as error:
                if error.code != THREAD_ARCHIVED:
                    raise
                thread = await self._client.fetch_channel(message.channel.id)
                assert isinstance(thread, discord.Thread)
                await thread.edit(archived=False)
                await message.edit(**changed)

    async def delete(self, place: Place, reference: str) -> None:
        with suppress(Undeliverable), translated_errors():
            await self._message(reference).delete()

    async def find(
        self, place: Place, view: View, tag: str, since: datetime, others: Collection[str]
    ) -> str | None:
        """Find an earlier post by its content, since Discord forgets a nonce within minutes."""
        with translated_errors():
            channel = await self._channel(place)
            async for said in channel.history(limit=100, after=since - _CLOCK_SKEW):
                mine = said.author == self._client.user
                if mine and _shows(said, view) and _reference(said) not in others:
                    return _reference(said)
        return None

    async def open_thread(self, message: Message) -> Place:
        """Start a thread under a message. Where Nodbot may not, it answers in the channel."""
        place, said = message.place, self._message(message.reference or "0/0")
        if place.thread != str(said.id) or place.channel != str(said.channel.id):
            return place
        name = " ".join(w for w in message.text.split() if not w.startswith("<@"))[:60] or "Nodbot"
        try:
            with translated_errors():
                channel = self._client.get_channel(said.channel.id)
                channel = channel or await self._client.fetch_channel(said.channel.id)
                if not isinstance(channel, discord.TextChannel):
                    raise Undeliverable("a channel without threads")
                await channel.create_thread(name=name, message=said)
        except Undeliverable as error:
            if code_of(error) != THREAD_EXISTS:
                return place.model_copy(update={"thread": None})
        return place

    async def earlier(self, message: Message) -> list[ThreadMessage]:
        place, asked = message.place, self._message(message.reference)
        first: list[discord.Message] = []
        latest: list[discord.Message] = []
        if place.thread and place.thread != str(asked.id):
            with suppress(Undeliverable), translated_errors():
                first = [await self._message(f"{place.channel}/{place.thread}").fetch()]
            with suppress(Undeliverable), translated_errors():
                history = asked.channel.history(limit=_MAX_THREAD_MESSAGES + 1, before=asked)
                latest = [said async for said in history][::-1]
                # With no message above it, it began in the thread itself.
                if len(latest) > _MAX_THREAD_MESSAGES and not first:
                    first = [s async for s in asked.channel.history(limit=1, oldest_first=True)]
        else:
            with suppress(Undeliverable), translated_errors():
                quoted = (await asked.fetch()).reference
                if quoted and isinstance(quoted.resolved, discord.Message):
                    first = [quoted.resolved]
        assert self._client.user
        me = self._client.user.id

        def converted(found: list[discord.Message]) -> list[ThreadMessage]:
            return [payloads.earlier(said, me) for said in found if said.type in payloads.SAID]

        cut = [said for said in latest[:-_MAX_THREAD_MESSAGES] if said not in first]
        note = [left_out(payloads.earlier(said, me)) for said in cut]
        return [*converted(first), *note, *converted(latest[-_MAX_THREAD_MESSAGES:])]

    async def download(self, file: Attachment) -> bytes:
        """Download a file. Its address is signed, and needs no token."""
        with translated_errors():
            async with aiohttp.ClientSession(timeout=_DOWNLOAD) as web, web.get(file.url) as answer:
                if answer.status == 429 or answer.status >= 500:
                    raise Unavailable(f"HTTP {answer.status}")
                if answer.status != 200:
                    raise Undeliverable(f"HTTP {answer.status}")
                return await answer.read()

    async def signal(self, message: Message) -> None:
        if not message.place.ephemeral:  # a command shows "thinking…" by itself
            with translated_errors():
                await (await self._channel(message.place)).typing()

    async def _post_ephemeral(self, place: Place, message: dict[str, Any]) -> None:
        if not place.token:
            raise Undeliverable("only an interaction can be answered privately")
        await self._client.answered(place.token)
        # The first answer to a command takes the place of its "thinking…". An edit can't switch
        # previews on or off, so where that matters a new message is sent instead.
        thinking = self._client.thinking.pop(place.token, None)
        changed = self._client.clicks.get(place.token) if place.overwrites else thinking
        hidden = bool(changed and changed.message and changed.message.flags.suppress_embeds)
        unfit = bool(message.get("embeds")) if hidden else message["suppress_embeds"]
        if changed and "file" not in message and not unfit:
            del message["suppress_embeds"], message["silent"]
            await changed.edit_original_response(**message)
            return
        assert self._client.application_id
        hook = discord.Webhook.partial(
            self._client.application_id, place.token, client=self._client
        )
        hook.type = discord.WebhookType.application
        await hook.send(ephemeral=True, **message)

    async def _channel(self, place: Place) -> discord.abc.Messageable:
        if place.channel:
            return self._client.get_partial_messageable(int(place.thread or place.channel))
        return await self._client.create_dm(discord.Object(components.user_id(place.reader or "")))

    def _message(self, reference: str) -> discord.PartialMessage:
        channel, message = map(int, reference.split("/"))
        return self._client.get_partial_messageable(channel).get_partial_message(message)


def _is_called(member: discord.Member, words: str) -> bool:
    names = " ".join(filter(None, (member.nick, member.global_name, member.name)))
    return is_called(names, words)


def _has_role(member: discord.Member, groups: Collection[str]) -> bool:
    return any(str(role.id) in groups for role in member.roles)


def _reference(said: discord.Message) -> str:
    return f"{said.channel.id}/{said.id}"


def _shows(said: discord.Message, view: View) -> bool:
    if isinstance(view, File):
        return [each.filename for each in said.attachments] == [view.name]
    wanted = components.message(view)

    def words(content: str, embeds: list[discord.Embed]) -> list[str]:
        cards = [f"{e.description or ''} {e.footer.text}" for e in embeds if e.type == "rich"]
        return " ".join([content, *cards]).split()

    return words(said.content, said.embeds) == words(wanted["content"], wanted["embeds"])
