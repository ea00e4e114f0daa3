"""All that is the same for calendars that keep iCalendar documents."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from zoneinfo import ZoneInfo

from icalendar import Component

from integrations.calendar.events import Answer, Changed, Event, Operation, Reply, Send, in_zone
from integrations.calendar.ical.document import Document, Reader, signature_of
from integrations.calendar.ical.editing import Editor, new_calendar
from integrations.calendar.ical.itip import notifications_for
from integrations.calendar.ical.old_revisions import drop_superseded
from integrations.calendar.ical.syntax import FAULTS, address_of, each_of, parse, text_of
from integrations.calendar.mail_queue import MailQueue
from integrations.calendar.notifications import News, Notification, NotificationResult
from integrations.failures import BadInput, Failure, Unconfirmed
from integrations.store.database import Store, derive_id
from integrations.wording import Text

UNREADABLE = Text(
    "I can't read that event's times. Open it in your calendar app.",
    "그 일정의 시각을 읽을 수 없습니다. 캘린더 앱에서 열어 주세요.",
)

Notices = list[tuple[News, Sequence[str], Event, Sequence[Component]]]
"""What to say, to whom, about which event, and the parts to say it with."""


@dataclass(frozen=True)
class Identity:
    """The addresses that a calendar's owner has, and whether its server mails guests."""

    addresses: Sequence[str]
    """The owner's. The first is the one that they invite people from."""
    scheduled: Sequence[str] = ()
    """Those for which the server sends invitations and answers itself."""


class IcalCalendar(ABC):
    """A calendar of iCalendar documents, whatever stores them."""

    makes_links = False

    def __init__(self, store: Store, owner: str, zone: ZoneInfo) -> None:
        self._store = store
        self._owner = owner
        self._zone = zone
        self._mail_queue = MailQueue(store)
        self._left_to_server: set[str] = set()

    @abstractmethod
    async def _identity(self) -> Identity: ...

    @abstractmethod
    async def _name_for(self, uid: str, beside: str) -> str:
        """A new document's name, with no slash. It goes in the calendar of the event `beside`."""

    @abstractmethod
    async def _read(self, name: str) -> Document | None: ...

    @abstractmethod
    async def _write(self, document: Document, *, silent: bool) -> bool:
        """Store it, or delete it if it is empty, if its tag is current. No tag means it is new.

        `silent` asks a server that schedules to tell nobody.
        """

    def check_series(self, event: Event) -> None:  # noqa: B027
        """It takes any rule."""

    async def get(self, event_id: str) -> Event | None:
        name, _, stamp = event_id.partition("/")
        document = await self._read(name)
        if document is None:
            return None
        found = await asyncio.to_thread(document.find, stamp, await self._reader())
        return found[0] if found else None

    async def create(self, event: Event, op: Operation, *, with_link: bool = False) -> Event:
        uid = derive_id(op.key)
        zone = event.zone if isinstance(event.zone, ZoneInfo) else self._zone
        start, end = (in_zone(each, zone) for each in (event.start, event.end))
        event = replace(event, id=await self._name_for(uid, event.id), start=start, end=end)
        document = Document(event.id, new_calendar(uid, event, op), self._zone)

        def invite(editor: Editor) -> Notices:
            editor.invite(document.parts[0], event.attendees, event.roles)
            return [("invited", event.attendees, event, document.parts)]

        await self._edit(document, op, invite)
        return replace(event, start=in_zone(start, self._zone), end=in_zone(end, self._zone))

    async def update(self, old: Event, new: Event, op: Operation) -> None:
        def change(editor: Editor) -> Notices:
            parts = editor.update(old, new)
            before, after = ({a.lower() for a in each.attendees} for each in (old, new))
            stay = [each for each in new.attendees if each.lower() in before]
            return [
                ("changed", stay, new, parts),
                ("invited", [each for each in new.attendees if each not in stay], new, parts),
                ("cancelled", [a for a in old.attendees if a.lower() not in after], old, parts),
            ]

        await self._edit(_document_of(old), op, change)

    async def cancel(self, event: Event, op: Operation) -> str | None:
        before = str(await asyncio.to_thread(_document_of(event).calendar.to_ical), "utf-8")

        def remove(editor: Editor) -> Notices:
            parts = editor.cancel(event)
            guests = [address_of(each) for part in parts for each in each_of(part, "ATTENDEE")]
            return [] if event.organizer else [("cancelled", guests, event, parts)]

        await self._edit(_document_of(event), op, remove, silent=bool(event.organizer))
        return None if event.organizer else f"{event.id}\n{before}"

    async def restore(self, cancelled: str, op: Operation) -> None:
        event_id, _, source = cancelled.partition("\n")
        name, _, stamp = event_id.partition("/")
        if await self.get(event_id):
            return
        before = await asyncio.to_thread(lambda: Document(name, parse(source)[0], self._zone))
        document, reader = await self._read(name) if stamp else before, await self._reader()
        found = await asyncio.to_thread(before.find, stamp, reader)
        if not (document and document.main and found):
            raise Changed

        def invite(editor: Editor) -> Notices:
            return [("invited", found[0].attendees, found[0], editor.restore(before, stamp))]

        await self._edit(document, op, invite)

    async def reads_replies(self) -> bool:
        return not (await self._identity()).scheduled

    async def take_reply(self, event_id: str, reply: Reply) -> bool:
        document, reader = await self._read(event_id.partition("/")[0]), await self._reader()
        if document is None:
            return False
        editor = Editor(document, reader, "", Operation("", reply.received, ""))

        def taken() -> bool:
            with suppress(BadInput, *FAULTS):
                message = parse(reply.text)[0]
                if text_of(message, "METHOD").upper() == "REPLY":
                    sender, parts = reply.sender.lower(), message.walk("VEVENT")
                    changed = [editor.take_reply(part, sender, reply.received) for part in parts]
                    return any(changed)
            return False

        return await asyncio.to_thread(taken) and await self._write(document, silent=True)

    async def answer(self, event: Event, answer: Answer, op: Operation) -> None:
        def reply(editor: Editor) -> Notices:
            return [(answer, [event.organizer], event, editor.answer(event, answer))]

        await self._edit(_document_of(event), op, reply)

    async def post(self, op: Operation, send: Send) -> list[NotificationResult] | None:
        return None if op.key in self._left_to_server else await self._mail_queue.post(op, send)

    async def _reader(self) -> Reader:
        addresses = {each.lower() for each in (await self._identity()).addresses}
        return Reader(self._zone, addresses, signature_of(self._owner))

    async def _edit(
        self,
        document: Document,
        op: Operation,
        edit: Callable[[Editor], Notices],
        silent: bool = False,
    ) -> None:
        identity, reader = await self._identity(), await self._reader()
        organizer = next(iter(identity.addresses), op.sender)
        editor = Editor(document, reader, organizer, op, scheduled=bool(identity.scheduled))
        write = partial(notifications_for, document=document, reader=reader, op=op)

        def drafted() -> list[Notification]:
            drop_superseded(document, reader)
            notices = edit(editor)
            changed = [part for *_, parts in notices for part in parts]
            by_server = _server_tells(changed, reader, identity.scheduled)
            if by_server and not op.note:
                self._left_to_server.add(op.key)
                return []
            drafts = [draft for each in notices for draft in write(*each)]
            # The server's own notice has no room for the note, so that follows as plain mail.
            return [d.model_copy(update={"calendar": ""}) for d in drafts] if by_server else drafts

        drafts = await asyncio.to_thread(drafted)
        if drafts:
            await self._mail_queue.hold(op, drafts)
        try:
            # A new one that is there already is this same operation's, from before a crash.
            if not await self._write(document, silent=silent) and document.tag:
                raise Changed
        except Failure as failure:
            if drafts and not isinstance(failure, Unconfirmed):
                await self._mail_queue.hold(op, [])
            raise


def _server_tells(parts: Sequence[Component], reader: Reader, scheduled: Sequence[str]) -> bool:
    """Whether the server sends the notices. By RFC 6638 it does, unless the event opts out."""
    hosts = [each for part in parts for each in each_of(part, "ORGANIZER")]
    guests = [each for part in parts for each in each_of(part, "ATTENDEE")]
    hosting = any(map(reader.is_me, hosts))
    me, others = (hosts, guests) if hosting else (guests, hosts)
    by_server = all(each.params.get("SCHEDULE-AGENT", "SERVER") == "SERVER" for each in others)
    return bool(others) and by_server and any(address_of(each).lower() in scheduled for each in me)


def _document_of(event: Event) -> Document:
    assert isinstance(event.stored, Document)
    return event.stored
