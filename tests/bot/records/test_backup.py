import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest
from sqlalchemy import delete, insert, text

from bot.chat.places import Place
from bot.records import store_copy
from bot.records.backups import back_up, restore
from integrations.failures import BadInput, Failure, StoreDown
from integrations.store import tables
from integrations.store.opening import open_store
from tests.bot.records.lives import MAIL, contents, live
from tests.fakes.model import uses

NOTE = {"scope": "s", "author": "a", "text": "t", "kept": True}


@pytest.fixture(params=["sqlite", "postgres"])
def server(request):
    return request.getfixturevalue("postgres_server") if request.param == "postgres" else None


@pytest.fixture
async def empty(server, tmp_path):
    """Where an empty store can be. With `--postgres`, the team has the `postgres` fixture's."""
    return await server.new_database() if server else tmp_path / "empty.db"


@pytest.fixture
async def store(empty):
    async with open_store(empty) as store:
        yield store


@pytest.fixture
async def backup(tmp_path):
    async with open_store(tmp_path / "first.db") as first:
        await add_notes(first, 450)
        await back_up(first, tmp_path / "백업 #1?.db")
    return tmp_path / "백업 #1?.db"


async def add_notes(store, count, prefix=""):
    async with store.write() as tx:
        rows = [NOTE | {"key": f"{prefix}{number}"} for number in range(count)]
        await tx.execute_each(insert(tables.notes), rows)


async def copied(store):
    """All but the leases."""
    return {
        name: [{k: v for k, v in row._asdict().items() if k != "holder"} for row in rows]
        for name, rows in (await contents(store)).items()
        if name not in ("workers", "roles")
    }


async def test_a_running_bot_is_copied_and_carries_on_there(
    team, model, smtp, nodbot, empty, tmp_path
):
    await team.restart(NODBOT_SECRET_KEY="k" * 32)
    await live(team, model, "ana", "zebra")
    model.will(uses("send_email", **MAIL), "Sent.")
    thread = await team.mention("ana", "mail it")
    before, url = (
        await copied(team.app.store),
        empty if isinstance(empty, str) else f"sqlite:///{empty}",
    )
    await nodbot("backup", "first.db")
    assert (tmp_path / "first.db").stat().st_mode & 0o777 == 0o600
    await nodbot("restore", "first.db", DATABASE_URL=url)
    await nodbot("backup", "second.db", DATABASE_URL=url)
    assert [each.name for each in tmp_path.glob("*first*")] == ["first.db"]
    async with open_store(tmp_path / "second.db") as second:
        assert await copied(second) == before

    await team.restart(DATABASE_URL=url)
    smtp.mails.clear()
    await team.click("ana", team.thread(thread)[0], "Approve")
    assert (len(smtp.mails), team.thread(thread)[-1].text) == (1, "Sent.")
    library = team.app.toolbox.library(Place.direct("slack:UANA"))
    assert [hit.name for hit in await library.search("zebra", 5)] == ["contract.txt"]
    assert await team.app.accounts.vault.get("slack:UANA", "calendar")


async def test_a_store_in_use_moves_across_and_no_id_comes_again(store, tmp_path):
    async with open_store(tmp_path / "served.db") as served:
        await add_notes(served, 5)
        async with served.write() as tx:
            await tx.execute(delete(tables.notes).where(tables.notes.c.id > 3))
        await restore(tmp_path / "served.db", store)
    await back_up(store, tmp_path / "copy.db")
    async with open_store(tmp_path / "copy.db") as copy:
        for each in (store, copy):
            await add_notes(each, 1, "new")
            assert [row.id for row in (await contents(each))["notes"]] == [1, 2, 3, 6]


async def test_a_backup_is_of_one_moment(store, tmp_path, monkeypatch):
    await add_notes(store, 450)
    before, copy_rows = await copied(store), store_copy._copy_rows

    async def write_meanwhile(reading, writing, table):
        count = await copy_rows(reading, writing, table)
        await add_notes(store, 1, table.name)
        async with store.write() as tx:
            tx.upsert(tables.bookmarks, platform=table.name, heard_until=datetime.now(UTC))
        return count

    monkeypatch.setattr(store_copy, "_copy_rows", write_meanwhile)
    await back_up(store, tmp_path / "copy.db")
    async with open_store(tmp_path / "copy.db") as copy:
        assert await copied(copy) == before


async def test_a_copy_that_fails_leaves_nothing(store, backup, tmp_path, monkeypatch):
    async def full(*_, **__):
        raise StoreDown("the disk is full")

    monkeypatch.setattr(store_copy, "_last_id", full)
    (folder := tmp_path / "backups").mkdir()
    with pytest.raises(StoreDown):
        await restore(backup, store)
    with pytest.raises(StoreDown):
        await back_up(store, folder / "copy.db")
    assert not any((await copied(store)).values())
    assert list(folder.iterdir()) == []


async def test_nothing_is_overwritten(store, backup, tmp_path):
    whole = backup.read_bytes()
    assert (await restore(backup, store))["notes"] == 450
    with pytest.raises(Failure, match="isn't empty"):
        await restore(backup, store)
    with pytest.raises(BadInput, match="never overwrites"):
        await back_up(store, backup)
    with pytest.raises(Failure, match="Check its folder"):
        await back_up(store, tmp_path / "missing" / "copy.db")
    assert backup.read_bytes() == whole


async def test_a_newer_store_is_refused_untouched(store, empty, backup, nodbot, tmp_path):
    url = empty if isinstance(empty, str) else f"sqlite:///{empty}"
    newer = "UPDATE alembic_version SET version_num = '9999'"
    async with store.write() as tx:
        await tx.execute(text(newer))
    for words in (("restore", backup), ("backup", "copy.db")):
        with pytest.raises(Failure, match="newer Nodbot"):
            await nodbot(*words, DATABASE_URL=url)
    assert not (tmp_path / "copy.db").exists()

    with closing(sqlite3.connect(backup)) as connection, connection:
        connection.execute(newer)
    whole = backup.read_bytes()
    with pytest.raises(Failure, match="newer Nodbot"):
        await restore(backup, store)
    assert backup.read_bytes() == whole
    assert not any((await copied(store)).values())


async def test_a_file_that_is_no_whole_store_is_refused(backup, tmp_path):
    whole, file = backup.read_bytes(), tmp_path / "other.db"
    async with open_store(tmp_path / "new.db") as store:
        for path in (file, tmp_path):
            with pytest.raises(BadInput, match="no file"):
                await restore(path, store)
        for content in (b"", b"my notes " * 100, whole[:-5000], whole[:-8192] + bytes(8192)):
            file.write_bytes(content)
            with pytest.raises(BadInput, match="can't be read as a Nodbot store"):
                await restore(file, store)
            assert file.read_bytes() == content
