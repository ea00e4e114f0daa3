"""What an approved action waits for, each mailbox's place in its feed, and a reminder's end."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.add_column("actions", sa.Column("wait", sa.JSON()))
    op.add_column("reminders", sa.Column("done_at", sa.DateTime()))
    op.create_table(
        "mail_feeds",
        sa.Column("owner", sa.Text(), primary_key=True),
        sa.Column("platform", sa.Text(), nullable=False),
        sa.Column("cursor", sa.Text()),
        sa.Column("due_at", sa.DateTime(), nullable=False, index=True),
    )
