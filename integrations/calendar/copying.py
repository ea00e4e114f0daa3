"""Copies events from the built-in calendar into one that its owner has linked since."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

from sqlalchemy import select

from integrations.calendar.builtin import BuiltinCalendar
from integrations.calendar.events import DAY, Calendar, Changed, Event, Operation, in_zone, instant
from integrations.calendar.ical.document import END_OF_TIME, Document, is_onward
from integrations.calendar.ical.syntax import FAULTS, dates_of, one_of, rules_of
from integrations.calendar.rules import as_stamp, is_plain
from integrations.calendar.tables import events
from integrations.store.database import Record, Store, derive_id

MAX_EXAMINED = 1000
MAX_IN_A_DAY = 1000
_COPIED = "X-NODBOT-COPIED"
_SECOND = timedelta(seconds=1)


class FormerCalendar(BuiltinCalendar):
    """The built-in calendar of someone who has linked another. It lists what isn't copied yet."""

    def __init__(self, store: Store, owner: str, addresses: Sequence[str], zone: ZoneInfo) -> None:
        super().__init__(store, owner, addresses, zone)
        self._rows &= ~events.c.source.contains(f"\n{_COPIED}:")

    async def to_copy(self, now: datetime, limit: int) -> list[Event]:
        """The first events and series that are still to come, and that any service can hold."""
        coming = select(events).where(self._rows, events.c.ends_at > now)
        rows = await self._store.rows(coming.order_by(events.c.starts_at).limit(MAX_EXAMINED))
        reader = await self._reader()

        def copyable(row: Record) -> Event | None:
            try:
                document = self._document(row)
                if not (document and document.between(now, END_OF_TIME, "", 1, reader)):
                    return None
                found = document.find("", reader)
            except FAULTS:
                return None
            wanted = found and found[0].answer != "declined" and _is_portable(document, found[0])
            return found[0] if found and wanted else None

        return await asyncio.to_thread(list, islice(filter(None, map(copyable, rows)), limit))

    async def copy(self, event: Event, target: Calendar, note: str, op: Operation) -> None:
        """Copy an event once, whichever action asks. `note` ends the copy's description.

        The copy has no guests, as services would invite them.
        """
        document = event.stored
        assert isinstance(document, Document)
        if _COPIED in document.calendar:
            return
        op = replace(op, key=derive_id("copy", self._owner, event.id))
        made = await target.create(replace(_without_guests(event, note), id=""), op)
        for planned in _exceptions(document):
            if instant(planned, self._zone) + DAY > op.now:
                await self._copy_exception(document, planned, made.id, target, note, op)
        document.calendar.add(_COPIED, _mark(made.id))
        if not await self._write(document, silent=True):
            raise Changed

    async def original_of(self, copy: Event) -> Event | None:
        """The meeting or occurrence that this is a copy of, if its owner has guests in it."""
        marked = events.c.source.contains(f"\n{_COPIED}:{_mark(copy.series or copy.id)}")
        own = select(events.c.id).where(events.c.owner == self._owner, marked)
        occurrence = f"/{as_stamp(copy.planned or copy.start)}" if copy.series else ""
        for row in await self._store.rows(own.limit(1)):
            original = await self.get(row.id + occurrence)
            if original and original.attendees and not original.organizer:
                return original
        return None

    async def _copy_exception(
        self,
        document: Document,
        planned: date,
        series: str,
        target: Calendar,
        note: str,
        op: Operation,
    ) -> None:
        begins = instant(planned, self._zone).astimezone(self._zone)
        there = await target.between(begins, begins + _SECOND, "", MAX_IN_A_DAY)
        for each in there.events:
            meant = each.series == series and instant(each.start, self._zone) == begins
            if not meant or instant(each.planned or each.start, self._zone) != begins:
                continue
            old = await target.get(each.id)
            wanted = await self.get(f"{document.name}/{as_stamp(planned)}")
            if old and wanted:
                new = replace(_without_guests(wanted, note), zone=old.zone)
                if old.differences(new):
                    await target.update(old, new, op)
            elif old:
                await target.cancel(old, op)


def _without_guests(event: Event, note: str) -> Event:
    description = "\n\n".join(filter(None, [event.description, note]))
    return replace(
        event, attendees=[], roles={}, organizer="", answer=None, description=description
    )


def _is_portable(document: Document, whole: Event) -> bool:
    if any("RDATE" in part or is_onward(part) or rules_of(part)[1:] for part in document.parts):
        return False
    if not whole.rrule:
        return True
    on_known_clock = isinstance(whole.zone, ZoneInfo) or not isinstance(whole.start, datetime)
    return on_known_clock and is_plain(whole.rrule, in_zone(whole.start, whole.zone))


def _exceptions(document: Document) -> list[date]:
    """Where a series had planned the occurrences that were since cancelled or changed."""
    parts = document.parts
    cancelled = [each for part in parts for each in dates_of(part, "EXDATE")]
    changed = [one_of(part, "RECURRENCE-ID").dt for part in parts if "RECURRENCE-ID" in part]
    return [document.aware(each) for each in cancelled + changed]


def _mark(copy_id: str) -> str:
    return derive_id(copy_id)[:16]
