"""What a reminder needs to recover from a clock that was ahead."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("reminders", sa.Column("fired_late_at", sa.DateTime()))
    op.add_column(
        "reminders", sa.Column("rewinds", sa.Integer(), nullable=False, server_default="0")
    )
