"""aiohttp's sessions, with the guard at each request and again at each connection."""

import socket

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult

from integrations.http.guard import Guard, Resolve, system_resolver


class _Resolver(AbstractResolver):
    def __init__(self, addresses: Resolve) -> None:
        self._addresses = addresses

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        return [
            ResolveResult(
                hostname=host,
                host=address,
                port=port,
                family=socket.AF_INET6 if ":" in address else socket.AF_INET,
                proto=0,
                flags=socket.AI_NUMERICHOST,
            )
            for address in await self._addresses(host)
        ]

    async def close(self) -> None:
        """It holds nothing."""


def open_session(guard: Guard | None, headers: dict[str, str]) -> aiohttp.ClientSession:
    """Everyone shares it, so it keeps no cookies. A proxy would hide addresses from a guard.

    Its pool has no overall limit, which one hung server would use up. `Http` bounds each server.
    """
    no_cookies = aiohttp.DummyCookieJar()
    if guard is None:
        return aiohttp.ClientSession(
            headers=headers,
            cookie_jar=no_cookies,
            connector=aiohttp.TCPConnector(resolver=_Resolver(system_resolver), limit=0),
            trust_env=True,
        )

    async def check(
        request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
    ) -> aiohttp.ClientResponse:
        await guard.addresses(request.url.raw_host or "")  # a numeric host meets no resolver
        return await send(request)

    return aiohttp.ClientSession(
        headers=headers,
        cookie_jar=no_cookies,
        connector=aiohttp.TCPConnector(
            resolver=_Resolver(guard.addresses), use_dns_cache=False, limit=0
        ),
        middlewares=[check],
    )
