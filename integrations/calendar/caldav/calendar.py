"""Each event or series is one resource, which is read and written whole."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from urllib.parse import quote, unquote, urlsplit
from xml.sax.saxutils import escape
from zoneinfo import ZoneInfo

from integrations.accounts.account import Account
from integrations.accounts.oauth import Revoked
from integrations.calendar.caldav.dav import XMLNS, Dav, Resource, resources_in
from integrations.calendar.caldav.discovery import Home, discover
from integrations.calendar.caldav.free_busy import ask_outbox
from integrations.calendar.events import MARGIN, Listing, Span
from integrations.calendar.ical.calendar import UNREADABLE, IcalCalendar, Identity
from integrations.calendar.ical.document import Document, Reader, expand
from integrations.calendar.ical.syntax import FAULTS, check_times, parse, with_zones
from integrations.calendar.rules import utc_stamp
from integrations.failures import BadInput, Failure
from integrations.store.database import Store, derive_id
from integrations.wording import Text

_DATA = "<d:prop><d:getetag/><c:calendar-data/></d:prop>"
_WRONG_LOGIN = Text(
    "The CalDAV server refused that user name or password. Most need an app password.",
    "CalDAV 서버가 사용자 이름 또는 비밀번호를 거부했습니다. 대부분 앱 비밀번호가 필요합니다.",
)


class CalDavCalendar(IcalCalendar):
    """An account's own calendars on a CalDAV server, read as one."""

    linked = True

    def __init__(
        self, account: Account, store: Store, owner: str, addresses: Sequence[str], zone: ZoneInfo
    ) -> None:
        super().__init__(store, owner, zone)
        self._account = account
        self._dav = Dav(account)
        self._personal = [each.lower() for each in addresses]
        self._addresses = [each.lower() for each in (account.login.address, *addresses) if each]

    async def check(self) -> None:
        self._account.remembered.pop("caldav", None)
        try:
            await self._home()
        except Revoked as error:
            raise BadInput(_WRONG_LOGIN) from error

    async def in_use(self) -> bool:
        return True

    async def between(self, start: datetime, end: datetime, query: str, limit: int) -> Listing:
        return await self._between(start, end, query, limit, await self._reader())

    async def meetings_between(
        self, start: datetime, end: datetime, query: str, limit: int
    ) -> Listing:
        # The account's own addresses are the whole team's.
        reader = replace(await self._reader(), addresses=self._personal, only_meetings=True)
        return await self._between(start, end, query, limit, reader)

    async def _between(
        self, start: datetime, end: datetime, query: str, limit: int, reader: Reader
    ) -> Listing:
        """Series are expanded here: servers differ in whether, and how well, they do it."""
        home = await self._home()
        listed = await asyncio.gather(*(self._overlapping(c, start, end) for c in home.calendars))
        documents = [
            partial(self._parsed, _name(calendar, _file(each)), each.text("c:calendar-data"))
            for calendar, resources in zip(home.calendars, listed, strict=True)
            for each in resources
            if not each.cut_off
        ]
        found = await asyncio.to_thread(expand, documents, start, end, query, limit, reader)
        free = tuple(_name(calendar, "") for calendar in home.transparent)
        events = [replace(e, busy=False) if e.id.startswith(free) else e for e in found.events]
        cut_off = home.cut_off or any(each.cut_off for resources in listed for each in resources)
        return Listing(events, found.unreadable, cut_off)

    def _parsed(self, name: str, text: str, tag: str = "") -> Document:
        calendar = parse(text)[0]
        check_times(calendar)
        return Document(name, calendar, self._zone, tag)

    async def busy_of(
        self, addresses: Sequence[str], start: datetime, end: datetime
    ) -> dict[str, list[Span]]:
        home = await self._home()
        if not (home.outbox and home.addresses):
            return {}
        return await ask_outbox(self._dav, home.outbox, home.addresses[0], addresses, start, end)

    async def _overlapping(self, calendar: str, start: datetime, end: datetime) -> list[Resource]:
        span = (
            f'<c:time-range start="{utc_stamp(start - MARGIN)}" end="{utc_stamp(end + MARGIN)}"/>'
        )
        if f".{urlsplit(calendar).hostname}".endswith(".naver.com"):
            span = ""  # it is reported to answer a time range with nothing
        events = f'<c:comp-filter name="VEVENT">{span}</c:comp-filter>'
        wanted = f'<c:filter><c:comp-filter name="VCALENDAR">{events}</c:comp-filter></c:filter>'
        found = await self._report(calendar, "calendar-query", wanted)
        # Some servers answer a query with names alone.
        bare = [each for each in found if not (each.text("c:calendar-data") or each.cut_off)]
        if not bare:
            return found
        hrefs = "".join(f"<d:href>{escape(urlsplit(each.url).path)}</d:href>" for each in bare)
        fetched = await self._report(calendar, "calendar-multiget", hrefs)
        # A name whose data never comes stays, to be counted as unreadable.
        return list({_file(each): each for each in found + fetched}.values())

    async def _report(self, calendar: str, kind: str, wanted: str) -> list[Resource]:
        body = f"<c:{kind} {XMLNS}>{_DATA}{wanted}</c:{kind}>"
        answer = await self._dav.ask("REPORT", calendar, 1, body)
        found = await asyncio.to_thread(resources_in, answer)
        return [each for each in found if each.cut_off or not each.url.endswith("/")]

    async def _home(self) -> Home:
        remembered = self._account.remembered
        if "caldav" not in remembered:
            remembered["caldav"] = (await discover(self._dav)).model_dump_json()
        return Home.model_validate_json(remembered["caldav"])

    async def _identity(self) -> Identity:
        home = await self._home()
        if not home.schedules:
            return Identity([*self._addresses, *home.addresses])
        scheduled = sorted(home.addresses, key=lambda each: each not in self._addresses)
        return Identity([*scheduled, *self._addresses], scheduled)

    async def _name_for(self, uid: str, beside: str) -> str:
        calendars = (await self._home()).calendars
        holding = (each for each in calendars if beside.startswith(_name(each, "")))
        return _name(next(holding, calendars[0]), f"{uid}.ics")

    async def _url_of(self, name: str) -> str | None:
        """Only of a resource in one of the calendars, whatever an id may hold."""
        file = unquote(name.partition(".")[2])
        homes = [url for url in (await self._home()).calendars if _name(url, file) == name]
        return (
            homes[0] + quote(file, safe="@")
            if homes and file.strip(".") and "/" not in file
            else None
        )

    async def _read(self, name: str) -> Document | None:
        if (url := await self._url_of(name)) is None:
            return None
        plain = {"Accept-Encoding": "identity"}  # a proxy that compresses also alters the ETag
        answer = await self._dav.request("GET", url, allow=(404, 410), headers=plain)
        if answer.status != 200:
            return None
        try:
            text, tag = answer.body.decode(errors="replace"), answer.headers.get("ETag", "*")
            return await asyncio.to_thread(self._parsed, name, text, tag)
        except FAULTS as error:
            raise Failure(UNREADABLE) from error

    async def _write(self, document: Document, *, silent: bool) -> bool:
        url = await self._url_of(document.name)
        assert url
        headers = {"If-Match": document.tag} if document.tag else {"If-None-Match": "*"}
        if silent:  # sabre/dav, and so Nextcloud, would hold back an organiser's notices too
            headers["Schedule-Reply"] = "F"
        if document.parts:
            data = (await asyncio.to_thread(with_zones, document.calendar)).encode()
            headers["Content-Type"] = "text/calendar; charset=utf-8"
            answer = await self._dav.request("PUT", url, allow=(412,), headers=headers, data=data)
        else:
            answer = await self._dav.request("DELETE", url, allow=(404, 412), headers=headers)
        return answer.status != 412


def _file(resource: Resource) -> str:
    return unquote(resource.url.rpartition("/")[2])


def _name(calendar: str, file: str) -> str:
    """By the calendar's path alone, since iCloud moves people between hosts."""
    return f"{derive_id(urlsplit(calendar).path)[:6]}.{quote(file, safe='@')}"
