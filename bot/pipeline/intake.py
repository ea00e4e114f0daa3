"""Takes events from the adapters and stores them in the inbox."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select

from bot.agent.turns import turn_id
from bot.chat.events import (
    Click,
    Command,
    Event,
    FileDeleted,
    Message,
    MessageChanged,
    ZoneChanged,
    words_of,
)
from bot.chat.menu import MenuEntry
from bot.chat.platform import Unavailable
from bot.chat.views import Form, FormError
from bot.commands.button_router import ButtonRouter
from bot.commands.registry import Request, Services
from bot.schedule.reminder_store import left_behind
from integrations.clock import Clock
from integrations.documents.removal import knows_attachment
from integrations.failures import Failure
from integrations.store.database import Store
from integrations.store.tables import bookmarks, people
from integrations.wording import Text, shortened
from tools.when.grammar import has_korean
from tools.when.zones import zones_called

_SECONDS = 2  # of the platforms' three
_TYPED_COMMAND = re.compile(r"/nod(?:\s+|$)(.*)", re.I | re.S)
_WORKING_ON = Text("“{question}” I'm working on it…", "“{question}” 처리하는 중…")
_STOP_WORDS = ("stop", "그만", "중지", "멈춰")


@dataclass(frozen=True)
class Intake:
    """Stores what adapters receive, and answers the few things that can't be queued."""

    store: Store
    clock: Clock
    services: Services
    buttons: ButtonRouter

    @property
    def shortcuts(self) -> Mapping[str, Text]:
        return {
            name: each.shortcut for name, each in self.buttons.handlers.items() if each.shortcut
        }

    @property
    def menu(self) -> Sequence[MenuEntry]:
        return list(self.services.commands.values())

    async def accept(self, event: Event) -> None:
        inbox = self.services.inbox
        if isinstance(event, MessageChanged):
            await inbox.accept_change(event, turn_id(event.message_key))
            return
        if isinstance(event, FileDeleted) and not await knows_attachment(
            self.store, event.attachment_id
        ):
            return
        if isinstance(event, Message):
            wanted = event.addressed or await inbox.knows(event.place.conversation)
            if event.foreign or not wanted:
                return
        if isinstance(event, ZoneChanged) and not await self._concerns_reminders(event):
            return
        if isinstance(event, Click):
            event = self.buttons.storable(event)
        if text := await self._command_in(event):
            envelope = event.model_dump(include={"key", "sender", "place", "foreign"})
            event = Command(text=text, **envelope)
        await inbox.accept(event)

    async def form_for(self, click: Click) -> Form | None:
        with suppress(Failure, Unavailable, TimeoutError):  # the click itself will be told why
            async with asyncio.timeout(_SECONDS):
                if self.buttons.opens_a_form(click):
                    return await self.buttons.form_for(await self._request(click), click)
        return None

    async def form_error(self, submitted: Click) -> FormError | None:
        """What is wrong with a form. A slow check is made again once the form is stored."""
        with suppress(Failure, Unavailable, TimeoutError):
            async with asyncio.timeout(_SECONDS):
                return await self.buttons.form_error(await self._request(submitted), submitted)
        return None

    async def suggest(self, partial: Command, option: str) -> Mapping[str, str]:
        suggest = self.services.commands[partial.text].suggest
        with suppress(Failure, Unavailable, TimeoutError):
            async with asyncio.timeout(_SECONDS):
                request = await self._request(partial)
            return suggest(request, partial.options[option]) if suggest else {}
        return {}

    def receipt_for(self, command: Command) -> str:
        name, _, question = command.text.strip().partition(" ")
        if name.lower() != "ask" or not question:
            return ""
        receipt = _WORKING_ON.format(question=shortened(question, 500))
        return receipt["ko" if has_korean(question) else "en"]

    async def acquaintances(self, platform: str) -> Mapping[str, str | None]:
        senders = await self.services.inbox.senders(platform)
        known = select(*people.c["id", "direct_channel"]).where(people.c.id.in_(senders))
        return dict.fromkeys(senders) | {
            row.id: row.direct_channel for row in await self.store.rows(known)
        }

    async def keep_direct_channel(self, person_id: str, channel: str) -> None:
        async with self.store.write() as tx:
            tx.upsert(people, id=person_id, direct_channel=channel)

    async def heard_until(self, platform: str) -> datetime | None:
        rows = await self.store.rows(select(bookmarks).where(bookmarks.c.platform == platform))
        return rows[0].heard_until if rows else None

    async def mark_heard(self, platform: str, until: datetime) -> None:
        async with self.store.write() as tx:
            tx.upsert(bookmarks, platform=platform, heard_until=until)

    async def _request(self, event: Event) -> Request:
        person = await self.services.people.get(event.place.platform, event.sender, words_of(event))
        return Request(event, person, self.clock().astimezone(person.zone), self.services)

    async def _concerns_reminders(self, change: ZoneChanged) -> bool:
        """Whether it concerns a reminder. Slack announces everyone's changes of status too."""
        self.services.people.forget_profile(change.sender)
        return await left_behind(self.store, change.sender, change.zone) > 0

    async def _command_in(self, event: Event) -> str | None:
        """The command that a message stands for, if any."""
        if not isinstance(event, Message) or event.bot:
            return None
        text = event.text.strip()
        if zones_called(text[:60]) and await self.services.inbox.has_parked(event.sender):
            return f"timezone {text}"
        if not event.addressed:
            return None
        if typed := _TYPED_COMMAND.fullmatch(text):
            return typed[1] or "help"
        if text.lower().rstrip(".!") in _STOP_WORDS:
            return "stop"
        # Slack has no slash commands in threads.
        return text if event.mentioned and text.lower() in self.services.commands else None
