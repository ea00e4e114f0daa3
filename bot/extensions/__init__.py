"""Adds the tools of plug-ins and MCP servers to those that come with Nodbot."""

import logging
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager

from bot.agent.toolset import Toolset
from bot.approvals.policy import check_policy
from bot.config.settings import Settings
from bot.diagnostics.checks import CheckResult
from bot.extensions.mcp_servers import served
from bot.extensions.plugins import plugins_of
from integrations.failures import Failure
from tools.builtin import BUILTIN
from tools.registry import Tool, check_names

log = logging.getLogger(__name__)


@asynccontextmanager
async def extended(
    builtin: Mapping[str, Tool], settings: Settings
) -> AsyncIterator[Mapping[str, Tool]]:
    """All tools by name, in a stable order, for as long as the block lasts.

    A broken plug-in is the operator's to mend, so it stops the start. A server may come back.
    """
    tools = dict(builtin)
    for plugin in plugins_of(settings.config):
        tools |= plugin.tools_beside(tools)
    async with served(settings, tools) as (remote, findings):
        for finding in findings:
            if not finding.healthy:
                log.warning("%s", finding.text)
        check_tools_named(settings, tools | remote)
        yield tools | remote


async def examine(settings: Settings) -> AsyncIterator[CheckResult]:
    """Load each plug-in and reach each server, for `nodbot doctor`."""
    tools = dict(BUILTIN)
    for plugin in plugins_of(settings.config):
        try:
            added = plugin.tools_beside(tools)
        except Failure as failure:
            yield CheckResult(False, str(failure))
        else:
            tools |= added
            yield CheckResult(True, f"The plug-in {plugin.name} adds {', '.join(added)}.")
    async with served(settings, tools) as (remote, findings):
        for finding in findings:
            yield finding
    check_tools_named(settings, tools | remote)


def check_tools_named(settings: Settings, tools: Mapping[str, Tool]) -> None:
    """`nodbot.toml` may name any tool, so it can be checked only where all are loaded."""
    servers = tuple(settings.config.mcp)
    for key, each in settings.config.tool_lists:
        check_names(each.tools or (), tools, f"{key}.tools in nodbot.toml", servers)
    check_policy(settings, Toolset(tools, settings).tools)
