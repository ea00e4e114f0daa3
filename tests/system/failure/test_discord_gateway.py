"""Discord allows one connection. Its address is patched, so these bots share the test's process."""

from contextlib import AsyncExitStack

import pytest
from sqlalchemy import delete

from bot.config.settings import read_settings
from bot.server.serve import serve
from integrations.store.tables import workers
from tests.fakes.discord_wire import DiscordWire
from tests.system.failure.stores import eventually

pytestmark = pytest.mark.failure


async def test_one_holds_it_and_another_takes_it_over(environment, postgres, monkeypatch):
    async def holders(*apps):
        return [app for app in apps if app.election.attended] if await healthy(*apps) else []

    async def healthy(*apps):
        return all([(await app.election.states())["discord"] for app in apps])

    async with DiscordWire().serving(monkeypatch) as wire, AsyncExitStack() as leaving:
        settings = read_settings(environment | wire.settings | {"DATABASE_URL": postgres})
        first = await leaving.enter_async_context(serve(settings))
        await wire.until(lambda: wire.greetings)
        async with serve(settings) as second:
            await eventually(lambda: healthy(first, second))
            assert (await holders(first, second), len(wire.greetings)) == ([first], 1)

            await leaving.aclose()
            await eventually(lambda: holders(second))
            assert len(wire.greetings) == 2

            async with second.store.write() as tx:  # as if it had been paused
                await tx.execute(delete(workers))
            await wire.until(lambda: len(wire.greetings) == 3)
            await eventually(lambda: holders(second))
