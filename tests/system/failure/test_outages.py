"""The store is lost or full, and comes back."""

import asyncio

import pytest

from tests.system.failure.stores import eventually

pytestmark = pytest.mark.failure
on_postgres = pytest.mark.parametrize("store", ["postgres"], indirect=True)


async def outlasts(world, server, outage):
    slack = world.slack
    thread, card = await world.card("job")
    await world.store.settled()
    async with outage:
        acknowledged, resent = len(slack.acks), slack.redelivered
        asking = asyncio.gather(slack.click("ana", card, "Approve"), world.answers("late"))
        await eventually(lambda: asyncio.sleep(0, slack.redelivered >= resent + 2))
        assert (len(slack.acks), world.smtp.sent) == (acknowledged, {})
        assert await server.probes() == {"/health": 200, "/ready": 503}
    await asking
    card, _ = await world.finished(thread, "job")
    assert ("✅ Done." in card.text, world.smtp.sent) == (True, {"job": 1})
    assert await server.probes() == {"/health": 200, "/ready": 200}


async def test_a_full_disk_leaves_events_unacknowledged_until_there_is_room(world):
    server = await world.fleet.start()
    await outlasts(world, server, world.store.full(server))


@on_postgres
async def test_a_lost_database_leaves_events_unacknowledged_until_it_is_back(
    world, postgres_server
):
    await outlasts(world, await world.fleet.start(), postgres_server.down())


async def test_a_mail_that_goes_while_the_disk_is_full_is_recorded_afterwards(world):
    server = await world.fleet.start()
    thread, card = await world.card("job")
    hold = world.smtp.hold("job", done=True)
    await world.slack.click("ana", card, "Approve")
    await hold.met()
    async with world.store.full(server):
        hold.released.set()
        await server.until(lambda: server.said("record waits for the store"))
    card, _ = await world.finished(thread, "job")
    assert world.smtp.sent == {"job": 1}
    # If the outage outlasted its lease, the process has lost its say.
    assert ("Outcome unknown" if server.said("lease lapsed") else "✅ Done.") in card.text
