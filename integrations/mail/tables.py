"""The built-in mailbox's tables. A change here needs a migration beside it."""

from sqlalchemy import JSON, Boolean, Column, ForeignKey, Index, Integer, LargeBinary, Table, Text

from integrations.store.fulltext import FullText
from integrations.store.tables import Instant, metadata, required

mailbox = Table(
    "mailbox",
    metadata,
    Column("number", Integer, primary_key=True),
    required("id", Text),
    required("owner", Text),
    required("folder", Text),
    required("trashed", Boolean),
    required("unread", Boolean),
    required("delivered", Boolean),
    required("date", Instant),
    required("sender", Text),  # this and the next are folded, for searching
    required("recipients", Text),
    required("envelope", JSON),
    Column("flags", Text, nullable=False, server_default=""),  # a star and labels, each in <>
    Column("thread", Text),  # if this and the next are null, listing the mail fills them in
    Column("details", JSON(none_as_null=True)),
    Index("mailbox_by_thread", "owner", "thread"),
    Index("mailbox_by_id", "id", "owner", unique=True),
    Index("mailbox_by_date", "owner", "date"),
    Index("mailbox_by_folder", "owner", "folder", "date"),
)

# Apart from the rest, so that a search never has to step over an attachment.
sources = Table(
    "mailbox_sources",
    metadata,
    Column("number", Integer, ForeignKey("mailbox.number", ondelete="CASCADE"), primary_key=True),
    required("source", LargeBinary),
)

words = FullText("mailbox_fts")
