"""From whatever address a person gives to their calendars: RFC 6764, without its DNS records."""

from urllib.parse import unquote, urljoin, urlsplit

from pydantic import BaseModel

from integrations.calendar.caldav.dav import SHARED, XMLNS, Dav, Elsewhere, Resource, resources_in
from integrations.failures import BadInput
from integrations.wording import Text

_MAX_CALENDARS = 20
_NOT_HERE = (400, 403, 404, 405, 410, 500, 501)
_WANTED = (
    *("d:resourcetype", "d:current-user-principal", "d:current-user-privilege-set"),
    *("c:calendar-home-set", "c:calendar-user-address-set", "c:supported-calendar-component-set"),
    *("c:schedule-outbox-URL", "c:schedule-default-calendar-URL"),
)
# Cyrus drops the connection if these are asked of its root.
_WANTED_OF_MEMBERS = (*_WANTED, "d:owner", "c:schedule-calendar-transp")
_WRITES = ("d:all", "d:write", "d:write-content", "d:bind")
_NO_CALDAV = Text(
    "I found no CalDAV service at that address. Copy it from your provider's settings.",
    "그 주소에서 CalDAV 서비스를 찾지 못했습니다. 서비스 설정에 있는 주소를 복사해 주세요.",
)
_NO_CALENDAR = Text(
    "That account has no calendar for events. Make one in your calendar app, then try again.",
    "그 계정에는 일정용 캘린더가 없습니다. 캘린더 앱에서 하나 만든 뒤 다시 시도해 주세요.",
)


class Home(BaseModel):
    """What discovery found out about an account: its calendars, addresses and scheduling."""

    calendars: list[str]
    """New events go into the first."""
    transparent: list[str]
    """Those of them whose events leave their owner free."""
    cut_off: bool
    """There are more calendars than are read."""
    addresses: list[str]
    schedules: bool
    """The server sends invitations and answers for those addresses."""
    outbox: str | None


async def discover(dav: Dav) -> Home:
    """An address of one calendar means that one. Any other means all of the person's own."""
    entry = await _entry(dav)
    principal = entry
    if not entry.has("c:calendar-home-set/d:href"):
        for url in entry.hrefs("d:current-user-principal")[:1]:
            principal = next(iter(await _look(dav, url)), entry)
    if _holds_events(entry):
        own = [entry]
    else:
        homes = principal.hrefs("c:calendar-home-set")[:3] or [entry.url]
        members = [each for url in homes for each in await _look(dav, url, depth=1)]
        me = entry.hrefs("d:current-user-principal")
        me += [principal.url] if principal.has("c:calendar-home-set/d:href") and me else []
        # Nextcloud names the default calendar on the principal.
        own = _own([principal, *members], set(map(_path, me)))
    if not own:
        raise BadInput(_NO_CALENDAR)
    calendars = [_folder(each) for each in own[:_MAX_CALENDARS]]
    abilities = await dav.request("OPTIONS", calendars[0], allow=_NOT_HERE)
    listed = ",".join(value for name, value in abilities.headers.items() if name.lower() == "dav")
    named = [urlsplit(each) for each in principal.hrefs("c:calendar-user-address-set")]
    return Home(
        calendars=calendars,
        transparent=[_folder(each) for each in own if _is_transparent(each)],
        cut_off=len(own) > len(calendars),
        addresses=[unquote(each.path).lower() for each in named if each.scheme == "mailto"],
        schedules="calendar-auto-schedule" in listed,
        outbox=next(iter(principal.hrefs("c:schedule-outbox-URL")), None),
    )


async def _entry(dav: Dav) -> Resource:
    given = [dav.start] if urlsplit(dav.start).path.strip("/") else []
    # After the standard place: iCloud's, Naver's, and Nextcloud's where it has no redirect.
    usual = [urljoin(dav.start, path) for path in ("/.well-known/caldav", "/", "/principals/")]
    refusal = None
    for url in (*given, *usual, f"{dav.start.rstrip('/')}/remote.php/dav/"):
        try:
            answer = await _look(dav, url)
        except Elsewhere as elsewhere:
            refusal = refusal or elsewhere
            continue
        for found in answer:
            leads = found.hrefs("d:current-user-principal") or found.hrefs("c:calendar-home-set")
            if leads or _holds_events(found):
                return found
        if url in given and urlsplit(url).path.strip("/").count("/"):
            break  # a mistyped calendar must not quietly become another one
    raise refusal or BadInput(_NO_CALDAV)


async def _look(dav: Dav, url: str, depth: int = 0) -> list[Resource]:
    names = "/><".join(_WANTED_OF_MEMBERS if depth else _WANTED)
    question = f"<d:propfind {XMLNS}><d:prop><{names}/></d:prop></d:propfind>"
    answer = await dav.ask("PROPFIND", url, depth, question, _NOT_HERE)
    return resources_in(answer) if answer.status == 207 else []


def _holds_events(resource: Resource) -> bool:
    kinds = "c:supported-calendar-component-set/c:comp"
    suits = resource.has(f"{kinds}[@name='VEVENT']") or not resource.has(kinds)
    return suits and resource.has("d:resourcetype/c:calendar")


def _is_colleagues(calendar: Resource, principals: set[str]) -> bool:
    """Someone else has shared it into this home. `DAV:owner` is in RFC 3744, section 5.1."""
    owners = set(map(_path, calendar.hrefs("d:owner")))
    foreign = bool(owners and principals and not owners & principals)
    return foreign or calendar.has(f"d:resourcetype/{SHARED}")


def _path(url: str) -> str:
    return unquote(urlsplit(url).path).rstrip("/").lower()


def _is_transparent(calendar: Resource) -> bool:
    return calendar.has("c:schedule-calendar-transp/c:transparent")


def _own(members: list[Resource], principals: set[str]) -> list[Resource]:
    """Not colleagues', nor those that may only be read, such as birthdays. The default is first."""
    calendars = [m for m in members if _holds_events(m) and not _is_colleagues(m, principals)]
    usual = {url.rstrip("/") for m in members for url in m.hrefs("c:schedule-default-calendar-URL")}

    def is_writable(calendar: Resource) -> bool:
        rights = "d:current-user-privilege-set/d:privilege"
        return not calendar.has(rights) or any(calendar.has(f"{rights}/{w}") for w in _WRITES)

    return sorted(
        list(filter(is_writable, calendars)) or calendars,
        key=lambda each: (_is_transparent(each), each.url.rstrip("/") not in usual, each.url),
    )


def _folder(calendar: Resource) -> str:
    return f"{calendar.url.rstrip('/')}/"
