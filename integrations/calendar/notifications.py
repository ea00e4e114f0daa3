"""The mail that a calendar without invitations of its own owes to people."""

from typing import Literal

from pydantic import BaseModel

from integrations.wording import Text

News = Literal["invited", "changed", "cancelled", "accepted", "tentative", "declined"]


class Notification(BaseModel, frozen=True):
    id: str
    news: News
    to: list[str]
    method: Literal["REQUEST", "CANCEL", "REPLY"]
    calendar: str
    """The iTIP message. The rest is for the mail's own words."""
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
