"""A conversation's memory: turns, each made of steps that know who may see them."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta
from functools import lru_cache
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

from bot.approvals.actions import Actions, outcome_of
from bot.chat.audience import ANYONE, TEAM, Audience
from bot.chat.places import Place
from bot.toolbox.executor import Outcome
from integrations.llm.model import Json
from integrations.store.database import Record, Store, Transaction
from integrations.store.paging import pages
from integrations.store.tables import history, marks, turns
from tools.context import Person

MAX_RECALLED = 200
_ASKED = (turns.c.state != "remark") & (turns.c.state != "shared")
_OVER = ("done", "failed", "unknown", "skipped")
_AUDIENCES = {None: ANYONE, "team": TEAM}
BOT = "bot"
"""The person id of remarks that no person wrote."""


def _with_steps(*which: ColumnElement[bool]) -> Executable:
    """A row for each step of the latest such turns."""
    latest = select(turns.c.number).where(*which).order_by(turns.c.number.desc())
    as_text = (cast(turns.c[name], Text).label(name) for name in ("person", "place"))
    return (
        select(*turns.c["id", "origin", "state", "asked_at", "task", "tools", "stopped"], *as_text)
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
_LATELY = select(func.count()).where(
    turns.c.person_id == bindparam("who"),
    _ASKED,
    turns.c.asked_at > bindparam("since"),
    turns.c.asked_at <= bindparam("until"),
)
_STANDING = select(exists().where(_THIS), exists().where(_BEGUN_HERE), _LATELY.scalar_subquery())
_CHANGE = update(turns).where(_THIS)
# A conversation's rows repeat the same few.
_read_person = lru_cache(64)(Person.model_validate_json)
_read_place = lru_cache(64)(Place.model_validate_json)


@dataclass(frozen=True)
class Step:
    """The person's message, or one of the model's with the outcomes of its calls."""

    message: Json
    audience: Audience
    outcomes: Sequence[Outcome] = ()
    vendor: str | None = None
    usage: Json | None = None
    outside_from: int | None = None
    """Where in a person's message the text begins that no member of the team typed."""

    @property
    def typed(self) -> str:
        """The part of a person's message that a member of the team typed."""
        return str(self.message["content"][: self.outside_from])

    @property
    def calls(self) -> Iterator[tuple[Json, Outcome]]:
        """Each as the model wrote it, and how it stands."""
        return zip(self.message.get("tool_calls", ()), self.outcomes, strict=True)


@dataclass(frozen=True)
class Turn:
    id: str
    origin: str
    """The conversation that it began in. Its place may since have become a private one."""
    person: Person
    place: Place
    state: str
    """`running`, `waiting` for a card, `done`, `failed`, a `earlier` that asked for no answer, or a
    private answer that was `shared`."""
    asked_at: datetime
    steps: Sequence[Step]
    task: int | None = None
    """The scheduled task that began it."""
    tools: Sequence[str] | None = None
    """The only tools and categories that the request allows."""
    stopped: bool = False

    @property
    def failed(self) -> bool:
        """It ended with no answer, or every call that it made failed."""
        statuses = {outcome.status for step in self.steps for outcome in step.outcomes}
        return self.state == "failed" or statuses == {"failed"}

    def reply_key(self, number: int) -> str:
        return f"reply/{self.id}/{self.place.conversation}/{number}"

    def batch(self, step: int) -> str:
        return f"{self.id}/{step}"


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
    summary: Summary | None
    turns: Sequence[Turn]
    """Those after the summary, oldest first."""

    def summary_for(self, readers: Audience) -> Summary | None:
        visible = self.summary and (self.summary.public or not readers.outsiders)
        return self.summary if visible else None


class TurnCounts(NamedTuple):
    """What decides how a turn begins."""

    begun: bool
    conversation_known: bool
    asked_this_minute: int


class History:
    def __init__(self, store: Store, actions: Actions) -> None:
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
        self, tx: Transaction, turn: Turn, step: Step, state: str, held: Sequence[int] = ()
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
        """The rest of its conversation."""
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
                    each.model_dump(mode="json") if each.status in _OVER else None
                    for each in step.outcomes
                ]
                this = update(history).where(history.c.turn_id == turn.id, history.c.step == number)
                changed = {"vendor": step.vendor, "outside_from": step.outside_from}
                await tx.execute(this.values(message=step.message, outcomes=outcomes, **changed))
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

    async def standing(
        self, turn_id: str, conversation: str, person_id: str, at: datetime
    ) -> TurnCounts:
        minute = {"since": at - timedelta(minutes=1), "until": at}
        (row,) = await self._store.rows(
            _STANDING, turn=turn_id, here=conversation, who=person_id, **minute
        )
        return TurnCounts(*row)

    def _add_last_step(self, tx: Transaction, turn: Turn, held: Sequence[int]) -> None:
        step = turn.steps[-1]
        outcomes: list[Json | None] = [each.model_dump(mode="json") for each in step.outcomes]
        for position in held:
            outcomes.insert(position, None)
        tx.queue_new(
            history,
            turn_id=turn.id,
            step=len(turn.steps) - 1,
            audience=_stored(step.audience),
            outside_from=step.outside_from,
            vendor=step.vendor,
            message=step.message,
            outcomes=outcomes,
            usage=step.usage,
        )

    async def _load(self, statement: Executable, **values: object) -> list[Turn]:
        rows = await self._store.rows(statement, **values)
        batches = [f"{row.id}/{row.step}" for row in rows if None in row.outcomes]
        held = await self._actions.current(batches) if batches else []
        by_slot = {(action.batch, action.position): action for action in held}
        steps = defaultdict(list)
        for row in rows:
            outcomes = [
                Outcome.model_validate(stored)
                if stored
                else outcome_of(by_slot[f"{row.id}/{row.step}", position])
                for position, stored in enumerate(row.outcomes)
            ]
            audience = _AUDIENCES.get(row.audience) or Audience(row.audience)
            steps[row.id].append(
                Step(row.message, audience, outcomes, row.vendor, row.usage, row.outside_from)
            )
        return [_turn(row, steps[row.id]) for row in rows if row.step == 0]


def _number_of(turn: Turn) -> ColumnElement[int]:
    own = turns.alias()
    return select(own.c.number).where(own.c.id == turn.id).scalar_subquery()


def _stored(audience: Audience) -> str | None:
    return audience.person or (None if audience.outsiders else "team")


def posted_in(place: Place) -> Audience:
    """The audience of what stands in the chat: whoever can read there, now or later."""
    return Audience(place.reader) if place.reader else ANYONE


def _turn(row: Record, steps: list[Step]) -> Turn:
    person, place = _read_person(row.person), _read_place(row.place)
    rest = row.asked_at, steps, row.task, row.tools, bool(row.stopped)
    return Turn(row.id, row.origin, person, place, row.state, *rest)


def _changing(turn: Turn) -> Json:
    return {
        "conversation": turn.place.conversation,
        "place": turn.place.model_dump(mode="json"),
        "state": turn.state,
        "steps": len(turn.steps),
    }
