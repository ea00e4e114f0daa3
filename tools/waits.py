"""What an approved call can wait for. `bot.approvals.follow_ups` does the waiting."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from pydantic import AwareDatetime, BaseModel

from integrations.failures import Failure
from integrations.json_data import Json
from integrations.wording import Text

WAIT = "wait"
"""The key under which a tool's result holds a `Wait`, if the tool has more to do."""


class MailFilter(BaseModel, frozen=True):
    """Which new mail is worth a look: any whose sender or subject holds one of these, or all."""

    words: Sequence[str] = ()

    def admits(self, sender: str, subject: str) -> bool:
        text = f"{sender}\n{subject}".casefold()
        return not self.words or any(word.casefold() in text for word in self.words)


class Wait(BaseModel, frozen=True):
    """Where a follow-up stands. Its tool runs again, with this as `ctx.wait`, once it is `due`."""

    until: AwareDatetime
    about: str
    """What it waits for, in the card's words."""
    mail: MailFilter | None = None
    """New mail that passes this filter runs the tool's `check` before `until`."""
    progress: Json = {}
    """What the tool has done so far. It is empty until it has done something."""
    changeable: Sequence[str] = ()
    """The parameters that can still be edited, once there is progress."""
    punctual: bool = False
    """What it does at `until` needs another approval if it is over an hour late."""
    due: bool = False
    repeatable: bool = False
    """What is due acts once, even if a crash runs it again."""

    def now_due(self, *, repeatable: bool = False, **found: object) -> "Wait":
        changes = {"due": True, "repeatable": repeatable, "progress": self.progress | found}
        return self.model_copy(update=changes)


class Dropped(Failure):
    """Ends a follow-up without running it. `private` is for its owner alone, not for its card."""

    def __init__(self, reason: Text, private: Text | None = None) -> None:
        super().__init__(reason)
        self.private = private


@dataclass(frozen=True)
class Pending:
    """One of the asker's actions that waits, for approval or for its trigger."""

    id: str
    title: str
    details: str
    waits_for: str | None
    """None while it needs approval."""


class FollowUps(Protocol):
    """The asker's pending actions: cards, follow-ups and watches."""

    async def pending(self) -> list[Pending]: ...

    async def cancel(self, action_id: str) -> bool:
        """Return False if it no longer waits."""

    async def start_turn(self, key: str, instruction: str, outside: str) -> None:
        """Have the model follow the asker's instruction about outside text, once for a key."""
