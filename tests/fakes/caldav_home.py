"""A read-only CalDAV home that holds what Radicale won't: shares, and events that break the rules.

It follows RFC 4791, and gives only the properties that are asked for. `DAV:owner` is RFC 3744's.
"""

from contextlib import asynccontextmanager
from html import escape
from xml.etree.ElementTree import fromstring

from aiohttp import web

from integrations.accounts.login import Login
from tests.fakes.base import loopback

_PRINCIPAL, _HOME = "/dav/principals/user/{}/", "/dav/calendars/user/ana/"
_SPACES = 'xmlns:d="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav"'


def _response(path, properties, asked):
    given = "".join(f"<{k}>{v}</{k}>" for k, v in properties.items() if k[2:] in asked)
    found = f"<d:prop>{given}</d:prop><d:status>HTTP/1.1 200 OK</d:status>"
    return f"<d:response><d:href>{path}</d:href><d:propstat>{found}</d:propstat></d:response>"


def _href(path):
    return f"<d:href>{path}</d:href>"


class CalDavHome:
    def __init__(self):
        self.events = {"work": []}
        """Each calendar's iCalendar objects. An empty one is listed, but can't be fetched."""
        self.owners = {}
        """By calendar, the colleague who has shared it."""
        self.transparent = set()
        self.truncates = False

    @asynccontextmanager
    async def serving(self):
        async with loopback(web.route("*", "/{path:.*}", self._handle)) as url:
            self.login = Login(
                kind="caldav", address="ana@team.test", url=url, username="ana", password="pw"
            )
            yield self

    async def _handle(self, request):
        if request.method == "OPTIONS":
            return web.Response(headers={"DAV": "1, access-control, calendar-access"})
        wanted = fromstring(await request.read()).find("{DAV:}prop")  # noqa: S314
        asked = {each.tag.partition("}")[2] for each in wanted}
        found = self._report(request.path) if request.method == "REPORT" else self._find(request)
        body = "".join(_response(path, properties, asked) for path, properties in found.items())
        if self.truncates and request.method == "REPORT":
            status = "<d:status>HTTP/1.1 507 Insufficient Storage</d:status>"
            body += f"<d:response>{_href(request.path)}{status}</d:response>"
        return web.Response(status=207, text=f"<d:multistatus {_SPACES}>{body}</d:multistatus>")

    def _report(self, path):
        objects = self.events[path.split("/")[-2]]
        return {f"{path}{n}.ics": {"c:calendar-data": escape(o)} for n, o in enumerate(objects)}

    def _find(self, request):
        me = _PRINCIPAL.format("ana")
        found = {request.path: {"d:current-user-principal": _href(me)}}
        if request.path == me:
            found[me]["c:calendar-home-set"] = _href(_HOME)
        if request.path == _HOME and request.headers["Depth"] == "1":
            found |= {f"{_HOME}{name}/": self._calendar(name) for name in self.events}
        return found

    def _calendar(self, name):
        opacity = "transparent" if name in self.transparent else "opaque"
        return {
            "d:resourcetype": "<d:collection/><c:calendar/>",
            "d:owner": _href(_PRINCIPAL.format(self.owners.get(name, "ana"))),
            "d:current-user-privilege-set": "<d:privilege><d:write/></d:privilege>",
            "c:schedule-calendar-transp": f"<c:{opacity}/>",
        }
