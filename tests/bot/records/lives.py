"""Fills every personal table through the bot itself, and finds a word wherever it is stored."""

from datetime import timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import select

from bot.chat.places import Place
from integrations.accounts.login import Login
from integrations.documents.tables import passage_index
from integrations.mail.tables import words
from integrations.store import tables
from integrations.store.tables import metadata
from tests.fakes.model import uses

MAIL = {"to": ["kim@example.com"], "subject": "Report", "body": "It is ready."}
PASSWORD = "app-password-1"


async def live(team, model, who, word, thread=None):
    """Give `who` something with `word` in it of every kind. Return the thread that they used."""
    app, person = team.app, await team.person(who)
    direct = Place.direct(person.id)
    meeting = {"title": word, "start": "2027-02-11T14:00", "attendees": [f"{word}@example.com"]}
    model.will(uses("send_email", **MAIL | {"body": word}), "Sent.")
    thread = await team.mention(who, f"mail the {word}", thread)
    await team.click(who, team.thread(thread)[-1], "Approve")
    model.will(uses("remember", text=f"I like the {word}"), "Kept.")
    await team.dm(who, "keep that")
    model.will(uses("create_event", **meeting), "Booked.")
    await team.dm(who, "book it")
    await team.click(who, team.dms(who)[-1], "Approve")
    await team.command(who, f"remind in 2 hours feed the {word}")

    library = app.toolbox.library(direct)
    await library.add("contract.txt", f"The {word} contract.".encode(), team.clock())
    await app.choices.put(word, person.id, direct, word, "calculate", {"1": {}})
    await app.people.choose_zone(person.id, ZoneInfo("Asia/Seoul"))
    login = Login(kind="caldav", address=f"{word}@team.test", password=PASSWORD)
    await app.accounts.vault.put(person.id, login)
    later, summary = team.clock() + timedelta(days=1), {"untrusted": False, "confidential": False}
    mine = [turn for turn in await team.rows(tables.turns) if turn.person_id == person.id]
    async with app.store.write() as tx:
        tx.upsert(tables.model_choices, scope=person.id, model=word)
        sealed = app.accounts.vault.seal(b"{}")
        tx.upsert(tables.consents, id=word, owner=person.id, sealed=sealed, expires_at=later)
        nudge = {"topic": "agenda", "platform": person.platform, "minutes": 5, "due_at": later}
        tx.upsert(tables.nudges, owner=person.id, **nudge)
        for turn in mine[:2]:
            mark = {"conversation": turn.origin, "upto": turn.number, "at": turn.asked_at}
            await tx.insert_new(tables.marks, summary=summary | {"text": word}, **mark)
    return thread


async def contents(store):
    """Every row of every table, by the table's name."""
    every = [select(table).order_by(*table.primary_key) for table in metadata.sorted_tables]
    every += [select(each.key, each.terms).order_by(each.key) for each in (words, passage_index)]
    return {rows.get_final_froms()[0].name: await store.rows(rows) for rows in every}


async def tables_holding(store, word):
    return {
        name
        for name, rows in (await contents(store)).items()
        if word in str(list(map(tuple, rows)))
    }
