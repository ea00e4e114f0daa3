"""A store's raw rows and the chat that goes with them, as JSON lines that no model code reads."""

import json
import re
import sqlite3
from base64 import b64decode, b64encode
from contextlib import closing
from datetime import datetime
from pathlib import Path

from alembic import command, config
from pydantic import TypeAdapter
from simcord.backend.models import Channel, Message
from sqlalchemy.ext.asyncio import create_async_engine

RELEASES = Path(__file__).with_name("releases")
_CHANNEL, _MESSAGE = TypeAdapter(Channel), TypeAdapter(Message)


def save(file, store, chat, now, **threads):
    with closing(sqlite3.connect(store)) as connection:
        connection.row_factory = sqlite3.Row
        listed = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        names = [name for (name,) in listed if not re.search("^sqlite_|_fts_|^alembic", name)]
        (revision,) = connection.execute("SELECT version_num FROM alembic_version").fetchone()
        rows = [
            [name, dict(row)]
            for name in names
            for row in connection.execute(f"SELECT {'rowid, ' * ('_fts' in name)}* FROM {name}")
        ]
    about = {"revision": revision, "now": now.isoformat(), "threads": threads, "ids": _ids(chat)}
    lines = [about, *rows, *(["chat", each] for each in _shown(chat))]
    options = {"ensure_ascii": False, "default": lambda raw: {"base64": b64encode(raw).decode()}}
    file.write_text("".join(json.dumps(line, **options) + "\n" for line in lines), "utf-8")


async def load(file, store, chat, clock):
    """Fill an empty store at the release's own revision, and the chat. Return its threads."""
    text = file.read_text("utf-8")
    then, now = json.loads(text.partition("\n")[0])["ids"], _ids(chat)
    ids = {str(then[name]): str(now[name]) for name in then}
    text = re.sub(r"\d{18,19}", lambda number: ids.get(number[0], number[0]), text)
    about, *lines = map(json.loads, text.splitlines())
    clock.now = datetime.fromisoformat(about["now"])
    _show(chat, [each for name, each in lines if name == "chat"])
    rows = [(name, row) for name, row in lines if name != "chat"]
    driven = store.replace("postgresql", "postgresql+asyncpg", 1)
    engine = create_async_engine(driven.replace("sqlite", "sqlite+aiosqlite", 1))
    async with engine.begin() as connection:
        await connection.run_sync(_fill, about["revision"], rows)
    await engine.dispose()
    return about["threads"]


def _fill(connection, revision, rows):
    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", "integrations.store:migrations")
    postgres, run = connection.dialect.name == "postgresql", connection.exec_driver_sql
    # A table may come before one that it refers to.
    run("SET LOCAL session_replication_role = replica" if postgres else "PRAGMA journal_mode=WAL")
    command.upgrade(settings, revision)
    for name, row in rows:
        columns = ", ".join(f'"{column}"' for column in row)
        values = ", ".join(_literal(value, postgres) for value in row.values())
        run(f"INSERT INTO {name} ({columns}) VALUES ({values})")
    serial = "SELECT table_name, column_name FROM information_schema.columns "
    for name, key in run(serial + "WHERE column_default ~ 'nextval'").all() if postgres else ():
        run(f"SELECT setval(pg_get_serial_sequence('{name}', '{key}'), max({key})) FROM {name}")


def _literal(value, postgres):
    """Both databases give a quoted value its column's type."""
    if isinstance(value, dict):
        digits = b64decode(value["base64"]).hex()
        return rf"'\x{digits}'" if postgres else f"X'{digits}'"
    return "NULL" if value is None else "'{}'".format(str(value).replace("'", "''"))


def _ids(chat):
    """The simulated Discord numbers these afresh."""
    if chat.name == "slack":
        return {}
    people = {who: chat.people[who].id for who in ("ana", "ben", "min")}
    return people | {"me": chat.me, "guild": chat.guild.id, "channel": chat.channel.id}


def _shown(chat):
    if chat.name == "slack":
        return chat.messages
    backend = chat.env.backend
    made = [each for each in backend.channels.values() if each.is_thread or each.recipient_ids]
    said = [m for each in backend.messages.values() for m in each.values() if not m.is_ephemeral]
    return [
        kind.dump_python(each, mode="json", exclude_defaults=True)
        for kind, every in ((_CHANNEL, made), (_MESSAGE, said))
        for each in every
    ]


def _show(chat, shown):
    if chat.name == "slack":
        chat.messages += shown
        return
    backend = chat.env.backend
    for each in shown:
        if "author_id" in each:
            message = _MESSAGE.validate_python(each | {"attachments": []})
            backend.messages[message.channel_id][message.id] = message
        else:
            channel = backend.channels[each["id"]] = _CHANNEL.validate_python(each)
            backend.messages[channel.id] = {}
            backend.dm_channels |= dict.fromkeys(channel.recipient_ids, channel.id)
            if channel.is_thread:
                backend.get_guild(channel.guild_id).thread_ids.append(channel.id)
