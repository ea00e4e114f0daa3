"""These tests kill, pause and starve real `nodbot run` processes, which have no hooks for it."""

from dataclasses import dataclass

import pytest

from tests.fakes.busy_slack import BusySlack
from tests.fakes.fleet import Fleet
from tests.fakes.held_mail import HeldMail
from tests.fakes.obedient_model import ObedientModel
from tests.system.failure.stores import PostgresDatabase, SqliteFile


@dataclass
class World:
    slack: BusySlack
    model: ObedientModel
    smtp: HeldMail
    store: SqliteFile | PostgresDatabase
    fleet: Fleet
    expected_errors: int = 0

    async def sees(self, thread, words):
        def found():
            return next((each for each in self.slack.thread(thread) if words in each.text), None)

        return await self.slack.until(found, 60)

    async def card(self, name, who="ana"):
        thread = await self.slack.mention(who, f"mail {name}")
        return thread, await self.sees(thread, f"The body of {name}.")

    async def answers(self, name):
        await self.sees(await self.slack.mention("ben", f"say {name}"), f"{name}: said")

    async def finished(self, thread, name):
        """All that the thread shows in the end."""
        await self.sees(thread, f"{name}: ")
        await self.store.settled()
        return self.slack.thread(thread)

    async def replace(self, server):
        await server.kill()
        await self.store.clear_away()
        return await self.fleet.start()


@pytest.fixture(params=["sqlite", "postgres"])
def store(request, tmp_path):
    if request.param == "sqlite":
        return SqliteFile(tmp_path / "nodbot.db")
    url = request.getfixturevalue("postgres")
    return PostgresDatabase(url, pytest.importorskip("asyncpg").connect)


@pytest.fixture
async def world(store, tmp_path):
    own = {"NODBOT_HOME": str(tmp_path / "home"), "NODBOT_SECRET_KEY": "k" * 32}
    own["NODBOT_WELCOME"] = "0"
    async with (
        BusySlack().serving() as slack,
        ObedientModel().serving() as model,
        HeldMail().serving() as smtp,
    ):
        settings = own | store.settings | slack.settings | model.settings | smtp.settings
        async with Fleet(tmp_path, settings).running() as fleet:
            yield (world := World(slack, model, smtp, store, fleet))
    for server in fleet.servers:
        print(*server.lines, sep="")  # shown if the test has failed
    assert not slack.faults + model.faults
    assert sum(server.said('"ERROR"') for server in fleet.servers) == world.expected_errors
