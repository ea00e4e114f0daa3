import json

import pytest

from bot.chat.events import Click
from bot.chat.places import Place
from bot.commands.web_linking import Attempt
from integrations.accounts.login import Login
from integrations.accounts.vault import Vault
from integrations.failures import BadInput, Failure
from integrations.store import tables

OLD, NEW, LOST = "o" * 32, "n" * 32, "l" * 32
LOGIN = Login(kind="caldav", address="ana@team.test", password="app-password-1")


async def test_afterwards_the_old_key_can_be_dropped(team, nodbot):
    await team.restart(NODBOT_SECRET_KEY=OLD)
    ana = await team.person("ana")
    await team.app.accounts.vault.put(ana.id, LOGIN)
    attempt = Attempt(person=ana, kind="google", redirect="", verifier="v")
    state = await team.app.linking.hold(attempt)
    elsewhere, typed = Place.direct("discord:1"), {"password": "typed"}
    form = Click(key="k", sender="discord:1", place=elsewhere, verb="imap", target="", values=typed)
    await team.app.inbox.accept(team.app.intake.buttons.storable(form))

    printed = await nodbot("rotate-key", NODBOT_SECRET_KEY=f"{NEW}, {OLD}")
    assert json.loads(printed.out) == {"logins": 1, "consents": 1, "forms": 1, "unreadable": []}
    await team.restart(NODBOT_SECRET_KEY=NEW)
    vault, (queued,) = team.app.accounts.vault, await team.rows(tables.inbox)
    assert await vault.get(ana.id, "calendar") == LOGIN
    assert await team.app.linking.take(state) == attempt
    assert json.loads(vault.unseal(queued.event["values"]["sealed"].encode())) == typed


async def test_what_no_key_opens_is_named_and_kept(team, nodbot, capsysbinary):
    old, lost, new = (Vault(team.app.store, lambda key=key: [key]) for key in (OLD, LOST, NEW))
    await old.put("slack:UBEN", LOGIN)
    await lost.put("slack:UANA", LOGIN)
    with pytest.raises(Failure, match="None of the keys opens 1"):
        await nodbot("rotate-key", NODBOT_SECRET_KEY=f"{NEW},{OLD}")
    named = json.loads(capsysbinary.readouterr().out)["unreadable"]
    assert named == [{"owner": "slack:UANA", "what": "caldav calendar ana@team.test"}]
    assert await new.get("slack:UBEN", "calendar") == LOGIN
    assert await lost.get("slack:UANA", "calendar") == LOGIN


async def test_without_a_key_it_says_where_the_old_one_is(nodbot):
    with pytest.raises(BadInput, match=r"secret\.key"):
        await nodbot("rotate-key", NODBOT_SECRET_KEY="")
