"""Logging in, and `nodbot init`."""

import io
import json
import os
from urllib.parse import parse_qs, urlsplit

import pytest
from dotenv import dotenv_values

from bot.cli import init
from bot.config.settings import read_settings
from bot.platforms.discord import client
from bot.server.serve import serve
from integrations.failures import BadInput
from tests.fakes.discord_wire import TOKEN, DiscordWire


@pytest.fixture
async def wire(monkeypatch):
    async with DiscordWire().serving(monkeypatch) as rig:
        yield rig


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def answer(monkeypatch, capsys):
    async def run(*lines):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        monkeypatch.setattr("signal.signal", lambda *_: None)
        assert await init.main(None) == 0
        return capsys.readouterr().out

    return run


async def test_init_writes_settings_that_load_and_prints_both_links(answer):
    printed = await answer(
        *("both", "socket", "oops", "xoxb-1", "xapp-1", "no-token", TOKEN, "my server", "7, 8"),
        *("openai", "sk-1", "nod@team.test", "smtps://nod:p#w%20d@mail.test"),
    )
    saved = dotenv_values(".env")
    assert saved["SMTP_URL"] == "smtps://nod:p#w%20d@mail.test"
    assert read_settings(saved).discord_guilds == [7, 8]
    assert "authorize?client_id=42" in printed
    assert all(hint in printed for hint in ("begins with xoxb-", "no bot token", "server ids"))
    assert os.stat(".env").st_mode & 0o077 == 0  # noqa: PTH116


@pytest.mark.parametrize(
    "place",
    [("slack", "http", "https://nod.test", "xoxb-1", "s3"), ("discord", TOKEN, "7"), ("terminal",)],
)
async def test_enter_throughout_changes_nothing(answer, place):
    await answer(*place, "other", "http://localhost:1/v1", "own", "key-1", "")
    before = dotenv_values(".env")
    await answer(*[""] * (len(place) + 5))
    assert dotenv_values(".env") == before


async def test_one_servers_key_is_not_kept_for_another(answer):
    await answer("terminal", "other", "http://localhost:1/v1", "own", "key-1", "")
    assert "OPENAI_API_KEY is needed" in await answer("", "openai", "", "sk-1", "")
    await answer("", "other", "http://localhost:2/v1", "own", "", "")
    assert dotenv_values(".env")["OPENAI_API_KEY"] == ""


async def test_init_again_keeps_what_is_there_and_can_switch_slack_to_http(answer):
    await answer("slack", "", "xoxb-1", "xapp-1", "openai", "sk-1", "", "")
    printed = await answer("slack", "http", "https://nod.test/", "", "s3", "openai", "", "", "")
    settings = read_settings(dotenv_values(".env"))
    assert (settings.slack_bot_token, settings.slack_app_token) == ("xoxb-1", "")
    (link,) = (line for line in printed.splitlines() if "new_app" in line)
    manifest = json.loads(parse_qs(urlsplit(link).query)["manifest_json"][0])
    assert manifest["settings"]["interactivity"]["request_url"] == "https://nod.test/slack/events"


@pytest.mark.parametrize(
    ("wrong", "named"),
    [({"DISCORD_TOKEN": "x.y.z"}, "DISCORD_TOKEN"), ({"DISCORD_GUILDS": ""}, "DISCORD_GUILDS")],
)
async def test_a_wrong_discord_setting_stops_start_up(environment, wire, wrong, named):
    with pytest.raises(BadInput, match=named):
        async with serve(read_settings(environment | wire.settings | wrong)):
            pass


@pytest.mark.parametrize("granted", [False, True])
async def test_discord_is_asked_for_message_content_only_if_granted(environment, wire, granted):
    wire.flags.gateway_message_content_limited = granted
    async with serve(read_settings(environment | wire.settings)):
        (identify,) = await wire.until(lambda: wire.greetings)
    assert bool(identify["intents"] & 1 << 15) == granted


async def test_a_silent_discord_gateway_is_replaced(environment, wire, monkeypatch, caplog):
    monkeypatch.setattr(client, "_SILENT_SECONDS", 0.5)
    async with serve(read_settings(environment | wire.settings)):
        await wire.until(lambda: wire.greetings)
        wire.silenced.add(0)
        await wire.until(lambda: wire.greetings[1:])
        assert wire.greetings[1]["session_id"] == "s"
        assert "went silent" in caplog.text
