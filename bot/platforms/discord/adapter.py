"""Discord as a `Platform`."""

import asyncio
import logging
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress
from datetime import datetime, timedelta
from typing import Any

import discord
from discord.gateway import DiscordWebSocket
from discord.http import Route

from bot.chat.events import Attachment, Message
from bot.chat.places import Place
from bot.chat.platform import Desk, Limits, Platform, Profile, Remark, Undeliverable, Users
from bot.chat.views import Card, File, View
from bot.platforms.discord import components, markup, payloads
from bot.platforms.discord.api import THREAD_ARCHIVED, THREAD_EXISTS, code_of, sorted_faults
from bot.platforms.discord.client import Client

log = logging.getLogger(__name__)

_MOST_REMARKS = 100
_DOWNLOAD_SECONDS = 60
_MOST_MEMBER_PAGES = 20
_FLEETING = "fleeting"
_CLOCK_SKEW = timedelta(seconds=1)  # any more could find an earlier post with the same words


class Discord(Platform):
    name = "discord"
    exclusive = True
    limits = Limits(
        text=1880,  # of 2,000, which leaves room for a preview's status line
        card=3900,  # of an embed's 4,096
        inputs=5,
        input_text=components.LONGEST_INPUT,
        edit_seconds=1.2,  # five edits in five seconds, in each channel
        edits_a_minute=600,
        dialect=markup.dialect,
        escape=markup.escape,
    )

    def __init__(self, client: Client) -> None:
        self._client = client

    @asynccontextmanager
    async def listening(self, desk: Desk) -> AsyncIterator[None]:
        async with self._client.handing_to(desk):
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
        return self._client.online

    async def profile(self, person_id: str) -> Profile:
        if not person_id.removeprefix("discord:").isdecimal():  # as a role's list may hold
            return Profile(person_id, member=False)
        number, locale = components.user_id(person_id), self._client.locales.get(person_id, "")
        for guild_id in self._client.served:
            with suppress(Undeliverable), sorted_faults():
                guild = self._client.get_guild(guild_id) or await self._client.fetch_guild(guild_id)
                member = await guild.fetch_member(number)
                return Profile(
                    member.display_name, not (member.bot or member.pending), None, locale
                )
        return Profile(str(number), member=False, locale=locale)

    async def members_called(self, words: str) -> list[str]:
        """Discord matches the start of a name. discord.py has no method for this route."""
        found = []
        for guild_id in self._client.served:
            route = Route("GET", "/guilds/{guild_id}/members/search", guild_id=guild_id)
            with suppress(Undeliverable), sorted_faults():
                query = {"query": words[:100], "limit": 25}
                found += await self._client.http.request(route, params=query)
        return list(dict.fromkeys(f"discord:{member['user']['id']}" for member in found))

    async def members_of(self, groups: Collection[str]) -> list[str] | None:
        """Listing needs the app's Server Members intent."""
        found = []
        try:
            for guild_id in self._client.served:
                after = None
                for _ in range(_MOST_MEMBER_PAGES):
                    with sorted_faults():
                        page = await self._client.http.get_members(guild_id, 1000, after)
                    found += [
                        m["user"]["id"] for m in page if set(map(str, m["roles"])) & set(groups)
                    ]
                    if len(page) < 1000:
                        break
                    after = page[-1]["user"]["id"]
        except Undeliverable:
            return None
        return [f"discord:{number}" for number in found]

    async def in_a_group(self, person_id: str, groups: Collection[str]) -> bool:
        for guild_id in self._client.served:
            with suppress(Undeliverable), sorted_faults():
                member = await self._client.http.get_member(guild_id, components.user_id(person_id))
                if set(map(str, member["roles"])) & set(groups):
                    return True
        return False

    async def channel_name(self, channel: str, person_id: str) -> str | None:
        """By request, since a process that doesn't hold the gateway has no cache."""
        for guild_id in self._client.served:
            with suppress(Undeliverable), sorted_faults():
                guild = await self._client.fetch_guild(guild_id)
                for found in await guild.fetch_channels():
                    if str(found.id) == channel and isinstance(found, discord.TextChannel):
                        assert self._client.user
                        both = components.user_id(person_id), self._client.user.id
                        members = [await guild.fetch_member(each) for each in both]
                        able = all(found.permissions_for(each).send_messages for each in members)
                        return found.name if able else None
        return None

    async def has_outsiders(self, channel: str, users: Users | None) -> bool:
        return await self._client.readers.has_outsiders(int(channel), users)

    async def post(self, place: Place, view: View, tag: str) -> str:
        # A link's preview is fetched unasked, and a model's link could carry data out.
        message = components.message(view)
        message["suppress_embeds"] = not isinstance(view, Card)
        with sorted_faults():
            if place.fleeting:
                await self._follow_up(place, message)
                return _FLEETING
            sent = await (await self._channel(place)).send(nonce=tag[:25], **message)
            if not _shows(sent, view):  # the nonce brought back an earlier try
                await self.update(place, _reference(sent), view, tag)
            return _reference(sent)

    async def update(self, place: Place, reference: str, view: View, tag: str) -> None:
        message = self._message(reference)
        with sorted_faults():
            try:
                await message.edit(**components.message(view))
            except discord.HTTPException as error:
                if error.code != THREAD_ARCHIVED:
                    raise
                thread = await self._client.fetch_channel(message.channel.id)
                assert isinstance(thread, discord.Thread)
                await thread.edit(archived=False)
                await message.edit(**components.message(view))

    async def delete(self, place: Place, reference: str) -> None:
        with suppress(Undeliverable), sorted_faults():
            await self._message(reference).delete()

    async def find(
        self, place: Place, view: View, tag: str, since: datetime, others: Collection[str]
    ) -> str | None:
        """Discord forgets a nonce after some minutes, and has no other mark. So go by content."""
        with sorted_faults():
            channel = await self._channel(place)
            async for said in channel.history(limit=100, after=since - _CLOCK_SKEW):
                mine = said.author == self._client.user
                if mine and _shows(said, view) and _reference(said) not in others:
                    return _reference(said)
        return None

    async def open_thread(self, message: Message) -> Place:
        """Where Nodbot may not start a thread, it answers in the channel."""
        place, said = message.place, self._message(message.reference or "0/0")
        if place.thread != str(said.id) or place.channel != str(said.channel.id):
            return place
        name = " ".join(w for w in message.text.split() if not w.startswith("<@"))[:60] or "Nodbot"
        try:
            with sorted_faults():
                channel = self._client.get_channel(said.channel.id)
                channel = channel or await self._client.fetch_channel(said.channel.id)
                if not isinstance(channel, discord.TextChannel):
                    raise Undeliverable("a channel without threads")
                await channel.create_thread(name=name, message=said)
        except Undeliverable as error:
            if code_of(error) != THREAD_EXISTS:
                return place.model_copy(update={"thread": None})
        return place

    async def earlier(self, message: Message) -> list[Remark]:
        place, asked, found = message.place, self._message(message.reference), []
        if place.thread and place.thread != str(asked.id):
            with suppress(Undeliverable), sorted_faults():
                found.append(await self._message(f"{place.channel}/{place.thread}").fetch())
            with suppress(Undeliverable), sorted_faults():
                latest = asked.channel.history(limit=_MOST_REMARKS, before=asked)
                found += reversed([said async for said in latest])
        else:
            with suppress(Undeliverable), sorted_faults():
                quoted = (await asked.fetch()).reference
                if quoted and isinstance(quoted.resolved, discord.Message):
                    found.append(quoted.resolved)
        spoken = (discord.MessageType.default, discord.MessageType.reply)
        assert self._client.user
        me = self._client.user.id
        return [payloads.remark(said, me) for said in found if said.type in spoken]

    async def download(self, file: Attachment) -> bytes:
        with sorted_faults():
            async with asyncio.timeout(_DOWNLOAD_SECONDS):
                return await self._client.http.get_from_cdn(file.url)

    async def signal(self, message: Message) -> None:
        if not message.place.fleeting:  # a command shows "thinking…" by itself
            with sorted_faults():
                await (await self._channel(message.place)).typing()

    async def _follow_up(self, place: Place, message: dict[str, Any]) -> None:
        if not place.token:
            raise Undeliverable("only an interaction can be answered privately")
        await self._client.answered(place.token)
        click = self._client.clicks.get(place.token)
        if click and place.overwrites and "file" not in message:
            del message["suppress_embeds"]
            await click.edit_original_response(**message)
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
