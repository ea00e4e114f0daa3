"""Each event or series is one resource, which is read and written whole."""

import asyncio
import logging
from collections.abc import Sequence
from datetime import datetime
from urllib.parse import quote, unquote, urlsplit
from xml.sax.saxutils import escape
from zoneinfo import ZoneInfo

from integrations.accounts.account import Account
from integrations.accounts.oauth import Revoked
from integrations.calendar.caldav.dav import XMLNS, Dav, Resource, resources_in
from integrations.calendar.caldav.discovery import Home, discover
from integrations.calendar.caldav.free_busy import ask_outbox
from integrations.calendar.events import MARGIN, Event, Span, earliest
from integrations.calendar.ical.calendar import IcalCalendar, Identity
from integrations.calendar.ical.document import Document
from integrations.calendar.ical.syntax import FAULTS, parse, with_zones
from integrations.calendar.rules import utc_stamp
from integrations.failures import BadInput, Failure
from integrations.http import down
from integrations.store.database import Store, derive_id
from integrations.wording import Text

log = logging.getLogger(__name__)

_DATA = "<d:prop><d:getetag/><c:calendar-data/></d:prop>"
_WRONG_LOGIN = Text(
    "The CalDAV server refused that user name or password. Most need an app password.",
    "CalDAV 서버가 사용자 이름 또는 비밀번호를 거부했습니다. 대부분 앱 비밀번호가 필요합니다.",
)


class CalDavCalendar(IcalCalendar):
    linked = True

    def __init__(
        self, account: Account, store: Store, owner: str, addresses: Sequence[str], zone: ZoneInfo
    ) -> None:
        super().__init__(store, owner, zone)
        self._account = account
        self._dav = Dav(account)
        self._addresses = [each.lower() for each in (account.login.address, *addresses) if each]

    async def check(self) -> None:
        self._account.remembered.pop("caldav", None)
        try:
            await self._home()
        except Revoked as error:
            raise BadInput(_WRONG_LOGIN) from error

    async def in_use(self) -> bool:
        return True

    async def between(self, start: datetime, end: datetime, query: str, limit: int) -> list[Event]:
        """Series are expanded here: servers differ in whether, and how well, they do it."""
        calendars, reader = (await self._home()).calendars, await self._reader()
        listed = await asyncio.gather(*(self._overlapping(url, start, end) for url in calendars))

        def expanded() -> list[Event]:
            found = []
            for calendar, resources in zip(calendars, listed, strict=True):
                for each in resources:
                    name = _name(calendar, unquote(each.url.rpartition("/")[2]))
                    try:
                        calendar_data = parse(each.text("c:calendar-data"))[0]
                        document = Document(name, calendar_data, self._zone)
                        found += document.between(start, end, query, limit, reader)
                    except FAULTS as error:  # one bad invitation must not hide all the rest
                        log.warning("Left out an unreadable CalDAV event: %s", type(error).__name__)
            return earliest(found, start.tzinfo, limit)

        return await asyncio.to_thread(expanded)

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
        events = f'<c:comp-filter name="VEVENT">{span}</c:comp-filter>'
        wanted = f'<c:filter><c:comp-filter name="VCALENDAR">{events}</c:comp-filter></c:filter>'
        found = await self._report(calendar, "calendar-query", wanted)
        # Some servers answer a query with names alone.
        bare = [urlsplit(each.url).path for each in found if not each.text("c:calendar-data")]
        if bare:
            hrefs = "".join(f"<d:href>{escape(path)}</d:href>" for path in bare)
            found += await self._report(calendar, "calendar-multiget", hrefs)
        return [each for each in found if each.text("c:calendar-data")]

    async def _report(self, calendar: str, kind: str, wanted: str) -> list[Resource]:
        body = f"<c:{kind} {XMLNS}>{_DATA}{wanted}</c:{kind}>"
        answer = await self._dav.ask("REPORT", calendar, 1, body)
        found = await asyncio.to_thread(resources_in, answer)
        return [each for each in found if not each.url.endswith("/")]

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

    async def _name_for(self, uid: str) -> str:
        return _name((await self._home()).calendars[0], f"{uid}.ics")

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
            calendar, *_ = await asyncio.to_thread(parse, answer.body.decode(errors="replace"))
            return Document(name, calendar, self._zone, answer.headers.get("ETag", "*"))
        except FAULTS as error:
            raise Failure(down("CalDAV")) from error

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


def _name(calendar: str, file: str) -> str:
    """By the calendar's path alone, since iCloud moves people between hosts."""
    return f"{derive_id(urlsplit(calendar).path)[:6]}.{quote(file, safe='@')}"
