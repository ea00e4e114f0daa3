"""A password goes without TLS only to loopback and to NODBOT_ALLOWED_NETWORKS.

Every server here is the test's own, on loopback, which `remote` makes pass for a public address.
"""

import ssl
from ipaddress import ip_network

import pytest
from aiohttp import web

from bot.app import smtp_server
from bot.config.settings import read_settings
from integrations.accounts.account import Account
from integrations.accounts.login import Login
from integrations.calendar.caldav.dav import Dav
from integrations.failures import BadInput
from integrations.http import guard
from integrations.http.client import Http
from integrations.mail.mailbox import Query
from tests.fakes.caller import calling
from tests.fakes.dovecot import PASSWORD
from tests.fakes.site import Site
from tests.fakes.smtp import MailServer, signs_in
from tests.integrations.mail.services import LOOPBACK, imap_login
from tests.integrations.mail.test_imap import MAIL, opened

pytestmark = pytest.mark.filterwarnings("ignore:.*(login_data|Requiring AUTH)")

REFUSED = "TLS.*NODBOT_ALLOWED_NETWORKS"


@pytest.fixture
def remote(monkeypatch):
    monkeypatch.setattr(guard, "LOOPBACK", ())
    monkeypatch.setattr(guard.Guard, "_admits", lambda _, address: address.is_loopback)
    monkeypatch.setattr("integrations.accounts.account.LOOPBACK", ())


@pytest.fixture
async def plain_smtp():
    def authenticator(*arguments):
        server.sign_ins += 1
        return signs_in(*arguments)

    async with MailServer().serving(authenticator=authenticator, auth_require_tls=False) as server:
        server.sign_ins = 0
        yield server


def teams(offline, server, login=f"nod:{PASSWORD}@", networks=""):
    url = f"smtp://{login}127.0.0.1:{server.port}"
    own = {"SMTP_URL": url, "NODBOT_ALLOWED_NETWORKS": networks}
    return smtp_server(read_settings(offline | server.settings | own))


def test_only_loopback_and_the_allowed_networks_count():
    addresses = "127.0.0.9 ::1 ::ffff:127.0.0.1 10.1.2.3 10.2.0.1 192.0.2.1 2002:7f00:1::".split()  # noqa: SIM905
    allowed = (ip_network("10.1.0.0/16"),)
    assert [each for each in addresses if guard.allows_cleartext(each, allowed)] == addresses[:4]


async def test_smtp_url_on_loopback_needs_no_tls(offline, plain_smtp):
    assert await teams(offline, plain_smtp).check()


async def test_smtp_url_elsewhere(offline, plain_smtp, remote):
    with pytest.raises(BadInput, match=f"SMTP_URL.*{REFUSED}"):
        await teams(offline, plain_smtp).check()
    assert await teams(offline, plain_smtp, login="").check()
    assert plain_smtp.sign_ins == 0
    assert await teams(offline, plain_smtp, networks="127.0.0.1/32").check()


async def test_linked_mail_servers(bare_dovecot, plain_smtp, remote):
    login = imap_login(bare_dovecot, plain_smtp.settings["SMTP_URL"])
    for attempt in (opened(login, ()).search(Query()), opened(login, ()).send(MAIL)):
        with pytest.raises(BadInput, match=REFUSED):
            await attempt
    assert plain_smtp.sign_ins == 0
    assert not (bare_dovecot.home / "mail" / login.username).exists()
    await opened(login, (LOOPBACK,)).check()


async def test_tls_that_is_on_offer_is_enough(dovecot, certificate, trusted, remote):
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    certificate.configure_cert(tls)
    async with MailServer().serving(authenticator=signs_in, tls_context=tls) as smtp:
        delivery = await opened(imap_login(dovecot, smtp.settings["SMTP_URL"]), ()).send(MAIL)
    assert (delivery.delivered, delivery.copied) == (True, True)


@pytest.mark.parametrize("networks", ["", "127.0.0.1/32"])
async def test_the_team_calendar(offline, clock, remote, networks):
    async with Site().serving() as site:
        url = site.numeric_url.replace("//", f"//team:{PASSWORD}@")
        own = {"NODBOT_TEAM_CALENDAR_URL": url, "NODBOT_ALLOWED_NETWORKS": networks}
        async with calling(read_settings(offline | own), clock) as call:
            error = await call.error(
                "list_events", calendar="team", start="2027-02-10", end="2027-02-11"
            )
    assert ("without TLS" in error, bool(site.requests)) == (not networks, bool(networks))


@pytest.mark.parametrize("fault", ["the server", "a redirect", "a second look-up"])
async def test_a_linked_calendar_is_judged_by_where_each_request_goes(clock, remote, fault):
    """The site listens on both addresses, and only the first is allowed."""
    answers = {"the server": [2], "a redirect": [1, 1, 2], "a second look-up": [1, 2]}[fault]
    asked = []

    async def resolve(host):
        return [f"127.0.0.{answers.pop(0)}"]

    async def redirect(request):
        asked.append(request.transport.get_extra_info("sockname")[0])
        raise web.HTTPFound(f"http://other.dav.test:{request.url.port}/")

    runner = web.ServerRunner(web.Server(redirect))
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    await web.TCPSite(runner, "127.0.0.2", port := runner.addresses[0][1]).start()
    login = Login(kind="caldav", address="", url=f"http://dav.test:{port}/", password=PASSWORD)
    dav = Dav(Account(login, http := Http(clock), guard.Guard((LOOPBACK,), resolve)))
    with pytest.raises(BadInput, match=REFUSED):
        await dav.request("GET", dav.start)
    await http.close()
    await runner.cleanup()
    assert asked == (["127.0.0.1"] if fault == "a redirect" else [])
