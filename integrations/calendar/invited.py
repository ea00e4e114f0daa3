"""The meetings in teammates' built-in calendars to which someone is invited."""

from dataclasses import replace
from urllib.parse import quote, unquote
from zoneinfo import ZoneInfo

from integrations.calendar.builtin import BuiltinCalendar
from integrations.calendar.events import Event
from integrations.calendar.ical.document import SIGNATURE, Document, Reader, signature_of
from integrations.calendar.ical.syntax import each_of
from integrations.calendar.tables import events
from integrations.store.database import Record, Store
from integrations.wording import folded


class InvitedCalendar(BuiltinCalendar):
    """A guest's view of the organisers' own rows, so it follows every move and cancellation."""

    def __init__(self, store: Store, guest: str, address: str, zone: ZoneInfo) -> None:
        super().__init__(store, guest, [address], zone)
        named = events.c.words.contains(folded(address), autoescape=True)
        self._rows = (events.c.owner != guest) & named

    async def get(self, event_id: str) -> Event | None:
        event = await super().get(event_id)
        return event if event and event.organizer else None

    async def _reader(self) -> Reader:
        return replace(await super()._reader(), only_meetings=True)

    def _key_of(self, name: str) -> tuple[str, str]:
        owner, _, event_id = name.rpartition(".")
        return unquote(owner), event_id

    def _document(self, row: Record) -> Document | None:
        """Only where the owner invited people through Nodbot. An imported file invites nobody."""
        document = super()._document(row)
        assert document
        document.name = f"{quote(row.owner, safe='')}.{row.id}"
        hosts = (each for part in document.parts for each in each_of(part, "ORGANIZER"))
        signed = any(each.params.get(SIGNATURE) == signature_of(row.owner) for each in hosts)
        return document if signed else None
