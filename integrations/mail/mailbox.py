"""The interface of every mailbox, and the values that it takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Protocol

from integrations.failures import BadInput
from integrations.mail.message import Delivery, Mail
from integrations.wording import Text

Folder = Literal["inbox", "sent", "trash", "other"]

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
    folder: Literal["inbox", "sent", "all"] = "all"
    """`all` leaves out the trash, junk and drafts."""
    limit: int = 20

    def spans(self, date: datetime) -> bool:
        return (not self.since or self.since <= date) and (not self.before or date < self.before)


@dataclass(frozen=True)
class Listed:
    """One mail in a search's results."""

    id: str
    folder: Folder
    date: datetime
    """When it arrived."""
    unread: bool
    envelope: Envelope


@dataclass(frozen=True)
class Found:
    """A search's results."""

    messages: list[Listed]
    """The newest first."""
    more: bool
    """Further mail may match."""

    @classmethod
    def newest(cls, messages: list[Listed], limit: int, more: bool = False) -> "Found":
        ordered = sorted(messages, key=lambda each: each.date, reverse=True)
        return cls(ordered[:limit], more or len(ordered) > limit)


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

    async def search(self, query: Query) -> Found:
        """It fetches no bodies."""

    async def read(self, message_id: str) -> Stored:
        """Unread mail stays unread."""

    async def send(self, mail: Mail) -> Delivery:
        """Send once, and keep a copy in Sent. Raise `Unconfirmed` if the mail may have gone."""

    async def was_sent(self, mail_id: str) -> bool:
        """True if the `Mail` with this id is known to have gone. False proves nothing."""

    async def bookmark(self, message_id: str) -> str:
        """What it takes to find the mail in the trash, and to put it back."""

    async def trash(self, message_id: str, bookmark: str) -> None:
        """Doing it twice acts once."""

    async def restore(self, message_id: str, bookmark: str) -> None:
        """Doing it twice acts once."""
