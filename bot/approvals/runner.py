"""Runs approved actions: the stored arguments, once, in the order asked."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Collection
from datetime import timedelta
from weakref import WeakValueDictionary

from sqlalchemy import update

from bot.approvals.actions import NODBOT, UNSETTLED, WAIVED, Actions
from bot.approvals.cards import slot_of
from bot.approvals.policy import Policy
from bot.chat.places import Place
from bot.toolbox.executor import Outcome, Status, Toolbox, skipped
from integrations.clock import Clock
from integrations.failures import Failure, StoreDown
from integrations.llm.model import Json
from integrations.store import tables
from integrations.store.database import Record, Store, Transaction
from integrations.store.lease import EPOCH, check_lease
from integrations.wording import Text
from tools import Context
from tools.context import Person
from tools.registry import Tool

log = logging.getLogger(__name__)

_MAX_TRIES = 30
_GIVEN_UP_AFTER = timedelta(days=1)
INTERRUPTED = Text(
    "Nodbot was stopped while this was running.", "실행하는 도중에 Nodbot이 중단되었습니다."
)


class Runner:
    def __init__(
        self,
        store: Store,
        clock: Clock,
        toolbox: Toolbox,
        actions: Actions,
        policy: Policy,
        platforms: Collection[str],
    ) -> None:
        self._store = store
        self._clock = clock
        self._toolbox = toolbox
        self._actions = actions
        self._policy = policy
        self._platforms = platforms
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def run(self, batch: str) -> list[Record]:
        """Run all that may run in a batch, and return its actions as they then stand."""
        lock = self._locks.setdefault(batch, asyncio.Lock())
        async with lock:
            while True:
                actions = await self._actions.current([batch])
                if await self._skip_one(actions):
                    continue
                action = self._next(actions)
                if action is None:
                    return actions
                try:
                    if action.state == "running" and not await self._actions.adopt(action):
                        return actions  # whoever is running it goes on with the rest
                    await self._run(action)
                except Exception:
                    await self._let_go(action)
                    raise

    async def context_of(self, action: Record, arguments: Json | None = None) -> Context:
        person, place = Person.model_validate(action.person), Place.model_validate(action.place)
        key, given = slot_of(action.batch, action.position), arguments or action.arguments
        # Stored times carry their offset, so there is no zone left to ask for.
        person = person.model_copy(update={"zone_known": True})
        return await self._toolbox.context(person, place, self._clock(), key, given)

    def _next(self, actions: list[Record]) -> Record | None:
        """A card that still waits holds up the approved cards after it."""
        held_up, done = False, {action.position for action in actions if action.state == "done"}
        for action in actions:
            free = done.issuperset(action.needs) and not (action.gated and held_up)
            ready = action.state == "running" or (action.state == "approved" and free)
            if action.platform in self._platforms and ready:
                return action
            held_up = held_up or action.state == "pending"
        return None

    async def _skip_one(self, actions: list[Record]) -> bool:
        """Withdraw an action that waits for one that will never be done."""
        lost = {a.position: a.tool for a in actions if a.state not in (*UNSETTLED, "done")}
        for action in actions:
            needed = next((lost[at] for at in action.needs if at in lost), None)
            if needed and action.state in ("pending", "approved"):
                outcome = skipped(action.tool, {}, needed, Person.model_validate(action.person))
                async with self._store.write() as tx:
                    await self._actions.move(tx, action, "skipped", NODBOT, result=outcome.result)
                return True
        return False

    async def _refusal(self, ctx: Context, tool: Tool, action: Record) -> Text | None:
        waived = action.decision == WAIVED
        try:
            await self._policy.check_run(
                ctx.asker, tool, action.arguments, action.nods, waived=waived
            )
        except Failure as failure:
            return failure.text
        return None

    async def _run(self, action: Record) -> None:
        tool, ctx = self._toolbox.tools.get(action.tool), await self.context_of(action)
        interrupted = action.state == "running"
        if not interrupted and action.ends_at and action.ends_at <= self._clock():
            async with self._store.write() as tx:
                await self._actions.move(tx, action, "expired", NODBOT, expires_at=action.ends_at)
            return
        refusal = await self._refusal(ctx, tool, action) if tool and not interrupted else None
        if not interrupted:
            claim = {"holder": EPOCH.get(), "expires_at": self._clock() + _GIVEN_UP_AFTER}
            async with self._store.write() as tx:
                claimed = await self._actions.move(tx, action, "running", NODBOT, **claim)
            if claimed is None:
                return
            action = claimed
        check_lease()
        if refusal:
            outcome = _without_running(action, "failed", ctx.say(refusal))
        elif interrupted and not (tool and tool.repeatable):
            outcome = _without_running(action, "unknown", ctx.say(INTERRUPTED))
        else:
            outcome = await self._toolbox.run(ctx, action.tool, action.arguments)
        if outcome.status == "unknown":
            outcome = await self._toolbox.confirmed(ctx, outcome)
        record = {"result": outcome.result, "ms": outcome.ms, "holder": None}
        # Nobody else knows the outcome, so it is worth waiting for the store.
        await self._insist(
            lambda tx: self._actions.move(tx, action, outcome.status, NODBOT, **record)
        )

    async def _let_go(self, action: Record) -> None:
        """Whichever process comes back to this batch must be able to adopt the action."""
        if epoch := EPOCH.get():
            rows = tables.actions
            mine = update(rows).where(rows.c.id == action.id, rows.c.holder == epoch)
            await self._insist(lambda tx: tx.execute(mine.values(holder=None)))

    async def _insist(self, change: Callable[[Transaction], Awaitable[object]]) -> None:
        for tries_left in reversed(range(_MAX_TRIES)):
            check_lease()
            try:
                async with self._store.write() as tx:
                    await change(tx)
                return
            except StoreDown as error:
                if not tries_left:
                    raise
                log.warning("An action's record waits for the store (%s).", error)
                await asyncio.sleep(1)


def _without_running(action: Record, status: Status, reason: str) -> Outcome:
    return Outcome(
        tool=action.tool, arguments=action.arguments, status=status, result={"error": reason}
    )
