"""How a tool call stands: its state, and its result or its error."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self

from integrations.json_data import Json

_ASKED = "The asker has a button for each reading. Leave it to them."


class State(StrEnum):
    """The state of a tool call. A read that needs no card is only ever done or failed."""

    PENDING = "pending"
    """Its card waits for approval."""
    APPROVED = "approved"
    WAITING = "waiting"
    """It is approved, and waits for its time or for mail."""
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    UNKNOWN = "unknown"
    """It may or may not have happened."""
    DENIED = "denied"
    EXPIRED = "expired"
    SUPERSEDED = "superseded"
    """An edit or a correction took its place."""
    WITHDRAWN = "withdrawn"
    """The message that asked for it was edited or deleted."""
    SKIPPED = "skipped"
    """A call that had to succeed first did not."""
    UNDONE = "undone"
    CANCELLED = "cancelled"
    """Its owner stopped it while it waited."""
    DROPPED = "dropped"
    """It lost its reason while it waited."""


OPEN = (State.PENDING, State.WAITING)
"""The states in which its asker can change or stop it."""
UNSTARTED = (State.PENDING, State.APPROVED)
UNSETTLED = (*UNSTARTED, State.RUNNING)
ENDED_EARLY = (State.CANCELLED, State.DROPPED, State.DENIED, State.EXPIRED, State.WITHDRAWN)
_WITH_AN_ERROR = (State.FAILED, State.UNKNOWN, State.SKIPPED)


@dataclass(frozen=True)
class Outcome:
    """One tool call, and what has come of it so far."""

    tool: str
    arguments: Json
    status: State
    result: Any = None
    """What the tool gave, as JSON."""
    error: str = ""
    """Why it failed, was skipped or is unknown, in the asker's language."""
    bad_input: bool = False
    """The arguments are to blame, and `error` says how to mend them."""
    asked: bool = False
    """The asker has been given buttons with which to settle the arguments."""
    quotes_outsider: bool = False
    """`error` holds outside text."""
    ms: int = 0
    gated: bool = False
    """It needs or needed approval."""
    edits: Json | None = None
    """The arguments that the person changed on the card, with their new values."""

    @property
    def untrusted(self) -> bool:
        """The tool says that this result holds outside text."""
        return self.quotes_outsider or (
            isinstance(self.result, dict) and "untrusted" in self.result
        )

    @property
    def note(self) -> str:
        """What it has to tell a person, if anything."""
        given = self.result if isinstance(self.result, dict) else {}
        return self.error or str(given.get("error") or given.get("note") or "")

    def result_as_json(self) -> Any:
        """The result, or the error in its place, as it is stored and printed."""
        if not self.error:
            return self.result
        flags = {"bad_input": self.bad_input, "asked": self.asked and _ASKED}
        flags["untrusted"] = self.quotes_outsider
        return {"error": self.error} | {name: flag for name, flag in flags.items() if flag}

    def to_json(self) -> Json:
        call = {"tool": self.tool, "arguments": self.arguments, "status": self.status.value}
        edits = {"edits": self.edits} if self.edits else {}
        return call | {"result": self.result_as_json(), "ms": self.ms} | edits

    @classmethod
    def from_json(cls, stored: Json) -> Self:
        status, result = State(stored["status"]), stored["result"]
        failure = result if status in _WITH_AN_ERROR and "error" in (result or ()) else {}
        return cls(
            stored["tool"],
            stored["arguments"],
            status,
            result=None if failure else result,
            error=failure.get("error", ""),
            bad_input="bad_input" in failure,
            asked="asked" in failure,
            quotes_outsider="untrusted" in failure,
            ms=stored["ms"],
            edits=stored.get("edits"),
        )
