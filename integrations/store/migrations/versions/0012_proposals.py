"""Proposals, signatures, delegates, and what the built-in mailbox needs for triage."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("actions", sa.Column("proposal", sa.Text()))
    op.add_column("people", sa.Column("signature", sa.Text()))
    op.add_column("mailbox", sa.Column("flags", sa.Text(), nullable=False, server_default=""))
    op.add_column("mailbox", sa.Column("thread", sa.Text()))
    op.add_column("mailbox", sa.Column("details", sa.JSON()))
    op.create_index("mailbox_by_thread", "mailbox", ["owner", "thread"])

    op.create_table(
        "delegates",
        sa.Column("owner", sa.Text(), primary_key=True),
        sa.Column("delegate", sa.Text(), primary_key=True, index=True),
    )
