"""Wakes an approved action that waits, checks its condition, and runs or ends it."""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, select, update

from bot.approvals.action import Action
from bot.approvals.action_store import NODBOT, ActionStore, read_actions
from bot.approvals.gate import Gate
from bot.approvals.runner import Runner
from bot.chat.platform import Unavailable
from bot.schedule.scheduler import MAX_DUE_ROWS
from bot.toolbox.executor import Toolbox
from bot.toolbox.outcome import ENDED_EARLY, State
from integrations.clock import Clock
from integrations.failures import Failure, StoreDown
from integrations.store.database import Store, Transaction
from integrations.store.tables import actions
from integrations.wording import Text
from tools import Context
from tools.waits import Dropped, Wait

_LATE = timedelta(hours=1)
_LOOK_AGAIN_AFTER = timedelta(minutes=10)
_RETRY_SECONDS = 60
_TOO_LATE = Text(
    "It is over an hour late, as Nodbot was away, so its card asks again. /nod pending shows it.",
    "Nodbot이 멈춰 있어 한 시간 넘게 늦었으므로 /nod pending에서 다시 승인해 주세요.",
)
_UNCHECKED = Text(
    "I couldn't check its condition, so it didn't run: {why}",
    "조건을 확인하지 못해 실행하지 않았습니다: {why}",
)


class DueFollowUps:
    """The follow-ups whose time has come, as the scheduler sees them."""

    table = actions
    due_at = actions.c.expires_at

    def __init__(self, rows: ActionStore, platforms: Collection[str]) -> None:
        self._actions = rows
        self.waiting: ColumnElement[bool] = (
            actions.c.state == State.WAITING
        ) & actions.c.platform.in_(platforms)

    async def fire(self, tx: Transaction, now: datetime) -> None:
        """Wake those that are due. One that is still waiting a while later is woken again."""
        due = (
            select(actions.c.id)
            .where(self.waiting, actions.c.expires_at <= now)
            .limit(MAX_DUE_ROWS)
        )
        put_off = update(actions).where(actions.c.id.in_(due.with_for_update()), self.waiting)
        for row in await tx.rows(
            put_off.values(expires_at=now + _LOOK_AGAIN_AFTER).returning(*actions.c["id", "asker"])
        ):
            self._actions.wake(tx, row.id, row.asker, "due")


@dataclass(frozen=True)
class FollowUpRunner:
    """Looks at a follow-up when its time or its mail has come."""

    store: Store
    clock: Clock
    actions: ActionStore
    runner: Runner
    gate: Gate
    toolbox: Toolbox

    async def wake(self, action_id: str) -> None:
        """Check a follow-up, or finish one that a crash cut short. It is safe to repeat."""
        if (action := await self.actions.get(action_id)) is None:
            return
        if action.state is State.RUNNING:
            await self.runner.run(action.batch)
        async with self.runner.lock(action.batch):
            action = await self.actions.get(action_id)
            if action and action.wait and action.state is State.WAITING:
                await self._run_if_due(action, action.wait)
            elif action and action.state in ENDED_EARLY:
                await self._release(action)

    async def end_all(
        self, person_id: str, reason: Text, purposes: Collection[str] | None = None
    ) -> int:
        """End a person's follow-ups, or those that use their `mail` or `calendar`. Say how many.

        What they held is freed at once, while the person's accounts are still linked.
        """
        theirs = select(actions).where(
            actions.c.asker == person_id, actions.c.state == State.WAITING
        )
        ended = 0
        for action in await read_actions(self.store, theirs):
            tool = self.toolbox.tools.get(action.tool)
            uses = {tool.category} if tool else set()
            if action.wait and action.wait.mail:
                uses.add("mail")
            if purposes is None or uses.intersection(purposes):
                dropped = replace(
                    action, state=State.DROPPED, reason=reason[action.person.language]
                )
                async with self.store.write() as tx:
                    ended += bool(await self.actions.move(tx, action, dropped, NODBOT))
                async with self.runner.lock(action.batch):
                    with suppress(Unavailable):
                        await self._release(dropped)
        return ended

    async def _run_if_due(self, action: Action, wait: Wait) -> None:
        ctx, now = await self.runner.context_of(action), self.clock()
        try:
            found = await self._checked(ctx, action, wait)
        except Dropped as dropped:
            reason = ctx.say(dropped.text)
            told = f"{reason}\n{ctx.say(dropped.private)}" if dropped.private else reason
            return await self._change(
                action, replace(action, state=State.DROPPED, reason=reason), told
            )
        except (StoreDown, Unavailable):
            raise
        except Exception as error:
            failed = self.toolbox.failed(ctx, action.tool, action.arguments, error)
            if now < wait.until:
                raise Unavailable("a follow-up's service", _RETRY_SECONDS) from None
            failed = replace(failed, error=ctx.say(_UNCHECKED.format(why=failed.error)))
            return await self._change(action, action.ended(failed, now))
        if not found.due:
            if found != wait:
                await self._change(action, action.waiting(found, now))
        elif found.punctual and not found.repeatable and now > wait.until + _LATE:
            await self._ask_again(action)
        else:
            await self.runner.run_due(action, found)
        return None

    async def _checked(self, ctx: Context, action: Action, wait: Wait) -> Wait:
        tool = self.toolbox.get(action.tool)
        if tool.check is None:
            return wait.now_due() if self.clock() >= wait.until else wait
        async with asyncio.timeout(self.toolbox.settings.tool_seconds):
            return await tool.check(ctx, tool.validate(ctx, action.arguments))

    async def _change(self, old: Action, new: Action, told: str = "") -> None:
        async with self.store.write() as tx:
            if await self.actions.move(tx, old, new, NODBOT) and told:
                self.actions.tell(tx, new, told)

    async def _ask_again(self, action: Action) -> None:
        again = action.next_revision(self.gate.expiry(None))
        async with self.store.write() as tx:
            if await self.actions.move(tx, action, replace(action, state=State.SUPERSEDED), NODBOT):
                await self.actions.create(tx, again, NODBOT)
                self.actions.tell(tx, action, _TOO_LATE[action.person.language])

    async def _release(self, action: Action) -> None:
        tool = self.toolbox.tools.get(action.tool)
        if tool and tool.release:
            ctx = await self.runner.context_of(action)
            try:
                async with asyncio.timeout(self.toolbox.settings.tool_seconds):
                    await tool.release(ctx, tool.validate(ctx, action.arguments))
            except (Failure, TimeoutError) as error:
                raise Unavailable("a follow-up's service") from error
