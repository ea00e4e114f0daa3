"""A turn is one message and all that is done in answer, as steps that know who may see them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from bot.chat.audience import ANYONE, Audience
from bot.chat.places import Place
from bot.queues.keys import Topic
from bot.toolbox.outcome import Outcome, State
from integrations.llm.messages import AssistantMessage, ToolCall, UserMessage
from integrations.llm.model import Usage
from integrations.store.database import derive_id
from tools.context import Person, PersonId

BOT = PersonId("bot")
"""The person id of messages that no person wrote."""


def turn_id(event_key: str) -> str:
    return derive_id("turn", event_key)


def posted_in(place: Place) -> Audience:
    """The audience of what stands in the chat: whoever can read there, now or later."""
    return Audience(place.reader) if place.reader else ANYONE


class TurnState(StrEnum):
    """How far a turn has come."""

    RUNNING = "running"
    WAITING = "waiting"
    """For a card to be answered."""
    DONE = "done"
    FAILED = "failed"
    OVERHEARD = "remark"
    """Its message asked for no answer."""
    SHARED = "shared"
    """It is a private answer that its reader has posted in the channel."""


@dataclass(frozen=True)
class Step:
    """The person's message, or one of the model's with the outcomes of its calls."""

    message: UserMessage | AssistantMessage
    audience: Audience
    outcomes: Sequence[Outcome] = ()
    vendor: str | None = None
    usage: Usage | None = None

    @property
    def calls(self) -> Iterator[tuple[ToolCall, Outcome]]:
        """Each call as the model wrote it, and how it stands."""
        written = self.message.calls if isinstance(self.message, AssistantMessage) else ()
        return zip(written, self.outcomes, strict=True)


@dataclass(frozen=True)
class Turn:
    """One person's message, and the steps that have followed."""

    id: str
    origin: str
    """The conversation that it began in. Its place may since have become a private one."""
    person: Person
    place: Place
    state: TurnState
    asked_at: datetime
    steps: Sequence[Step]
    task: int | None = None
    """The scheduled task that began it."""
    tools: Sequence[str] | None = None
    """The only tools and categories that the request allows."""
    stopped: bool = False

    @property
    def request(self) -> UserMessage:
        message = self.steps[0].message
        assert isinstance(message, UserMessage)
        return message

    @property
    def failed(self) -> bool:
        """It ended with no answer, or every call that it made failed."""
        statuses = {outcome.status for step in self.steps for outcome in step.outcomes}
        return self.state is TurnState.FAILED or statuses == {State.FAILED}

    def reply_key(self, number: int) -> str:
        return Topic.REPLY.key(self.id, self.place.conversation, number)

    def batch(self, step: int) -> str:
        return f"{self.id}/{step}"
