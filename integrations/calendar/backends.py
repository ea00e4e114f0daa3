"""Chooses a calendar's back end, and imports only that one."""

from collections.abc import Sequence
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from integrations.accounts.account import Account
from integrations.calendar.events import Calendar, TeamCalendar
from integrations.store.database import Store

if TYPE_CHECKING:
    from integrations.calendar.copying import FormerCalendar


def open_calendar(
    account: Account | None, store: Store, owner: str, addresses: Sequence[str], zone: ZoneInfo
) -> Calendar:
    """Without an account it is the owner's built-in one. Times are given in `zone`.

    `addresses` are the owner's, and the first is the one that they invite others from.
    """
    if account is None:
        from integrations.calendar.builtin import BuiltinCalendar

        return BuiltinCalendar(store, owner, addresses, zone)
    if account.login.kind == "google":
        from integrations.calendar.google import GoogleCalendar

        return GoogleCalendar(account, zone)
    if account.login.kind == "microsoft":
        from integrations.calendar.graph import GraphCalendar

        return GraphCalendar(account, zone)
    return open_caldav(account, store, owner, addresses, zone)


def open_former(
    store: Store, owner: str, addresses: Sequence[str], zone: ZoneInfo
) -> "FormerCalendar":
    from integrations.calendar.copying import FormerCalendar

    return FormerCalendar(store, owner, addresses, zone)


def open_invited(store: Store, guest: str, address: str, zone: ZoneInfo) -> Calendar:
    from integrations.calendar.invited import InvitedCalendar

    return InvitedCalendar(store, guest, address, zone)


def open_caldav(
    account: Account, store: Store, owner: str, addresses: Sequence[str], zone: ZoneInfo
) -> TeamCalendar:
    from integrations.calendar.caldav.calendar import CalDavCalendar

    return CalDavCalendar(account, store, owner, addresses, zone)
