"""A mailbox on an IMAP server, which sends through the SMTP server beside it."""

import asyncio
import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial

from imap_tools.errors import MailboxFolderSelectError
from imap_tools.utils import quote

from integrations.accounts.account import Account
from integrations.failures import Failure
from integrations.mail import imap_changes
from integrations.mail.headers import Headers, parse, read_envelope
from integrations.mail.imap_connection import Connection, Result, connected
from integrations.mail.imap_folders import Folders, Role, key_of
from integrations.mail.imap_ids import by_folder, find, listed, open_folder, uid_of
from integrations.mail.imap_search import ENVELOPE, WHOLE, Fetched, details, fetch, newest, search
from integrations.mail.mailbox import (
    MAX_ARRIVALS,
    Arrivals,
    Bookmarked,
    Destination,
    Details,
    Folder,
    Found,
    Listed,
    NoSuchMail,
    Query,
    Searched,
    Stored,
)
from integrations.mail.message import Delivery, Mail, message_id, parse_address
from integrations.mail.servers import linked_server
from integrations.mail.smtp import SmtpServer

log = logging.getLogger(__name__)

_MAX_FOLDERS = 30
_MAX_THREAD = 100
_LINKS = ("References", "In-Reply-To", "Message-ID")


class ImapMailbox:
    """The `Mailbox` of a linked IMAP account."""

    linked = delivers = True

    def __init__(self, account: Account, seconds: float) -> None:
        self._sender = parse_address(account.login.address)
        self._imap = linked_server(account, "imap")
        self._smtp = SmtpServer(linked_server(account, "smtp"), self._sender, seconds)
        self._seconds = seconds
        self.address = self._sender.addr_spec

    async def sender_name(self) -> str:
        return ""

    async def aliases(self) -> set[str]:
        return set()

    async def signature(self) -> str:
        return ""

    async def check(self) -> None:
        await self._do(Folders)
        await self._smtp.sign_in()

    async def search(self, query: Query) -> Found:
        return await self._do(partial(_search, query))

    async def thread(self, message_id: str) -> list[Listed]:
        return await self._do(partial(_thread, message_id))

    async def arrivals(self, cursor: str | None, now: datetime) -> Arrivals:
        return await self._do(partial(_arrivals, cursor or ""))

    async def read(self, message_id: str) -> Stored:
        return await self._do(partial(_read, message_id))

    async def send(self, mail: Mail) -> Delivery:
        source = await asyncio.to_thread(mail.as_bytes, self._sender)
        delivery = await self._smtp.send(source, mail.recipients)
        try:
            async with asyncio.timeout(self._seconds / 3):
                await self._do(
                    partial(_append_once, "sent", mail, message_id(mail.id, self._sender), source)
                )
        except (Failure, TimeoutError):  # it has gone, so this mustn't look like a failure
            log.warning("No copy was put in Sent at %s", self._imap.host)
            return Delivery(delivered=True, refused=delivery.refused, copied=False)
        return delivery

    async def was_sent(self, mail_id: str) -> bool:
        wanted = message_id(mail_id, self._sender)
        return await self._do(lambda imap: _holds(imap, Folders(imap).with_role("sent"), wanted))

    async def save_draft(self, mail: Mail) -> None:
        source = await asyncio.to_thread(mail.as_bytes, self._sender)
        await self._do(
            partial(_append_once, "drafts", mail, message_id(mail.id, self._sender), source)
        )

    async def bookmarks(self, ids: Sequence[str], flag: str | None) -> list[Bookmarked]:
        return await self._do(partial(imap_changes.bookmarks, ids, flag))

    async def move(self, bookmarks: Mapping[str, str], to: Destination) -> list[str]:
        return await self._do(partial(imap_changes.move, bookmarks, to))

    async def move_back(self, bookmarks: Mapping[str, str], to: Destination) -> list[str]:
        return await self._do(partial(imap_changes.move_back, bookmarks, to))

    async def flag(self, ids: Sequence[str], flag: str, *, on: bool) -> list[str]:
        return await self._do(partial(imap_changes.set_flag, ids, flag, on))

    async def _do(self, work: Callable[[Connection], Result]) -> Result:
        return await connected(self._imap, self._seconds, work)


def _search(query: Query, imap: Connection) -> Found:
    return _gather(imap, Folders(imap), query.folder, query.limit, partial(newest, imap, query))


def _thread(mail_id: str, imap: Connection) -> list[Listed]:
    folders = Folders(imap)
    kind, mail = _get(imap, folders, mail_id, "HEADER")
    first = Headers(parse(mail.content)).thread()
    linked = "OR OR " + " ".join(f"HEADER {name} {quote(first)!s}" for name in _LINKS)

    def members() -> list[Fetched]:
        return list(fetch(imap, search(imap, f"UNDELETED {linked}")[:_MAX_THREAD], ENVELOPE))

    found = _gather(imap, folders, "all", _MAX_THREAD, members).messages if first else []
    return found or [listed(mail_id, kind, mail)]


def _gather(
    imap: Connection,
    folders: Folders,
    where: Searched,
    limit: int,
    pick: Callable[[], list[Fetched]],
) -> Found:
    """The newest of what `pick` gives in each folder. Only they are then read for details."""
    names, found, seen = folders.to_search(where), [], set[str]()
    skipped = len(names) > _MAX_FOLDERS
    for name in names[:_MAX_FOLDERS]:
        try:
            prefix = f"{key_of(name)}-{open_folder(imap, name)}"
        except MailboxFolderSelectError:  # a shared folder may be listed, and yet be closed to us
            if name == names[0]:
                raise
            skipped = True
            continue
        # Where folders are labels, one mail is in several.
        mails = [mail for mail in pick() if mail.fingerprint not in seen]
        seen |= {mail.fingerprint for mail in mails}
        found += [listed(f"{prefix}-{mail.uid}", folders.kind_of(name), mail) for mail in mails]
    best, more = Found.newest(found, limit, more=skipped), dict[str, Details]()
    for name, ids in by_folder(folders, (mail.id for mail in best.messages)).items():
        open_folder(imap, name)
        read = details(imap, list(map(uid_of, ids)))
        more |= {each: read[uid_of(each)] for each in ids if uid_of(each) in read}
    whole = [replace(mail, details=more.get(mail.id, Details())) for mail in best.messages]
    return replace(best, messages=whole)


def _arrivals(cursor: str, imap: Connection) -> Arrivals:
    """The cursor is the inbox's UIDVALIDITY and its next UID."""
    status = imap.folder.status("INBOX", ["UIDVALIDITY", "UIDNEXT"])
    validity, following = str(status["UIDVALIDITY"]), status["UIDNEXT"]
    was, _, first = cursor.partition(":")
    if was != validity or not first.isdecimal() or following - int(first) > MAX_ARRIVALS:
        return Arrivals(f"{validity}:{following}", None)
    if uids := range(int(first), following):
        open_folder(imap, "INBOX")
    envelopes = [read_envelope(mail.content) for mail in fetch(imap, uids, ENVELOPE)]
    return Arrivals(f"{validity}:{following}", envelopes)


def _read(mail_id: str, imap: Connection) -> Stored:
    kind, mail = _get(imap, Folders(imap), mail_id, WHOLE)
    return Stored(kind, mail.date, mail.content)


def _get(imap: Connection, folders: Folders, mail_id: str, section: str) -> tuple[Folder, Fetched]:
    for name, mails in find(imap, folders, [mail_id], section):
        if mails:
            return folders.kind_of(name), mails[mail_id]
    raise NoSuchMail


def _append_once(role: Role, mail: Mail, header: str, source: bytes, imap: Connection) -> None:
    folders = Folders(imap)
    if not _holds(imap, folders.with_role(role), header):  # some services file sent mail themselves
        flags = [r"\Seen", r"\Draft"] if role == "drafts" else [r"\Seen"]
        imap.append(mail.with_bcc(source), folders.made(role), mail.date, flags)


def _holds(imap: Connection, folder: str | None, header: str) -> bool:
    if folder is None:
        return False
    open_folder(imap, folder)
    return bool(search(imap, f"HEADER Message-ID {quote(header)!s}"))
