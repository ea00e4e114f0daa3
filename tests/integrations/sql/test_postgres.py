"""Against a real server, with a superuser's login and with the tables' plain owner's."""

import asyncio
from decimal import Decimal

import asyncpg
import pytest

from integrations.failures import BadInput, Failure, Unconfirmed
from integrations.sql.backend import OWN_TABLES, ChangeSize
from tests.fakes.postgres import PASSWORD, SUPERUSER
from tests.integrations.sql.conftest import PETS

STATE = """
SELECT (SELECT array_agg(o::text) FROM owners o), (SELECT count(*) FROM pets),
  (SELECT last_value || '/' || is_called FROM owners_id_seq), (SELECT count(*) FROM pg_class),
  (SELECT count(*) FROM pg_roles), (SELECT count(*) FROM pg_replication_slots),
  (SELECT count(*) FROM pg_largeobject_metadata)
"""


@pytest.fixture
async def admin(postgres):
    connection = await asyncpg.connect(postgres)
    role = f"plain_{postgres.rpartition('/')[2]}"
    await connection.execute(
        f"""CREATE ROLE {role} LOGIN PASSWORD 'p@ss/w#rd'; GRANT ALL ON SCHEMA public TO {role};
        SET ROLE {role}; {PETS.replace("id INTEGER", "id SERIAL")}
        SELECT setval('owners_id_seq', 3); RESET ROLE; SELECT lo_from_bytea(77, 'x')"""
    )
    yield connection
    await connection.close()


@pytest.fixture
def plain(postgres):
    role = f"plain_{postgres.rpartition('/')[2]}"
    return postgres.replace(f"{SUPERUSER}:{PASSWORD}", f"{role}:p@ss/w#rd")


@pytest.fixture(params=["superuser", "plain"])
def url(request, postgres, plain, admin):
    return postgres if request.param == "superuser" else plain


@pytest.fixture
def db(named, url):
    return named(url).writer("db")


async def rows(db, sql):
    return (await db.read(sql, 100)).rows


async def test_no_query_changes_the_database_or_writes_a_file(db, admin, postgres_server):
    file, before = postgres_server.folder / "written", await admin.fetchrow(STATE)
    export = f"query_to_xml($$SELECT lo_export(77, '{file}')$$, true, true, '')"
    for sql in [
        "DELETE FROM pets",
        "WITH gone AS (DELETE FROM pets RETURNING *) SELECT * FROM gone",
        "SELECT * INTO copied FROM pets",
        "EXPLAIN ANALYZE DELETE FROM pets",
        "COMMIT; DELETE FROM pets",
        "COMMIT",
        "SET TRANSACTION READ WRITE",
        f"COPY pets TO '{file}'",
        f"COPY pets TO PROGRAM 'cat > {file}'",
        f"DO $$BEGIN COPY pets TO '{file}'; END$$",
        f"SELECT lo_export(77, '{file}')",
        f"SELECT set_config('role', 'none', true), {export}",
        f"SELECT set_config('session_authorization', '{SUPERUSER}', true), {export}",
        "SELECT nextval('owners_id_seq')",
        "SELECT set_config('transaction_read_only', 'off', true), nextval('owners_id_seq')",
        "SELECT set_config('transaction_read_only', NULL, true), setval('owners_id_seq', 9)",
        "SELECT pg_create_physical_replication_slot('slot')",
        "SELECT pg_read_file('postgresql.conf')",
        "ALTER SYSTEM SET work_mem = '1MB'",
    ]:
        with pytest.raises(BadInput):
            await db.read(sql, 100)
    for rolled_back in ["SELECT lo_create(0)", "EXPLAIN ANALYZE CREATE TABLE t AS SELECT 1"]:
        await asyncio.gather(db.read(rolled_back, 100), return_exceptions=True)
    assert await admin.fetchrow(STATE) == before
    assert not file.exists()


async def test_dblink_is_shut_or_the_login_is_refused(named, postgres, plain, admin):
    await admin.execute("CREATE EXTENSION dblink")
    db = named(postgres).writer("db")
    with pytest.raises(BadInput, match="permission denied for function dblink_exec"):
        await rows(db, f"SELECT dblink_exec('{postgres}', 'DELETE FROM pets')")
    counts = await asyncio.gather(*(rows(db, "SELECT count(*) FROM pets") for _ in range(3)))
    assert counts == [[[3]]] * 3
    with pytest.raises(Failure, match=r"may use dblink.*trust_login"):
        await rows(named(plain).writer("db"), "SELECT 1")
    assert await rows(named(plain, trust_login=True).writer("db"), "SELECT 1") == [[1]]


async def test_a_login_that_can_only_read_needs_nothing_more(named, plain, admin):
    role, database = await admin.fetchrow(
        "SELECT 'plain_' || current_database(), current_database()"
    )
    await admin.execute(
        f"""REASSIGN OWNED BY {role} TO {SUPERUSER}; GRANT SELECT ON pets TO {role};
        REVOKE TEMP ON DATABASE {database} FROM PUBLIC;
        ALTER ROLE {role} SET default_transaction_read_only = on"""
    )
    db = named(plain).writer("db")
    assert await rows(db, "SELECT count(*) FROM pets") == [[3]]
    assert [table.name for table in await db.tables()] == ["pets"]


async def test_a_login_that_may_become_a_superuser_steps_down_too(named, plain, admin):
    await admin.execute(f"GRANT {SUPERUSER} TO plain_{plain.rpartition('/')[2]}")
    with pytest.raises(BadInput, match="cannot set parameter"):
        await rows(named(plain).writer("db"), f"SELECT set_config('role', '{SUPERUSER}', true)")


async def test_values_names_and_limits(db, named, url, admin):
    await admin.execute("ALTER TABLE owners ENABLE ROW LEVEL SECURITY")  # neither is bound by it
    found = await db.read(
        """SELECT name, name, 0.10::numeric, date '2027-02-10', true, ARRAY[1, 2], 'NaN'::float,
        E'$body$ :x %s \\x1e', NULL FROM owners WHERE id = 1; -- done""",
        1,
    )
    assert (found.columns[:2], found.cut) == (["name", "name"], False)
    values = [Decimal("0.10"), "2027-02-10", True, "[1, 2]", "NaN", "$body$ :x %s \x1e", None]
    assert found.rows == [["홍길동", "홍길동", *values]]
    empty = await db.read("SELECT age FROM owners WHERE false", 1)
    assert (empty.columns, empty.rows) == (["age"], [])

    endless = await db.read("SELECT generate_series(1, 1e15)", 2)
    assert (endless.rows, endless.cut) == ([[1], [2]], True)
    with pytest.raises(Failure, match="row over 5 MB"):
        await rows(db, "SELECT repeat('x', 6000000)")
    unlimited = "set_config('statement_timeout', '0', false), " if PASSWORD in url else ""
    sql = f"SELECT {unlimited} pg_sleep(60)"
    with pytest.raises(Failure, match="was stopped after"):
        await rows(named(url, seconds=0.3).writer("db"), sql)
    assert not await admin.fetch("SELECT FROM pg_stat_activity WHERE wait_event = 'PgSleep'")

    owners, pets = await db.tables()
    assert "age integer" in owners.definition
    assert "FOREIGN KEY (owner) REFERENCES owners(id)" in pets.definition


COUNTED = [
    ("INSERT INTO owners (name) VALUES ('a, b'), ('(c');", 2),
    ("insert into public.owners as o values (DEFAULT, $$x'$$, 1) returning *", 1),
    ("INSERT INTO owners DEFAULT VALUES", 1),
    ("INSERT INTO pets (SELECT id, name FROM owners)", 3),
    ("INSERT INTO pets (name) VALUES ('a') UNION ALL VALUES ('b')", 2),
    ("INSERT INTO pets (owner) SELECT o.id FROM owners o JOIN pets p ON p.owner = o.id -- all", 3),
    ("INSERT INTO owners (id) VALUES (1), (50) ON CONFLICT (id) DO UPDATE SET age = 1", 2),
    ("""UPDATE "owners" o SET name = name || E'\\' WHERE' /* a /* b */ WHERE */""", 3),
    ("UPDATE ONLY owners SET age = (SELECT max(age) FROM owners) WHERE age IS NULL", 1),
    ("UPDATE owners SET age = CASE WHEN age IS DISTINCT FROM 1 THEN 2 END WHERE id < 3", 2),
    ("UPDATE owners SET age = (ARRAY[1, 2])[1] FROM pets p WHERE p.owner = owners.id", 2),
    ("WITH old AS (SELECT 2 AS id) DELETE FROM pets USING old WHERE owner = old.id", 1),
    ("DELETE FROM pets AS p WHERE p.name = ';' OR owner = 1 RETURNING name", 2),
    ("DELETE FROM pets", 3),
]


async def test_a_count_is_what_running_it_gives_and_leaves_no_trace(named, plain, admin):
    db = named(plain).writer("db")
    for sql, expected in COUNTED:
        before = await admin.fetchrow(STATE)
        assert (await db.count(sql)).rows == expected, sql
        assert await admin.fetchrow(STATE) == before
        await admin.execute("BEGIN")
        assert (await admin.execute(sql)).split()[-1] == str(expected)
        await admin.execute("ROLLBACK")


async def test_changes(db, admin):
    sql = "DELETE FROM owners WHERE age > 35"
    reach = await db.count(sql)
    assert reach == ChangeSize(1, further=("pets",))
    await admin.execute("UPDATE owners SET age = 50 WHERE id = 3")
    with pytest.raises(Failure, match="now touch 2 rows, not the 1"):
        await db.change(sql, reach)
    assert await admin.fetchval("SELECT count(*) FROM owners") == 3
    assert await db.change(sql, await db.count(sql)) == 2

    sql = "INSERT INTO owners (id) VALUES (1), (9) ON CONFLICT DO NOTHING"
    assert await db.count(sql) == ChangeSize(2, at_most=True)
    assert await db.change(sql, ChangeSize(2, at_most=True)) == 1

    before = await admin.fetchrow(STATE)
    for sql in [
        "TRUNCATE pets",
        "DELETE FROM pets; DROP TABLE pets",
        "/* /* */ DELETE */ DROP TABLE pets",
        "WITH gone AS (DELETE FROM pets) INSERT INTO owners (name) VALUES ('x')",
        "DELETE FROM pets WHERE nextval('owners_id_seq') > 0",
        "UPDATE owners SET aeg = 1",
    ]:
        with pytest.raises(BadInput):
            await db.count(sql)
    assert await admin.fetchrow(STATE) == before


async def test_a_connection_lost_while_saving_is_an_unknown_outcome(named, postgres, admin):
    await admin.execute(
        """CREATE FUNCTION hang_up() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(9); END';
        CREATE CONSTRAINT TRIGGER late AFTER DELETE ON pets INITIALLY DEFERRED
        FOR EACH ROW EXECUTE FUNCTION hang_up()"""
    )
    db = named(postgres).writer("db")
    reach = await db.count("DELETE FROM pets")
    assert reach.further == ("late()",)
    with pytest.raises(Unconfirmed):
        await db.change("DELETE FROM pets", reach)


async def test_urls_as_hosts_spell_them_and_no_password_in_an_error(named, postgres, admin, caplog):
    rest = postgres.partition("://")[2]
    for url in [
        f"postgres://{rest}?sslmode=disable&channel_binding=prefer&connect_timeout=9",
        f" postgresql+psycopg2://{rest}?ssl=false&schema=public&pgbouncer=true\n",
        f"jdbc:postgresql://{rest.partition('@')[2]}?user={SUPERUSER}&password={PASSWORD}",
    ]:
        assert await rows(named(url).writer("db"), "SELECT count(*) FROM pets") == [[3]]
    for url, why in [
        (f"{postgres}?sslmode=require", "rejected SSL"),
        (postgres.replace(PASSWORD, f"{PASSWORD}x"), "authentication failed"),
        (f"{postgres}_{PASSWORD}", "does not exist"),
        (postgres.replace("@127.0.0.1:", "@127.0.0.1:x"), "can't be opened"),
    ]:
        with pytest.raises(Failure, match=why) as caught:
            await rows(named(url).writer("db"), "SELECT 1")
        assert PASSWORD not in f"{caught.value} {caplog.text}"

    await admin.execute("".join(f"CREATE TABLE {name} ();" for name in OWN_TABLES))
    with pytest.raises(Failure, match="own store"):
        await rows(named(postgres).writer("db"), "SELECT 1")
