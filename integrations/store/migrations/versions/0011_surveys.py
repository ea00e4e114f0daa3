"""Questions to the team, and what the chat platforms need kept."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("people", sa.Column("direct_channel", sa.Text()))
    op.add_column(
        "actions", sa.Column("editable", sa.Boolean(), nullable=False, server_default=sa.true())
    )
    op.create_table(
        "surveys",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("key", sa.Text(), nullable=False, unique=True),
        sa.Column("platform", sa.Text(), nullable=False),
        sa.Column("owner", sa.Text(), nullable=False, index=True),
        sa.Column("asker", sa.JSON(), nullable=False),
        sa.Column("place", sa.JSON(), nullable=False),
        sa.Column("content", sa.JSON(), nullable=False),
        sa.Column("round", sa.Integer(), nullable=False),
        sa.Column("phase", sa.Text(), nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=False),
        sa.Column("closes_at", sa.DateTime(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("surveys_due", "surveys", ["phase", "due_at"])
    survey = sa.ForeignKey("surveys.id", ondelete="CASCADE")
    op.create_table(
        "respondents",
        sa.Column("survey", sa.Integer(), survey, primary_key=True),
        sa.Column("person_id", sa.Text(), primary_key=True, index=True),
        sa.Column("person", sa.JSON(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("picked", sa.JSON()),
        sa.Column("words", sa.Text()),
        sa.Column("message_key", sa.Text()),
        sa.Column("listening", sa.Boolean(), nullable=False),
    )
