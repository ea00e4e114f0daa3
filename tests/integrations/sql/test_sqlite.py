import asyncio
import os
import sqlite3
import statistics
from contextlib import closing, suppress

import pytest

from integrations.child.pool import Pool
from integrations.failures import BadInput, Failure
from integrations.sql.backend import ChangeSize
from tests.integrations.sql.conftest import run_sqlite

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"


@pytest.fixture
def db(named, pets):
    return named(f"sqlite:///{pets}").writer("db")


def folder_of(path):
    return {each.name: each.read_bytes() for each in path.parent.iterdir()}


async def rows(db, sql):
    return (await db.read(sql, 100)).rows


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM pets RETURNING *",
        "WITH x AS (SELECT 1) UPDATE owners SET age = 0",
        "SELECT 1; DROP TABLE pets",
        "CREATE TEMP TABLE t (a)",
        "ATTACH '{folder}/new.db' AS other",
        "VACUUM INTO '{folder}/copy.db'",
        "PRAGMA journal_mode = WAL",
        "PRAGMA user_version = 7",
        "PRAGMA query_only = OFF",
        "BEGIN EXCLUSIVE",
        "ANALYZE",
        "SELECT load_extension('{folder}/x')",
    ],
)
async def test_no_query_changes_the_database_or_writes_a_file(db, pets, sql):
    before = folder_of(pets)
    with pytest.raises(BadInput):
        await db.read(sql.format(folder=pets.parent), 100)
    assert folder_of(pets) == before


async def test_a_query_may_mention_anything_and_use_virtual_tables(db, pets):
    run_sqlite(pets, "CREATE VIRTUAL TABLE notes USING fts5(t); INSERT INTO notes VALUES ('a b')")
    sql = """-- DROP TABLE pets
        SELECT 'DELETE; :x 100% "q"', (SELECT t FROM notes('b')), sum(value), x'00ff', 1e999,
        zeroblob(99), CAST(x'ff' AS TEXT) FROM json_each('[1, 2]');"""
    assert await rows(db, sql) == [
        ['DELETE; :x 100% "q"', "a b", 3, "x'00ff'", "Infinity", "<99 bytes>", "\ufffd"]
    ]
    assert [row[1] for row in await rows(db, "PRAGMA table_info(pets)")] == ["owner", "name"]


async def test_a_misspelt_name_is_an_error_even_in_quotes(db):
    with pytest.raises(BadInput, match="no such column: aeg"):
        await rows(db, 'SELECT avg("aeg") FROM owners')
    with pytest.raises(BadInput, match='there are: "owners", "pets"'):
        await rows(db, "SELECT * FROM owner")


async def test_statistics(db):
    ages = [3, 1, 4, 1, 5, 9]
    table = f"(SELECT value AS x FROM json_each('{ages}') UNION ALL SELECT NULL)"
    asked = "median(x), stddev(x), var_pop(x), percentile(x, 25), mode(x), corr(x, -2 * x)"
    quartile = statistics.quantiles(ages, method="inclusive")[0]
    expected = [3.5, statistics.stdev(ages), statistics.pvariance(ages), quartile, 1, -1]
    assert (await rows(db, f"SELECT {asked} FROM {table}"))[0] == pytest.approx(expected)
    few = "SELECT median(age), stddev(age) FROM owners WHERE id != 2 GROUP BY id"
    assert await rows(db, few) == [[30, None], [None, None]]
    with pytest.raises(BadInput, match="isn't a number"):
        await rows(db, "SELECT median(name) FROM owners")


async def test_an_endless_result_stops_at_the_limit_on_rows_or_bytes(db):
    found = await db.read(f"{ENDLESS} SELECT i FROM n", 3)
    assert (found.rows, found.cut) == ([[1], [2], [3]], True)
    found = await db.read(f"{ENDLESS} SELECT hex(zeroblob(1000000)) FROM n", 100)
    assert (len(found.rows), found.cut) == (2, True)
    assert not (await db.read("SELECT * FROM pets", 3)).cut


@pytest.mark.parametrize(
    ("sql", "seconds", "why"),
    [
        (f"{ENDLESS} SELECT count(*) FROM n", 0.2, "was stopped after"),
        ("SELECT instr(hex(zeroblob(2e7)), hex(zeroblob(1e7)) || 'x')", 0.1, "was stopped after"),
        (f"{ENDLESS} SELECT zeroblob(1e7) || i FROM n ORDER BY -i", 30, "too much memory"),
        ("SELECT hex(zeroblob(4e6))", 30, "row over 5 MB"),
    ],
)
async def test_a_runaway_query_is_stopped(named, pets, sql, seconds, why):
    with pytest.raises(Failure, match=why):
        await named(f"sqlite:///{pets}", seconds).source("db").reader.read(sql, 100)


async def test_a_cancelled_query_leaves_no_process_and_no_lock(named, pets):
    databases = named(f"sqlite:///{pets}")
    databases.children = Pool(1)
    child = await databases.children.run(30, os.getpid)
    endless = f"UPDATE pets SET name = ({ENDLESS} SELECT count(*) FROM n)"
    query = asyncio.create_task(databases.writer("db").count(endless))
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(pets, timeout=0)) as other:
        while not query.done():  # until the child has the lock
            other.executescript("BEGIN IMMEDIATE; ROLLBACK")
            await asyncio.wait([query], timeout=0.01)
    assert query.cancel()
    assert await databases.writer("db").count("DELETE FROM pets") == ChangeSize(3)
    with pytest.raises(ProcessLookupError):
        os.kill(child, 0)


async def test_counting_leaves_no_trace_and_sees_cascades(db, pets):
    before = folder_of(pets)
    sql = "DELETE FROM owners WHERE id = 1 RETURNING id;"
    assert await db.count(sql) == ChangeSize(1, further_rows=2)
    assert folder_of(pets) == before
    assert await db.change(sql, ChangeSize(1, further_rows=2)) == 1
    assert await rows(db, "SELECT name FROM pets") == [["Kit"]]


@pytest.mark.parametrize(
    "meanwhile",
    [
        "UPDATE owners SET age = 50",
        "UPDATE owners SET age = 0",
        "INSERT INTO pets VALUES (2, 'New')",
    ],
)
async def test_a_change_rolls_back_if_its_number_has_moved(db, pets, meanwhile):
    sql = "WITH old AS (SELECT 35 AS age) DELETE FROM owners WHERE age > (SELECT age FROM old)"
    reach = await db.count(sql)
    run_sqlite(pets, meanwhile)
    with pytest.raises(Failure, match="rolled back"):
        await db.change(sql, reach)
    assert await rows(db, "SELECT count(*) FROM owners") == [[3]]


@pytest.mark.parametrize(
    "sql",
    [
        "DROP TABLE pets",
        "SELECT 1",
        "DELETE FROM pets; COMMIT",
        "/* /* */ DROP TABLE pets -- */ DELETE FROM pets",
        "/* /* */ COMMIT -- */ DELETE FROM pets",
        "UPDATE sqlite_master SET sql = ''",
        "INSERT INTO pets VALUES (99, 'no such owner')",
    ],
)
async def test_only_one_valid_change_of_rows_is_taken(db, pets, sql):
    before = folder_of(pets)
    with pytest.raises(BadInput):
        await db.count(sql)
    assert folder_of(pets) == before


async def test_a_locked_database_says_so(named, pets):
    with closing(sqlite3.connect(pets)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(Failure, match="has locked the database"):
            await rows(named(f"sqlite:///{pets}", 0.1).writer("db"), "SELECT 1")
