"""The calendars' tables. A change here needs a migration beside it."""

from sqlalchemy import JSON, Boolean, Column, Index, Integer, Table, Text

from integrations.store.tables import Instant, metadata, required

events = Table(
    "events",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    required("revision", Integer),
    # Every occurrence lies between these two, in whichever zone it is read.
    required("starts_at", Instant),
    required("ends_at", Instant),
    # The others can be found by their start alone.
    required("lengthy", Boolean),
    # For times that name no zone.
    required("zone", Text),
    required("words", Text),
    # One event, or a series with its exceptions, as iCalendar.
    required("source", Text),
    Index("events_by_time", "owner", "lengthy", "starts_at", "id", "ends_at"),
    Index("events_of_team", "lengthy", "starts_at", "id", "ends_at"),
)

letters = Table(
    "calendar_letters",
    metadata,
    Column("id", Text, primary_key=True),
    required("act", Text),
    required("made_at", Instant),
    # The letter until it is taken for sending, and from then on only how that went.
    Column("letter", JSON(none_as_null=True)),
    Column("posted", JSON(none_as_null=True)),
    Index("calendar_letters_by_act", "act"),
)
