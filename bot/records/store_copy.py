"""Copies one store into another, whichever database each is in."""

from importlib import import_module

from sqlalchemy import Table, column, delete, func, insert, literal, select, table

from integrations.documents.tables import passage_index
from integrations.failures import Failure
from integrations.mail.tables import words
from integrations.store.database import Store, Transaction
from integrations.store.paging import pages
from integrations.store.tables import metadata, roles, workers

import_module("integrations.calendar.tables")

INDEXES = (words, passage_index)
# Leases belong to the processes that serve the source.
_TABLES = [each for each in metadata.sorted_tables if each not in (workers, roles)]
_SQLITE_COUNTERS = table("sqlite_sequence", column("name"), column("seq"))


async def copy_store(source: Store, target: Store) -> dict[str, int]:
    """All of one moment's rows, or none. Return how many there were, by table."""
    async with source.snapshot() as reading, target.write() as writing:
        await writing.lock("copy")
        for each in _TABLES:
            if await writing.rows(select(literal(1)).select_from(each).limit(1)):
                raise Failure(
                    f"The store isn't empty (it has rows in {each.name}), so nothing was changed. "
                    "Point NODBOT_HOME at a new folder, or DATABASE_URL at a new database."
                )
        counts = {each.name: await _copy_rows(reading, writing, each) for each in _TABLES}
        for index in INDEXES:
            async for page in pages(reading, select(index.key, index.terms), index.key):
                await index.add(writing, {row.rowid: row.terms for row in page})
        for each in _TABLES:
            if last := await _last_id(reading, each, postgres=source.shared):
                await _set_last_id(writing, each, last, postgres=target.shared)
    return counts


async def _copy_rows(reading: Transaction, writing: Transaction, each: Table) -> int:
    columns, count = [c for c in each.c if not c.references(workers.c.id)], 0
    async for page in pages(reading, select(*columns), *each.primary_key):
        await writing.execute_each(insert(each), [row._asdict() for row in page])
        count += len(page)
    return count


async def _last_id(tx: Transaction, each: Table, *, postgres: bool) -> int | None:
    """Its row may have been deleted, while a button in chat still holds the id."""
    if (key := each.autoincrement_column) is None:
        return None
    if postgres:
        last = select(func.pg_sequence_last_value(func.pg_get_serial_sequence(each.name, key.name)))
    elif each.dialect_options["sqlite"]["autoincrement"]:
        last = select(_SQLITE_COUNTERS.c.seq).where(_SQLITE_COUNTERS.c.name == each.name)
    else:
        last = select(func.max(key))
    return next((row[0] for row in await tx.rows(last)), None)


async def _set_last_id(tx: Transaction, each: Table, last: int, *, postgres: bool) -> None:
    if postgres:
        (key,) = each.primary_key
        await tx.rows(select(func.setval(func.pg_get_serial_sequence(each.name, key.name), last)))
    elif each.dialect_options["sqlite"]["autoincrement"]:
        await tx.execute(delete(_SQLITE_COUNTERS).where(_SQLITE_COUNTERS.c.name == each.name))
        await tx.execute(insert(_SQLITE_COUNTERS).values(name=each.name, seq=last))
