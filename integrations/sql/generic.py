"""Any other database that SQLAlchemy has a dialect for. Only the login's rights keep it safe."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from sqlalchemy import Connection, NullPool, create_engine, inspect, make_url
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import create_async_engine

from integrations.child.pool import Pool
from integrations.database_url import UNREACHABLE, Address
from integrations.failures import BadInput, Failure
from integrations.sql.backend import READS_ONLY, REFUSED, SLOW, Rows, Table, collect

Result = TypeVar("Result")


@dataclass(frozen=True)
class GenericDatabase:
    """Any other database. Its driver runs in a child process, where a query can be stopped."""

    address: Address
    children: Pool
    seconds: float

    @property
    def dialect(self) -> str:
        return self.address.kind

    async def tables(self) -> list[Table]:
        return await self._run(_tables)

    async def read(self, sql: str, max_rows: int) -> Rows:
        return await self._run(partial(_read, sql, max_rows, self.seconds))

    async def _run(self, work: Callable[[Connection], Result]) -> Result:
        try:
            return await self.children.run(self.seconds, _connected, self.address, work)
        except TimeoutError:
            raise Failure(SLOW.format(seconds=self.seconds)) from None


def _connected(address: Address, work: Callable[[Connection], Result]) -> Result:
    """Nothing is ever committed."""

    def explained(connection: Connection) -> Result:
        try:
            return work(connection)
        except DBAPIError as error:
            raise BadInput(REFUSED.format(reason=address.scrub(error.orig or error))) from None

    async def with_async_driver() -> Result:
        async with create_async_engine(address.url, poolclass=NullPool).connect() as connection:
            return await connection.run_sync(explained)

    try:
        if make_url(address.url).get_dialect().is_async:
            return asyncio.run(with_async_driver())
        with create_engine(address.url, poolclass=NullPool).connect() as connection:
            return explained(connection)
    except Failure:
        raise
    except Exception as error:  # a driver may raise anything, and its traceback may hold the URL
        reason = address.scrub(getattr(error, "orig", None) or error)
        raise Failure(UNREACHABLE.format(reason=reason)) from None


def _tables(connection: Connection) -> list[Table]:
    inspector, quote = inspect(connection), connection.dialect.identifier_preparer.quote
    found = []
    for name in sorted([*inspector.get_table_names(), *inspector.get_view_names()]):
        lines = [f"{quote(each['name'])} {each['type']}" for each in inspector.get_columns(name)]
        lines += [
            f"FOREIGN KEY ({', '.join(key['constrained_columns'])}) REFERENCES "
            f"{key['referred_table']}({', '.join(key['referred_columns'])})"
            for key in inspector.get_foreign_keys(name)
        ]
        found.append(Table(name, quote(name), "\n".join(lines)))
    return found


def _read(sql: str, max_rows: int, seconds: float, connection: Connection) -> Rows:
    if connection.dialect.name in ("mysql", "mariadb"):  # they go on after the client has left
        mariadb = getattr(connection.dialect, "is_mariadb", False)
        limit = (
            f"statement_time = {seconds}" if mariadb else f"execution_time = {seconds * 1000:.0f}"
        )
        connection.exec_driver_sql(f"SET SESSION max_{limit}, sql_select_limit = {max_rows + 1}")
    options = {"stream_results": True, "no_parameters": True}
    result = connection.exec_driver_sql(sql, execution_options=options)
    if not result.returns_rows:
        raise BadInput(READS_ONLY.format(reason="no rows"))
    return collect(list(result.keys()), result, max_rows)
