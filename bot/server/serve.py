"""Serves every configured platform from one core."""

import logging
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager

from aiohttp.web import RouteDef

from bot.app import App, only_process_for, open_app, smtp_server
from bot.chat.platform import Platform
from bot.config.settings import Settings
from bot.diagnostics.hosting import wipe_warning
from bot.extensions import extended
from bot.models.catalog import open_catalog
from bot.server import link_pages, web
from bot.toolbox.executor import NO_MODEL
from integrations.clock import Clock, system_clock
from integrations.failures import BadInput
from tools.builtin import BUILTIN
from tools.registry import Tool

log = logging.getLogger(__name__)


@asynccontextmanager
async def serve(
    settings: Settings,
    *,
    clock: Clock = system_clock,
    tools: Mapping[str, Tool] = BUILTIN,
    extra: Sequence[Platform] = (),
) -> AsyncIterator[App]:
    """`extra` holds platforms that no setting describes."""
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        platforms = list(extra)
        routes: list[RouteDef] = []
        if settings.uses_slack:
            from bot.platforms.slack.setup import open_slack

            platforms.append(slack := await enter(open_slack(settings, clock)))
            routes += slack.routes
        if settings.uses_discord:
            from bot.platforms.discord.setup import open_discord

            platforms.append(await enter(open_discord(settings, clock)))
        if not platforms:
            raise BadInput(
                "SLACK_BOT_TOKEN and DISCORD_TOKEN are missing, so there is nothing to serve. "
                "Run `nodbot init`, or chat here with `nodbot`."
            )
        for platform in platforms:
            stack.enter_context(only_process_for(platform.name, settings))
        if smtp := smtp_server(settings):
            await smtp.check()
        tools = await enter(extended(tools, settings))
        catalog = await enter(open_catalog(settings))
        app = await enter(open_app(settings, platforms, catalog, clock=clock, tools=tools))
        await enter(app.serving())
        if app.accounts.apps or (
            settings.public_url and not all(p.takes_passwords for p in platforms)
        ):
            routes += link_pages.routes(app.linking, app.people, settings.tool_seconds)
        if routes or settings.port:
            routes += web.operator_routes(app)
            await enter(web.listen(settings.host, settings.web_port, routes))
        if warning := wipe_warning(settings.store_url):
            log.warning("%s", warning)
        names = " and ".join(platform.name for platform in platforms)
        log.info(
            "Serving %s with %s", names, catalog.name if catalog else f"no model. {NO_MODEL.en}"
        )
        yield app
