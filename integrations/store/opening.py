"""Opens the store with the driver for its database."""

from contextlib import AbstractAsyncContextManager
from pathlib import Path

from integrations.store.database import Store


def open_store(where: Path | str) -> AbstractAsyncContextManager[Store]:
    """Open a SQLite file or a PostgreSQL URL, creating or upgrading its tables first."""
    if isinstance(where, Path):
        from integrations.store.sqlite import open_sqlite

        return open_sqlite(where)
    from integrations.store.postgres import open_postgres

    return open_postgres(where)
