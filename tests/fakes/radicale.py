"""A real CalDAV server, Radicale, and a front that gives it other servers' habits."""

import re
import socket
import subprocess
import sys
import time
from contextlib import asynccontextmanager, contextmanager

import aiohttp
from aiohttp import web

from integrations.accounts.login import Login
from tests.fakes.base import free_port, loopback

PASSWORD = "pässword"
_USERS = [f"user{number}" for number in range(300)]
_ONLY = """<c:mkcalendar xmlns:d="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav"><d:set><d:prop>
<c:supported-calendar-component-set><c:comp name="{}"/></c:supported-calendar-component-set>
</d:prop></d:set></c:mkcalendar>"""
_PRINCIPAL = """<multistatus xmlns="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav"><response>
<href>/{user}/</href><propstat><status>HTTP/1.1 200 OK</status><prop>
<c:calendar-home-set><href>{home}/{user}/</href></c:calendar-home-set>
<c:calendar-user-address-set><href>/{user}/</href><href>mailto:{address}</href>
</c:calendar-user-address-set><c:schedule-outbox-URL><href>/outbox/</href></c:schedule-outbox-URL>
</prop></propstat></response></multistatus>"""


class Radicale:
    def __init__(self, url):
        self.url = url
        self._unused = iter(_USERS)

    async def login(self, address, calendars=("work",)):
        """Of a new user, with the server's bare address."""
        user = next(self._unused)
        login = Login(
            kind="caldav", address=address, url=self.url, username=user, password=PASSWORD
        )
        for name in calendars:
            kind = "VTODO" if name == "chores" else "VEVENT"
            await self.request(login, "MKCALENDAR", f"{name}/", _ONLY.format(kind))
        return login

    async def request(self, login, method, path, body=None):
        """As the person's own calendar app would."""
        headers = {"Authorization": aiohttp.encode_basic_auth(login.username, login.password)}
        url = f"{self.url}/{login.username}/{path}"
        async with aiohttp.request(method, url, headers=headers, data=body) as answer:
            assert answer.ok, await answer.text()
            return await answer.text()


@contextmanager
def running_radicale(folder):
    port, users = free_port(), folder / "users"
    users.write_text("".join(f"{user}:{PASSWORD}\n" for user in _USERS), encoding="utf-8")
    options = {
        "config": "",
        "server-hosts": f"127.0.0.1:{port}",
        "storage-filesystem-folder": folder / "calendars",
        "auth-type": "htpasswd",
        "auth-htpasswd-filename": users,
        "auth-htpasswd-encryption": "plain",
        "auth-delay": 0,
        "logging-level": "error",
    }
    flags = [str(part) for name, value in options.items() for part in (f"--{name}", value)]
    with subprocess.Popen([sys.executable, "-m", "radicale", *flags]) as server:
        try:
            _wait_for(port, server)
            yield Radicale(f"http://127.0.0.1:{port}")
        finally:
            server.kill()


def _wait_for(port, server):
    deadline = time.monotonic() + 60
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.05)
    raise RuntimeError("Radicale didn't start.")


class Front:
    def __init__(self, radicale):
        self._radicale = radicale
        self.requests = []
        self.fixed = {}
        """By path: a status, or an address to redirect to."""
        self.schedules_for = None
        """The address for which it claims to send invitations."""
        self.announced = []
        """The method of each write that it would have told people of."""
        self.home = ""
        """Where it then says that the calendars are."""
        self.busy = {}
        """FREEBUSY values by address, for its outbox."""
        self.names_only = False
        self.loses = set()
        """Methods whose next answer is lost."""

    @asynccontextmanager
    async def serving(self):
        async with loopback(web.route("*", "/{path:.*}", self._handle)) as self.url:
            yield self

    async def _handle(self, request):
        body = await request.text()
        self.requests.append((request.method, request.path))
        if isinstance(fixed := self.fixed.get(request.path), int):
            return web.Response(status=fixed)
        if fixed:
            raise web.HTTPMovedPermanently(fixed)
        if self.schedules_for and (answer := self._scheduling(request, body)):
            return answer
        if self.names_only and "calendar-query" in body:
            body = body.replace("<c:calendar-data/>", "")
        url = self._radicale.url + request.raw_path.replace("/remote.php/dav", "")
        passed = {k: v for k, v in request.headers.items() if k != "Content-Length"}
        options = {"headers": passed, "data": body.encode(), "allow_redirects": False}
        async with aiohttp.request(request.method, url, **options) as answer:
            kept = {
                k: answer.headers[k] for k in ("ETag", "DAV", "Location") if k in answer.headers
            }
            forwarded = web.Response(status=answer.status, headers=kept, body=await answer.read())
        if request.method in self.loses:
            self.loses.remove(request.method)
            request.transport.abort()
        return forwarded

    def _scheduling(self, request, body):
        # As in sabre/dav, this header silences any write, and not only a guest's removal.
        if request.method in ("PUT", "DELETE") and request.headers.get("Schedule-Reply") != "F":
            self.announced.append(request.method)
        if request.method == "OPTIONS":
            return web.Response(headers={"DAV": "1, calendar-access, calendar-auto-schedule"})
        if (user := re.fullmatch(r"/(user\d+)/", request.path)) and request.headers["Depth"] == "0":
            text = _PRINCIPAL.format(user=user[1], address=self.schedules_for, home=self.home)
            return web.Response(status=207, text=text)
        if request.path != "/outbox/":
            return None
        assert "METHOD:REQUEST" in body
        assert f"ORGANIZER:mailto:{self.schedules_for}" in body
        replies = "".join(map(self._reply, re.findall(r"ATTENDEE:mailto:(\S+)", body)))
        spaces = 'xmlns="urn:ietf:params:xml:ns:caldav" xmlns:d="DAV:"'
        return web.Response(text=f"<schedule-response {spaces}>{replies}</schedule-response>")

    def _reply(self, address):
        status, data = "3.7;Invalid calendar user", ""
        if address in self.busy:
            lines = f"BEGIN:VFREEBUSY\nFREEBUSY:{self.busy[address]}\nEND:VFREEBUSY"
            status, data = "2.0;Success", f"BEGIN:VCALENDAR\n{lines}\nEND:VCALENDAR"
        return (
            f"<response><recipient><d:href>mailto:{address}</d:href></recipient>"
            f"<request-status>{status}</request-status><calendar-data>{data}</calendar-data>"
            "</response>"
        )
