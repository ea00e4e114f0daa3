"""The action: a tool call that is stored before it acts, so that it runs as shown, and once.

pending -> approved -> running -> done (-> undone) | failed | unknown
   +-----> denied | expired | superseded | skipped | withdrawn

A follow-up passes from approved, or from running, to waiting, and from there to running again,
unless it is cancelled, dropped or superseded.

Where policy wants several approvals, each but the last leaves it pending.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Self

from bot.chat.places import Place
from bot.chat.views import Field
from bot.toolbox.outcome import UNSETTLED, Outcome, State
from integrations.json_data import Json
from integrations.store.database import derive_id
from tools.context import Person
from tools.registry import FOR_UNDO
from tools.waits import WAIT, Wait

_ENDINGS = (State.EXPIRED, State.SKIPPED, State.WITHDRAWN)
TRANSITIONS: Mapping[State, tuple[State, ...]] = {
    State.PENDING: (
        State.PENDING,
        State.APPROVED,
        State.DENIED,
        State.SUPERSEDED,
        State.CANCELLED,
        *_ENDINGS,
    ),
    # An approved action can still lapse while it waits for the one before it.
    State.APPROVED: (State.RUNNING, State.WAITING, *_ENDINGS),
    State.WAITING: (
        State.WAITING,
        State.RUNNING,
        State.SUPERSEDED,
        State.FAILED,
        State.CANCELLED,
        State.DROPPED,
    ),
    State.RUNNING: (State.WAITING, State.DONE, State.FAILED, State.UNKNOWN),
    State.DONE: (State.UNDONE,),
}


def slot_of(batch: str, position: int) -> str:
    """The id that all revisions of an action share, as their idempotency key."""
    return derive_id(batch, position, 0)


@dataclass(frozen=True, kw_only=True)
class Action:
    """One revision of one call. An edit or a retry is a new revision, with an id of its own."""

    batch: str
    """The step or command that made the call."""
    position: int
    revision: int = 0
    turn_id: str | None
    person: Person
    """Who asked."""
    place: Place
    tool: str
    arguments: Json
    gated: bool
    """It needs approval."""
    shown: bool
    """It has a card. A read that only waits for another call has none."""
    depends_on: Sequence[int]
    """The positions of the actions in its batch that must be done first."""
    editable: bool
    undoable: bool
    title: str
    fields: Sequence[Field]
    """The arguments as its card shows them."""
    expires_at: datetime
    """While it waits, when it is next looked at."""
    ends_at: datetime | None
    """When the time that it is about will have passed."""
    proposal: str | None = None
    """The id of the card that it shares with the other writes of its step, if there are any."""
    edits: Json | None = None
    """The arguments that were changed on the card, with their new values."""

    state: State = State.PENDING
    approvals: Mapping[str, str] = field(default_factory=dict)
    """The names of those who have approved, by id."""
    reviewers: Sequence[Person] = ()
    """The other people who were sent its card."""
    decision: str | None = None
    """The key of the click that last moved it, or the reason why it needed none."""
    denier: str | None = None
    reason: str | None = None
    """Why it was denied or dropped."""
    wait: Wait | None = None
    """Where a follow-up stands. A later revision takes it over, so nothing is done twice."""
    typed: Mapping[str, str] | None = None
    """An edit that was refused, kept for the next try."""
    result: Any = None
    """As `Outcome.result_as_json` gives it."""
    ms: int = 0

    @property
    def id(self) -> str:
        return derive_id(self.batch, self.position, self.revision)

    @property
    def slot(self) -> str:
        return slot_of(self.batch, self.position)

    @property
    def card(self) -> str:
        """The id of the card that shows it."""
        return self.proposal or self.slot

    @property
    def outcome(self) -> Outcome:
        waiting = {"action": self.id} if self.state in UNSETTLED else None
        if self.state is State.WAITING and self.wait:
            waiting = {"action": self.id, "note": self.wait.about}
        result = waiting or ({"reason": self.reason} if self.reason else self.result)
        call = {"tool": self.tool, "arguments": self.arguments, "edits": self.edits}
        stored = call | {"status": self.state, "result": result, "ms": self.ms}
        return replace(Outcome.from_json(stored), gated=self.gated)

    def can_change(self, parameter: str) -> bool:
        """Whether it can be edited. What a follow-up has done already can't."""
        return not (self.wait and self.wait.progress) or parameter in self.wait.changeable

    def ended(self, outcome: Outcome, now: datetime) -> Self:
        """The action after a run, which may have left more to wait for."""
        given = outcome.result if isinstance(outcome.result, dict) else {}
        if outcome.status is State.DONE and WAIT in given:
            so_far = {name: value for name, value in given.items() if name != WAIT}
            return replace(
                self.waiting(Wait.model_validate(given[WAIT]), now), result=so_far or self.result
            )
        result = outcome.result_as_json()
        undoable = self.undoable and given.get(FOR_UNDO, ()) is not None
        return replace(self, state=outcome.status, result=result, ms=outcome.ms, undoable=undoable)

    def waiting(self, wait: Wait, now: datetime) -> Self:
        """The action as it waits. A time that has passed counts as now, so it isn't late."""
        wait = wait.model_copy(update={"until": max(wait.until, now)})
        return replace(
            self,
            state=State.WAITING,
            wait=wait,
            place=self.place.persistent,
            expires_at=wait.until,
            ends_at=None,
        )

    def next_revision(self, expires_at: datetime) -> Self:
        """The same call, pending again and approved by nobody."""
        return replace(
            self,
            revision=self.revision + 1,
            expires_at=expires_at,
            state=State.PENDING,
            approvals={},
            reviewers=(),
            decision=None,
            denier=None,
            reason=None,
            typed=None,
            result=None,
            ms=0,
        )
