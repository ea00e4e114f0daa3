"""A sign of life, then the tool, then the text as it is written."""

import asyncio
from dataclasses import replace

import pytest
from aiohttp import web

from bot.platforms.discord.adapter import Discord
from bot.platforms.slack.adapter import Slack
from tests.fakes.model import Stream, stalls, uses
from tools import Context, Effect, tool


async def with_limits(team, monkeypatch, **limits):
    for platform in (Slack, Discord):
        monkeypatch.setattr(platform, "limits", replace(platform.limits, **limits))
    await team.restart()


@pytest.fixture(autouse=True)
async def eager_previews(team, monkeypatch):
    await with_limits(team, monkeypatch, edit_seconds=0.01)


async def shows(team, thread, words):
    return await team.chat.until(lambda: [m for m in team.thread(thread) if words in m.text])


async def test_one_message_shows_the_tool_then_the_text_and_becomes_the_answer(team, model):
    found, written = asyncio.Event(), asyncio.Event()

    @tool(category="test", effect=Effect.READ)
    async def look(ctx: Context) -> None:
        """Take a while."""
        await found.wait()

    await team.restart(look)
    model.will(uses("look"), Stream([{"content": "Half"}, written, {"content": " and half."}]))
    thread = await team.chat.mention("ana", "look")
    await team.chat.until(team.chat.signals)
    await shows(team, thread, "Using look…")
    found.set()
    (preview,) = await shows(team, thread, "Half")
    assert preview.buttons == ["Stop"]
    written.set()
    await team.app.idle()
    assert [(m.text, m.buttons) for m in team.thread(thread)] == [("Half and half.", [])]


async def test_a_long_stream_is_one_preview_and_then_more_messages(team, model):
    lines, pause = [f"Line {n:04} " + "x" * 39 for n in range(180)], asyncio.Event()
    halves = "\n".join(lines[:100]), "\n" + "\n".join(lines[100:])
    model.will(Stream([{"content": halves[0]}, pause, {"content": halves[1]}]))
    thread = await team.chat.mention("ana", "go")
    await shows(team, thread, "Line 0099")
    assert [each.buttons for each in team.thread(thread)] == [["Stop"]]
    pause.set()
    await team.app.idle()
    assert len(team.thread(thread)) >= 3
    assert "\n".join(message.text for message in team.thread(thread)).splitlines() == lines


async def test_a_preview_gives_way_to_a_card(team, model):
    pause = asyncio.Event()
    mail = uses("send_email", to=["kim@example.com"], subject="Hi", body="Hi")
    model.will(Stream([pause, *mail.deltas], "tool_calls"))
    thread = await team.chat.mention("ana", "mail kim")
    await shows(team, thread, "Thinking…")
    pause.set()
    await team.app.idle()
    (card,) = team.thread(thread)
    assert "Approve" in card.buttons


@pytest.mark.logs_an_error
async def test_a_bug_in_the_middle_of_a_step_takes_the_preview_back(team, model, monkeypatch):
    model.will(Stream([pause := asyncio.Event(), {"content": "Hello."}]))
    thread = await team.chat.mention("ana", "go")
    await shows(team, thread, "Thinking…")
    monkeypatch.setattr(type(team.app.history), "extend", lambda *_: 1 / 0)
    pause.set()
    await team.app.idle()
    (told,) = team.thread(thread)
    assert told.text.startswith("Something went wrong")


@pytest.mark.parametrize("chat", ["slack"], indirect=True)
async def test_a_preview_that_slack_takes_after_it_was_withdrawn_is_deleted(team, chat, model):
    mail = uses("send_email", to=["kim@example.com"], subject="Hi", body="Hi")
    model.will(Stream([pause := asyncio.Event(), *mail.deltas], "tool_calls"))
    chat.upsets["chat.postMessage"].append(web.Response(status=504))
    thread = await chat.mention("ana", "mail kim")
    posts = await chat.until(lambda: [g for name, g in chat.calls if name == "chat.postMessage"])
    pause.set()
    await team.app.idle()
    await team.wait(seconds=10)
    chat.chat_postMessage(posts[0])
    assert len(team.thread(thread)) == 2
    await team.wait(minutes=2)
    (card,) = team.thread(thread)
    assert "Approve" in card.buttons


async def test_a_restart_finishes_the_preview_that_it_finds(team, model):
    model.will(Stream([{"content": "word " * 1000}, asyncio.Event()]), "Short after all.")
    thread = await team.chat.mention("ana", "go")
    await shows(team, thread, "Writing…")
    await team.restart()
    assert [(m.text, m.buttons) for m in team.thread(thread)] == [("Short after all.", [])]


async def test_past_the_allowance_an_answer_is_a_single_post(team, model, monkeypatch):
    await with_limits(team, monkeypatch, edits_a_minute=1)
    first, second = asyncio.Event(), asyncio.Event()
    model.will(
        *(Stream([{"content": "Wait"}, pause, {"content": "ed."}]) for pause in (first, second))
    )
    busy = await team.chat.mention("ana", "one")
    await team.chat.until(lambda: team.thread(busy))
    starved = await team.chat.mention("ben", "two")
    first.set()
    await shows(team, busy, "Waited.")
    assert team.thread(starved) == []
    second.set()
    assert (await shows(team, starved, "Wait"))[0].text == "Waited."


async def test_only_the_asker_stops_a_turn_and_what_was_written_stays(team, model):
    model.will(Stream([{"content": "So far"}, asyncio.Event()]), "Still here.")
    thread = await team.chat.mention("ana", "go")
    (preview,) = await shows(team, thread, "So far")
    await team.chat.click("ben", preview, "Stop")
    await team.chat.until(lambda: team.asides("ben"))
    await team.click("ana", preview, "Stop")
    await team.mention("ana", "hello?", thread)
    assert [m.text for m in team.thread(thread)] == ["So far\n\n⏹ Stopped.", "Still here."]


async def test_a_very_long_stream_can_be_stopped_and_is_kept_as_a_file(team, model):
    model.will(Stream([{"content": "word " * 6000 + "last"}, asyncio.Event()]))
    thread = await team.chat.mention("ana", "go")
    (preview,) = await shows(team, thread, "last")
    await team.click("ana", preview, "Stop")
    (opening, _), ((_, content),) = team.thread(thread), team.chat.files
    assert (opening.text[-10:], opening.buttons) == ("⏹ Stopped.", [])
    assert content.count(b"word") == 6000


async def test_typing_stop_stops_it_too(team, model):
    model.will(stalls())
    await team.chat.dm("ana", "go")
    await model.until(lambda: model.requests)
    await team.dm("ana", "Stop!")
    assert "⏹ Stopped." in [message.text for message in team.dms("ana")]
