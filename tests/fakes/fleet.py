"""Real `nodbot run` processes, to be killed, paused and watched from outside."""

import asyncio
import json
import os
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from signal import SIGCONT, SIGSTOP

import aiohttp

from tests.fakes.base import Observable, free_port
from tests.fakes.forking import Forked


class _Process(Forked):
    @property
    def pid(self):
        return self._process.pid


class Server(Observable):
    def __init__(self, process, port):
        super().__init__()
        self.process = process
        self.port = port
        self.lines = []
        """Its log."""
        self.serving = False
        self.ended = asyncio.create_task(self._read_log())
        """Gives its exit status."""
        self.ended.add_done_callback(lambda _: self.changed())

    async def _read_log(self):
        async for line in self.process.stderr:
            self.lines.append(line.decode())
            self.serving |= b'"Serving ' in line
            self.changed()
        self.serving = False
        return await self.process.wait()

    @property
    def log(self):
        return [json.loads(line) for line in self.lines]

    def said(self, words):
        return sum(words in line for line in self.lines)

    async def came_up(self):
        await self.until(lambda: self.serving or self.ended.done(), 120)
        return self.serving

    async def kill(self):
        self.serving = False
        if not self.ended.done():
            self.process.kill()
        await asyncio.shield(self.ended)

    @contextmanager
    def paused(self):
        os.kill(self.process.pid, SIGSTOP)
        try:
            yield
        finally:
            os.kill(self.process.pid, SIGCONT)

    async def get(self, path):
        async with aiohttp.request("GET", f"http://127.0.0.1:{self.port}{path}") as answer:
            return answer.status, await answer.text()

    async def probes(self):
        return {path: (await self.get(path))[0] for path in ("/health", "/ready")}

    async def metrics(self):
        lines = (await self.get("/metrics"))[1].splitlines()
        pairs = (line.rpartition(" ") for line in lines if not line.startswith("#"))
        return {name: float(value) for name, _, value in pairs}

    def megabytes(self):
        pages = int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


class Fleet:
    def __init__(self, folder, environment):
        self.folder = folder
        self.environment = environment | {"NODBOT_HOST": "127.0.0.1", "TZ": "UTC"}
        self.servers = []

    @asynccontextmanager
    async def running(self):
        try:
            yield self
        finally:
            for server in self.servers:
                await server.kill()

    async def launch(self, **settings):
        port = free_port()
        environment = self.environment | {"PORT": str(port)} | settings
        process = await _Process().start(["run"], self.folder, environment)
        process.stdin.close()
        self.servers.append(server := Server(process, port))
        return server

    async def start(self, **settings):
        server = await self.launch(**settings)
        assert await server.came_up(), server.lines
        return server

    async def start_together(self, count):
        return await asyncio.gather(*(self.start() for _ in range(count)))
