import re
import sqlite3
from contextlib import closing

from bot.records.personal_tables import FOLLOWERS, IMPERSONAL, KEPT, personal_rows
from bot.records.store_copy import INDEXES
from integrations.store.opening import open_store
from integrations.store.tables import metadata


async def test_every_table_is_classed_as_personal_or_not_and_is_backed_up(tmp_path):
    async with open_store(tmp_path / "new.db"):
        with closing(sqlite3.connect(tmp_path / "new.db")) as connection:
            listed = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
            made = {name for (name,) in listed if not re.search("^sqlite_|_fts_", name)}
    held = {each.key.table.name for each in personal_rows("slack:UANA")}
    assert sorted([*held, *FOLLOWERS, *KEPT, *IMPERSONAL]) == sorted(made)
    assert made - set(metadata.tables) == {"alembic_version", *(i.key.table.name for i in INDEXES)}
