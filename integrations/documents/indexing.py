"""Stores a file's passages, a few at a time, so that other writers never wait for long."""

from collections.abc import Sequence
from dataclasses import astuple

from sqlalchemy import ColumnElement, delete, insert, select, update

from integrations.documents.parsing import STORED_FIELDS, Passage
from integrations.documents.tables import documents, passage_index, passages
from integrations.store.database import Store, Transaction
from integrations.store.fulltext.terms import tag
from integrations.wording import Text

BATCH = 100


async def store_first(
    tx: Transaction, file_id: str, scope: str, parsed: Sequence[Passage], unreadable: Text | None
) -> None:
    this = update(documents).where(documents.c.id == file_id)
    await tx.execute(this.values(unreadable=unreadable and astuple(unreadable)))
    await store_batch(tx, file_id, scope, parsed, 0)


async def store_rest(store: Store, file_id: str, scope: str, parsed: Sequence[Passage]) -> None:
    for start in range(BATCH, len(parsed), BATCH):
        async with store.write() as tx:
            await store_batch(tx, file_id, scope, parsed, start)


async def store_batch(
    tx: Transaction, file_id: str, scope: str, parsed: Sequence[Passage], start: int
) -> None:
    """Doing this twice, or for a file that has been replaced meanwhile, is harmless."""
    current = (documents.c.id == file_id) & ~documents.c.replaced
    if not await tx.rows(select(documents.c.id).where(current).with_for_update()):
        return
    batch = dict(enumerate(parsed[start : start + BATCH], start))
    await _remove(tx, (passages.c.document == file_id) & passages.c.position.in_(batch))
    if batch:
        rows = [
            {"document": file_id, "position": at} | {n: getattr(each, n) for n in STORED_FIELDS}
            for at, each in batch.items()
        ]
        added = await tx.rows(
            insert(passages).values(rows).returning(*passages.c["id", "position"])
        )
        tags = f"{tag(scope)} {tag(file_id)}"
        await passage_index.add(tx, {key: f"{batch[at].terms} {tags}" for key, at in added})
    if start + BATCH >= len(parsed):
        parts = parsed[-1].part if parsed else 0
        await tx.execute(update(documents).where(current).values(parts=parts))


async def drop_replaced(store: Store, file_id: str) -> None:
    still_replaced = select(documents.c.id).where(documents.c.id == file_id, documents.c.replaced)
    removed = BATCH
    while removed == BATCH:
        async with store.write() as tx:
            removed = await _remove(tx, passages.c.document.in_(still_replaced))


async def _remove(tx: Transaction, which: ColumnElement[bool]) -> int:
    keys = [row.id for row in await tx.rows(select(passages.c.id).where(which).limit(BATCH))]
    if keys:
        await passage_index.remove(tx, keys)
        await tx.execute(delete(passages).where(passages.c.id.in_(keys)))
    return len(keys)
