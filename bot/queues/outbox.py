"""Keeps all output as rows until a platform has it. Putting a key again edits that message."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Text, bindparam, case, cast, select, update

from bot.chat.places import Place
from bot.chat.views import VIEW, Notice, View
from integrations.clock import Clock
from integrations.store.database import Store, Transaction, Values
from integrations.store.tables import Instant, outbox

_MAX_REDIRECTED = 20
LOOK_AGAIN = "/again"
"""Ends the lane of a withdrawn row that waits to see if a post of it arrives late."""


def _replacing(view: object, now: object) -> Values:
    # While a post's outcome is unknown, `created_at` is where the search for it begins.
    since = case((outbox.c.state == "waiting", outbox.c.created_at), else_=now)
    due = case((outbox.c.lane.endswith(LOOK_AGAIN), now), else_=outbox.c.not_before)
    when = {"created_at": since, "not_before": due}
    return {"view": view, "state": "waiting", "version": outbox.c.version + 1, **when}


def _put_again(new: Any) -> Values:
    return _replacing(new.view, new.created_at)


_REPLACE = (
    update(outbox)
    .where(outbox.c.key == bindparam("of"))
    .values(_replacing(bindparam("by"), bindparam("now", type_=Instant)))
)


class OutboxEntry(NamedTuple):
    """A view to show, with its key and its place."""

    key: str
    owner: str
    place: Place
    view: View


class Outbox:
    """The queue of views that a platform has yet to show."""

    def __init__(self, store: Store, clock: Clock) -> None:
        self._store = store
        self._clock = clock

    def put(self, tx: Transaction, key: str, owner: str, place: Place, view: View) -> None:
        """`owner` gets it as a direct message if the place turns out to be gone."""
        tx.queue_merged(
            outbox, ("key",), _put_again, **self._row(OutboxEntry(key, owner, place, view))
        )
        tx.notify(outbox)

    async def put_new(self, tx: Transaction, entries: Sequence[OutboxEntry]) -> None:
        """Many at once. A key that is taken stays as it is."""
        await tx.insert_all_new(outbox, [self._row(entry) for entry in entries])
        tx.notify(outbox)

    async def conclude(self, tx: Transaction, key: str, outcome: str) -> bool:
        """Put a last line in the place of a notice's buttons, unless that has been done."""
        notice = await self.view(tx, key)
        if not (isinstance(notice, Notice) and notice.buttons):
            return False
        ended = Notice(text=f"{notice.text}\n{outcome}", link=notice.link)
        self._replace(tx, key, ended.model_dump(mode="json"))
        return True

    async def view(self, tx: Transaction, key: str) -> View | None:
        rows = await tx.rows(select(outbox.c.view).where(outbox.c.key == key).with_for_update())
        return VIEW.validate_python(rows[0].view) if rows and rows[0].view else None

    async def posted_as(self, place: Place, reference: str) -> tuple[str, View | None]:
        """The key and view of the row that a platform's message shows. The key is "" for none."""
        here = outbox.c.platform == place.platform, outbox.c.lane == place.conversation
        shows = cast(outbox.c.posted, Text).contains(f'"{reference}"', autoescape=True)
        these = select(outbox.c.key, outbox.c.view).where(
            outbox.c.state.in_(["waiting", "done"]), *here, shows
        )
        for row in await self._store.rows(these.limit(1)) if reference else ():
            return row.key, VIEW.validate_python(row.view) if row.view else None
        return "", None

    async def send(self, key: str, owner: str, place: Place, view: View) -> None:
        """Put a view that no other change has to accompany."""
        async with self._store.write() as tx:
            self.put(tx, key, owner, place, view)

    def withdraw(self, tx: Transaction, key: str) -> None:
        """Take back what was put under this key, if anything was."""
        self._replace(tx, key, None)

    async def redirect_failed(self, owner: str, place: Place) -> int:
        """Show in a private place what the owner's direct messages refused."""
        failed = select(outbox.c.id).where(
            outbox.c.state == "failed", outbox.c.owner == owner, outbox.c.view.is_not(None)
        )
        oldest = outbox.c.id.in_(failed.order_by(outbox.c.id).limit(_MAX_REDIRECTED))
        async with self._store.write() as tx:
            tx.notify(outbox)
            again = update(outbox).where(oldest).values(state="waiting", created_at=self._clock())
            return await tx.execute(again.values(**aimed_at(place)))

    async def suspect_unfinished(self, platforms: Collection[str]) -> None:
        """A power cut may have lost the mark that a post was begun, so look before posting."""
        unmarked = outbox.c.state == "waiting", outbox.c.attempts == 0
        if not self._store.shared:
            these = update(outbox).where(*unmarked, outbox.c.platform.in_(platforms))
            async with self._store.write() as tx:
                await tx.execute(these.values(attempts=1))

    def _row(self, entry: OutboxEntry) -> dict[str, Any]:
        now, view = self._clock(), entry.view.model_dump(mode="json")
        fresh = {"state": "waiting", "version": 0, "generation": 0, "view": view}
        when = {"created_at": now, "not_before": now}
        return {"key": entry.key, "owner": entry.owner, **fresh, **when, **aimed_at(entry.place)}

    def _replace(self, tx: Transaction, key: str, view: dict[str, Any] | None) -> None:
        tx.queue(_REPLACE, of=key, by=view, now=self._clock())
        tx.notify(outbox)


def aimed_at(place: Place) -> dict[str, Any]:
    """The columns that say where a row goes."""
    # An ephemeral message is wanted at once, whatever holds up the reader's direct messages.
    surface = "/aside" if place.ephemeral else "/home" if place.home else ""
    return {
        "platform": place.platform,
        "lane": place.conversation + surface,
        "place": place.model_dump(mode="json"),
        "attempts": 0,
        "posted": [],
        "sending": None,
    }
