"""What each platform sends and shows in its own way."""

import discord as discord_py
import pytest
from aiohttp import web

from bot.platforms.discord import content as discord_content
from bot.platforms.discord.markup import escape
from bot.platforms.slack import content, rich_text
from tests.fakes.model import uses
from tests.integrations.mail.services import letter
from tests.scenarios.test_mail import on_the_mail_found, receive

CELL = {
    "type": "rich_text",
    "elements": [{"type": "rich_text_section", "elements": [{"type": "text", "text": "Q1"}]}],
}
TABLE = {"type": "table", "rows": [[CELL, {"type": "raw_text", "text": "42"}], [None, CELL]]}
on_discord = pytest.mark.parametrize("chat", ["discord"], indirect=True)


@pytest.fixture
def chat(request):
    return request.getfixturevalue(getattr(request, "param", "slack"))


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ({"blocks": [TABLE]}, "Q1 | 42\n | Q1"),
        ({"attachments": [{"fallback": "[no preview]", "blocks": [TABLE]}]}, "Q1 | 42\n | Q1"),
        (
            {
                "attachments": [
                    {
                        "is_msg_unfurl": True,
                        "author_name": "Kim",
                        "from_url": "https://s/p1",
                        "text": "<https://a.b|Plan> :cake:",
                    }
                ]
            },
            "Kim (https://s/p1):\nPlan (https://a.b) 🍰",
        ),
    ],
)
def test_slack_tables_and_quoted_messages_are_read(said, shown):
    assert content.beside_the_text(said) == shown


def test_an_apps_blocks_count_and_not_its_notification():
    button = {
        "type": "button",
        "text": {"type": "plain_text", "text": "Open"},
        "url": "https://a.b",
    }
    section = {
        "type": "section",
        "fields": [{"type": "mrkdwn", "text": "*Host* db-7"}],
        "accessory": button,
    }
    assert (
        content.of_an_app({"text": "Alert", "blocks": [section]})
        == "*Host* db-7\nOpen (https://a.b)"
    )


@pytest.mark.parametrize(
    ("text", "link"),
    [
        ("see https://w.org/Python_(language).", "https://w.org/Python_(language)"),
        ("(see https://w.org/a)", "https://w.org/a"),
        ("https://ko.w.org/wiki/서울특별시 참고", "https://ko.w.org/wiki/서울특별시"),
        ("https://w.org/page에서 확인", "https://w.org/page"),
    ],
)
def test_a_link_is_whole(text, link):
    assert [each["url"] for each in rich_text.linked(text) if "url" in each] == [link]


def test_only_a_code_that_stands_alone_is_an_emoji():
    assert (
        content.plain("a:b:c at 10:30:45 `:cake:` :+1::skin-tone-3: :ours:")
        == "a:b:c at 10:30:45 `:cake:` 👍 :ours:"
    )


def test_discord_reads_and_writes_timestamps():
    assert discord_content.plain("at <t:1802390400:F>", None) == "at 2027-02-12T00:00:00+00:00"
    for spelled in (
        "Friday 2027-02-12 09:00 (Asia/Seoul, UTC+09:00)",
        "2027년 2월 12일 금요일 00:00 (UTC)",
    ):
        assert escape(spelled) == f"{spelled} · <t:1802390400:f>"


async def test_slack_shows_a_status_or_else_a_reaction_and_takes_it_away(team, chat, model):
    model.will("Hello.", "Hello.")
    await team.mention("ana", "hi")
    await team.dm("ana", "hi")
    signs = [
        given.get("status", method)
        for method, given in chat.calls
        if "status" in given or "name" in given
    ]
    assert signs == ["processing", "active", "reactions.add", "reactions.remove"]


async def test_slack_echoes_a_private_question_at_once(team, chat, model):
    model.will("Yes.")
    await team.command("ana", "ask is it Friday?")
    assert "is it Friday?" in chat.receipt["text"]


async def test_the_pane_suggests_prompts_in_the_persons_language(team, chat):
    thread = {"user_id": "UMIN", "channel_id": "DMIN", "thread_ts": "1.2"}
    await team.deliver({"type": "assistant_thread_started", "assistant_thread": thread})
    assert chat.prompts[0] == "오늘 일정 알려줘"


async def test_refused_blocks_go_as_plain_text_and_the_log_points_to_them(
    team, chat, model, caplog
):
    about = {"messages": ["[ERROR] bad secret words [json-pointer:/blocks/0/elements]"]}
    refusal = {"ok": False, "error": "invalid_blocks", "response_metadata": about}
    chat.upsets["chat.postMessage"].append(web.json_response(refusal))
    model.will("Hello <!channel>")
    await team.dm("ana", "hi")
    assert [each.text for each in team.dms("ana")] == ["Hello &lt;!channel&gt;"]
    assert ("/blocks/0/elements" in caplog.text, "secret" in caplog.text) == (True, False)


async def test_a_rate_limit_or_a_missing_scope_costs_only_part_of_a_read(team, chat, model):
    await team.say("ben", "More", await team.say("ben", "Hello"))
    await team.wait(minutes=1)
    limited = web.json_response({"ok": False, "error": "ratelimited"}, status=429)
    chat.upsets["conversations.replies"].append(limited)
    model.will(*[uses("read_channel", channel="general"), "Read."] * 2)
    await team.dm("ana", "catch me up")
    assert "1 threads in #general weren't read" in model.results[0]["note"]
    assert [each["text"] for each in model.results[0]["messages"]] == ["Hello"]
    chat.scopes.remove("channels:read")
    await team.dm("ana", "again")
    assert "missing_scope" in model.results[-1]["error"]


async def test_slack_start_waits_out_a_rate_limit(team, chat, model):
    limited = web.json_response(
        {"ok": False, "error": "ratelimited"}, status=429, headers={"Retry-After": "0"}
    )
    chat.upsets["auth.test"].append(limited)
    await team.restart()
    model.will("Hello.")
    await team.dm("ana", "hi")
    assert team.dms("ana")[0].text == "Hello."


@on_discord
async def test_discord_registers_commands_only_when_due_and_outlasts_a_rate_limit(
    team, chat, monkeypatch
):
    tries = []

    async def limited(_):
        tries.append(team.clock())
        raise discord_py.RateLimited(431)

    monkeypatch.setattr(discord_py.app_commands.CommandTree, "sync", limited)
    await team.restart()
    team.clock.advance(days=2)
    await team.restart()
    await team.command("ana", "calc 1 + 1")
    assert (tries, team.asides("ana")[-1].text) == ([team.clock()], "1 + 1 = 2")


@on_discord
async def test_a_card_with_nothing_to_edit_has_no_edit_button(team, model):
    await receive(team, "ana", letter())
    model.will(uses("search_email"), on_the_mail_found(model, "delete_email"))
    await team.dm("ana", "delete it")
    assert team.dms("ana")[0].buttons[:2] == ["Approve", "Deny"]
