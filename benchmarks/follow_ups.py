"""Measures what 10,000 waiting follow-ups over 500 Gmail accounts cost.

Usage: python -m benchmarks.follow_ups

Each side runs in a process of its own, with the fake model and the fake Gmail in this one.
"""

import asyncio
import statistics
import tempfile
import time
from collections.abc import Mapping
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from sqlalchemy import insert, select

from benchmarks.stalls import MemoryChat
from bot.app import App, open_app
from bot.approvals.gate import Batch
from bot.chat.events import Message
from bot.chat.places import Place
from bot.config.settings import read_settings
from bot.models.catalog import open_catalog
from integrations.accounts.login import Login
from integrations.store.tables import actions
from tests.fakes.base import Clock
from tests.fakes.gmail import FakeGmail
from tests.fakes.oauth import FakeProvider
from tests.fakes.obedient_model import ObedientModel

ACCOUNTS, EACH, INTERVALS, TURNS = 500, 20, 3, 400
MAIL = {"to": "kim@example.com", "subject": "Contract", "body": "Please sign."}


async def _fill(app: App, logins: list[Login]) -> None:
    """Each account's first follow-up is made as any is, and the others are copies of its row."""
    for number, login in enumerate(logins):
        await app.accounts.vault.put(who := f"chat:owner{number}", login)
        batch = Batch(who, await app.people.get("chat", who), Place.direct(who), app.clock())
        await app.gate.call(
            batch, "send_email", MAIL | {"chase_at": "in 3 days", "chase_body": "?"}
        )
    await app.idle()
    for row in await app.store.rows(select(actions)):
        who = row.batch
        copies = [
            row._asdict() | dict.fromkeys(("id", "batch"), f"{who}/{n}") for n in range(1, EACH)
        ]
        async with app.store.write() as tx:
            await tx.execute(insert(actions).values(copies))


async def _turn(app: App, number: int) -> float:
    who, began = f"chat:asker{number}", time.process_time()
    await app.intake.accept(Message(key=who, sender=who, place=Place.direct(who), text="say hi"))
    await app.idle()
    return time.process_time() - began


async def _serve(
    environment: Mapping[str, str], job: str, logins: list[Login]
) -> tuple[float, float]:
    """The median CPU seconds of a turn, and the resident megabytes."""
    settings, clock, cpu = read_settings(environment), Clock(), [0.0]
    async with (
        open_catalog(settings) as catalog,
        open_app(settings, [MemoryChat()], catalog, clock=clock, yes=True) as app,
    ):
        if job == "fill":
            await _fill(app, logins)
        for _ in range(INTERVALS if job == "serve" else 0):
            clock.advance(seconds=settings.watch_seconds)
            await app.idle()
        if job == "serve":
            cpu = [await _turn(app, number) for number in range(TURNS)]
    pages = int(Path("/proc/self/statm").read_text().split()[1])  # noqa: ASYNC240
    return statistics.median(cpu), pages * 4096 / 1e6


def _in_its_process(
    environment: Mapping[str, str], job: str, logins: list[Login]
) -> tuple[float, float]:
    return asyncio.run(_serve(environment, job, logins))


async def main() -> None:
    gmail = FakeGmail(google := FakeProvider("google", Clock()))

    async def run(home: str, job: str, logins: list[Login]) -> tuple[float, float]:
        own = {"NODBOT_HOME": home, "NODBOT_SECRET_KEY": "k" * 32, "NODBOT_WELCOME": "0"}
        environment = (
            own | model.settings | google.settings | {"NODBOT_PUBLIC_URL": "https://x.test"}
        )
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            return await asyncio.wrap_future(pool.submit(_in_its_process, environment, job, logins))

    async with google.serving(*gmail.routes), ObedientModel().serving() as model:
        logins = [google.login(f"owner{number}@team.test") for number in range(ACCOUNTS)]
        with tempfile.TemporaryDirectory() as empty, tempfile.TemporaryDirectory() as full:
            await run(full, "fill", logins)
            none = await run(empty, "serve", [])
            google.requests.clear()
            calls = model.asked.total()
            many = await run(full, "serve", [])
    print(f"Model calls, besides the turns: {model.asked.total() - calls - TURNS}")
    print(f"Requests an account an interval: {len(google.requests) / ACCOUNTS / INTERVALS:.2f}")
    print(f"A turn's CPU, against none waiting: {many[0] / none[0]:.2f}")
    print(f"Memory, against none waiting: {many[1] / none[1]:.2f}")


if __name__ == "__main__":
    asyncio.run(main())
