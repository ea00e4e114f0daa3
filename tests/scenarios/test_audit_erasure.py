"""Forgetting takes from the audit the words of what never ran. Nothing else can change it."""

import pytest
from sqlalchemy import delete, null, update

from integrations.store.tables import audit
from tests.bot.records.lives import MAIL, tables_holding
from tests.fakes.model import uses
from tests.scenarios.test_privacy import forget


async def draft(team, model, body, *then, who="ana"):
    model.will(uses("send_email", **MAIL | {"body": body}), *then)
    return team.thread(thread := await team.mention(who, "mail it"))[0], thread


async def test_only_what_ran_keeps_its_content(team, model):
    card, _ = await draft(team, model, "heron", "No.")
    await team.click("ana", card, "Deny")
    await draft(team, model, "ibex")
    await team.wait(days=8)
    card, thread = await draft(team, model, "lynx", "Sent.")
    await team.submit("ana", await team.click("ana", card, "Edit"), Body="marmot")
    await team.click("ana", team.thread(thread)[0], "Approve")
    await draft(team, model, "otter")
    card, _ = await draft(team, model, "walrus", "No.", who="ben")
    await team.click("ben", card, "Deny")
    before = await team.rows(audit)
    assert all(word in str(before) for word in ("heron", "ibex", "lynx", "otter"))

    await forget(team, "ana")
    for word in ("heron", "ibex", "lynx", "otter"):
        assert await tables_holding(team.app.store, word) == set()
    assert await tables_holding(team.app.store, "marmot") == {"audit"}
    assert "audit" in await tables_holding(team.app.store, "walrus")
    wordless = {"shown": None, "detail": None}
    for old, new in zip(before, await team.rows(audit), strict=False):
        assert old._asdict() | wordless == new._asdict() | wordless


@pytest.mark.parametrize("chat", ["slack"], indirect=True)
async def test_the_database_refuses_every_other_change(team, model):
    for label in ("Approve", "Deny"):
        card, _ = await draft(team, model, "heron", "Right.")
        await team.click("ana", card, label)
    before, cleared = await team.rows(audit), {"shown": null(), "detail": null()}
    sent, denied = (update(audit).where(audit.c.id == before[n].id) for n in (0, -1))
    facts = [each for each in audit.c if each.name not in cleared]
    other = {int: 99, str: "x"}
    for change in (
        delete(audit).where(audit.c.id == before[-1].id),
        sent.values(cleared),
        denied.values(detail="another reason"),
        denied.values(shown=[]),
        *(
            denied.values(cleared | {each.name: other.get(type(value), team.clock().replace(2020))})
            for each in facts
            if (value := getattr(before[-1], each.name)) is not None
        ),
    ):
        with pytest.raises(Exception, match="append-only"):
            async with team.app.store.write() as tx:
                await tx.execute(change)
    assert await team.rows(audit) == before
