"""Stores an event's mail before a write and sends it after, so that a crash loses none."""

from collections.abc import Sequence
from datetime import timedelta
from functools import partial

from sqlalchemy import delete, select, update

from integrations.calendar.events import Operation, Send
from integrations.calendar.notifications import Notification, NotificationResult
from integrations.calendar.tables import letters
from integrations.failures import Failure, Unconfirmed
from integrations.store.database import Store

_KEPT_FOR = timedelta(days=30)
_WAITING = letters.c.letter.is_not(None)


class MailQueue:
    """Stores notifications before a write, and sends each once after it."""

    def __init__(self, store: Store) -> None:
        self._store = store

    async def hold(self, op: Operation, drafts: Sequence[Notification]) -> None:
        """Store these in place of the operation's notifications that still wait."""
        stale = ((letters.c.act == op.key) & _WAITING) | (letters.c.made_at < op.now - _KEPT_FOR)
        async with self._store.write() as tx:
            await tx.execute(delete(letters).where(stale))
            for each in drafts:
                notification = each.model_dump(mode="json")
                await tx.insert_new(
                    letters, id=each.id, act=op.key, made_at=op.now, letter=notification
                )

    async def post(self, op: Operation, send: Send) -> list[NotificationResult]:
        held = select(letters).where(letters.c.act == op.key).order_by(letters.c.id)
        outcomes: list[NotificationResult] = []
        for row in await self._store.rows(held):
            if row.letter is None:
                outcomes += [NotificationResult.model_validate(each) for each in row.posted]
                continue
            notification = Notification.model_validate(row.letter)
            # Recorded first: whoever finds this after a crash can't know any better.
            to = notification.to
            posted = [NotificationResult(letter=notification.id, to=to, outcome="unconfirmed")]
            if await self._record(notification, posted, first=True):
                posted = await _sent(notification, send)
                await self._record(notification, posted, first=False)
            outcomes += posted
        return outcomes

    async def _record(
        self, notification: Notification, posted: list[NotificationResult], *, first: bool
    ) -> bool:
        expected = _WAITING if first else ~_WAITING
        this = update(letters).where(letters.c.id == notification.id, expected)
        outcomes = [each.model_dump(mode="json") for each in posted]
        async with self._store.write() as tx:
            return await tx.execute(this.values(letter=None, posted=outcomes)) == 1


async def _sent(notification: Notification, send: Send) -> list[NotificationResult]:
    result = partial(NotificationResult, letter=notification.id)
    try:
        delivery = await send(notification)
    except Unconfirmed:
        return [result(to=notification.to, outcome="unconfirmed")]
    except Failure as failure:
        return [result(to=notification.to, outcome="failed", reason=failure.text)]
    taken = [address for address in notification.to if address not in delivery.refused]
    went = result(to=taken, outcome="sent" if delivery.delivered else "saved")
    return [each for each in (went, result(to=delivery.refused, outcome="refused")) if each.to]
