"""Adds what Nodbot shows outside a turn to the conversation's history, for replies to refer to."""

from dataclasses import dataclass
from datetime import datetime

from bot.agent.history import History
from bot.agent.turns import Step, Turn, TurnState, posted_in, turn_id
from bot.chat.places import Place
from bot.chat.views import Notice, Reply, View
from bot.people.profiles import People
from bot.queues.keys import Topic
from integrations.llm.messages import Source, TextPart, UserMessage
from integrations.store.database import Store

_REMEMBERED = (
    Topic.REMINDER,
    Topic.NUDGE,
    Topic.POST,
    Topic.SURVEY,
    Topic.SURVEY_REPORT,
    Topic.TOLD,
)
_SHOWN = "(They didn't write this. You showed it to them:)\n"
_MAX_CHARACTERS = 8000


def words_of(view: View) -> str:
    if isinstance(view, Reply):
        return f"{view.markdown}\n{view.status}".strip()
    return view.text if isinstance(view, Notice) else ""


@dataclass(frozen=True)
class ShownLog:
    """Keeps reminders, nudges, posts and questions as turns that asked for no answer."""

    store: Store
    history: History
    people: People

    async def add(self, key: str, owner: str, place: Place, view: View, at: datetime) -> None:
        """Keep a view shown in private or in a thread. A channel's own are read from the chat."""
        if not (any(topic.owns(key) for topic in _REMEMBERED) and (place.reader or place.thread)):
            return
        person = await self.people.get(place.platform, place.reader or owner)
        # A teammate's words mustn't act in the reader's name.
        foreign = person.id != owner or (isinstance(view, Notice) and view.untrusted)
        words = TextPart(
            words_of(view)[:_MAX_CHARACTERS], Source.OUTSIDE if foreign else Source.MEMBER
        )
        said = Step(UserMessage([TextPart(_SHOWN, Source.MEMBER), words]), posted_in(place))
        turn = Turn(
            turn_id(key), place.conversation, person, place, TurnState.OVERHEARD, at, [said]
        )
        async with self.store.write(synced=False) as tx:
            self.history.begin(tx, turn)
