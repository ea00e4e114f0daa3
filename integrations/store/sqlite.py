"""The store in one SQLite file: one connection writes, and a few read beside it."""

import asyncio
import glob
import os
import sqlite3
import time
from collections import deque
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import TypeVar

from sqlalchemy import Executable

from integrations.failures import Failure
from integrations.private_files import create_private, make_private
from integrations.store.database import Record, Store, Transaction, Values
from integrations.store.migrate import is_current, upgrade_file
from integrations.store.sqlite_calls import Call, Compiled, Connection, call_of, connect

_READERS = 3
_HELD_UP = 0.01  # seconds
_Result = TypeVar("_Result")


class _Transaction(Transaction):
    """It begins at the first statement whose result is needed, which may be never."""

    dialect = "sqlite"

    def __init__(
        self, store: Store, connection: Connection, turn: asyncio.Lock, opening: list[Call]
    ) -> None:
        super().__init__()
        self.queued: list[Call] = []
        self.opening = opening
        self.begun = False
        self.settled = False
        self.error: Exception | None = None
        self._store = store
        self._connection = connection
        self._turn = turn

    async def rows(self, statement: Executable, /, **values: object) -> Sequence[Record]:
        return await self.send(call_of(statement, values).rows)

    async def execute(self, statement: Executable, /, **values: object) -> int:
        return await self.send(call_of(statement, values).execute)

    async def execute_each(self, statement: Executable, rows: Sequence[Values]) -> None:
        def each(connection: sqlite3.Connection) -> None:
            compiled = Compiled(statement, tuple(rows[0]))
            values = (compiled.call(row).values for row in rows)
            connection.executemany(compiled.call(rows[0]).sql, values)

        if rows:
            await self.send(each)

    def queue(self, statement: Executable, /, **values: object) -> None:
        self.queued.append(call_of(statement, values))

    async def lock(self, name: str) -> None:
        if not self.begun:
            await self.send(lambda _: None)

    async def send(self, work: Callable[[sqlite3.Connection], _Result]) -> _Result:
        calls, self.queued = self.queued, []
        if not self.begun:
            await self._turn.acquire()
            self.begun, calls = True, self.opening + calls

        def after_those_queued(connection: sqlite3.Connection) -> _Result:
            for call in calls:
                call.execute(connection)
            return work(connection)

        with self._store.translated_errors():
            return await self._connection.run(after_those_queued)


def _opening(*, synced: bool) -> list[Call]:
    return [Call(f"PRAGMA synchronous={'FULL' if synced else 'NORMAL'}"), Call("BEGIN IMMEDIATE")]


_SYNCED, _UNSYNCED = _opening(synced=True), _opening(synced=False)


def _commit_together(connection: sqlite3.Connection, group: Sequence[_Transaction]) -> None:
    """Under load, many transactions share one wait for the disk."""
    opening = _SYNCED if any(tx.opening is _SYNCED for tx in group) else _UNSYNCED
    try:
        for call in opening + [call for tx in group for call in tx.queued]:
            call.execute(connection)
        connection.commit()
    except Exception as error:
        with suppress(sqlite3.Error):
            connection.rollback()
        for tx in group:
            if len(group) == 1 or isinstance(error, sqlite3.OperationalError):
                tx.error = error
            else:  # the fault is that of one of them
                _commit_together(connection, [tx])
    for tx in group:
        tx.settled = True


class Sqlite(Store):
    """The `Store` in a SQLite file."""

    def __init__(self, path: Path, writer: Connection, readers: list[Connection]) -> None:
        super().__init__()
        self._path = path
        self._writer = writer
        # Queueing here is fair; SQLite's own busy handler sleeps and retries.
        self._turn = asyncio.Lock()
        self._ready: list[_Transaction] = []
        self.readers = readers
        self._asked_at = {reader: deque[float]() for reader in readers}

    async def rows(self, statement: Executable, /, **values: object) -> Sequence[Record]:
        call, now, asked_at = call_of(statement, values), time.monotonic(), self._asked_at
        # Waking a thread costs more than most reads, so the first does all unless it is held up.
        prompt = (r for r, asked in asked_at.items() if not asked or now - asked[0] < _HELD_UP)
        reader = next(prompt, None) or min(asked_at, key=lambda each: len(asked_at[each]))
        asked_at[reader].append(now)
        try:
            with self.translated_errors():
                return await reader.run(call.rows)
        finally:
            asked_at[reader].popleft()

    @asynccontextmanager
    async def write(self, *, synced: bool = True) -> AsyncIterator[Transaction]:
        tx = _Transaction(self, self._writer, self._turn, _SYNCED if synced else _UNSYNCED)
        try:
            yield tx
            if tx.begun:
                await tx.send(sqlite3.Connection.commit)
            elif tx.queued:
                await self._commit_with_others(tx)
        except BaseException:
            if tx.begun:
                with suppress(sqlite3.Error):
                    await self._writer.rollback()
            raise
        finally:
            if tx.begun:
                self._turn.release()
        for news in tx.changed:
            self.wake(news)

    async def _commit_with_others(self, tx: _Transaction) -> None:
        self._ready.append(tx)
        try:
            async with self._turn:
                if not tx.settled:
                    group, self._ready = self._ready, []
                    await self._writer.run(lambda connection: _commit_together(connection, group))
        finally:
            if tx in self._ready:
                self._ready.remove(tx)
        if tx.error:
            with self.translated_errors():
                raise tx.error

    @asynccontextmanager
    async def snapshot(self) -> AsyncIterator[Transaction]:
        async with connect(self._path) as connection:
            yield _Transaction(self, connection, asyncio.Lock(), [Call("BEGIN")])

    def trouble_in(self, error: Exception) -> BaseException | None:
        wrong_sql = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_ERROR
        return error if isinstance(error, sqlite3.OperationalError) and not wrong_sql else None


@asynccontextmanager
async def open_sqlite(path: Path) -> AsyncIterator[Store]:
    async with AsyncExitStack() as stack:
        try:
            await asyncio.to_thread(_keep_private, path)
            writer = await stack.enter_async_context(connect(path))
            if not is_current(await writer.run(_revision), str(path)):
                await asyncio.to_thread(upgrade_file, path)
            readers = [await stack.enter_async_context(connect(path)) for _ in range(_READERS)]
        except (sqlite3.Error, OSError) as error:
            raise Failure(
                f"Can't open the store at {path} ({error}). Check NODBOT_HOME and DATABASE_URL."
            ) from error
        yield Sqlite(path, writer, readers)


def _keep_private(path: Path) -> None:
    """SQLite gives its side files the store's own mode when it makes them."""
    create_private(real := Path(os.path.realpath(path)))
    if real.is_file():
        logs = [Path(f"{real}{ending}") for ending in ("-wal", "-shm", "-journal")]
        make_private([real, *logs, *path.parent.glob(f"{glob.escape(path.name)}.*.lock")])


def _revision(connection: sqlite3.Connection) -> str:
    if not connection.execute("PRAGMA table_info(alembic_version)").fetchall():
        return ""
    return "".join(row[0] for row in connection.execute("SELECT version_num FROM alembic_version"))
