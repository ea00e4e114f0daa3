"""Who shared each file, taken from the turns that attached the files stored so far."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

_ATTACHED = "\n(Attached file: "
_UNKNOWN = ("person_id", "person_name", "conversation", "turn_id", "attachment_id", "source")
_documents = sa.table(
    "documents",
    *map(sa.column, ("id", "scope", "name", "folded_name", "parts")),
    sa.column("added_at", sa.DateTime()),
    sa.column("replaced", sa.Boolean()),
    sa.column("unreadable", sa.JSON()),
)
_turns = sa.table(
    "turns",
    *map(sa.column, ("id", "number", "origin", "person_id")),
    sa.column("person", sa.JSON()),
    sa.column("asked_at", sa.DateTime()),
)
_history = sa.table(
    "history", sa.column("turn_id"), sa.column("step"), sa.column("message", sa.JSON())
)


def upgrade() -> None:
    shares = op.create_table(
        "shares",
        sa.Column("number", sa.Integer(), primary_key=True),
        sa.Column(
            "document", sa.Text(), sa.ForeignKey("documents.id", ondelete="CASCADE"), nullable=False
        ),
        *(sa.Column(name, sa.Text(), nullable=False) for name in _UNKNOWN),
        sa.Column("shared_at", sa.DateTime(), nullable=False),
        sa.Column("replaced", sa.Boolean(), nullable=False),
    )
    op.create_index("shares_by_document", "shares", ["document"])
    op.create_index("shares_by_person", "shares", ["person_id", "document"])
    op.create_index("shares_by_turn", "shares", ["turn_id", "document"])
    op.create_index("shares_by_attachment", "shares", ["attachment_id", "document"])
    op.create_index("shares_by_source", "shares", ["source", "document"])

    connection = op.get_bind()
    files = connection.execute(sa.select(_documents).order_by(_documents.c.added_at)).all()
    rows, latest = [], dict[tuple[str, ...], str]()
    for file, turn in reversed(list(_attached(connection, files))):
        versions = file.scope, file.folded_name, turn.person_id, turn.origin
        known = {
            "person_id": turn.person_id,
            "person_name": turn.person["name"],
            "conversation": turn.origin,
            "turn_id": turn.id,
            "shared_at": turn.asked_at,
            "replaced": latest.setdefault(versions, turn.id) != turn.id,
        }
        rows.append(_share(file) | known)
    traced = {row["document"] for row in rows}
    rows += [_share(file) for file in files if file.id not in traced]
    if rows:
        op.bulk_insert(shares, rows[::-1])

    # A file that someone else's had replaced is current again. The next search indexes it.
    current = {row["document"] for row in rows if not row["replaced"]}
    for file in files:
        if file.replaced and file.id in current:
            this = sa.update(_documents).where(_documents.c.id == file.id)
            connection.execute(this.values(replaced=False, parts=0 if file.unreadable else -1))


def _share(file: Any) -> dict[str, Any]:
    """What the file itself shows. One in direct messages has their reader as its scope."""
    share = dict.fromkeys(_UNKNOWN, "")
    platform, in_dms, _ = file.scope.partition(":")
    if in_dms and "/" not in platform:
        share |= {"person_id": file.scope, "conversation": f"{platform}/{file.scope}"}
    return share | {"document": file.id, "shared_at": file.added_at, "replaced": file.replaced}


def _attached(connection: sa.Connection, files: Any) -> Iterator[tuple[Any, Any]]:
    """Files with the turns that attached them, oldest first. A turn names a file, and means the
    one that had that name at the time."""
    named = defaultdict(list)
    for file in files:
        named[file.scope, file.name].append(file)
    said = sa.select(_turns, _history.c.message).join_from(
        _turns, _history, (_history.c.turn_id == _turns.c.id) & (_history.c.step == 0)
    )
    with_files = said.where(sa.cast(_history.c.message, sa.Text).contains(_ATTACHED.lstrip()))
    for turn in connection.execute(with_files.order_by(_turns.c.asked_at, _turns.c.number)):
        direct = turn.origin.partition("/")[2]
        scope = turn.origin.rpartition("/")[0] if "/" in direct else direct
        lines = turn.message["content"].split(_ATTACHED)[1:]
        names = {n.partition("\n")[0][:-1].partition(" It can be mailed, but: ")[0] for n in lines}
        for name in sorted(names):
            before = [file for file in named[scope, name] if file.added_at <= turn.asked_at]
            yield from ((file, turn) for file in before if file.added_at == before[-1].added_at)
