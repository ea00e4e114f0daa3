"""The `Workspace` of one asker: channels read from the platform when asked, and never kept."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from bot.chat.places import Place
from bot.chat.platform import Platform, ThreadMessage, Unavailable, Undeliverable
from bot.chat.views import Notice, Reply
from bot.config.settings import Settings
from bot.people.profiles import People
from bot.queues.keys import Topic
from bot.queues.outbox import Outbox, OutboxEntry
from bot.schedule.surveys import Surveys
from integrations.failures import BadInput, Failure
from integrations.store.database import Store
from integrations.wording import Text
from tools.context import Channel, Person, PersonId
from tools.workspace import ChannelInfo, ChatMessage, Excerpt, Survey

MAX_THREADS = 30  # Slack reads fifty a minute
MAX_MEMBERS = 200
_MAX_NAMES = 80  # and describes a hundred people

_BUSY = Text(
    "The chat service isn't answering such requests right now, so try again in a minute.",
    "지금은 채팅 서비스가 이 요청에 응답하지 않으니 1분 뒤에 다시 시도해 주세요.",
)
_NOT_ALLOWED = Text(
    "The chat service doesn't let me do that ({reason}). `nodbot doctor` names what the app lacks.",
    "채팅 서비스가 허용하지 않습니다({reason}). 앱에 부족한 권한은 `nodbot doctor`가 알려 줍니다.",
)
_TOO_MANY = Text(
    "That has {count} members, and I list up to {limit}.",
    "멤버가 {count}명이며, {limit}명까지만 나열할 수 있습니다.",
)
_HERE = Text("the channel where it was asked", "질문한 채널")
_SENT_FOR = Text("Sent by Nodbot for {name}", "{name} 님을 대신해 Nodbot이 보냈습니다")


@dataclass
class TeamWorkspace:
    """The team's chat for one tool call, so that who may read what is always asked afresh."""

    store: Store
    settings: Settings
    people: People
    outbox: Outbox
    surveys: Surveys
    asker: Person
    place: Place
    _channels: list[ChannelInfo] | None = None
    _names: dict[str, str] = field(default_factory=dict)
    _threads_read: int = 0
    _deadline: float | None = None

    @property
    def _platform(self) -> Platform:
        return self.people.platforms[self.place.platform]

    @property
    def here(self) -> str | None:
        origin = self.place.via or self.place
        return origin.channel if origin.channel_room else None

    async def channels(self) -> list[ChannelInfo]:
        if self._channels is None:
            try:
                found = await self._platform.channels.readable(self.asker.id)
            except Unavailable as error:
                raise Failure(_BUSY) from error
            except Undeliverable as error:
                raise Failure(_NOT_ALLOWED.format(reason=str(error))) from error
            served = self.settings.config.policy.channels
            self._channels = [each for each in found if served is None or each.id in served]
        return self._channels

    async def may_show(self, channel: ChannelInfo) -> bool:
        if self.place.reader or channel.id == self.place.channel:
            return True
        servers = {each.server for each in await self.channels() if each.id == self.place.channel}
        return channel.public and (not channel.server or servers == {channel.server})

    async def read(
        self, channel: ChannelInfo, since: datetime, until: datetime, limit: int, thread: str = ""
    ) -> Excerpt:
        """Read a channel or a thread. If time or the rate limit runs out, return what was read."""
        history, excerpt = self._platform.channels, Excerpt()
        found: dict[str, ThreadMessage] = {}
        threads: list[str] = []
        now = asyncio.get_running_loop().time()
        self._deadline = self._deadline or now + self.settings.tool_seconds * 0.6

        async def take(thread: str | None) -> bool:
            async for said in history.messages(channel.id, thread, since, until):
                if len(found) >= limit:
                    return False
                found[said.key] = said
            return True

        whole = False
        try:
            async with asyncio.timeout_at(self._deadline):
                whole = await take(thread or None)
                if not thread:
                    threads = await history.threads(channel.id, since, list(found.values()))
                while threads and self._threads_read < MAX_THREADS and await take(threads[0]):
                    self._threads_read += 1
                    threads.pop(0)
        except (Unavailable, TimeoutError):
            excerpt.refused = True
        except Undeliverable as error:
            if not found:
                raise Failure(_NOT_ALLOWED.format(reason=str(error))) from error
            excerpt.refused = True
        said = sorted(found.values(), key=lambda each: each.at, reverse=True)[::-1]
        excerpt.messages = [await self._message(each) for each in said if each.text is not None]
        excerpt.hidden, excerpt.unread_threads = len(said) - len(excerpt.messages), len(threads)
        excerpt.back_to = None if whole else said[0].at if said else until
        return excerpt

    async def _message(self, said: ThreadMessage) -> ChatMessage:
        files = (f"(File: {each.name})" for each in said.files)
        text = "\n".join(filter(None, [said.text, said.forwarded, *files]))
        mentions_asker = f"<@{self.asker.id}>" in text
        for person in set(PersonId.all_in(text, self.place.platform)):
            if f"<@{person}>" in text:
                text = text.replace(f"<@{person}>", f"@{await self._name(person)}")
        author = await self._name(said.sender) if said.sender else f"{said.bot_name} (an app)"
        return ChatMessage(author, said.at, text, said.link, said.thread, mentions_asker)

    async def _name(self, person_id: str) -> str:
        """A person's name, or their id once the platform's limit is reached."""
        if person_id not in self._names:
            self._names[person_id] = person_id
            with suppress(Unavailable, Failure):
                if len(self._names) <= _MAX_NAMES:
                    self._names[person_id] = await self.people.name_of(person_id)
        return self._names[person_id]

    async def members(self, channel: ChannelInfo) -> list[Person] | None:
        return await self._people(await self._platform.channels.members(channel.id))

    async def group(self, name: str) -> list[Person] | None:
        groups, wanted = await self._platform.channels.groups(), name.lstrip("@").casefold()
        ids = [
            each
            for each, called in groups.items()
            if wanted in (each.casefold(), called.casefold())
        ]
        return await self._people(await self._platform.members_of(ids)) if ids else None

    async def _people(self, ids: Sequence[str] | None) -> list[Person] | None:
        if ids is None:
            return None
        if len(ids) > MAX_MEMBERS:
            raise BadInput(_TOO_MANY.format(count=len(ids), limit=MAX_MEMBERS))
        return [await self.people.get(self.place.platform, each) for each in ids]

    async def has_outsiders(self, channel: Channel) -> bool:
        return await self._platform.has_outsiders(channel.id.partition("#")[2], None)

    async def post(self, key: str, to: Person | Channel, text: str) -> None:
        reader = to if isinstance(to, Person) else self.asker
        place = Place.of(to)
        view = Reply(markdown=text, status=_SENT_FOR.format(name=self.asker.name)[reader.language])
        async with self.store.write() as tx:
            entry = OutboxEntry(Topic.POST.key(key), self.asker.id, place, view)
            await self.outbox.put_new(tx, [entry])

    async def tell(self, key: str, to: Person, text: str) -> None:
        notice = Notice(text=text, untrusted=True)
        async with self.store.write() as tx:
            await self.outbox.put_new(
                tx, [OutboxEntry(Topic.TOLD.key(key), to.id, Place.direct(to.id), notice)]
            )

    async def take_back(self, key: str) -> None:
        async with self.store.write() as tx:
            self.outbox.withdraw(tx, Topic.POST.key(key))

    async def ask(self, key: str, survey: Survey) -> int:
        place, channel = self.place.persistent, ""
        if place.channel and not place.reader:
            name = await self._platform.channel_name(place.channel, self.asker.id)
            channel = f"#{name}" if name else _HERE[self.asker.language]
        return await self.surveys.add(key, self.asker, place, channel, survey)

    async def stop_asking(self, number: int) -> None:
        await self.surveys.cancel(number, self.asker.id)
