"""The calendar kept in Nodbot's own store."""

import asyncio
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

import recurring_ical_events
from sqlalchemy import ColumnElement, delete, select, tuple_, update

from integrations.calendar.events import MARGIN, Event, Listing, Span, earliest, instant
from integrations.calendar.ical.calendar import UNREADABLE, IcalCalendar, Identity
from integrations.calendar.ical.document import END_OF_TIME, Document, expand, is_onward
from integrations.calendar.ical.syntax import (
    FAULTS,
    PROSE,
    address_of,
    dates_of,
    each_of,
    parse,
    rules_of,
)
from integrations.calendar.rules import parts_of
from integrations.calendar.tables import events
from integrations.failures import Failure
from integrations.store.database import Record, Store, derive_id
from integrations.wording import folded

_BRIEF = timedelta(days=4)
_PAGE = 200
_MAX_COUNTED = 1000


class BuiltinCalendar(IcalCalendar):
    """A person's calendar in the `events` table, with one iCalendar document a row."""

    linked = False

    def __init__(self, store: Store, owner: str, addresses: Sequence[str], zone: ZoneInfo) -> None:
        super().__init__(store, owner, zone)
        self._addresses = list(addresses)
        self._rows: ColumnElement[bool] = events.c.owner == owner

    async def check(self) -> None:
        """It needs no sign-in."""

    async def in_use(self) -> bool:
        return bool(await self._store.rows(select(events.c.id).where(self._rows).limit(1)))

    async def busy_of(
        self, addresses: Sequence[str], start: datetime, end: datetime
    ) -> dict[str, list[Span]]:
        return {}

    async def between(self, start: datetime, end: datetime, query: str, limit: int) -> Listing:
        """Rows come in order of start, so once there are enough events the span can close in."""
        reader, place = await self._reader(), tuple_(events.c.starts_at, events.c.id)
        words = [events.c.words.contains(word, autoescape=True) for word in folded(query).split()]
        wanted = select(events).where(self._rows, events.c.ends_at >= start, *words)
        wanted = wanted.order_by(events.c.starts_at, events.c.id).limit(_PAGE)
        found: list[Event] = []
        unreadable = 0
        for lengthy in (False, True):
            onward: ColumnElement[bool] = events.c.lengthy == lengthy
            if not lengthy:
                onward &= events.c.starts_at >= start - _BRIEF
            while rows := await self._store.rows(wanted.where(onward, events.c.starts_at < end)):
                documents = [partial(self._document, row) for row in rows]
                page = await asyncio.to_thread(expand, documents, start, end, query, limit, reader)
                found = earliest(found + page.events, start.tzinfo, limit)
                unreadable += page.unreadable
                if len(found) == limit:
                    last = max(start, found[-1].span(start.tzinfo)[0])
                    end = min(end, last + timedelta(seconds=1))
                if len(rows) < _PAGE:
                    break
                onward = (events.c.lengthy == lengthy) & (place > (rows[-1].starts_at, rows[-1].id))
        return Listing(found, unreadable)

    async def _identity(self) -> Identity:
        return Identity(self._addresses)

    async def _name_for(self, uid: str, beside: str) -> str:
        return name_for(uid)

    async def _read(self, name: str) -> Document | None:
        rows = await self._store.rows(select(events).where(self._row_called(name)))
        try:
            return await asyncio.to_thread(self._document, rows[0]) if rows else None
        except FAULTS as error:
            raise Failure(UNREADABLE) from error

    async def _write(self, document: Document, *, silent: bool) -> bool:
        revision = int(document.tag or 0)
        as_read = self._row_called(document.name), events.c.revision == revision
        row = await asyncio.to_thread(row_for, document) if document.parts else None
        async with self._store.write() as tx:
            if row is None:
                return await tx.execute(delete(events).where(*as_read)) == 1
            if not revision:
                return await tx.insert_new(events, owner=self._owner, revision=1, **row)
            row["id"] = self._key_of(document.name)[1]
            revised = update(events).where(*as_read).values(revision=revision + 1, **row)
            return await tx.execute(revised) == 1

    def _key_of(self, name: str) -> tuple[str, str]:
        """The owner and id of a document's row."""
        return self._owner, name

    def _row_called(self, name: str) -> ColumnElement[bool]:
        owner, event_id = self._key_of(name)
        return (events.c.owner == owner) & (events.c.id == event_id)

    def _document(self, row: Record) -> Document | None:
        return Document(row.id, parse(row.source)[0], ZoneInfo(row.zone), str(row.revision))


def name_for(uid: str) -> str:
    return derive_id(uid)[:16]


def row_for(document: Document) -> dict[str, Any]:
    first, last = _extent(document)
    texts = [str(t) for part in document.parts for name in PROSE for t in each_of(part, name)]
    people = [
        p for part in document.parts for n in ("ATTENDEE", "ORGANIZER") for p in each_of(part, n)
    ]
    return {
        "id": document.name,
        "starts_at": first,
        "ends_at": last,
        "lengthy": last - first > _BRIEF,
        "zone": str(document.floating),
        "words": folded(*dict.fromkeys([*texts, *map(address_of, people)])),
        "source": document.calendar.to_ical().decode(),
    }


def _extent(document: Document) -> Span:
    """From the first start to the last end. Too wide costs only time."""
    edges = [edge for part in document.parts for edge in document.edges(part)]
    moments = [instant(edge, UTC) for edge in edges]
    longest = max(end - start for start, end in zip(moments[::2], moments[1::2], strict=True))
    first, last = min(moments), max(moments)
    if not document.repeats:
        margin = timedelta(0) if isinstance(edges[0], datetime) else MARGIN
        return first - margin, last + margin
    for part in document.parts:
        for added in dates_of(part, "RDATE"):
            start, more = added if isinstance(added, tuple) else (added, longest)
            start = instant(document.aware(start), UTC)
            end = start + more if isinstance(more, timedelta) else document.aware(more)
            first, last = min(first, start), max(last, instant(end, UTC))
        for rule in filter(None, each_of(part, "RRULE")):
            last = max(last, _last_start(document, rule.to_ical().decode(), first) + longest)
    if any(map(is_onward, document.parts)):
        last = END_OF_TIME
    return first - MARGIN, last + MARGIN


def _last_start(document: Document, rule: str, first: datetime) -> datetime:
    parts = parts_of(rule)
    if "UNTIL" in parts:
        last_day = datetime.fromisoformat(parts["UNTIL"][:8]).replace(tzinfo=UTC)
        return min(last_day, END_OF_TIME) + MARGIN
    counts = [int(parts_of(r).get("COUNT", 0)) for p in document.parts for r in rules_of(p)]
    if not all(0 < count <= _MAX_COUNTED for count in counts):
        return END_OF_TIME
    every = recurring_ical_events.of(document.calendar).between(first - MARGIN, END_OF_TIME)
    return max((instant(document.edges(each)[0], UTC) for each in every), default=first)
