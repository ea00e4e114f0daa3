"""The library's tables. A change here needs a migration beside it."""

from sqlalchemy import JSON, Boolean, Column, ForeignKey, Index, Integer, LargeBinary, Table, Text

from integrations.store.fulltext import FullText
from integrations.store.tables import Instant, metadata, required

UNINDEXED = -1
"""The `parts` of a file that is current again, and whose passages the next search stores."""

documents = Table(
    "documents",
    metadata,
    Column("id", Text, primary_key=True),
    required("scope", Text),
    required("name", Text),
    required("folded_name", Text),
    required("added_at", Instant),
    required("replaced", Boolean),  # wherever it was shared
    Column("parts", Integer),  # None until all its passages are stored; 0 if it has no text
    Column("unreadable", JSON),
    required("content", LargeBinary),  # last, so that reading the others needn't pass over it
    Index("documents_by_name", "scope", "folded_name"),
    Index("documents_by_parts", "scope", "parts"),
)

# A row for each time that a file was attached or imported. What is not known is "".
shares = Table(
    "shares",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("document", Text, ForeignKey("documents.id", ondelete="CASCADE"), nullable=False),
    required("person_id", Text),
    required("person_name", Text),
    required("conversation", Text),
    required("turn_id", Text),  # of its message, whose key an upgraded store no longer has
    required("attachment_id", Text),
    required("source", Text),  # the path that it was imported from
    required("shared_at", Instant),
    required("replaced", Boolean),
    Index("shares_by_document", "document"),
    # Each ends in `document`, since most rows have "" in the first column.
    Index("shares_by_person", "person_id", "document"),
    Index("shares_by_turn", "turn_id", "document"),
    Index("shares_by_attachment", "attachment_id", "document"),
    Index("shares_by_source", "source", "document"),
)

passages = Table(
    "passages",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("document", Text, ForeignKey("documents.id"), nullable=False),
    required("position", Integer),
    required("part", Integer),
    Column("page", Integer),
    Column("sheet", Text),
    Column("heading", Text),
    required("text", Text),
    Index("passages_in_order", "document", "position", unique=True),
)

passage_index = FullText("passages_fts")
