"""Records who shared a file and where, and which of a file's versions is the current one."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from unicodedata import normalize

from sqlalchemy import ColumnElement, and_, delete, exists, insert, select, update

from integrations.documents.tables import UNINDEXED, documents, shares
from integrations.store.database import Record, Transaction, derive_id
from integrations.wording import well_formed

LOCK = "shares"
"""Held by every transaction that adds or removes a share."""

SHARES = select(shares, *documents.c["scope", "name", "folded_name"]).join_from(shares, documents)


@dataclass(frozen=True)
class Share:
    """How a file came to Nodbot. What isn't known, or doesn't apply, is empty."""

    person_id: str = ""
    person_name: str = ""
    conversation: str = ""
    message_key: str = ""
    attachment_id: str = ""
    source: str = ""
    """The path that it was imported from, or the mail that it was attached to."""


UNKNOWN = Share()


def clean_name(name: str) -> str:
    """A file's name as it is stored."""
    return normalize("NFC", well_formed(name)).replace("\0", "") or "-"


def turn_of(message_key: str) -> str:
    """The id of a message's turn."""
    return message_key and derive_id("turn", message_key)


async def record(tx: Transaction, file_id: str, share: Share, at: datetime) -> list[str]:
    """Store a share. Return the ids of the files that are no longer current anywhere."""
    values = {
        "document": file_id,
        "person_id": share.person_id,
        "conversation": share.conversation,
        "turn_id": turn_of(share.message_key),
        "attachment_id": share.attachment_id,
        "source": share.source,
    }
    same = [shares.c[name] == value for name, value in values.items()]
    if not share.message_key:  # it isn't a repeated delivery, so it is the latest version again
        await tx.execute(delete(shares).where(*same))
    if not await tx.rows(select(shares.c.number).where(*same)):
        rest = {"person_name": share.person_name, "shared_at": at, "replaced": False}
        await tx.execute(insert(shares).values(values | rest))
    [new] = await tx.rows(SHARES.where(*same))
    return await mark_replaced(tx, await choose_current(tx, new))


def versions_of(like: Record) -> ColumnElement[bool]:
    """A condition: the share is of the same path, or the same person's name in one conversation."""
    if like.source:
        return shares.c.source == str(like.source)
    named = documents.c.scope == like.scope, documents.c.folded_name == like.folded_name
    same = (
        shares.c[name] == getattr(like, name) for name in ("source", "person_id", "conversation")
    )
    return and_(shares.c.document.in_(select(documents.c.id).where(*named).correlate(None)), *same)


async def choose_current(tx: Transaction, like: Record) -> set[str]:
    """Of the versions of one file, those of the latest message stand. Return the ids of all."""
    # A thread's earlier messages may be fetched after its later ones.
    by_time = [] if like.source else [shares.c.shared_at.desc()]
    rows = await tx.rows(SHARES.where(versions_of(like)).order_by(*by_time, shares.c.number.desc()))
    for row in rows:
        current = row is rows[0] or (row.turn_id and row.turn_id == rows[0].turn_id)
        if row.replaced == bool(current):
            this = update(shares).where(shares.c.number == row.number)
            await tx.execute(this.values(replaced=not current))
    return {row.document for row in rows}


async def mark_replaced(tx: Transaction, file_ids: Collection[str]) -> list[str]:
    """Bring files into line with their shares. Return those that have just been replaced."""
    these = update(documents).where(documents.c.id.in_(file_ids))
    current = exists().where(shares.c.document == documents.c.id, ~shares.c.replaced)
    restored = these.where(documents.c.replaced, current)
    await tx.execute(restored.values(replaced=False, parts=UNINDEXED))
    outdated = these.where(~documents.c.replaced, ~current).values(replaced=True, parts=None)
    return [row.id for row in await tx.rows(outdated.returning(documents.c.id))]
