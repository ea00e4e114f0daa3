"""Asks each mailbox that something waits on what has come, and wakes those that it may concern."""

import asyncio
import logging
from collections.abc import Collection
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, delete, select, update

from bot.approvals.action_store import ActionStore
from bot.chat.events import MailPoll
from bot.chat.places import Place
from bot.chat.views import Notice
from bot.queues.inbox import Inbox
from bot.queues.keys import Topic
from bot.queues.outbox import OutboxEntry
from bot.schedule.scheduler import MAX_DUE_ROWS
from bot.toolbox.executor import Toolbox
from bot.toolbox.outcome import State
from integrations.accounts.oauth import Revoked
from integrations.clock import Clock
from integrations.failures import Failure
from integrations.store.database import Record, Store, Transaction
from integrations.store.tables import actions, mail_feeds
from tools.context import Person
from tools.waits import MailFilter

log = logging.getLogger(__name__)


class MailFeeds:
    """Polls each such mailbox once an interval, however many things wait on it."""

    table = mail_feeds
    due_at = mail_feeds.c.due_at

    def __init__(
        self,
        store: Store,
        clock: Clock,
        inbox: Inbox,
        rows: ActionStore,
        toolbox: Toolbox,
        platforms: Collection[str],
    ) -> None:
        self._store = store
        self._clock = clock
        self._inbox = inbox
        self._actions = rows
        self._toolbox = toolbox
        self._interval = timedelta(seconds=toolbox.settings.watch_seconds)
        self.waiting: ColumnElement[bool] = mail_feeds.c.platform.in_(platforms)

    async def fire(self, tx: Transaction, now: datetime) -> None:
        """Queue the polls that are due. One that is still queued stands for the next too."""
        due = select(mail_feeds.c.owner).where(self.waiting, self.due_at <= now).limit(MAX_DUE_ROWS)
        these = update(mail_feeds).where(mail_feeds.c.owner.in_(due.with_for_update()))
        for row in await tx.rows(
            these.values(due_at=now + self._interval).returning(mail_feeds.c.owner)
        ):
            key = f"poll/{row.owner}"
            self._inbox.add(
                tx, MailPoll(key=key, sender=row.owner, place=Place.direct(row.owner)), key
            )

    async def poll(self, owner: str) -> None:
        """Wake what new mail concerns, and move the cursor with it, so a crash skips no mail."""
        this, listening = mail_feeds.c.owner == owner, _listening(owner)
        first = await self._store.rows(select(actions.c.person).where(listening).limit(1))
        if not first:
            async with self._store.write() as tx:
                await tx.lock(f"feed/{owner}")
                await tx.execute(
                    delete(mail_feeds).where(this, ~select(actions.c.id).where(listening).exists())
                )
            return
        person = Person.model_validate(first[0].person)
        cursor = await self._store.value(select(mail_feeds.c.cursor).where(this))
        try:
            async with asyncio.timeout(self._toolbox.settings.tool_seconds):
                mailbox = await self._toolbox.accounts.mailbox(person)
                came = await mailbox.arrivals(cursor, self._clock())
        except (Failure, TimeoutError) as error:  # the next poll starts from the same place
            log.warning("Couldn't poll the mail of %s: %s", owner, error)
            if isinstance(error, Revoked):
                await self._tell_revoked(error, person)
            return
        no_mail = came.envelopes == []  # None means that the feed can't say what has come
        if no_mail and came.cursor == cursor:
            return
        waits = select(*actions.c["id", "wait"]).where(listening)
        rows = [] if no_mail else await self._store.rows(waits)
        async with self._store.write(synced=False) as tx:
            await tx.execute(update(mail_feeds).where(this).values(cursor=came.cursor))
            for row in rows:
                if came.envelopes is None or any(
                    _admits(row, str(e.sender), e.subject) for e in came.envelopes
                ):
                    self._actions.wake(tx, row.id, owner, came.cursor)

    async def _tell_revoked(self, error: Revoked, owner: Person) -> None:
        """Tell the owner once a day, since a watch would otherwise stay silent for months."""
        key = Topic.TOLD.key("feed", owner.id, self._clock().date())
        notice = Notice(text=error.text[owner.language])
        entry = OutboxEntry(key, owner.id, Place.direct(owner.id), notice)
        async with self._store.write() as tx:
            await self._toolbox.outbox.put_new(tx, [entry])


def _listening(owner: str) -> ColumnElement[bool]:
    on_mail: ColumnElement[bool] = actions.c.wait["mail"]["words"].as_string().is_not(None)
    return (
        (actions.c.asker == owner) & actions.c.state.in_([State.WAITING, State.RUNNING]) & on_mail
    )


def _admits(row: Record, sender: str, subject: str) -> bool:
    return MailFilter.model_validate(row.wait["mail"]).admits(sender, subject)
