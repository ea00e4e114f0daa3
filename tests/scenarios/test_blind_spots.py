"""What an adapter could miss: long lists, time away, a late message and a revoked token."""

from datetime import timedelta

import pytest
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

from bot.chat.events import Message
from bot.chat.places import Place
from bot.server.web import operator_routes
from integrations.store.tables import turns
from tests.fakes.slack import _user

on_slack = pytest.mark.parametrize("chat", ["slack"], indirect=True)
on_discord = pytest.mark.parametrize("chat", ["discord"], indirect=True)


def adapter(team):
    return team.app.people.platforms[team.chat.name]


def assert_first_and_latest(texts, replies):
    first, note, *latest = texts
    assert (first, "left out" in note) == ("the plan", True)
    assert latest == [f"reply {n}" for n in range(replies - 100, replies)]


@on_slack
async def test_a_long_slack_thread_gives_the_first_and_the_latest(team, chat, model):
    thread = chat.write("ben", "the plan", "C1")["ts"]
    for n in range(220):
        chat.write("ben", f"reply {n}", "C1", thread)
    model.will("A summary.", "The older half, in short.")
    await team.mention("ana", "summarise", thread)
    wanted = "the plan", "left out", "reply 120", "reply 219"
    assert [each for each in wanted if each not in str(model.requests[0])] == []

    thread = chat.write("ben", "the plan", "C2")["ts"]
    said = [chat.write("ben", f"reply {n}", "C2", thread) for n in range(2301)]
    place = Place(platform="slack", channel="C2", thread=thread)
    asked = Message(key="k", sender="", place=place, text="", reference=said[-1]["ts"])
    assert_first_and_latest([each.text for each in await adapter(team).earlier(asked)], 2300)


@on_discord
async def test_a_long_discord_thread_gives_the_first_and_the_latest(team, chat):
    thread = await team.say("ben", "the plan")
    await team.say("ben", "hello", thread)
    ben = chat.people["ben"].id
    said = await team.on_server(
        lambda server: [
            server.create_message(thread, ben, f"reply {n}", broadcast=False) for n in range(221)
        ]
    )
    place = Place(platform="discord", channel=str(chat.channel.id), thread=str(thread))
    asked = Message(key="k", sender="", place=place, text="", reference=f"{thread}/{said[-1].id}")
    assert_first_and_latest([each.text for each in await adapter(team).earlier(asked)], 220)


@on_slack
async def test_both_namesakes_are_found_among_5000(team, chat):
    chat.users_a_page = 200
    chat.users |= {f"p{n}": _user(f"p{n}", "UTC") for n in range(5000)}
    for who in ("p0", "p4999"):
        chat.users[who]["profile"]["real_name"] = "Kim Minsu"
    assert await adapter(team).members_called("kim minsu") == ["slack:UP0", "slack:UP4999"]
    assert (await adapter(team).profile("slack:UP0")).real_name == "Kim Minsu"


@on_discord
async def test_discord_finds_a_name_with_or_without_the_gateway(team, chat):
    for chat._client.online in (True, False):
        assert await adapter(team).members_called("Be") == [chat.id_of("ben")]
    assert (await adapter(team).profile(chat.id_of("ben"))).real_name == "Ben"


@on_slack
async def test_a_late_message_counts_from_its_own_time(team, chat, model):
    typed, said = team.clock(), chat.write("ana", "tomorrow at 9am", "DANA")
    team.clock.advance(minutes=5)
    model.will("Noted.")
    await team.deliver(said)
    (turn,) = await team.rows(turns)
    assert abs(turn.asked_at - typed) < timedelta(seconds=1)


@on_slack
async def test_slack_direct_messages_are_read_after_ten_minutes_away(team, chat, model):
    model.will("One.", "Two.", "Three.")
    await team.dm("ana", "the budget is 9,000")
    await team.stop()
    team.clock.advance(minutes=10)
    await chat.edit("9,000", "900")
    chat.write("ben", "hello?", "DBEN")["edited"] = {"ts": chat._ts()}
    limited = web.json_response({"ok": False}, status=429, headers={"Retry-After": "0"})
    chat.upsets["conversations.history"].append(limited)
    await team.start()
    await chat.until(lambda: chat.dms("ben"))
    await team.app.idle()
    await team.dm("ana", "how much?")
    assert ("is 900" in model.prompt, "9,000" in model.prompt) == (True, False)
    assert [[each.text for each in team.dms(who)] for who in ("ana", "ben")] == [
        ["One.", "Three."],
        ["Two."],
    ]


@on_discord
async def test_a_discord_edit_made_while_away_is_followed(team, chat, model):
    model.will("One.", "Two.")
    thread = await team.mention("ana", "the budget is 9,000")
    team.clock.advance(minutes=10)
    await team.restart()
    await team.stop()
    team.clock.advance(minutes=10)
    await chat.edit("9,000", "900")
    await team.restart()
    await team.mention("ana", "how much?", thread)
    assert ("is 900" in model.prompt, "9,000" in model.prompt) == (True, False)


@pytest.mark.logs_an_error
async def test_a_revoked_token_fails_the_health_check(team):
    site = web.Application()
    site.add_routes(operator_routes(team.app))
    async with TestClient(TestServer(site)) as client:
        for team.chat.revoked, status in ((True, 503), (False, 200)):
            await team.wait(seconds=31)
            assert (await client.get("/health")).status == status
