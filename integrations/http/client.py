"""The one HTTP client, with a limit on time and size, and a short cache for lookups."""

import json
import logging
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

from cachetools import TTLCache
from pydantic import BaseModel

from integrations.clock import Clock
from integrations.failures import Failure
from integrations.http.guard import Guard
from integrations.limits import ConcurrencyLimit
from integrations.wording import Text

if TYPE_CHECKING:
    import aiohttp

log = logging.getLogger(__name__)

Reply = TypeVar("Reply", bound=BaseModel)

_MAX_PER_SERVER = 64
_CACHE_BYTES = 16_000_000
_CACHE_SECONDS = 60
_DOWN = Text(
    "{service} isn't giving a usable answer right now, so please try again later.",
    "지금은 {service}에서 정상적인 응답이 없으니 나중에 다시 시도해 주세요.",
)
_UNTRUSTED = Text(
    "{service} has a TLS certificate that can't be verified, so I didn't connect.",
    "{service}의 TLS 인증서를 확인할 수 없어 연결하지 않았습니다.",
)
_TOO_LARGE = Text(
    "The answer from {service} is larger than {megabytes:g} MB, the most that I read.",
    "{service}의 응답이 한도인 {megabytes:g}MB를 넘습니다.",
)


class Interrupted(Failure):
    """The request may have arrived, but no whole answer came back."""


def down(service: str) -> Text:
    return _DOWN.format(service=service)


def user_agent(contact: str = "") -> dict[str, str]:
    """Some services block a client that doesn't say what it is."""
    return {"User-Agent": f"Nodbot/0.1 ({contact or 'a self-hosted team chat assistant'})"}


@dataclass(frozen=True)
class Response:
    """A whole HTTP answer."""

    service: str
    url: str
    """After any redirects."""
    status: int
    headers: Mapping[str, str]
    """In any letter case."""
    body: bytes

    def read(self, shape: type[Reply]) -> Reply:
        """The JSON of a successful answer."""
        try:
            if not 200 <= self.status < 300:
                raise ValueError(self.status)
            return shape.model_validate(json.loads(self.body))
        except (ValueError, RecursionError) as error:
            log.warning("%s gave HTTP %s, or JSON of another shape", self.service, self.status)
            raise Failure(down(self.service)) from error


class Http:
    """Makes HTTP requests within limits on time, size and concurrency."""

    def __init__(self, clock: Clock) -> None:
        self._sessions: dict[Guard | None, aiohttp.ClientSession] = {}
        self._servers = ConcurrencyLimit(_MAX_PER_SERVER)
        self._cache: TTLCache[str, Response] = TTLCache(
            _CACHE_BYTES,
            _CACHE_SECONDS,
            lambda: clock().timestamp(),
            lambda response: len(response.body) + 1000,
        )

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()

    async def look_up(self, service: str, method: str, url: str, **options: Any) -> Response:
        """A `request` whose answer is the same for everyone, and so is kept for a minute."""
        key = repr((method, url, options))
        response = self._cache.get(key)
        if response is None:
            response = await self.request(service, method, url, **options)
            if response.status == 200 and len(response.body) < _CACHE_BYTES // 4:
                self._cache[key] = response
        return response

    async def request(
        self,
        service: str,
        method: str,
        url: str,
        *,
        guard: Guard | None = None,
        largest: int = 2_000_000,
        seconds: float = 10,
        **options: Any,
    ) -> Response:
        """Any status is an answer. `options` are aiohttp's: `params`, `headers`, `json`, `data`.

        An address that the operator didn't set needs a `guard`, which sees each redirect too.
        """
        import aiohttp

        from integrations.http.sessions import open_session

        if guard not in self._sessions:
            self._sessions[guard] = open_session(guard, user_agent())
        timeout, body = aiohttp.ClientTimeout(total=seconds, connect=seconds / 2), bytearray()
        try:
            async with (
                self._servers.admitted(urlsplit(url).netloc.lower(), service, seconds / 2),
                self._sessions[guard].request(method, url, timeout=timeout, **options) as it,
            ):
                async for chunk in it.content.iter_any():
                    body += chunk
                    if max(len(body), it.content_length or 0) > largest:
                        raise Failure(_TOO_LARGE.format(service=service, megabytes=largest / 1e6))
                return Response(service, str(it.url), it.status, it.headers, bytes(body))
        except (aiohttp.ClientError, TimeoutError, ValueError) as error:
            log.warning("%s failed: %s", service, type(error).__name__)  # a URL may hold a secret
            if isinstance(error, aiohttp.ClientConnectorCertificateError):
                raise Failure(_UNTRUSTED.format(service=service)) from error
            unsent = aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, ValueError
            raise (Failure if isinstance(error, unsent) else Interrupted)(down(service)) from error
