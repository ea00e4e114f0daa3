"""What a host and an operator see of a process."""

import asyncio
import json

import pytest
from aiohttp import web

from tests.fakes.model import KEY, Refusal, stalls
from tests.fakes.postgres import PASSWORD
from tests.fakes.slack import APP_TOKEN, BOT_TOKEN
from tests.system.failure.stores import eventually

pytestmark = pytest.mark.failure
on_sqlite = pytest.mark.parametrize("store", ["sqlite"], indirect=True)


async def test_sigterm_lets_a_mail_finish_and_hands_a_turn_on(world):
    slack, server = world.slack, await world.fleet.start(NODBOT_DRAIN_SECONDS="15")
    mail, card = await world.card("job")
    hold = world.smtp.hold("job", done=False)
    world.model.upsets["slow", 1] = lambda _: stalls()
    turn = await slack.mention("ben", "say slow")
    await slack.click("ana", card, "Approve")
    await hold.met()
    await world.model.until(lambda: world.model.asked["slow", 1])
    server.process.terminate()
    await slack.until(lambda: not slack.sockets)
    server.process.terminate()  # as hosts do
    hold.released.set()
    assert await asyncio.wait_for(asyncio.shield(server.ended), 30) == 0
    assert "✅ Done." in slack.thread(mail)[0].text
    assert await world.store.rows("SELECT * FROM workers") == []

    await world.fleet.start()
    assert [each.text for each in await world.finished(turn, "slow")] == ["slow: said"]
    assert (len(await world.finished(mail, "job")), world.smtp.sent) == (2, {"job": 1})


@on_sqlite
async def test_health_follows_the_socket(world):
    slack, server = world.slack, await world.fleet.start()
    parts = {"slack": True, "store": True, "scheduler": True}
    assert json.loads((await server.get("/ready"))[1]) == parts

    async def both(status):
        return set((await server.probes()).values()) == {status}

    hold = slack.hold("apps.connections.open", "", done=False)
    await slack.sockets[0].close()
    await eventually(lambda: both(503))
    assert json.loads((await server.get("/health"))[1]) == parts | {"slack": False}
    hold.released.set()
    await eventually(lambda: both(200))
    await world.answers("job")


@on_sqlite
async def test_metrics_count_the_work_and_show_what_waits(world):
    slack, server = world.slack, await world.fleet.start()
    thread, card = await world.card("job")
    await slack.click("ana", card, "Approve")
    await world.finished(thread, "job")
    slack.upsets["chat.postMessage"].append(web.Response(status=429, headers={"Retry-After": "99"}))
    await slack.mention("ana", "say more")
    await world.store.shows("SELECT 1 FROM outbox WHERE not_before > created_at AND attempts > 0")
    await server.until(lambda: server.said("Handled a message") == 2)
    figures = await server.metrics()
    assert figures['nodbot_event_seconds_count{kind="click"}'] == 1
    assert figures['nodbot_tool_seconds_count{status="done",tool="send_email"}'] == 1
    assert figures['nodbot_posts_total{outcome="put off",platform="slack"}'] == 1
    assert figures['nodbot_waiting{queue="outbox"}'] == 1
    assert figures['nodbot_oldest_waiting_seconds{queue="outbox"}'] > 0
    assert sum(n for name, n in figures.items() if name.startswith("nodbot_model_calls_total")) == 3


async def test_the_log_is_json_with_a_turn_id_and_no_words_or_secrets(world):
    slack, server = world.slack, await world.fleet.start()
    thread, card = await world.card("whisper")
    await slack.click("ana", card, "Approve")
    await world.finished(thread, "whisper")
    world.model.upsets["murmur", 1] = lambda _: Refusal(401, f"Incorrect API key: {KEY}")
    slack.upsets["chat.postMessage"].append(web.Response(status=500))
    await slack.mention("ana", "say murmur")
    await world.store.settled()
    server.process.terminate()
    await server.ended

    turns = [turn for (turn,) in await world.store.rows("SELECT id FROM turns ORDER BY number")]
    logged = [each.get("turn") for each in server.log if "Handled" in each["message"]]
    assert [turn for turn in logged if turn in turns] == [turns[0], turns[0], turns[1]]
    assert all({"time", "level", "logger", "message"} <= set(each) for each in server.log)
    hidden = ("whisper", "murmur", "kim@", KEY, BOT_TOKEN, APP_TOKEN, PASSWORD, "k" * 32)
    assert [each for each in hidden if server.said(each)] == []
