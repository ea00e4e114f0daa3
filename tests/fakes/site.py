"""A web site on loopback, and a guard for which it is the only public one."""

from contextlib import asynccontextmanager
from ipaddress import ip_network

from aiohttp import web

from integrations.http.guard import Guard
from tests.fakes.base import loopback


class Site:
    def __init__(self):
        self.pages = {}
        """By path, what makes each response."""
        self.requests = []
        self.guard = Guard((ip_network("127.0.0.1"),), self._resolve)

    @asynccontextmanager
    async def serving(self):
        async with loopback(web.route("*", "/{path:.*}", self._answer)) as self.numeric_url:
            self.url = self.numeric_url.replace("127.0.0.1", "site.test")
            yield self

    def put(self, path, body="", kind="text/html; charset=utf-8", status=200, **headers):
        content = body.encode() if isinstance(body, str) else body
        headers["Content-Type"] = kind
        self.pages[path] = lambda: web.Response(body=content, status=status, headers=headers)
        return self.url + path

    async def _resolve(self, host):
        if host != "site.test":
            raise OSError(host)
        return ["127.0.0.1"]

    async def _answer(self, request):
        self.requests.append(request)
        return self.pages.get(request.path, lambda: web.Response(status=404))()
