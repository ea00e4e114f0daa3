"""What goes wrong. It is paced by the traffic, so that a slow machine meets no more of it."""

import asyncio
from collections import Counter
from dataclasses import dataclass, field
from random import Random

from aiohttp import web

from tests.fakes.busy_slack import BusySlack
from tests.fakes.fleet import Fleet, Server
from tests.fakes.postgres import PostgresServer

_METHODS = ("chat.", "conversations.")
_LONGER_THAN_A_LEASE = 12
_UPSET_SHARE = 0.04
_CALLS_A_DROP = 500


@dataclass
class Mishaps:
    fleet: Fleet
    slack: BusySlack
    database: PostgresServer
    random: Random
    count: Counter[str] = field(default_factory=Counter)
    victims: list[Server] = field(default_factory=list)

    async def keep_one_running(self) -> None:
        """As a host does. A process that finds the database down exits, and is started again."""
        while True:
            self.victims.append(server := await self.fleet.launch())
            await asyncio.shield(server.ended)
            self.victims.remove(server)

    async def kill(self) -> None:
        """The process that has run longest, a moment after it is serving."""
        while not any(each.serving for each in self.victims):  # noqa: ASYNC110
            await asyncio.sleep(0.1)
        await asyncio.sleep(self.random.uniform(0.3, 1.5))
        if victim := next((each for each in self.victims if each.serving), None):
            await victim.kill()
            self.count["kills"] += 1

    async def pause(self, server: Server) -> None:
        with server.paused():
            await asyncio.sleep(_LONGER_THAN_A_LEASE)
        self.count["pauses"] += 1

    async def restart_the_database(self) -> None:
        async with self.database.down():
            await asyncio.sleep(3)
        self.count["database restarts"] += 1

    def upset(self, method: str) -> web.Response | str | None:
        """Each call has the same chance, however rarely its method is used."""
        if not method.startswith(_METHODS) or self.random.random() > _UPSET_SHARE:
            return None
        upsets: dict[str, web.Response | str] = {
            "Slack's 429s": web.Response(status=429, headers={"Retry-After": "1"}),
            "Slack's 500s": web.Response(status=500),
            "Slack's lost answers": "lose the answer",
        }
        self.count[name := self.random.choice(list(upsets))] += 1
        return upsets[name]

    async def drop_sockets(self) -> None:
        while True:
            await self._after_calls(_CALLS_A_DROP)
            if self.slack.sockets:
                await self.random.choice(self.slack.sockets).close()
                self.count["dropped sockets"] += 1

    async def _after_calls(self, count: int) -> None:
        enough = len(self.slack.calls) + count
        await self.slack.until(lambda: len(self.slack.calls) >= enough, None)
