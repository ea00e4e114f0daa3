"""A mailbox at Google, through the Gmail API."""

import asyncio
import json
import re
from base64 import urlsafe_b64decode
from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import uuid4

from integrations.accounts.account import Account
from integrations.accounts.oauth import GMAIL
from integrations.accounts.shape import Shape
from integrations.mail.headers import read_envelope
from integrations.mail.mailbox import (
    MAX_MAIL_BYTES,
    Envelope,
    Folder,
    Found,
    Listed,
    NoSuchMail,
    Query,
    Stored,
)
from integrations.mail.message import Delivery, Mail, message_id, parse_address

_UPLOAD = GMAIL.replace("/gmail/v1", "/upload/gmail/v1")  # it takes 35 MB, and the other far less
_OUR_ID = "X-Nodbot-Id"
_HEADERS = ("From", "To", "Cc", "Subject", _OUR_ID)
_FOLDERS: dict[str, Folder] = {"TRASH": "trash", "INBOX": "inbox", "SENT": "sent"}
_MAX_PAGES = 10
_JUST_SENT = 5


class _Header(Shape):
    name: str
    value: str = ""


class _Part(Shape):
    headers: tuple[_Header, ...] = ()


class _Message(Shape):
    id: str
    thread_id: str = ""
    label_ids: tuple[str, ...] = ()
    internal_date: int = 0
    payload: _Part = _Part()
    raw: str = ""

    @property
    def date(self) -> datetime:
        return datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=self.internal_date)

    @property
    def folder(self) -> Folder:
        return next((_FOLDERS[label] for label in _FOLDERS if label in self.label_ids), "other")

    @property
    def envelope(self) -> Envelope:
        lines = (f"{each.name}: {' '.join(each.value.split())}\n" for each in self.payload.headers)
        return read_envelope("".join(lines).encode(errors="replace"))


class _Page(Shape):
    messages: tuple[_Message, ...] = ()
    next_page_token: str = ""


class _Alias(Shape):
    display_name: str = ""
    is_primary: bool = False


class _Aliases(Shape):
    send_as: tuple[_Alias, ...] = ()


class GmailMailbox:
    """The `Mailbox` of a linked Google account."""

    linked = delivers = True

    def __init__(self, account: Account) -> None:
        self._account = account
        self._sender = parse_address(account.login.address)
        self.address = self._sender.addr_spec

    async def sender_name(self) -> str:
        remembered = self._account.remembered
        if "name" not in remembered:
            url = f"{GMAIL}/settings/sendAs"
            answer = await self._account.request("GET", url, allow=(403, 404))
            aliases = answer.read(_Aliases).send_as if answer.status == 200 else ()
            remembered["name"] = next((a.display_name for a in aliases if a.is_primary), "")
        return remembered["name"]

    async def check(self) -> None:
        await self._account.request("GET", f"{GMAIL}/profile")

    async def search(self, query: Query) -> Found:
        ids, more = await self._ids(_operators(query), query.limit)
        listed = [
            Listed(m.id, m.folder, m.date, "UNREAD" in m.label_ids, m.envelope)
            for m in await self._described(ids)
            if query.spans(m.date)
        ]
        return Found.newest(listed, query.limit, more)

    async def read(self, message_id: str) -> Stored:
        mail = await self._call("GET", message_id, params={"format": "raw"})
        return Stored(mail.folder, mail.date, urlsafe_b64decode(mail.raw + "=="), mail.thread_id)

    async def send(self, mail: Mail) -> Delivery:
        source = await asyncio.to_thread(mail.as_bytes, self._sender)
        boundary, about = uuid4().hex, json.dumps({"threadId": mail.thread} if mail.thread else {})
        before = (
            f"--{boundary}\r\nContent-Type: application/json\r\n\r\n{about}\r\n"
            f"--{boundary}\r\nContent-Type: message/rfc822\r\n\r\n{_OUR_ID}: {mail.id}\r\n"
        )
        await self._account.request(
            "POST",
            f"{_UPLOAD}/messages/send",
            params={"uploadType": "multipart"},
            headers={"Content-Type": f"multipart/related; boundary={boundary}"},
            data=before.encode() + source + f"\r\n--{boundary}--".encode(),
        )
        return Delivery(delivered=True)

    async def was_sent(self, mail_id: str) -> bool:
        """Gmail may replace the Message-ID, so the latest mail is also known by our own header."""
        by_id, _ = await self._ids(f"in:sent rfc822msgid:{message_id(mail_id, self._sender)}", 1)
        if by_id:
            return True
        latest, _ = await self._ids("in:sent", _JUST_SENT)
        headers = [each for m in await self._described(latest) for each in m.payload.headers]
        return any(each.value == mail_id for each in headers)

    async def bookmark(self, message_id: str) -> str:
        return (await self._call("GET", message_id, params={"format": "minimal"})).folder

    async def trash(self, message_id: str, bookmark: str) -> None:
        await self._call("POST", message_id, "/trash")

    async def restore(self, message_id: str, bookmark: str) -> None:
        mail = await self._call("POST", message_id, "/untrash")
        if bookmark == "inbox" and mail.folder != "inbox":
            await self._call("POST", message_id, "/modify", json={"addLabelIds": ["INBOX"]})

    async def _ids(self, operators: str, limit: int) -> tuple[list[str], bool]:
        """The newest, and whether there are more. A page may be short, or even empty."""
        ids: list[str] = []
        asked = {"q": operators}
        for _ in range(_MAX_PAGES):
            asked["maxResults"] = str(limit - len(ids))
            answer = await self._account.request("GET", f"{GMAIL}/messages", params=asked)
            page = answer.read(_Page)
            ids += [each.id for each in page.messages]
            asked["pageToken"] = page.next_page_token
            if len(ids) >= limit or not page.next_page_token:
                break
        return ids[:limit], bool(page.next_page_token)

    async def _described(self, ids: list[str]) -> list[_Message]:
        asked = [("format", "metadata"), *(("metadataHeaders", name) for name in _HEADERS)]
        calls = (self._call("GET", each, params=asked) for each in ids)
        answers = await asyncio.gather(*calls, return_exceptions=True)
        for answer in answers:
            if isinstance(answer, BaseException) and not isinstance(answer, NoSuchMail):
                raise answer
        return [answer for answer in answers if isinstance(answer, _Message)]

    async def _call(self, method: str, mail_id: str, verb: str = "", **options: Any) -> _Message:
        if not re.fullmatch("[0-9a-f]{1,16}", mail_id):
            raise NoSuchMail
        url = f"{GMAIL}/messages/{mail_id}{verb}"
        answer = await self._account.request(
            method, url, allow=(404,), largest=MAX_MAIL_BYTES * 4 // 3, **options
        )
        if answer.status == 404:
            raise NoSuchMail
        return answer.read(_Message)


def _operators(query: Query) -> str:
    parts = ["-in:drafts" if query.folder == "all" else f"in:{query.folder}"]
    parts += map(_literal, query.words)
    parts += [f"from:{name}" for name in map(_literal, query.sender)]
    parts += [f"{{to:{name} cc:{name}}}" for name in map(_literal, query.recipient)]
    # In seconds, since Gmail reads a date in California's time.
    if query.since:
        parts.append(f"after:{max(int(query.since.timestamp()) - 1, 0)}")
    if query.before:
        parts.append(f"before:{max(int(query.before.timestamp()), 0)}")
    if query.unread is not None:
        parts.append("is:unread" if query.unread else "is:read")
    return " ".join(parts)


def _literal(text: str) -> str:
    """Gmail has no way to escape a quote, and its operators, such as OR, are in capitals."""
    return text.lower() if text.isalnum() else '"{}"'.format(text.replace('"', " "))
