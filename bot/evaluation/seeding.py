"""Puts a world into an empty store."""

from datetime import datetime, timedelta
from email.message import EmailMessage

import icalendar

from bot.app import App
from bot.approvals.gate import Batch
from bot.chat.places import Place
from bot.evaluation.cases import SeedEvent, SeedMail, World
from bot.toolbox.outcome import State
from integrations.calendar.builtin import name_for
from integrations.calendar.importing import import_calendar
from integrations.documents.library import TEAM, Library
from integrations.failures import BadInput
from integrations.mail.builtin import entry_for, keep
from tools.context import Person

_MAX_FILE = 10_000_000
_AT_ONCE = 200


async def seed(app: App, asker: Person, world: World) -> dict[str, object]:
    """Return the id of each thing, by its name."""
    now = world.local(world.now)
    ids: dict[str, object] = {name: name_for(name) for name in world.events}
    if world.events:
        calendar = icalendar.Calendar()
        for name, meeting in world.events.items():
            calendar.add_component(_event(name, meeting, world))
        await import_calendar(app.store, asker.id, world.zone, calendar.to_ical())

    entries = [
        entry_for(name, _mail(number, letter, world), "inbox", now)
        for number, (name, letter) in enumerate(world.mail.items())
    ]
    ids |= {name: entry.columns["id"] for name, entry in zip(world.mail, entries, strict=True)}
    async with app.store.write() as tx:
        for start in range(0, len(entries), _AT_ONCE):
            await keep(tx, asker.id, entries[start : start + _AT_ONCE], delivered=True)

    calls = [(name, "set_reminder", each.model_dump()) for name, each in world.reminders.items()]
    calls += [(name, "remember", {"text": text}) for name, text in world.notes.items()]
    for name, tool, arguments in calls:
        batch = Batch(f"world/{name}", asker, Place.direct(asker.id), now)
        outcome = await app.gate.call(batch, tool, arguments)
        if outcome.status is not State.DONE:
            raise BadInput(f"“{name}”: {outcome.error}")
        ids[name] = outcome.result["id"]

    for name, text in world.files.items():
        added = await Library(app.store, [TEAM], _MAX_FILE).add(name, text.encode(), now)
        if added.unreadable:
            raise BadInput(added.unreadable)
    return ids


def message_id(number: int) -> str:
    return f"<{number}@world.invalid>"


def _event(name: str, meeting: SeedEvent, world: World) -> icalendar.Event:
    event = icalendar.Event()
    event.add("uid", name)
    event.add("summary", meeting.title)
    if isinstance(meeting.start, datetime):
        event.add("dtstart", start := world.local(meeting.start))
        event.add("dtend", start + timedelta(minutes=meeting.minutes))
    else:
        event.add("dtstart", meeting.start)
    if meeting.location:
        event.add("location", meeting.location)
    guests = [*meeting.attendees, world.me] if meeting.organizer else meeting.attendees
    if guests:
        event.add("organizer", f"mailto:{(meeting.organizer or world.me).addr_spec}")
    for guest in guests:
        event.add("attendee", f"mailto:{guest.addr_spec}", {"PARTSTAT": "NEEDS-ACTION"})
    return event


def _mail(number: int, letter: SeedMail, world: World) -> bytes:
    message = EmailMessage()
    message["Message-ID"] = message_id(number)
    message["From"], message["To"] = letter.sender, world.me
    message["Subject"], message["Date"] = letter.subject, world.local(letter.date)
    message.set_content(letter.body)
    return message.as_bytes()
