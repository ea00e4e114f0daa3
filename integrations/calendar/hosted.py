"""What Google's and Microsoft's calendars share: the service itself tells everyone."""

from typing import Any
from urllib.parse import quote
from zoneinfo import ZoneInfo

from integrations.accounts.account import Account
from integrations.calendar.events import Changed, Operation, Reply, Send
from integrations.http.client import Response

GONE = (400, 404, 410)
"""An id that was never one of theirs gets a 400."""
MAX_CALENDARS = 20
_STALE = (404, 409, 410, 412)


class HostedCalendar:
    """A calendar whose service mails the guests itself."""

    linked = True
    makes_links = True

    def __init__(self, account: Account, zone: ZoneInfo) -> None:
        self._account = account
        self._zone = zone

    async def in_use(self) -> bool:
        return True

    async def reads_replies(self) -> bool:
        return False

    async def take_reply(self, event_id: str, reply: Reply) -> bool:
        return False

    async def post(self, op: Operation, send: Send) -> None:
        return None

    async def _write_if_current(
        self, method: str, url: str, etag: str, allow: tuple[int, ...] = (), **options: Any
    ) -> Response:
        answer = await self._account.request(
            method, url, allow=allow + _STALE, headers={"If-Match": etag}, **options
        )
        if answer.status in _STALE:
            raise Changed
        return answer


def segment(event_id: str) -> str:
    """An id as one step of a path, whatever it holds."""
    return quote(event_id, safe="=") if event_id.strip(".") else "-"
