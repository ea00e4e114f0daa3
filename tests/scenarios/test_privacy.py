"""A person's own data: `/nod export` and `/nod forget-me`."""

import asyncio
import json
from base64 import b64decode
from pathlib import Path

from bot.chat.places import Place
from bot.commands import privacy
from integrations.mail.importing import import_mail
from integrations.store import tables
from tests.bot.records.lives import MAIL, PASSWORD, live, tables_holding
from tests.fakes.model import stalls, uses
from tests.integrations.mail.services import letter
from tools import Context, tool


def stored_bytes(team):
    files = Path(team.environment["NODBOT_HOME"]).glob("nodbot.db*")
    return b"".join(each.read_bytes() for each in files)


async def forget(team, who):
    await team.command(who, "forget-me")
    await team.click(who, team.asides(who)[-1], "Delete my data")


async def test_an_export_has_their_data_and_no_secret_or_word_of_anothers(team, model):
    thread = await live(team, model, "ana", "zebra")
    await live(team, model, "ben", "walrus", thread)
    await team.command("ben", f"remind {team.chat.tag('ana')} in 2 hours walrus")
    await team.click("ben", team.dms("ben")[-1], "Approve")
    posts = team.thread(thread), team.posts()
    await team.command("ana", "export")

    ((_, content),) = team.chat.files
    assert content.decode() in team.dms("ana")[-1].text
    assert [len(each) for each in posts] == [len(team.thread(thread)), len(team.posts())]
    records = [json.loads(line) for line in content.splitlines()]
    marked = {each["record"] for each in records if "zebra" in str(each)}
    assert marked >= {"message", "action", "audit", "note", "reminder", "event", "linked_account"}
    (file,) = (each for each in records if each["record"] == "file")
    mail = next(each for each in records if each["record"] == "mail")
    assert b64decode(file["content"]["base64"]) == b"The zebra contract."
    assert b"zebra" in b64decode(mail["source"]["base64"])
    for secret in ("walrus", PASSWORD, "sealed", "token"):
        assert secret not in content.decode().replace("_tokens", "")


async def test_an_export_too_large_for_chat_says_so(team, model, monkeypatch):
    monkeypatch.setattr(privacy, "_MAX_FILE", 1000)
    model.will("x" * 1500)
    await team.dm("ana", "hello")
    await team.command("ana", "export")
    assert b"hello" in team.chat.files[0][1]
    assert f"--data-of {team.chat.id_of('ana')}" in team.asides("ana")[-1].text


async def test_forgetting_leaves_nothing_but_the_audit_and_touches_nobody_else(team, model):
    thread = await live(team, model, "ana", "zebra")
    await live(team, model, "ben", "walrus", thread)
    store, ana = team.app.store, team.chat.id_of("ana")
    bens, spent = await tables_holding(store, "walrus"), await team.rows(tables.spend)
    await team.command("ana", "forget-me")
    assert len(await tables_holding(store, "zebra")) > 15

    await team.click("ana", team.asides("ana")[-1], "Delete my data")
    assert "deleted your data" in team.asides("ana")[-1].text
    assert "audit" in team.asides("ana")[-1].text
    assert await tables_holding(store, "zebra") == {"audit"}
    assert await tables_holding(store, "walrus") == bens
    # Only the click and its answer are left in the queues.
    assert await tables_holding(store, ana) == {"audit", "spend", "inbox", "outbox"}
    assert sum(row.sender == ana for row in await team.rows(tables.inbox)) == 1
    assert sum(row.owner == ana for row in await team.rows(tables.outbox)) == 1
    after = {row.person_id: row for row in await team.rows(tables.spend)}
    assert {row.input_tokens for row in after.values()} == {row.input_tokens for row in spent}
    assert after[ana].name == "(forgotten)"

    model.will("Hello.")
    await team.mention("ben", "and now?", thread)
    assert "zebra" not in model.prompt


async def test_forgetting_takes_their_channel_files_and_leaves_no_word_on_disk(team, model):
    model.will("Got it.")
    await team.mention("ana", "keep this", attachments=[("plan.txt", b"The quokkazebra plan.")])
    await import_mail(team.app.store, team.chat.id_of("ana"), letter("quokkazebra"), team.clock())
    await forget(team, "ana")
    assert await tables_holding(team.app.store, "quokkazebra") == set()
    assert b"quokkazebra" not in stored_bytes(team)


async def test_a_waiting_card_is_withdrawn_and_an_answer_stopped(team, model, smtp):
    model.will(uses("send_email", **MAIL), stalls())
    thread = await team.mention("ana", "mail it")
    await team.command("ana", "forget-me")
    await team.chat.dm("ana", "think about zebras")
    await model.until(lambda: len(model.requests) == 2)
    await team.chat.dm("ana", "and more zebras")
    await team.click("ana", team.asides("ana")[-1], "Delete my data")
    assert (team.thread(thread)[0].buttons, smtp.mails) == ([], [])
    assert await team.rows(tables.turns) == []
    assert await tables_holding(team.app.store, "zebra") == set()
    last = (await team.rows(tables.audit))[-1]
    assert (last.new_state, last.actor) == ("expired", team.chat.id_of("ana"))


async def test_a_write_that_has_begun_ends_first_and_is_audited(team, model):
    began, may_end = asyncio.Event(), asyncio.Event()

    @tool(category="shop")
    async def ship(ctx: Context, what: str) -> dict:
        """Ship it."""
        began.set()
        await may_end.wait()
        return {"shipped": what}

    await team.restart(ship)
    model.will(uses("ship", what="zebra"))
    thread = await team.mention("ana", "ship it")
    await team.command("ana", "forget-me")
    await team.chat.click("ana", team.thread(thread)[0], "Approve")
    await began.wait()
    stop = team.app.services.cancellation.stop

    async def stop_and_release(person_id):
        may_end.set()
        return await stop(person_id)

    team.app.services.cancellation.stop = stop_and_release
    await team.click("ana", team.asides("ana")[-1], "Delete my data")
    assert (await team.rows(tables.audit))[-1].new_state == "done"
    assert await tables_holding(team.app.store, "zebra") == {"audit"}


async def test_a_new_turn_is_not_taken_for_one_that_was_reset_away(team, model):
    model.will("Hello.", "Noted.", "Teal.")
    await team.dm("ana", "hello")
    await team.app.history.reset(Place.direct(team.chat.id_of("ben")).conversation, team.clock())
    await forget(team, "ana")
    await team.dm("ben", "I like teal")
    await team.dm("ben", "what do I like?")
    assert "I like teal" in model.prompt
