"""Unlinking an account withdraws Nodbot's access, or says that it couldn't."""

# ruff: noqa: F811

import pytest

from integrations.accounts.login import Login
from integrations.store.tables import logins
from tests.scenarios.test_accounts import environment, google, microsoft, on_slack_only  # noqa: F401
from tests.scenarios.test_privacy import forget


async def linked(team, provider, who="ana"):
    login = provider.login("ana@team.test")
    await team.app.accounts.vault.put(team.chat.id_of(who), login)
    return login


async def disconnect(team, who="ana", service=""):
    await team.command(who, f"disconnect {service}".strip())
    return team.asides(who)[-1].text


async def test_disconnecting_and_forgetting_revoke_the_token(team, google):
    login = await linked(team, google)
    assert "no such account" in await disconnect(team, service="imap")
    assert google.accepts(login)
    assert "is revoked too" in await disconnect(team, service="google")
    assert (google.accepts(login), await team.rows(logins)) == (False, [])

    login = await linked(team, google)
    await forget(team, "ana")
    assert "is revoked too" in team.asides("ana")[-1].text
    assert (google.accepts(login), await team.rows(logins)) == (False, [])


@on_slack_only
@pytest.mark.parametrize("trouble", ["busy", "another key", "revoked already"])
async def test_the_sign_in_goes_whatever_google_says(team, google, trouble):
    await linked(team, google)
    google.too_busy_for_tokens = trouble == "busy"
    if trouble == "another key":
        await team.restart(NODBOT_SECRET_KEY="n" * 32)
    if gone := trouble == "revoked already":
        google.revoke()
    assert ("is revoked too" if gone else "couldn't revoke") in await disconnect(team)
    assert await team.rows(logins) == []


@on_slack_only
async def test_access_that_stays_is_named(team, google, microsoft):
    await linked(team, google)
    bens = await linked(team, google, "ben")
    assert ("didn't revoke" in await disconnect(team), google.accepts(bens)) == (True, True)

    await linked(team, microsoft)
    await team.app.accounts.vault.put(team.chat.id_of("ana"), Login(kind="caldav", address=""))
    password, token = (await disconnect(team)).splitlines()
    assert ("stays valid" in password, "doesn't let Nodbot revoke" in token) == (True, True)
    assert {row.owner for row in await team.rows(logins)} == {team.chat.id_of("ben")}
