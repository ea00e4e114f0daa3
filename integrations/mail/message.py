"""Builds an outgoing mail, and parses addresses."""

import mimetypes
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from email import policy
from email.errors import MessageError
from email.header import Header
from email.headerregistry import Address
from email.message import EmailMessage
from pathlib import PurePath
from typing import Literal

from integrations.failures import BadInput
from integrations.wording import Text

_NOT_AN_ADDRESS = Text(
    "“{text}” is not one email address. Give it in full, like name@example.com.",
    "“{text}”은(는) 올바른 이메일 주소가 아닙니다. name@example.com 형식으로 알려 주세요.",
)
# Seven-bit output passes through every server.
_POLICY = policy.SMTP.clone(cte_type="7bit")


@dataclass(frozen=True)
class Invitation:
    """An iTIP message."""

    method: Literal["REQUEST", "CANCEL", "REPLY"]
    calendar: str


@dataclass(frozen=True)
class Attachment:
    """A file in a mail."""

    name: str
    """A picture inside a mail may have none."""
    content: bytes = field(repr=False)
    kind: str = ""
    """Its media type. Without one, the name decides."""


@dataclass(frozen=True)
class Mail:
    """A mail to be sent."""

    id: str
    to: list[str]
    cc: list[str]
    subject: str
    body: str
    date: datetime
    reply_to: str | None = None
    invitation: Invitation | None = None
    attachments: Sequence[Attachment] = ()
    references: Sequence[str] = ()
    """A reply's ancestors, by Message-ID. The last is the mail that it answers."""
    thread: str = ""
    author: str = ""
    """The name to show beside the sender's address, if that is the `reply_to` address."""
    bcc: Sequence[str] = ()

    @property
    def recipients(self) -> list[str]:
        return list(dict.fromkeys([*self.to, *self.cc, *self.bcc]))

    def with_bcc(self, source: bytes) -> bytes:
        """Add the Bcc header, for the sender's copy or a service that takes it out itself."""
        names = ",\r\n ".join(self.bcc)
        return f"Bcc: {names}\r\n".encode() + source if names else source

    def as_bytes(self, sender: Address) -> bytes:
        """Encoding large files takes a while, so call it in a thread."""
        own = (self.reply_to or "").lower() == sender.addr_spec.lower()
        message = EmailMessage(_POLICY)
        message.set_raw("Message-ID", message_id(self.id, sender))
        message["Date"] = self.date
        named = own and self.author and "=?" not in self.author
        message["From"] = Address(self.author, sender.username, sender.domain) if named else sender
        message["To"] = self.to
        if self.cc:
            message["Cc"] = self.cc
        if self.reply_to and not own:
            message["Reply-To"] = self.reply_to
        if self.references:
            message.set_raw("In-Reply-To", self.references[-1])
            message.set_raw("References", "\n ".join(self.references))
        # Assigning it would decode any `=?…?=` that it holds, line breaks included.
        charset = "utf-8" if "=?" in self.subject else None
        message.set_raw("Subject", Header(self.subject, charset, 76, "Subject").encode())
        message.set_content(self.body)
        if self.invitation:
            method = {"method": self.invitation.method}
            message.add_alternative(self.invitation.calendar, subtype="calendar", params=method)
        for attachment in self.attachments:
            _attach(message, attachment)
        # Folding a long Message-ID again would encode it, and break the thread.
        return message.as_bytes(policy=_POLICY.clone(refold_source="none"))


@dataclass(frozen=True)
class Delivery:
    """How sending a mail went."""

    delivered: bool
    refused: list[str] = field(default_factory=list)
    copied: bool = True
    """Sent holds a copy."""


def message_id(mail_id: str, sender: Address) -> str:
    return f"<{mail_id}@{sender.domain}>"


def media_type(attachment: Attachment) -> str:
    """The type to send a file as. Attached mail is octet-stream, since base64 forbids its own."""
    guessed, packed = mimetypes.guess_type(f"file{PurePath(attachment.name).suffix}")
    kind = attachment.kind or (not packed and guessed) or ""
    plain = re.fullmatch(r"(?!message/|multipart/)[\w.+-]+/[\w.+-]+", kind, re.ASCII)
    return kind if plain else "application/octet-stream"


def _attach(message: EmailMessage, attachment: Attachment) -> None:
    main, _, sub = media_type(attachment).partition("/")
    # As in a subject, `=?…?=` would be decoded.
    name = " ".join(attachment.name.split()).replace("=?", "=_")
    message.add_attachment(attachment.content, maintype=main, subtype=sub, filename=name or None)


def parse_address(text: str) -> Address:
    """Read `name@example.com` or `Name <name@example.com>`."""
    try:
        # A name may hold a comma or a colon that nobody has quoted.
        named = re.fullmatch(r'([^"<>@]*[,;:()\[\].][^"<>@]*?)\s*(<[^<>]+>)', text.strip())
        quoted = f'"{named[1]}" {named[2]}' if named else text.strip().removeprefix("mailto:")
        header = policy.default.header_factory("To", quoted)
        (address,) = header.addresses
        # In ASCII, a look-alike domain can't pass for a familiar one on a card.
        domain = address.domain.encode("idna").decode().lower()
        if header.defects or not address.username.isascii():
            raise ValueError(text)
        if not re.fullmatch(r"[a-z0-9-]+(\.[a-z0-9-]+)+|localhost", domain):
            raise ValueError(text)
        return Address(address.display_name, address.username, domain)
    except (ValueError, IndexError, AttributeError, MessageError) as error:
        raise BadInput(_NOT_AN_ADDRESS.format(text=text[:100])) from error
