"""discord.py's client. It only stores events, and answers Discord once they are stored."""

import asyncio
import logging
from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import asynccontextmanager, suppress
from datetime import datetime, timedelta

import discord
from cachetools import LRUCache, TTLCache
from discord import app_commands

from bot.chat.events import Click, Event, MemberLeft
from bot.chat.places import Place
from bot.chat.platform import EventReceiver, Unavailable, Undeliverable
from bot.platforms.discord import components, menu, payloads
from bot.platforms.discord.api import OPENING_DMS_TOO_FAST, code_of, translated_errors
from bot.platforms.discord.readers import Readers
from integrations.clock import Clock
from integrations.failures import StoreDown
from integrations.store.database import derive_id

log = logging.getLogger(__name__)

_MAX_MISSED = 500
_REREAD = 100  # the latest messages of a channel, to find edits; one request
_MARGIN = timedelta(minutes=1)
_SILENT_SECONDS = 60.0
_TOKEN_SECONDS = 900
_RETRY_SECONDS = 5
_MENU_KEPT = timedelta(days=1)  # in case someone has removed the commands by other means


class Client(discord.Client):
    """Turns the gateway's events into Nodbot's, and reads what was missed."""

    def __init__(
        self, guilds: Collection[int], clock: Clock, *, reads_all: bool, lists_members: bool = False
    ) -> None:
        """`reads_all` and `lists_members` ask for the two privileged intents."""
        discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
        super().__init__(
            intents=discord.Intents(
                guilds=True, messages=True, message_content=reads_all, members=lists_members
            ),
            chunk_guilds_at_startup=False,
            member_cache_flags=discord.MemberCacheFlags.none(),
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            max_ratelimit_timeout=30,
            heartbeat_timeout=_SILENT_SECONDS,
        )
        self.tree = app_commands.CommandTree(self)
        self.served = guilds
        self.online = False
        self.readers = Readers(self, guilds, clock)
        self.locales: LRUCache[str, str] = LRUCache(10_000)
        """Discord tells a person's language only with an interaction."""
        self.clicks: TTLCache[str | None, discord.Interaction] = TTLCache(1000, _TOKEN_SECONDS)
        """By token. Only through a click can the ephemeral message under it be changed."""
        self.thinking: TTLCache[str | None, discord.Interaction] = TTLCache(1000, _TOKEN_SECONDS)
        """The commands that have had no answer yet, by token."""
        self._own: LRUCache[int, None] = LRUCache(10_000)
        """Nodbot's messages. A deletion doesn't say whose the message was."""
        self._attached: LRUCache[int, set[int]] = LRUCache(10_000)
        """The files of each message. An update doesn't say what was taken off."""
        self.clock = clock
        self._intake: EventReceiver | None = None
        self._catching_up = asyncio.Lock()
        self._missed_more = False
        self._in_order = asyncio.Lock()
        self._unanswered: dict[str | None, asyncio.Event] = {}
        self._marked: datetime | None = None
        """The bookmark, once all before it has been read."""

    @asynccontextmanager
    async def handing_to(self, intake: EventReceiver) -> AsyncIterator[None]:
        self.tree.clear_commands(guild=None)
        self.tree.add_command(menu.group(intake.menu, self._on_command, self._on_typing_option))
        for verb, name in intake.shortcuts.items():
            self.tree.add_command(menu.shortcut(verb, name, self._on_shortcut))
        await self.tree.set_translator(menu.Korean())
        await self._register_commands(intake)
        self._intake = intake
        try:
            yield
        finally:
            self._intake = None

    async def _register_commands(self, intake: EventReceiver) -> None:
        """Send the commands if they have changed. Discord limits this route strictly."""
        digest = derive_id(
            self.application_id, repr(intake.shortcuts), *map(menu.digest, intake.menu)
        )
        latest, this = "discord/menu", f"discord/menu/{digest}"
        sent = await intake.heard_until(this)
        if sent and sent == await intake.heard_until(latest) and self.clock() - sent < _MENU_KEPT:
            return
        try:
            await self.tree.sync()
        except (discord.HTTPException, discord.RateLimited) as error:
            log.warning("Discord didn't take the /nod commands (%s); the last ones stay.", error)
        else:
            now = self.clock()
            for name in (latest, this):
                await intake.mark_heard(name, now)

    async def answered(self, token: str | None) -> None:
        """Wait for an interaction's first answer, before which Discord takes no other."""
        if waiting := self._unanswered.get(token):
            await waiting.wait()

    async def on_disconnect(self) -> None:
        if self._intake:
            log.warning("The connection to Discord was lost or went silent; reconnecting.")
        self.online = False

    async def on_resumed(self) -> None:
        self.online = True

    async def on_connect(self) -> None:
        self._marked = None

    async def on_ready(self) -> None:
        """Read what was missed, since Discord resends nothing in a new session."""
        self.online = True
        await self._catch_up_until_done()

    async def _on_readers_changed(self, *_: object) -> None:
        self.readers.forget()

    on_guild_update = on_guild_channel_update = _on_readers_changed
    on_guild_role_create = on_guild_role_update = on_guild_role_delete = _on_readers_changed
    on_member_join = _on_readers_changed

    async def on_raw_member_remove(self, raw: discord.RawMemberRemoveEvent) -> None:
        self.readers.forget()
        who = f"discord:{raw.user.id}"
        key = f"{who}/left/{self.clock():%F %R}"
        await self._hand_on(MemberLeft(key=key, sender=who, place=Place.direct(who)))

    async def on_message(self, said: discord.Message) -> None:
        if said.author == self.user:
            self._own[said.id] = None
        elif said.attachments:
            self._attached[said.id] = {each.id for each in said.attachments}
        assert self.user
        await self._hand_on(payloads.message(said, self.user.id, self.served))

    async def on_raw_message_edit(self, raw: discord.RawMessageUpdateEvent) -> None:
        said = raw.message
        if self.user and said.author != self.user and self._serves(raw.guild_id):
            gone = self._attached.get(said.id, set()) - {each.id for each in said.attachments}
            edit = payloads.edit(said, self.user.id)
            await self._hand_on(edit, *map(payloads.file_deleted, gone))

    async def on_raw_message_delete(self, raw: discord.RawMessageDeleteEvent) -> None:
        await self._deleted(raw.guild_id, [raw.message_id])

    async def on_raw_bulk_message_delete(self, raw: discord.RawBulkMessageDeleteEvent) -> None:
        await self._deleted(raw.guild_id, raw.message_ids)

    async def _deleted(self, guild: int | None, messages: Collection[int]) -> None:
        if self._serves(guild):
            await self._hand_on(*(payloads.deletion(m) for m in messages if m not in self._own))

    def _serves(self, guild: int | None) -> bool:
        return guild is None or guild in self.served

    async def _hand_on(self, *events: Event | None) -> None:
        try:
            async with self._in_order:
                for event in events:
                    if self._intake and event:
                        await self._intake.accept(event)
            now = self.clock()
            if self._intake and self._marked and now - self._marked > _MARGIN:
                self._marked = now
                await self._intake.mark_heard("discord", now)
        except (StoreDown, Unavailable):  # Discord won't send it again
            self._marked = None
            if not self._catching_up.locked():
                await self._catch_up_until_done()
            else:
                self._missed_more = True

    async def _catch_up_until_done(self) -> None:
        async with self._catching_up:
            while intake := self._intake:
                with suppress(StoreDown):
                    self._missed_more = False
                    now, since = self.clock(), await intake.heard_until("discord")
                    if (
                        since is None or await self._catch_up(intake, since - _MARGIN)
                    ) and not self._missed_more:
                        await intake.mark_heard("discord", now)
                        self._marked = now
                        return
                await asyncio.sleep(_RETRY_SECONDS)

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        kinds = discord.InteractionType
        self.locales[f"discord:{interaction.user.id}"] = interaction.locale.value
        if self._intake and interaction.type in (kinds.component, kinds.modal_submit):
            await self._click(self._intake, payloads.click(interaction, self.served), interaction)

    async def _on_shortcut(
        self, interaction: discord.Interaction, verb: str, said: discord.Message
    ) -> None:
        if self._intake:
            click = payloads.shortcut(interaction, verb, said, self.served)
            await self._click(self._intake, click, interaction)

    async def _click(
        self, intake: EventReceiver, click: Click, interaction: discord.Interaction
    ) -> None:
        if click.values is None and (form := await intake.form_for(click)):
            modal = components.modal(form, f"{click.verb}:{click.target}")
            await interaction.response.send_modal(modal)
        else:
            self.clicks[interaction.token] = interaction
            await self._store_and_answer(intake, click, interaction)

    async def _on_command(
        self, interaction: discord.Interaction, name: str, options: dict[str, str]
    ) -> None:
        if self._intake:
            command = payloads.command(interaction, name, options, self.served)
            self.thinking[interaction.token] = interaction
            await self._store_and_answer(self._intake, command, interaction)

    async def _on_typing_option(
        self, interaction: discord.Interaction, name: str, option: str, typed: str
    ) -> Mapping[str, str]:
        partial = payloads.command(interaction, name, {option: typed}, self.served)
        return await self._intake.suggest(partial, option) if self._intake else {}

    async def _store_and_answer(
        self, intake: EventReceiver, event: Event, interaction: discord.Interaction
    ) -> None:
        self._unanswered[interaction.token] = asyncio.Event()
        try:
            await intake.accept(event)
            await interaction.response.defer(ephemeral=True)
        finally:
            self._unanswered.pop(interaction.token).set()

    async def _catch_up(self, intake: EventReceiver, since: datetime) -> bool:
        """Read what was missed. Return whether all that can be read was."""
        assert self.user
        after, me = discord.Object(discord.utils.time_snowflake(since)), self.user.id
        guilds = [guild for guild in self.guilds if guild.id in self.served]
        channels: list[discord.TextChannel | discord.VoiceChannel | discord.Thread] = []
        for guild in guilds:
            channels += [*guild.text_channels, *guild.voice_channels, *guild.threads]
        mine = [thread for guild in guilds for thread in guild.threads if thread.owner_id == me]
        spoken_in = {number for thread in mine for number in (thread.id, thread.parent_id)}
        try:
            for channel in channels:
                if (channel.last_message_id or 0) > after.id or channel.id in spoken_in:
                    await self._read(intake, channel, after)
            for person, known in (await intake.acquaintances("discord")).items():
                with suppress(Undeliverable), translated_errors():
                    number = known or await self._open_direct(intake, person)
                    direct = self.get_partial_messageable(
                        int(number), type=discord.ChannelType.private
                    )
                    await self._read(intake, direct, after)
        except Unavailable as error:
            log.warning("Couldn't read what was missed on Discord (%s).", error)
            return code_of(error) == OPENING_DMS_TOO_FAST  # to insist can get a bot quarantined
        return True

    async def _open_direct(self, intake: EventReceiver, person: str) -> str:
        """Open a direct channel and store its id, since Discord warns against opening many."""
        opened = await self.create_dm(discord.Object(components.user_id(person)))
        await intake.keep_direct_channel(person, str(opened.id))
        return str(opened.id)

    async def _read(
        self, intake: EventReceiver, channel: discord.abc.Messageable, after: discord.Object
    ) -> None:
        assert self.user
        latest, me = [], self.user.id
        with suppress(Undeliverable), translated_errors():
            async for said in channel.history(limit=_MAX_MISSED):
                latest.append(said)
                if len(latest) >= _REREAD and said.id <= after.id:
                    break
        for said in reversed(latest):
            edited = said.edited_at and said.edited_at > after.created_at and said.author.id != me
            edit = payloads.edit(said, me) if edited else None
            message = payloads.message(said, me, self.served) if said.id > after.id else None
            async with self._in_order:
                for event in (edit, message):
                    if event:
                        await intake.accept(event)
