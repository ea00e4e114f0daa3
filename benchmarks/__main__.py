"""Measures Nodbot beside its peers, and prints the table as Markdown."""

import argparse
import asyncio
import os
import resource
from collections.abc import Callable, Collection
from importlib.util import find_spec
from pathlib import Path

from benchmarks.speed import acknowledgement, early_reads, growth, postgres, side_by_side, startup
from benchmarks.speed.bots import NODBOT, RUNTIMES
from benchmarks.speed.options import Options
from benchmarks.speed.table import Report

_MEASURES = {
    "cpu": side_by_side.measure,
    "throughput": side_by_side.measure,
    "latency": side_by_side.measure,
    "memory": side_by_side.measure,
    "growth": growth.measure,
    "acknowledgement": acknowledgement.measure,
    "startup": startup.measure,
    "reads": early_reads.measure,
    "postgres": postgres.measure,
}
_OPEN_FILES = 8192


def _some_of(known: Collection[str]) -> Callable[[str], list[str]]:
    def read(text: str) -> list[str]:
        names = text.replace(",", " ").split()
        if not names or set(names) - set(known):
            raise argparse.ArgumentTypeError(f"choose from {', '.join(known)}")
        return names

    return read


def _options() -> Options:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    for flag, name, known in (("--only", "ROW", _MEASURES), ("--runtime", "NAME", RUNTIMES)):
        listed, read = ", ".join(known), _some_of(known)
        parser.add_argument(flag, metavar=f"{name},...", type=read, default=[*known], help=listed)
    parser.add_argument("--quick", action="store_true", help="fewer turns, for a rough idea")
    parser.add_argument(
        "--profile", metavar="FILE", type=Path, help="write Nodbot's cProfile of the cpu row"
    )
    given = parser.parse_args()
    if set(given.runtime) - {NODBOT} and not find_spec("agents"):
        parser.error("the peers aren't installed. Use scripts/uv run --group peers.")
    if given.profile and "cpu" not in given.only:
        parser.error("--profile needs the cpu row")
    if given.profile and not given.profile.parent.is_dir():
        parser.error(f"--profile: there is no folder {given.profile.parent}")
    return Options(
        given.only, given.runtime, given.quick, given.profile and given.profile.resolve()
    )


async def _run(options: Options) -> None:
    report, load = Report(), os.getloadavg()[0]
    try:
        for measure in dict.fromkeys(m for row, m in _MEASURES.items() if row in options.rows):
            await measure(options, report)
    finally:  # a late failure shouldn't cost the rows before it
        kind = "A quick run, too short to quote" if options.quick else "A full run"
        report.details.append(f"{kind}, begun at a load average of {load:.1f}.")
        if report.rows:
            print(report)


if __name__ == "__main__":
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(_OPEN_FILES, hard)), hard))
    asyncio.run(_run(_options()))
