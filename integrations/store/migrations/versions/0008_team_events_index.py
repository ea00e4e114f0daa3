"""An index that finds a day's built-in events of the whole team, for their guests' agendas."""

from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_index("events_of_team", "events", ["lengthy", "starts_at", "id", "ends_at"])
