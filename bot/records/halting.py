"""Ends one person's unfinished turns and waiting cards."""

from sqlalchemy import update

from bot.agent.turns import TurnState
from bot.approvals.action_store import ActionStore
from bot.toolbox.outcome import State
from integrations.store.database import Transaction
from integrations.store.tables import actions, turns


async def halt_requests(tx: Transaction, rows: ActionStore, person_id: str, actor: str) -> None:
    """Stop a person's turns and cards. A write that has begun goes on, for the audit."""
    unfinished = (
        turns.c.person_id == person_id,
        turns.c.state.in_([TurnState.RUNNING, TurnState.WAITING]),
    )
    await tx.execute(update(turns).where(*unfinished).values(stopped=True))
    await rows.end_unstarted(tx, actions.c.asker == person_id, State.EXPIRED, actor)
