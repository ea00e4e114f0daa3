"""The store in PostgreSQL, shared by any number of processes."""

import asyncio
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from importlib.util import find_spec
from typing import Any

from sqlalchemy import (
    ARRAY,
    Connection,
    CursorResult,
    Executable,
    Text,
    bindparam,
    event,
    func,
    inspect,
    select,
    text,
)
from sqlalchemy.exc import DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from integrations.database_url import read_address
from integrations.failures import BadInput, Failure, StoreDown
from integrations.store.database import Record, Store, Transaction, Values
from integrations.store.lease import CHANNEL, EPOCH, Lease
from integrations.store.migrate import is_current, upgrade
from integrations.store.tables import workers

# Lost connections, deadlocks, a full disk, a shutdown, a standby, and a session that idled.
_PASSING = ("08", "40", "53", "55", "57", "58", "25006", "25P03")
# A paused process must not keep its locks for longer than its lease.
_IMPATIENT = "SET idle_in_transaction_session_timeout = '4s'"
# Under another name, a long transaction also outlasts its process's lease.
_PATIENT = """SELECT set_config('idle_in_transaction_session_timeout', '10min', true),
set_config('application_name', 'nodbot-patient', true)"""
_STILL_MINE = (
    select(workers.c.id)
    .where(workers.c.id == bindparam("epoch"))
    .with_for_update(read=True, key_share=True)
)
_LOCK = select(func.pg_advisory_xact_lock(func.hashtextextended(bindparam("name"), 0)))
_NOTIFY = select(func.pg_notify(CHANNEL, func.unnest(bindparam("news", type_=ARRAY(Text)))))


class _Transaction(Transaction):
    dialect = "postgresql"

    def __init__(self, store: Store, connection: AsyncConnection) -> None:
        super().__init__()
        self._store = store
        self._connection = connection
        self._queued: list[tuple[Executable, Values]] = []

    async def rows(self, statement: Executable, /, **values: object) -> Sequence[Record]:
        return (await self._send(statement, values)).all()

    async def execute(self, statement: Executable, /, **values: object) -> int:
        return (await self._send(statement, values)).rowcount

    async def execute_each(self, statement: Executable, rows: Sequence[Values]) -> None:
        if rows:
            await self._send(statement, rows)

    def queue(self, statement: Executable, /, **values: object) -> None:
        self._queued.append((statement, values))

    async def lock(self, name: str) -> None:
        await self.rows(_LOCK, name=name)

    async def commit(self) -> None:
        if self.changed:
            self.queue(_NOTIFY, news=list(self.changed))
        with self._store.translated_errors():
            await self._flush()
            await self._connection.commit()

    async def _send(
        self, statement: Executable, values: Values | Sequence[Values]
    ) -> CursorResult[*tuple[Any, ...]]:
        with self._store.translated_errors():
            await self._flush()
            return await self._connection.execute(statement, values)

    async def _flush(self) -> None:
        while self._queued:
            await self._connection.execute(*self._queued.pop(0))


class Postgres(Store):
    """The `Store` in PostgreSQL."""

    def __init__(
        self, engine: AsyncEngine, name: str, connect: Callable[[], Awaitable[Any]]
    ) -> None:
        super().__init__()
        self.lease = Lease(name, connect, self.wake)
        self._engine = engine
        self._reading = engine.execution_options(isolation_level="AUTOCOMMIT")

    async def rows(self, statement: Executable, /, **values: object) -> Sequence[Record]:
        with self.translated_errors():
            async with self._reading.connect() as connection:
                return (await connection.execute(statement, values)).all()

    @asynccontextmanager
    async def write(self, *, synced: bool = True) -> AsyncIterator[Transaction]:
        """Claimed work commits only while its lease stands, and holds off a takeover meanwhile.
        Every commit is synced, since others act on what they see."""
        async with self._transaction() as tx:
            if (epoch := EPOCH.get()) and not await tx.rows(_STILL_MINE, epoch=epoch):
                raise StoreDown("another process has taken this work over")
            yield tx

    @asynccontextmanager
    async def snapshot(self) -> AsyncIterator[Transaction]:
        async with self._transaction() as tx:
            tx.queue(text("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"))
            tx.queue(text(_PATIENT))
            yield tx

    @asynccontextmanager
    async def _transaction(self) -> AsyncIterator[Transaction]:
        """What the block itself raises passes through as it is."""
        with self.translated_errors():
            connection = await self._engine.connect()
        try:
            yield (tx := _Transaction(self, connection))
            await tx.commit()
        finally:
            with self.translated_errors():
                await connection.close()
        for news in tx.changed:
            self.wake(news)

    def trouble_in(self, error: Exception) -> BaseException | None:
        import asyncpg

        cause = error.orig if isinstance(error, DBAPIError) and error.orig else error
        state = str(getattr(cause, "sqlstate", ""))
        lost = asyncpg.InterfaceError, asyncpg.InternalClientError, OSError, PoolTimeout
        broken = any(isinstance(each, lost) for each in (cause, cause.__cause__))
        passes = state.startswith(_PASSING) or (broken and "invalid input" not in str(cause))
        return cause if passes else None


def _without_nul(*call: Any) -> tuple[str, Any]:
    """PostgreSQL's text can't hold NUL, which people can paste."""
    _, _, statement, parameters, _, many = call

    def clean(row: tuple[object, ...]) -> tuple[object, ...]:
        return tuple(v.replace("\0", "\ufffd") if isinstance(v, str) else v for v in row)

    return statement, [*map(clean, parameters)] if many and isinstance(parameters, list) else clean(
        parameters
    )


@asynccontextmanager
async def open_postgres(url: str, *, create: bool = True) -> AsyncIterator[Store]:
    if not find_spec("asyncpg"):
        raise BadInput("DATABASE_URL needs Nodbot installed with its `postgres` extra.")
    import asyncpg

    address, name = read_address(url), f"nodbot-{uuid.uuid4().hex}"

    async def connect() -> Any:
        opening = asyncio.ensure_future(
            asyncpg.connect(
                address.for_asyncpg(),
                timeout=10,
                command_timeout=60,
                server_settings={"application_name": name},
            )
        )
        try:
            connection = await asyncio.shield(opening)
        except asyncio.CancelledError:
            # Cancelled just as its socket opens, asyncpg leaves an error for asyncio to log.
            with suppress(Exception):
                (await asyncio.wait_for(opening, 0.2)).terminate()
            raise
        await connection.execute(_IMPATIENT)
        return connection

    engine = create_async_engine(
        "postgresql+asyncpg://",
        async_creator=connect,
        pool_size=10,
        max_overflow=0,
        hide_parameters=True,  # errors reach the log, and parameters hold people's messages
    )
    event.listen(engine.sync_engine, "before_cursor_execute", _without_nul, retval=True)
    store = Postgres(engine, name, connect)
    try:
        try:
            async with engine.begin() as connection:
                await connection.run_sync(_migrate, create)
        except Failure:
            raise
        except Exception as error:
            reason = address.scrub(getattr(error, "orig", error))
            raise Failure(f"DATABASE_URL doesn't open ({reason}). Check it.") from None
        assert store.lease
        async with store.lease.held():
            yield store
    finally:
        await engine.dispose()


def _migrate(connection: Connection, create: bool) -> None:
    connection.exec_driver_sql(_PATIENT)
    connection.execute(_LOCK, {"name": "migrate"})  # processes that start together migrate once
    revision = None
    if inspect(connection).has_table("alembic_version"):
        revision = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    if not (revision or create):
        raise Failure("There is no store in that database. Check DATABASE_URL.")
    if not is_current(revision or "", "DATABASE_URL"):
        upgrade(connection)
