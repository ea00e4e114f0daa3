"""What the asker's calendar, mailbox, reminders and notes hold, in a form that can be compared."""

from collections import Counter
from datetime import datetime, timedelta
from itertools import islice
from json import dumps, loads

from sqlalchemy import select

from bot.app import App
from bot.chat.places import Place
from bot.evaluation.cases import World
from bot.evaluation.seeding import message_id
from bot.toolbox.notes import NoteStore
from integrations.calendar.events import Event
from integrations.calendar.tables import events
from integrations.json_data import Json
from integrations.mail.quotes import own_words
from integrations.mail.reading import parse_mail
from integrations.mail.tables import mailbox, sources
from tools.context import Person
from tools.when.schedule import Schedule

_FIRINGS = 8
_FORWARDED = "Forwarded message"


def firings(schedule: Schedule) -> list[str]:
    """Two phrases mean the same if they fire at the same times."""
    times = schedule.firings(schedule.start - timedelta(seconds=1))
    return [each.isoformat() for each in islice(times, _FIRINGS)]


class Inventory:
    """Tells how a copy of a world has changed."""

    def __init__(self, world: World, ids: dict[str, object]) -> None:
        self._now = world.local(world.now)
        self._mail = {ids[name]: name for name in world.mail}
        self._mail |= {message_id(number): name for number, name in enumerate(world.mail)}
        self._events: dict[str, Json] = {}
        self._before = Counter[str]()

    async def begin(self, app: App, asker: Person) -> None:
        self._before = await self._holdings(app, asker)

    async def changes(self, app: App, asker: Person) -> list[Json]:
        """What was altered counts as removed and added."""
        after = await self._holdings(app, asker)
        differences = {"removed": self._before - after, "added": after - self._before}
        return [
            {"change": change} | loads(each)
            for change, things in differences.items()
            for each in things.elements()
        ]

    async def _holdings(self, app: App, asker: Person) -> Counter[str]:
        place = Place.direct(asker.id)
        things = [*await self._calendar(app, asker), *await self._mailbox(app)]
        things += [
            {"reminder": each.text, "when": firings(each.schedule), "to": each.to}
            | {"state": each.state, "task": each.task}
            for each in await app.toolbox.reminders(asker, place, self._now).open()
        ]
        things += [{"note": n.text} for n in await NoteStore(app.store, asker.id, place).visible()]
        return Counter(map(dumps, things))

    async def _calendar(self, app: App, asker: Person) -> list[Json]:
        """Parsing is the slow part, and most events are as they were in the last case."""
        calendar = await app.accounts.calendar(asker)
        rows = await app.store.rows(select(events.c.id, events.c.source))
        for row in rows:
            if row.source not in self._events and (event := await calendar.get(row.id)):
                self._events[row.source] = _described(event, asker)
        return [self._events[row.source] for row in rows if row.source in self._events]

    async def _mailbox(self, app: App) -> list[Json]:
        kept = ~mailbox.c.trashed
        inbox = select(mailbox.c.id).where(kept, mailbox.c.folder == "inbox")
        things: list[Json] = [{"mail": self._mail[row.id]} for row in await app.store.rows(inbox)]
        sent = select(sources.c.source).join_from(mailbox, sources)
        for row in await app.store.rows(sent.where(mailbox.c.folder == "sent")):
            # An invitation follows from its event, which is compared itself.
            if b"Content-Type: text/calendar" not in row.source:
                things.append(self._sent(row.source))
        return things

    def _sent(self, source: bytes) -> Json:
        """A note above a forwarded mail, and the quote under a reply, aren't compared."""
        parsed = parse_mail(source)
        envelope, answered = parsed.envelope, parsed.headers.message_ids("In-Reply-To")
        body = parsed.body.strip()
        if envelope.subject.startswith("Fwd:") and _FORWARDED in body:
            body = body.partition(_FORWARDED)[2].lstrip(" -\n")
        elif answered:
            body = own_words(body)
        return {
            "sent": envelope.subject,
            "to": [each.address for each in envelope.to],
            "cc": [each.address for each in envelope.cc],
            "body": body,
            "answers": self._mail.get(answered[0]) if answered else None,
        }


def _described(event: Event, asker: Person) -> Json:
    start, end = (
        (each.astimezone(asker.zone) if isinstance(each, datetime) else each).isoformat()
        for each in (event.start, event.end)
    )
    guests = sorted(each for each in event.attendees if each != asker.email)
    what = {"event": event.title, "start": start, "end": end, "attendees": guests}
    return what | {"location": event.location, "repeats": event.rrule, "answer": event.answer}
