"""The interface of every mailbox, and the values that it takes and gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Protocol

from integrations.failures import BadInput
from integrations.mail.message import Delivery, Mail
from integrations.wording import Text

Folder = Literal["inbox", "sent", "drafts", "trash", "other"]
Searched = Literal["inbox", "sent", "drafts", "all", "anywhere"]
Destination = Literal["archive", "trash"]

READ, STAR = "\\Seen", "\\Flagged"
"""Two flags that every mailbox has. Any other flag is the name of a label."""

MAX_ARRIVALS = 50
MAX_MAIL_BYTES = 50_000_000
"""The most bytes in a message that is read: 35 MB of files, once they are encoded."""

_NO_SUCH = Text(
    "There is no mail with that id. It may have been moved, so search for it again.",
    "해당 ID의 메일이 없습니다. 이동되었을 수 있으니 다시 검색해 주세요.",
)


class NoSuchMail(BadInput):
    """The mailbox has no mail with that id."""

    def __init__(self) -> None:
        super().__init__(_NO_SUCH)


@dataclass(frozen=True)
class Contact:
    """A name and an address from a header. Either may be empty."""

    name: str = ""
    address: str = ""

    def __str__(self) -> str:
        both = self.name and self.address
        return f"{self.name} <{self.address}>" if both else self.name or self.address


@dataclass(frozen=True)
class Envelope:
    """A mail's subject, sender and recipients."""

    subject: str
    sender: Contact
    to: list[Contact]
    cc: list[Contact]


@dataclass(frozen=True)
class Query:
    """A search, whose every part a mail must meet. Its words are never a service's operators."""

    words: Sequence[str] = ()
    sender: Sequence[str] = ()
    recipient: Sequence[str] = ()
    since: datetime | None = None
    before: datetime | None = None
    unread: bool | None = None
    folder: Searched = "all"
    """`all` leaves out the trash, junk and drafts, and `anywhere` only drafts."""
    limit: int = 20
    flags: Sequence[str] = ()

    def spans(self, date: datetime) -> bool:
        return (not self.since or self.since <= date) and (not self.before or date < self.before)


@dataclass(frozen=True)
class Details:
    """What it takes to sort a mail without opening it."""

    snippet: str = ""
    thread: str = ""
    attachments: Sequence[str] = ()
    bulk: bool = False
    """It went to a list, or a program sent it."""
    link: str = ""
    automatic: bool = False
    """A program wrote it in answer to another mail."""


@dataclass(frozen=True)
class Listed:
    """One mail in a search's results."""

    id: str
    folder: Folder
    date: datetime
    """When it arrived."""
    unread: bool
    envelope: Envelope
    details: Details = Details()


@dataclass(frozen=True)
class Bookmarked:
    """A mail that is about to be moved or flagged."""

    mail: Listed
    bookmark: str
    """What it takes to find the mail once it has moved, and to put it back."""
    flagged: bool
    """It has the flag that was asked about."""


@dataclass(frozen=True)
class Found:
    """A search's results."""

    messages: list[Listed]
    """The newest first."""
    more: bool
    """Further mail may match."""
    unlisted: int = 0
    """How many more matched, which the service wouldn't describe just now."""

    @classmethod
    def newest(cls, messages: list[Listed], limit: int, more: bool = False) -> "Found":
        ordered = sorted(messages, key=lambda each: each.date, reverse=True)
        return cls(ordered[:limit], more or len(ordered) > limit)


@dataclass(frozen=True)
class Arrivals:
    """What has come into the inbox since a cursor in a mailbox's change feed."""

    cursor: str
    envelopes: Sequence[Envelope] | None
    """None if that isn't known: the cursor was new, or has expired, or too much has come."""


@dataclass(frozen=True)
class Stored:
    """A whole mail, as its mailbox keeps it."""

    folder: Folder
    date: datetime
    source: bytes
    thread: str = ""
    """The service's own id for the conversation, where a reply must name it."""


class Mailbox(Protocol):
    """One person's mail, wherever it is kept."""

    linked: bool
    """It is their own account. Otherwise it is the built-in one."""
    delivers: bool
    """Otherwise what it sends is only saved."""

    @property
    def address(self) -> str:
        """What its mail is from."""

    async def sender_name(self) -> str:
        """The name that the service keeps beside that address, or "" if it keeps none."""

    async def check(self) -> None:
        """Sign in, and raise a `Failure` that says why if that can't be done."""

    async def aliases(self) -> set[str]:
        """The other addresses that the service knows as theirs, in lower case."""

    async def signature(self) -> str:
        """The one that the service keeps, as plain text, or "" if it gives none."""

    async def search(self, query: Query) -> Found:
        """Find mail, fetching no more of a body than its start."""

    async def thread(self, message_id: str) -> list[Listed]:
        """The mail's conversation in any order, without drafts, junk or the trash."""

    async def arrivals(self, cursor: str | None, now: datetime) -> Arrivals:
        """Read the change feed, in one request or connection when nothing has come."""

    async def read(self, message_id: str) -> Stored:
        """Fetch a whole mail, without marking it as read."""

    async def send(self, mail: Mail) -> Delivery:
        """Send once, and keep a copy in Sent. Raise `Unconfirmed` if the mail may have gone."""

    async def was_sent(self, mail_id: str) -> bool:
        """True if the `Mail` with this id is known to have gone. False proves nothing."""

    async def save_draft(self, mail: Mail) -> None: ...

    async def bookmarks(self, ids: Sequence[str], flag: str | None) -> list[Bookmarked]:
        """Bookmark those of the mails that exist, and say which of them have the flag."""

    # Each of these gives the ids that it couldn't change. Doing one twice acts once.

    async def move(self, bookmarks: Mapping[str, str], to: Destination) -> list[str]: ...

    async def move_back(self, bookmarks: Mapping[str, str], to: Destination) -> list[str]:
        """`to` is where they were moved."""

    async def flag(self, ids: Sequence[str], flag: str, *, on: bool) -> list[str]: ...
