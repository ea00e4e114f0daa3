"""Reschedules what was scheduled while the machine's clock was ahead."""

from datetime import datetime, timedelta

from sqlalchemy import func, select, update

from integrations.store.database import Store, Transaction
from integrations.store.tables import inbox, nudges, outbox, reminders
from tools.when.schedule import Schedule

SKEW = timedelta(minutes=10)
"""How far the clocks of two processes may differ without one counting as wrong."""
_MAX_WAIT = timedelta(hours=26)  # a nudge's, on the day that daylight saving ends


async def rewind(store: Store, now: datetime) -> None:
    ahead = reminders.c.fired_late_at > now + SKEW
    first = await store.value(select(func.min(reminders.c.fired_late_at)).where(ahead))
    # Events from in between show that the time did pass, and that the clock is behind now.
    between = first and inbox.c.created_at.between(now + SKEW, first - SKEW)
    jumped = first and not await store.rows(select(inbox.c.id).where(between).limit(1))
    async with store.write() as tx:
        if jumped:
            await _reschedule_reminders(tx, now)
        far = now + _MAX_WAIT
        await tx.execute(update(nudges).where(nudges.c.due_at > far).values(due_at=now))
        for queue in inbox, outbox:
            postponed = queue.c.state == "waiting", queue.c.not_before > far
            if await tx.execute(update(queue).where(*postponed).values(not_before=now)):
                tx.notify(queue)


async def _reschedule_reminders(tx: Transaction, now: datetime) -> None:
    """Have each reminder that came too early come again at its true time."""
    early = reminders.c.fired_late_at > now + SKEW, reminders.c.state.in_(["waiting", "fired"])
    for row in await tx.rows(select(reminders).where(*early).with_for_update()):
        due = Schedule.model_validate(row.schedule).after(now)
        again = {"due_at": due, "state": "waiting", "rewinds": row.rewinds + 1} if due else {}
        this = update(reminders).where(reminders.c.id == row.id)
        await tx.execute(this.values(fired_late_at=None, **again))
