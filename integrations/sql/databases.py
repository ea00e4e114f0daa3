"""The operator's databases by name, and attached files that are queried like them."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from cachetools import LRUCache
from pydantic import BaseModel, Field

from integrations.child.pool import Pool
from integrations.database_url import Address, read_address
from integrations.documents.library import StoredFile
from integrations.failures import BadInput, Failure
from integrations.sql.backend import OWN_STORE, Reader, Writer
from integrations.sql.sqlite import Sqlite
from integrations.wording import Text

_MAX_ROWS = 50_000
_CACHED_BYTES = 100_000_000
_CHILDREN = Pool(4)

_NO_DRIVER = Text(
    "PostgreSQL needs a driver: install Nodbot with its `postgres` extra.",
    "PostgreSQL 드라이버가 없습니다. Nodbot을 `postgres` 옵션과 함께 설치하세요.",
)
_NO_GUARANTEE = Text(
    "Nodbot can't make a connection to {kind} read-only. Give “{name}” a login that can only read, "
    "and say so with trust_login = true in nodbot.toml.",
    "Nodbot은 {kind} 연결을 읽기 전용으로 만들 수 없습니다. “{name}”에 읽기 권한만 있는 계정을 "
    "지정하고 nodbot.toml에 trust_login = true를 넣으세요.",
)
_READ_ONLY = Text(
    "“{name}” can't be changed: it has read_only = true in nodbot.toml.",
    "“{name}” 데이터베이스는 nodbot.toml에 read_only = true로 지정되어 변경할 수 없습니다.",
)
_NO_CHANGES = Text(
    "Nodbot changes only SQLite and PostgreSQL, where it can count rows first and roll back.",
    "Nodbot은 행 수를 미리 세고 되돌릴 수 있는 SQLite와 PostgreSQL만 변경합니다.",
)


class DatabaseEntry(BaseModel, frozen=True, extra="forbid"):
    """A `[databases.NAME]` table."""

    url: str = Field(repr=False)
    read_only: bool = False
    trust_login: bool = False
    """Query it even where only the login's own rights keep a query from writing."""
    max_rows: Annotated[int, Field(gt=0, le=1_000_000)] = _MAX_ROWS


@dataclass(frozen=True)
class QueryTarget:
    """Something to query."""

    name: str
    reader: Reader
    max_rows: int = _MAX_ROWS
    notes: tuple[Text, ...] = ()
    """How a file was read, where that bears on the answer."""


class Databases:
    """Finds the database or file that a name means."""

    def __init__(
        self, entries: Mapping[str, DatabaseEntry], folder: Path, own_store: str, seconds: float
    ) -> None:
        """Relative paths count from `folder`. `own_store` is the URL of Nodbot's own database."""
        self.names = list(entries)
        self.children = _CHILDREN
        # A statement stops, and rolls back, before its tool is stopped.
        self.seconds = seconds * 0.8
        self._entries = entries
        self._folder = folder
        self._own_file = own_store.partition("sqlite:///")[2]
        self._attached = LRUCache[str, tuple[bytes, tuple[Text, ...]]](
            _CACHED_BYTES, getsizeof=lambda kept: min(len(kept[0]), _CACHED_BYTES)
        )

    def source(self, name: str) -> QueryTarget:
        entry = self._entries[name]
        address = read_address(entry.url)
        reader: Reader | None = self._guarded(entry, address)
        if reader is None:
            if not entry.trust_login:
                raise Failure(_NO_GUARANTEE.format(kind=address.kind, name=name))
            from integrations.sql.generic import GenericDatabase

            reader = GenericDatabase(address, self.children, self.seconds)
        return QueryTarget(name, reader, entry.max_rows)

    def writer(self, name: str) -> Writer:
        entry = self._entries[name]
        if entry.read_only:
            raise BadInput(_READ_ONLY.format(name=name))
        if writer := self._guarded(entry, read_address(entry.url)):
            return writer
        raise BadInput(_NO_CHANGES)

    async def attached(self, file: StoredFile, largest: int) -> QueryTarget:
        from integrations.documents.sheets import read_sheets
        from integrations.sql.attached import image_of

        if (kept := self._attached.get(file.id)) is None:
            sheets = await read_sheets(file, largest)
            lead = "{sheet}: {note}" if len(sheets) > 1 else "{note}"
            notes = [Text(lead, lead).format(sheet=s.name, note=n) for s in sheets for n in s.notes]
            kept = await asyncio.to_thread(image_of, sheets), tuple(notes[:10])
            self._attached[file.id] = kept
        return QueryTarget(file.name, Sqlite(kept[0], self.children, self.seconds), notes=kept[1])

    async def close(self) -> None:
        """No connection outlives its call, so only the attached files are left to let go of."""
        self._attached.clear()

    def _guarded(self, entry: DatabaseEntry, address: Address) -> Writer | None:
        """For the databases that can be made to refuse a query's writes."""
        if address.kind == "sqlite":
            path = address.file(self._folder)
            # A copy, or a store on PostgreSQL, is known by its tables once it is opened.
            if self._own_file and path.samefile(self._own_file):
                raise Failure(OWN_STORE)
            return Sqlite(path, self.children, self.seconds)
        if address.kind != "postgresql":
            return None
        if find_spec("asyncpg") is None:
            raise Failure(_NO_DRIVER)
        from integrations.sql.postgres import Postgres

        return Postgres(address, entry.trust_login, self.seconds)
