"""What the rigs share."""

import asyncio
import socket
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from aiohttp import web


class Clock:
    """Starts on Wednesday 2027-02-10, at 10:00 in Seoul."""

    def __init__(self):
        self.now = datetime(2027, 2, 10, 1, 0, tzinfo=UTC)

    def __call__(self):
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)


@dataclass
class Seen:
    """A message of the bot's, as a person sees it."""

    text: str
    buttons: list[str]
    raw: object = field(repr=False)


@dataclass
class SeenForm:
    """An open form, with the text in each input by its label."""

    values: dict[str, str]
    raw: object = field(repr=False)
    note: str = ""


class Observable:
    """Lets a test wait for something to happen in a rig, without sleeping."""

    def __init__(self):
        self._changed = asyncio.Event()

    def changed(self):
        self._changed.set()
        self._changed = asyncio.Event()

    async def until(self, condition, seconds=30):
        async with asyncio.timeout(seconds):
            while not (value := condition()):
                await self._changed.wait()
        return value


@asynccontextmanager
async def loopback(*routes):
    app = web.Application(client_max_size=50_000_000)
    app.add_routes(routes)
    runner = web.AppRunner(app, shutdown_timeout=0.01, handler_cancellation=True)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    try:
        yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
