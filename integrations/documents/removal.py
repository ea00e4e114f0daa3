"""Deletes stored files with their passages and index terms.

A file that was shared twice stays until both shares are gone. Deleting a new version makes the
one that it replaced current again.
"""

from collections.abc import Iterable
from typing import Protocol

from sqlalchemy import ColumnElement, delete, exists, select, true

from integrations.documents.indexing import BATCH, drop_replaced
from integrations.documents.shares import (
    LOCK,
    SHARES,
    choose_current,
    clean_name,
    mark_replaced,
    turn_of,
    versions_of,
)
from integrations.documents.tables import documents, passage_index, passages, shares
from integrations.store.database import Store


class Attached(Protocol):
    """A file as its platform knows it."""

    @property
    def id(self) -> str: ...
    @property
    def name(self) -> str: ...


async def knows_attachment(store: Store, attachment_id: str) -> bool:
    return bool(await store.value(select(exists().where(of_attachment(attachment_id)))))


def of_attachment(attachment_id: str) -> ColumnElement[bool]:
    """Picks the shares of a platform's file."""
    return (shares.c.attachment_id == attachment_id) & (shares.c.attachment_id != "")


def of_message(message_key: str, keep: Iterable[Attached] = ()) -> ColumnElement[bool]:
    """Picks a message's shares, but for `keep`. One stored without an id is known by its name."""
    gone: ColumnElement[bool] = true()
    for file in keep:
        by_name = (shares.c.attachment_id == "") & (documents.c.name == clean_name(file.name))
        gone &= ~(by_name | (shares.c.attachment_id == file.id) if file.id else by_name)
    return (shares.c.turn_id == turn_of(message_key)) & (shares.c.turn_id != "") & gone


async def remove_files(store: Store, file_ids: Iterable[str]) -> None:
    """Delete files wherever they were shared, with the versions that they replaced."""
    for file_id in file_ids:
        this = shares.c.document == file_id
        for share in await store.rows(SHARES.where(this, ~shares.c.replaced)):
            await _unshare(store, versions_of(share) & shares.c.replaced)
        await _unshare(store, this)
    await delete_unshared(store)


async def remove(store: Store, which: ColumnElement[bool]) -> None:
    """Remove the shares that a condition on `shares` and `documents` picks."""
    if await _unshare(store, which):
        await delete_unshared(store)


async def _unshare(store: Store, which: ColumnElement[bool]) -> bool:
    removed = False
    while await store.rows(SHARES.where(which).limit(1)):
        async with store.write() as tx:
            await tx.lock(LOCK)
            rows = await tx.rows(SHARES.where(which).limit(BATCH))
            await tx.execute(delete(shares).where(shares.c.number.in_([r.number for r in rows])))
            touched = {row.document for row in rows}
            for row in rows:
                if not row.replaced:
                    touched |= await choose_current(tx, row)
            await mark_replaced(tx, touched)
        removed = True
    return removed


async def delete_unshared(store: Store) -> None:
    """Delete the files that have no share left, with any that a crash left half deleted."""
    unshared = ~exists().where(shares.c.document == documents.c.id)
    emptied = ~exists().where(passages.c.document == documents.c.id)
    for (file_id,) in await store.rows(select(documents.c.id).where(unshared)):
        await drop_replaced(store, file_id)
        async with store.write() as tx:
            await tx.lock(LOCK)
            await tx.execute(delete(documents).where(documents.c.id == file_id, unshared, emptied))
    await passage_index.purge(store)
