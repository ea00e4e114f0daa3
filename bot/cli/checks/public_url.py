"""Checks that a browser can reach the pages on which people link their accounts."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, suppress
from urllib.parse import urlsplit

from bot.app import App
from bot.commands.web_linking import CALLBACK
from bot.config.settings import Settings
from bot.diagnostics.checks import CheckResult
from integrations.accounts.login import NAMES
from integrations.clock import system_clock
from integrations.failures import Failure
from integrations.http.client import Http

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_ADVICE = "Ask again with /nod connect."
"""What a running Nodbot's callback says to a request that has no sign-in behind it."""


async def examine(app: App) -> AsyncIterator[CheckResult]:
    settings, site = app.settings, app.settings.public_url.rstrip("/")
    providers = " and ".join(NAMES[kind] for kind in app.accounts.apps)
    in_chat = settings.uses_slack or settings.uses_discord
    if fault := site and _fault_in(site):
        yield CheckResult(False, f"NODBOT_PUBLIC_URL {fault}")
        return
    if not site and in_chat:
        advice = "Set NODBOT_PUBLIC_URL to the https:// address at which a browser reaches Nodbot."
        if providers:
            yield CheckResult(False, f"Nobody can link an account at {providers}. {advice}")
        elif settings.uses_discord:
            yield CheckResult.warning(f"Nobody on Discord can link an account. {advice}")
        return
    if providers:
        redirect = (site or f"http://localhost:{settings.web_port}") + CALLBACK
        yield CheckResult(True, f"The redirect address to register at {providers} is {redirect}")
    if in_chat and (providers or settings.uses_discord):
        yield await _reach(settings, site)
        if urlsplit(site).hostname in _LOOPBACK:
            yield CheckResult.warning(
                "NODBOT_PUBLIC_URL works only in a browser on this machine. Give it a public name "
                "before others link their accounts."
            )


def _fault_in(site: str) -> str:
    parts = urlsplit(site)
    if parts.query or parts.fragment or "@" in parts.netloc or site.endswith(CALLBACK):
        return f"must be the site alone, with no sign-in, query or {CALLBACK}. Take that off."
    if parts.scheme != "https" and parts.hostname not in _LOOPBACK:
        return "must begin with https://, since sign-ins pass through it. Add a proxy with TLS."
    return ""


async def _reach(settings: Settings, site: str) -> CheckResult:
    """Fetch the callback by its public address, answering on Nodbot's port if that is free."""
    from aiohttp import web

    from bot.server.web import listen

    async def callback(_: web.Request) -> web.Response:
        return web.Response(status=400, text=_ADVICE)

    async with AsyncExitStack() as stack:
        stack.push_async_callback((http := Http(system_clock)).close)
        with suppress(Failure):  # whatever holds the port answers, and may be Nodbot
            routes = [web.get(CALLBACK, callback)]
            await stack.enter_async_context(listen(settings.host, settings.web_port, routes))
        try:
            answer = await http.request("NODBOT_PUBLIC_URL", "GET", site + CALLBACK)
        except Failure:
            found = "gives no answer, or has a certificate that can't be verified"
        else:
            if _ADVICE.encode() in answer.body:
                return CheckResult(True, "NODBOT_PUBLIC_URL leads to Nodbot.")
            found = f"is answered by something else (HTTP {answer.status})"
    # Only a warning: many hosts route to Nodbot only once it runs, or not from within.
    return CheckResult.warning(
        f"From this machine {site}{CALLBACK} {found}. Have your proxy pass it to port "
        f"{settings.web_port}, and try again while Nodbot runs."
    )
