"""A mailbox at Microsoft, through Graph.

A mail's id changes when it is moved. Graph has immutable ids too, but `$search` doesn't give them.
"""

import asyncio
import re
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import quote

from pydantic import AwareDatetime, BaseModel

from integrations.accounts.account import Account
from integrations.accounts.login import NAMES
from integrations.accounts.oauth import GRAPH
from integrations.failures import Failure
from integrations.http.client import Response, down
from integrations.json_data import Json
from integrations.mail import graph_sending
from integrations.mail.graph_shapes import Attachments, Changes, Item, Message, Page, User
from integrations.mail.mailbox import (
    MAX_MAIL_BYTES,
    READ,
    STAR,
    Arrivals,
    Bookmarked,
    Destination,
    Folder,
    Found,
    Listed,
    NoSuchMail,
    Query,
    Stored,
)
from integrations.mail.many import for_each
from integrations.mail.message import Delivery, Mail, message_id, parse_address
from integrations.wording import Text

_FIELDS = (
    "subject,from,toRecipients,ccRecipients,receivedDateTime,isRead,parentFolderId,"
    "internetMessageId,conversationId,flag,categories"
)
_LISTED = f"{_FIELDS},bodyPreview,hasAttachments,webLink,internetMessageHeaders"
_ID = re.compile(r"[\w=+/-]{20,400}", re.ASCII)
_FOLDERS: dict[str, Folder] = {
    "inbox": "inbox",
    "sentitems": "sent",
    "deleteditems": "trash",
    "drafts": "drafts",
}
_EXCLUDED = ("deleteditems", "junkemail", "drafts")
_PATHS: dict[str, str] = {
    "all": "",
    "anywhere": "",
    **{folder: f"/mailFolders/{name}" for name, folder in _FOLDERS.items()},
}
_DESTINATIONS = {"trash": "deleteditems", "archive": "archive"}
_MAX_THREAD = 100
_MIN_PAGE_SIZE = 25
_MAX_PAGES = 12
_DAY = timedelta(days=1)

_NO_MAILBOX = Text(
    "That Microsoft account has no mailbox in Exchange Online. Link another with /nod connect.",
    "이 Microsoft 계정에는 Exchange Online 메일함이 없습니다. "
    "/nod connect로 다른 계정을 연결해 주세요.",
)


class _Bookmark(BaseModel):
    """What a mail is known by once its id has changed, and where it was."""

    header: str
    date: AwareDatetime
    folder: str


class GraphMailbox:
    """The `Mailbox` of a linked Microsoft account."""

    linked = delivers = True

    def __init__(self, account: Account) -> None:
        self._account = account
        self._sender = parse_address(account.login.address)
        self.address = self._sender.addr_spec

    async def sender_name(self) -> str:
        return (await self._user()).display_name

    async def aliases(self) -> set[str]:
        return {each.lower().removeprefix("smtp:") for each in (await self._user()).proxy_addresses}

    async def _user(self) -> User:
        remembered = self._account.remembered
        if "user" not in remembered:
            answer = await self._get(
                f"{GRAPH}/me", params={"$select": "displayName,proxyAddresses"}
            )
            remembered["user"] = answer.read(User).model_dump_json(by_alias=True)
        return User.model_validate_json(remembered["user"])

    async def signature(self) -> str:
        """Graph has no way to read Outlook's."""
        return ""

    async def check(self) -> None:
        answer = await self._get(f"{GRAPH}/me/mailFolders/inbox", allow=(404,))
        if b"MailboxNotEnabled" in answer.body:
            raise Failure(_NO_MAILBOX)

    async def search(self, query: Query) -> Found:
        folders, mails = await self._folders(), list[Message]()
        excluded = {"drafts": (), "anywhere": ("drafts",)}.get(query.folder, _EXCLUDED)
        url = f"{GRAPH}/me{_PATHS[query.folder]}/messages"
        size = max(query.limit + 1, _MIN_PAGE_SIZE)
        asked: dict[str, str] | None = _options(query) | {"$select": _LISTED, "$top": str(size)}
        for _ in range(_MAX_PAGES):
            page = (await self._get(url, params=asked)).read(Page)
            mails += [
                mail
                for mail in page.value
                if folders.get(mail.parent_folder_id) not in excluded
                and query.spans(mail.received_date_time)
                and query.unread in (None, not mail.is_read)
                and all(map(mail.has, query.flags))
            ]
            url, asked = page.next_link, None
            if not url or len(mails) > query.limit:
                break
        mails.sort(key=lambda mail: mail.received_date_time, reverse=True)
        listed = await self._listed(mails[: query.limit])
        return Found(listed, more=bool(url) or len(mails) > query.limit)

    async def thread(self, message_id: str) -> list[Listed]:
        first, folders = await self._message(message_id), await self._folders()
        asked = {"$filter": _equals("conversationId", first.conversation_id), "$select": _LISTED}
        answer = await self._get(f"{GRAPH}/me/messages", params=asked | {"$top": str(_MAX_THREAD)})
        mails = [
            m for m in answer.read(Page).value if folders.get(m.parent_folder_id) not in _EXCLUDED
        ]
        return await self._listed(mails or [first])

    async def arrivals(self, cursor: str | None, now: datetime) -> Arrivals:
        """The cursor is Graph's `nextLink` or `deltaLink`."""
        if cursor and cursor.startswith(GRAPH):
            answer = await self._get(cursor, allow=(400, 404, 410))
            if answer.status == 200:
                changes = answer.read(Changes)
                return Arrivals(
                    changes.delta_link or changes.next_link,
                    None if changes.next_link else changes.envelopes,
                )
        since = _received("ge", now - timedelta(hours=1))
        url = f"{GRAPH}/me/mailFolders/inbox/messages/delta"
        asked = {"$filter": since, "$select": "from,subject"}
        changes = (await self._get(url, params=asked)).read(Changes)
        return Arrivals(changes.delta_link or changes.next_link, None)

    async def _listed(self, mails: Sequence[Message]) -> list[Listed]:
        """`$search` can't expand attachments, so their names take a request for each mail."""

        async def names(mail_id: str) -> list[str]:
            answer = await self._call("GET", mail_id, "/attachments", params={"$select": "name"})
            return [each.name for each in answer.read(Attachments).value]

        files = await for_each((mail.id for mail in mails if mail.has_attachments), names)
        return [
            mail.listed(await self._folder_of(mail), files.get(mail.id) or []) for mail in mails
        ]

    async def read(self, message_id: str) -> Stored:
        mail = await self._message(message_id)
        source = await self._call("GET", message_id, "/$value", largest=MAX_MAIL_BYTES)
        return Stored(await self._folder_of(mail), mail.received_date_time, source.body)

    async def send(self, mail: Mail) -> Delivery:
        await graph_sending.send(self._account, mail, self._sender)
        return Delivery(delivered=True)

    async def was_sent(self, mail_id: str) -> bool:
        return bool(await self._with_header(message_id(mail_id, self._sender), "sentitems"))

    async def save_draft(self, mail: Mail) -> None:
        await graph_sending.save_draft(self._account, mail, self._sender)

    async def bookmarks(self, ids: Sequence[str], flag: str | None) -> list[Bookmarked]:
        found = await for_each(ids, self._message)
        if len(found) < len(ids):
            raise Failure(down(NAMES["microsoft"]))
        return [
            Bookmarked(
                mail.listed(await self._folder_of(mail), []),
                _Bookmark(
                    header=mail.internet_message_id,
                    date=mail.received_date_time,
                    folder=mail.parent_folder_id,
                ).model_dump_json(),
                bool(flag and mail.has(flag)),
            )
            for mail in filter(None, found.values())
        ]

    async def move(self, bookmarks: Mapping[str, str], to: Destination) -> list[str]:
        async def move(mail_id: str) -> object:
            folder, marked = _DESTINATIONS[to], _Bookmark.model_validate_json(bookmarks[mail_id])
            try:
                return await self._call("POST", mail_id, "/move", json={"destinationId": folder})
            except NoSuchMail:
                return _ID.fullmatch(mail_id) and await self._find(marked, folder)

        return await _unchanged(bookmarks, move)

    async def move_back(self, bookmarks: Mapping[str, str], to: Destination) -> list[str]:
        async def move(mail_id: str) -> object:
            marked = _Bookmark.model_validate_json(bookmarks[mail_id])
            if mail := await self._find(marked, _DESTINATIONS[to]):
                return await self._call(
                    "POST", mail.id, "/move", json={"destinationId": marked.folder}
                )
            return await self._find(marked, marked.folder)

        return await _unchanged(bookmarks, move)

    async def flag(self, ids: Sequence[str], flag: str, *, on: bool) -> list[str]:
        async def change(mail_id: str) -> object:
            patch: Json = {"isRead": on}
            if flag == STAR:
                patch = {"flag": {"flagStatus": "flagged" if on else "notFlagged"}}
            elif flag != READ:
                had = (await self._message(mail_id)).categories
                others = [each for each in had if each.casefold() != flag.casefold()]
                patch = {"categories": [*others, flag] if on else others}
            return await self._call("PATCH", mail_id, json=patch)

        return await _unchanged(ids, change)

    async def _find(self, marked: _Bookmark, folder: str) -> Message | None:
        alike = await self._with_header(marked.header, folder)
        return next((mail for mail in alike if mail.received_date_time == marked.date), None)

    async def _with_header(self, header: str, folder: str) -> list[Message]:
        test = _equals("internetMessageId", header)
        asked = {"$filter": test, "$select": _FIELDS, "$top": str(_MIN_PAGE_SIZE)}
        url = f"{GRAPH}/me/mailFolders/{quote(folder, safe='')}/messages"
        return (await self._get(url, params=asked)).read(Page).value

    async def _folder_of(self, mail: Message) -> Folder:
        return _FOLDERS.get((await self._folders()).get(mail.parent_folder_id, ""), "other")

    async def _folders(self) -> dict[str, str]:
        """The well-known names, by id. A message gives only the id."""
        names = list(dict.fromkeys([*_FOLDERS, *_EXCLUDED]))
        return dict(zip(await asyncio.gather(*map(self._folder_id, names)), names, strict=True))

    async def _folder_id(self, name: str) -> str:
        known, key = self._account.remembered, f"mail folder {name}"
        if key not in known:
            answer = await self._get(f"{GRAPH}/me/mailFolders/{name}", params={"$select": "id"})
            known[key] = answer.read(Item).id
        return known[key]

    async def _message(self, mail_id: str) -> Message:
        return (await self._call("GET", mail_id, params={"$select": _FIELDS})).read(Message)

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


async def _unchanged(ids: Collection[str], change: Callable[[str], Awaitable[object]]) -> list[str]:
    changed = await for_each(ids, change)
    return [each for each in ids if not changed.get(each)]


def _equals(name: str, value: str) -> str:
    return "{} eq '{}'".format(name, value.replace("'", "''"))


def _received(operator: str, moment: datetime) -> str:
    return f"receivedDateTime {operator} {moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"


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
    tests = [_received("ge", since)]  # what is sorted by must be first
    tests += [_received("lt", before)] if before else []
    tests += [] if query.unread is None else [f"isRead eq {str(not query.unread).lower()}"]
    tests += [_equals("flag/flagStatus", "flagged")] if STAR in query.flags else []
    return {"$filter": " and ".join(tests), "$orderby": "receivedDateTime desc"}


def _phrase(text: str) -> str:
    """Quoted for KQL, inside the quotes of `$search`."""
    return '\\"{}\\"'.format(re.sub(r'["\\]', " ", text))
