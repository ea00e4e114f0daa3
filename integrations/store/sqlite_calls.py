"""Runs SQLAlchemy's statements on aiosqlite, several to one trip to its thread.

SQLAlchemy's own async engine makes five trips a statement, which was most of a turn's cost.
"""

import asyncio
import sqlite3
from collections import namedtuple
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import aiosqlite
from sqlalchemy.dialects import sqlite

from integrations.store.database import Record, Values

_DIALECT = sqlite.dialect(paramstyle="qmark")
# A page cache can be small: the system keeps one too, and each commit empties the readers'.
_PRAGMAS = "PRAGMA foreign_keys=ON; PRAGMA secure_delete=ON; PRAGMA cache_size=-400"
_Result = TypeVar("_Result")


class Call(NamedTuple):
    """A statement and its values, as the driver takes them."""

    sql: str
    values: Sequence[Any] = ()
    readers: Sequence[tuple[int, Callable[[Any], Any]]] = ()
    """What turns a stored value into ours, by column."""

    def rows(self, connection: sqlite3.Connection) -> list[Record]:
        cursor = connection.execute(self.sql, self.values)
        if not (found := cursor.fetchall()):
            return found
        record = _record(cursor.description)
        for number, stored in enumerate(found):
            row = list(stored)
            for position, read in self.readers:
                row[position] = read(row[position])
            found[number] = record._make(row)
        return found

    def execute(self, connection: sqlite3.Connection) -> int:
        return connection.execute(self.sql, self.values).rowcount


class _Given(NamedTuple):
    """Stands for a value that comes with each call."""

    name: str


class Compiled:
    """A statement as SQL, with what converts its values."""

    def __init__(self, statement: Any, names: Sequence[str]) -> None:
        compiled = statement.compile(dialect=_DIALECT, column_keys=names)
        given = {name: _Given(name) for name in names}
        state = compiled.construct_expanded_state(given, escape_names=False)
        writers = {
            name: bind.type.dialect_impl(_DIALECT).bind_processor(_DIALECT)
            for bind, name in compiled.bind_names.items()
        } | state.processors
        self._sql = state.statement
        self._slots = [(state.parameters[name], writers.get(name)) for name in state.positiontup]
        """For each `?`, its value and what turns that into a stored one."""
        self._readers = [
            (position, read)
            for position, column in enumerate(getattr(statement, "exported_columns", ()))
            if (read := column.type.dialect_impl(_DIALECT).result_processor(_DIALECT, None))
        ]

    def call(self, values: Values) -> Call:
        stored = []
        for slot, write in self._slots:
            value = values[slot.name] if type(slot) is _Given else slot
            stored.append(write(value) if write else value)
        return Call(self._sql, stored, self._readers)


_constant = lru_cache(256)(Compiled)


def call_of(statement: Any, values: Values) -> Call:
    return (_constant if values else Compiled)(statement, tuple(values)).call(values)


@lru_cache(256)
def _record(description: tuple[tuple[Any, ...], ...]) -> Any:
    return namedtuple("Record", [column[0] for column in description], rename=True)


class Connection(aiosqlite.Connection):
    """An aiosqlite connection that runs a function in its thread."""

    async def _connect(self) -> aiosqlite.Connection:
        try:
            return await super()._connect()
        except sqlite3.Error:
            await asyncio.to_thread(self._thread.join)  # or it may report to a loop that has closed
            raise

    async def run(self, work: Callable[[sqlite3.Connection], _Result]) -> _Result:
        """On its thread, after all that was asked before, even if the caller is cancelled."""
        result: _Result = await self._execute(work, self._conn)  # type: ignore[no-untyped-call]
        return result


@asynccontextmanager
async def connect(path: Path) -> AsyncIterator[Connection]:
    opening = partial(sqlite3.connect, path, timeout=30, isolation_level=None)  # BEGIN is by hand
    async with Connection(opening, iter_chunk_size=64) as connection:
        await connection.executescript(_PRAGMAS)
        assert isinstance(connection, Connection)
        yield connection
