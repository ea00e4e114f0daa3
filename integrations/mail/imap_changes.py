"""Moves and flags mail on an IMAP server. Each gives the ids that it couldn't change."""

import imaplib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from imap_tools.utils import encode_folder

from integrations.failures import Unconfirmed
from integrations.mail.imap_connection import Connection
from integrations.mail.imap_folders import Folders, Role
from integrations.mail.imap_ids import by_folder, find, listed, open_folder
from integrations.mail.imap_search import ENVELOPE, command, fetch, keyword, listing, search
from integrations.mail.mailbox import Bookmarked, Destination
from integrations.wording import Text

_DESTINATIONS: tuple[Destination, ...] = ("trash", "archive")
_MAX_MOVED_SINCE = 1000
_UNCONFIRMED = Text(
    "The mail server went silent while it was changing the mail.",
    "메일을 바꾸는 도중에 메일 서버의 응답이 끊겼습니다.",
)


def bookmarks(ids: Sequence[str], flag: str | None, imap: Connection) -> list[Bookmarked]:
    """Each holds the next UIDs of the trash and the archive, and the mail's fingerprint."""
    folders = Folders(imap)
    lowest = "-".join(_next_uid(imap, folders, role) for role in _DESTINATIONS)
    return [
        Bookmarked(
            listed(mail_id, folders.kind_of(name), mail),
            f"{lowest}-{mail.fingerprint}",
            keyword(flag or "").lower() in mail.flags,
        )
        for name, mails in find(imap, folders, ids, ENVELOPE)
        for mail_id, mail in mails.items()
    ]


def move(marks: Mapping[str, str], to: Destination, imap: Connection) -> list[str]:
    folders, left = Folders(imap), dict(marks)
    destination = folders.made(to)
    for _, mails in find(imap, folders, marks, None, to_change=True):
        _move(imap, [mail.uid for mail in mails.values()], destination)
        left = {each: mark for each, mark in left.items() if each not in mails}
    moved = _moved(imap, destination, to, left) if left else {}
    return [each for each in left if each not in moved]


def move_back(marks: Mapping[str, str], to: Destination, imap: Connection) -> list[str]:
    folders, back = Folders(imap), set[str]()
    for home, ids in by_folder(folders, marks).items():
        moved = _moved(imap, folders.made(to), to, {each: marks[each] for each in ids})
        _move(imap, list(moved.values()), home)
        back |= set(moved)
        if rest := {each: marks[each] for each in ids if each not in moved}:
            open_folder(imap, home)
            back |= set(_among(imap, sorted(search(imap, "UNDELETED"), reverse=True), rest))
    return [each for each in marks if each not in back]


def set_flag(ids: Sequence[str], flag: str, on: bool, imap: Connection) -> list[str]:
    """Set or clear a flag. A server accepts any label, but keeps only its PERMANENTFLAGS."""
    changed, word = set[str](), keyword(flag)
    operation = "+FLAGS.SILENT" if on else "-FLAGS.SILENT"
    for _, mails in find(imap, Folders(imap), ids, None, to_change=True):
        uids = {mail.uid: each for each, mail in mails.items()}
        kept = b" ".join(filter(None, imap.client.response("PERMANENTFLAGS")[1])).lower()
        if uids and (not kept or rb"\*" in kept or word.lower().encode() in kept):
            with _unconfirmed():
                command(imap, "STORE", listing(uids), operation, f"({word})")
            changed |= set(mails)
    return [each for each in ids if each not in changed]


def _next_uid(imap: Connection, folders: Folders, role: Role) -> str:
    name = folders.with_role(role)
    # At Gmail, archived mail keeps the UID that it has always had in All Mail.
    if name is None or (role == "archive" and imap.can("X-GM-EXT-1")):
        return "1"
    return str(imap.folder.status(name, ["UIDNEXT"]).get("UIDNEXT", 1))


def _moved(
    imap: Connection, name: str, to: Destination, marks: Mapping[str, str]
) -> dict[str, int]:
    """The UIDs of those that are in the folder, which it leaves open."""
    lowest = min(int(mark.split("-")[_DESTINATIONS.index(to)]) for mark in marks.values())
    open_folder(imap, name, to_change=True)
    # `n:*` always matches the last mail, even if that is below n.
    uids = sorted(uid for uid in search(imap, f"UNDELETED UID {lowest}:*") if uid >= lowest)
    return _among(imap, uids if lowest > 1 else uids[::-1], marks)


def _among(imap: Connection, uids: list[int], marks: Mapping[str, str]) -> dict[str, int]:
    alike = defaultdict(list)
    for mail in fetch(imap, uids[:_MAX_MOVED_SINCE], ENVELOPE):
        alike[mail.fingerprint].append(mail.uid)
    fingerprints = {each: mark.rpartition("-")[2] for each, mark in marks.items()}
    return {each: alike[mark].pop(0) for each, mark in fingerprints.items() if alike[mark]}


def _move(imap: Connection, uids: Sequence[int], destination: str) -> None:
    """Move mails. Without MOVE, the library's `move` would expunge all marked as deleted."""
    folder, these = encode_folder(destination).decode(), listing(uids)
    if not uids:
        return
    with _unconfirmed():
        if imap.can("MOVE"):
            command(imap, "MOVE", these, folder)
            return
        command(imap, "COPY", these, folder)
        command(imap, "STORE", these, "+FLAGS.SILENT", r"(\Deleted)")
        if imap.can("UIDPLUS"):
            command(imap, "EXPUNGE", these)


@contextmanager
def _unconfirmed() -> Iterator[None]:
    try:
        yield
    except (OSError, imaplib.IMAP4.abort) as error:
        raise Unconfirmed(_UNCONFIRMED) from error
