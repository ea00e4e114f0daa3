"""Ends one person's unfinished turns and waiting cards."""

from sqlalchemy import select, update

from bot.approvals.actions import Actions
from integrations.store.database import Transaction
from integrations.store.tables import actions, turns


async def halt_requests(tx: Transaction, rows: Actions, person_id: str, actor: str) -> None:
    """Only a write that has begun goes on, since its outcome belongs in the audit."""
    unfinished = turns.c.person_id == person_id, turns.c.state.in_(["running", "waiting"])
    await tx.execute(update(turns).where(*unfinished).values(stopped=True))
    waiting = actions.c.asker == person_id, actions.c.state.in_(["pending", "approved"])
    for action in await tx.rows(select(actions).where(*waiting)):
        await rows.move(tx, action, "expired", actor)
