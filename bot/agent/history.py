"""Stores turns, and reads a conversation's earlier ones back."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import (
    ColumnElement,
    Executable,
    Text,
    bindparam,
    cast,
    exists,
    func,
    null,
    select,
    update,
)

from bot.agent.turns import Step, Turn, TurnState
from bot.approvals.action_store import ActionStore
from bot.chat.audience import ANYONE, TEAM, Audience
from bot.chat.places import Place
from bot.toolbox.outcome import Outcome, State
from integrations.json_data import Json
from integrations.llm.chat_format import assistant_from_chat, to_chat
from integrations.llm.messages import AssistantMessage, Source, TextPart, UserMessage
from integrations.llm.model import Usage
from integrations.store.database import Record, Store, Transaction
from integrations.store.paging import pages
from integrations.store.tables import history, marks, turns
from tools.context import Person

MAX_RECALLED = 200
_ASKED = (turns.c.state != TurnState.OVERHEARD) & (turns.c.state != TurnState.SHARED)
_OVER = (State.DONE, State.FAILED, State.UNKNOWN, State.SKIPPED)
_AUDIENCES = {None: ANYONE, "team": TEAM}


def _with_steps(*which: ColumnElement[bool]) -> Executable:
    """A row for each step of the latest such turns."""
    latest = select(turns.c.number).where(*which).order_by(turns.c.number.desc())
    return (
        select(*turns.c["id", "origin", "state", "asked_at", "task", "tools", "stopped"])
        .add_columns(turns.c.person, turns.c.place)
        .add_columns(*history.c["step", "audience", "vendor", "message", "outcomes", "usage"])
        .add_columns(history.c.outside_from)
        .join_from(turns, history)
        .where(turns.c.number.in_(latest.limit(MAX_RECALLED)))
        .order_by(turns.c.number, history.c.step)
    )


_THIS, _BEGUN_HERE = turns.c.id == bindparam("turn"), turns.c.origin == bindparam("here")
_TURN = _with_steps(_THIS)
_MARK = select(marks).where(marks.c.conversation == bindparam("here"))
_OTHERS = _with_steps(
    _BEGUN_HERE | (turns.c.conversation == bindparam("here")),
    turns.c.number > func.coalesce(_MARK.with_only_columns(marks.c.upto).scalar_subquery(), 0),
    ~_THIS,
)
_WRITERS = select(turns.c.person_id).where(_BEGUN_HERE).distinct()
_RECENT_REQUESTS = select(func.count()).where(
    turns.c.person_id == bindparam("who"),
    _ASKED,
    turns.c.asked_at > bindparam("since"),
    turns.c.asked_at <= bindparam("until"),
)
_HAS_ASKED = exists().where(turns.c.person_id == bindparam("who"), _ASKED)
_COUNTS = select(
    exists().where(_THIS),
    exists().where(_BEGUN_HERE),
    _HAS_ASKED,
    _RECENT_REQUESTS.scalar_subquery(),
)
_CHANGE = update(turns).where(_THIS)


@dataclass(frozen=True)
class Summary:
    """Stands for a conversation's older turns, and for what they exposed the model to."""

    text: str
    untrusted: bool
    confidential: bool
    public: bool = False
    """It was written where outsiders read, so it holds nothing that they may not."""


@dataclass(frozen=True)
class EarlierTurns:
    """What a conversation held before one turn."""

    summary: Summary | None
    turns: Sequence[Turn]
    """Those after the summary, oldest first."""

    def summary_for(self, readers: Audience) -> Summary | None:
        visible = self.summary and (self.summary.public or not readers.outsiders)
        return self.summary if visible else None


class TurnCounts(NamedTuple):
    """Whether a turn has begun already, whether its conversation is new, and the asker's pace."""

    begun: bool
    conversation_known: bool
    person_known: bool
    asked_this_minute: int


class History:
    """Stores turns with their steps, and each conversation's summary."""

    def __init__(self, store: Store, actions: ActionStore) -> None:
        self._store = store
        self._actions = actions

    def begin(self, tx: Transaction, turn: Turn) -> None:
        """Store a turn and its first step, unless it is there already."""
        tx.queue_new(
            turns,
            id=turn.id,
            origin=turn.origin,
            person_id=turn.person.id,
            person=turn.person.model_dump(mode="json"),
            asked_at=turn.asked_at,
            task=turn.task,
            tools=turn.tools,
            **_changing(turn),
        )
        self._add_last_step(tx, turn, held=())

    def extend(
        self, tx: Transaction, turn: Turn, step: Step, state: TurnState, held: Sequence[int] = ()
    ) -> Turn:
        """Add a step. The calls at the `held` positions have their outcomes in action rows."""
        turn = replace(turn, steps=[*turn.steps, step], state=state)
        self._add_last_step(tx, turn, held)
        self.save(tx, turn)
        return turn

    def save(self, tx: Transaction, turn: Turn) -> None:
        tx.queue(_CHANGE, turn=turn.id, **_changing(turn))

    async def get(self, turn_id: str) -> Turn | None:
        return next(iter(await self._load(_TURN, turn=turn_id)), None)

    async def before(self, turn: Turn) -> EarlierTurns:
        """The rest of its conversation. A scheduled task's text stands alone, so it gets none."""
        if turn.task is not None:
            return EarlierTurns(None, [])
        others, mark = await asyncio.gather(
            self._load(_OTHERS, here=turn.origin, turn=turn.id),
            self._store.rows(_MARK, here=turn.origin),
        )
        return EarlierTurns(
            Summary(**mark[0].summary) if mark and mark[0].summary else None, others
        )

    async def after(self, turn: Turn, *, in_channel: bool = False) -> AsyncIterator[Turn]:
        """A turn and the later ones that could see it, or that could see its channel's files."""
        conversations = [turn.origin, turn.place.conversation]
        near = turns.c.origin.in_(conversations) | turns.c.conversation.in_(conversations)
        if in_channel and (channel := (turn.place.via or turn.place).channel):
            near |= cast(turns.c.place, Text).contains(f'"{channel}"', autoescape=True)
        later = select(*turns.c["number", "id"]).where(near, turns.c.number >= _number_of(turn))
        async for page in pages(self._store, later, turns.c.number):
            for each in await self._load(_with_steps(turns.c.id.in_([row.id for row in page]))):
                yield each

    async def rewrite(self, turn: Turn, steps: Mapping[int, Step]) -> None:
        """Replace steps by their numbers, and drop any summary that drew on the turn."""
        here = marks.c.conversation.in_([turn.origin, turn.place.conversation])
        async with self._store.write() as tx:
            for number, step in steps.items():
                # An action that hasn't run has no result, and its row says how it stands.
                outcomes = [
                    each.to_json() if each.status in _OVER else None for each in step.outcomes
                ]
                this = update(history).where(history.c.turn_id == turn.id, history.c.step == number)
                await tx.execute(this.values(outcomes=outcomes, **_message_columns(step)))
            stale = update(marks).where(here, marks.c.upto >= _number_of(turn))
            await tx.execute(stale.values(summary=null()))

    async def last_of(self, person_id: str) -> Turn | None:
        asked = select(turns.c.id).where(turns.c.person_id == person_id, _ASKED)
        latest = asked.order_by(turns.c.asked_at.desc(), turns.c.number.desc()).limit(1)
        return await self.get(await self._store.value(latest))

    async def summarise(self, conversation: str, old: Sequence[Turn], summary: Summary) -> None:
        last, these = old[-1], turns.c.id.in_([each.id for each in old])
        async with self._store.write() as tx:
            ((upto, count),) = await tx.rows(
                select(func.max(turns.c.number), func.count()).where(these)
            )
            # A reset or a deletion may have come while the summary was being written.
            if count == len(old) and all(
                m.upto < upto for m in await tx.rows(_MARK, here=conversation)
            ):
                tx.upsert(
                    marks,
                    conversation=conversation,
                    upto=upto,
                    summary=asdict(summary),
                    at=last.asked_at,
                )

    async def reset(self, conversation: str, at: datetime) -> None:
        async with self._store.write() as tx:
            upto = (await tx.rows(select(func.max(turns.c.number))))[0][0] or 0
            tx.upsert(marks, conversation=conversation, upto=upto, summary=None, at=at)

    async def resume(self, turn_id: str, person: Person) -> Turn | None:
        """A turn that began before the person's zone was known goes on in that zone."""
        turn = await self.get(turn_id)
        if turn and person.zone_known and not turn.person.zone_known:
            placed = turn.person.model_copy(update={"zone": person.zone, "zone_known": True})
            async with self._store.write() as tx:
                tx.queue(_CHANGE, turn=turn_id, person=placed.model_dump(mode="json"))
            return replace(turn, person=placed)
        return turn

    async def writers(self, conversation: str) -> set[str]:
        """Who has written there, as far as Nodbot has read."""
        return {row.person_id for row in await self._store.rows(_WRITERS, here=conversation)}

    async def counts(
        self, turn_id: str, conversation: str, person_id: str, at: datetime
    ) -> TurnCounts:
        minute = {"since": at - timedelta(minutes=1), "until": at}
        (row,) = await self._store.rows(
            _COUNTS, turn=turn_id, here=conversation, who=person_id, **minute
        )
        return TurnCounts(*row)

    def _add_last_step(self, tx: Transaction, turn: Turn, held: Sequence[int]) -> None:
        step = turn.steps[-1]
        outcomes: list[Json | None] = [each.to_json() for each in step.outcomes]
        for position in held:
            outcomes.insert(position, None)
        tx.queue_new(
            history,
            turn_id=turn.id,
            step=len(turn.steps) - 1,
            audience=_stored(step.audience),
            outcomes=outcomes,
            usage=step.usage and asdict(step.usage),
            **_message_columns(step),
        )

    async def _load(self, statement: Executable, **values: object) -> list[Turn]:
        rows = await self._store.rows(statement, **values)
        batches = [f"{row.id}/{row.step}" for row in rows if None in row.outcomes]
        held = await self._actions.current(batches) if batches else []
        by_slot = {(action.batch, action.position): action for action in held}
        steps = defaultdict(list)
        for row in rows:
            outcomes = [
                Outcome.from_json(stored)
                if stored
                else by_slot[f"{row.id}/{row.step}", position].outcome
                for position, stored in enumerate(row.outcomes)
            ]
            audience = _AUDIENCES.get(row.audience) or Audience(row.audience)
            steps[row.id].append(
                Step(
                    _message(row), audience, outcomes, row.vendor, row.usage and Usage(**row.usage)
                )
            )
        return [_turn(row, steps[row.id]) for row in rows if row.step == 0]


def _message_columns(step: Step) -> Json:
    """In a person's message, any outside text comes last, so its start is all that is stored."""
    message, outside_from = step.message, None
    if isinstance(message, UserMessage) and (outside := message.text_from(Source.OUTSIDE)):
        outside_from = len(message.text) - len(outside)
    return {"message": to_chat(message), "outside_from": outside_from, "vendor": step.vendor}


def _message(row: Record) -> UserMessage | AssistantMessage:
    if row.step:
        return assistant_from_chat(row.message)
    text = row.message["content"]
    at = 0 if row.state == TurnState.SHARED else row.outside_from
    typed = TextPart(text[:at], Source.MEMBER)
    return UserMessage([typed] if at is None else [typed, TextPart(text[at:], Source.OUTSIDE)])


def _number_of(turn: Turn) -> ColumnElement[int]:
    own = turns.alias()
    return select(own.c.number).where(own.c.id == turn.id).scalar_subquery()


def _stored(audience: Audience) -> str | None:
    return audience.person or (None if audience.outsiders else "team")


def _turn(row: Record, steps: list[Step]) -> Turn:
    person, place = Person.model_validate(row.person), Place.model_validate(row.place)
    rest = row.asked_at, steps, row.task, row.tools, bool(row.stopped)
    return Turn(row.id, row.origin, person, place, TurnState(row.state), *rest)


def _changing(turn: Turn) -> Json:
    return {
        "conversation": turn.place.conversation,
        "place": turn.place.model_dump(mode="json"),
        "state": turn.state,
        "steps": len(turn.steps),
    }
