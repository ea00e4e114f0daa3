import asyncio
import gc
import sqlite3
from collections import Counter
from contextlib import closing
from importlib import import_module

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine, insert, select

from integrations.failures import Failure
from integrations.store import tables
from integrations.store.lists import among
from integrations.store.opening import open_store
from integrations.store.tables import people


async def read_inbox(path):
    async with open_store(path) as store:
        return await store.rows(select(tables.inbox))


async def test_the_migrations_build_todays_schema(tmp_path):
    for part in ("calendar", "mail", "documents"):
        import_module(f"integrations.{part}.tables")
    await read_inbox(tmp_path / "new.db")
    engine = create_engine(f"sqlite:///{tmp_path / 'new.db'}")
    with engine.connect() as connection:
        # Full-text indexes are the database's own kind of table, which Alembic can't compare.
        plain = {"include_name": lambda name, kind, parents: "_fts" not in (name or "")}
        context = MigrationContext.configure(connection, opts=plain)
        assert compare_metadata(context, tables.metadata) == []
        assert context.get_current_revision() == tables.REVISION
    engine.dispose()


async def test_openings_at_the_same_moment_migrate_once(tmp_path):
    assert await asyncio.gather(*(read_inbox(tmp_path / "new.db") for _ in range(3))) == [[]] * 3


@pytest.mark.parametrize(
    ("version", "reason"), [("9999", "newer Nodbot"), ("ae1027a6acf", "another program's")]
)
async def test_a_store_of_an_unknown_version_is_refused(tmp_path, version, reason):
    await read_inbox(tmp_path / "newer.db")
    with closing(sqlite3.connect(tmp_path / "newer.db")) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = ?", [version])
    with pytest.raises(Failure, match=reason):
        await read_inbox(tmp_path / "newer.db")


async def test_a_file_that_is_no_store_is_left_alone(tmp_path):
    (tmp_path / "notes.db").write_text("my notes " * 100)
    with pytest.raises(Failure, match="NODBOT_HOME"):
        await read_inbox(tmp_path / "notes.db")
    assert (tmp_path / "notes.db").read_text() == "my notes " * 100


async def test_of_writes_that_share_a_commit_only_the_faulty_one_fails(tmp_path):
    async def write(store, name):
        async with store.write() as tx:
            tx.queue(insert(people), id=f"with {name}", zone="UTC")
            tx.queue(insert(people), id=name.lower())

    async with open_store(tmp_path / "nodbot.db") as store:
        writes = [write(store, name) for name in ("first", "ana", "ANA", "ben")]
        faults = await asyncio.gather(*writes, return_exceptions=True)
        assert [fault is not None for fault in faults] == [False, False, True, False]
        kept = {row.id for row in await store.rows(select(people))}
        assert kept == {"first", "ana", "ben", "with first", "with ana", "with ben"}


@pytest.mark.parametrize("ticks", range(6))
async def test_a_cancelled_write_is_whole_or_absent_and_holds_nobody_up(tmp_path, ticks):
    async def write(store, name, *, reads):
        async with store.write() as tx:
            tx.queue(insert(people), id=f"{name}1")
            if reads:
                await tx.rows(select(people))
            tx.queue(insert(people), id=f"{name}2")

    async with open_store(tmp_path / "nodbot.db") as store:
        tasks = [asyncio.create_task(write(store, n, reads=n in "be")) for n in "abcdef"]
        for _ in range(ticks):
            await store.rows(select(people))
        for task in tasks[:3]:
            task.cancel()
        await asyncio.wait(tasks)
        kept = Counter(row.id[0] for row in await store.rows(select(people)))
        assert (set(kept.values()), set(kept) >= set("def")) == ({2}, True)


@pytest.mark.parametrize("wanted", [[], ["민수", 'q"\\,{}', "a", "a", "absent"], ["1"]])
async def test_a_list_of_any_length_is_one_value(environment, tmp_path, wanted):
    everyone, listed = {"a", "민수", 'q"\\,{}', "1", "01"}, among(people.c.id, "ids")
    async with open_store(environment.get("DATABASE_URL", tmp_path / "home/nodbot.db")) as store:
        async with store.write() as tx:
            await tx.execute_each(insert(people), [{"id": each} for each in everyone])
        inside = await store.rows(select(people.c.id).where(listed), ids=wanted)
        outside = await store.rows(select(people.c.id).where(~listed), ids=wanted)
    assert {row.id for row in inside} == everyone & set(wanted)
    assert {row.id for row in outside} == everyone - set(wanted)


async def test_stopping_while_postgres_connects_logs_no_error(postgres, caplog):
    async def opened():
        async with open_store(postgres):
            await asyncio.Event().wait()

    for turns in range(1, 12):
        task = asyncio.create_task(opened())
        for _ in range(turns):
            await asyncio.sleep(0)
        task.cancel()
        await asyncio.wait([task])
    del task
    await asyncio.sleep(0)
    gc.collect()
    assert [each for each in caplog.records if each.levelname == "ERROR"] == []
