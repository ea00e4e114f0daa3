"""Checks the OAuth apps, the secret key, and the accounts that people have linked."""

import asyncio
import re
from collections import defaultdict
from collections.abc import AsyncIterator, Collection
from dataclasses import replace

from pydantic import BaseModel
from sqlalchemy import select

from bot.app import App
from bot.diagnostics.checks import CheckResult
from integrations.accounts.login import NAMES, Login
from integrations.accounts.oauth import OAuthApp
from integrations.failures import Failure
from integrations.store.tables import logins

_MAX_NAMED = 10
_SIGN_IN_SCOPES = ("openid", "email", "offline_access")
"""A provider doesn't list these among those granted, or lists them by other names."""
_PROBES = {
    # Google judges the client before the token. Microsoft doesn't, but gives an app its own token.
    "google": {"grant_type": "refresh_token", "refresh_token": "nodbot-doctor"},
    "microsoft": {
        "grant_type": "client_credentials",
        "scope": "https://graph.microsoft.com/.default",
    },
}
_REMEDIES = {
    "google": "Copy both again from the OAuth client in Google Cloud.",
    "microsoft": "In Entra, copy the secret's Value and not its ID, see that it hasn't expired, "
    "and set MICROSOFT_TENANT for a single-tenant app.",
}


class _TokenAnswer(BaseModel):
    error: str = ""
    error_description: str = ""


async def examine(app: App) -> AsyncIterator[CheckResult]:
    for client in app.accounts.apps.values():
        yield await _try_client(client)
    rows = await app.store.rows(select(logins.c.owner, logins.c.sealed).order_by(logins.c.owner))
    if fault := await _key_fault(app, anyone_linked=bool(rows)):
        yield fault
        return
    troubles: defaultdict[CheckResult, dict[str, None]] = defaultdict(dict)
    for row in rows:
        if trouble := await asyncio.to_thread(_trouble_with, app, row.sealed):
            troubles[trouble][row.owner] = None
    for trouble, owners in troubles.items():
        yield replace(trouble, text=f"{trouble.text} It concerns {_listed(owners)}.")
    if rows and not troubles:
        count = len({row.owner for row in rows})
        yield CheckResult(True, f"The secret key opens every linked account. People: {count}.")


async def _try_client(client: OAuthApp) -> CheckResult:
    """Ask the token endpoint whether it knows the client. No person's account is involved."""
    kind = client.provider.kind
    service, pair = NAMES[kind], f"{kind.upper()}_CLIENT_ID and {kind.upper()}_CLIENT_SECRET"
    form = _PROBES[kind] | {"client_id": client.client_id, "client_secret": client.client_secret}
    try:
        url = client.locate(client.provider.token)
        answer = await client.http.request(service, "POST", url, data=form)
        said = (replace(answer, status=200) if answer.status < 500 else answer).read(_TokenAnswer)
    except Failure:
        return CheckResult(False, f"{service}'s sign-in can't be reached. Check the network.")
    if answer.status == 200 or (kind == "google" and said.error == "invalid_grant"):
        return CheckResult(True, f"{service} accepts {pair}.")
    # Only the codes are shown, since a description may quote what was sent.
    codes = re.findall(r"^\w{1,40}", said.error) + re.findall(r"AADSTS\d+", said.error_description)
    code = " ".join(codes[:2]) or f"HTTP {answer.status}"
    if said.error.endswith("_client"):
        return CheckResult(False, f"{service} refuses {pair} ({code}). {_REMEDIES[kind]}")
    return CheckResult.warning(
        f"{service} didn't say whether it accepts {pair} ({code}). Try `/nod connect {kind}`."
    )


async def _key_fault(app: App, *, anyone_linked: bool) -> CheckResult | None:
    """Look for the key before using it, since on SQLite a use would make a new one."""
    if app.settings.secret_key:
        return None
    if app.store.shared:
        text = (
            "On PostgreSQL no account can be linked or used without NODBOT_SECRET_KEY. Set it to "
            "the key in use, or make a first one with `openssl rand -hex 32`."
        )
        needed = anyone_linked or app.accounts.apps
        return CheckResult(False, text) if needed else CheckResult.warning(text)
    file = app.settings.home / "secret.key"
    if anyone_linked and not await asyncio.to_thread(file.exists):
        advice = "Put it back, or set NODBOT_SECRET_KEY to the key that they were stored under."
        return CheckResult(False, f"Accounts are linked, but {file} is missing. {advice}")
    return None


def _trouble_with(app: App, sealed: bytes) -> CheckResult | None:
    try:
        login = Login.model_validate_json(app.accounts.vault.unseal(sealed))
    except Failure:
        return CheckResult(
            False,
            "A linked account was stored under another key. Add that key to NODBOT_SECRET_KEY "
            "after a comma, or have its owner run `/nod connect` again.",
        )
    if login.tokens is None:
        return None
    kind, service = login.kind, NAMES[login.kind]
    if kind not in app.accounts.apps:
        advice = f"Set {kind.upper()}_CLIENT_ID and {kind.upper()}_CLIENT_SECRET again."
        return CheckResult(False, f"A linked {service} account has no app to renew it. {advice}")
    scopes = (each.rpartition("/")[2] for each in app.accounts.apps[kind].provider.scopes)
    if lacking := [s for s in scopes if s not in _SIGN_IN_SCOPES and not login.tokens.allow(s)]:
        return CheckResult.warning(
            f"A linked {service} account lacks {', '.join(lacking)}. Have its owner run "
            f"`/nod connect {kind}` again, and allow everything."
        )
    if login.tokens.scopes is None:
        return CheckResult.warning(
            f"A linked {service} account has no record of its scopes, and may lack newer ones. "
            f"Have its owner run `/nod connect {kind}` again."
        )
    return None


def _listed(owners: Collection[str]) -> str:
    more = f" and {len(owners) - _MAX_NAMED} more" if len(owners) > _MAX_NAMED else ""
    return ", ".join(list(owners)[:_MAX_NAMED]) + more
