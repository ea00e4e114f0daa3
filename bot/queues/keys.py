"""Outbox keys. Each derives from its cause, so work that is done again posts nothing twice."""

from enum import StrEnum

from sqlalchemy import ColumnElement, func

from integrations.store.database import derive_id
from integrations.store.tables import outbox


class Topic(StrEnum):
    """What an outbox row shows, which is the first part of its key."""

    REPLY = "reply"
    CARD = "card"
    CARD_POINTER = "pointer"
    CHOICES = "offer"
    SHARED_REPLY = "shared"
    COMMAND_ANSWER = "answer"
    REDRAWN = "redrawn"
    HOME = "home"
    FILE = "file"
    EXPORT = "export"
    UNREAD_FILES = "files"
    REMINDER = "reminder"
    REMINDER_STOPPED = "stopped"
    TASK_PAUSED = "paused"
    POST = "post"
    SURVEY = "survey"
    SURVEY_REPORT = "report"
    TOLD = "told"
    WELCOME = "welcome"
    NUDGE = "nudge"
    ZONE_QUESTION = "zone"
    ZONE_CHANGED = "move"
    ACCOUNT_LINKED = "linked"
    CAP_WARNING = "cap"
    DMS_CLOSED = "closed"
    REFUSAL = "refusal"
    GIVEN_UP = "aside"

    def key(self, *cause: object) -> str:
        return "/".join(map(str, (self, *cause)))

    def owns(self, key: str) -> bool:
        return key.startswith(f"{self}/")

    @property
    def rows(self) -> ColumnElement[bool]:
        return outbox.c.key.startswith(f"{self}/")


ACTION_OF_CARD = func.substr(outbox.c.key, len(Topic.CARD.key("")) + 1, len(derive_id()))
"""The id of the action that an outbox row shows, if it is a card."""
