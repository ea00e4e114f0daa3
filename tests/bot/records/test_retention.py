from sqlalchemy import insert

from bot.records.retention import sweep
from integrations.store import tables
from tests.fakes.model import uses

MAIL = {"to": ["kim@example.com"], "subject": "Report", "body": "It is ready."}


async def swept(team, days, *, after):
    await team.wait(days=after)
    await sweep(team.app.store, team.clock(), days)


async def counts(team, *names):
    return [len(await team.rows(getattr(tables, name))) for name in names]


async def test_old_work_goes_and_the_audit_and_newer_work_stay(team, model):
    model.will(uses("send_email", **MAIL), "Sent.", "Hello.")
    thread = await team.mention("ana", "mail it")
    await team.click("ana", team.thread(thread)[0], "Approve")
    await team.command("ana", "remind in 5 minutes stretch")
    await team.wait(minutes=5)
    audit = await team.rows(tables.audit)
    await swept(team, None, after=31)
    assert await counts(team, "turns", "actions", "reminders") == [2, 2, 1]

    await team.dm("ben", "hello")
    await swept(team, 30, after=0)
    kept = await counts(team, "turns", "history", "actions", "reminders", "inbox", "outbox")
    assert kept == [1, 2, 0, 0, 1, 1]
    assert await team.rows(tables.audit) == audit


async def test_a_card_that_waits_outlasts_the_period_and_still_works(team, model, smtp):
    await team.restart(NODBOT_APPROVAL_MINUTES="100000")
    model.will(uses("send_email", **MAIL), "Sent.")
    thread = await team.mention("ana", "mail it")
    await team.command("ana", "remind in 20 days stretch")
    await swept(team, 1, after=10)
    await team.click("ana", team.thread(thread)[0], "Approve")
    card, answer = team.thread(thread)
    assert (len(smtp.mails), card.buttons, answer.text) == (1, [], "Sent.")
    assert await counts(team, "reminders") == [1]

    await swept(team, 1, after=0)
    assert await counts(team, "turns") == [1]
    await swept(team, 1, after=2)
    assert await counts(team, "turns") == [0]


async def test_what_closed_direct_messages_held_back_stays(team, model):
    team.chat.close_dms("ana")
    model.will(uses("list_reminders"), "You have none.")
    await team.mention("ana", "my reminders?")
    await swept(team, 1, after=10)
    await team.command("ana", "pending")
    assert "You have none." in team.asides("ana")[-1].text


async def test_a_summary_goes_with_the_turns_that_it_stands_for(team, model):
    model.will("Hello.")
    await team.mention("ana", "hello")
    (turn,) = await team.rows(tables.turns)
    summary = {"text": "Ana said hello", "untrusted": False, "confidential": False}
    async with team.app.store.write() as tx:
        for conversation in (turn.origin, "slack/slack:UBEN"):
            mark = {"conversation": conversation, "upto": turn.number, "at": turn.asked_at}
            await tx.execute(insert(tables.marks).values(summary=summary, **mark))
    await swept(team, 2, after=1)
    assert [mark.summary for mark in await team.rows(tables.marks)] == [summary] * 2
    await swept(team, 2, after=2)
    assert await counts(team, "marks") == [0]


async def test_a_forgotten_note_stays_a_week_for_undo(team, model):
    for text in ("My desk is 7F", "I like tea"):
        model.will(uses("remember", text=text), "Kept.")
        await team.dm("ana", "keep that")
    await team.wait(days=30)
    await team.command("ana", "memory")
    await team.click("ana", team.asides("ana")[-1], "Delete #1")
    await swept(team, None, after=6)
    assert await counts(team, "notes") == [2]
    await swept(team, None, after=2)
    assert [note.text for note in await team.rows(tables.notes)] == ["I like tea"]
