"""Transactions, the same on SQLite and on PostgreSQL.

Building and compiling a statement costs several times as much as running it. So one that runs in
every turn is a constant with `bindparam`s, and its values come as keywords.
"""

import hashlib
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, contextmanager, suppress
from datetime import UTC, datetime
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, Protocol

from sqlalchemy import Executable, Table

from integrations.failures import StoreDown
from integrations.store.tables import bookmarks

if TYPE_CHECKING:
    from integrations.store.lease import Lease

Values = Mapping[str, Any]
Changes = Callable[[Any], Values]
"""Given the row that couldn't be inserted, what to set in the one that is in its way."""


class Record(Protocol):
    """A row, whose columns are attributes."""

    def __getattr__(self, column: str) -> Any: ...
    def __getitem__(self, position: Any) -> Any: ...
    def __iter__(self) -> Iterator[Any]: ...
    def _asdict(self) -> dict[str, Any]: ...


def derive_id(*parts: object) -> str:
    """An id that is the same whenever the work is repeated, so a repeat changes nothing."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


class Transaction(ABC):
    """Writes that take effect together or not at all."""

    dialect: str

    def __init__(self) -> None:
        self.changed: set[str] = set()

    @abstractmethod
    async def rows(self, statement: Executable, /, **values: object) -> Sequence[Record]: ...

    @abstractmethod
    async def execute(self, statement: Executable, /, **values: object) -> int:
        """Run a statement and return how many rows it changed."""

    @abstractmethod
    async def execute_each(self, statement: Executable, rows: Sequence[Values]) -> None: ...

    @abstractmethod
    def queue(self, statement: Executable, /, **values: object) -> None:
        """A write whose result nobody needs. It goes with the next statement, or the commit."""

    @abstractmethod
    async def lock(self, name: str) -> None:
        """Take turns with other transactions that lock this name. On SQLite all take turns."""

    async def insert_new(self, table: Table, **values: object) -> bool:
        """Insert a row unless its key is taken. Return whether it was new."""
        return await self.execute(_insert(self.dialect, table), **values) == 1

    async def insert_all_new(self, table: Table, rows: Sequence[Values]) -> None:
        await self.execute_each(_insert(self.dialect, table), rows)

    def queue_new(self, table: Table, **values: object) -> None:
        self.queue(_insert(self.dialect, table), **values)

    def queue_merged(
        self, table: Table, key: tuple[str, ...], changes: Changes, /, **values: object
    ) -> None:
        """Insert a row, or make `changes` to the one that has its key."""
        self.queue(_insert(self.dialect, table, key, changes), **values)

    def upsert(self, table: Table, **values: object) -> None:
        """Insert a row, or change the given columns of the one that has its primary key."""
        key = tuple(column.name for column in table.primary_key)
        self.queue_merged(table, key, _taking(*values), **values)

    def notify(self, table: Table, topic: str = "") -> None:
        """Wake those who listen to `table`, in every process, once this commits."""
        self.changed.add(f"{table.name}/{topic}")


@cache
def _insert(
    dialect: str, table: Table, key: tuple[str, ...] = (), changes: Changes | None = None
) -> Any:
    insert = import_module(f"sqlalchemy.dialects.{dialect}").insert(table).inline()
    if changes is None:
        return insert.on_conflict_do_nothing()
    return insert.on_conflict_do_update(index_elements=key, set_=changes(insert.excluded))


@cache
def _taking(*names: str) -> Changes:
    return lambda new: {name: new[name] for name in names}


class Store(ABC):
    """Nodbot's own database."""

    lease: "Lease | None" = None
    """Where processes share the store, this one's standing among them."""

    def __init__(self) -> None:
        self._in_trouble = False
        self._listeners: dict[str, list[Callable[[], None]]] = defaultdict(list)

    @property
    def shared(self) -> bool:
        return self.lease is not None

    def listen(self, table: Table, listener: Callable[[], None], topic: str = "") -> None:
        """News of the table that names no topic is for all its listeners."""
        for each in {"", topic}:
            self._listeners[f"{table.name}/{each}"].append(listener)

    def wake(self, news: str | None) -> None:
        """With None, everyone."""
        for name in [news] if news else list(self._listeners):
            for listener in self._listeners[name]:
                listener()

    @abstractmethod
    async def rows(self, statement: Executable, /, **values: object) -> Sequence[Record]: ...

    async def value(self, statement: Executable, /, **values: object) -> Any:
        """The first column of the first row, or None."""
        return next((row[0] for row in await self.rows(statement, **values)), None)

    async def takes_writes(self) -> bool:
        """After a write has failed, only another can show that the trouble is over."""
        if self._in_trouble:
            with suppress(StoreDown):
                async with self.write() as tx:
                    tx.upsert(bookmarks, platform="", heard_until=datetime.now(UTC))
                self._in_trouble = False
        return not self._in_trouble

    @abstractmethod
    def write(self, *, synced: bool = True) -> AbstractAsyncContextManager[Transaction]:
        """Any commit outlives the process. One that isn't `synced` may not outlive a power cut,
        until a later one is, so it suits only what would safely be done again."""

    @abstractmethod
    def snapshot(self) -> AbstractAsyncContextManager[Transaction]:
        """Reads that all see the store as it was at one moment."""

    @abstractmethod
    def trouble_in(self, error: Exception) -> BaseException | None:
        """The driver's error, if it is the database's trouble and not the statement's."""

    @contextmanager
    def translated_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if cause := self.trouble_in(error):
                self._in_trouble = True
                raise StoreDown(f"{type(cause).__name__}: {cause}") from error
            raise
