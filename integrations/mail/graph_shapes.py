"""Graph's answers about mail."""

from dataclasses import replace

from pydantic import AwareDatetime, Field

from integrations.accounts.shape import Shape
from integrations.mail.headers import details_from_headers
from integrations.mail.mailbox import READ, STAR, Contact, Envelope, Folder, Listed
from integrations.mail.quotes import snippet_of
from integrations.store.database import derive_id


class Item(Shape):
    """Anything with an id."""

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


class _Named(Shape):
    name: str = ""
    value: str = ""


class _Flag(Shape):
    flag_status: str = ""


class Message(Item):
    """A mail, as far as it was asked for."""

    received_date_time: AwareDatetime
    parent_folder_id: str
    internet_message_id: str = ""
    conversation_id: str = ""
    is_read: bool = False
    subject: str = ""
    sender: _Recipient = Field(_Recipient(), alias="from")
    to_recipients: tuple[_Recipient, ...] = ()
    cc_recipients: tuple[_Recipient, ...] = ()
    flag: _Flag = _Flag()
    categories: tuple[str, ...] = ()
    body_preview: str = ""
    has_attachments: bool = False
    web_link: str = ""
    internet_message_headers: tuple[_Named, ...] = ()

    def has(self, flag: str) -> bool:
        if flag in (READ, STAR):
            return self.is_read if flag == READ else self.flag.flag_status == "flagged"
        return flag.casefold() in map(str.casefold, self.categories)

    def listed(self, folder: Folder, attachments: list[str]) -> Listed:
        to, cc = ([r.contact for r in each] for each in (self.to_recipients, self.cc_recipients))
        envelope = Envelope(self.subject, self.sender.contact, to, cc)
        marks = details_from_headers(
            (each.name, each.value) for each in self.internet_message_headers
        )
        snippet = snippet_of(self.body_preview.replace("\r", ""))
        thread = derive_id(self.conversation_id or self.id)[:12]  # Graph's own is 80 characters
        details = replace(
            marks, snippet=snippet, thread=thread, attachments=attachments, link=self.web_link
        )
        return Listed(self.id, folder, self.received_date_time, not self.is_read, envelope, details)


class Page(Shape):
    """Some of a list of mails."""

    value: list[Message]
    next_link: str = Field("", alias="@odata.nextLink")


class _Change(Shape):
    subject: str = ""
    sender: _Recipient | None = Field(None, alias="from")


class Changes(Shape):
    """Some of a folder's changes. A removal, or a change of flags, names no sender."""

    value: list[_Change]
    next_link: str = Field("", alias="@odata.nextLink")
    delta_link: str = Field("", alias="@odata.deltaLink")

    @property
    def envelopes(self) -> list[Envelope]:
        return [Envelope(e.subject, e.sender.contact, [], []) for e in self.value if e.sender]


class Attachments(Shape):
    """The names of a mail's files."""

    value: list[_Named]


class User(Shape):
    """The mailbox's owner."""

    display_name: str = ""
    proxy_addresses: tuple[str, ...] = ()
