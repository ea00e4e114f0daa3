"""A mailbox on an IMAP server, which sends through the SMTP server beside it.

A mail's id is its folder's key, that folder's UIDVALIDITY and its UID. So an id never comes to
mean another mail, even if the folder is made anew.
"""

import asyncio
import imaplib
import logging
import re
from collections.abc import Callable
from functools import partial

from imap_tools.errors import MailboxFolderSelectError
from imap_tools.utils import encode_folder, quote

from integrations.accounts.account import Account
from integrations.failures import Failure, Unconfirmed
from integrations.mail.headers import read_envelope
from integrations.mail.imap_connection import Connection, Result, connected
from integrations.mail.imap_folders import Folders, key_of
from integrations.mail.imap_search import ENVELOPE, WHOLE, Fetched, command, fetch, newest, search
from integrations.mail.mailbox import Found, Listed, NoSuchMail, Query, Stored
from integrations.mail.message import Delivery, Mail, message_id, parse_address
from integrations.mail.servers import linked_server
from integrations.mail.smtp import SmtpServer
from integrations.wording import Text

log = logging.getLogger(__name__)

_ID = re.compile(r"([0-9a-f]{6})-([0-9]{1,10})-([1-9][0-9]{0,8}|[1-3][0-9]{9})")
_MAX_FOLDERS = 30
_MAX_TRASHED_SINCE = 1000

_UNCONFIRMED = Text(
    "The mail server went silent while it was moving the mail.",
    "메일을 옮기는 도중에 메일 서버의 응답이 끊겼습니다.",
)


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

    async def check(self) -> None:
        await self._do(Folders)
        await self._smtp.sign_in()

    async def search(self, query: Query) -> Found:
        return await self._do(partial(_search, query))

    async def read(self, message_id: str) -> Stored:
        return await self._do(partial(_read, message_id))

    async def send(self, mail: Mail) -> Delivery:
        source = await asyncio.to_thread(mail.as_bytes, self._sender)
        delivery = await self._smtp.send(source, mail.recipients)
        try:
            async with asyncio.timeout(self._seconds / 3):
                await self._do(partial(_file_copy, mail, message_id(mail.id, self._sender), source))
        except (Failure, TimeoutError):  # it has gone, so this mustn't look like a failure
            log.warning("No copy was put in Sent at %s", self._imap.host)
            return Delivery(delivered=True, refused=delivery.refused, copied=False)
        return delivery

    async def was_sent(self, mail_id: str) -> bool:
        wanted = message_id(mail_id, self._sender)
        return await self._do(lambda imap: _in_sent(imap, Folders(imap), wanted))

    async def bookmark(self, message_id: str) -> str:
        return await self._do(partial(_bookmark, message_id))

    async def trash(self, message_id: str, bookmark: str) -> None:
        await self._do(partial(_trash, message_id, bookmark))

    async def restore(self, message_id: str, bookmark: str) -> None:
        await self._do(partial(_restore, message_id, bookmark))

    async def _do(self, work: Callable[[Connection], Result]) -> Result:
        return await connected(self._imap, self._seconds, work)


def _search(query: Query, imap: Connection) -> Found:
    folders, listed, seen = Folders(imap), [], set[str]()
    names = folders.to_search(query.folder)
    skipped = len(names) > _MAX_FOLDERS
    for name in names[:_MAX_FOLDERS]:
        try:
            prefix, kind = f"{key_of(name)}-{_open(imap, name)}", folders.kind_of(name)
        except MailboxFolderSelectError:  # a shared folder may be listed, and yet be closed to us
            if name == names[0]:
                raise
            skipped = True
            continue
        # Where folders are labels, one mail is in several.
        mails = [mail for mail in newest(imap, query) if mail.fingerprint not in seen]
        seen |= {mail.fingerprint for mail in mails}
        for mail in mails:
            envelope = read_envelope(mail.content)
            listed.append(Listed(f"{prefix}-{mail.uid}", kind, mail.date, mail.unread, envelope))
    return Found.newest(listed, query.limit, more=skipped)


def _read(mail_id: str, imap: Connection) -> Stored:
    folders = Folders(imap)
    mail = _get(imap, folders, mail_id, WHOLE)
    return Stored(folders.kind_of(_folder_of(folders, mail_id)), mail.date, mail.content)


def _file_copy(mail: Mail, header: str, source: bytes, imap: Connection) -> None:
    folders = Folders(imap)
    if not _in_sent(imap, folders, header):  # some services file one themselves
        imap.append(source, folders.made("sent"), mail.date, [r"\Seen"])


def _in_sent(imap: Connection, folders: Folders, header: str) -> bool:
    for name in folders.to_search("sent"):
        _open(imap, name)
        return bool(search(imap, f"HEADER Message-ID {quote(header)!s}"))
    return False


def _bookmark(mail_id: str, imap: Connection) -> str:
    """The lowest UID that it can get in the trash, and how to know it there."""
    folders = Folders(imap)
    mail = _get(imap, folders, mail_id, ENVELOPE)
    trash = folders.with_role("trash")
    lowest = imap.folder.status(trash, ["UIDNEXT"]).get("UIDNEXT", 1) if trash else 1
    return f"{lowest}-{mail.fingerprint}"


def _trash(mail_id: str, bookmark: str, imap: Connection) -> None:
    folders = Folders(imap)
    trash = folders.made("trash")
    try:
        mail = _get(imap, folders, mail_id, None, to_change=True)
    except NoSuchMail:
        if _trashed(imap, trash, bookmark) is None:
            raise
    else:
        _move(imap, mail.uid, trash)


def _restore(mail_id: str, bookmark: str, imap: Connection) -> None:
    folders = Folders(imap)
    home = _folder_of(folders, mail_id)
    if (uid := _trashed(imap, folders.made("trash"), bookmark)) is not None:
        return _move(imap, uid, home)
    _open(imap, home)
    if _among(imap, sorted(search(imap, "UNDELETED"), reverse=True), bookmark) is None:
        raise NoSuchMail  # it isn't back already, so the trash was emptied
    return None


def _trashed(imap: Connection, trash: str, bookmark: str) -> int | None:
    lowest = int(bookmark.partition("-")[0])
    _open(imap, trash, to_change=True)
    # `n:*` always matches the last mail, even if that is below n.
    uids = sorted(uid for uid in search(imap, f"UNDELETED UID {lowest}:*") if uid >= lowest)
    return _among(imap, uids, bookmark)


def _among(imap: Connection, uids: list[int], bookmark: str) -> int | None:
    mails = fetch(imap, uids[:_MAX_TRASHED_SINCE], ENVELOPE)
    return next((mail.uid for mail in mails if bookmark.endswith(mail.fingerprint)), None)


def _move(imap: Connection, uid: int, destination: str) -> None:
    """Not the library's `move`: without MOVE, that expunges every mail marked as deleted."""
    folder = encode_folder(destination).decode()
    try:
        if imap.can("MOVE"):
            command(imap, "MOVE", str(uid), folder)
            return
        command(imap, "COPY", str(uid), folder)
        command(imap, "STORE", str(uid), "+FLAGS.SILENT", r"(\Deleted)")
        if imap.can("UIDPLUS"):
            command(imap, "EXPUNGE", str(uid))
    except (OSError, imaplib.IMAP4.abort) as error:
        raise Unconfirmed(_UNCONFIRMED) from error


def _folder_of(folders: Folders, mail_id: str) -> str:
    if not _ID.fullmatch(mail_id):
        raise NoSuchMail
    return folders.named(mail_id.partition("-")[0])


def _get(
    imap: Connection, folders: Folders, mail_id: str, section: str | None, to_change: bool = False
) -> Fetched:
    """It leaves the mail's folder open."""
    validity = _open(imap, _folder_of(folders, mail_id), to_change)
    _, wanted_validity, uid = mail_id.split("-")
    for mail in fetch(imap, [int(uid)] if validity == wanted_validity else [], section):
        if mail.uid == int(uid) and not mail.deleted:
            return mail
    raise NoSuchMail


def _open(imap: Connection, name: str, to_change: bool = False) -> str:
    """Give the folder's UIDVALIDITY."""
    imap.folder.set(name, readonly=not to_change)
    return str(int(imap.client.response("UIDVALIDITY")[1][-1] or 0))
