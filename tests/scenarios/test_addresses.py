"""Which of a person's addresses and names others get to see."""

from dataclasses import replace

import pytest

from bot.chat.places import Place
from bot.toolbox.directory import TeamDirectory
from integrations.accounts.login import Login
from tests.fakes.base import free_port
from tests.fakes.gmail import FakeGmail
from tests.fakes.google_calendar import FakeGoogleCalendar
from tests.fakes.graph_mail import FakeGraphMail
from tests.fakes.model import uses
from tests.fakes.oauth import FakeProvider
from tests.fakes.radicale import running_radicale
from tests.scenarios.test_accounts import OPEN, fill_in, on_slack_only, typed_for
from tests.scenarios.test_mail import card_in

PRIVATE = "ana.home@icloud.test"
MAIL = {"to": ["kim@example.com"], "subject": "Hi", "body": "Lunch?"}
on_discord_only = pytest.mark.parametrize("chat", ["discord"], indirect=True)


@pytest.fixture(scope="module")
def radicale(tmp_path_factory):
    with running_radicale(tmp_path_factory.mktemp("radicale")) as server:
        yield server


@pytest.fixture
async def gmail(clock):
    rig = FakeGmail(FakeGoogleCalendar(clock))
    async with rig.provider.serving(*rig.routes):
        yield rig


@pytest.fixture
def environment(environment, gmail):
    port = free_port()
    site = {"PORT": str(port), "NODBOT_PUBLIC_URL": f"http://127.0.0.1:{port}"}
    return environment | gmail.provider.settings | OPEN | site | {"NODBOT_HOST": "127.0.0.1"}


async def link_calendar(team, login):
    await fill_in(team, "CalDAV", **typed_for(login))
    return (team.asides if team.chat.name == "slack" else team.dms)("ana")[-1]


async def owner_of(team, address):
    ben = await team.person("ben")
    found = await TeamDirectory(team.app.people, ben.id, Place.direct(ben.id)).with_address(address)
    return found and found.name


def with_nicknames(team, monkeypatch, real_name):
    platform = team.app.people.platforms[team.chat.name]

    async def profile(person_id, usual=platform.profile):
        return replace(await usual(person_id), name="ana (away til Mon)", real_name=real_name)

    monkeypatch.setattr(platform, "profile", profile)
    team.app.people.forget_profile(team.chat.id_of("ana"))


@on_slack_only
async def test_a_mention_means_the_work_address(team, model, radicale):
    assert (await link_calendar(team, await radicale.login(PRIVATE))).buttons == []
    ana = await team.person("ana")
    model.will(uses("send_email", **MAIL | {"to": [ana.id]}))
    thread = await team.mention("ben", "mail Ana")
    card = card_in(team.thread(thread)).text
    assert ("ana@team.test" in card, PRIVATE in card + model.prompt) == (True, False)
    assert await owner_of(team, PRIVATE) is None
    assert ana.own_addresses == [PRIVATE, "ana@team.test"]


@on_discord_only
async def test_a_linked_address_stands_in_only_while_its_owner_agrees(team, radicale):
    async def seen():
        return (await team.person("ana")).email, await owner_of(team, PRIVATE)

    login = await radicale.login(PRIVATE)
    question = await link_calendar(team, login)
    assert await seen() == (None, None)
    await team.click("ana", question, "Share address")
    assert await seen() == (PRIVATE, "Ana")
    assert (await link_calendar(team, login)).buttons == []
    assert await seen() == (PRIVATE, "Ana")

    await team.command("ana", "connect")
    await team.click("ana", team.asides("ana")[-2], "Keep private")
    assert await seen() == (None, None)
    assert (await link_calendar(team, login)).buttons == []


@on_discord_only
async def test_consent_does_not_pass_to_another_address(team):
    vault, ana = team.app.accounts.vault, team.chat.id_of("ana")
    await vault.put(ana, Login(kind="caldav", address="ana@team.test"))
    await team.command("ana", "connect")
    old = team.asides("ana")[-2]
    await vault.share(ana, "ana@team.test", shared=True)
    await vault.put(ana, Login(kind="caldav", address=PRIVATE))
    await team.click("ana", old, "Share address")
    assert "no longer linked" in team.asides("ana")[-1].text
    assert (await team.person("ana")).email is None


@on_slack_only
@pytest.mark.parametrize(
    ("at_google", "in_profile", "name"),
    [("Ana Lima", "A. Lima", "Ana Lima"), ("", "김아나", "김아나"), ("", "", "")],
)
async def test_from_is_the_real_name(team, model, gmail, monkeypatch, at_google, in_profile, name):
    gmail.display_name = at_google
    with_nicknames(team, monkeypatch, in_profile)
    await team.link("ana", gmail.provider.login(PRIVATE))
    model.will(uses("send_email", **MAIL), "Sent.")
    await team.dm("ana", "ask Kim to lunch")
    card = card_in(team.dms("ana"))
    assert all(shown in card.text for shown in ("From", name, PRIVATE))
    await team.click("ana", card, "Approve")
    (sender,) = gmail.mails[0]["From"].addresses
    assert (sender.display_name, sender.addr_spec) == (name, PRIVATE)
    assert gmail.mails[0]["Reply-To"] is None


@on_slack_only
async def test_microsoft_gives_its_own_name(team, clock):
    provider = FakeProvider("microsoft", clock)
    provider.display_name = "Lima, Ana"
    async with provider.serving(*FakeGraphMail(provider).routes):
        await team.restart(**provider.settings)
        await team.app.accounts.vault.put(team.chat.id_of("ana"), provider.login(PRIVATE))
        mailbox = await team.app.accounts.mailbox(await team.person("ana"))
        assert await mailbox.sender_name() == "Lima, Ana"


async def test_a_card_in_a_channel_keeps_a_private_sender_to_itself(team, model, gmail):
    await team.link("ana", gmail.provider.login(PRIVATE))
    model.will(uses("send_email", **MAIL))
    card = card_in(team.thread(await team.mention("ana", "ask Kim to lunch"))).text
    assert ("your linked mailbox" in card, PRIVATE in card + model.prompt) == (True, False)


@on_slack_only
async def test_the_teams_server_asks_for_replies_at_the_work_address(team, model, smtp):
    await team.app.accounts.vault.put(team.chat.id_of("ana"), Login(kind="caldav", address=PRIVATE))
    model.will(uses("send_email", **MAIL), "Sent.")
    await team.dm("ana", "ask Kim to lunch")
    assert "nod@team.test" in card_in(team.dms("ana")).text
    await team.click("ana", card_in(team.dms("ana")), "Approve")
    assert smtp.mails[0]["Reply-To"] == "ana@team.test"


async def test_a_new_user_is_told_that_the_mailbox_is_the_built_in_one(team, model, gmail):
    await team.restart(SMTP_URL="", MAIL_FROM="")
    model.will(uses("search_email"), uses("send_email", **MAIL))
    await team.dm("ana", "any mail? and ask Kim to lunch")
    card = card_in(team.dms("ana"))
    for told in (model.results[0]["note"], card.text):
        assert "built-in mailbox" in told
        assert "/nod connect" in told
    assert "only be saved" in card.text

    await team.link("ana", gmail.provider.login(PRIVATE))
    model.will(uses("search_email"), "It didn't go.")
    await team.click("ana", card, "Approve")
    assert ("mailbox has changed" in model.prompt, gmail.mails) == (True, [])
    assert "note" not in model.results[-1]
