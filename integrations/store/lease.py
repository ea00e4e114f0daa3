"""A process's lease on a shared store. Rows that it claims name its epoch as their `holder`.

Whoever finds a lease expired ends its process's transactions and deletes it, which frees all its
rows at once. A process that can't renew in time stops its own work first, and comes back under a
new epoch.
"""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from contextvars import ContextVar
from itertools import count
from typing import Any

from integrations.failures import StoreDown

log = logging.getLogger(__name__)

CHANNEL = "nodbot"
EPOCH: ContextVar[str | None] = ContextVar("epoch", default=None)
"""The epoch under which this task's work was claimed."""

_BEAT_SECONDS = 1.0
_TRUSTED_SECONDS = 6.0  # a second less than the others wait
_UNTIL = "now() at time zone 'UTC' + interval '7 seconds'"
_EXPIRED = "SELECT id FROM workers WHERE expires_at < now() at time zone 'UTC'"
_RENEW = f"""
UPDATE workers SET expires_at = {_UNTIL} WHERE id = $1
RETURNING EXISTS ({_EXPIRED}) AS any_dead"""  # noqa: S608
# A process paused in the middle of a statement isn't idle, so no timeout would free its locks.
# A young transaction may be that of a process that has just come back.
_EVICT = f"""
SELECT pg_terminate_backend(pid) FROM pg_stat_activity
WHERE application_name IN (SELECT split_part(id, '/', 1) FROM ({_EXPIRED}) AS dead)
AND usename = session_user AND xact_start < now() - interval '4 seconds'"""  # noqa: S608
_REAP = f"""
WITH dead AS ({_EXPIRED} FOR UPDATE SKIP LOCKED), suspects AS (
    UPDATE inbox SET strikes = 1 WHERE holder IN (SELECT id FROM dead) AND strikes = 0
)
SELECT id FROM dead"""  # noqa: S608

_trusted_until: dict[str | None, float] = {}
"""For each epoch that this process holds."""


def check_lease() -> None:
    """Call it just before acting on the world. A process that was paused fails here."""
    if (epoch := EPOCH.get()) and time.monotonic() > _trusted_until.get(epoch, 0):
        raise StoreDown("this process's lease has lapsed")


class Lease:
    """Shows other processes that this one is alive, and may keep what it has claimed."""

    def __init__(
        self, name: str, connect: Callable[[], Awaitable[Any]], wake: Callable[[str | None], None]
    ) -> None:
        """`name` is the `application_name` of this process's sessions, and of no others."""
        self.epoch: str | None = None
        """None while it has no lease."""
        self.on_loss: list[Callable[[], None]] = []
        self._epochs = (f"{name}/{number}" for number in count(1))
        self._connect = connect
        self._wake = wake
        self._connection: Any = None
        self._watchdog: asyncio.TimerHandle | None = None

    @asynccontextmanager
    async def held(self) -> AsyncIterator[None]:
        await self._beat()
        beating = asyncio.create_task(self._keep_beating())
        try:
            yield
        finally:
            beating.cancel()
            await asyncio.wait([beating])
            if self._watchdog:
                self._watchdog.cancel()
            _trusted_until.pop(self.epoch, None)
            if self._connection:
                with suppress(Exception):  # if this fails, the lease simply runs out
                    await asyncio.wait_for(self._end([self.epoch]), 2)
                self._connection.terminate()

    async def _keep_beating(self) -> None:
        while True:
            await asyncio.sleep(_BEAT_SECONDS)
            try:
                await asyncio.wait_for(self._beat(), _TRUSTED_SECONDS)
            except Exception as error:
                if self._connection:
                    log.warning("The database can't be reached (%s).", type(error).__name__)
                    self._connection.terminate()
                    self._connection = None

    async def _beat(self) -> None:
        if missed_news := self._connection is None:
            self._connection = await self._connect()
            await self._connection.add_listener(CHANNEL, lambda *news: self._wake(news[-1]))
        began, epoch = time.monotonic(), self.epoch
        renewed = await self._connection.fetchrow(_RENEW, epoch) if epoch else None
        if not (renewed and self.epoch):
            self._lose()
            epoch, missed_news = next(self._epochs), True
            await self._connection.execute(f"INSERT INTO workers VALUES ($1, {_UNTIL})", epoch)  # noqa: S608
        self.epoch, _trusted_until[epoch] = epoch, began + _TRUSTED_SECONDS
        if self._watchdog:
            self._watchdog.cancel()
        left = _trusted_until[epoch] - time.monotonic()
        self._watchdog = asyncio.get_running_loop().call_later(left, self._lose)
        if missed_news:
            self._wake(None)
        if not renewed or renewed["any_dead"]:
            await self._connection.execute(_EVICT)
            async with self._connection.transaction():
                if dead := [row["id"] for row in await self._connection.fetch(_REAP)]:
                    await self._end(dead)

    async def _end(self, epochs: list[str | None]) -> None:
        await self._connection.execute("DELETE FROM workers WHERE id = any($1)", epochs)
        await self._connection.execute(f"NOTIFY {CHANNEL}")

    def _lose(self) -> None:
        if self.epoch:
            log.warning("This process's lease lapsed, so its work goes to whoever claims it.")
            del _trusted_until[self.epoch]
            self.epoch = None
            for stop in self.on_loss:
                stop()
