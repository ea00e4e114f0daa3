"""Counts lost, doubled and unapproved effects while processes, store and services fail."""

import argparse
import asyncio
import logging
import os
import sys
import time
from collections import Counter
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import asyncpg

from benchmarks.soak.mishaps import Mishaps
from benchmarks.soak.people import People
from tests.fakes.busy_slack import BusySlack
from tests.fakes.fleet import Fleet, Server
from tests.fakes.held_mail import HeldMail
from tests.fakes.obedient_model import ObedientModel
from tests.fakes.postgres import PostgresServer, find_programs

_MISSES = ("lost", "doubled", "unapproved", "misreported")
_QUEUES = ("inbox", "outbox")
_SETTLING_SECONDS = 360  # a post that keeps failing is tried every five minutes


class Soak:
    def __init__(self, options: argparse.Namespace, people: People, mishaps: Mishaps) -> None:
        self._options = options
        self._people = people
        self._mishaps = mishaps
        self._over = False
        self.memory: list[float] = []
        """Of the process that is never killed, after each tenth of the events."""

    async def run(self, survivor: Server) -> None:
        mishaps, slack = self._mishaps, self._people.slack
        hosts = [asyncio.create_task(mishaps.keep_one_running()) for _ in range(2)]
        slack.upset_for, dropping = mishaps.upset, asyncio.create_task(mishaps.drop_sockets())
        names = (slack.hire(f"person{number}") for number in range(self._options.people))
        askers = [asyncio.create_task(self._keep_asking(who)) for who in names]
        with suppress(TimeoutError):
            async with asyncio.timeout(self._options.minutes * 60):
                await asyncio.gather(self._keep_killing(), self._watch(survivor))
        self._over = True
        slack.upset_for = lambda method: None
        dropping.cancel()
        with suppress(TimeoutError):
            async with asyncio.timeout(_SETTLING_SECONDS):
                await asyncio.wait(askers)
                await self._settled(survivor)
        for task in (*askers, *hosts):
            task.cancel()

    @property
    def _progress(self) -> float:
        return self._people.sent.total() / self._options.events

    async def _reach(self, progress: float) -> None:
        while self._progress < progress:  # noqa: ASYNC110
            await asyncio.sleep(0.1)

    async def _keep_asking(self, who: str) -> None:
        """People hold back if they are ahead of the kills, so that every kill meets some work."""
        while self._progress < 1 and not self._over:
            if self._progress * self._options.kills > self._mishaps.count["kills"] + 2:
                await asyncio.sleep(self._people.random.uniform(0.2, 2))
            else:
                await self._people.ask(who)

    async def _keep_killing(self) -> None:
        while (done := self._mishaps.count["kills"]) < self._options.kills:
            await self._reach(done / self._options.kills)
            await self._mishaps.kill()

    async def _watch(self, survivor: Server) -> None:
        for tenth in range(1, 11):
            await self._reach(tenth / 10)
            self.memory.append(survivor.megabytes())
            sent, kills = self._people.sent.total(), self._mishaps.count["kills"]
            print(f"{time.strftime('%T')} {sent} events, {kills} kills", file=sys.stderr)
            if tenth in (2, 4, 8):
                await self._mishaps.pause(survivor)
            if tenth == 6:
                await self._mishaps.restart_the_database()

    async def _settled(self, survivor: Server) -> None:
        """Wait for the last reminders and mails, and then for both queues to be empty."""
        await asyncio.sleep(18)
        queues = [f'nodbot_waiting{{queue="{queue}"}}' for queue in _QUEUES]
        while any(map((await survivor.metrics()).get, queues)):  # noqa: ASYNC110
            await asyncio.sleep(1)


async def _posts_in(url: str, thread: str) -> list[str]:
    """What the outbox believes of a thread in which something went wrong."""
    rows = "SELECT key, state, attempts, generation, posted, error FROM outbox WHERE lane LIKE $1"
    connection = await asyncpg.connect(url)
    found = await connection.fetch(rows, f"%/{thread}")
    await connection.close()
    return [" ".join(map(str, row)) for row in found]


async def _left_in(url: str) -> tuple[list[str], int]:
    """The rows that are unfinished, and how many events were taken over from another process."""
    rows = "SELECT key, attempts, not_before FROM {} WHERE state = 'waiting'"
    running = "SELECT id, position, expires_at FROM actions WHERE state IN ('approved', 'running')"
    connection = await asyncpg.connect(url)
    found = await connection.fetch(" UNION ALL ".join([*map(rows.format, _QUEUES), running]))
    taken_over = await connection.fetchval("SELECT count(*) FROM inbox WHERE strikes > 0")
    await connection.close()
    return [" ".join(map(str, row)) for row in found], taken_over


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in sorted(counts.items()))


async def _main(options: argparse.Namespace) -> int:
    if not (programs := find_programs()):
        sys.exit("The soak needs PostgreSQL's server programs (initdb, pg_ctl). Install them.")
    async with AsyncExitStack() as stack:
        enter, random = stack.enter_async_context, Random(options.seed)  # noqa: S311
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="nodbot-pg-")))
        database = stack.enter_context(PostgresServer(programs, folder).serving())
        rigs = [await enter(rig().serving()) for rig in (BusySlack, ObedientModel, HeldMail)]
        slack, model, smtp = rigs
        settings = {
            "DATABASE_URL": await database.new_database(),
            "NODBOT_HOME": str(folder / "home"),
            "NODBOT_SECRET_KEY": "k" * 32,
            "NODBOT_WELCOME": "0",
            "NODBOT_TURNS_PER_MINUTE": "1000",
        }
        fleet = Fleet(folder, settings | slack.settings | model.settings | smtp.settings)
        survivor = await (await enter(fleet.running())).start()
        people, mishaps = People(*rigs, random), Mishaps(fleet, slack, database, random)
        soak, began, load = Soak(options, people, mishaps), time.monotonic(), os.getloadavg()[0]
        await soak.run(survivor)
        fates = people.verdict()
        unfinished, taken_over = await _left_in(settings["DATABASE_URL"])
        missed = [each for each in people.requests if any(each.name in fates[m] for m in _MISSES)]
        posts = {r.name: await _posts_in(settings["DATABASE_URL"], r.thread) for r in missed[:20]}
        if options.log:
            options.log.write_text("".join(line for s in fleet.servers for line in s.lines))

    print(f"{people.sent.total():,} events in {time.monotonic() - began:.0f} s:", end=" ")
    print(f"{_listed(people.sent)}. Seed {options.seed}, begun at a load average of {load:.1f}.")
    print(f"Mishaps: {_listed(mishaps.count)}, {people.upsets['model']} failed model calls.")
    print(f"Envelopes sent again: {slack.redelivered:,}. Events taken over: {taken_over:,}.")
    print("Errors logged:", sum(each.said('"ERROR"') for each in fleet.servers))
    print("Requests:", _listed(Counter({f: len(n) for f, n in fates.items() if f not in _MISSES})))
    print("Memory by tenths, in MB:", *(f"{each:.0f}" for each in soak.memory))
    for miss in _MISSES:
        print(f"{miss.title()}: {len(fates[miss])}")
        for request in [each for each in missed[:20] if each.name in fates[miss]]:
            asides = [each for each in slack.asides(request.who) if request.name in each.text]
            print(" ", request, slack.thread(request.thread), asides, posts[request.name])
    print(f"Unfinished rows: {len(unfinished)}", *unfinished[:5], sep="\n  ")
    whole = people.sent.total() >= options.events and mishaps.count["kills"] >= options.kills
    if not whole:
        print("The time ran out first. Allow more with --minutes.")
    return int(any(fates[miss] for miss in _MISSES) or bool(unfinished) or not whole)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.soak", description=__doc__)
    parser.add_argument("--events", type=int, default=10_000, help="messages, clicks and commands")
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--people", type=int, default=120, help="each has one request at a time")
    parser.add_argument("--minutes", type=float, default=45, help="when to stop, finished or not")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--log", type=Path, metavar="FILE", help="keep the processes' logs")
    logging.getLogger("aiohttp.server").disabled = True  # the fakes' clients keep being killed
    sys.exit(asyncio.run(_main(parser.parse_args())))
