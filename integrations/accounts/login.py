"""The credentials of a linked account. They are stored encrypted, and never shown."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

Kind = Literal["google", "microsoft", "caldav", "imap"]
Purpose = Literal["calendar", "mail"]

NAMES: dict[Kind, str] = {
    "google": "Google",
    "microsoft": "Microsoft",
    "caldav": "CalDAV",
    "imap": "IMAP",
}
_PURPOSES: dict[Kind, tuple[Purpose, ...]] = {
    "google": ("calendar", "mail"),
    "microsoft": ("calendar", "mail"),
    "caldav": ("calendar",),
    "imap": ("mail",),
}


class Tokens(BaseModel, frozen=True):
    """An OAuth access token, and the refresh token that renews it."""

    access: str = Field(repr=False)
    refresh: str = Field(repr=False)
    expires_at: datetime
    scopes: tuple[str, ...] | None = None
    """Those granted, each without its address and in lower case. None if the service didn't say."""

    def allow(self, scope: str) -> bool:
        return self.scopes is None or scope.lower() in self.scopes


class Login(BaseModel, frozen=True, hide_input_in_errors=True):
    """The address and the credentials of one linked account."""

    kind: Kind
    address: str
    """The person's email address there. It may be empty for CalDAV."""
    url: str = ""
    """A CalDAV server or calendar, or `imaps://`, `imap+starttls://` or `imap://host:port`."""
    smtp_url: str = ""
    """Beside IMAP: `smtps://`, `smtp+starttls://` or `smtp://host:port`."""
    username: str = ""
    password: str = Field(default="", repr=False)
    tokens: Tokens | None = None
    lacks: tuple[Purpose, ...] = ()
    """What wasn't granted, or isn't part of the account."""

    @property
    def purposes(self) -> list[Purpose]:
        return [each for each in _PURPOSES[self.kind] if each not in self.lacks]
