"""Brings a store to today's schema."""

import re
import threading
from pathlib import Path

from filelock import FileLock
from sqlalchemy import URL, Connection, NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from integrations.failures import Failure
from integrations.private_files import PRIVATE
from integrations.store.tables import REVISION

_ONE_AT_A_TIME = threading.Lock()  # Alembic keeps its state in a module


def is_current(revision: str, where: str) -> bool:
    """Refuse, untouched, a store that is newer than this code, or another program's."""
    if not re.fullmatch(r"(\d{4})?", revision):
        raise Failure(
            f"The database at {where} is another program's. "
            "Point DATABASE_URL at a database for Nodbot alone."
        )
    if revision > REVISION:
        raise Failure(
            f"The store at {where} was written by a newer Nodbot. "
            "Upgrade Nodbot, or point NODBOT_HOME or DATABASE_URL elsewhere."
        )
    return revision == REVISION


def upgrade(connection: Connection) -> None:
    from alembic import command, config

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", "integrations.store:migrations")
    command.upgrade(settings, "head")


def upgrade_file(path: Path) -> None:
    by_hand = {"timeout": 30, "isolation_level": None}
    url = URL.create("sqlite", database=str(path))
    engine = create_engine(url, connect_args=by_hand, poolclass=NullPool)
    lock = FileLock(f"{path}.migrate.lock", 120, mode=PRIVATE)
    # Processes that start together take turns: SQLite refuses, rather than queues, a change
    # of journal mode.
    try:
        with _ONE_AT_A_TIME, lock, engine.begin() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            upgrade(connection)
    except DBAPIError as error:
        raise error.orig or error from None
