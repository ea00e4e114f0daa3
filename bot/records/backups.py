"""Backs up and restores the store. A backup is one SQLite file, whichever database it is of."""

import asyncio
import os
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.records.store_copy import copy_store
from integrations.failures import BadInput, Failure
from integrations.store.database import Store
from integrations.store.opening import open_store
from integrations.store.tables import REVISION

_TAKEN = "{} exists, and a backup never overwrites. Name a new file."


async def back_up(store: Store, file: Path) -> dict[str, int]:
    """The file gets its name only once it is whole."""
    if await asyncio.to_thread(os.path.lexists, file):
        raise BadInput(_TAKEN.format(file))
    try:
        with TemporaryDirectory(prefix=".nodbot-backup-", dir=file.parent) as folder:
            draft = Path(folder, "draft.db")
            async with open_store(draft) as copy:
                counts = await copy_store(store, copy)
            await asyncio.to_thread(_publish, draft, file)
    except OSError as error:
        raise Failure(f"Can't write {file} ({error.strerror}). Check its folder.") from error
    return counts


async def restore(file: Path, store: Store) -> dict[str, int]:
    """An older store is upgraded in a scratch copy, so the file itself is only read."""
    with TemporaryDirectory(prefix="nodbot-restore-") as folder:
        scratch = Path(folder, "scratch.db")
        await asyncio.to_thread(_checked_copy, file, scratch)
        async with open_store(scratch) as backup:
            return await copy_store(backup, store)


def _publish(draft: Path, file: Path) -> None:
    # Closing does this too, but keeps quiet if the disk is full.
    try:
        with closing(sqlite3.connect(draft)) as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    except sqlite3.Error as error:
        raise Failure(f"Can't write {file} ({error}). Check its disk.") from error
    draft.chmod(0o600)
    try:
        file.hardlink_to(draft)  # unlike a rename, it never replaces
    except OSError:
        if os.path.lexists(file):
            raise BadInput(_TAKEN.format(file)) from None
        draft.rename(file)  # the file system has no links


def _checked_copy(file: Path, scratch: Path) -> None:
    if not file.is_file():
        raise BadInput(f"There is no file {file}. Name one that `nodbot backup` wrote.")
    # Unless it is told that the file can't change, SQLite makes a log beside it even to read.
    real = file.resolve()
    address = f"{real.as_uri()}?{'mode=ro' if Path(f'{real}-wal').exists() else 'immutable=1'}"
    try:
        with (
            closing(sqlite3.connect(address, uri=True)) as source,
            closing(sqlite3.connect(scratch)) as copy,
        ):
            (revision,) = source.execute("SELECT max(version_num) FROM alembic_version").fetchone()
            source.execute("SELECT turn_id FROM history LIMIT 0")  # others use Alembic too
            if str(revision) > REVISION:
                raise Failure(f"{file} was written by a newer Nodbot. Upgrade Nodbot first.")
            source.backup(copy)
            if copy.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise sqlite3.DatabaseError("it is damaged")
    except sqlite3.Error as error:
        raise BadInput(
            f"{file} can't be read as a Nodbot store ({error}). "
            "Name a whole, unpacked file that `nodbot backup` wrote."
        ) from error
