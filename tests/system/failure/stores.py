"""Nodbot's store, watched and hindered through a connection of the test's own."""

import asyncio
import resource
import sqlite3
from contextlib import asynccontextmanager, closing

_UNFINISHED = """SELECT 1 FROM inbox WHERE state = 'waiting'
UNION ALL SELECT 1 FROM outbox WHERE state = 'waiting'"""


async def eventually(probe):
    async with asyncio.timeout(60):
        while not await probe():  # noqa: ASYNC110
            await asyncio.sleep(0.1)


class _Store:
    async def shows(self, query, *, rows=True):
        async def so():
            return bool(await self.rows(query)) == rows

        await eventually(so)

    async def settled(self):
        await self.shows(_UNFINISHED, rows=False)


class SqliteFile(_Store):
    def __init__(self, path):
        self.settings = {"DATABASE_URL": f"sqlite:///{path}"}
        self._path = path

    async def rows(self, query):
        def read():
            with closing(sqlite3.connect(self._path, 30, isolation_level=None)) as connection:
                return connection.execute(query).fetchall()

        return await asyncio.to_thread(read)

    async def stall(self, table, state):
        """A write that gives a row this state never ends."""
        forever = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT i FROM n"
        await self.rows(f"CREATE VIEW forever AS {forever}")
        await self.rows(
            f"CREATE TRIGGER stall BEFORE UPDATE ON {table} WHEN new.state = '{state}' "
            "BEGIN SELECT max(i) FROM forever; END"
        )

    async def clear_away(self):
        await self.rows("DROP TRIGGER IF EXISTS stall")

    @asynccontextmanager
    async def full(self, server):
        """The kernel refuses the process any write past a file's first byte."""
        pid = server.process.pid
        before = resource.prlimit(pid, resource.RLIMIT_FSIZE)
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (1, before[1]))
        yield
        resource.prlimit(pid, resource.RLIMIT_FSIZE, before)


class PostgresDatabase(_Store):
    def __init__(self, url, connect):
        self.settings = {"DATABASE_URL": url}
        self._url = url
        self._connect = connect

    @asynccontextmanager
    async def connection(self):
        connection = await self._connect(self._url)
        try:
            yield connection
        finally:
            await connection.close()

    async def rows(self, query):
        async with self.connection() as connection:
            return [tuple(row) for row in await connection.fetch(query)]

    async def stall(self, table, state):
        await self.define("stall", "PERFORM pg_sleep(600)")
        await self.rows(
            f"CREATE TRIGGER stall BEFORE UPDATE ON {table} FOR EACH ROW "
            f"WHEN (new.state = '{state}') EXECUTE FUNCTION stall()"
        )

    async def clear_away(self):
        """End what a killed process left, with its lease, rather than wait for that each time."""
        await self.rows(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
            "WHERE datname = current_database() AND pid <> pg_backend_pid()"
        )
        await self.rows("DROP FUNCTION IF EXISTS stall CASCADE")
        await self.rows("UPDATE workers SET expires_at = expires_at - interval '1 minute'")

    @asynccontextmanager
    async def full(self, server):
        """Every write gets the error that PostgreSQL gives for a full disk."""
        await self.define("no_room", "RAISE 'No space left on device' USING ERRCODE = 'disk_full'")
        for (table,) in await self.rows("SELECT relname FROM pg_stat_user_tables"):
            await self.rows(
                f"CREATE TRIGGER no_room BEFORE INSERT OR UPDATE ON {table} "
                "FOR EACH ROW EXECUTE FUNCTION no_room()"
            )
        yield
        await self.define("no_room", "NULL")

    async def define(self, name, body):
        await self.rows(
            f"CREATE OR REPLACE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql "
            f"AS $$ BEGIN {body}; RETURN new; END $$"
        )
