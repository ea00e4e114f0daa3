"""Whether a turn costs more when the store is large."""

import asyncio
import os
import shutil
from statistics import median

from benchmarks.speed.bots import Bot, open_bot
from benchmarks.speed.options import Options, progress
from benchmarks.speed.script import EARLIER
from benchmarks.speed.table import Report, Row, at_most

_FEW = 1000
_PEOPLE = 5000
_IN_A_CONVERSATION = 2 * len(EARLIER)
_WARMING = 9
_TURNS = _FEW // _IN_A_CONVERSATION - 1 - _WARMING


async def measure(options: Options, report: Report) -> None:
    many, rounds = options.size(1_000_000, 100_000), options.size(7, 1)
    progress(f"Storing {many:,} messages")
    async with open_bot() as small, open_bot() as large:
        await small.learn_history(_FEW // _IN_A_CONVERSATION - 1, _PEOPLE)
        await large.learn_history(many // _IN_A_CONVERSATION - 1, _PEOPLE)
        size = large.store.stat().st_size
        progress(f"Turns among {_FEW:,} and {many:,} messages")
        among_few, among_many = [], []
        for number in range(rounds):
            among_few.append(await _cpu_ms(_twin(small, str(number))))
            among_many.append(await _cpu_ms(large))
    name, against = f"CPU a turn with {many:,} stored messages", f"with {_FEW:,}"
    own, other = median(among_many), median(among_few)
    report.rows.append(Row(name, " ms", own, against, other, at_most(1.2)))
    conversations = many // _IN_A_CONVERSATION
    report.details.append(
        f"The large store took {size / 1e6:,.0f} MB, for {conversations:,} conversations of "
        f"{min(_PEOPLE, conversations):,} people with their finished inbox and outbox rows. "
        f"Each store played {rounds} × {_TURNS} turns, each round in a new process."
    )


def _twin(bot: Bot, name: str) -> Bot:
    """A round uses up the small store's conversations, so each gets the store as it was."""
    (folder := bot.folder / name).mkdir()
    shutil.copy(bot.store, folder)
    return Bot(bot.runtime, bot.stage, folder, bot.settings, list(bot.unused))


async def _cpu_ms(bot: Bot) -> float:
    await asyncio.to_thread(os.sync)  # or the bot's first checkpoint pays for building its store
    async with bot.running():
        await bot.play(_WARMING)
        return (await bot.play(_TURNS)).cpu_ms
