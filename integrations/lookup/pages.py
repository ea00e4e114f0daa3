"""Fetches a page from the public web."""

import re
from dataclasses import dataclass
from http import HTTPStatus
from urllib.parse import urlsplit

from integrations.documents.worker import in_child
from integrations.failures import BadInput, Failure
from integrations.http.client import Http
from integrations.http.guard import Guard
from integrations.wording import Text

_MAX_BYTES = 4_000_000
_SECONDS = 15
_ACCEPT = "text/html, text/*;q=0.9, application/json;q=0.9, */*;q=0.1"
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.I)
_PHRASES = {status.value: status.phrase for status in HTTPStatus}
_NOT_AN_ADDRESS = Text(
    "That isn't a web address. It should look like https://example.com/page.",
    "웹 주소가 아닙니다. https://example.com/page 같은 형식이어야 합니다.",
)
_HOLDS_A_LOGIN = Text(
    "I don't open an address that holds a user name or a password.",
    "사용자 이름이나 비밀번호가 들어 있는 주소는 열지 않습니다.",
)
_REFUSED = Text(
    "{host} answered “{status}” instead of the page. "
    "Check the address, or paste the text if it needs a sign-in.",
    "{host}에서 페이지 대신 “{status}” 응답이 왔습니다. "
    "주소를 확인하거나, 로그인이 필요한 페이지라면 내용을 붙여 넣어 주세요.",
)


@dataclass(frozen=True)
class Page:
    """A web page's text."""

    url: str
    """After any redirects."""
    title: str
    text: str


@dataclass
class Pages:
    """Reads pages at public addresses."""

    http: Http
    guard: Guard

    async def read(self, address: str) -> Page:
        from integrations.lookup.page_text import title_and_text

        url, host = _url_and_host(address)
        response = await self.http.look_up(
            host,
            "GET",
            url,
            guard=self.guard,
            largest=_MAX_BYTES,
            seconds=_SECONDS,
            headers={"Accept": _ACCEPT},
        )
        if not 200 <= response.status < 300:
            status = f"{response.status} {_PHRASES.get(response.status, '')}".strip()
            raise Failure(_REFUSED.format(host=host, status=status))
        # A page can be made to take minutes, and a thread can't be stopped.
        kind = response.headers.get("Content-Type", "text/html")
        return Page(
            response.url, *await in_child(title_and_text, response.url, response.body, kind)
        )


def _url_and_host(address: str) -> tuple[str, str]:
    """People leave out the scheme, and chat puts angle brackets around a link."""
    url = address.strip("<> ").partition("#")[0]
    try:
        parts = urlsplit(url if _SCHEME.match(url) else f"https://{url.removeprefix('//')}")
        host, port = parts.hostname, parts.port
    except ValueError as error:
        raise BadInput(_NOT_AN_ADDRESS) from error
    if parts.scheme not in ("http", "https") or not host or " " in host or port == 0:
        raise BadInput(_NOT_AN_ADDRESS)
    if parts.username is not None:
        raise BadInput(_HOLDS_A_LOGIN)
    return parts.geturl(), host
