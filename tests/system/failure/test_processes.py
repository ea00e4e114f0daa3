"""Several processes on one PostgreSQL."""

import asyncio
import time

import pytest
from sqlalchemy import text

from integrations.failures import StoreDown
from integrations.store.opening import open_store
from tests.fakes.model import stalls

pytestmark = [pytest.mark.failure, pytest.mark.parametrize("store", ["postgres"], indirect=True)]


async def test_processes_that_start_together_migrate_once_and_share_the_work(world):
    slack, servers = world.slack, await world.fleet.start_together(3)
    assert len(await world.store.rows("SELECT * FROM alembic_version")) == 1

    async def ask(name):
        thread, card = await world.card(name, who := slack.hire(name))
        await asyncio.gather(*(slack.click(who, card, "Approve") for _ in range(3)))
        await world.sees(thread, f"{name}: ")
        return thread

    names = [f"job{number}" for number in range(20)]
    threads = await asyncio.gather(*map(ask, names))
    await world.store.settled()
    assert world.smtp.sent == dict.fromkeys(names, 1)
    assert {len(slack.thread(thread)) for thread in threads} == {2}
    assert set(world.model.asked.values()) == {1}
    assert sum(bool(server.said("Handled")) for server in servers) > 1


async def test_a_conversation_keeps_its_order_whichever_process_hears_it(world):
    await world.fleet.start_together(2)
    for number in range(10):
        await world.slack.dm("ana", f"say job{number}")
    await world.store.settled()
    assert [each.text for each in world.slack.dms("ana")] == [f"job{n}: said" for n in range(10)]


async def busy(world):
    """One process with a mail, a post and a model call under way, and another that is idle."""
    slack, first = world.slack, await world.fleet.start()
    mail, card = await world.card("mail")
    second = await world.fleet.launch()
    holds = world.smtp.hold("mail", done=True), slack.hold("chat.", "post: said", done=True)
    world.model.upsets["turn", 1] = lambda _: stalls()
    await second.came_up()
    await world.store.settled()
    with second.paused():
        slack.sockets, others = slack.sockets[:1], slack.sockets[1:]
        await slack.click("ana", card, "Approve")
        threads = [mail, *[await slack.mention("ben", f"say {name}") for name in ("post", "turn")]]
        for hold in holds:
            await hold.met()
        await world.model.until(lambda: world.model.asked["turn", 1])
        slack.sockets += others
    return first, second, threads, holds


async def each_ended_once(world, threads):
    mail, post, turn = threads
    card, _ = await world.finished(mail, "mail")
    assert ("Outcome unknown" in card.text, world.smtp.sent) == (True, {"mail": 1})
    assert [each.text for each in await world.finished(post, "post")] == ["post: said"]
    assert [each.text for each in await world.finished(turn, "turn")] == ["turn: said"]


async def test_a_dead_processs_work_is_taken_over_within_ten_seconds(world):
    first, _, threads, _ = await busy(world)
    await first.kill()
    killed = time.monotonic()
    await world.model.until(lambda: world.model.asked["turn", 1] == 2)
    assert time.monotonic() - killed < 10
    await each_ended_once(world, threads)


async def test_a_paused_process_repeats_nothing_when_it_wakes_and_serves_again(world):
    first, second, threads, holds = await busy(world)
    with first.paused():
        for hold in holds:
            hold.released.set()  # it will wake to good news, which it must not record
        await each_ended_once(world, threads)
        await second.kill()
    await world.answers("again")
    await each_ended_once(world, threads)
    assert first.said("lease lapsed")


async def test_a_process_paused_inside_a_transaction_holds_nobody_up(world):
    """It is storing an event, which Slack then sends to the other."""
    slack, first = world.slack, await world.fleet.start()
    said = slack.write("ana", "<@UBOT> say job", "C1") | {"type": "app_mention"}
    await world.fleet.start()
    async with world.store.connection() as connection:
        await connection.execute("SELECT pg_advisory_lock(1)")
        await world.store.define("queue", "PERFORM pg_advisory_xact_lock_shared(1)")
        await connection.execute(
            "CREATE TRIGGER queue AFTER INSERT ON inbox EXECUTE FUNCTION queue()"
        )
        delivering = asyncio.create_task(slack.deliver(said))
        await world.store.shows("SELECT 1 FROM pg_locks WHERE NOT granted")
        with first.paused():
            await connection.execute("SELECT pg_advisory_unlock(1)")
            await world.sees(said["ts"], "job: said")
    await delivering
    assert len(await world.finished(said["ts"], "job")) == 1


async def test_a_process_paused_inside_a_statement_has_its_work_taken_over(world):
    """Between preparing a statement and running it, a session is not idle, so nothing times out."""
    first = await world.fleet.start()
    async with world.store.connection() as connection:
        await connection.execute("BEGIN; LOCK outbox IN SHARE MODE")  # even preparing waits for it
        thread = await world.slack.mention("ana", "say job")
        await world.store.shows("SELECT 1 FROM pg_locks WHERE NOT granted")
        with first.paused():
            await connection.execute("COMMIT")
            await world.store.shows(
                "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() "
                "AND state = 'active' AND wait_event = 'ClientRead'"
            )
            second = await world.fleet.start()
            await world.finished(thread, "job")
            await second.kill()
    await world.answers("again")
    assert [each.text for each in await world.finished(thread, "job")] == ["job: said"]


async def test_an_expired_lease_ends_only_its_own_processs_old_writes(store):
    url, waiting = (
        store.settings["DATABASE_URL"],
        text("SELECT 1 FROM pg_advisory_xact_lock_shared(1)"),
    )

    async def outcome(transaction):
        try:
            async with transaction as tx:
                await tx.rows(waiting)
        except StoreDown:
            return "ended"
        return "spared"

    async with open_store(url) as lapsed, open_store(url) as other, store.connection() as blocker:
        await blocker.execute("SELECT pg_advisory_lock(1)")
        began = lapsed.write(), lapsed.snapshot(), other.write()
        outcomes = asyncio.gather(*map(outcome, began))
        await store.shows(
            "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() "
            "AND xact_start < now() - interval '4 seconds' HAVING count(*) = 3"
        )
        earlier = lapsed.lease.epoch.replace("/1", "/0")
        await blocker.execute("INSERT INTO workers VALUES ($1, '2000-01-01')", earlier)
        await store.shows("SELECT 1 FROM workers WHERE id LIKE '%/0'", rows=False)
        await blocker.execute("SELECT pg_advisory_unlock(1)")
        assert await outcomes == ["ended", "spared", "spared"]
        assert await outcome(lapsed.write()) == "spared"


async def test_idle_processes_ask_little_of_the_database(world, postgres_server):
    name = world.store.settings["DATABASE_URL"].rpartition("/")[2]
    await world.store.rows(f"ALTER DATABASE {name} SET log_statement = 'all'")
    await world.fleet.start_together(2)
    log, seconds = postgres_server.folder / "log", 6
    await asyncio.sleep(1)
    before = log.read_text().count("LOG:")
    await asyncio.sleep(seconds)
    assert 0 < (log.read_text().count("LOG:") - before) / 2 / seconds < 5
