"""A copy of one person's data, as JSON lines.

Columns are named one by one, so that a new one isn't given out unseen. Left out are credentials,
the handles in a place, and what others wrote: tool results, shared summaries and their reminders.
"""

from collections.abc import AsyncGenerator, Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, Table, case, select

from bot.approvals.action_store import NODBOT
from bot.records.json_lines import json_line
from bot.records.personal_tables import personal_rows
from integrations.calendar.tables import events
from integrations.documents.tables import documents
from integrations.llm.chat_format import assistant_from_chat, to_chat
from integrations.mail.tables import mailbox, sources
from integrations.store import tables as t
from integrations.store.database import Store
from integrations.store.paging import pages


class _Section(NamedTuple):
    kind: str
    rows: Select[*tuple[Any, ...]]
    key: Sequence[ColumnElement[Any]]


async def personal_lines(store: Store, person_id: str) -> AsyncGenerator[bytes, None]:
    """The bulky kinds come last."""
    for kind, rows, key in _sections(person_id):
        async for page in pages(store, rows, *key):
            for row in page:
                record = {"record": kind, **row._asdict()}
                if "message" in record and row.message["role"] == "assistant":
                    record["message"] = to_chat(assistant_from_chat(row.message).portable())
                yield json_line(record)


def _sections(person_id: str) -> Iterator[_Section]:
    held = {each.key.table: each for each in personal_rows(person_id)}

    def of(kind: str, table: Table, columns: str) -> _Section:
        key, theirs = held[table]
        named = table.c[tuple(dict.fromkeys([key.name, *columns.split()]))]
        return _Section(kind, select(*named).where(theirs), [key])

    yield of("preferences", t.people, "zone language hours signature")
    yield of("model_choice", t.model_choices, "model")
    yield of("linked_account", t.logins, "kind address")
    yield of("delegation", t.delegates, "delegate")
    yield of("nudge", t.nudges, "minutes due_at")
    yield of("note", t.notes, "scope text kept")
    reminders = of("reminder", t.reminders, "text receiver_name schedule due_at state task link")
    yield reminders._replace(rows=reminders.rows.where(t.reminders.c.owner == person_id))
    yield of("survey", t.surveys, "content phase")
    yield of("survey_answer", t.respondents, "picked words")
    yield of("summary", t.marks, "summary at")
    yield _messages(person_id)
    yield of("offer", t.offers, "text tool choices made_at")
    yield of("action", t.actions, "turn_id revision tool arguments state edits")
    yield _audit(person_id)
    yield _spend(person_id)
    yield of("event", events, "source")
    mail = of("mail", mailbox, "folder trashed unread date")
    yield mail._replace(rows=mail.rows.add_columns(sources.c.source).join_from(mailbox, sources))
    yield of("file", documents, "name added_at replaced content")


def _messages(person_id: str) -> _Section:
    turns, history = t.turns.c, t.history.c
    order = turns.number, history.step
    said = select(*order, history.turn_id, turns.origin, turns.asked_at, history.message)
    rows = said.join_from(t.turns, t.history).where(turns.person_id == person_id)
    return _Section("message", rows, order)


def _audit(person_id: str) -> _Section:
    audit = t.audit.c
    detail = case((audit.actor.in_([person_id, NODBOT]), audit.detail)).label("detail")
    facts = audit["id", "at", "action_id", "tool", "shown", "old_state", "new_state", "actor"]
    return _Section("audit", select(*facts, detail).where(audit.asker == person_id), [audit.id])


def _spend(person_id: str) -> _Section:
    spend = t.spend.c
    key = spend.day, spend.model
    amounts = spend["model_calls", "input_tokens", "output_tokens", "cost"]
    return _Section("spend", select(*key, *amounts).where(spend.person_id == person_id), key)
