"""Linking one's own calendar and mailbox, from the command to a tool that uses them."""

import logging
import re

import aiohttp
import pytest
from aiohttp import web
from aiosmtpd.smtp import AuthResult
from yarl import URL

from integrations.store.tables import consents, logins
from tests.fakes.base import free_port
from tests.fakes.browser import browse, link_in
from tests.fakes.dovecot import PASSWORD as MAIL_PASSWORD
from tests.fakes.gmail import FakeGmail
from tests.fakes.google_calendar import FakeGoogleCalendar
from tests.fakes.graph_calendar import FakeGraphCalendar
from tests.fakes.graph_mail import FakeGraphMail
from tests.fakes.model import uses
from tests.fakes.radicale import Front, running_radicale
from tests.fakes.smtp import MailServer, signs_in

OPEN = {"NODBOT_ALLOWED_NETWORKS": "127.0.0.1/32"}
WEEK = {"start": "2027-02-10", "end": "2027-02-17"}
SCOPE = "https://www.googleapis.com/auth/"
on_slack_only = pytest.mark.parametrize("chat", ["slack"], indirect=True)


@pytest.fixture(scope="module")
def radicale(tmp_path_factory):
    with running_radicale(tmp_path_factory.mktemp("radicale")) as server:
        yield server


@pytest.fixture
async def google(clock):
    rig = FakeGoogleCalendar(clock)
    async with rig.serving(*FakeGmail(rig).routes):
        yield rig


@pytest.fixture
async def microsoft(clock):
    rig = FakeGraphCalendar(clock)
    async with rig.serving(*FakeGraphMail(rig).routes):
        yield rig


@pytest.fixture
def environment(environment, google, microsoft):
    port = free_port()
    site = {"PORT": str(port), "NODBOT_PUBLIC_URL": f"http://127.0.0.1:{port}"}
    own = site | OPEN | {"NODBOT_HOST": "127.0.0.1"}
    return environment | google.settings | microsoft.settings | own


async def ask_for_link(team, service="google"):
    await team.command("ana", f"connect {service}")
    return link_in(team.asides("ana")[-1].text)


async def connect(team, service="google"):
    page = await browse(await ask_for_link(team, service))
    page = await page.confirm() if page.asks else page
    await team.app.idle()
    return page


async def linked(team):
    return sorted((row.purpose, row.kind, row.address) for row in await team.rows(logins))


async def agenda(team):
    await team.command("ana", "agenda")
    return team.asides("ana")[-1].text


async def fill_in(team, name, **typed):
    """Fill in a server's form, in Slack or on the web, and give what is said in answer."""
    await team.command("ana", "connect")
    if form := await team.click("ana", team.asides("ana")[-1], name):
        await team.submit("ana", form, **typed)
        return next(each for each in team.asides("ana")[::-1] if each.text[:3] != "You").text
    page = await (await browse(link_in(team.asides("ana")[-1].text))).fill_in(typed)
    await team.app.idle()
    return page.text


def typed_for(login, **changes):
    names = {"Your email address": login.address, "User name, if not the address": login.username}
    return names | {"Server": login.url, "App password": login.password} | changes


async def everything_stored(team):
    return repr([await team.rows(table) for table in logins.metadata.sorted_tables])


@pytest.mark.parametrize("service", ["google", "microsoft"])
async def test_a_private_link_connects_an_account_that_tools_then_use(
    team, model, service, request, caplog
):
    caplog.set_level(logging.INFO)
    provider = request.getfixturevalue(service)
    assert "Linked your" in (await connect(team, service)).text
    assert team.dms("ana")[-1].text.startswith(f"Linked your {service.title()} account ana@team")
    assert (team.posts(), team.asides("ben")) == ([], [])
    assert await linked(team) == [(each, service, "ana@team.test") for each in ("calendar", "mail")]

    model.will(uses("create_event", title="Dentist", start="2027-02-11T14:00"), "Booked.")
    await team.dm("ana", "book the dentist")
    await team.click("ana", team.dms("ana")[-1], "Approve")
    assert len(provider.events["ana@team.test"]) == 1
    assert await team.events("ben") == []
    for shown in (await everything_stored(team), caplog.text, model.prompt):
        assert not re.search("(access|refresh|client)-secret", shown)


async def test_a_link_works_once_and_for_ten_minutes(team):
    link = await ask_for_link(team)
    assert (await browse(link)).status == 200
    await team.command("ana", "disconnect")
    again = await browse(link)
    assert (again.status, "used already" in again.text) == (400, True)

    link = await ask_for_link(team)
    await team.wait(minutes=10)
    assert "more than ten minutes old" in (await browse(link)).text
    assert await linked(team) == []


@on_slack_only
async def test_a_code_is_good_only_with_the_state_and_verifier_of_its_own_link(team):
    first, second = await ask_for_link(team), await ask_for_link(team)
    async with aiohttp.request("GET", URL(first, encoded=True), allow_redirects=False) as answer:
        back = URL(answer.headers["Location"])
    assert "used already" in (await browse(str(back.update_query(state="made-up")))).text
    crossed = await browse(str(back.update_query(state=URL(second).query["state"])))
    assert (crossed.status, await linked(team)) == (400, [])
    assert len(await team.rows(consents)) == 1


async def test_an_address_that_the_platform_does_not_vouch_for_must_be_confirmed(team, google):
    google.at_the_keyboard = "ben@team.test"
    link = await ask_for_link(team)
    await team.restart()
    page = await browse(link)
    assert f"Ana on {team.chat.name.title()} will be able to read and send as ben@" in page.text
    assert await linked(team) == []
    assert (await page.confirm()).status == 200
    assert len(await linked(team)) == 2
    assert (await page.confirm()).status == 400


@on_slack_only
async def test_declining_links_nothing_and_says_why(team, google, caplog):
    asked = URL(await ask_for_link(team)).query
    declined = URL(asked["redirect_uri"]).with_query(error="access_denied", state=asked["state"])
    assert "Access wasn't given" in (await browse(str(declined))).text
    google.refusal = {"error": "access_denied", "error_description": "AADSTS90094: ana needs it"}
    assert "grant admin consent" in (await connect(team)).text
    assert ("access_denied AADSTS90094" in caplog.text, "ana needs" in caplog.text) == (True, False)
    google.refusal, google.unticked = None, {f"{SCOPE}gmail.modify", f"{SCOPE}calendar.events"}
    assert "nothing was linked" in (await connect(team)).text
    assert await linked(team) == []


@on_slack_only
@pytest.mark.parametrize(
    ("unticked", "has_gmail", "kept"),
    [
        ("gmail.modify", True, "calendar"),
        ("", False, "calendar"),
        ("calendar.events", True, "mail"),
    ],
)
async def test_what_was_granted_is_linked(team, google, unticked, has_gmail, kept):
    await connect(team)
    google.unticked, google.has_gmail = {SCOPE + unticked}, has_gmail
    assert f"Only its {kept} is linked" in (await connect(team)).text
    assert (await team.person("ana")).linked == {kept: "google"}


@on_slack_only
async def test_what_the_operator_left_out_or_got_wrong_is_named(team, google):
    off = {"error": {"code": 403, "errors": [{"reason": "accessNotConfigured"}]}}
    for working in ([], [None]):  # Gmail is asked first, and then the calendar
        google.upsets.extend([*working, web.json_response(off, status=403)])
        assert "must enable the Gmail API and the Google Cal" in (await connect(team)).text
    unset = dict.fromkeys(["MICROSOFT_CLIENT_ID", "MICROSOFT_CLIENT_SECRET"], "")
    await team.restart(GOOGLE_CLIENT_SECRET="stale", **unset)
    assert "refuses Nodbot's own client id or secret" in (await connect(team)).text
    await team.command("ana", "connect outlook")
    assert "MICROSOFT_CLIENT_ID" in team.asides("ana")[-1].text
    await team.command("ana", "connect myspace")
    assert "Choose google, microsoft, caldav or imap" in team.asides("ana")[-1].text


@on_slack_only
@pytest.mark.parametrize("service", ["google", "microsoft"])
async def test_tokens_are_refreshed_once_and_the_new_ones_outlive_a_restart(team, service, request):
    provider = request.getfixturevalue(service)
    await connect(team, service)
    for hours in (1, 2):
        await team.wait(hours=1)
        assert await team.events("ana") == await team.events("ana") == []
        assert provider.refreshes == hours
        await team.restart()
    provider.expire_early()
    assert (await team.events("ana"), provider.refreshes) == ([], 3)


async def test_a_revoked_account_prompts_a_reconnect_and_that_mends_it(team, google):
    await connect(team)
    google.revoke()
    assert await agenda(team) == (
        "Google no longer accepts your sign-in. Link it again with /nod connect."
    )
    await connect(team)
    assert "/nod connect" not in await agenda(team)


async def test_disconnect_removes_only_the_askers_sign_in(team, google):
    await connect(team)
    await team.link("ben", google.login("ben@team.test"))
    await team.command("ana", "disconnect imap")
    assert team.asides("ana")[-1].text == "You have no such account linked."
    await team.command("ana", "disconnect")
    assert team.asides("ana")[-1].text.startswith("Unlinked Google, and deleted the sign-in.")
    assert {address for *_, address in await linked(team)} == {"ben@team.test"}
    google.requests.clear()
    assert (await team.events("ana"), google.requests) == ([], [])


@on_slack_only
async def test_a_new_key_reads_old_sign_ins_only_beside_the_old_key(team):
    old, new = "o" * 32, "n" * 32
    await team.restart(NODBOT_SECRET_KEY=old)
    await connect(team)
    await team.restart(NODBOT_SECRET_KEY=f"{new},{old}")
    assert await team.events("ana") == []
    await team.restart(NODBOT_SECRET_KEY=old)
    link = await ask_for_link(team)
    await team.restart(NODBOT_SECRET_KEY=new)
    assert "stored under another NODBOT_SECRET_KEY" in await agenda(team)
    assert "Link it again with /nod connect" in (await browse(link)).text


async def test_a_server_is_tried_before_it_is_saved_and_its_password_is_never_shown(
    team, radicale, caplog
):
    caplog.set_level(logging.INFO)
    login = await radicale.login("ana@team.test")
    refusal = await fill_in(team, "CalDAV", **typed_for(login, **{"App password": "not-the-one"}))
    assert "Nothing was saved. The CalDAV server refused that user name" in refusal
    assert await linked(team) == []
    if team.chat.name == "slack":
        form = await team.click("ana", team.asides("ana")[-1], "Edit")
        assert (form.values["Server"], form.values["App password"]) == (login.url, "")
    else:
        assert (login.url in refusal, "not-the-one" in refusal) == (True, False)

    assert "Linked your CalDAV account ana@team.test." in await fill_in(
        team, "CalDAV", **typed_for(login)
    )
    await team.command("ana", "connect")
    assert "calendar: CalDAV ana@team.test\nYour mailbox: the built" in team.asides("ana")[-1].text
    for shown in (await everything_stored(team), caplog.text):
        assert not re.search("not-the-one|ssword", shown.replace("password", ""))


async def test_a_mailbox_is_saved_only_if_both_of_its_servers_let_one_in(team, bare_dovecot):
    def refuses(*_):
        return AuthResult(success=False, handled=False)

    async with MailServer().serving(authenticator=signs_in, auth_require_tls=False) as smtp:
        typed = {"Your email address": "ana@team.test", "App password": MAIL_PASSWORD}
        typed["Server"] = f"imap://127.0.0.1:{bare_dovecot.port}"
        async with MailServer().serving(authenticator=refuses, auth_require_tls=False) as other:
            typed["SMTP server"] = other.settings["SMTP_URL"]
            assert "Nothing was saved." in await fill_in(team, "IMAP", **typed)
        typed["SMTP server"] = smtp.settings["SMTP_URL"]
        await fill_in(team, "IMAP", **typed)
    assert await linked(team) == [("mail", "imap", "ana@team.test")]
    assert MAIL_PASSWORD not in await everything_stored(team)


async def test_a_private_server_is_refused_unless_the_operator_allows_it(team, radicale, smtp):
    await team.restart(NODBOT_ALLOWED_NETWORKS="")
    async with Front(radicale).serving() as front:
        typed = typed_for(await radicale.login("ana@team.test"), Server=front.url)
        assert "NODBOT_ALLOWED_NETWORKS" in await fill_in(team, "CalDAV", **typed)
        typed |= {"Server": f"127.0.0.1:{smtp.port}", "SMTP server": smtp.settings["SMTP_URL"]}
        assert "NODBOT_ALLOWED_NETWORKS" in await fill_in(team, "IMAP", **typed)
    assert (front.requests, await linked(team)) == ([], [])


async def test_a_wrong_password_on_the_team_calendar_names_the_setting(team, model, radicale):
    login = await radicale.login("team@team.test")
    url = login.url.replace("//", f"//{login.username}:not-the-one@")
    await team.restart(NODBOT_TEAM_CALENDAR_URL=url)
    model.will(uses("list_events", calendar="team", **WEEK), "I can't open it.")
    await team.dm("ana", "what is on the team's calendar?")
    assert "password in NODBOT_TEAM_CALENDAR_URL" in model.prompt
    assert "not-the-one" not in model.prompt


@pytest.mark.parametrize("chat", ["discord"], indirect=True)
async def test_on_discord_a_password_goes_into_a_page_that_works_once(team, radicale):
    link, typed = (
        await ask_for_link(team, "caldav"),
        typed_for(await radicale.login("ana@team.test")),
    )
    page = await browse(link)
    assert 'name="password" type="password"' in page.text
    assert (await page.fill_in(typed)).status == 200
    assert "used already" in (await page.fill_in(typed)).text
    late = await ask_for_link(team, "imap")
    team.clock.advance(minutes=11)
    assert (await browse(late)).status == 400
