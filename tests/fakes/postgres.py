"""A real PostgreSQL on loopback. Import both fixtures in a conftest.py, and ask for `postgres`."""

import asyncio
import os
import shutil
import subprocess
import tempfile
from contextlib import asynccontextmanager, contextmanager
from itertools import count
from pathlib import Path

import pytest

from tests.fakes.base import free_port

SUPERUSER, PASSWORD = "test", "pg-test-secret"


def find_programs():
    """Debian keeps the server's programs off the PATH."""
    on_path = shutil.which("initdb")
    found = [Path(on_path)] if on_path else Path("/usr/lib/postgresql").glob("*/bin/initdb")
    return max((each.resolve().parent for each in found), default=None)


class PostgresServer:
    def __init__(self, programs, folder, *, fsync=False):
        self.folder = folder
        """The server may write here."""
        self.port = free_port()
        self._programs = programs
        self._fsync = fsync
        self._numbers = count(1)

    @contextmanager
    def serving(self):
        (self.folder / "password").write_text(PASSWORD)
        if os.geteuid() == 0:
            shutil.chown(self.folder, "nobody")
        login = "-U", SUPERUSER, "-A", "password", "--pwfile=password"
        self._run("initdb", "-D", "data", *login, "-E", "UTF8", "--locale=C", "--no-sync")
        self._start()
        try:
            yield self
        finally:
            self._crash()

    @asynccontextmanager
    async def down(self):
        """It stops with no checkpoint, so it has to recover afterwards."""
        await asyncio.to_thread(self._crash)
        try:
            yield
        finally:
            await asyncio.to_thread(self._start)

    def url(self, database):
        return f"postgresql://{SUPERUSER}:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    async def new_database(self):
        import asyncpg

        name = f"test_{next(self._numbers)}"
        connection = await asyncpg.connect(self.url("postgres"))
        try:
            await connection.execute(f"CREATE DATABASE {name}")
        finally:
            await connection.close()
        return self.url(name)

    def _start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k {self.folder} -c fsync={self._fsync}"
        self._run("pg_ctl", "-D", "data", "-l", "log", "-w", "-o", options, "start")

    def _crash(self):
        self._run("pg_ctl", "-D", "data", "-m", "immediate", "stop")

    def _run(self, program, *arguments):
        user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
        command = [self._programs / program, *arguments]
        done = subprocess.run(command, cwd=self.folder, user=user, capture_output=True, timeout=120)
        assert done.returncode == 0, done.stderr.decode()


@pytest.fixture(scope="session")
def postgres_server():
    pytest.importorskip("asyncpg", reason="the `postgres` extra isn't installed")
    if not (programs := find_programs()):
        pytest.skip("PostgreSQL's server programs (initdb, pg_ctl) aren't installed")
    # Not pytest's own folder, which only the user who runs the tests may enter.
    with (
        tempfile.TemporaryDirectory(prefix="nodbot-pg-") as folder,
        PostgresServer(programs, Path(folder)).serving() as server,
    ):
        yield server


@pytest.fixture
async def postgres(postgres_server):
    """The `postgresql://` URL of an empty database, with a superuser's login."""
    return await postgres_server.new_database()
