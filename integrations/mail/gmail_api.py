"""Calls the Gmail API within one person's quota, and remembers the mail that it has described."""

import html
import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import quote
from weakref import WeakKeyDictionary

from cachetools import LRUCache

from integrations.accounts.account import Account
from integrations.accounts.oauth import GMAIL
from integrations.accounts.shape import Shape
from integrations.http.client import Response
from integrations.mail.headers import details_from_headers, header_block, read_envelope
from integrations.mail.mailbox import MAX_MAIL_BYTES, Folder, Listed, NoSuchMail
from integrations.mail.many import for_each
from integrations.mail.quotes import snippet_of

# Of the 6,000 units that Google allows a person each minute. The rest is kept for changes.
_FOR_LISTINGS = 5400
GET, THREAD, LIST, BATCH, SEND, OTHER = 20, 40, 5, 50, 100, 10
"""What calls cost, in those units."""

# Without `body`, a full read brings no content.
_PARTS = "filename,parts(filename,parts(filename,parts(filename)))"
FIELDS = f"id,threadId,labelIds,internalDate,snippet,payload(headers,{_PARTS})"
FOLDERS: dict[str, Folder] = {"TRASH": "trash", "DRAFT": "drafts", "INBOX": "inbox", "SENT": "sent"}
ID = re.compile("[0-9a-f]{1,16}")
OUR_ID = "X-Nodbot-Id"
_MAX_PAGES = 10
_MINUTE = timedelta(minutes=1)


def folder_of(labels: Sequence[str]) -> Folder:
    return next((FOLDERS[label] for label in FOLDERS if label in labels), "other")


class _Header(Shape):
    name: str
    value: str = ""


class _Part(Shape):
    headers: tuple[_Header, ...] = ()
    filename: str = ""
    parts: tuple["_Part", ...] = ()

    def file_names(self) -> Iterator[str]:
        if self.filename:
            yield self.filename
        for part in self.parts:
            yield from part.file_names()


class Message(Shape):
    """A mail, as far as it was asked for."""

    id: str
    thread_id: str = ""
    label_ids: tuple[str, ...] = ()
    internal_date: int = 0
    snippet: str = ""
    payload: _Part = _Part()
    raw: str = ""

    @property
    def date(self) -> datetime:
        return datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=self.internal_date)

    @property
    def folder(self) -> Folder:
        return folder_of(self.label_ids)

    def listed(self, address: str) -> Listed:
        headers = [(each.name, each.value) for each in self.payload.headers]
        link = f"https://mail.google.com/mail/?authuser={quote(address)}#all/{self.id}"
        names, snippet = list(self.payload.file_names()), snippet_of(html.unescape(self.snippet))
        details = replace(
            details_from_headers(headers),
            snippet=snippet,
            thread=self.thread_id,
            attachments=names,
            link=link,
        )
        unread, envelope = "UNREAD" in self.label_ids, read_envelope(header_block(headers))
        return Listed(self.id, self.folder, self.date, unread, envelope, details)


class _Page(Shape):
    messages: tuple[Message, ...] = ()
    next_page_token: str = ""


@dataclass
class _Usage:
    spent: deque[tuple[datetime, int]] = field(default_factory=lambda: deque(maxlen=2000))
    described: LRUCache[str, Listed] = field(default_factory=lambda: LRUCache(600))
    ours: LRUCache[str, str] = field(default_factory=lambda: LRUCache(50))


_USAGE = WeakKeyDictionary[Account, _Usage]()


class GmailApi:
    """One person's requests to Gmail."""

    def __init__(self, account: Account) -> None:
        self.account = account
        self._usage = _USAGE.setdefault(account, _Usage())

    async def request(self, units: int, method: str, path: str, **options: Any) -> Response:
        self._usage.spent.append((self.account.now(), units))
        url = path if path.startswith("https:") else f"{GMAIL}/{path}"
        return await self.account.request(method, url, **options)

    async def message(self, mail_id: str, **asked: str) -> Message:
        if not ID.fullmatch(mail_id):
            raise NoSuchMail
        largest = MAX_MAIL_BYTES * 4 // 3
        answer = await self.request(
            GET, "GET", f"messages/{mail_id}", params=asked, allow=(404,), largest=largest
        )
        if answer.status == 404:
            raise NoSuchMail
        return answer.read(Message)

    async def ids(self, limit: int, **asked: str) -> tuple[list[str], bool]:
        """The newest, and whether there are more. A page may be short, or even empty."""
        ids: list[str] = []
        for _ in range(_MAX_PAGES):
            asked["maxResults"] = str(min(limit - len(ids), 500))
            page = (await self.request(LIST, "GET", "messages", params=asked)).read(_Page)
            ids += [each.id for each in page.messages]
            asked["pageToken"] = page.next_page_token
            if len(ids) >= limit or not page.next_page_token:
                break
        return ids[:limit], bool(page.next_page_token)

    async def our_id(self, mail_id: str) -> str:
        """The id of the `Mail` that it was, or "". Ten mails in a row each look at the last few."""
        if mail_id not in self._usage.ours:
            with suppress(NoSuchMail):
                mail = await self.message(mail_id, format="metadata", metadataHeaders=OUR_ID)
                self._usage.ours[mail_id] = "".join(each.value for each in mail.payload.headers)
        return self._usage.ours.get(mail_id, "")

    def remembered(self, ids: Sequence[str]) -> list[Listed]:
        """Those of the mails that were described before. Their labels may have changed since."""
        return [self._usage.described[each] for each in ids if each in self._usage.described]

    async def describe(self, ids: Sequence[str]) -> dict[str, Message | None]:
        """Fetch as many as the quota allows, in order. None stands for one that is gone."""
        since = self.account.now() - _MINUTE
        left = _FOR_LISTINGS - sum(units for at, units in self._usage.spent if at > since)
        affordable = ids[: max(left // GET, 0)]
        found = await for_each(
            affordable, lambda each: self.message(each, format="full", fields=FIELDS)
        )
        for mail in filter(None, found.values()):
            self._usage.described[mail.id] = mail.listed(self.account.login.address)
        return found
