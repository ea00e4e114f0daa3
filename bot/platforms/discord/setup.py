"""Logs in to Discord, and checks what the app has been allowed."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import discord

from bot.chat.platform import Unavailable, Undeliverable
from bot.config.settings import Settings
from bot.diagnostics.checks import CheckResult
from bot.platforms.discord.adapter import Discord
from bot.platforms.discord.api import sorted_faults
from bot.platforms.discord.client import Client
from integrations.clock import Clock, system_clock
from integrations.failures import BadInput, Failure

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
            with sorted_faults():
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
    """The gateway refuses an intent that the app wasn't granted, so that is looked up first."""
    _require_guilds(settings)
    async with logged_in(settings.discord_token) as probe:
        flags = probe.application_flags
        client = Client(
            settings.discord_guilds,
            clock,
            reads_all=_may_read_all(probe),
            lists_members=flags.gateway_guild_members or flags.gateway_guild_members_limited,
        )
    async with logged_in(settings.discord_token, client):
        yield Discord(client)


async def examine(settings: Settings) -> AsyncIterator[CheckResult]:
    async with logged_in(settings.discord_token) as client:
        assert client.application_id
        yield CheckResult(True, f"DISCORD_TOKEN works, as {client.user}.")
        _require_guilds(settings)
        invite = invite_link(client.application_id)
        with sorted_faults():
            joined = {guild.id: guild async for guild in client.fetch_guilds(with_counts=False)}
            for number in settings.discord_guilds:
                if number not in joined:
                    advice = f"Check DISCORD_GUILDS, or invite it: {invite}"
                    yield CheckResult(False, f"Nodbot isn't on the server {number}. {advice}")
                elif lacking := await _lacking(client, number):
                    advice = f"Invite it again: {invite}"
                    yield CheckResult(
                        False, f"On {joined[number]} Nodbot lacks {lacking}. {advice}"
                    )
                else:
                    yield CheckResult(True, f"Nodbot has its permissions on {joined[number]}.")
        if not _may_read_all(client):
            yield CheckResult(
                True,
                "It hears mentions, replies and direct messages. For follow-ups and whole threads, "
                "turn on Message Content Intent on the app's Bot page.",
            )


async def _lacking(client: Client, guild_id: int) -> str:
    assert client.user
    guild = await client.fetch_guild(guild_id)
    granted = (await guild.fetch_member(client.user.id)).guild_permissions
    return ", ".join(name for name, wanted in PERMISSIONS if wanted and not getattr(granted, name))


def _may_read_all(client: Client) -> bool:
    flags = client.application_flags
    return flags.gateway_message_content or flags.gateway_message_content_limited


def _require_guilds(settings: Settings) -> None:
    if not settings.discord_guilds:
        raise BadInput(
            "DISCORD_GUILDS is missing. List the ids of the servers that Nodbot should serve."
        )
