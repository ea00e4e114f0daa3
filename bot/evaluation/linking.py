"""Accounts that count as linked, though they are kept in the sandbox's own store."""

from collections.abc import Collection
from zoneinfo import ZoneInfo

from bot.people.accounts import LinkedAccounts
from integrations.accounts.account import Account
from integrations.accounts.login import Kind, Login, Purpose
from integrations.calendar.builtin import BuiltinCalendar
from integrations.calendar.events import Calendar
from integrations.mail.builtin import BuiltinMailbox
from integrations.mail.mailbox import Mailbox
from tools.context import Person

LINKED_CALENDAR = "linked calendar"
"""The owner under which its events are stored."""

_KINDS: dict[Purpose, Kind] = {"mail": "imap", "calendar": "caldav"}


class SandboxAccounts(LinkedAccounts):
    """Opens a linked mailbox as the world's, and a linked calendar as an empty one."""

    def _mailbox(self, account: Account | None, person: Person) -> Mailbox:
        opened = BuiltinMailbox(self._store, person.id, None)
        if account:
            opened.linked, opened.address = True, account.login.address
        return opened

    def _calendar(self, account: Account | None, person: Person, zone: ZoneInfo) -> Calendar:
        if account is None:
            return super()._calendar(account, person, zone)
        opened = BuiltinCalendar(self._store, LINKED_CALENDAR, [account.login.address], zone)
        opened.linked = True
        return opened


async def link(accounts: LinkedAccounts, person: Person, purposes: Collection[Purpose]) -> None:
    """Store logins that name no server."""
    for purpose in purposes:
        await accounts.vault.put(person.id, Login(kind=_KINDS[purpose], address=person.email or ""))
