"""Deletes rows with all that hangs on them, a few at a time, so that no writer waits for long."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from sqlalchemy import Column, ColumnElement, Table, delete, exists, func, null, select, update

from integrations.calendar.tables import letters
from integrations.documents.tables import passage_index, passages
from integrations.mail.tables import mailbox, words
from integrations.store.database import Store, Transaction, derive_id
from integrations.store.paging import pages
from integrations.store.tables import actions, history, marks, turns

_ID_LENGTH = len(derive_id())


async def delete_all(store: Store, key: Column[Any], *which: ColumnElement[bool]) -> int:
    """`key` tells the chosen rows of its table apart. Return how many there were."""
    deleted = 0
    async for page in pages(store, select(key).where(*which), key):
        async with store.write() as tx:
            # Asked again, since a row may have come back into use.
            still = select(key).where(key.in_([row[0] for row in page]), *which)
            keys = [row[0] for row in await tx.rows(still.with_for_update(of=key))]
            if first := _FIRST.get(key.table):
                await first(tx, keys)
            # The other owners' rows of a table with a wider primary key may have these keys too.
            wider = which if len(key.table.primary_key) > 1 else ()
            deleted += await tx.execute(delete(key.table).where(key.in_(keys), *wider))
    return deleted


async def _of_turns(tx: Transaction, numbers: Sequence[Any]) -> None:
    these = turns.c.number.in_(numbers)
    ids = select(turns.c.id).where(these)
    # Nothing else would show whose words a shared conversation's summary holds.
    shared = ~turns.c.origin.endswith(turns.c.person_id)
    drew_on = exists().where(
        these, shared, turns.c.origin == marks.c.conversation, turns.c.number <= marks.c.upto
    )
    await tx.execute(update(marks).where(drew_on).values(summary=null()))
    made = actions.c.turn_id.in_(ids)
    await _of_actions(tx, [row.id for row in await tx.rows(select(actions.c.id).where(made))])
    await tx.execute(delete(actions).where(made))
    await tx.execute(delete(history).where(history.c.turn_id.in_(ids)))


async def _of_actions(tx: Transaction, ids: Sequence[Any]) -> None:
    """A letter's act begins with the id of its action's first revision."""
    action = func.substr(letters.c.act, 1, _ID_LENGTH)
    await tx.execute(delete(letters).where(action.in_(ids)))


_FIRST: dict[Table, Callable[[Transaction, Sequence[Any]], Awaitable[None]]] = {
    turns: _of_turns,
    actions: _of_actions,
    mailbox: words.remove,
    passages: passage_index.remove,
}
