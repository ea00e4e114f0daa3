"""Fires rows when they are due. APScheduler holds one wake-up, for the next of them."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime
from typing import Protocol

from sqlalchemy import Column, ColumnElement, Integer, Table, bindparam, select

from bot.schedule.clock_correction import SKEW, rewind
from integrations.clock import Clock
from integrations.failures import StoreDown
from integrations.store.database import Store, Transaction

log = logging.getLogger(__name__)

MAX_DUE_ROWS = 200  # in one transaction
_POLL_SECONDS = 2  # for rows that another process wrote into a SQLite file
_SHARED_POLL_SECONDS = 10  # PostgreSQL notifies
_PAUSE_SECONDS = 1
_SILENT_SECONDS = 90
_LIMIT = bindparam("most", type_=Integer)  # a statement that is given values is compiled once


class DueRows(Protocol):
    """Rows that fall due."""

    table: Table
    due_at: Column[datetime]
    waiting: ColumnElement[bool]
    """Selects the rows that this process is to fire, now or later."""

    async def fire(self, tx: Transaction, now: datetime) -> None:
        """Act on some or all of the rows that are due."""


class Scheduler:
    """Wakes when the next row is due, and fires it."""

    def __init__(self, store: Store, clock: Clock, timed: Sequence[DueRows]) -> None:
        self._store = store
        self._clock = clock
        self._timed = [
            (rows, select(rows.due_at).where(rows.waiting).order_by(rows.due_at).limit(_LIMIT))
            for rows in timed
        ]
        self._woken = asyncio.Event()
        self._last_tick = time.monotonic()
        self._last_look = clock()
        for rows in timed:
            store.listen(rows.table, self._woken.set)

    @property
    def ticking(self) -> bool:
        return time.monotonic() - self._last_tick < _SILENT_SECONDS

    async def fire_due(self) -> datetime | None:
        """Fire all that is due, and return when the next row will be."""
        if (now := self._clock()) < self._last_look - SKEW:
            await rewind(self._store, now)
        self._last_look, upcoming = now, []
        for rows, first in self._timed:
            while (due := await self._store.value(first, most=1)) and due <= self._clock():
                async with self._store.write() as tx:
                    await rows.fire(tx, self._clock())
                self._last_tick = time.monotonic()
            upcoming += [due] if due else []
        return min(upcoming, default=None)

    @asynccontextmanager
    async def running(self, *hourly: Callable[[], Awaitable[object]]) -> AsyncIterator[None]:
        """Run until exit. Polls and hourly work go by elapsed time, which ignores clock jumps."""
        from apscheduler.schedulers.asyncio import AsyncIOScheduler

        # By default APScheduler drops a job that is a second late.
        defaults = {"misfire_grace_time": None, "max_instances": 10}
        scheduler = AsyncIOScheduler(timezone=UTC, job_defaults=defaults)

        async def wake() -> None:
            self._woken.set()

        async def watch() -> None:
            while True:
                self._woken.clear()
                self._last_tick = time.monotonic()
                try:
                    if due := await self.fire_due():
                        when = datetime.now(UTC) + (due - self._clock())
                        scheduler.add_job(wake, run_date=when, id="next", replace_existing=True)
                except StoreDown as error:
                    log.warning("Couldn't fire what is due (%s).", error)
                    await asyncio.sleep(_PAUSE_SECONDS)
                    continue
                except Exception:
                    log.exception("Couldn't fire what is due")
                with suppress(TimeoutError):
                    async with asyncio.timeout(poll):
                        await self._woken.wait()

        poll = _SHARED_POLL_SECONDS if self._store.shared else _POLL_SECONDS
        await rewind(self._store, self._clock())
        scheduler.start()
        tasks = [asyncio.create_task(each) for each in (watch(), *map(_every_hour, hourly))]
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
            scheduler.shutdown(wait=False)


async def _every_hour(work: Callable[[], Awaitable[object]]) -> None:
    await asyncio.sleep(60)
    while True:
        try:
            await work()
        except StoreDown as error:
            log.warning("Couldn't do the hourly work (%s).", error)
        except Exception:
            log.exception("Couldn't do the hourly work")
        await asyncio.sleep(3600)
