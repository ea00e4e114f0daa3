"""Which rows of which tables are one person's. A test holds every table to one of these lists."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Column, ColumnElement, select

from bot.chat.places import Place
from bot.queues.keys import ACTION_OF_CARD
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


class PersonalRows(NamedTuple):
    """One person's rows of one table."""

    key: Column[Any]
    """Tells their rows of its table apart."""
    theirs: ColumnElement[bool]


def sources_of_work(person_id: str) -> Sequence[PersonalRows]:
    """What starts work by itself. A reminder for them holds their name, address and zone."""
    reminded = (t.reminders.c.owner == person_id) | (t.reminders.c.receiver == person_id)
    return [
        PersonalRows(t.reminders.c.id, reminded),
        PersonalRows(t.respondents.c.survey, t.respondents.c.person_id == person_id),
        PersonalRows(t.surveys.c.id, t.surveys.c.owner == person_id),
        PersonalRows(t.nudges.c.topic, t.nudges.c.owner == person_id),
        PersonalRows(
            t.delegates.c.owner,
            (t.delegates.c.owner == person_id) | (t.delegates.c.delegate == person_id),
        ),
        PersonalRows(t.mail_feeds.c.owner, t.mail_feeds.c.owner == person_id),
        PersonalRows(t.consents.c.id, t.consents.c.owner == person_id),
    ]


def personal_rows(person_id: str) -> Sequence[PersonalRows]:
    """All of a person's rows, in an order in which they can be deleted."""
    direct, own_files = Place.direct(person_id).conversation, documents.c.scope == person_id
    asked = t.actions.c.asker == person_id
    return [
        *sources_of_work(person_id),
        # Those who had to approve hold copies of their cards.
        PersonalRows(t.outbox.c.id, ACTION_OF_CARD.in_(select(t.actions.c.id).where(asked))),
        PersonalRows(t.turns.c.number, t.turns.c.person_id == person_id),
        PersonalRows(t.marks.c.conversation, t.marks.c.conversation == direct),
        PersonalRows(t.actions.c.id, asked),
        PersonalRows(t.offers.c.id, t.offers.c.owner == person_id),
        PersonalRows(t.notes.c.id, t.notes.c.author == person_id),
        PersonalRows(t.logins.c.purpose, t.logins.c.owner == person_id),
        PersonalRows(t.people.c.id, t.people.c.id == person_id),
        PersonalRows(t.model_choices.c.scope, t.model_choices.c.scope == person_id),
        PersonalRows(events.c.id, events.c.owner == person_id),
        PersonalRows(mailbox.c.number, mailbox.c.owner == person_id),
        PersonalRows(
            passages.c.id, passages.c.document.in_(select(documents.c.id).where(own_files))
        ),
        PersonalRows(documents.c.id, own_files),
        PersonalRows(t.inbox.c.id, t.inbox.c.sender == person_id),
        PersonalRows(t.outbox.c.id, (t.outbox.c.owner == person_id) | (t.outbox.c.lane == direct)),
    ]
