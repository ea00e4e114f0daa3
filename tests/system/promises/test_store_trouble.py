"""The store fails at awkward moments, or stops answering."""

import asyncio
import time
from contextlib import asynccontextmanager
from types import SimpleNamespace

from aiohttp import ClientSession

from integrations.failures import StoreDown
from tests.fakes.base import free_port


async def test_an_answer_is_shown_though_its_commit_was_not_confirmed(team, model, monkeypatch):
    write, unconfirmed = team.app.store.write, []

    @asynccontextmanager
    async def losing_a_confirmation(**options):
        async with write(**options) as tx:
            yield tx
        if "outbox/" in tx.changed and not unconfirmed:
            unconfirmed.append(tx)
            raise StoreDown("the connection broke after the commit")

    monkeypatch.setattr(team.app.store, "write", losing_a_confirmation)
    monkeypatch.setattr("bot.queues.worker._PAUSE_SECONDS", 0)
    model.will("Hello.")
    await team.dm("ana", "hi")
    assert (len(unconfirmed), [each.text for each in team.dms("ana")]) == (1, ["Hello."])


async def test_health_fails_while_the_scheduler_is_stuck(team, monkeypatch):
    port, stuck, free = free_port(), asyncio.Event(), asyncio.Event()
    await team.restart(PORT=str(port), NODBOT_HOST="127.0.0.1")

    async def fire_late():
        stuck.set()
        await free.wait()

    async def health():
        async with ClientSession() as http, http.get(f"http://127.0.0.1:{port}/health") as answer:
            return answer.status, (await answer.json())["scheduler"]

    monkeypatch.setattr(team.app.scheduler, "fire_due", fire_late)
    team.app.store.wake(None)
    await stuck.wait()
    assert await health() == (200, True)
    later = SimpleNamespace(monotonic=lambda: time.monotonic() + 100)
    monkeypatch.setattr("bot.schedule.scheduler.time", later)
    assert await health() == (503, False)
    free.set()
    team.app.store.wake(None)
    assert await health() == (200, True)
