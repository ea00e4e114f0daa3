"""Whether colleagues may see a linked account's address."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("logins", sa.Column("shared", sa.Boolean()))
