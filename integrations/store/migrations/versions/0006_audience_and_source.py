"""Who may see a step and who wrote it, when a card's time passes, and the post under way."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("history", sa.Column("outside_from", sa.Integer()))
    op.add_column("actions", sa.Column("ends_at", sa.DateTime()))
    op.add_column("outbox", sa.Column("sending", sa.JSON()))
    # Nothing says who wrote an older remark, or who could read a channel then, so assume the worst.
    op.execute(
        "UPDATE history SET outside_from = 0 "
        "WHERE turn_id IN (SELECT id FROM turns WHERE state = 'remark')"
    )
    op.execute(
        "UPDATE history SET audience = 'team' "
        "WHERE audience IS NULL AND CAST(outcomes AS TEXT) != '[]'"
    )
