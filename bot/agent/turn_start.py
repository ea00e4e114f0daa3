"""Decides whether a message is for Nodbot, and stores it as a turn either way."""

from dataclasses import dataclass, replace
from datetime import datetime

from bot.agent.attachments import store_files
from bot.agent.history import History
from bot.agent.turns import BOT, Step, Turn, TurnState, posted_in, turn_id
from bot.approvals.policy import Policy
from bot.chat.events import Message, MessageChanged
from bot.chat.places import Place
from bot.chat.platform import Platform, ThreadMessage
from bot.chat.views import Button, Notice
from bot.config.settings import Settings
from bot.models.catalog import Transcribe
from bot.people.profiles import People
from bot.queues.keys import Topic
from bot.queues.outbox import Outbox
from bot.toolbox.executor import Toolbox
from integrations.documents.shares import Share
from integrations.failures import BadInput, Failure
from integrations.llm.messages import Source, TextPart, UserMessage
from integrations.store.database import Store, Transaction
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
_WELCOME = Text(
    "Welcome! I keep your calendar, mail and reminders, and catch you up on channels. Nothing is "
    "sent or booked until you approve it. /nod help has more.",
    "반갑습니다! 일정, 메일, 알림을 관리하고 채널에서 놓친 내용을 알려 드립니다. 승인하시기 전에는 "
    "아무것도 보내거나 예약하지 않습니다. 자세한 내용은 /nod help에 있습니다.",
)
_CONNECT = Text("Connect accounts", "계정 연결")
_MAX_WITH_FILES = 5
_ONLY_A_MENTION = "(They called you without a question.)"
_DELETED = "(This message was deleted.)"
_FORWARDED = "(Forwarded or attached:)"
_HIDDEN = "(You lack the permission to read this message. Say so if it matters.)"


@dataclass(frozen=True)
class TurnStarter:
    """Stores a message as a turn, with its files and the thread before it."""

    store: Store
    settings: Settings
    people: People
    history: History
    toolbox: Toolbox
    outbox: Outbox
    policy: Policy
    transcribe: Transcribe | None

    async def wants_answer(self, message: Message) -> bool:
        """Whether it is addressed to Nodbot, or comes from a thread's only human writer."""
        if message.addressed:
            return True
        writers = await self.history.writers(message.place.conversation)
        return writers - {BOT} == {message.sender} and not message.text.lstrip().startswith("<@")

    async def begin_turn(
        self, platform: Platform, message: Message, person: Person, at: datetime
    ) -> Turn:
        settings, this = self.settings, turn_id(message.key)
        counts = await self.history.counts(this, message.place.conversation, person.id, at)
        if counts.begun and (turn := await self.history.resume(this, person)):
            return turn
        if len(message.text) + len(message.forwarded) > settings.max_message_chars:
            raise BadInput(_TOO_LONG.format(limit=settings.max_message_chars))
        if counts.asked_this_minute >= settings.turns_per_minute:
            raise BadInput(_TOO_FAST.format(limit=settings.turns_per_minute))
        new_here = message.follows and not counts.conversation_known
        earlier = await platform.earlier(message) if new_here else []
        turns = [
            await self._overheard_turn(platform, message, each) for each in _with_few_files(earlier)
        ]
        share = Share(person.id, person.name, message.place.conversation, message.key)
        library = self.toolbox.library(message.place)
        # A voice clip in a forward is someone else's.
        files = [
            f.model_copy(update={"voice": f.voice and not message.forwarded}) for f in message.files
        ]
        stored = await store_files(platform, library, files, at, share, self.transcribe)
        bare = "" if message.files or message.forwarded else _ONLY_A_MENTION
        typed, problems = (message.text.strip() or bare) + stored.own, stored.problems
        shown = (message.forwarded + stored.outside).strip()
        said = await self._step(message.place, typed, shown, served=True)
        turns.append(_turn(message, message.key, person, said, at, TurnState.RUNNING))
        async with self.store.write(synced=bool(problems)) as tx:
            for turn in turns:
                self.history.begin(tx, turn)
            if settings.welcome and not (counts.person_known or platform.local):
                self._welcome(tx, person)
            if problems:
                told = Notice(text="\n".join(each[person.language] for each in problems))
                self.outbox.put(
                    tx, Topic.UNREAD_FILES.key(message.key), person.id, message.place, told
                )
        return turns[-1]

    def _welcome(self, tx: Transaction, person: Person) -> None:
        language = person.language
        connect = Button(label=_CONNECT[language], verb="connect", target=person.id)
        hello = Notice(text=_WELCOME[language], buttons=[] if person.linked else [connect])
        self.outbox.put(tx, Topic.WELCOME.key(person.id), person.id, Place.direct(person.id), hello)

    async def overhear(self, platform: Platform, message: Message, at: datetime) -> None:
        attached = message.files, message.forwarded
        sender = message.sender or None
        earlier = ThreadMessage(message.key, message.text, at, sender, message.bot, *attached)
        turn = await self._overheard_turn(platform, message, earlier)
        async with self.store.write(synced=False) as tx:
            self.history.begin(tx, turn)

    async def _overheard_turn(
        self, platform: Platform, near: Message, earlier: ThreadMessage
    ) -> Turn:
        settings, library = self.settings, self.toolbox.library(near.place)
        text = (
            _HIDDEN if earlier.text is None else earlier.text.strip()[: settings.max_message_chars]
        )
        if earlier.sender:
            person = await self.people.get(near.place.platform, earlier.sender, text)
        else:
            name = f"{earlier.bot_name} (a bot)"
            person = Person(id=BOT, name=name, zone=settings.tz, language="en")
        share = Share(person.id, person.name, near.place.conversation, earlier.key)
        stored = await store_files(
            platform, library, earlier.files, earlier.at, share, self.transcribe
        )
        forwarded = (earlier.forwarded[: settings.max_message_chars] + stored.outside).strip()
        said = await self._step(
            near.place, text + stored.own, forwarded, served=await self._serves(person)
        )
        return _turn(near, earlier.key, person, said, earlier.at, TurnState.OVERHEARD)

    async def revised(self, turn: Turn, change: MessageChanged) -> Step | None:
        """A turn's first step as its message now reads, or None if the words are the same."""
        old, limit = turn.steps[0], self.settings.max_message_chars
        text = _DELETED if change.text is None else change.text.strip()[:limit]
        silent = turn.state is TurnState.OVERHEARD or change.files or change.forwarded
        text = text or ("" if silent else _ONLY_A_MENTION)
        was = turn.request.text
        served = bool(turn.request.text_from(Source.MEMBER)) or not was
        words = (await self._step(turn.place, text, "", served=served)).message.text
        # Lines about files and forwards follow the words, and an edit can't add either.
        if was == words or ((change.files or change.forwarded) and was.startswith(f"{words}\n(")):
            return None
        text += "".join(f"\n(Attached file: {each.name})" for each in change.files)
        new = await self._step(turn.place, text, change.forwarded[:limit], served=served)
        return replace(new, audience=old.audience)

    async def _step(self, place: Place, text: str, forwarded: str, *, served: bool) -> Step:
        """A message as history keeps it. `served` says whether Nodbot works for its writer."""
        text = await self.people.spell_mentions(place.platform, text, for_tools=True)
        source = Source.MEMBER if served else Source.OUTSIDE
        parts = [TextPart(f"{text}\n" if forwarded else text, source)]
        if forwarded:
            parts.append(TextPart(f"{_FORWARDED}\n{forwarded}", Source.OUTSIDE))
        return Step(UserMessage(parts), posted_in(place))

    async def _serves(self, person: Person) -> bool:
        try:
            await self.policy.admit(person, None)
        except Failure:
            return False
        return person.id != BOT


def _turn(
    near: Message, key: str, person: Person, said: Step, at: datetime, state: TurnState
) -> Turn:
    place, rest = near.place, (near.task, near.tools)
    return Turn(turn_id(key), place.conversation, person, place, state, at, [said], *rest)


def _with_few_files(messages: list[ThreadMessage]) -> list[ThreadMessage]:
    """Leave out all but the latest of a long thread's files."""
    latest = [each for each in messages if each.files][-_MAX_WITH_FILES:]
    return [each if each in latest else replace(each, files=()) for each in messages]
