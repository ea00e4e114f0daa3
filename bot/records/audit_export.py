"""The audit, oldest first, as JSON lines or as CSV."""

import json
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from datetime import datetime

from sqlalchemy import select

from bot.records.export_filter import ExportFilter
from bot.records.json_lines import json_line
from integrations.spreadsheet import to_csv
from integrations.store.database import Record, Store
from integrations.store.paging import pages
from integrations.store.tables import actions, audit


async def audit_jsonl(store: Store, selection: ExportFilter) -> AsyncGenerator[bytes, None]:
    async for page in _pages(store, selection):
        yield b"".join(json_line(row._asdict()) for row in page)


async def audit_csv(store: Store, selection: ExportFilter) -> AsyncGenerator[bytes, None]:
    names = audit.c.keys()
    yield (heading := to_csv(names, []))
    async for page in _pages(store, selection):
        yield to_csv(names, [list(map(_cell, row)) for row in page]).removeprefix(heading)


def _pages(store: Store, selection: ExportFilter) -> AsyncIterator[Sequence[Record]]:
    turn = select(actions.c.turn_id).where(actions.c.id == audit.c.action_id).scalar_subquery()
    chosen = select(audit).where(*selection.on(audit.c.at, audit.c.asker, turn))
    return pages(store, chosen, audit.c.id)


def _cell(value: object) -> object:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return value.isoformat() if isinstance(value, datetime) else value
