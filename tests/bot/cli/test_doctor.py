"""`nodbot doctor`, against the loopback services."""

import os
import re
from contextlib import AsyncExitStack
from types import SimpleNamespace

import discord
import pytest

from bot.app import open_app
from bot.cli import doctor
from bot.config.settings import read_settings
from bot.server.serve import serve
from integrations.failures import StoreDown
from tests.fakes.base import free_port, loopback
from tests.fakes.discord_guild import DiscordGuild
from tests.fakes.model import Refusal, uses
from tests.fakes.oauth import FakeProvider

KEY = {"NODBOT_SECRET_KEY": "k" * 32}
SLACK_READS = {"auth.test", "apps.connections.open", "blocks.validate", "users.info"}
SLACK_READS |= {"users.conversations", "usergroups.list", "usergroups.users.list"}


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
async def guild(monkeypatch):
    async with DiscordGuild().serving(monkeypatch) as rig:
        rig.flags.gateway_message_content = rig.flags.gateway_guild_members = True
        yield rig
    assert rig.writes == []


@pytest.fixture
async def providers(clock):
    async with AsyncExitStack() as stack:
        google, microsoft = [
            await stack.enter_async_context(FakeProvider(kind, clock).serving())
            for kind in ("google", "microsoft")
        ]
        settings = google.settings | microsoft.settings | KEY
        yield SimpleNamespace(google=google, microsoft=microsoft, settings=settings)


@pytest.fixture
def site():
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    return {"NODBOT_PUBLIC_URL": url, "PORT": str(port), "NODBOT_HOST": "127.0.0.1"}


@pytest.fixture
def examine(environment, model, monkeypatch, capsys):
    """Run it, and see that its failures and warnings are just those expected, in order."""

    async def run(settings, *expected, answers=None):
        model.will(*answers or (uses("calculate", expression="389 * 27"), "OK"))
        monkeypatch.setattr(os, "environ", environment | settings)
        monkeypatch.setattr("bot.cli.startup.log_to", lambda *_: None)
        status = await doctor.main(None)
        printed = capsys.readouterr().out
        assert not re.search("[-.]secret|kkkk", printed)
        lines = [line for line in printed.splitlines() if not line.startswith("ok")]
        lines = [
            line for line in lines if "No platform" not in line and "a public name" not in line
        ]
        assert len(lines) == len(expected), printed
        for line, each in zip(lines, expected, strict=True):
            label, _, words = each.partition(" ")
            assert re.match(f"{label} .*{re.escape(words)}", line), printed
        assert status == any(each.startswith("FAIL") for each in expected)
        return printed

    return run


async def link(settings, owner, login, *scopes):
    tokens = login.tokens.model_copy(update={"scopes": scopes or None})
    async with open_app(read_settings(settings), [], None) as app:
        await app.accounts.vault.put(owner, login.model_copy(update={"tokens": tokens}))


async def test_a_sound_set_up_passes_and_nobody_hears_of_it(
    examine, slack, guild, providers, site, tmp_path
):
    (tmp_path / "nodbot.toml").write_text(
        f'[roles.leads]\npeople = ["UANA", 100]\ngroups = ["{slack.group("ben")}"]\n'
        '[policy]\nadmins = ["leads"]\nchannels = ["C1", "C2", 70]'
    )
    printed = await examine(slack.settings | guild.settings | providers.settings | site)
    redirect = f"{site['NODBOT_PUBLIC_URL']}/oauth/callback"
    assert f"register at Google and Microsoft is {redirect}\n" in printed
    for words in ("Google accepts", "Microsoft accepts", "leads to Nodbot", "1 of 1 channels"):
        assert words in printed
    assert {method for method, _ in slack.calls} <= SLACK_READS


async def test_a_misspelt_setting_is_named(examine, tmp_path):
    (tmp_path / ".env").write_text("NODBOT_RETENTION_DAY=30\nOPENROUTER_API_KEY=x\nHF_TOKEN=x\n")
    await examine({}, "FAIL DAY in .env is no setting. Did you mean NODBOT_RETENTION_DAYS?")


async def test_one_fault_hides_no_other(examine, slack, guild, site):
    slack.scopes.remove("im:write")
    guild.permissions.attach_files = False
    wrong = {"SLACK_APP_TOKEN": "xapp-wrong", "DISCORD_GUILDS": "7, 8"}
    wrong["SMTP_URL"] = f"smtp://127.0.0.1:{free_port()}"
    await examine(
        slack.settings | guild.settings | site | wrong,
        "FAIL lacks im:write, to open a direct",
        "FAIL SLACK_APP_TOKEN was refused",
        "FAIL lacks attach_files. Invite it again: https://discord.com/oauth2/authorize?client_id=42",
        "FAIL isn't on the server 8",
        "FAIL NODBOT_MODEL",
        "FAIL Check SMTP_URL",
        answers=[Refusal(404, "no such model")],
    )


async def test_slack_with_no_channel_and_tokens_of_two_apps(examine, slack, monkeypatch):
    monkeypatch.setattr("tests.fakes.slack.APP_TOKEN", token := "xapp-1-A111-1-secret")
    slack.members.clear()
    slack.users["bot"]["profile"]["api_app_id"] = "A222"
    settings = slack.settings | {"SLACK_APP_TOKEN": token}
    await examine(settings, "warn in no Slack channel", "FAIL belong to different apps")
    slack.users["bot"]["profile"]["api_app_id"] = "A111"
    await examine(settings, "warn /invite @Nodbot")


async def test_slack_over_http_is_told_its_request_url(examine, slack, site):
    over_http = {"SLACK_APP_TOKEN": "", "SLACK_SIGNING_SECRET": "signing-secret"}
    url = f"{site['NODBOT_PUBLIC_URL']}/slack/events"
    await examine(slack.settings | site | over_http, f"warn verify {url}")


async def test_discords_app_settings_servers_and_clock(examine, guild):
    guild.flags = discord.ApplicationFlags()
    guild.application = {"interactions_endpoint_url": guild.url, "bot_require_code_grant": True}
    guild.date = "Mon, 01 Jan 2001 00:00:00 GMT"
    await examine(
        guild.settings | {"DISCORD_GUILDS": ""},
        "warn Nobody on Discord can link",
        "FAIL min ahead of Discord's",
        "FAIL Interactions Endpoint URL",
        "warn Code Grant",
        "warn Message Content Intent",
        "warn Server Members Intent",
        "warn add 7 to DISCORD_GUILDS",
        "FAIL DISCORD_GUILDS is missing",
    )


async def test_ids_in_the_policy_that_match_nothing(examine, slack, guild, site, tmp_path):
    guild.denied = {"70": discord.Permissions(embed_links=True).value}
    (tmp_path / "nodbot.toml").write_text(
        '[roles.leads]\npeople = ["UANA", "UGUEST", "slack:UNOBODY", 100, 101]\ngroups = ["S9"]\n'
        "[roles.owners]\ngroups = [5]\n[channels.C9]\n"
        '[policy]\nchannels = [70, 71]\n[[policy.rules]]\ntools = ["mail"]\n'
        'approvers = ["leads"]\napprovals = 2'
    )
    await examine(
        slack.settings | guild.settings | site,
        "FAIL [channels] in nodbot.toml names C9",
        "FAIL names UGUEST, who is no full member on Slack",
        "FAIL names UNOBODY",
        "FAIL roles.leads.groups in nodbot.toml names S9",
        "warn approvers in nodbot.toml needs 2 or more people on Slack, and has 1",
        "warn No channel of Team",
        "FAIL names 70, where Nodbot lacks embed_links",
        "FAIL names 71, which is no channel",
        "FAIL names 101",
        "FAIL roles.owners.groups in nodbot.toml names 5",
        "warn 2 or more people on Discord, and has 1",
    )


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("", "Set NODBOT_PUBLIC_URL"),
        ("http://nodbot.invalid", "must begin with https://"),
        ("http://127.0.0.1/oauth/callback", "the site alone"),
        ("http://nod:a-secret@127.0.0.1", "the site alone"),
    ],
)
async def test_a_public_url_that_cannot_work(examine, slack, providers, url, words):
    await examine(slack.settings | providers.settings | {"NODBOT_PUBLIC_URL": url}, f"FAIL {words}")


async def test_the_public_url_is_followed(examine, environment, slack, providers, site):
    settings = slack.settings | providers.settings | site
    async with loopback() as other:
        await examine(settings | {"NODBOT_PUBLIC_URL": other}, "warn something else (HTTP 404)")
    await examine(settings | {"NODBOT_PUBLIC_URL": other}, "warn gives no answer")
    async with serve(read_settings(environment | settings)):
        assert "leads to Nodbot" in await examine(settings)


async def test_oauth_clients_that_are_refused_or_not_judged(examine, providers):
    wrong = {"GOOGLE_CLIENT_SECRET": "wrong-secret", "MICROSOFT_CLIENT_SECRET": "wrong-secret"}
    refused = "FAIL Google refuses GOOGLE_CLIENT_ID", "FAIL the secret's Value"
    assert "is http://localhost:3000/oauth" in await examine(providers.settings | wrong, *refused)
    providers.google.too_busy_for_tokens = True
    await examine(
        providers.settings | {"MICROSOFT_URL": f"http://127.0.0.1:{free_port()}"},
        "warn Google didn't say",
        "FAIL Microsoft's sign-in can't be reached",
    )


async def test_linked_accounts_that_lack_a_scope_a_key_or_an_app(
    examine, environment, providers, tmp_path
):
    google, settings = providers.google, providers.settings
    granted = "user.read", "calendars.readwrite", "mail.readwrite", "mail.send"
    whole = *granted, "mailboxsettings.readwrite"
    await link(environment | settings, "slack:U1", providers.microsoft.login("a@team.test"), *whole)
    assert "opens every linked account" in await examine(settings)
    await link(environment | KEY, "slack:U2", providers.microsoft.login("b@team.test"), *granted)
    await link(environment | KEY, "slack:U3", google.login("c@team.test"))
    printed = await examine(settings, "warn lacks MailboxSettings.ReadWrite", "warn no record")
    assert "concerns slack:U2." in printed
    assert "@team.test" not in printed
    await examine(google.settings | KEY, "FAIL Set MICROSOFT_CLIENT_ID", "warn no record")
    await examine({"NODBOT_SECRET_KEY": "x" * 32}, "FAIL concerns slack:U1, slack:U2, slack:U3.")
    await examine({"NODBOT_SECRET_KEY": ""}, "FAIL NODBOT_SECRET_KEY")
    assert not (tmp_path / "home" / "secret.key").exists()


async def test_a_store_that_is_wiped_full_or_refuses_writes(examine, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=5_000_000))
    settings = {"DATABASE_URL": "", "DYNO": "web.1"}
    await examine(settings, "FAIL Heroku wipes", "warn only 5 MB free")

    def refuse(*_, **__):
        raise StoreDown

    monkeypatch.setattr("integrations.store.database.Transaction.upsert", refuse)
    await examine({"DATABASE_URL": ""}, "FAIL takes no writes", "warn only 5 MB free")


async def test_a_model_that_cannot_be_opened_hides_no_other(examine, model, tmp_path):
    table = '[models.{}]\nurl = "{}"\nmodel = "gpt-5.4-mini"\nkey = "{}"\n'
    keys = {"first": "UNSET_KEY", "second": "OPENAI_API_KEY"}
    url = model.settings["OPENAI_BASE_URL"]
    (tmp_path / "nodbot.toml").write_text("".join(table.format(n, url, keys[n]) for n in keys))
    assert "The model second answers" in await examine({}, "FAIL UNSET_KEY is missing")
