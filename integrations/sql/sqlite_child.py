"""Runs SQLite in a child process: its memory limit is per process, and a kill ends any query."""

import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from integrations.database_url import UNREACHABLE
from integrations.failures import BadInput, Failure
from integrations.sql.backend import (
    OWN_STORE,
    OWN_TABLES,
    READS_ONLY,
    REFUSED,
    ROWS_ONLY,
    SLOW,
    TOO_BIG,
    ChangeSize,
    Rows,
    Table,
    collect,
)
from integrations.sql.sheet_checks import REASONS, Uses, check_query
from integrations.sql.statements import quoted, with_strict_names
from integrations.sql.statistics import add_statistics
from integrations.wording import Text

_SETTINGS = (
    "hard_heap_limit = 500000000",
    "temp_store = MEMORY",  # a large sort writes no file
    "cache_spill = OFF",  # nor does a large change, until it commits
    "foreign_keys = ON",
)
# Virtual tables prepare writes as they open. It is the read-only file that refuses to run them.
_ACTIONS = {
    *(sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_RECURSIVE),
    *(sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE),
}
_LISTINGS = {
    *("table_info", "table_xinfo", "table_list", "foreign_key_list"),
    *("index_info", "index_xinfo", "index_list"),
}
_READINGS = {"data_version", "page_size", "page_count", "user_version"}
_REPLACES = re.compile(r"\breplace\b(?!\s*\()", re.I)  # and not the function
_CATALOG = (
    "SELECT name, sql FROM sqlite_master "  # noqa: S608
    f"WHERE type IN ('table', 'view') AND name != '{REASONS}' ORDER BY name"
)

_NOT_NUMBERS = Text(
    "A statistic was given text that isn't a number, or a percentile out of range. "
    "Leave such rows out with WHERE typeof(column) != 'text'.",
    "통계 함수에 숫자가 아닌 값이나 범위를 벗어난 백분위수가 전달되었습니다. "
    "WHERE typeof(열) != 'text'로 그런 행을 제외하세요.",
)
_BUSY = Text(
    "Another program has locked the database. Try again in a moment.",
    "다른 프로그램이 데이터베이스를 잠갔습니다. 잠시 후 다시 시도하세요.",
)
_THERE_ARE = Text("{error} (there are: {names})", "{error} (있는 테이블: {names})")
_QUOTES = Text("{error} (text goes in 'single quotes')", "{error} (문자열은 '작은따옴표'로 씁니다)")


def tables(source: Path | bytes, seconds: float) -> list[Table]:
    with _open(source, seconds, writes=False) as connection:
        return [
            Table(name, quoted(name), _compact(definition))
            for name, definition in connection.execute(_CATALOG)
            if not name.startswith("sqlite_")
        ]


def read(source: Path | bytes, seconds: float, sql: str, max_rows: int) -> Rows:
    with _open(source, seconds, writes=False) as connection:
        uses = _compile(connection, sql)
        if isinstance(source, bytes) and uses:  # an attached file
            check_query(connection, sql, uses, max_rows)
        cursor = connection.execute(sql)
        if cursor.description is None:
            raise BadInput(READS_ONLY.format(reason="no rows"))
        return collect([column[0] for column in cursor.description], cursor, max_rows)


def change(
    source: Path | bytes, seconds: float, sql: str, approved: ChangeSize | None
) -> ChangeSize:
    """With nothing approved it only counts: closing rolls back, row ids and triggers included."""
    with _open(source, seconds, writes=True) as connection:
        table, inserts = _replacing_in(connection, sql)
        before = _count(connection, table)
        _compile(connection, sql)
        for _ in connection.execute(sql):
            pass  # RETURNING's rows must be taken before the count is known
        rows, total = connection.execute("SELECT changes(), total_changes()").fetchone()
        if table:  # SQLite counts none of the rows that REPLACE deletes
            inserted = rows if inserts else 0
            total += max(0, before + inserted - _count(connection, table))
        if approved:
            approved.check(rows, total - rows)
            connection.set_authorizer(None)
            connection.set_progress_handler(None, 0)
            connection.execute("COMMIT")
        return ChangeSize(rows, further_rows=total - rows)


def _replacing_in(connection: sqlite3.Connection, sql: str) -> tuple[str | None, bool]:
    """The table in which the statement may replace rows, and whether it inserts there."""
    writes: list[tuple[str, bool]] = []

    def note(action: int, table: str | None, *others: str | None) -> int:
        if action in (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE) and table in definitions:
            writes.append((str(table), action == sqlite3.SQLITE_INSERT))
        return _authorize(action, table, *others)

    definitions = dict(connection.execute(_CATALOG))
    connection.set_authorizer(note)
    with suppress(sqlite3.Error):  # it shows again when the statement runs
        connection.execute(f"EXPLAIN {sql}").close()
    connection.set_authorizer(_authorize)
    if writes and _REPLACES.search(f"{sql} {definitions[writes[0][0]]}"):
        return writes[0]
    return None, False


def _count(connection: sqlite3.Connection, table: str | None) -> int:
    if table is None:
        return 0
    return int(connection.execute(f"SELECT count(*) FROM {quoted(table)}").fetchone()[0])  # noqa: S608


def _compact(definition: str) -> str:
    return "\n".join(" ".join(line.split()) for line in definition.splitlines() if line.strip())


def _compile(connection: sqlite3.Connection, sql: str) -> Uses | None:
    """Explain a misspelt name, or else give what the statement uses, if it compiles."""
    uses = Uses()

    def record(action: int, first: str | None, second: str | None, *_: str | None) -> int:
        uses.record(action, first, second)
        return _authorize(action, first, second)

    connection.set_authorizer(record)
    try:
        connection.execute(f"EXPLAIN {with_strict_names(sql)}").close()
    except sqlite3.OperationalError as error:  # any other fault shows again when it runs
        if '"' in sql and str(error).startswith("no such column"):
            raise BadInput(REFUSED.format(reason=_QUOTES.format(error=error))) from None
        if str(error).startswith("no such table"):
            names = ", ".join(quoted(name) for name, _ in connection.execute(_CATALOG))
            reason = _THERE_ARE.format(error=error, names=names[:500] or "-")
            raise BadInput(REFUSED.format(reason=reason)) from None
        return None
    finally:
        connection.set_authorizer(_authorize)
    return uses


def _authorize(action: int, first: str | None, second: str | None, *_: str | None) -> int:
    """SQLite asks this about each thing that a statement would do, as it compiles it."""
    if action == sqlite3.SQLITE_PRAGMA:
        name = str(first).lower()
        allowed = name in _LISTINGS or (name in _READINGS and second is None)
    elif action == sqlite3.SQLITE_FUNCTION:
        allowed = second not in ("load_extension", "fts3_tokenizer")
    else:
        allowed = action in _ACTIONS
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


@contextmanager
def _open(source: Path | bytes, seconds: float, writes: bool) -> Iterator[sqlite3.Connection]:
    deadline = time.monotonic() + seconds
    mode = "rw" if writes else "ro"  # neither creates a file
    uri = f"{source.as_uri()}?mode={mode}" if isinstance(source, Path) else ":memory:"
    try:
        connection = sqlite3.connect(uri, min(5, seconds), isolation_level=None, uri=True)
        with closing(connection):
            if isinstance(source, bytes):
                connection.deserialize(source)
            connection.text_factory = lambda text: text.decode(errors="replace")
            if OWN_TABLES.issubset(name for name, _ in connection.execute(_CATALOG)):
                raise Failure(OWN_STORE)
            for setting in _SETTINGS:
                connection.execute(f"PRAGMA {setting}")
            connection.execute("BEGIN IMMEDIATE" if writes else "PRAGMA query_only = ON")
            add_statistics(connection)
            connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
            connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 50_000_000)
            connection.set_progress_handler(lambda: time.monotonic() > deadline, 1000)
            connection.set_authorizer(_authorize)
            yield connection
    except MemoryError:
        raise Failure(TOO_BIG) from None
    except sqlite3.Error as error:
        raise _explain(error, seconds, writes) from None


def _explain(error: sqlite3.Error, seconds: float, writes: bool) -> Failure:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF  # Python's own errors have none
    if code == sqlite3.SQLITE_INTERRUPT:
        return Failure(SLOW.format(seconds=seconds))
    if code == sqlite3.SQLITE_TOOBIG:
        return Failure(TOO_BIG)
    if code == sqlite3.SQLITE_BUSY:
        return Failure(_BUSY)
    unusable = sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT
    if code in unusable or (writes and code == sqlite3.SQLITE_READONLY):
        return Failure(UNREACHABLE.format(reason=error))
    if code in (sqlite3.SQLITE_AUTH, sqlite3.SQLITE_READONLY):
        return BadInput(ROWS_ONLY if writes else READS_ONLY.format(reason=error))
    if "user-defined aggregate" in str(error):
        return BadInput(_NOT_NUMBERS)
    return BadInput(REFUSED.format(reason=str(error).rstrip(".")[:500]))
