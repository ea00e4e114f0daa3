"""Which rows of which tables are one person's. A test holds every table to one of these lists."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Column, ColumnElement, select

from bot.chat.places import Place
from bot.records.deleting import CARDS_ACTION
from integrations.calendar.tables import events
from integrations.documents.tables import documents, passages
from integrations.mail.tables import mailbox
from integrations.store import tables as t

FOLLOWERS = {
    "shares",
    "history",
    "calendar_letters",
    "mailbox_sources",
    "mailbox_fts",
    "passages_fts",
}
"""Personal, and deleted with the rows that they hang on."""
KEPT = {"audit", "spend"}
"""Personal, and kept: the audit whole, and spend without the name, so that caps still hold."""
IMPERSONAL = {"alembic_version", "bookmarks", "roles", "workers"}


class Holding(NamedTuple):
    key: Column[Any]
    """Tells their rows of its table apart."""
    theirs: ColumnElement[bool]


def sources_of_work(person_id: str) -> Sequence[Holding]:
    """What starts work by itself. A reminder for them holds their name, address and zone."""
    reminded = (t.reminders.c.owner == person_id) | (t.reminders.c.receiver == person_id)
    return [
        Holding(t.reminders.c.id, reminded),
        Holding(t.nudges.c.topic, t.nudges.c.owner == person_id),
        Holding(t.consents.c.id, t.consents.c.owner == person_id),
    ]


def holdings(person_id: str) -> Sequence[Holding]:
    """In an order in which they can be deleted."""
    direct, own_files = Place.direct(person_id).conversation, documents.c.scope == person_id
    asked = t.actions.c.asker == person_id
    return [
        *sources_of_work(person_id),
        # Those who had to approve hold copies of their cards.
        Holding(t.outbox.c.id, CARDS_ACTION.in_(select(t.actions.c.id).where(asked))),
        Holding(t.turns.c.number, t.turns.c.person_id == person_id),
        Holding(t.marks.c.conversation, t.marks.c.conversation == direct),
        Holding(t.actions.c.id, asked),
        Holding(t.offers.c.id, t.offers.c.owner == person_id),
        Holding(t.notes.c.id, t.notes.c.author == person_id),
        Holding(t.logins.c.purpose, t.logins.c.owner == person_id),
        Holding(t.people.c.id, t.people.c.id == person_id),
        Holding(t.model_choices.c.scope, t.model_choices.c.scope == person_id),
        Holding(events.c.id, events.c.owner == person_id),
        Holding(mailbox.c.number, mailbox.c.owner == person_id),
        Holding(passages.c.id, passages.c.document.in_(select(documents.c.id).where(own_files))),
        Holding(documents.c.id, own_files),
        Holding(t.inbox.c.id, t.inbox.c.sender == person_id),
        Holding(t.outbox.c.id, (t.outbox.c.owner == person_id) | (t.outbox.c.lane == direct)),
    ]
