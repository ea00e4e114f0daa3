"""Logs in to Discord, and checks what the app has been allowed."""

from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress

import discord

from bot.chat.platform import Unavailable, Undeliverable
from bot.config.settings import Settings
from bot.diagnostics.checks import CheckResult
from bot.diagnostics.clock import check_clock
from bot.platforms.discord.adapter import Discord
from bot.platforms.discord.api import translated_errors
from bot.platforms.discord.client import Client
from integrations.clock import Clock, system_clock
from integrations.failures import BadInput, Failure
from integrations.http.client import Http

PERMISSIONS = discord.Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    create_public_threads=True,
    read_message_history=True,
    embed_links=True,
    attach_files=True,
)


def invite_link(application_id: int) -> str:
    return discord.utils.oauth_url(application_id, permissions=PERMISSIONS)


@asynccontextmanager
async def logged_in(token: str, client: Client | None = None) -> AsyncIterator[Client]:
    if not token:
        raise BadInput("DISCORD_TOKEN is missing. Copy it from the app's Bot page.")
    async with client or Client((), system_clock, reads_all=False) as session:
        try:
            with translated_errors():
                await session.login(token)
        except (discord.LoginFailure, Undeliverable) as error:
            raise BadInput(
                "DISCORD_TOKEN was refused by Discord. Reset it on the app's Bot page."
            ) from error
        except Unavailable as error:
            raise Failure(f"Discord can't be reached ({error}). Check the network.") from error
        yield session


@asynccontextmanager
async def open_discord(settings: Settings, clock: Clock = system_clock) -> AsyncIterator[Discord]:
    """Log in with the intents that the app was granted, since the gateway refuses any other."""
    _require_guilds(settings)
    async with logged_in(settings.discord_token) as probe:
        client = Client(
            settings.discord_guilds,
            clock,
            reads_all=_may_read_all(probe),
            lists_members=_may_list_members(probe),
        )
    async with logged_in(settings.discord_token, client):
        yield Discord(client)


async def examine(settings: Settings, channels: Mapping[str, str]) -> AsyncIterator[CheckResult]:
    """Check the app and its servers. `channels` holds the key that names each, by id."""
    async with logged_in(settings.discord_token) as client:
        yield CheckResult(True, f"DISCORD_TOKEN works, as {client.user}.")
        yield await _clock()
        for result in _application(client):
            yield result
        with translated_errors():
            async for result in _servers(client, settings, channels):
                yield result


async def _clock() -> CheckResult:
    """Ask for the time with a request of our own, since discord.py hides an answer's headers."""
    async with AsyncExitStack() as stack:
        stack.push_async_callback((http := Http(system_clock)).close)
        date = ""
        with suppress(Failure):
            answer = await http.request("Discord", "GET", discord.http.Route("GET", "/gateway").url)
            date = answer.headers.get("Date", "")
    return check_clock("Discord", date, system_clock())


def _application(client: Client) -> Iterator[CheckResult]:
    assert client.application
    if client.application.interactions_endpoint_url:
        yield CheckResult(
            False,
            "The Discord app has an Interactions Endpoint URL, which takes every click and command "
            "away from Nodbot. Clear it on the app's General Information page.",
        )
    if client.application.bot_require_code_grant:
        yield CheckResult.warning(
            "The invitation link won't work until Requires OAuth2 Code Grant is off, on the "
            "app's Bot page."
        )
    if not _may_read_all(client):
        yield CheckResult.warning(
            "Nodbot hears only mentions, replies and direct messages. For it to read threads and "
            "channels, turn on Message Content Intent on the app's Bot page."
        )
    if not _may_list_members(client):
        yield CheckResult.warning(
            "Nodbot can't list who is in a channel or a role. Turn on Server Members Intent on "
            "the app's Bot page."
        )


async def _servers(
    client: Client, settings: Settings, named: Mapping[str, str]
) -> AsyncIterator[CheckResult]:
    assert client.application_id
    assert client.user
    invite = invite_link(client.application_id)
    joined = {guild.id: guild async for guild in client.fetch_guilds(with_counts=False)}
    for number in joined.keys() - settings.discord_guilds:
        yield CheckResult.warning(
            f"Nodbot is on {joined[number]}, and ignores it. To serve it, add {number} to "
            "DISCORD_GUILDS."
        )
    _require_guilds(settings)
    lacking_in: dict[str, str] = {}
    for number in settings.discord_guilds:
        if number not in joined:
            advice = f"Check DISCORD_GUILDS, or invite it: {invite}"
            yield CheckResult(False, f"Nodbot isn't on the server {number}. {advice}")
            continue
        guild = await client.fetch_guild(number)
        me = await guild.fetch_member(client.user.id)
        here = {
            str(each.id): _lacking(each.permissions_for(me))
            for each in await guild.fetch_channels()
            if isinstance(each, discord.TextChannel | discord.ForumChannel | discord.VoiceChannel)
        }
        lacking_in |= here
        if lacking := _lacking(me.guild_permissions):
            yield CheckResult(
                False, f"On {guild} Nodbot lacks {lacking}. Invite it again: {invite}"
            )
        elif usable := sum(not each for each in here.values()):
            yield CheckResult(
                True, f"On {guild} Nodbot has its permissions in {usable} of {len(here)} channels."
            )
        else:
            yield CheckResult.warning(
                f"No channel of {guild} gives Nodbot all its permissions. Add its role to one, "
                "under Edit Channel → Permissions."
            )
    for channel, key in named.items():
        names = f"{key} in nodbot.toml names {channel}"
        if channel not in lacking_in:
            advice = "Right-click the channel, and copy its id."
            yield CheckResult(False, f"{names}, which is no channel of a served server. {advice}")
        elif lacking := lacking_in[channel]:
            advice = "Allow that under Edit Channel → Permissions."
            yield CheckResult(False, f"{names}, where Nodbot lacks {lacking}. {advice}")


def _lacking(granted: discord.Permissions) -> str:
    return ", ".join(name for name, wanted in PERMISSIONS if wanted and not getattr(granted, name))


def _may_list_members(client: Client) -> bool:
    flags = client.application_flags
    return flags.gateway_guild_members or flags.gateway_guild_members_limited


def _may_read_all(client: Client) -> bool:
    flags = client.application_flags
    return flags.gateway_message_content or flags.gateway_message_content_limited


def _require_guilds(settings: Settings) -> None:
    if not settings.discord_guilds:
        raise BadInput(
            "DISCORD_GUILDS is missing. List the ids of the servers that Nodbot should serve."
        )
