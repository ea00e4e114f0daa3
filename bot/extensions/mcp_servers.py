"""Reaches the MCP servers in `nodbot.toml`, and makes tools of what they list."""

import asyncio
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING

from bot.config.settings import Settings
from bot.diagnostics.checks import CheckResult
from integrations.failures import BadInput
from tools.registry import Tool

if TYPE_CHECKING:
    from integrations.mcp.server import Listing, McpServer


@asynccontextmanager
async def served(
    settings: Settings, taken: Collection[str]
) -> AsyncIterator[tuple[dict[str, Tool], list[CheckResult]]]:
    """The servers' tools, and how each server stands."""
    servers = _servers(settings) if settings.config.mcp else []
    tools, findings = dict[str, Tool](), list[CheckResult]()
    try:
        listings = await asyncio.gather(*(server.listing() for server in servers))
        for server, listing in zip(servers, listings, strict=True):
            added, faults = _tools_of(server, listing, {*taken, *tools})
            tools |= added
            findings += [
                _standing(server, listing, added),
                *(CheckResult(False, f) for f in faults),
            ]
        yield tools, findings
    finally:
        await asyncio.gather(*(server.close() for server in servers))


def _servers(settings: Settings) -> list["McpServer"]:
    if find_spec("mcp") is None:
        raise BadInput("nodbot.toml names an MCP server, so install Nodbot with its `mcp` extra.")
    from integrations.mcp.server import McpServer

    config, memory = settings.config, settings.home / "mcp"
    return [
        McpServer(name, entry, config.folder, memory, settings.tool_seconds, settings.secrets)
        for name, entry in sorted(config.mcp.items())
    ]


def _tools_of(
    server: "McpServer", listing: "Listing", taken: set[str]
) -> tuple[dict[str, Tool], list[str]]:
    from tools.mcp import mcp_tool

    entry, tools, faults = server.entry, dict[str, Tool](), []
    listed = {remote.name: remote for remote in listing.tools}
    for name in sorted(listed if entry.tools is None else listed.keys() & entry.tools):
        try:
            tool = mcp_tool(server, listed[name])
            if tool.name in taken or tool.name in tools:
                raise BadInput(f"another tool is called {tool.name}, so rename the server")
            tools[tool.name] = tool
        except BadInput as fault:
            faults.append(f"The tool {name} of the MCP server {server.name} is left out: {fault}.")
    unknown = sorted({*entry.reads, *(entry.tools or ())} - listed.keys())
    if unknown and not listing.fault:
        faults.append(
            f"mcp.{server.name} in nodbot.toml names {', '.join(unknown)}, which the server "
            f"doesn't have. It has: {', '.join(listed) or 'no tools'}."
        )
    return tools, faults


def _standing(server: "McpServer", listing: "Listing", tools: dict[str, Tool]) -> CheckResult:
    if not listing.fault:
        named = ", ".join(f"{name} ({tool.effect.value})" for name, tool in tools.items())
        return CheckResult(True, f"The MCP server {server.name} adds {named or 'no tools'}.")
    context = (
        "It is tried again when one of its tools is used."
        if tools
        else "Its tools are missing until Nodbot is restarted."
    )
    return CheckResult(
        False,
        f"The MCP server {server.name} can't be reached: {listing.fault}. "
        f"Check mcp.{server.name} in nodbot.toml. {context}",
    )
