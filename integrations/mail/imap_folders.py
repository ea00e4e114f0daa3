"""Finds an IMAP account's Sent, Trash and other special folders."""

from typing import Literal

from imap_tools import FolderInfo

from integrations.mail.imap_connection import Connection
from integrations.mail.mailbox import Folder, NoSuchMail, Searched
from integrations.store.database import derive_id

Role = Literal["sent", "trash", "drafts", "archive"]

# By its RFC 6154 mark. A server without those marks leaves only the usual names to go by.
_NAMES = {
    "sent": ("sent", "sentitems", "sentmessages", "sentmail", "보낸편지함", "보낸메일함"),
    "trash": ("trash", "deleteditems", "deletedmessages", "휴지통", "지운편지함"),
    "junk": ("junk", "spam", "junkemail", "junke-mail", "스팸편지함", "스팸메일함"),
    "drafts": ("drafts", "임시보관함"),
    "all": (),
    "archive": ("archive", "보관함"),
}


def key_of(name: str) -> str:
    """Stands for a folder in an id, where its name would be long and need quoting."""
    return derive_id(name)[:6]


class Folders:
    """An account's folders, as listed on one connection."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._listed = [
            each
            for each in connection.folder.list()
            if not _marks(each) & {"noselect", "nonexistent"} and each.name.upper() != "INBOX"
        ]
        self._roles = {role: name for role in _NAMES if (name := self._find(role))}
        if connection.can("X-GM-EXT-1") and "all" in self._roles:
            self._roles["archive"] = self._roles["all"]

    def named(self, key: str) -> str:
        for name in ("INBOX", *(each.name for each in self._listed)):
            if key_of(name) == key:
                return name
        raise NoSuchMail

    def kind_of(self, name: str) -> Folder:
        kinds: tuple[Folder, ...] = "trash", "sent", "drafts"
        special = (kind for kind in kinds if name == self._roles.get(kind))
        return "inbox" if name == "INBOX" else next(special, "other")

    def to_search(self, wanted: Searched) -> list[str]:
        """The likeliest first."""
        if wanted == "anywhere":
            return list(
                dict.fromkeys(["INBOX", *self._of("trash", "junk"), *self.to_search("all")])
            )
        if wanted != "all":
            return ["INBOX"] if wanted == "inbox" else self._of(wanted)
        # RFC 6154 lets the folder of all mail hold the trash and junk too. Gmail's doesn't.
        everything = self._of("all") if self._connection.can("X-GM-EXT-1") else []
        excluded = self._of("trash", "junk", "drafts", "all")
        others = everything or self._of("archive") + [
            each.name
            for each in self._listed
            if not any(each.name == n or each.name.startswith(n + each.delim) for n in excluded)
        ]
        return list(dict.fromkeys(["INBOX", *self._of("sent"), *others]))

    def with_role(self, role: Role) -> str | None:
        return self._roles.get(role)

    def made(self, role: Role) -> str:
        """The folder, which is created if the account has none."""
        if role not in self._roles:
            prefixes = {each.name[:6] for each in self._listed}
            prefix = prefixes.pop() if prefixes in ({"INBOX."}, {"INBOX/"}) else ""
            self._connection.folder.create(prefix + role.title())
            self._connection.folder.subscribe(prefix + role.title(), True)
            self._roles[role] = prefix + role.title()
        return self._roles[role]

    def _of(self, *roles: str) -> list[str]:
        return [self._roles[role] for role in roles if role in self._roles]

    def _find(self, role: str) -> str | None:
        marked = [each for each in self._listed if role in _marks(each)]
        called = [each for each in self._listed if _plain_name(each) in _NAMES[role]]
        return next((each.name for each in marked + called), None)


def _marks(folder: FolderInfo) -> set[str]:
    return {flag.lstrip("\\").lower() for flag in folder.flags}


def _plain_name(folder: FolderInfo) -> str:
    return folder.name.lower().removeprefix(f"inbox{folder.delim}").replace(" ", "")
