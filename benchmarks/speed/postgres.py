"""Two processes on PostgreSQL against one, and where the machine's CPU goes."""

import os
import time
from collections import defaultdict
from contextlib import AsyncExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil

from benchmarks.speed.bots import AT_ONCE, Bot, cpu_seconds, open_bot
from benchmarks.speed.options import Options, progress
from benchmarks.speed.table import Report, Row, figure, markdown


class _Use(NamedTuple):
    """CPU is in milliseconds a turn."""

    per_second: float
    bots: float
    database: float
    harness: float

    def cells(self) -> list[str]:
        cores = (self.bots + self.database + self.harness) * self.per_second / 1000
        shares = (figure(ms, " ms") for ms in (self.bots, self.database, self.harness))
        return [figure(self.per_second, ""), *shares, f"{cores:.2f} of {os.cpu_count()}"]


async def measure(options: Options, report: Report) -> None:
    from tests.fakes.postgres import PostgresServer, find_programs

    if not (programs := find_programs()):
        report.details.append("PostgreSQL wasn't measured: initdb and pg_ctl aren't installed.")
        return
    progress("One process and two on PostgreSQL")
    rounds, turns = options.size(3, 1), options.size(200, 100)
    uses = defaultdict(list)
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="nodbot-pg-")))
        server = stack.enter_context(PostgresServer(programs, folder, fsync=True).serving())
        database = psutil.Process(int((folder / "data/postmaster.pid").read_text().split()[0]))
        described = await _describe(server.url("postgres"))
        bots = {}
        for processes in (1, 2):
            url = await server.new_database()
            bot = bots[processes] = await stack.enter_async_context(open_bot(DATABASE_URL=url))
            await bot.learn_history(AT_ONCE + rounds * turns)
            for _ in range(processes):
                await stack.enter_async_context(bot.running())
            await bot.play(AT_ONCE, AT_ONCE)
        for _ in range(rounds):
            for processes, bot in bots.items():
                uses[processes].append(await _round(bot, turns, database))
    one, two = (_Use(*map(median, zip(*uses[processes], strict=True))) for processes in (1, 2))
    name = "Turns a second, two processes on PostgreSQL"
    report.rows.append(Row(name, "", two.per_second, "one process", one.per_second, None))
    heads = ["Processes", "Turns a second", "CPU a turn: bots", "Database", "Harness", "Cores busy"]
    report.details += [
        markdown(heads, [["1", *one.cells()], ["2", *two.cells()]]),
        f"{described} ran on the same machine, for {rounds} × {turns} turns "
        f"with {AT_ONCE} conversations at once.",
    ]


async def _round(bot: Bot, turns: int, database: psutil.Process) -> _Use:
    stored, played = cpu_seconds(database), time.process_time()
    bout = await bot.play(turns, AT_ONCE)
    stored, played = cpu_seconds(database) - stored, time.process_time() - played
    return _Use(bout.per_second, bout.cpu_ms, stored * 1000 / turns, played * 1000 / turns)


async def _describe(url: str) -> str:
    import asyncpg

    connection = await asyncpg.connect(url)
    try:
        version, fsync = [
            await connection.fetchval(f"SHOW {n}") for n in ("server_version", "fsync")
        ]
    finally:
        await connection.close()
    return f"PostgreSQL {version.split()[0]} with fsync {fsync}"
