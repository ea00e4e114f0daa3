"""Accounts that count as linked, though they are kept in the sandbox's own store."""

from collections.abc import Collection
from zoneinfo import ZoneInfo

from bot.app import App
from integrations.accounts.login import Login, Purpose
from integrations.calendar.builtin import BuiltinCalendar
from integrations.calendar.events import Calendar
from integrations.mail.builtin import BuiltinMailbox
from integrations.mail.mailbox import Mailbox
from tools.context import Person

LINKED_CALENDAR = "linked calendar"
"""The owner under which its events are stored."""


async def link(app: App, asker: Person, purposes: Collection[Purpose]) -> None:
    """Link the world's mailbox, or an empty calendar. The logins name no server."""
    accounts, address, usual_calendar = app.accounts, asker.email or "", app.accounts.calendar

    async def mailbox(person: Person) -> Mailbox:
        opened = BuiltinMailbox(app.store, person.id, None)
        if person.id == asker.id:
            opened.linked, opened.address = True, address
        return opened

    async def calendar(person: Person, zone: ZoneInfo | None = None) -> Calendar:
        if person.id != asker.id:
            return await usual_calendar(person, zone)
        opened = BuiltinCalendar(app.store, LINKED_CALENDAR, [address], zone or person.zone)
        opened.linked = True
        return opened

    if "mail" in purposes:
        await accounts.vault.put(asker.id, Login(kind="imap", address=address))
        accounts.mailbox = mailbox  # type: ignore[method-assign]
    if "calendar" in purposes:
        await accounts.vault.put(asker.id, Login(kind="caldav", address=address))
        accounts.calendar = calendar  # type: ignore[method-assign]
