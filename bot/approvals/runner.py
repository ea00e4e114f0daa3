"""Runs approved actions: the stored arguments, once, in the order asked."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Collection
from dataclasses import replace
from datetime import timedelta
from weakref import WeakValueDictionary

from sqlalchemy import update

from bot.approvals.action import Action
from bot.approvals.action_store import NODBOT, WAIVED, ActionStore
from bot.approvals.policy import Policy
from bot.toolbox.executor import Toolbox, skipped
from bot.toolbox.outcome import UNSETTLED, UNSTARTED, Outcome, State
from integrations.clock import Clock
from integrations.failures import Failure, StoreDown
from integrations.json_data import Json
from integrations.store import tables
from integrations.store.database import Store, Transaction
from integrations.store.lease import EPOCH, check_lease
from integrations.wording import Text
from tools import Context
from tools.registry import Tool
from tools.waits import Wait

log = logging.getLogger(__name__)

_MAX_TRIES = 30
_GIVEN_UP_AFTER = timedelta(days=1)
_INTERRUPTED = Text(
    "Nodbot was stopped while this was running.", "실행하는 도중에 Nodbot이 중단되었습니다."
)


class Runner:
    """Runs a batch's approved actions, and records how each ended."""

    def __init__(
        self,
        store: Store,
        clock: Clock,
        toolbox: Toolbox,
        actions: ActionStore,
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

    async def run(self, batch: str) -> list[Action]:
        """Run all that may run in a batch, and return its actions as they then stand."""
        async with self.lock(batch):
            while True:
                actions = await self._actions.current([batch])
                if await self._skip_one(actions):
                    continue
                action = self._next(actions)
                if action is None:
                    return actions
                try:
                    if action.state is State.RUNNING and not await self._actions.adopt(action):
                        return actions  # whoever is running it goes on with the rest
                    await self._run(action)
                except Exception:
                    await self._disown(action)
                    raise

    async def will_wake_turn(self, batch: str) -> bool:
        """Whether a running action will wake its turn when it ends.

        One that needed no card won't. Nor will a follow-up, which did so when it began to wait.
        """
        actions = await self._actions.current([batch])
        return any(each.state is State.RUNNING and each.gated and not each.wait for each in actions)

    def lock(self, batch: str) -> asyncio.Lock:
        return self._locks.setdefault(batch, asyncio.Lock())

    async def run_due(self, action: Action, wait: Wait) -> None:
        """Run a follow-up whose condition has just been checked. Hold its batch's lock."""
        try:
            await self._run(action, wait)
        except Exception:
            await self._disown(action)
            raise

    async def context_of(self, action: Action, arguments: Json | None = None) -> Context:
        # Stored times carry their offset, so there is no zone left to ask for.
        person = action.person.model_copy(update={"zone_known": True})
        given = arguments or action.arguments
        ctx = await self._toolbox.context(person, action.place, self._clock(), action.slot, given)
        began = action.expires_at - _GIVEN_UP_AFTER if action.state is State.RUNNING else None
        return replace(ctx, wait=action.wait, began=began)

    def _next(self, actions: list[Action]) -> Action | None:
        done = {action.position for action in actions if action.state is State.DONE}
        for action in actions:
            free = action.state is State.APPROVED and done.issuperset(action.depends_on)
            if action.place.platform in self._platforms and (free or action.state is State.RUNNING):
                return action
        return None

    async def _skip_one(self, actions: list[Action]) -> bool:
        """Withdraw an action that waits for one that will never be done."""
        lost = {a.position: a.tool for a in actions if a.state not in (*UNSETTLED, State.DONE)}
        for action in actions:
            needed = next((lost[at] for at in action.depends_on if at in lost), None)
            if needed and action.state in UNSTARTED:
                outcome = skipped(action.tool, {}, needed, action.person)
                async with self._store.write() as tx:
                    await self._actions.move(
                        tx, action, action.ended(outcome, self._clock()), NODBOT
                    )
                return True
        return False

    async def _refusal(self, ctx: Context, tool: Tool, action: Action) -> Text | None:
        waived = action.decision == WAIVED
        try:
            await self._policy.check_run(
                ctx.asker, tool, action.arguments, action.approvals, waived=waived
            )
        except Failure as failure:
            return failure.text
        return None

    async def _run(self, action: Action, due: Wait | None = None) -> None:
        tool, ctx = self._toolbox.tools.get(action.tool), await self.context_of(action)
        interrupted = action.state is State.RUNNING
        if not interrupted and action.ends_at and action.ends_at <= self._clock():
            expired = replace(action, state=State.EXPIRED, expires_at=action.ends_at)
            async with self._store.write() as tx:
                await self._actions.move(tx, action, expired, NODBOT)
            return
        refusal = await self._refusal(ctx, tool, action) if tool and not interrupted else None
        approved = action.state is State.APPROVED and not refusal
        if tool and approved and await self._start_waiting(ctx, tool, action):
            return
        if not interrupted:
            expires_at = self._clock() + _GIVEN_UP_AFTER
            running = replace(
                action, state=State.RUNNING, expires_at=expires_at, wait=due or action.wait
            )
            async with self._store.write() as tx:
                claimed = await self._actions.move(tx, action, running, NODBOT)
            if claimed is None:
                return
            action, ctx = claimed, replace(ctx, wait=claimed.wait, began=ctx.now)
        repeatable = tool and (tool.repeatable or (action.wait and action.wait.repeatable))
        check_lease()
        if refusal:
            outcome = Outcome(action.tool, action.arguments, State.FAILED, error=ctx.say(refusal))
        elif interrupted and not repeatable:
            outcome = interrupted_outcome(action)
        else:
            outcome = await self._toolbox.run(ctx, action.tool, action.arguments)
        if outcome.status is State.UNKNOWN:
            outcome = await self._toolbox.confirmed(ctx, outcome)
        # Nobody else knows the outcome, so it is worth waiting for the store.
        ended = action.ended(outcome, self._clock())
        await self._write_with_retries(lambda tx: self._actions.move(tx, action, ended, NODBOT))

    async def _start_waiting(self, ctx: Context, tool: Tool, action: Action) -> bool:
        """Make the action wait if its tool says so, and return whether it does."""
        if wait := tool.waits and tool.waits(ctx, tool.validate(ctx, action.arguments)):
            async with self._store.write() as tx:
                await self._actions.move(tx, action, action.waiting(wait, self._clock()), NODBOT)
        return bool(wait)

    async def _disown(self, action: Action) -> None:
        """Give up a running action, so that whichever process comes back can adopt it."""
        if epoch := EPOCH.get():
            rows = tables.actions
            mine = update(rows).where(rows.c.id == action.id, rows.c.holder == epoch)
            await self._write_with_retries(lambda tx: tx.execute(mine.values(holder=None)))

    async def _write_with_retries(self, change: Callable[[Transaction], Awaitable[object]]) -> None:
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


def interrupted_outcome(action: Action) -> Outcome:
    error = _INTERRUPTED[action.person.language]
    return Outcome(action.tool, action.arguments, State.UNKNOWN, error=error)
