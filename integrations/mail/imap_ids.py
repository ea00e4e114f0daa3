"""Names mail on an IMAP server, and finds it again by that name.

A mail's id is its folder's key, that folder's UIDVALIDITY and its UID. So an id never comes to
mean another mail, even if the folder is made anew.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress

from integrations.mail.headers import read_envelope
from integrations.mail.imap_connection import Connection
from integrations.mail.imap_folders import Folders
from integrations.mail.imap_search import Fetched, fetch
from integrations.mail.mailbox import Folder, Listed, NoSuchMail

_ID = re.compile(r"([0-9a-f]{6})-([0-9]{1,10})-([1-9][0-9]{0,8}|[1-3][0-9]{9})")


def open_folder(imap: Connection, name: str, to_change: bool = False) -> str:
    """Give the folder's UIDVALIDITY."""
    imap.folder.set(name, readonly=not to_change)
    return str(int(imap.client.response("UIDVALIDITY")[1][-1] or 0))


def by_folder(folders: Folders, ids: Iterable[str]) -> dict[str, list[str]]:
    """The ids by their folder's name, less those that name none."""
    grouped = defaultdict(list)
    for each in filter(_ID.fullmatch, ids):
        with suppress(NoSuchMail):
            grouped[folders.named(each.partition("-")[0])].append(each)
    return grouped


def find(
    imap: Connection,
    folders: Folders,
    ids: Iterable[str],
    section: str | None,
    to_change: bool = False,
) -> Iterator[tuple[str, dict[str, Fetched]]]:
    """Each folder's name with its mails by id, while that folder is open."""
    for name, some in by_folder(folders, ids).items():
        validity = open_folder(imap, name, to_change)
        uids = {uid_of(each): each for each in some if each.split("-")[1] == validity}
        mails = fetch(imap, list(uids), section)
        yield (
            name,
            {uids[mail.uid]: mail for mail in mails if mail.uid in uids and not mail.deleted},
        )


def uid_of(mail_id: str) -> int:
    return int(mail_id.rpartition("-")[2])


def listed(mail_id: str, folder: Folder, mail: Fetched) -> Listed:
    return Listed(mail_id, folder, mail.date, mail.unread, read_envelope(mail.content))
