"""Takes the buttons off cards that nobody answered in time.

It also ends, as unknown, an action that a crash cut short and that no click came back to finish.
"""

from collections.abc import Collection
from dataclasses import replace
from datetime import date, datetime, time, timedelta

from sqlalchemy import ColumnElement, select

from bot.approvals.action_store import NODBOT, ActionStore, read_actions
from bot.approvals.cards import glimpse_of
from bot.approvals.runner import interrupted_outcome
from bot.schedule.scheduler import MAX_DUE_ROWS
from bot.toolbox.outcome import UNSETTLED, State
from integrations.json_data import Json
from integrations.store.database import Transaction
from integrations.store.tables import actions
from integrations.wording import Text
from tools.registry import EXCLUSIVE, Tool
from tools.when.schedule import Schedule

_NOT_APPROVED = Text(
    "{about}\nIts card ran out before it was approved. Ask again if you still want it.",
    "{about}\n승인되지 않은 채 카드가 만료되었습니다. 필요하면 다시 요청해 주세요.",
)


def end_of(tool: Tool, shown: Json, now: datetime) -> datetime | None:
    """The last moment that a card's values name, if they name one that is still to come."""
    if shown.get("repeat") or shown.get("series"):
        return None
    # A mail that was to go later must not go at once because its card was approved late.
    shown = {"send_at": shown["send_at"]} if shown.get("send_at") else shown
    moments = []
    for name, value in shown.items():
        match value:
            case Schedule(repeats=True):
                return None
            case Schedule():
                moments.append(value.start)
            case [datetime(), *_]:
                moments.append(max(value))
            case datetime():
                moments.append(value if value.tzinfo else value.replace(tzinfo=now.tzinfo))
            case date() if value < date.max:
                over = value if tool.is_marked(name, EXCLUSIVE) else value + timedelta(days=1)
                moments.append(datetime.combine(over, time(), now.tzinfo))
    last = max(moments, key=datetime.timestamp, default=now)
    return last if now.timestamp() < last.timestamp() and last.year < date.max.year else None


class Expiry:
    """The actions whose time runs out, as the scheduler sees them."""

    table = actions
    due_at = actions.c.expires_at

    def __init__(self, rows: ActionStore, platforms: Collection[str]) -> None:
        self._actions = rows
        self.waiting: ColumnElement[bool] = (
            actions.c.state.in_(UNSETTLED) & actions.c.platform.in_(platforms) & actions.c.gated
        )

    async def fire(self, tx: Transaction, now: datetime) -> None:
        due = select(actions).where(self.waiting, actions.c.expires_at <= now).limit(MAX_DUE_ROWS)
        told = set[str]()
        # In one order, so that two processes can't each hold a batch that the other wants.
        for action in sorted(
            await read_actions(tx, due), key=lambda each: (each.batch, each.position)
        ):
            if action.state is State.RUNNING:
                ended = action.ended(interrupted_outcome(action), now)
            else:
                ended = replace(action, state=State.EXPIRED)
            moved = await self._actions.move(tx, action, ended, NODBOT)
            if moved and action.state is State.PENDING and action.card not in told:
                told.add(action.card)
                text = _NOT_APPROVED.format(about=" · ".join(glimpse_of(action)))
                self._actions.tell(tx, ended, text[action.person.language])
