"""A mailbox at Microsoft, through Graph.

A mail's id changes when it is moved. Graph has immutable ids too, but `$search` doesn't give them.
"""

import asyncio
import re
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import quote

from pydantic import AwareDatetime, BaseModel, Field

from integrations.accounts.account import Account
from integrations.accounts.oauth import GRAPH
from integrations.accounts.shape import Shape
from integrations.failures import Failure
from integrations.http.client import Response
from integrations.mail import graph_sending
from integrations.mail.mailbox import (
    MAX_MAIL_BYTES,
    Contact,
    Envelope,
    Folder,
    Found,
    Listed,
    NoSuchMail,
    Query,
    Stored,
)
from integrations.mail.message import Delivery, Mail, message_id, parse_address
from integrations.wording import Text

_FIELDS = (
    "subject,from,toRecipients,ccRecipients,receivedDateTime,isRead,parentFolderId,"
    "internetMessageId"
)
_ID = re.compile(r"[\w=+/-]{20,400}", re.ASCII)
_FOLDERS: dict[str, Folder] = {"inbox": "inbox", "sentitems": "sent", "deleteditems": "trash"}
_SHUNNED = ("deleteditems", "junkemail", "drafts")
_PATHS = {"inbox": "/mailFolders/inbox", "sent": "/mailFolders/sentitems", "all": ""}
_MIN_PAGE_SIZE = 25
_MAX_PAGES = 12
_DAY = timedelta(days=1)

_NO_MAILBOX = Text(
    "That Microsoft account has no mailbox in Exchange Online. Link another with /nod connect.",
    "이 Microsoft 계정에는 Exchange Online 메일함이 없습니다. "
    "/nod connect로 다른 계정을 연결해 주세요.",
)


class _Item(Shape):
    id: str


class _Address(Shape):
    name: str = ""
    address: str = ""


class _Recipient(Shape):
    email_address: _Address = _Address()

    @property
    def contact(self) -> Contact:
        name, address = self.email_address.name, self.email_address.address
        return Contact("" if name == address else name, address if "@" in address else "")


class _Message(_Item):
    received_date_time: AwareDatetime
    parent_folder_id: str
    internet_message_id: str = ""
    is_read: bool = False
    subject: str = ""
    sender: _Recipient = Field(_Recipient(), alias="from")
    to_recipients: tuple[_Recipient, ...] = ()
    cc_recipients: tuple[_Recipient, ...] = ()

    @property
    def envelope(self) -> Envelope:
        to, cc = ([r.contact for r in each] for each in (self.to_recipients, self.cc_recipients))
        return Envelope(self.subject, self.sender.contact, to, cc)


class _Bookmark(BaseModel):
    """What a mail is known by once its id has changed, and where it was."""

    header: str
    date: AwareDatetime
    folder: str


class _Page(Shape):
    value: list[_Message]
    next_link: str = Field("", alias="@odata.nextLink")


class _User(Shape):
    display_name: str = ""


class GraphMailbox:
    """The `Mailbox` of a linked Microsoft account."""

    linked = delivers = True

    def __init__(self, account: Account) -> None:
        self._account = account
        self._sender = parse_address(account.login.address)
        self.address = self._sender.addr_spec

    async def sender_name(self) -> str:
        remembered = self._account.remembered
        if "name" not in remembered:
            answer = await self._account.request("GET", f"{GRAPH}/me")
            remembered["name"] = answer.read(_User).display_name
        return remembered["name"]

    async def check(self) -> None:
        answer = await self._get(f"{GRAPH}/me/mailFolders/inbox", allow=(404,))
        if b"MailboxNotEnabled" in answer.body:
            raise Failure(_NO_MAILBOX)

    async def search(self, query: Query) -> Found:
        folders, listed = await self._folders(), list[Listed]()
        url = f"{GRAPH}/me{_PATHS[query.folder]}/messages"
        size = max(query.limit + 1, _MIN_PAGE_SIZE)
        asked: dict[str, str] | None = _options(query) | {"$select": _FIELDS, "$top": str(size)}
        for _ in range(_MAX_PAGES):
            page = (await self._get(url, params=asked)).read(_Page)
            for mail in page.value:
                date, unread = mail.received_date_time, not mail.is_read
                name = folders.get(mail.parent_folder_id, "")
                if name not in _SHUNNED and query.spans(date) and query.unread in (None, unread):
                    folder = _FOLDERS.get(name, "other")
                    listed.append(Listed(mail.id, folder, date, unread, mail.envelope))
            url, asked = page.next_link, None
            if not url or len(listed) > query.limit:
                break
        return Found.newest(listed, query.limit, more=bool(url))

    async def read(self, message_id: str) -> Stored:
        mail = await self._message(message_id)
        source = await self._call("GET", message_id, "/$value", largest=MAX_MAIL_BYTES)
        return Stored(await self._folder_of(mail), mail.received_date_time, source.body)

    async def send(self, mail: Mail) -> Delivery:
        await graph_sending.send(self._account, mail, self._sender)
        return Delivery(delivered=True)

    async def was_sent(self, mail_id: str) -> bool:
        return bool(await self._with_header(message_id(mail_id, self._sender), "sentitems"))

    async def bookmark(self, message_id: str) -> str:
        mail = await self._message(message_id)
        header, date = mail.internet_message_id, mail.received_date_time
        return _Bookmark(header=header, date=date, folder=mail.parent_folder_id).model_dump_json()

    async def trash(self, message_id: str, bookmark: str) -> None:
        try:
            await self._call("POST", message_id, "/move", json={"destinationId": "deleteditems"})
        except NoSuchMail:
            marked = _Bookmark.model_validate_json(bookmark)
            if not (_ID.fullmatch(message_id) and await self._find(marked, "deleteditems")):
                raise

    async def restore(self, message_id: str, bookmark: str) -> None:
        marked = _Bookmark.model_validate_json(bookmark)
        if mail := await self._find(marked, "deleteditems"):
            await self._call("POST", mail.id, "/move", json={"destinationId": marked.folder})
        elif not await self._find(marked, marked.folder):
            raise NoSuchMail  # it isn't back already, so the trash was emptied

    async def _find(self, marked: _Bookmark, folder: str) -> _Message | None:
        alike = await self._with_header(marked.header, folder)
        return next((mail for mail in alike if mail.received_date_time == marked.date), None)

    async def _with_header(self, header: str, folder: str) -> list[_Message]:
        test = "internetMessageId eq '{}'".format(header.replace("'", "''"))
        asked = {"$filter": test, "$select": _FIELDS, "$top": str(_MIN_PAGE_SIZE)}
        url = f"{GRAPH}/me/mailFolders/{quote(folder, safe='')}/messages"
        return (await self._get(url, params=asked)).read(_Page).value

    async def _folder_of(self, mail: _Message) -> Folder:
        return _FOLDERS.get((await self._folders()).get(mail.parent_folder_id, ""), "other")

    async def _folders(self) -> dict[str, str]:
        """The well-known names, by id. A message gives only the id."""
        names = list(dict.fromkeys([*_FOLDERS, *_SHUNNED]))
        return dict(zip(await asyncio.gather(*map(self._folder_id, names)), names, strict=True))

    async def _folder_id(self, name: str) -> str:
        known, key = self._account.remembered, f"mail folder {name}"
        if key not in known:
            answer = await self._get(f"{GRAPH}/me/mailFolders/{name}", params={"$select": "id"})
            known[key] = answer.read(_Item).id
        return known[key]

    async def _message(self, mail_id: str) -> _Message:
        return (await self._call("GET", mail_id, params={"$select": _FIELDS})).read(_Message)

    async def _get(self, url: str, **options: Any) -> Response:
        return await self._account.request("GET", url, **options)

    async def _call(self, method: str, mail_id: str, verb: str = "", **options: Any) -> Response:
        if not _ID.fullmatch(mail_id):
            raise NoSuchMail
        url = f"{GRAPH}/me/messages/{quote(mail_id, safe='')}{verb}"
        answer = await self._account.request(method, url, allow=(400, 404), **options)
        if answer.status in (400, 404):  # 400 is for an id that isn't well formed
            raise NoSuchMail
        return answer


def _options(query: Query) -> dict[str, str]:
    """`$search` can't be filtered or ordered, and knows only days: the rest is checked here."""
    terms = [_phrase(word) for word in query.words]
    terms += [f"from:{_phrase(name)}" for name in query.sender]
    terms += [f"recipients:{_phrase(name)}" for name in query.recipient]
    since = (query.since or datetime(1900, 1, 1, tzinfo=UTC)).astimezone(UTC)
    before = query.before and query.before.astimezone(UTC)
    if terms:
        terms += [f"received>={since - _DAY:%Y-%m-%d}"] if query.since else []
        terms += [f"received<={before + _DAY:%Y-%m-%d}"] if before else []
        return {"$search": f'"{" AND ".join(terms)}"'}
    tests = [f"receivedDateTime ge {since:%Y-%m-%dT%H:%M:%SZ}"]  # what is sorted by must be first
    tests += [f"receivedDateTime lt {before:%Y-%m-%dT%H:%M:%SZ}"] if before else []
    tests += [] if query.unread is None else [f"isRead eq {str(not query.unread).lower()}"]
    return {"$filter": " and ".join(tests), "$orderby": "receivedDateTime desc"}


def _phrase(text: str) -> str:
    """Quoted for KQL, inside the quotes of `$search`."""
    return '\\"{}\\"'.format(re.sub(r'["\\]', " ", text))
