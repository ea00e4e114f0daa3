"""SQLite, as the event loop sees it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar, TypeVarTuple

from integrations.child.pool import Pool
from integrations.failures import Failure, Unconfirmed
from integrations.sql import sqlite_child
from integrations.sql.backend import SLOW, ChangeSize, Rows, Table
from integrations.sql.statements import Change
from integrations.sql.statistics import NAMES

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")

_GRACE = 1
"""The child stops by itself when time is up, unless it is inside one long function."""


@dataclass(frozen=True)
class Sqlite:
    """An operator's SQLite file, or an attached file's tables."""

    source: Path | bytes
    """A file, or the image of a database in memory."""
    children: Pool
    seconds: float
    dialect = f"SQLite, with {NAMES}"

    async def tables(self) -> list[Table]:
        return await self._run(sqlite_child.tables)

    async def read(self, sql: str, max_rows: int) -> Rows:
        return await self._run(sqlite_child.read, sql, max_rows)

    async def count(self, sql: str) -> ChangeSize:
        Change(sql)  # refuses any other kind of statement
        return await self._run(sqlite_child.change, sql, None)

    async def change(self, sql: str, approved: ChangeSize) -> int:
        Change(sql)  # refuses any other kind of statement
        return (await self._run(sqlite_child.change, sql, approved, killed=Unconfirmed)).rows

    async def _run(
        self,
        work: Callable[[Path | bytes, float, *Arguments], Result],
        *arguments: *Arguments,
        killed: type[Failure] = Failure,
    ) -> Result:
        try:
            return await self.children.run(
                self.seconds + _GRACE, work, self.source, self.seconds, *arguments
            )
        except TimeoutError:
            raise killed(SLOW.format(seconds=self.seconds)) from None
