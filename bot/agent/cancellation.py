"""Stops a turn. Only the model and reads are cut short: a write that has begun finishes."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress

from sqlalchemy import select, update

from bot.agent.turns import Turn, TurnState
from integrations.failures import StoreDown
from integrations.store.database import Record, Store
from integrations.store.lists import among
from integrations.store.tables import turns

_STOPPED = select(turns.c.id).where(among(turns.c.id, "here"), turns.c.stopped)


class Stopped(Exception):
    """The person stopped this turn."""


class Cancellation:
    """Stops running turns, in this process and in others."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._watched: list[str] = []
        self._stopped: set[str] = set()
        self._scopes: dict[str, asyncio.Timeout] = {}
        self._checks: set[asyncio.Task[None]] = set()
        if store.shared:
            store.listen(turns, self._on_remote_stop)

    async def stop(self, person_id: str, turn_id: str | None = None) -> bool:
        """Stop one of the person's turns, or all. Return whether there was any to stop."""
        under_way = (turns.c.state == TurnState.RUNNING) | turns.c.id.in_(self._scopes)
        theirs = update(turns).where(turns.c.person_id == person_id, under_way)
        chosen = theirs.where(turns.c.id == turn_id) if turn_id else theirs
        async with self._store.write() as tx:
            stopped = await tx.rows(chosen.values(stopped=True).returning(turns.c.id))
            tx.notify(turns)
        self._cut_short(stopped)
        return bool(stopped)

    @contextmanager
    def watching(self, turn_id: str) -> Iterator[None]:
        """Listen for a stop. Enter this before the turn is read, so that none is missed."""
        self._watched.append(turn_id)
        try:
            yield
        finally:
            self._watched.remove(turn_id)
            if turn_id not in self._watched:
                self._stopped.discard(turn_id)

    @asynccontextmanager
    async def stoppable(self, turn: Turn) -> AsyncIterator[None]:
        if turn.stopped or turn.id in self._stopped:
            raise Stopped
        scope = self._scopes[turn.id] = asyncio.timeout(None)
        try:
            async with scope:
                yield
        except TimeoutError:
            if scope.expired():
                raise Stopped from None
            raise
        finally:
            del self._scopes[turn.id]

    def _cut_short(self, stopped: Sequence[Record]) -> None:
        for row in stopped:
            if row.id in self._watched:
                self._stopped.add(row.id)
            if (scope := self._scopes.get(row.id)) and not scope.expired():
                scope.reschedule(0)

    def _on_remote_stop(self) -> None:
        """Cut short the turns running here that another process has marked as stopped."""

        async def check() -> None:
            with suppress(StoreDown):
                self._cut_short(await self._store.rows(_STOPPED, here=list(self._watched)))

        if self._watched:
            self._checks.add(task := asyncio.create_task(check()))
            task.add_done_callback(self._checks.discard)
