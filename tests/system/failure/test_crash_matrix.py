"""A mail is asked for, approved and sent, and the process is killed at one boundary on the way."""

import asyncio
from functools import partial
from urllib.parse import quote

import pytest

from tests.fakes.model import Stream
from tests.fakes.radicale import running_radicale
from tests.system.failure.stores import eventually

pytestmark = pytest.mark.failure

CARD, RECORD, ANSWER = "The body of job.", "Done.", "job: "
POISON = """
import os
from tools import Context, Effect, tool

@tool(category="misc", effect=Effect.READ)
async def poison(ctx: Context):
    "Stands for a crash in native code."
    os._exit(1)
"""


def at_slack(method, words, *, done):
    async def arm(world):
        return world.slack.hold(method, words, done=done).met

    return arm


def at_smtp(*, done):
    async def arm(world):
        return world.smtp.hold("job", done=done).met

    return arm


def at_model(step, *, previewed=False):
    """The whole answer streams in, but for its end."""

    async def arm(world):
        def unfinished(answer):
            deltas = answer.deltas if isinstance(answer, Stream) else [{"content": "So far"}]
            return Stream([*deltas, asyncio.Event()])

        world.model.upsets["job", step] = unfinished
        if previewed:
            return partial(world.slack.until, lambda: "Stop" in str(world.slack.messages), 60)
        return partial(world.model.until, lambda: world.model.asked["job", step], 60)

    return arm


def before_state(state, reached):
    async def arm(world):
        await world.store.stall("actions", state)
        return partial(world.store.shows, f"SELECT 1 FROM {reached}")

    return arm


CLICK = "inbox WHERE NOT needs_model"
# For each: how to hold the process there, how many mails go, and what the card says in the end.
BOUNDARIES = {
    "acknowledged": (at_slack("users.info", "UANA", done=False), 1, "done"),
    "model called": (at_model(1), 1, "done"),
    "preview shown": (at_model(1, previewed=True), 1, "done"),
    "card stored": (at_slack("chat.", CARD, done=False), 1, "done"),
    "card posted": (at_slack("chat.", CARD, done=True), 1, "done"),
    "click stored": (before_state("approved", CLICK), 1, "done"),
    "approved": (before_state("running", "actions WHERE state = 'approved'"), 1, "done"),
    "write begun": (at_smtp(done=False), 0, "unknown"),
    "write taken": (at_smtp(done=True), 1, "unknown"),
    "write confirmed": (before_state("done", "mailbox WHERE delivered"), 1, "done"),
    "recorded": (at_slack("chat.update", RECORD, done=False), 1, "done"),
    "answer previewed": (at_model(2, previewed=True), 1, "done"),
    "answer stored": (at_slack("chat.", ANSWER, done=False), 1, "done"),
    "answer posted": (at_slack("chat.", ANSWER, done=True), 1, "done"),
}


@pytest.mark.parametrize("boundary", BOUNDARIES)
async def test_a_kill_loses_nothing_and_repeats_nothing(world, boundary):
    arm, mails, state = BOUNDARIES[boundary]
    slack, server = world.slack, await world.fleet.start()
    reached = await arm(world)

    async def ask_and_approve():
        thread, card = await world.card("job")
        assert not world.smtp.sent
        if not boundary.startswith("card"):
            await slack.click("ana", card, "Approve")
        return thread, card

    asking = asyncio.create_task(ask_and_approve())
    await reached()
    await world.replace(server)
    thread, card = await asking
    if boundary.startswith("card"):
        await world.store.settled()
        assert not world.smtp.sent
    if boundary.startswith("card") or boundary == "recorded":
        await slack.click("ana", card, "Approve")

    card, answer = await world.finished(thread, "job")
    assert world.smtp.sent["job"] == mails
    assert await world.store.rows("SELECT new_state FROM audit ORDER BY id") == [
        (each,) for each in ("pending", "approved", "running", state)
    ]
    shown = {"done": ("✅ Done.", []), "unknown": ("Outcome unknown", ["Retry"])}[state]
    assert (shown[0] in card.text, card.buttons) == (True, shown[1])
    assert ("unknown" in answer.text, answer.buttons) == (state == "unknown", [])


async def test_an_event_that_was_stored_is_handled_once_when_it_comes_again(world):
    """Slack can't tell a kill before the acknowledgement from one that it never got."""
    slack, server = world.slack, await world.fleet.start()
    hold = slack.hold("users.info", "UANA", done=False)
    said = slack.write("ana", "<@UBOT> mail job", "C1") | {"type": "app_mention"}
    await slack.deliver(said)
    await hold.met()
    await world.replace(server)
    await slack.deliver(said)
    await world.store.settled()
    (card,) = slack.thread(said["ts"])
    assert ("Approve" in card.buttons, world.model.asked["job", 1]) == (True, 1)


async def test_a_reminder_is_set_once_and_comes_once_across_two_kills(world):
    slack, server = world.slack, await world.fleet.start()
    await world.store.stall("actions", "done")
    thread = await slack.mention("ana", "remind job")
    await world.store.shows("SELECT 1 FROM reminders")
    hold = slack.hold("chat.postMessage", "Snooze", done=True)
    server = await world.replace(server)
    await hold.met()
    await world.replace(server)
    seen = [*await world.finished(thread, "job"), *slack.dms("ana")]
    assert [sum(label in each.buttons for each in seen) for label in ("Undo", "Snooze")] == [1, 1]
    assert await world.store.rows("SELECT state FROM reminders") == [("fired",)]


async def test_a_service_that_can_say_what_happened_is_asked(world, tmp_path):
    with running_radicale(tmp_path) as radicale:
        login = await radicale.login("team@team.test")

        async def events():
            return (await radicale.request(login, "GET", "work/")).count("BEGIN:VEVENT")

        address = radicale.url.replace("//", f"//{login.username}:{quote(login.password)}@")
        world.fleet.environment["NODBOT_TEAM_CALENDAR_URL"] = address
        server = await world.fleet.start()
        await world.store.stall("actions", "done")
        thread = await world.slack.mention("ana", "book job")
        await world.slack.click("ana", await world.sees(thread, "Waiting for"), "Approve")
        await eventually(events)
        await world.replace(server)
        card, _ = await world.finished(thread, "job")
        assert ("✅ Done." in card.text, await events()) == (True, 1)


async def test_an_event_that_ends_every_process_is_set_aside_and_others_are_not(world, tmp_path):
    (tmp_path / "nodbot.toml").write_text('plugins = ["poison.py"]')
    (tmp_path / "poison.py").write_text(POISON)
    server, hold = await world.fleet.start(), world.slack.hold("users.info", "UBEN", done=False)
    innocent = await world.slack.mention("ben", "say mine")
    await hold.met()
    guilty = await world.slack.mention("ana", "use poison")
    for _ in range(4):
        await asyncio.wait_for(asyncio.shield(server.ended), 60)
        await world.store.clear_away()
        server = await world.fleet.launch()
    await asyncio.wait_for(asyncio.shield(server.ended), 60)
    server = await world.replace(server)
    await world.sees(guilty, "set it aside")
    assert [each.text for each in await world.finished(innocent, "mine")] == ["mine: said"]
    world.expected_errors = 1
