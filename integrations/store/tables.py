"""The core's tables as they are today. A change here needs a migration beside it."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    text,
    true,
)

# Rows get deleted, and buttons and marks still name their ids, so tables never use an id again.
REVISION = "0013"
metadata = MetaData()


class Instant(TypeDecorator[datetime]):
    """A moment, stored in UTC because SQLite drops an offset without converting."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


def required(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, nullable=False)


def _holder() -> Column[Any]:
    """On a shared store, the lease of the process that has claimed the row."""
    return Column("holder", Text, ForeignKey("workers.id", ondelete="SET NULL"))


def _held(name: str) -> Index:
    """It is partial on PostgreSQL too. Saying so here would import that dialect."""
    return Index(f"{name}_held", "holder", sqlite_where=text("holder IS NOT NULL"))


workers = Table(
    "workers",
    metadata,
    Column("id", Text, primary_key=True),
    required("expires_at", Instant),
)

roles = Table("roles", metadata, Column("name", Text, primary_key=True), _holder())


def _queue(name: str, *columns: Column[Any]) -> Table:
    """A table of work whose rows are taken in order within each lane."""
    return Table(
        name,
        metadata,
        Column("id", Integer, primary_key=True),
        Column("key", Text, nullable=False, unique=True),
        required("platform", Text),
        required("lane", Text),
        required("state", Text),
        required("attempts", Integer),
        required("not_before", Instant),
        required("created_at", Instant),
        _holder(),
        *columns,
        _held(name),
        Index(f"{name}_waiting", "state", "platform", "lane"),
        sqlite_autoincrement=True,
    )


inbox = _queue(
    "inbox",
    required("sender", Text),
    required("needs_model", Boolean),
    required("strikes", Integer),  # counts the times that its handling may have ended the process
    Column("event", JSON(none_as_null=True)),
)
Index("inbox_lane", inbox.c.lane)

outbox = _queue(
    "outbox",
    required("owner", Text),
    required("place", JSON),
    Column("view", JSON(none_as_null=True)),  # null once it is withdrawn
    required("version", Integer),
    required("generation", Integer),  # counts the times that posts were taken back
    required("posted", JSON),
    Column("error", Text),
    Column("sending", JSON(none_as_null=True)),  # the view of a post whose outcome isn't known yet
)

turns = Table(
    "turns",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("origin", Text, nullable=False, index=True),
    Column("conversation", Text, nullable=False, index=True),
    required("person_id", Text),
    required("person", JSON),
    required("place", JSON),
    required("state", Text),
    required("steps", Integer),
    Column("stopped", Boolean),
    Column("task", Integer),
    Column("tools", JSON(none_as_null=True)),
    required("asked_at", Instant),
    Index("turns_by_person", "person_id", "asked_at"),
    sqlite_autoincrement=True,
)

history = Table(
    "history",
    metadata,
    Column("turn_id", Text, ForeignKey("turns.id"), primary_key=True),
    Column("step", Integer, primary_key=True),
    Column("audience", Text),  # a person's id, "team", or null for all who read the conversation
    Column("vendor", Text),
    required("message", JSON),
    required("outcomes", JSON),
    Column("usage", JSON(none_as_null=True)),
    Column("outside_from", Integer),  # where in the message the text that no member typed begins
)

actions = Table(
    "actions",
    metadata,
    Column("id", Text, primary_key=True),
    Column("batch", Text, nullable=False, index=True),
    required("position", Integer),
    required("revision", Integer),
    Column("turn_id", Text, ForeignKey("turns.id"), index=True),
    required("platform", Text),
    Column("asker", Text, nullable=False, index=True),
    required("person", JSON),
    required("place", JSON),
    required("tool", Text),
    required("arguments", JSON),
    required("gated", Boolean),
    required("shown", Boolean),  # a read that only waits its turn has no card
    required("needs", JSON),  # the positions of the actions that must be done first
    required("title", Text),
    required("fields", JSON),
    required("state", Text),
    Column("result", JSON(none_as_null=True)),
    required("ms", Integer),
    Column("decision", Text),
    Column("reason", Text),
    Column("edits", JSON(none_as_null=True)),
    Column("typed", JSON(none_as_null=True)),  # an edit that was refused, kept for the next try
    required("undoable", Boolean),
    Column("editable", Boolean, nullable=False, server_default=true()),
    required("expires_at", Instant),
    required("nods", JSON),  # the names of those who have approved, by id
    required("reviewers", JSON),  # the other people who were sent its card
    Column("denier", Text),
    Column("wait", JSON(none_as_null=True)),  # while it waits, `expires_at` is when it next wakes
    Column("proposal", Text),  # the card that it shares with others of its batch
    Column("ends_at", Instant),  # when the time that it is about will have passed
    _holder(),
    _held("actions"),
    Index("actions_expiring", "state", "platform", "expires_at"),
)

# It outlives the actions and the people that it names. Triggers refuse any DELETE, and any UPDATE
# but one that clears `shown` and `detail` of an action that never ran.
audit = Table(
    "audit",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("action_id", Text, nullable=False, index=True),
    required("asker", Text),
    required("asker_name", Text),
    required("tool", Text),
    Column("shown", JSON(none_as_null=True)),  # the card's fields, when it first asks for a nod
    Column("old_state", Text),
    required("new_state", Text),
    required("actor", Text),
    Column("detail", Text),
    required("at", Instant),
)

reminders = Table(
    "reminders",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", Text, nullable=False, unique=True),
    required("platform", Text),
    required("owner", Text),
    required("owner_name", Text),
    Column("receiver", Text, index=True),  # another person, or a channel
    Column("receiver_name", Text),
    required("reader", JSON),  # whose language and zone it is written in
    required("place", JSON),
    required("text", Text),
    Column("link", Text),
    required("schedule", JSON),
    required("due_at", Instant),
    required("state", Text),
    Column("asked_in", Text),  # the owner's zone when last asked; null if it never follows them
    required("task", Boolean),
    required("failures", Integer),
    Column("last_run", Text),
    Column("done_at", Instant),  # when its reader last pressed Done
    Column("fired_late_at", Instant),  # if this is in the future, the clock was wrong
    Column("rewinds", Integer, nullable=False, server_default="0"),  # counts such firings
    Index("reminders_due", "state", "due_at"),
    Index("reminders_by_owner", "owner", "state"),
    sqlite_autoincrement=True,
)

people = Table(
    "people",
    metadata,
    Column("id", Text, primary_key=True),
    Column("zone", Text),
    Column("language", Text),
    Column("hours", JSON(none_as_null=True)),
    Column("signature", Text),
    Column("direct_channel", Text),  # the platform's id for their direct messages, once opened
)

# Only of those who have something waiting on mail.
mail_feeds = Table(
    "mail_feeds",
    metadata,
    Column("owner", Text, primary_key=True),
    required("platform", Text),
    Column("cursor", Text),
    Column("due_at", Instant, nullable=False, index=True),
)

delegates = Table(
    "delegates",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("delegate", Text, primary_key=True, index=True),
)

surveys = Table(
    "surveys",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", Text, nullable=False, unique=True),
    required("platform", Text),
    Column("owner", Text, nullable=False, index=True),
    required("asker", JSON),
    required("place", JSON),  # where its report goes
    required("content", JSON),
    required("round", Integer),
    required("phase", Text),  # what happens at `due_at`: "ask", "remind" or "report"; else "over"
    required("due_at", Instant),
    required("closes_at", Instant),
    Index("surveys_due", "phase", "due_at"),
    sqlite_autoincrement=True,
)

respondents = Table(
    "respondents",
    metadata,
    Column("survey", Integer, ForeignKey("surveys.id", ondelete="CASCADE"), primary_key=True),
    Column("person_id", Text, primary_key=True, index=True),
    required("person", JSON),
    required("position", Integer),
    Column("picked", JSON(none_as_null=True)),  # the numbers of this round's choices
    Column("words", Text),
    Column("message_key", Text),  # of the message that the words were typed in
    required("listening", Boolean),  # their next direct message is their answer
)

bookmarks = Table(
    "bookmarks",
    metadata,
    Column("platform", Text, primary_key=True),
    required("heard_until", Instant),
)

logins = Table(
    "logins",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("purpose", Text, primary_key=True),
    required("kind", Text),
    Column("address", Text, nullable=False, index=True),
    Column("shared", Boolean),  # colleagues may see the address; null until its owner has answered
    required("sealed", LargeBinary),
)

offers = Table(
    "offers",
    metadata,
    Column("id", Text, primary_key=True),
    required("owner", Text),
    required("place", JSON),
    required("text", Text),
    required("tool", Text),
    required("choices", JSON),
    required("made_at", Instant),
    Column("decision", Text),
)

consents = Table(
    "consents",
    metadata,
    Column("id", Text, primary_key=True),  # a hash of the link's state
    required("owner", Text),
    required("sealed", LargeBinary),
    required("expires_at", Instant),
)

nudges = Table(
    "nudges",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("topic", Text, primary_key=True),
    required("platform", Text),
    required("minutes", Integer),
    Column("due_at", Instant, nullable=False, index=True),
)

notes = Table(
    "notes",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", Text, nullable=False, unique=True),
    Column("scope", Text, nullable=False, index=True),
    required("author", Text),
    required("text", Text),
    required("kept", Boolean),  # a forgotten note stays a while, for Undo
    sqlite_autoincrement=True,
)

marks = Table(
    "marks",
    metadata,
    Column("conversation", Text, primary_key=True),
    required("upto", Integer),  # the number of the last turn that was summarised or reset away
    Column("summary", JSON(none_as_null=True)),
    required("at", Instant),  # when the last summarised turn was asked, or the reset
)

model_choices = Table(
    "model_choices",
    metadata,
    Column("scope", Text, primary_key=True),
    required("model", Text),
)

spend = Table(
    "spend",
    metadata,
    Column("day", Text, primary_key=True),
    Column("person_id", Text, primary_key=True),
    Column("model", Text, primary_key=True),
    required("name", Text),
    required("model_calls", Integer),
    required("input_tokens", BigInteger),
    required("output_tokens", BigInteger),
    required("cost", Float),
)
