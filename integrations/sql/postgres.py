"""PostgreSQL. Each call has a connection of its own, so no setting or lock outlives it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

import asyncpg

from integrations.database_url import UNREACHABLE, Address
from integrations.failures import BadInput, Failure, Unconfirmed
from integrations.sql.backend import (
    OWN_STORE,
    OWN_TABLES,
    READS_ONLY,
    REFUSED,
    ROWS_ONLY,
    SLOW,
    ChangeSize,
    Rows,
    Table,
)
from integrations.sql.postgres_reading import read_only
from integrations.sql.statements import Change
from integrations.wording import Text

_IS_OWN = "SELECT $1::name[] <@ array_agg(relname) FROM pg_class WHERE relname = ANY($1)"
_TABLES = """
SELECT c.oid::regclass::text AS name, concat_ws(E'\n',
  '-- ' || obj_description(c.oid, 'pg_class'),
  (SELECT string_agg(concat_ws(' ',
      quote_ident(attname), format_type(atttypid, atttypmod),
      (SELECT 'IN (' || string_agg(quote_literal(enumlabel), ', ' ORDER BY enumsortorder) || ')'
       FROM pg_enum WHERE enumtypid = atttypid),
      CASE WHEN attnotnull THEN 'NOT NULL' END,
      CASE WHEN attidentity <> '' THEN 'IDENTITY' END,
      'DEFAULT ' || pg_get_expr(adbin, adrelid),
      '-- ' || col_description(c.oid, attnum)), E'\n' ORDER BY attnum)
   FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
   WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped),
  (SELECT string_agg(pg_get_constraintdef(oid), E'\n' ORDER BY contype DESC, conname)
   FROM pg_constraint WHERE conrelid = c.oid AND contype <> 'n'))
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition
  AND n.nspname !~ '^(pg_|information_schema$)' AND has_schema_privilege(n.oid, 'USAGE')
  AND has_any_column_privilege(c.oid, 'SELECT')
ORDER BY 1
"""
_FURTHER = """
WITH RECURSIVE reached(id) AS (
  SELECT to_regclass($1)::oid
  UNION SELECT conrelid FROM pg_constraint JOIN reached ON confrelid = id
  WHERE CASE $2 WHEN 'DELETE' THEN confdeltype WHEN 'UPDATE' THEN confupdtype END IN ('c', 'n', 'd')
)
SELECT id::regclass::text FROM reached WHERE id <> to_regclass($1) OR EXISTS (
  SELECT FROM pg_constraint WHERE conrelid = id AND confrelid = id
  AND $2 = 'DELETE' AND confdeltype IN ('c', 'n', 'd'))
UNION SELECT tgname || '()' FROM pg_trigger JOIN reached ON tgrelid = id WHERE NOT tgisinternal
ORDER BY 1
"""
_UNCOUNTABLE = Text(
    "Its rows can't be counted without changing something ({reason}). "
    "Write it as one plain INSERT, UPDATE or DELETE.",
    "아무것도 바꾸지 않고는 행 수를 셀 수 없습니다({reason}). "
    "단순한 INSERT, UPDATE, DELETE 문 하나로 작성하세요.",
)
_LOST = Text(
    "The connection to the database was lost as the change was being saved.",
    "변경 내용을 저장하는 도중에 데이터베이스 연결이 끊어졌습니다.",
)
_DISCONNECTED = (
    *(OSError, asyncpg.InterfaceError),
    *(asyncpg.PostgresConnectionError, asyncpg.OperatorInterventionError),
)


@dataclass(frozen=True)
class Postgres:
    """An operator's PostgreSQL database."""

    address: Address
    trusted: bool
    seconds: float
    dialect = "PostgreSQL"

    async def tables(self) -> list[Table]:
        async with self._transaction() as connection:
            return [Table(name, name, about) for name, about in await connection.fetch(_TABLES)]

    async def read(self, sql: str, max_rows: int) -> Rows:
        async with self._transaction(READS_ONLY) as connection:
            return await read_only(connection, sql, max_rows, self.trusted)

    async def count(self, sql: str) -> ChangeSize:
        """By a query, since a rollback undoes neither `nextval` nor all that a function does."""
        change = Change(sql)
        async with self._transaction(_UNCOUNTABLE) as connection:
            # The server checks its names and types, and that it is one plain statement.
            await connection.fetch(f"PREPARE change AS {sql}")
            await connection.execute("DEALLOCATE change")
            counting = change.counting()
            further = await connection.fetch(_FURTHER, counting.table, change.verb)
            counted = await read_only(connection, counting.query, 1, self.trusted)
        rows = int(str(counted.rows[0][0]))
        return ChangeSize(rows, counting.at_most, further=tuple(name for (name,) in further))

    async def change(self, sql: str, approved: ChangeSize) -> int:
        verb = Change(sql).verb
        async with self._transaction() as connection:
            statement = await connection.prepare(sql, name="")
            await statement.fetch()
            done, *_, rows = statement.get_statusmsg().split()
            if done != verb:
                raise BadInput(ROWS_ONLY)
            approved.check(int(rows))
            try:
                await connection.execute("COMMIT")
            except _DISCONNECTED:
                raise Unconfirmed(_LOST) from None
            return int(rows)

    @asynccontextmanager
    async def _transaction(self, if_it_writes: Text = REFUSED) -> AsyncIterator[asyncpg.Connection]:
        """It rolls back unless it is told to commit."""
        try:
            connection = await asyncpg.connect(
                self.address.for_asyncpg(),
                timeout=min(10, self.seconds),
                command_timeout=self.seconds + 1,
                statement_cache_size=0,  # a pooler may hand each transaction to another server
                server_settings={"application_name": "Nodbot"},
            )
        except (OSError, ValueError, asyncpg.PostgresError, asyncpg.InterfaceError) as error:
            raise Failure(UNREACHABLE.format(reason=self.address.scrub(error))) from None
        try:
            limit = max(1, round(self.seconds * 1000))
            await connection.execute(
                f"BEGIN; SET LOCAL statement_timeout = {limit};"
                "SET LOCAL standard_conforming_strings = on"
            )
            if await connection.fetchval(_IS_OWN, OWN_TABLES):
                raise Failure(OWN_STORE)
            yield connection
        except (asyncpg.PostgresError, *_DISCONNECTED) as error:
            raise self._explain(error, if_it_writes) from None
        finally:
            with suppress(*_DISCONNECTED):
                await asyncio.shield(connection.close(timeout=2))

    def _explain(self, error: Exception, if_it_writes: Text) -> Failure:
        reason = self.address.scrub(error)
        if isinstance(error, asyncpg.QueryCanceledError | TimeoutError):
            return Failure(SLOW.format(seconds=self.seconds))
        if isinstance(error, _DISCONNECTED):
            return Failure(UNREACHABLE.format(reason=reason))
        writes = asyncpg.ReadOnlySQLTransactionError, asyncpg.InvalidCursorDefinitionError
        return BadInput(
            (if_it_writes if isinstance(error, writes) else REFUSED).format(reason=reason)
        )
