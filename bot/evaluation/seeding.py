"""Puts a world into an empty store."""

import asyncio
from collections import defaultdict
from datetime import datetime, timedelta
from email.message import EmailMessage

import icalendar

from bot.app import App
from bot.approvals.gate import Batch
from bot.chat.places import Place
from bot.evaluation.cases import SeedEvent, SeedMail, World
from bot.evaluation.database import create_database
from bot.evaluation.office import message_keys, person_id
from bot.toolbox.outcome import State
from integrations.calendar.builtin import name_for
from integrations.calendar.importing import import_calendar
from integrations.documents.library import TEAM, Library
from integrations.failures import BadInput
from integrations.mail.builtin import entry_for, keep
from integrations.mail.mailbox import Folder
from integrations.store.database import derive_id
from integrations.store.tables import delegates
from tools.context import Person

_MAX_FILE = 10_000_000
_AT_ONCE = 200
_NAMED_FOR = timedelta(days=60)
"""How long after its start the occurrences of a series have names."""


async def seed(app: App, asker: Person, world: World) -> dict[str, object]:
    """Store the world, and return the id of each thing by its name."""
    ids: dict[str, object] = {**message_keys(world)}
    ids |= await _seed_events(app, asker, world)
    ids |= await _seed_mail(app, asker, world)
    ids |= await _seed_by_calls(app, asker, world)
    for scope, files in ((TEAM, world.files), (asker.id, world.own_files)):
        for name, text in files.items():
            added = await Library(app.store, [scope], _MAX_FILE).add(
                name, text.encode(), app.clock()
            )
            if added.unreadable:
                raise BadInput(added.unreadable)
    if world.tables:
        await asyncio.to_thread(create_database, app.settings.home, world.tables)
    return ids


async def _seed_events(app: App, asker: Person, world: World) -> dict[str, str]:
    ids = {name: name_for(name) for name in world.events}
    owners = {name: person_id(world, e.owner or world.me) for name, e in world.events.items()}
    calendars = defaultdict[str, icalendar.Calendar](icalendar.Calendar)
    for name, meeting in world.events.items():
        calendars[owners[name]].add_component(_event(name, meeting, world))
    for owner, calendar in calendars.items():
        await import_calendar(app.store, owner, world.zone, calendar.to_ical())
        if owner != asker.id:
            async with app.store.write() as tx:
                await tx.insert_new(delegates, owner=owner, delegate=asker.id)
    for name, meeting in world.events.items():
        if meeting.repeat:
            own = await app.accounts.calendar(await app.people.get(asker.platform, owners[name]))
            start = world.local(meeting.start)
            listing = await own.between(start, start + _NAMED_FOR, meeting.title, _AT_ONCE)
            ids |= {
                f"{name} {e.start:%Y-%m-%d}": e.id for e in listing.events if e.series == ids[name]
            }
    return ids


async def _seed_mail(app: App, asker: Person, world: World) -> dict[str, str]:
    entries = []
    for name, letter in world.mail.items():
        folder: Folder = "sent" if letter.sender.addr_spec == world.me.addr_spec else "inbox"
        entries.append(entry_for(name, _mail(name, letter, world), folder, app.clock()))
    async with app.store.write() as tx:
        for start in range(0, len(entries), _AT_ONCE):
            await keep(tx, asker.id, entries[start : start + _AT_ONCE], delivered=True)
    return {name: entry.columns["id"] for name, entry in zip(world.mail, entries, strict=True)}


async def _seed_by_calls(app: App, asker: Person, world: World) -> dict[str, object]:
    """Make reminders, notes and follow-ups with the tools that people use."""
    calls = [(name, "set_reminder", each.model_dump()) for name, each in world.reminders.items()]
    calls += [(name, "remember", {"text": text}) for name, text in world.notes.items()]
    calls += [(name, each.tool, each.arguments) for name, each in world.waiting.items()]
    ids = {}
    for name, tool, arguments in calls:
        batch = Batch(f"world/{name}", asker, Place.direct(asker.id), app.clock())
        outcome, waits = await app.gate.call(batch, tool, arguments), name in world.waiting
        if outcome.status is not (State.WAITING if waits else State.DONE):
            raise BadInput(f"“{name}”: {outcome.error or 'It has nothing to wait for.'}")
        ids[name] = outcome.result["action" if waits else "id"]
    return ids


def message_id(name: str) -> str:
    return f"<{derive_id(name)}@world.invalid>"


def _event(name: str, meeting: SeedEvent, world: World) -> icalendar.Event:
    event = icalendar.Event()
    event.add("uid", name)
    event.add("summary", meeting.title)
    if isinstance(meeting.start, datetime):
        event.add("dtstart", start := world.local(meeting.start))
        event.add("dtend", start + timedelta(minutes=meeting.minutes))
    else:
        event.add("dtstart", meeting.start)
    if meeting.repeat:
        event.add("rrule", {"freq": meeting.repeat})
    if meeting.location:
        event.add("location", meeting.location)
    owner = meeting.owner or world.me
    guests = [*meeting.attendees, owner] if meeting.organizer else meeting.attendees
    if guests:
        event.add("organizer", f"mailto:{(meeting.organizer or owner).addr_spec}")
    for guest in guests:
        event.add("attendee", f"mailto:{guest.addr_spec}", {"PARTSTAT": "NEEDS-ACTION"})
    return event


def _mail(name: str, letter: SeedMail, world: World) -> bytes:
    message = EmailMessage()
    message["Message-ID"] = message_id(name)
    message["From"], message["To"] = letter.sender, letter.to or world.me
    message["Subject"], message["Date"] = letter.subject, world.local(letter.date)
    if letter.answers:
        message["In-Reply-To"] = message["References"] = message_id(letter.answers)
    message.set_content(letter.body)
    for file, text in letter.attachments.items():
        message.add_attachment(text, filename=file)
    return message.as_bytes()
