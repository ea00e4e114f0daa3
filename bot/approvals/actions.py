"""Action rows. Each change of state is one compare-and-set, with its audit record and its card.

pending -> approved -> running -> done (-> undone) | failed | unknown
   +-----> denied | expired | superseded | skipped | withdrawn

Where policy wants several nods, each but the last leaves it pending.
"""

from collections.abc import Collection, Sequence

from sqlalchemy import Executable, insert, select, update

from bot.approvals.cards import card_for, card_for_reviewer, note_of
from bot.chat.events import Resume
from bot.chat.places import Place
from bot.chat.views import Card
from bot.queues.inbox import Inbox
from bot.queues.outbox import Outbox
from bot.toolbox.executor import Outcome, Status
from integrations.clock import Clock
from integrations.store.database import Record, Store, Transaction, derive_id
from integrations.store.lease import EPOCH
from integrations.store.tables import actions, audit, turns
from tools.context import Person

UNSETTLED = ("pending", "approved", "running")
NODBOT = "nodbot"
"""The actor in the audit when no person acted."""
WAIVED = "policy.waive"

_ARROWS: dict[str, tuple[Status, ...]] = {
    "pending": ("pending", "approved", "denied", "expired", "superseded", "skipped", "withdrawn"),
    # An approved action can still lapse while it waits for the card before it.
    "approved": ("running", "expired", "skipped", "withdrawn"),
    "running": ("done", "failed", "unknown"),
    "done": ("undone",),
}


def outcome_of(action: Record) -> Outcome:
    waiting = {"action": action.id} if action.state in UNSETTLED else None
    reason = {"reason": action.reason} if action.reason else None
    return Outcome(
        tool=action.tool,
        arguments=action.arguments,
        status=action.state,
        result=waiting or reason or action.result,
        ms=action.ms,
        gated=action.gated,
        edits=action.edits,
    )


def _in_order(batches: Collection[str]) -> Executable:
    of_batches = select(actions).where(actions.c.batch.in_(batches))
    return of_batches.order_by(actions.c.position, actions.c.revision)


def _latest(rows: Sequence[Record]) -> list[Record]:
    return list({(row.batch, row.position): row for row in rows}.values())


class Actions:
    def __init__(self, store: Store, clock: Clock, inbox: Inbox, outbox: Outbox) -> None:
        self._store = store
        self._clock = clock
        self._inbox = inbox
        self._outbox = outbox

    async def get(self, action_id: str) -> Record | None:
        rows = await self._store.rows(select(actions).where(actions.c.id == action_id))
        return rows[0] if rows else None

    async def current(self, batches: Collection[str]) -> list[Record]:
        """The latest revision of each action, in the order asked."""
        return _latest(await self._store.rows(_in_order(batches)))

    async def cards(self, rows: Sequence[Record]) -> list[Card]:
        """Each action's card as it stands now, which may be that of a later revision."""
        current = await self.current({row.batch for row in rows})
        slots = {(action.batch, action.position): action for action in current}
        return [card_for(slots[row.batch, row.position], current) for row in rows]

    async def adopt(self, action: Record) -> bool:
        """Take over a running action, unless a living process has it."""
        if not self._store.shared:
            return True
        orphan = actions.c.holder.is_(None) | (actions.c.holder == EPOCH.get())
        this = update(actions).where(
            actions.c.id == action.id, actions.c.state == "running", orphan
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

    async def keep_typed(self, action: Record, typed: dict[str, str]) -> None:
        async with self._store.write() as tx:
            await tx.execute(update(actions).where(actions.c.id == action.id).values(typed=typed))

    async def waiting_for(self, person_id: str) -> Sequence[Record]:
        return await self._store.rows(
            select(actions)
            .where(actions.c.state == "pending", actions.c.asker == person_id)
            .order_by(actions.c.expires_at, actions.c.position)
            .limit(100)
        )

    async def withdraw(self, turn_id: str) -> None:
        """End those of a turn's actions that haven't begun to run."""
        unstarted = actions.c.turn_id == turn_id, actions.c.state.in_(["pending", "approved"])
        async with self._store.write() as tx:
            for action in await tx.rows(select(actions).where(*unstarted)):
                await self.move(tx, action, "withdrawn", NODBOT)

    async def create(self, tx: Transaction, actor: str, **columns: object) -> Record | None:
        """Add a pending action, unless this revision of it exists."""
        action_id = derive_id(columns["batch"], columns["position"], columns["revision"])
        fresh = {"id": action_id, "state": "pending", "ms": 0, "nods": {}, "reviewers": []}
        empty = dict.fromkeys(("result", "decision", "typed", "denier", "holder"))
        await tx.lock(f"batch/{columns['batch']}")
        if not await tx.insert_new(actions, **columns | fresh | empty):
            return None
        (action,) = await tx.rows(select(actions).where(actions.c.id == action_id))
        await self._record(tx, None, action, actor)
        return action

    async def move(
        self, tx: Transaction, action: Record, state: Status, actor: str, **columns: object
    ) -> Record | None:
        """Return the changed row, or None if someone else moved it first."""
        if state not in _ARROWS.get(action.state, ()):
            return None
        await tx.lock(f"batch/{action.batch}")  # its cards are drawn from one another's states
        moved = await tx.rows(
            update(actions)
            .where(actions.c.id == action.id, actions.c.state == action.state)
            .values(state=state, **columns)
            .returning(actions)
        )
        if not moved:
            return None
        await self._record(tx, action.state, moved[0], actor)
        waited = action.gated or action.needs
        if waited and action.turn_id and state not in (*UNSETTLED, "undone"):
            await self._wake_turn(tx, action)
        return moved[0]

    async def _record(self, tx: Transaction, old: str | None, action: Record, actor: str) -> None:
        earlier = note_of(action) if action.gated else None
        await tx.execute(
            insert(audit).values(
                action_id=action.id,
                asker=action.person["id"],
                asker_name=action.person["name"],
                tool=action.tool,
                shown=action.fields if old is None and action.gated else None,
                old_state=old,
                new_state=action.state,
                actor=actor,
                detail=action.reason or earlier or None,
                at=self._clock(),
            )
        )
        await self._draw_cards(tx, action)

    async def _draw_cards(self, tx: Transaction, action: Record) -> None:
        # What needs no approval shows one card, as a receipt.
        if not action.shown or (not action.gated and action.state in UNSETTLED):
            return
        batch = _latest(await tx.rows(_in_order([action.batch])))
        # "Approve all" is on the last card that waits, so it may have to come, go or move.
        waiting = [each for each in batch if each.state == "pending" and each.gated]
        for each in {each.id: each for each in (*waiting[-2:], action)}.values():
            card, place = card_for(each, batch), Place.model_validate(each.place)
            self._outbox.put(tx, f"card/{card.id}", each.asker, place, card)
        for reviewer in map(Person.model_validate, action.reviewers):
            card, place = card_for_reviewer(action, reviewer), Place.direct(reviewer.id)
            self._outbox.put(tx, f"card/{card.id}/{reviewer.id}", reviewer.id, place, card)

    async def _wake_turn(self, tx: Transaction, action: Record) -> None:
        (turn,) = await tx.rows(select(turns.c.origin).where(turns.c.id == action.turn_id))
        resume = Resume(
            key=f"resume/{action.id}",
            sender=action.person["id"],
            place=Place.model_validate(action.place),
            turn_id=action.turn_id,
        )
        self._inbox.add(tx, resume, lane=turn.origin)
