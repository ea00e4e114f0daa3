import shutil

import pytest

from integrations.child.pool import Pool
from integrations.database_url import read_address
from integrations.failures import BadInput, Failure
from integrations.store.opening import open_store


async def count(databases):
    return (await databases.source("db").reader.read("SELECT count(*) FROM pets", 9)).rows


@pytest.mark.parametrize(
    "url",
    [
        "sqlite:///data/pets.db",
        "sqlite+aiosqlite:///./data/pets.db?timeout=5",
        "sqlite:///{home}/data/pets.db",
        "sqlite:///file:data/pets.db?mode=ro&uri=true",
        "sqlite://data/pets.db",
        "sqlite:///~/data/pets.db",
        "data/pets.db",
    ],
)
def test_a_file_is_found_however_it_is_spelled(url, pets, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert read_address(url.format(home=tmp_path)).file(tmp_path) == pets


async def test_a_file_may_have_any_name(named, pets):
    pets.rename(pets.with_name("우리 100% #1.db"))
    assert await count(named("sqlite:///data/우리 100% #1.db")) == [[3]]


@pytest.mark.parametrize("password", ["p@ss", "a/b#c", "a?b:c", "p%40ss", "123"])
def test_a_password_is_escaped_and_hidden(password):
    address = read_address(f"postgres://ann:{password}@db.example:5432/app?application_name=a@b")
    assert address.url.endswith("@db.example:5432/app?application_name=a@b")
    assert address.url.count("@") == 2
    assert address.scrub(ValueError(f"bad {password}")) == "bad [secret]"
    assert password not in repr(address)


async def test_a_missing_file_is_never_created(named, tmp_path):
    with pytest.raises(Failure, match=r"there is no file .*typo\.db"):
        named("sqlite:///typo.db").writer("db")
    assert not (tmp_path / "typo.db").exists()
    (tmp_path / "notes.db").write_text("These are no tables. " * 20)
    with pytest.raises(Failure, match="not a database"):
        await count(named("sqlite:///notes.db"))
    with pytest.raises(Failure, match="should look like"):
        named("host=db password=hunter2").source("db")


async def test_nodbots_own_store_is_refused_linked_or_copied(named, tmp_path):
    own = tmp_path / "own.db"
    async with open_store(own):
        (tmp_path / "soft.db").symlink_to(own)
        (tmp_path / "hard.db").hardlink_to(own)
    shutil.copy(own, tmp_path / "backup.db")
    for name in ("own.db", f"../{tmp_path.name}/own.db", "soft.db", "hard.db", "backup.db"):
        with pytest.raises(Failure, match="own store"):
            await count(named(f"sqlite:///{name}"))


async def test_another_dialect_is_read_only_on_the_operators_word(
    named, pets, tmp_path, monkeypatch
):
    """SQLAlchemy's own SQLite dialect stands in for one, installed under another name."""
    package = tmp_path / "site" / "otherdb-1.dist-info"
    package.mkdir(parents=True)
    (package / "METADATA").write_text("Name: otherdb\nVersion: 1\n")
    (package / "entry_points.txt").write_text(
        "[sqlalchemy.dialects]\notherdb = sqlalchemy.dialects.sqlite.pysqlite:dialect\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(package.parent))
    monkeypatch.setattr("integrations.sql.databases._CHILDREN", Pool(1))  # which has that path
    with pytest.raises(Failure, match="connection to otherdb read-only"):
        named(f"otherdb:///{pets}").source("db")
    databases = named(f"otherdb:///{pets}", trust_login=True)
    assert await count(databases) == [[3]]
    assert "REFERENCES owners(id)" in (await databases.source("db").reader.tables())[1].definition
    with pytest.raises(BadInput, match="only SQLite and PostgreSQL"):
        databases.writer("db")
    with pytest.raises(Failure, match="Can't load plugin") as caught:
        await count(named("nosuchdb://ann:hunter2@127.0.0.1/app", trust_login=True))
    assert "hunter2" not in str(caught.value)


def test_the_operator_can_forbid_changes(named, pets):
    with pytest.raises(BadInput, match="read_only = true"):
        named(f"sqlite:///{pets}", read_only=True).writer("db")
