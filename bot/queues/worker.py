"""Works through a queue table: one row at a time in each lane, lanes side by side."""

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from sqlalchemy import (
    Column,
    ColumnElement,
    Executable,
    Select,
    Table,
    bindparam,
    case,
    func,
    select,
    true,
    update,
)

from integrations.clock import Clock
from integrations.failures import StoreDown
from integrations.slots import SLOT, Slot
from integrations.store.database import Record, Store
from integrations.store.lease import EPOCH
from integrations.store.lists import among

log = logging.getLogger(__name__)

_POLL_SECONDS = 2.0  # for rows that another process wrote into a SQLite file
_SHARED_POLL_SECONDS = 10.0  # PostgreSQL notifies
_PAUSE_SECONDS = 1.0
_MAX_FOR_ONE = 10
_MAX_WITHOUT_SLOT = 1000
GIVE_UP_AFTER = timedelta(hours=24)


def next_try(now: datetime, attempts: int, retry_after: float | None) -> datetime:
    return now + timedelta(seconds=retry_after or min(2 ** min(attempts, 9), 300))


@dataclass(frozen=True)
class Queue:
    """Which rows of a table a worker takes, and what it does with each."""

    table: Table
    person: Column[str]
    """Nobody gets more than a few lanes at once, so that a flood delays only its sender."""
    platforms: Collection[str]
    """Those whose rows this process takes. It may change."""
    work: Callable[[Record], Awaitable[None]]
    """It ends by changing its row's `state` or `not_before`. Until then it may be run again.
    If it leaves the row waiting, it notifies."""
    width: int
    """How many rows are worked on at once, not counting those that wait for an outside server."""
    topic: str = ""
    only: ColumnElement[bool] = field(default_factory=true)
    """Which of the table's rows the topic stands for."""
    background: bool = False
    """Nobody is waiting on its rows."""
    last: ColumnElement[bool] | None = None
    """Which of its rows start only once no other is due."""


class QueueWorker:
    """Takes a queue's rows in order within each lane, and lanes side by side."""

    def __init__(self, store: Store, clock: Clock, queue: Queue) -> None:
        self._store = store
        self._clock = clock
        self._queue = queue
        self._busy: dict[asyncio.Task[None], Record] = {}
        self._slots: set[Slot] = set()
        self._capacity = asyncio.Semaphore(queue.width)
        self._to_release: set[int] = set()
        self._looking = asyncio.Lock()
        self._changed = asyncio.Event()
        self._heads = _heads(queue, shared=store.shared)
        self._take, self._release = _taking(queue.table), _releasing(queue.table)
        store.listen(queue.table, self._changed.set, queue.topic)
        if store.lease:
            store.lease.on_loss.append(self._abandon)

    @asynccontextmanager
    async def running(self, grace: float) -> AsyncIterator[None]:
        """On the way out, due work gets `grace` seconds. What is left resumes at the next start."""
        watcher = asyncio.create_task(self._watch())
        try:
            yield
        finally:
            with suppress(TimeoutError, StoreDown):
                async with asyncio.timeout(grace):
                    await self.drain()
            async with self._looking:
                tasks = [watcher, *self._busy]
                watcher.cancel()
                self._abandon()
            await asyncio.wait(tasks)

    async def drain(self) -> bool:
        """Return once nothing is due or under way, and say whether anything was."""
        worked = False
        while True:
            await asyncio.shield(self._start_due())
            async with self._looking:  # the watcher may be between reaping and starting
                busy = list(self._busy)
            if not busy:
                return worked
            worked = True
            await asyncio.wait(busy, return_when=asyncio.FIRST_COMPLETED)

    def _abandon(self) -> None:
        for task in self._busy:
            task.cancel()

    async def _watch(self) -> None:
        while True:
            self._changed.clear()
            pause = _PAUSE_SECONDS
            try:
                pause = await self._start_due()
            except StoreDown as error:
                log.warning("Couldn't read the %s (%s).", self._queue.table.name, error)
            except Exception:
                log.exception("Couldn't read the %s", self._queue.table.name)
            with suppress(TimeoutError):
                async with asyncio.timeout(pause):
                    await self._changed.wait()

    async def _start_due(self) -> float:
        """Start what can start, and return the seconds until it is worth looking again."""
        async with self._looking:
            for task in [task for task in self._busy if task.done()]:
                self._to_release.add(self._busy.pop(task).id)
            people, due = Counter(map(self._person, self._busy.values())), list[Record]()
            heads = await self._store.rows(
                self._heads,
                platforms=list(self._queue.platforms),
                busy=[row.lane for row in self._busy.values()],
                sated=[who for who, count in people.items() if count >= _MAX_FOR_ONE],
                finished=list(self._to_release),
                room=self._room(),
                now=self._clock(),
            )
            pause = _SHARED_POLL_SECONDS if self._store.shared else _POLL_SECONDS
            for row in heads:
                early = (row.not_before - self._clock()).total_seconds()
                if row.attempts and early > 0:
                    pause = min(float(early), pause)
                    break
                people[self._person(row)] += 1
                if people[self._person(row)] > _MAX_FOR_ONE:
                    self._changed.set()  # others may be waiting behind this person's rows
                else:
                    due.append(row)
            for row in await self._claim(due):
                slot = Slot(self._capacity, self._changed.set, background=self._queue.background)
                self._slots.add(slot)
                task = asyncio.create_task(self._attempt(row, slot))
                task.add_done_callback(partial(self._ended, slot))
                self._busy[task] = row
            return pause

    def _room(self) -> int:
        counted = max(sum(s.wanted for s in self._slots), len(self._busy) - _MAX_WITHOUT_SLOT)
        return max(self._queue.width - counted, 0)

    def _ended(self, slot: Slot, _: object) -> None:
        slot.close()
        self._slots.remove(slot)
        self._changed.set()

    def _person(self, row: Record) -> str:
        return str(getattr(row, self._queue.person.name))

    async def _claim(self, due: list[Record]) -> Sequence[Record]:
        """On a shared store, let go of the finished rows, and take those that are still free."""
        lease, table = self._store.lease, self._queue.table
        if lease is None:
            self._to_release.clear()
            return due
        if lease.epoch is None or not (due or self._to_release):
            return []
        # A claim whose answer is lost is let go with the next.
        finished, wanted = list(self._to_release), [row.id for row in due]
        self._to_release.update(wanted)
        token = EPOCH.set(lease.epoch)
        try:
            async with self._store.write() as tx:
                await tx.lock(f"claim/{table.name}")
                if await tx.execute(self._release, me=lease.epoch, finished=finished):
                    tx.notify(table, self._queue.topic)
                rows = await tx.rows(self._take, me=lease.epoch, wanted=wanted, now=self._clock())
        finally:
            EPOCH.reset(token)
        self._to_release = set()
        if len(rows) < len(due):  # one was locked for a moment
            asyncio.get_running_loop().call_later(0.05, self._changed.set)
        return rows

    async def _attempt(self, row: Record, slot: Slot) -> None:
        EPOCH.set(row.holder)
        SLOT.set(slot)
        try:
            await slot.take()
            await self._queue.work(row)
            return
        except StoreDown as error:
            log.warning(
                "%s row %s waits for the store (%s).", self._queue.table.name, row.id, error
            )
        except Exception:
            log.exception("Couldn't finish %s row %s", self._queue.table.name, row.id)
        await asyncio.sleep(_PAUSE_SECONDS)


def _heads(queue: Queue, *, shared: bool) -> Select[*tuple[Any, ...]]:
    """The first row of each lane that is free."""
    table = queue.table
    mine = table.c.state == "waiting", among(table.c.platform, "platforms"), queue.only
    free = select(table).where(
        table.c.id.in_(select(func.min(table.c.id)).where(*mine).group_by(table.c.lane)),
        ~among(table.c.lane, "busy"),
        ~among(queue.person, "sated"),
    )
    if shared:
        held = table.c.holder.is_not(None) & ~among(table.c.id, "finished")
        free = free.where(table.c.lane.not_in(select(table.c.lane).where(held)))
    if queue.last is not None:
        put_off = (table.c.attempts > 0) & (table.c.not_before > bindparam("now"))
        free = free.order_by(case((put_off, 2), (queue.last, 1), else_=0))
    return free.order_by(table.c.not_before, table.c.id).limit(bindparam("room"))


def _taking(table: Table) -> Executable:
    taken = select(table.c.lane).where(table.c.holder.is_not(None))
    free = select(table.c.id).where(
        among(table.c.id, "wanted"),
        table.c.state == "waiting",
        # Another process may have tried it, and put it off, since it was read.
        (table.c.attempts == 0) | (table.c.not_before <= bindparam("now")),
        table.c.lane.not_in(taken),
    )
    claim = update(table).where(table.c.id.in_(free.with_for_update(skip_locked=True)))
    return claim.values(holder=bindparam("me")).returning(table)


def _releasing(table: Table) -> Executable:
    mine = table.c.holder == bindparam("me")
    return update(table).where(mine, among(table.c.id, "finished")).values(holder=None)
