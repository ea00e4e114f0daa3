"""What every kind of database offers, and says."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Protocol

from integrations.failures import Failure
from integrations.wording import Text

Value = str | int | float | Decimal | None

MAX_BYTES = 5_000_000
"""In one result, so that its CSV file stays under Discord's limit."""
OWN_TABLES = frozenset({"alembic_version", "inbox", "outbox", "turns", "actions"})
"""By these a store of Nodbot's is known, whatever its address."""

OWN_STORE = Text(
    "That database is Nodbot's own store, which holds people's private data. "
    "Name another in nodbot.toml.",
    "개인 데이터가 담긴 Nodbot 자체 저장소는 열 수 없습니다. "
    "nodbot.toml에 다른 데이터베이스를 지정하세요.",
)
REFUSED = Text(
    "The database refused the statement: {reason}. "
    "describe_database lists the tables and their columns.",
    "데이터베이스가 SQL을 거부했습니다: {reason}. "
    "테이블과 열은 describe_database로 확인할 수 있습니다.",
)
READS_ONLY = Text(
    "A query is one SELECT that only reads ({reason}). To change rows, use change_database.",
    "조회에는 읽기만 하는 SELECT 문 하나만 쓸 수 있습니다({reason}). "
    "행을 바꾸려면 change_database를 사용하세요.",
)
ROWS_ONLY = Text(
    "A change is one INSERT, UPDATE or DELETE statement, and does nothing else.",
    "변경에는 INSERT, UPDATE, DELETE 문 하나만 쓸 수 있으며 다른 작업은 할 수 없습니다.",
)
SLOW = Text(
    "The statement was stopped after {seconds:.2g} seconds (NODBOT_TOOL_SECONDS). "
    "Narrow it, or try again if the database was busy.",
    "SQL 실행이 {seconds:.2g}초(NODBOT_TOOL_SECONDS)를 넘어 중단했습니다. "
    "범위를 좁히거나, 데이터베이스가 바빴다면 다시 시도하세요.",
)
TOO_BIG = Text(
    "The statement needs too much memory, or gives a row over 5 MB. Ask for less.",
    "SQL이 메모리를 너무 많이 쓰거나 5MB가 넘는 행을 반환합니다. 범위를 좁혀 주세요.",
)
_MOVED = Text(
    "It would now touch {now} rows, not the {then} on the card, so it was rolled back. "
    "Ask again for a new card.",
    "카드에는 {then}행이었지만 지금은 {now}행이 바뀌게 되어 되돌렸습니다. "
    "다시 요청하면 새 카드를 드립니다.",
)


@dataclass(frozen=True)
class Rows:
    """A query's result."""

    columns: list[str]
    rows: list[list[Value]]
    cut: bool = False
    """There were more, past the limit on rows or on bytes."""


@dataclass(frozen=True)
class Table:
    """A table's name and definition."""

    name: str
    quoted: str
    """Its name as SQL must spell it."""
    definition: str


@dataclass(frozen=True)
class ChangeSize:
    """What a change would touch."""

    rows: int
    at_most: bool = False
    """It skips rows that exist already, and only running it tells how many."""
    further_rows: int = 0
    """Touched by cascades and triggers, where those can be counted."""
    further: tuple[str, ...] = ()
    """Else, the tables that cascades reach and the triggers that may fire."""

    def check(self, rows: int, further_rows: int = 0) -> None:
        """Raise unless this is what was approved."""
        if rows > self.rows or (rows < self.rows and not self.at_most):
            raise Failure(_MOVED.format(now=rows, then=self.rows))
        if further_rows != self.further_rows:
            raise Failure(_MOVED.format(now=rows + further_rows, then=rows + self.further_rows))


class Reader(Protocol):
    """A database that can be queried."""

    @property
    def dialect(self) -> str: ...

    async def tables(self) -> list[Table]: ...

    async def read(self, sql: str, max_rows: int) -> Rows:
        """The database itself keeps this from changing anything."""


class Writer(Reader, Protocol):
    """A database that can also be changed."""

    async def count(self, sql: str) -> ChangeSize:
        """This leaves no lasting effect."""

    async def change(self, sql: str, approved: ChangeSize) -> int:
        """Give the number of rows touched. Roll back if that isn't what was approved."""


def collect(columns: Sequence[str], found: Iterable[Sequence[object]], max_rows: int) -> Rows:
    """Take rows from a cursor until a limit is reached."""
    rows, size = list[list[Value]](), 0
    for raw in found:
        row = [plain(value) for value in raw]
        size += sum(len(str(value).encode()) + 1 for value in row)
        if size > MAX_BYTES and not rows:
            raise Failure(TOO_BIG)
        if size > MAX_BYTES or len(rows) == max_rows:
            return Rows(list(columns), rows, cut=True)
        rows.append(row)
    return Rows(list(columns), rows)


def plain(value: object) -> Value:
    if isinstance(value, bytes):
        return f"x'{value.hex()}'" if len(value) <= 32 else f"<{len(value)} bytes>"
    if isinstance(value, float | Decimal) and not Decimal(value).is_finite():
        return str(Decimal(value))  # JSON has no such numbers
    return value if isinstance(value, Value) else str(value)
