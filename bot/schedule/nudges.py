"""When each nudge is next due. Reading a calendar takes time, so the inbox gets that work."""

from collections.abc import Collection
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, delete, select, update

from bot.chat.events import Nudge
from bot.chat.places import Place
from bot.queues.inbox import Inbox
from bot.schedule.scheduler import MAX_DUE_ROWS
from integrations.store.database import Store, Transaction
from integrations.store.tables import nudges

_IF_LOST = timedelta(hours=1)


class Nudges:
    """Stores who wants which nudge, and queues each when it is due."""

    table = nudges
    due_at = nudges.c.due_at

    def __init__(self, store: Store, inbox: Inbox, platforms: Collection[str]) -> None:
        self._store = store
        self._inbox = inbox
        self.waiting: ColumnElement[bool] = nudges.c.platform.in_(platforms)

    async def of(self, owner: str) -> dict[str, int]:
        """Minutes by topic: past midnight for `agenda`, and ahead for `meetings`."""
        rows = await self._store.rows(select(nudges).where(nudges.c.owner == owner))
        return {row.topic: row.minutes for row in rows}

    async def turn_on(self, owner: str, topic: str, minutes: int, due: datetime) -> None:
        platform = Place.direct(owner).platform
        async with self._store.write() as tx:
            tx.upsert(
                nudges, owner=owner, topic=topic, platform=platform, minutes=minutes, due_at=due
            )
            tx.notify(nudges)

    async def turn_off(self, owner: str, topic: str) -> None:
        async with self._store.write() as tx:
            await tx.execute(delete(nudges).where(_is(owner, topic)))

    async def postpone(self, tx: Transaction, owner: str, topic: str, due: datetime) -> None:
        await tx.execute(update(nudges).where(_is(owner, topic)).values(due_at=due))
        tx.notify(nudges)

    async def fire(self, tx: Transaction, now: datetime) -> None:
        due = select(nudges).where(self.waiting, nudges.c.due_at <= now).limit(MAX_DUE_ROWS)
        for row in await tx.rows(due.with_for_update()):
            lane, place = f"nudge/{row.owner}/{row.topic}", Place.direct(row.owner)
            nudge = Nudge(
                key=f"{lane}/{row.due_at}", sender=row.owner, place=place, topic=row.topic
            )
            self._inbox.add(tx, nudge, lane)
            await self.postpone(tx, row.owner, row.topic, now + _IF_LOST)


def _is(owner: str, topic: str) -> ColumnElement[bool]:
    return (nudges.c.owner == owner) & (nudges.c.topic == topic)
