"""Deletes what has been kept for long enough. What still waits stays, however old it is."""

from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, FromClause, exists, null, or_, select, update

from bot.agent.turns import TurnState
from bot.queues.keys import ACTION_OF_CARD, Topic
from bot.records.deleting import delete_all
from bot.toolbox.outcome import UNSETTLED, State
from integrations.store.database import Store
from integrations.store.tables import (
    actions,
    audit,
    consents,
    inbox,
    marks,
    notes,
    offers,
    outbox,
    reminders,
    surveys,
    turns,
)

NOBODY = ""
"""The sender of a message whose key alone is kept, to recognise a late redelivery."""

_GRACE = timedelta(days=7)
_CENTURY = 36_500
_NEVER_CHANGED = (Topic.FILE, Topic.EXPORT, Topic.HOME)


async def sweep(store: Store, now: datetime, days: int | None) -> None:
    """Without `days`, only what nobody can miss. Any number of processes may sweep at once."""
    await _leftovers(store, now)
    if days is not None:
        cutoff = now - timedelta(days=min(days, _CENTURY))
        await _conversations(store, cutoff)
        await _finished_work(store, cutoff)


async def _leftovers(store: Store, now: datetime) -> None:
    lately = now - _GRACE
    await delete_all(store, consents.c.id, consents.c.expires_at <= now)
    await delete_all(store, offers.c.id, offers.c.made_at < lately)
    await delete_all(store, inbox.c.id, inbox.c.sender == NOBODY, inbox.c.created_at < lately)
    bulky = or_(*(topic.rows for topic in _NEVER_CHANGED))
    await delete_all(store, outbox.c.id, bulky, _posted_before(lately))

    # The notes are read first: the action that forgot one is stored before it acts.
    forgotten = await store.rows(select(notes.c.id).where(~notes.c.kept).limit(10_000))
    recent = select(actions.c.arguments).where(actions.c.tool == "forget", _in_use(lately))
    undoable = {row.arguments.get("id") for row in await store.rows(recent)} if forgotten else ()
    lapsed = [row.id for row in forgotten if row.id not in undoable]
    await delete_all(store, notes.c.id, notes.c.id.in_(lapsed), ~notes.c.kept)


async def _conversations(store: Store, cutoff: datetime) -> None:
    queued = exists().where(inbox.c.lane == turns.c.origin, inbox.c.state == "waiting")
    going_on = turns.c.state.in_([TurnState.RUNNING, TurnState.WAITING]) & queued
    acting = exists().where(actions.c.turn_id == turns.c.id, _in_use(cutoff))
    await delete_all(store, turns.c.number, turns.c.asked_at < cutoff, ~going_on, ~acting)

    here = (turns.c.origin == marks.c.conversation) | (turns.c.conversation == marks.c.conversation)
    hides_a_turn, old = exists().where(here, turns.c.number <= marks.c.upto), marks.c.at < cutoff
    await delete_all(store, marks.c.conversation, old, ~hides_a_turn)
    async with store.write() as tx:
        await tx.execute(update(marks).where(old).values(summary=null()))


async def _finished_work(store: Store, cutoff: datetime) -> None:
    # A command that is handled again finds its action, and so doesn't act twice.
    commanded = exists().where(inbox.c.key == actions.c.batch, inbox.c.state == "waiting")
    edition = actions.alias()
    revised = exists().where(edition.c.batch == actions.c.batch, _in_use(cutoff, edition))
    await delete_all(store, actions.c.id, actions.c.turn_id.is_(None), ~revised, ~commanded)

    over = reminders.c.state.in_(["fired", "cancelled"])
    await delete_all(store, reminders.c.id, over, reminders.c.due_at < cutoff)
    await delete_all(store, offers.c.id, offers.c.made_at < cutoff)
    await delete_all(store, surveys.c.id, surveys.c.phase == "over", surveys.c.due_at < cutoff)
    handled = (inbox.c.state != "waiting") & (inbox.c.not_before < cutoff)
    await delete_all(store, inbox.c.id, handled)
    # A card's row knows which message to change.
    card = exists().where(actions.c.id == ACTION_OF_CARD)
    await delete_all(store, outbox.c.id, _posted_before(cutoff), ~card)


def _in_use(since: datetime, table: FromClause = actions) -> ColumnElement[bool]:
    moved = exists().where(audit.c.action_id == table.c.id, audit.c.at >= since)
    return table.c.state.in_((*UNSETTLED, State.WAITING)) | moved.correlate(table)


def _posted_before(moment: datetime) -> ColumnElement[bool]:
    return (outbox.c.state == "done") & (outbox.c.created_at < moment)
