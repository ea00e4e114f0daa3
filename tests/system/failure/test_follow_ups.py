"""A mail is to be chased, and processes are killed while it waits and while it goes."""

import pytest

from bot.config.settings import read_settings
from integrations.accounts.vault import Vault
from integrations.clock import system_clock
from integrations.store.opening import open_store
from tests.fakes.gmail import FakeGmail
from tests.fakes.oauth import FakeProvider
from tests.integrations.mail.services import ANA, letter

pytestmark = pytest.mark.failure

BOTH = ["job", "Re: job"]


@pytest.fixture
async def gmail(world):
    fake = FakeGmail(provider := FakeProvider("google", system_clock))
    async with provider.serving(*fake.routes):
        site = {"NODBOT_PUBLIC_URL": "https://nodbot.team.test", "NODBOT_WATCH_SECONDS": "1"}
        world.fleet.environment |= provider.settings | site
        settings = read_settings(world.fleet.environment)
        settings.home.mkdir(exist_ok=True)
        async with open_store(settings.store_url) as store:
            login = provider.login(ANA).model_copy(update={"lacks": ("calendar",)})
            await Vault(store, lambda: [settings.secret_key]).put("slack:UANA", login)
        yield fake
    assert not fake.faults


async def approved(world):
    thread = await world.slack.mention("ana", "chase job")
    await world.slack.click("ana", await world.sees(thread, "Waiting for"), "Approve")
    return thread


def subjects(gmail):
    return [mail["Subject"] for mail in gmail.mails]


@pytest.mark.parametrize(("before", "sent"), [("waiting", 1), ("done", 2)])
async def test_a_kill_before_a_record_loses_and_repeats_nothing(world, gmail, before, sent):
    server = await world.fleet.start()
    await world.store.stall("actions", before)
    thread = await approved(world)
    await gmail.provider.until(lambda: len(gmail.mails) == sent, 60)
    await world.replace(server)
    await world.sees(thread, "✅ Done.")
    assert subjects(gmail) == BOTH


async def test_a_reply_that_comes_twice_during_downtime_drops_the_chase(world, gmail):
    server = await world.fleet.start()
    thread = await approved(world)
    await world.sees(thread, "the chase goes")
    await server.kill()
    for _ in range(2):
        gmail.put(ANA, letter("Re: job", "Done already."), system_clock())
    await world.replace(server)
    await world.sees(thread, "was answered")
    await world.store.settled()
    told = [each for each in world.slack.dms("ana") if "Done already." in each.text]
    assert (subjects(gmail), len(told)) == (["job"], 1)


@pytest.mark.parametrize("store", ["postgres"], indirect=True)
async def test_three_processes_chase_once(world, gmail):
    for _ in range(3):
        await world.fleet.start()
    await world.sees(await approved(world), "✅ Done.")
    await world.store.settled()
    assert subjects(gmail) == BOTH
