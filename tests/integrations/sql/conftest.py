import sqlite3
from contextlib import closing

import pytest

from integrations.sql.databases import DatabaseEntry, Databases

PETS = """
CREATE TABLE owners (id INTEGER PRIMARY KEY, name TEXT UNIQUE, age INTEGER);
CREATE TABLE pets (owner INTEGER REFERENCES owners ON DELETE CASCADE, name TEXT);
INSERT INTO owners VALUES (1, '홍길동', 30), (2, 'Bo', 40), (3, 'Cy', NULL);
INSERT INTO pets VALUES (1, 'Rex'), (1, 'Tom'), (2, 'Kit');
"""


def run_sqlite(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


@pytest.fixture
def pets(tmp_path):
    """A SQLite file, alone in its folder."""
    path = tmp_path / "data" / "pets.db"
    path.parent.mkdir()
    run_sqlite(path, PETS)
    return path


@pytest.fixture
def named(tmp_path):
    """The operator's databases, with one called `db`."""
    own = tmp_path / "own.db"
    own.touch()

    def databases(url, seconds=30, **entry):
        entries = {"db": DatabaseEntry(url=url, **entry)}
        return Databases(entries, tmp_path, f"sqlite:///{own}", seconds)

    return databases
