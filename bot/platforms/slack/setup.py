"""Logs in to Slack, and checks what the app has been allowed."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from functools import partial
from urllib.parse import quote
from urllib.request import getproxies

import aiohttp
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from bot.chat.platform import Unavailable, Undeliverable
from bot.chat.views import Button, Card, Field, Reply
from bot.config.settings import Settings
from bot.diagnostics.checks import CheckResult
from bot.diagnostics.clock import check_clock
from bot.platforms.slack import blocks, manifest
from bot.platforms.slack.adapter import Slack
from bot.platforms.slack.api import BAD_TOKEN, SECONDS, header, listed, translated_errors
from integrations.clock import Clock, system_clock
from integrations.failures import BadInput, Failure
from integrations.store.lease import check_lease

_MAX_PAGES = 10


def manifest_link(public_url: str = "") -> str:
    """Link to Slack's page for a new app, filled in for HTTP if there is a public address."""
    return (
        f"https://api.slack.com/apps?new_app=1&manifest_json={quote(manifest.as_json(public_url))}"
    )


@asynccontextmanager
async def open_slack(settings: Settings, clock: Clock = system_clock) -> AsyncIterator[Slack]:
    """Log in, trying both tokens here: the socket client retries a wrong one for ever."""
    async with _client(settings) as client:
        identity = await _try_bot_token(client)
        await _try_app_token(client, settings)
        yield Slack(
            client, identity, settings.slack_app_token, settings.slack_signing_secret, clock
        )


async def examine(settings: Settings, channels: Mapping[str, str]) -> AsyncIterator[CheckResult]:
    """Check the tokens, scopes and channels. `channels` holds the key that names each, by id."""
    async with _client(settings) as client:
        bot_user = ""
        try:
            answer = await _try_bot_token(client)
            bot_user = answer["user_id"]
            yield CheckResult(True, f"SLACK_BOT_TOKEN works, in {answer['team']}.")
            yield check_clock("Slack", header(answer, "date"), system_clock())
            yield _scopes(answer)
            yield await _samples(client)
            async for result in _channels(client, channels):
                yield result
        except Failure as failure:
            yield CheckResult(False, str(failure))
        await _try_app_token(client, settings)
        if not settings.slack_app_token:
            url = (settings.public_url.rstrip("/") or "https://YOUR-HOST") + manifest.PATH
            yield CheckResult.warning(
                "SLACK_SIGNING_SECRET is set, and only a request from Slack can try it. Once "
                f"Nodbot runs, have Slack verify {url} under Event Subscriptions."
            )
        elif bot_user and await _is_another_apps(client, settings.slack_app_token, bot_user):
            yield CheckResult(
                False,
                "SLACK_APP_TOKEN and SLACK_BOT_TOKEN belong to different apps, so the bot would "
                "hear nothing. Copy both from the same app.",
            )
        else:
            yield CheckResult(True, "SLACK_APP_TOKEN works.")


async def _is_another_apps(client: AsyncWebClient, app_token: str, bot_user: str) -> bool:
    """Compare the app id within an app-level token with the bot's. False if either is unknown."""
    if named := re.match(r"xapp-\d+-(A[A-Z0-9]+)-", app_token):
        with suppress(Undeliverable), translated_errors():
            profile = (await client.users_info(user=bot_user))["user"]["profile"]
            return bool((profile.get("api_app_id") or named[1]) != named[1])
    return False


async def _channels(client: AsyncWebClient, named: Mapping[str, str]) -> AsyncIterator[CheckResult]:
    joined: set[str] = set()
    try:
        for kind in ("public_channel", "private_channel"):
            query = {"types": kind, "exclude_archived": True, "limit": 999}
            with translated_errors():
                found = listed(client.users_conversations, "channels", _MAX_PAGES, **query)
                joined |= {each["id"] async for each in found}
    except Undeliverable as error:
        yield CheckResult.warning(
            f"Slack won't list Nodbot's channels ({error}). Check its scopes."
        )
        return
    invite = "Type `/invite @Nodbot` in"
    if joined:
        yield CheckResult(True, f"Slack channels that Nodbot is in: {len(joined)}.")
    else:
        yield CheckResult.warning(
            f"Nodbot is in no Slack channel, so it hears only direct messages. {invite} one."
        )
    for channel, key in named.items():
        if channel not in joined and not channel.startswith("D"):  # which is a direct message's
            yield CheckResult(
                False,
                f"{key} in nodbot.toml names {channel}, which is no channel that Nodbot is in. "
                f"{invite} it, or correct the id.",
            )


def _scopes(answer: AsyncSlackResponse) -> CheckResult:
    granted = {scope.strip() for scope in header(answer, "x-oauth-scopes").split(",")}
    if lacking := {scope: use for scope, use in manifest.scopes().items() if scope not in granted}:
        advice = "Add that under OAuth & Permissions, then reinstall the app."
        uses = "; ".join(f"{scope}, to {use}" for scope, use in lacking.items())
        return CheckResult(False, f"The Slack app lacks {uses}. {advice}")
    return CheckResult(True, "The Slack app has every scope that it needs.")


async def _samples(client: AsyncWebClient) -> CheckResult:
    """Have Slack check the kinds of block that Nodbot builds. Nothing is posted."""
    button = Button(label="Approve", verb="approve", target="x", style="primary")
    fields = [Field(label="Body", value="Text", long=True)]
    card = Card(id="x", title="Title", fields=fields, status="Waiting", buttons=[button])
    reply = Reply(
        markdown="# A\n**b** [c](https://example.com)\n\n1. d\n   - e\n\n> f\n\n```\ng\n```"
    )
    samples = json.dumps([*blocks.blocks_of(card), *blocks.blocks_of(reply)])
    try:
        with translated_errors():
            await client.api_call("blocks.validate", data={"blocks": samples})
    except Undeliverable as error:
        plain = "Messages like them will be sent as plain text."
        return CheckResult(False, f"Slack refuses Nodbot's sample blocks ({error}). {plain}")
    return CheckResult(True, "Slack takes Nodbot's sample blocks.")


@asynccontextmanager
async def _client(settings: Settings) -> AsyncIterator[AsyncWebClient]:
    async def fence(*_: object) -> None:
        """Stop a request if this process lost its lease while connecting, or it may double."""
        check_lease()

    trace = aiohttp.TraceConfig()
    trace.on_request_chunk_sent.append(fence)  # it is called just before the bytes are written
    async with aiohttp.ClientSession(
        timeout=aiohttp.ClientTimeout(total=SECONDS),
        trust_env=bool(getproxies()),  # or aiohttp would look for one, on a thread, at every call
        trace_configs=[trace] if isinstance(settings.store_url, str) else [],
    ) as session:
        # The SDK's own retries can double a post. Delivery looks before it tries again.
        token, url = settings.slack_bot_token, settings.slack_api_url
        yield AsyncWebClient(token, url, SECONDS, session=session, retry_handlers=[])


async def _try_bot_token(client: AsyncWebClient) -> AsyncSlackResponse:
    if not client.token:
        raise BadInput(
            "SLACK_BOT_TOKEN is missing. Copy it from the app's OAuth & Permissions page."
        )
    answer = await _try("SLACK_BOT_TOKEN", "xoxb-", client.auth_test)
    if not answer.get("bot_id"):
        raise BadInput("SLACK_BOT_TOKEN is not a bot's token, which begins with xoxb-.")
    return answer


async def _try_app_token(client: AsyncWebClient, settings: Settings) -> None:
    if token := settings.slack_app_token:
        await _try(
            "SLACK_APP_TOKEN", "xapp-", partial(client.apps_connections_open, app_token=token)
        )
    elif not settings.slack_signing_secret:
        raise BadInput(
            "SLACK_APP_TOKEN is missing. Make one with the scope connections:write, "
            "or set SLACK_SIGNING_SECRET to take Slack's requests over HTTP."
        )


async def _try(
    setting: str, prefix: str, call: Callable[[], Awaitable[AsyncSlackResponse]], tries: int = 4
) -> AsyncSlackResponse:
    try:
        with translated_errors():
            return await call()
    except (Unavailable, Undeliverable) as error:
        if isinstance(error, Unavailable) and str(error) in ("ratelimited", "HTTP 429"):
            if tries == 1:
                raise Failure(
                    "Slack is limiting Nodbot's requests. Start it again in a minute."
                ) from error
            await asyncio.sleep(min(1 if error.retry_after is None else error.retry_after, 60))
            return await _try(setting, prefix, call, tries - 1)
        if isinstance(error, Unavailable) and str(error) not in BAD_TOKEN:
            raise Failure(
                f"Slack can't be reached ({error}). Check the network and SLACK_API_URL."
            ) from error
        raise BadInput(
            f"{setting} was refused by Slack ({error}). Copy it again; it begins with {prefix}."
        ) from error
