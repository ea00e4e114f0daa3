"""Stores actions. Each change of state is one compare-and-set, with its audit record and card."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Executable, insert, select, update

from bot.approvals.action import TRANSITIONS, Action
from bot.approvals.cards import card_for, card_for_reviewer, items_of, status_of
from bot.chat.events import Resume, Wake
from bot.chat.places import Place
from bot.chat.views import Card, Notice
from bot.queues.inbox import Inbox
from bot.queues.keys import Topic
from bot.queues.outbox import Outbox
from bot.toolbox.outcome import ENDED_EARLY, OPEN, UNSETTLED, UNSTARTED, State
from integrations.clock import Clock
from integrations.json_data import Json
from integrations.store.database import Record, Store, Transaction, derive_id
from integrations.store.lease import EPOCH
from integrations.store.tables import actions, audit, mail_feeds, turns
from tools.context import Person

NODBOT = "nodbot"
"""The actor in the audit when no person acted."""
WAIVED = "policy.waive"

_MAX_LISTED = 250
_ACTION = TypeAdapter(Action)


def _from_row(row: Record) -> Action:
    return _ACTION.validate_python(row._asdict() | {"approvals": row.nods, "depends_on": row.needs})


def _to_row(action: Action) -> Json:
    row: Json = _ACTION.dump_python(action, mode="json")
    renamed = {"nods": row.pop("approvals"), "needs": row.pop("depends_on")}
    indexed = {"id": action.id, "asker": action.person.id, "platform": action.place.platform}
    return row | renamed | indexed | {"expires_at": action.expires_at, "ends_at": action.ends_at}


async def read_actions(source: Store | Transaction, query: Executable) -> list[Action]:
    return [_from_row(row) for row in await source.rows(query)]


async def _latest(source: Store | Transaction, batches: Collection[str]) -> list[Action]:
    query = select(actions).where(actions.c.batch.in_(batches))
    found = await read_actions(source, query.order_by(actions.c.position, actions.c.revision))
    return list({(each.batch, each.position): each for each in found}.values())


class ActionStore:
    """Reads actions and moves them from state to state."""

    def __init__(self, store: Store, clock: Clock, inbox: Inbox, outbox: Outbox) -> None:
        self._store = store
        self._clock = clock
        self._inbox = inbox
        self._outbox = outbox

    async def get(self, action_id: str) -> Action | None:
        found = await read_actions(self._store, select(actions).where(actions.c.id == action_id))
        return found[0] if found else None

    async def current(self, batches: Collection[str]) -> list[Action]:
        """The latest revision of each action, in the order asked."""
        return await _latest(self._store, batches)

    async def waiting_for(self, person_id: str) -> list[Action]:
        """A person's actions that need approval, and then their follow-ups."""
        theirs = actions.c.state.in_(OPEN), actions.c.asker == person_id
        order = actions.c["state", "expires_at", "position"]
        soonest = select(actions).where(*theirs).order_by(*order).limit(_MAX_LISTED)
        return await read_actions(self._store, soonest)

    async def cards(self, some: Sequence[Action]) -> list[Card]:
        """The cards of these actions as they stand now, once each."""
        current = await self.current({each.batch for each in some})
        return [card_for(items_of(each, current)) for each in {a.card: a for a in some}.values()]

    async def adopt(self, action: Action) -> bool:
        """Take over a running action, unless a living process has it."""
        if not self._store.shared:
            return True
        orphan = actions.c.holder.is_(None) | (actions.c.holder == EPOCH.get())
        this = update(actions).where(
            actions.c.id == action.id, actions.c.state == State.RUNNING, orphan
        )
        async with self._store.write() as tx:
            return bool(await tx.execute(this.values(holder=EPOCH.get())))

    async def record_refusal(self, key: str, person: Person, tool: str, reason: str) -> None:
        refused = {"asker": person.id, "asker_name": person.name, "tool": tool, "detail": reason}
        async with self._store.write() as tx:
            await tx.execute(
                insert(audit).values(
                    action_id=key, new_state="refused", actor="policy", at=self._clock(), **refused
                )
            )

    async def keep_typed(self, action: Action, typed: Mapping[str, str]) -> None:
        async with self._store.write() as tx:
            await tx.execute(update(actions).where(actions.c.id == action.id).values(typed=typed))

    async def withdraw(self, turn_id: str) -> None:
        """End those of a turn's actions that haven't begun to run."""
        async with self._store.write() as tx:
            await self.end_unstarted(tx, actions.c.turn_id == turn_id, State.WITHDRAWN, NODBOT)

    async def end_unstarted(
        self,
        tx: Transaction,
        which: ColumnElement[bool],
        state: State,
        actor: str,
        denier: str | None = None,
    ) -> None:
        unstarted = select(actions).where(which, actions.c.state.in_(UNSTARTED))
        for action in await read_actions(tx, unstarted):
            await self.move(tx, action, replace(action, state=state, denier=denier), actor)

    async def create(self, tx: Transaction, action: Action, actor: str) -> bool:
        """Add a pending action. Return False if this revision of it exists."""
        await tx.lock(f"batch/{action.batch}")
        if new := await tx.insert_new(actions, **_to_row(action)):
            await self._record(tx, None, action, actor)
        return new

    async def move(self, tx: Transaction, old: Action, new: Action, actor: str) -> Action | None:
        """Store what `new` changes. Return the action, or None if someone else moved it first."""
        if new.state not in TRANSITIONS.get(old.state, ()):
            return None
        was, holder = _to_row(old), EPOCH.get() if new.state is State.RUNNING else None
        changes = {name: value for name, value in _to_row(new).items() if value != was[name]}
        await tx.lock(f"batch/{old.batch}")  # a card is drawn from all its items' states
        this = update(actions).where(actions.c.id == old.id, actions.c.state == old.state)
        rows = await tx.rows(this.values(holder=holder, **changes).returning(actions))
        if not rows:
            return None
        await self._record(tx, old.state, moved := _from_row(rows[0]), actor)
        await self._update_follow_up(tx, old, moved)
        waited = (old.gated or old.depends_on) and (old.state in UNSTARTED or not old.wait)
        if waited and old.turn_id and new.state not in (*UNSETTLED, State.UNDONE):
            await self._wake_turn(tx, old, old.turn_id)
        return moved

    def wake(self, tx: Transaction, action_id: str, asker: str, cause: object) -> None:
        """Have a follow-up looked at, once for a cause."""
        key, place = f"wake/{action_id}/{derive_id(cause)}", Place.direct(asker)
        wake = Wake(key=key, sender=asker, place=place, action_id=action_id)
        self._inbox.add(tx, wake, lane=f"wake/{action_id}")

    def tell(self, tx: Transaction, action: Action, text: str) -> None:
        """Send the asker a direct message, since a card that changes notifies nobody."""
        asker, notice = action.person.id, Notice(text=f"{action.title}: {text}", untrusted=True)
        self._outbox.put(tx, Topic.TOLD.key(action.id), asker, Place.direct(asker), notice)

    async def _update_follow_up(self, tx: Transaction, old: Action, new: Action) -> None:
        asker = new.person.id
        if new.wait and new.state in ENDED_EARLY:
            self.wake(tx, new.id, asker, new.state)  # to free what it held
        elif old.wait and new.state in (State.FAILED, State.UNKNOWN):
            self.tell(tx, new, status_of(new, new.person))
        elif new.state is State.WAITING and new.wait and new.wait.mail:
            feed = {"owner": asker, "platform": new.place.platform, "due_at": self._clock()}
            await tx.lock(f"feed/{asker}")
            await tx.insert_new(mail_feeds, **feed)
            if old.state is State.APPROVED or not (old.wait and old.wait.mail):
                self.wake(tx, new.id, asker, "begun")  # the feed may have passed a reply already

    async def _record(self, tx: Transaction, old: State | None, action: Action, actor: str) -> None:
        shown = [each.model_dump() for each in action.fields]
        await tx.execute(
            insert(audit).values(
                action_id=action.id,
                asker=action.person.id,
                asker_name=action.person.name,
                tool=action.tool,
                shown=shown if old is None and action.gated else None,
                old_state=old,
                new_state=action.state,
                actor=actor,
                detail=action.reason or (action.gated and action.outcome.note) or None,
                at=self._clock(),
            )
        )
        await self._draw_cards(tx, action)

    async def _draw_cards(self, tx: Transaction, action: Action) -> None:
        # What needs no approval shows one card, as a receipt.
        if not action.shown or (not action.gated and action.state in UNSETTLED):
            return
        card = card_for(items_of(action, await _latest(tx, [action.batch])))
        self._outbox.put(tx, Topic.CARD.key(card.id), action.person.id, action.place, card)
        for reviewer in action.reviewers:
            key, card = Topic.CARD.key(action.id, reviewer.id), card_for_reviewer(action, reviewer)
            self._outbox.put(tx, key, reviewer.id, Place.direct(reviewer.id), card)

    async def _wake_turn(self, tx: Transaction, action: Action, turn_id: str) -> None:
        (turn,) = await tx.rows(select(turns.c.origin).where(turns.c.id == turn_id))
        key, person, place = f"resume/{action.id}", action.person, action.place
        resume = Resume(key=key, sender=person.id, place=place, turn_id=turn_id)
        self._inbox.add(tx, resume, lane=turn.origin)
