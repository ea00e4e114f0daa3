"""The rows that compare runtimes. They take turns in rounds, so a noisy spell hits them all."""

import signal
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import AsyncExitStack
from statistics import median

from benchmarks.speed.bots import AT_ONCE, BARE, NODBOT, RUNTIMES, Bot, Bout, open_bot, resident_mb
from benchmarks.speed.model import Json
from benchmarks.speed.options import Options, progress
from benchmarks.speed.table import (
    Report,
    Row,
    Target,
    at_least,
    at_most,
    figure,
    markdown,
    percentile,
    under,
)

_PAUSE = 0.015  # lets a bot finish what it does after an answer, and go idle


async def measure(options: Options, report: Report) -> None:
    wants_idle = any(row in options.rows for row in ("cpu", "latency"))
    wants_busy = any(row in options.rows for row in ("throughput", "memory"))
    warming = options.size(20, 10)
    idle_rounds, idle_turns = options.size(5, 3) * wants_idle, options.size(50, 20)
    busy_rounds, busy_turns = options.size(3, 1) * wants_busy, options.size(150, 100)
    stored = warming + idle_rounds * idle_turns + busy_rounds * busy_turns
    brief: Json = {}
    idle: dict[str, list[Bout]] = defaultdict(list)
    busy: dict[str, list[Bout]] = defaultdict(list)
    async with AsyncExitStack() as stack:
        bots = []
        for runtime in (each for each in RUNTIMES if each in (NODBOT, *options.runtimes)):
            progress(f"Warming up {RUNTIMES[runtime]}")
            bots.append(bot := await stack.enter_async_context(open_bot(runtime, brief)))
            await bot.learn_history(stored)
            profiled = [sys.executable, "-m", "benchmarks.speed.profiled", str(options.profile)]
            command = profiled if options.profile and runtime == NODBOT else []
            await stack.enter_async_context(bot.running(command))
            await bot.play(warming)
        warm = {bot.runtime: resident_mb(bot.processes[0]) for bot in bots}

        progress("One turn at a time")
        if options.profile:
            bots[0].processes[0].send_signal(signal.SIGUSR1)
        for bot in _in_rounds(bots, idle_rounds):
            idle[bot.runtime].append(await bot.play(idle_turns, pause=_PAUSE))
        if options.profile:
            bots[0].processes[0].send_signal(signal.SIGUSR2)
            report.details.append(
                f"Nodbot was slowed by the profiler, which saw {idle_rounds * idle_turns} turns."
            )

        for bot in _in_rounds(bots, busy_rounds):
            progress(f"{AT_ONCE} at once: {RUNTIMES[bot.runtime]}")
            busy[bot.runtime].append(await bot.play(busy_turns, AT_ONCE))
        loaded = {bot.runtime: resident_mb(bot.processes[0]) for bot in bots}

    lines: list[list[str]] = []

    def add(
        row: str, name: str, unit: str, by: dict[str, float], target: Target | None, peer: str = ""
    ) -> None:
        """Without a `peer`, the target is against the best framework."""
        if row not in options.rows:
            return
        lines.append([name, *(figure(by[bot.runtime], unit) for bot in bots)])
        if target:
            frameworks = [runtime for runtime in by if runtime not in (NODBOT, BARE)]
            choose = min if unit else max  # only the rate has no unit
            best = peer or choose(frameworks, key=by.__getitem__, default="")
            against = RUNTIMES.get(best, "")
            report.rows.append(Row(name, unit, by[NODBOT], against, by.get(best), target))

    add("cpu", "CPU a turn, one at a time", " ms", _medians(idle, "cpu_ms"), at_most(1.3), BARE)
    crowd = f"{AT_ONCE} conversations at once"
    add("throughput", f"Turns a second, {crowd}", "", _medians(busy, "per_second"), at_least(2.5))
    add("throughput", f"CPU a turn, {crowd}", " ms", _medians(busy, "cpu_ms"), at_most(0.35))
    for share in (50, 99):
        added = {
            runtime: 1000 * percentile((s for bout in bouts for s in bout.seconds), share)
            for runtime, bouts in idle.items()
        }
        add("latency", f"Time added to a turn on an idle bot, p{share}", " ms", added, under(1))
    add("memory", "Resident memory, serving Slack", " MB", loaded, at_most(0.9))
    add("memory", f"Resident memory, before {crowd}", " MB", warm, None)
    report.details += [
        markdown(["Measure", *(RUNTIMES[bot.runtime] for bot in bots)], lines),
        f"A turn had {len(brief['tools'])} tools on offer. Each runtime played "
        f"{idle_rounds} × {idle_turns} turns one at a time, and {busy_rounds} × {busy_turns} "
        f"with {crowd}.",
    ]


def _in_rounds(bots: Sequence[Bot], rounds: int) -> Iterator[Bot]:
    for number in range(rounds):
        first = number % len(bots)
        yield from [*bots[first:], *bots[:first]]


def _medians(bouts: dict[str, list[Bout]], name: str) -> dict[str, float]:
    return {runtime: median(getattr(b, name) for b in each) for runtime, each in bouts.items()}
