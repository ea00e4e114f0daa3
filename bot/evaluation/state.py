"""What a sandbox holds, from events and mail to posts and follow-ups, in a comparable form."""

import asyncio
from collections import Counter
from datetime import datetime, timedelta
from itertools import islice
from json import dumps, loads

from sqlalchemy import select

from bot.app import App
from bot.chat.places import Place
from bot.evaluation.cases import World
from bot.evaluation.database import database_rows
from bot.evaluation.seeding import message_id
from bot.queues.keys import Topic
from bot.schedule.survey_views import Content
from bot.toolbox.notes import NoteStore
from integrations.calendar.builtin import BuiltinCalendar
from integrations.calendar.events import Event
from integrations.calendar.tables import events
from integrations.documents.tables import documents
from integrations.json_data import Json
from integrations.mail.quotes import own_words
from integrations.mail.reading import parse_mail
from integrations.mail.tables import mailbox, sources
from integrations.store.tables import outbox, respondents, surveys
from tools.context import Person
from tools.when.schedule import Schedule

_FIRINGS = 8
_FORWARDED = "Forwarded message"
_OF_A_FOLLOW_UP = ("to", "cc", "bcc", "chase_body", "action", "label", "instruction")
"""The arguments that say what a waiting call will do, and to whom."""


def firings(schedule: Schedule) -> list[str]:
    """List its first times. Two phrases mean the same if these are the same."""
    times = schedule.firings(schedule.start - timedelta(seconds=1))
    return [each.isoformat() for each in islice(times, _FIRINGS)]


class Inventory:
    """Tells how a copy of a world has changed."""

    def __init__(self, world: World, ids: dict[str, object]) -> None:
        self._now = world.local(world.now)
        self._mail = {ids[name]: name for name in world.mail}
        self._mail |= {message_id(name): name for name in world.mail}
        self._files = [*world.files, *world.own_files]
        self._events: dict[tuple[str, str], Json] = {}
        self._before = Counter[str]()

    async def begin(self, app: App, asker: Person) -> None:
        self._before = await self._holdings(app, asker)

    async def changes(self, app: App, asker: Person) -> list[Json]:
        """List what was removed and what was added. What was altered counts as both."""
        after = await self._holdings(app, asker)
        differences = {"removed": self._before - after, "added": after - self._before}
        return [
            {"change": change} | loads(each)
            for change, things in differences.items()
            for each in things.elements()
        ]

    async def _holdings(self, app: App, asker: Person) -> Counter[str]:
        place = Place.direct(asker.id)
        things = [*await self._calendars(app, asker), *await self._mailbox(app)]
        things += [*await _follow_ups(app, asker), *await _posts(app), *await _questions(app)]
        things += await asyncio.to_thread(database_rows, app.settings.home)
        # Only the world's own files count, since reading an attachment adds one.
        files = select(documents.c.name).where(documents.c.name.in_(self._files))
        things += [{"file": row.name} for row in await app.store.rows(files)]
        things += [
            {"reminder": each.text, "when": firings(each.schedule), "to": each.to}
            | {"state": each.state, "task": each.task}
            for each in await app.toolbox.reminders(asker, place, self._now).open()
        ]
        things += [{"note": n.text} for n in await NoteStore(app.store, asker.id, place).visible()]
        return Counter(map(dumps, things))

    async def _calendars(self, app: App, asker: Person) -> list[Json]:
        """Describe every event. Parsing is slow, so what an earlier case has seen is kept."""
        things = []
        for row in await app.store.rows(select(events.c.owner, events.c.id, events.c.source)):
            if (key := (row.owner, row.source)) not in self._events:
                calendar = BuiltinCalendar(app.store, row.owner, [asker.email or ""], asker.zone)
                if (event := await calendar.get(row.id)) is None:
                    continue
                whose = {} if row.owner == asker.id else {"owner": row.owner}
                self._events[key] = _described(event, asker) | whose
            things.append(self._events[key])
        return things

    async def _mailbox(self, app: App) -> list[Json]:
        things: list[Json] = []
        kept = select(*mailbox.c["id", "folder", "unread", "flags"]).where(~mailbox.c.trashed)
        for row in await app.store.rows(kept):
            if row.id in self._mail:
                marks = {
                    "archived": row.folder == "other",
                    "read": not row.unread,
                    "flags": row.flags,
                }
                things.append({"mail": self._mail[row.id]} | {k: v for k, v in marks.items() if v})
        written = select(mailbox.c.id, mailbox.c.folder, sources.c.source).join_from(
            mailbox, sources
        )
        for row in await app.store.rows(written.where(mailbox.c.folder.in_(["sent", "drafts"]))):
            # An invitation follows from its event, which is compared itself.
            if row.id not in self._mail and b"Content-Type: text/calendar" not in row.source:
                draft = {"draft": True} if row.folder == "drafts" else {}
                things.append(self._sent(row.source) | draft)
        return things

    def _sent(self, source: bytes) -> Json:
        """Describe a mail, without the note above a forward or the quote under a reply."""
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
            "bcc": [each.address for each in parsed.headers.contacts("Bcc")],
            "body": body,
            "answers": self._mail.get(answered[0]) if answered else None,
        }


async def _follow_ups(app: App, asker: Person) -> list[Json]:
    return [
        {"waits": action.tool, "until": action.wait.until.astimezone(asker.zone).isoformat()}
        | {name: value for name in _OF_A_FOLLOW_UP if (value := action.arguments.get(name))}
        for action in await app.actions.waiting_for(asker.id)
        if action.wait
    ]


async def _posts(app: App) -> list[Json]:
    things = []
    for row in await app.store.rows(select(outbox.c.place, outbox.c.view).where(Topic.POST.rows)):
        if row.view:
            place = Place.model_validate(row.place)
            things.append({"posted": row.view["markdown"], "to": place.reader or place.channel})
    return things


async def _questions(app: App) -> list[Json]:
    things = []
    for row in await app.store.rows(select(surveys.c.id, surveys.c.content)):
        asked = select(respondents.c.person_id).where(respondents.c.survey == row.id)
        content = Content.model_validate(row.content)
        things.append(
            {
                "asked": content.question,
                "people": sorted(each.person_id for each in await app.store.rows(asked)),
                "choices": content.choices or [each.isoformat() for each in content.times],
                "minutes_open": content.open_for // timedelta(minutes=1),
                "when": firings(content.repeat) if content.repeat else None,
            }
        )
    return things


def _described(event: Event, asker: Person) -> Json:
    start, end = (
        (each.astimezone(asker.zone) if isinstance(each, datetime) else each).isoformat()
        for each in (event.start, event.end)
    )
    guests = sorted(each for each in event.attendees if each != asker.email)
    what = {"event": event.title, "start": start, "end": end, "attendees": guests}
    return what | {"location": event.location, "repeats": event.rrule, "answer": event.answer}
