"""Decides whether a message is for Nodbot, and remembers it either way."""

from dataclasses import dataclass, replace
from datetime import datetime

from bot.agent.attachments import take_in
from bot.agent.history import BOT, History, Step, Turn
from bot.chat.events import Message
from bot.chat.platform import Platform, Remark
from bot.chat.views import Notice
from bot.outbox import Outbox
from bot.toolbox import Toolbox
from integrations.documents.shares import Share
from integrations.failures import BadInput
from integrations.store.database import Store, derive_id
from integrations.wording import Text
from tools.context import Person

_TOO_LONG = Text(
    "That message is longer than {limit:,} characters (NODBOT_MAX_MESSAGE_CHARS), "
    "so please send it in parts.",
    "메시지가 {limit:,}자(NODBOT_MAX_MESSAGE_CHARS)를 넘으니 나누어 보내 주세요.",
)
_TOO_FAST = Text(
    "That is more than {limit} requests in a minute (NODBOT_TURNS_PER_MINUTE), "
    "so please send it again shortly.",
    "1분에 {limit}건(NODBOT_TURNS_PER_MINUTE)을 넘었으니 잠시 후 다시 보내 주세요.",
)
_MOST_WITH_FILES = 5
_ONLY_A_MENTION = "(They called you without a question.)"
_HIDDEN = "(You lack the permission to read this message. Say so if it matters.)"


def turn_id(event_key: str) -> str:
    return derive_id("turn", event_key)


@dataclass(frozen=True)
class Listener:
    store: Store
    history: History
    toolbox: Toolbox
    outbox: Outbox

    async def wants_answer(self, message: Message) -> bool:
        """A follow-up counts while one person alone talks in the thread, and not to another."""
        if message.addressed:
            return True
        writers = await self.history.writers(message.place.conversation)
        return writers - {BOT} == {message.sender} and not message.text.lstrip().startswith("<@")

    async def begin_turn(
        self, platform: Platform, message: Message, person: Person, at: datetime
    ) -> Turn:
        settings, this = self.toolbox.settings, turn_id(message.key)
        standing = await self.history.standing(this, message.place.conversation, person.id, at)
        if standing.begun and (turn := await self.history.resume(this, person)):
            return turn
        if len(message.text) > settings.max_message_chars:
            raise BadInput(_TOO_LONG.format(limit=settings.max_message_chars))
        if standing.asked_this_minute >= settings.turns_per_minute:
            raise BadInput(_TOO_FAST.format(limit=settings.turns_per_minute))
        new_here = message.follows and not standing.conversation_known
        earlier = await platform.earlier(message) if new_here else []
        turns = [await self._remark(platform, message, each) for each in _with_few_files(earlier)]
        share = Share(person.id, person.name, message.place.conversation, message.key)
        files, problems = await take_in(
            platform, self.toolbox.library(message.place), message.files, at, share
        )
        text = (message.text.strip() or _ONLY_A_MENTION) + files
        turns.append(await self._turn(message, message.key, person, text, at, "running"))
        async with self.store.write(synced=bool(problems)) as tx:
            for turn in turns:
                self.history.begin(tx, turn)
            if problems:
                told = Notice(text="\n".join(each[person.language] for each in problems))
                self.outbox.put(tx, f"files/{message.key}", person.id, message.place, told)
        return turns[-1]

    async def overhear(self, platform: Platform, message: Message, at: datetime) -> None:
        remark = Remark(message.key, message.text, at, message.sender, files=message.files)
        turn = await self._remark(platform, message, remark)
        async with self.store.write(synced=False) as tx:
            self.history.begin(tx, turn)

    async def _remark(self, platform: Platform, near: Message, remark: Remark) -> Turn:
        settings, library = self.toolbox.settings, self.toolbox.library(near.place)
        text = _HIDDEN if remark.text is None else remark.text[: settings.max_message_chars]
        if remark.sender:
            person = await self.toolbox.people.get(near.place.platform, remark.sender, text)
        else:
            name = f"{remark.bot_name} (a bot)"
            person = Person(id=BOT, name=name, zone=settings.tz, language="en")
        share = Share(person.id, person.name, near.place.conversation, remark.key)
        text += (await take_in(platform, library, remark.files, remark.at, share))[0]
        return await self._turn(near, remark.key, person, text, remark.at, "remark")

    async def _turn(
        self, near: Message, key: str, person: Person, text: str, at: datetime, state: str
    ) -> Turn:
        place = near.place
        text = await self.toolbox.people.spell_mentions(place.platform, text, for_tools=True)
        said = Step({"role": "user", "content": text}, place.reader)
        return Turn(
            turn_id(key),
            place.conversation,
            person,
            place,
            state,
            at,
            [said],
            near.task,
            near.tools,
        )


def _with_few_files(remarks: list[Remark]) -> list[Remark]:
    """Of a long thread's files, only the latest are fetched."""
    latest = [each for each in remarks if each.files][-_MOST_WITH_FILES:]
    return [each if each in latest else replace(each, files=()) for each in remarks]
