"""Stores events before they are acknowledged, and keeps them until they are handled."""

from collections.abc import Collection
from datetime import timedelta

from sqlalchemy import ColumnElement, bindparam, delete, func, or_, select, update

from bot.chat.events import Click, Event, Message, MessageChanged, Resume
from bot.chat.platform import Unavailable
from bot.queues.worker import next_try
from integrations.clock import Clock
from integrations.store.database import Record, Store, Transaction
from integrations.store.tables import inbox, turns

_MAX_WAITING = 10_000
_MAX_FROM_ONE = 2000
_MAX_SENDERS = 500
_PARKED_FOR = timedelta(days=1)
TURNS, QUICK, BACKGROUND = "turns", "quick", "background"
"""The topics of its news: events that need the model, clicks and commands, and the rest."""
_BACKGROUND_LANES = ("nudge/", "visit/", "move/", "left/", "poll/")
IN_BACKGROUND = or_(*map(inbox.c.lane.startswith, _BACKGROUND_LANES))
"""The rows that nobody is waiting on."""

_KNOWN = select(inbox.c.id).where(inbox.c.lane == bindparam("lane")).limit(1)
_CONVERSATION = select(
    func.coalesce(
        select(turns.c.origin).where(turns.c.id == bindparam("turn")).scalar_subquery(),
        select(inbox.c.lane).where(inbox.c.key == bindparam("key")).scalar_subquery(),
    )
)
_WAITING = select(func.count(), func.count().filter(inbox.c.sender == bindparam("sender"))).where(
    inbox.c.state == "waiting", inbox.c.platform == bindparam("platform")
)
_CHANGE = update(inbox).where(inbox.c.id == bindparam("row"))
_DELETE = delete(inbox).where(inbox.c.id == bindparam("row"))


class Inbox:
    """The queue of events that have yet to be handled."""

    def __init__(self, store: Store, clock: Clock) -> None:
        self._store = store
        self._clock = clock

    async def accept(self, event: Event) -> None:
        """Store an event from a platform. A second delivery of it changes nothing."""
        if isinstance(event, Message):
            await self._check_room(event)
        async with self._store.write() as tx:
            self.add(tx, event, _lane(event))

    async def accept_change(self, change: MessageChanged, turn_id: str) -> None:
        """Store an edit or deletion if its message is known: for now, and for its conversation."""
        where = {"key": change.message_key, "turn": turn_id}
        if lane := await self._store.value(_CONVERSATION, **where):
            queued = change.model_copy(update={"key": f"{change.key}/queued", "queued": True})
            async with self._store.write() as tx:
                self.add(tx, change, f"{change.kind}/{change.message_key}")
                self.add(tx, queued, lane)

    async def amend(self, change: MessageChanged) -> None:
        """Apply an edit or deletion to its message, if that has yet to be handled."""
        this = inbox.c.key == change.message_key, inbox.c.state.in_(["waiting", "parked"])
        async with self._store.write() as tx:
            for row in await tx.rows(select(inbox).where(*this).with_for_update()):
                if change.text is None:
                    self.finish(tx, row)
                elif row.event["kind"] == "message":
                    now = change.model_dump(mode="json", include={"text", "files"})
                    tx.queue(_CHANGE, row=row.id, event=row.event | now)
                tx.notify(inbox)

    async def knows(self, conversation: str) -> bool:
        """Whether Nodbot has been spoken to there."""
        return bool(await self._store.rows(_KNOWN, lane=conversation))

    async def senders(self, platform: str) -> list[str]:
        everyone = select(inbox.c.sender).where(inbox.c.platform == platform, inbox.c.sender != "")
        recent = everyone.group_by(inbox.c.sender).order_by(func.max(inbox.c.id).desc())
        return [row.sender for row in await self._store.rows(recent.limit(_MAX_SENDERS))]

    def add(self, tx: Transaction, event: Event, lane: str) -> None:
        queued = isinstance(event, MessageChanged) and event.queued
        now, needs_model = self._clock(), queued or isinstance(event, Message | Resume)
        tx.queue_new(
            inbox,
            key=event.key,
            platform=event.place.platform,
            lane=lane,
            state="waiting",
            attempts=0,
            strikes=0,
            not_before=now,
            created_at=(isinstance(event, Message) and event.sent_at) or now,
            sender=event.sender,
            needs_model=needs_model,
            event=event.model_dump(mode="json"),
        )
        background = lane.startswith(_BACKGROUND_LANES)
        tx.notify(inbox, TURNS if needs_model else BACKGROUND if background else QUICK)

    def finish(self, tx: Transaction, row: Record) -> None:
        """Mark a row done. Its key stays to catch a redelivery, unless its kind is frequent."""
        if row.event["kind"] in ("nudge", "poll", "wake"):
            tx.queue(_DELETE, row=row.id)
        else:
            tx.queue(_CHANGE, row=row.id, state="done", event=None)

    async def postpone(self, row: Record, error: Unavailable) -> None:
        later = next_try(self._clock(), row.attempts, error.retry_after)
        await self._change(row, attempts=row.attempts + 1, not_before=later, strikes=0)

    async def suspect_unfinished(self, platforms: Collection[str]) -> None:
        """Count a crash against each unfinished row. On a shared store, the leases do that."""
        unfinished = (
            inbox.c.state == "waiting",
            inbox.c.platform.in_(platforms),
            inbox.c.strikes == 0,
        )
        if not self._store.shared:
            async with self._store.write() as tx:
                await tx.execute(update(inbox).where(*unfinished).values(strikes=1))

    async def count_crash(self, row: Record, strikes: int) -> None:
        await self._change(row, strikes=strikes)

    async def set_aside(self, row: Record) -> None:
        """It keeps its event, for the operator to look at."""
        await self._change(row, state="failed")

    async def park(self, row: Record) -> None:
        """Set an event aside until its sender has answered a question."""
        await self._change(row, state="parked")

    async def has_parked(self, sender: str) -> bool:
        return bool(await self._store.rows(select(inbox.c.id).where(self._parked(sender)).limit(1)))

    async def unpark(self, sender: str) -> None:
        """Queue a sender's parked events again, and drop those that are over a day old."""
        async with self._store.write() as tx:
            await tx.execute(update(inbox).where(self._parked(sender)).values(state="waiting"))
            stale = update(inbox).where(inbox.c.state == "parked", inbox.c.sender == sender)
            await tx.execute(stale.values(state="done", event=None))
            tx.notify(inbox)

    def _parked(self, sender: str) -> ColumnElement[bool]:
        recent = inbox.c.not_before > self._clock() - _PARKED_FOR
        return (inbox.c.state == "parked") & (inbox.c.sender == sender) & recent

    async def _change(self, row: Record, **values: object) -> None:
        async with self._store.write() as tx:
            tx.queue(_CHANGE, row=row.id, **values)
            tx.notify(inbox)

    async def _check_room(self, event: Event) -> None:
        ((everyones, theirs),) = await self._store.rows(
            _WAITING, sender=event.sender, platform=event.place.platform
        )
        if everyones >= _MAX_WAITING or theirs >= _MAX_FROM_ONE:
            raise Unavailable("the inbox is full")


def _lane(event: Event) -> str:
    """An event's queue. Only what needs the model waits behind its conversation's turns."""
    match event:
        case Message() | Resume():
            return event.place.conversation
        case Click():
            return f"click/{event.target}"
    return f"{event.kind}/{event.sender}"
