"""Empties SQLite's write-ahead log, which holds old copies of rows that have been deleted."""

import asyncio

from sqlalchemy import text

from integrations.store.database import Store

_MAX_TRIES, _PAUSE = 20, 0.1


async def empty_log(store: Store) -> None:
    """Checkpoint and truncate the log. `secure_delete` already clears the store's own pages."""
    if store.shared:
        return
    for _ in range(_MAX_TRIES):
        # TRUNCATE holds up every writer while it waits for a long reader, such as a backup.
        [(busy, logged, copied)] = await store.rows(text("PRAGMA wal_checkpoint(PASSIVE)"))
        if not busy and logged == copied:
            [(busy, _, _)] = await store.rows(text("PRAGMA wal_checkpoint(TRUNCATE)"))
            if not busy:
                return
        await asyncio.sleep(_PAUSE)
