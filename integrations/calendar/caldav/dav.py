"""WebDAV requests that keep the password with the server that it is for."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urljoin, urlsplit
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from integrations.accounts.account import Account
from integrations.failures import Failure
from integrations.http.client import Response, down
from integrations.wording import Text

NAMES = {"d": "DAV:", "c": "urn:ietf:params:xml:ns:caldav"}
SHARED = "{http://calendarserver.org/ns/}shared"
XMLNS = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in NAMES.items())

_REDIRECTS = (301, 302, 303, 307, 308)
_MAX_REDIRECTS = 5
# These spread their people over sibling hosts. Elsewhere a sibling may be a stranger's.
_PROVIDERS = ("icloud.com", "icloud.com.cn", "fastmail.com", "naver.com")
_ELSEWHERE = Text(
    "The CalDAV server points to {place}, where I won't send your password. "
    "If you trust that address, connect with it.",
    "CalDAV 서버가 {place}(으)로 안내하지만, 그곳에는 비밀번호를 보내지 않습니다. "
    "믿을 수 있는 주소라면 그 주소로 연결해 주세요.",
)


class Elsewhere(Failure):
    """The server points away from itself."""


@dataclass(frozen=True)
class Resource:
    """One entry of a multi-status answer, with the properties that it has."""

    url: str
    properties: Element
    cut_off: bool = False
    """The server says that it left out some of the answer (RFC 4918, status 507)."""

    def has(self, path: str) -> bool:
        return self.properties.find(path, NAMES) is not None

    def text(self, path: str) -> str:
        return self.properties.findtext(path, "", NAMES).strip()

    def hrefs(self, name: str) -> list[str]:
        found = self.properties.iterfind(f"{name}/d:href", NAMES)
        return [urljoin(self.url, each.text.strip()) for each in found if each.text]


class Dav:
    """Makes WebDAV requests for one account, and follows only redirects that it can trust."""

    def __init__(self, account: Account) -> None:
        self._account = account
        given = account.login.url.strip()
        self.start = given if "://" in given else f"https://{given}"

    async def request(
        self, method: str, url: str, *, allow: tuple[int, ...] = (), **options: Any
    ) -> Response:
        for _ in range(_MAX_REDIRECTS):
            url = trusted(self.start, url)
            answer = await self._account.request(method, url, allow=allow + _REDIRECTS, **options)
            if answer.status not in _REDIRECTS:
                return answer
            url = urljoin(url, answer.headers.get("Location", ""))
        raise Failure(down("CalDAV"))

    async def ask(
        self, method: str, url: str, depth: int, body: str, allow: tuple[int, ...] = ()
    ) -> Response:
        headers = {"Depth": str(depth), "Content-Type": "application/xml; charset=utf-8"}
        data = f'<?xml version="1.0" encoding="utf-8"?>{body}'.encode()
        return await self.request(method, url, allow=allow, headers=headers, data=data)


def trusted(start: str, url: str) -> str:
    """The address to use for `url`, which the server at `start` has named."""
    first, then = urlsplit(start), urlsplit(url)
    home, host = (first.hostname or "").removeprefix("www."), then.hostname or ""
    if first.scheme == "https" and then.scheme == "http" and host == first.hostname:
        # A server behind a proxy often doesn't know that it is reached by https.
        return then._replace(scheme="https", netloc=first.netloc).geturl()
    domain = next((each for each in _PROVIDERS if _within(home, each)), home)
    plain = then.netloc.isascii() and not set(then.netloc) & set("@\\")
    related = then.netloc == first.netloc or (plain and _within(host, domain))
    if not (related and then.scheme in ("https", first.scheme)):
        raise Elsewhere(_ELSEWHERE.format(place=f"{then.scheme}://{host}"[:100]))
    return url


def _within(host: str, domain: str) -> bool:
    return f".{host}".endswith(f".{domain}")


def xml_of(answer: Response) -> Element:
    try:
        return fromstring(answer.body.strip())
    except (ParseError, DefusedXmlException) as error:
        raise Failure(down("CalDAV")) from error


def resources_in(answer: Response) -> list[Resource]:
    if answer.status != 207:
        raise Failure(down("CalDAV"))
    found = []
    for response in xml_of(answer).iterfind("d:response", NAMES):
        properties = Element("properties")
        for group in response.iterfind("d:propstat", NAMES):
            if " 200" in group.findtext("d:status", " 200", NAMES):
                properties.extend(group.findall("d:prop/*", NAMES))
        url = urljoin(answer.url, response.findtext("d:href", "", NAMES).strip())
        cut_off = " 507" in response.findtext("d:status", "", NAMES)
        found.append(Resource(url, properties, cut_off))
    return found
