"""Deletes stored files with their passages and index terms.

A file that was shared twice stays until both shares are gone. Deleting a new version makes the
one that it replaced current again.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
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


@dataclass(frozen=True)
class Removed:
    """One share of a file, which is gone."""

    id: str
    name: str
    added_at: datetime
    conversation: str
    turn_id: str


async def knows_attachment(store: Store, attachment_id: str) -> bool:
    known = select(exists().where(shares.c.attachment_id == attachment_id))
    return bool(attachment_id and await store.value(known))


async def remove_attachment(store: Store, attachment_id: str) -> list[Removed]:
    return await remove(store, shares.c.attachment_id == attachment_id) if attachment_id else []


async def remove_from_message(
    store: Store, message_key: str, keep: Iterable[Attached] = ()
) -> list[Removed]:
    """A file stored without its attachment's id is kept if one of `keep` has its name."""
    if not message_key:
        return []
    gone: ColumnElement[bool] = true()
    for file in keep:
        by_name = (shares.c.attachment_id == "") & (documents.c.name == clean_name(file.name))
        gone &= ~(by_name | (shares.c.attachment_id == file.id) if file.id else by_name)
    return await remove(store, (shares.c.turn_id == turn_of(message_key)) & gone)


async def remove_files(store: Store, file_ids: Iterable[str]) -> None:
    """Wherever each was shared, and with the versions that it replaced."""
    for file_id in file_ids:
        this = shares.c.document == file_id
        for share in await store.rows(SHARES.where(this, ~shares.c.replaced)):
            await _unshare(store, versions_of(share) & shares.c.replaced)
        await _unshare(store, this)
    await delete_unshared(store)


async def remove(store: Store, which: ColumnElement[bool]) -> list[Removed]:
    """Remove the shares that a condition on `shares` and `documents` picks."""
    if removed := await _unshare(store, which):
        await delete_unshared(store)
    return removed


async def _unshare(store: Store, which: ColumnElement[bool]) -> list[Removed]:
    removed = list[Removed]()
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
        removed += [
            Removed(r.document, r.name, r.shared_at, r.conversation, r.turn_id) for r in rows
        ]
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
