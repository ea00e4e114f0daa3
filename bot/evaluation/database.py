"""A world's team database: a SQLite file in the sandbox's folder. Call these in a thread."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from sqlalchemy import (
    Column,
    Engine,
    Float,
    Integer,
    MetaData,
    NullPool,
    Table,
    Text,
    create_engine,
)
from sqlalchemy.engine import URL

from bot.evaluation.cases import Row
from integrations.json_data import Json

FILE = "team.db"
_TYPES = {int: Integer, float: Float, str: Text}


def create_database(home: Path, tables: Mapping[str, Sequence[Row]]) -> None:
    """Make each table with the columns and types of its first row."""
    with _engine(home).begin() as connection:
        for name, rows in tables.items():
            columns = [Column[Any](key, _TYPES[type(value)]) for key, value in rows[0].items()]
            (table := Table(name, MetaData(), *columns)).create(connection)
            connection.execute(table.insert(), [dict.fromkeys(rows[0]) | row for row in rows])


def database_rows(home: Path) -> list[Json]:
    if not (home / FILE).exists():
        return []
    with _engine(home).connect() as connection:
        (metadata := MetaData()).reflect(connection)
        return [
            {"table": name, "row": dict(row)}
            for name, table in metadata.tables.items()
            for row in connection.execute(table.select()).mappings()
        ]


def _engine(home: Path) -> Engine:
    return create_engine(URL.create("sqlite", database=str(home / FILE)), poolclass=NullPool)
