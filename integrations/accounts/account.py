"""Makes HTTP requests as one person, renewing tokens and waiting out throttling."""

import asyncio
import logging
import re
from base64 import b64encode
from collections.abc import Awaitable, Callable, Collection, Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import urlsplit

from integrations.accounts.login import NAMES, Login
from integrations.accounts.oauth import NotGranted, OAuthApp, Revoked, with_api_on
from integrations.failures import Failure, Unconfirmed
from integrations.http.client import Http, Interrupted, Response, down
from integrations.http.guard import LOOPBACK, Guard, Network
from integrations.limits import ConcurrencyLimit
from integrations.slots import release_slot
from integrations.wording import Text

log = logging.getLogger(__name__)

_MAX_AT_ONCE = 4  # Microsoft's limit for one mailbox
_MAX_WAIT_SECONDS = 15
_MAX_TRIES = 4
_FIRST_PAUSE_SECONDS = 0.5
_MAX_PAUSE_SECONDS = 8
_REFRESH_MARGIN = timedelta(minutes=1)
_OUTAGES = (500, 502, 504)
_REASON = re.compile(rb'"(?:reason|code|status)"\s*:\s*"([A-Za-z_.]{1,60})"')
_READS = ("GET", "HEAD", "OPTIONS", "PROPFIND", "REPORT")
_OAUTH_HOSTS = ("www.googleapis.com", "gmail.googleapis.com", "graph.microsoft.com")
_UPLOAD_HOSTS = ("outlook.office.com", "outlook.office365.com", "outlook.live.com")

_BUSY = Text(
    "{service} is limiting requests, so nothing was done. Try again in a minute.",
    "{service}에서 요청을 제한하고 있어 실행하지 못했습니다. 잠시 후 다시 시도해 주세요.",
)
_REFUSED = Text(
    "{service} refused that (HTTP {status}), so nothing was done.",
    "{service}에서 요청을 거부하여(HTTP {status}) 실행하지 못했습니다.",
)
_WRONG_SETTING = Text(
    "The {service} server refused the user name or password in {setting}. "
    "Ask whoever runs Nodbot to check it.",
    "{service} 서버가 {setting}의 사용자 이름 또는 비밀번호를 거부했습니다. "
    "운영자에게 문의해 주세요.",
)
_UNCONFIRMED = Text(
    "{service} didn't say whether it did that.", "{service}에서 처리 여부를 알려 주지 않았습니다."
)


class Account:
    """A login in use, which signs its HTTP requests and bounds how many are under way."""

    def __init__(
        self,
        login: Login,
        http: Http,
        guard: Guard | None,
        app: OAuthApp | None = None,
        keep: Callable[[Login], Awaitable[None]] | None = None,
        *,
        setting: str = "",
        networks: tuple[Network, ...] = (),
    ) -> None:
        """`guard` is for a server that a person named. `keep` stores refreshed tokens.

        `setting` names where the operator gave the login, if no person linked it. Its password may
        go without TLS only to loopback and to `networks`.
        """
        self.login = login
        self.guard = guard
        self.remembered: dict[str, str] = {}
        """For a back end's discoveries, such as a folder's name. It lasts some minutes."""
        self._http = http
        self._app = app
        self._keep = keep
        self._setting = setting
        self._cleartext_guard = replace(guard or Guard((*LOOPBACK, *networks)), cleartext=True)
        self._limit = ConcurrencyLimit(_MAX_AT_ONCE)
        self._refreshing = asyncio.Lock()

    def now(self) -> datetime:
        """For an account at Google or Microsoft."""
        assert self._app
        return self._app.clock()

    def allows(self, scope: str) -> bool:
        return self.login.tokens is None or self.login.tokens.allow(scope)

    def require(self, scope: str) -> None:
        if not self.allows(scope):
            raise NotGranted(self.login.kind, scope)

    async def request(
        self,
        method: str,
        url: str,
        *,
        allow: Collection[int] = (),
        headers: Mapping[str, str] | None = None,
        reads: bool = False,
        largest: int = 40_000_000,
        **options: Any,
    ) -> Response:
        """Return a success, or a status in `allow`. A redirect is not followed.

        `url` is the service's real address, and `options` are aiohttp's. A write with an unknown
        outcome raises `Unconfirmed`; `reads` says that this POST is no write.
        """
        service, writes = NAMES[self.login.kind], not (reads or method in _READS)
        url, refused = self._located(url), None
        guard = (
            self.guard if self._app or urlsplit(url).scheme == "https" else self._cleartext_guard
        )
        options |= {"guard": guard, "largest": largest, "allow_redirects": False}
        for attempt in range(1, _MAX_TRIES + 1):
            proof = await self._authorization(refused)
            signed = {**(headers or {}), "Authorization": proof}
            try:
                async with self._limit.admitted(None, service, _MAX_WAIT_SECONDS):
                    answer = await self._http.request(
                        service, method, url, headers=signed, seconds=20, **options
                    )
            except Interrupted as error:
                if writes:
                    raise Unconfirmed(_UNCONFIRMED.format(service=service)) from error
                raise
            if answer.status >= 400 and answer.status not in allow:
                _log(method, answer)
            if answer.status == 401:
                if self._setting:
                    raise Failure(_WRONG_SETTING.format(service=service, setting=self._setting))
                if refused or not self._app:
                    raise Revoked(self.login.kind)
                refused = proof
            elif (pause := _pause_asked(answer, writes, attempt)) is None:
                return _checked(with_api_on(answer), allow, writes)
            elif pause > _MAX_PAUSE_SECONDS or attempt == _MAX_TRIES:
                break
            else:
                await asyncio.sleep(pause)
        raise Failure(down(service) if answer.status in _OUTAGES else _BUSY.format(service=service))

    async def upload(self, url: str, chunk: bytes, headers: Mapping[str, str]) -> None:
        """PUT to an address that Microsoft has signed itself, where a token is refused."""
        service = NAMES[self.login.kind]
        if not (self._app and url.startswith("https://") and urlsplit(url).netloc in _UPLOAD_HOSTS):
            raise Failure(down(service))
        answer = await self._http.request(
            service,
            "PUT",
            self._app.locate(url),
            seconds=20,
            data=chunk,
            headers=headers,
            allow_redirects=False,
        )
        _checked(answer, (), writes=False)

    def _located(self, url: str) -> str:
        """A link in an answer could lead anywhere, and the token must not follow it."""
        if self._app is None:
            return url
        if url.startswith("https://") and urlsplit(url).netloc in _OAUTH_HOSTS:
            return self._app.locate(url)
        raise Failure(down(NAMES[self.login.kind]))

    async def _authorization(self, refused: str | None) -> str:
        if self.login.tokens is None or self._app is None:
            pair = f"{self.login.username}:{self.login.password}"
            return f"Basic {b64encode(pair.encode()).decode()}"
        release_slot()  # another request's refresh may hang
        async with self._refreshing:
            tokens = self.login.tokens
            if (
                f"Bearer {tokens.access}" == refused
                or tokens.expires_at - _REFRESH_MARGIN < self._app.clock()
            ):
                tokens = await self._app.refreshed(tokens)
                self.login = self.login.model_copy(update={"tokens": tokens})
                if self._keep:
                    await self._keep(self.login)
        return f"Bearer {tokens.access}"


def _pause_asked(answer: Response, writes: bool, attempt: int) -> float | None:
    """Google also throttles with a 403. A server's error may come after a write was made."""
    limited = answer.status == 403 and b"ratelimitexceeded" in answer.body.lower()
    if not (limited or answer.status == 429 or (answer.status in (*_OUTAGES, 503) and not writes)):
        return None
    asked = answer.headers.get("Retry-After", "")
    return float(asked) if asked.isdecimal() else _FIRST_PAUSE_SECONDS * 2.0 ** (attempt - 1)


def _log(method: str, answer: Response) -> None:
    """The path's plain words and the service's codes, which hold nothing personal."""
    hosted = answer.service in (NAMES["google"], NAMES["microsoft"])
    steps = urlsplit(answer.url).path.split("/") if hosted else []
    path = "/".join(
        each if re.fullmatch(r"[a-zA-Z]{0,20}|v[\d.]+", each) else "…" for each in steps
    )
    reasons = " ".join(dict.fromkeys(each.decode() for each in _REASON.findall(answer.body[:5000])))
    request = answer.headers.get("request-id", "")[:60]
    told = " ".join(filter(None, [reasons, request and f"(request {request})"]))
    log.warning(
        "%s answered HTTP %s to %s %s %s", answer.service, answer.status, method, path, told
    )


def _checked(answer: Response, allow: Collection[int], writes: bool) -> Response:
    if 200 <= answer.status < 300 or answer.status in allow:
        return answer
    if answer.status < 500:
        raise Failure(_REFUSED.format(service=answer.service, status=answer.status))
    if writes:
        raise Unconfirmed(_UNCONFIRMED.format(service=answer.service))
    raise Failure(down(answer.service))
