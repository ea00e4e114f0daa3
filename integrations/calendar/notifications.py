"""The mail that Nodbot sends for a calendar that sends no invitations itself."""

from typing import Literal

from pydantic import BaseModel

from integrations.wording import Text

News = Literal["invited", "changed", "cancelled", "accepted", "tentative", "declined"]


class Notification(BaseModel, frozen=True):
    """One mail about an event: an invitation, a change, a cancellation or an answer."""

    id: str
    news: News
    to: list[str]
    method: Literal["REQUEST", "CANCEL", "REPLY"]
    calendar: str
    """The iTIP message, unless the server sends that. The rest is for the mail's own words."""
    title: str
    start: str
    repeats: bool
    details: list[str]


class NotificationResult(BaseModel, frozen=True):
    """How it went for these recipients."""

    letter: str
    to: list[str]
    outcome: Literal["sent", "saved", "refused", "failed", "unconfirmed"]
    reason: Text | None = None
