"""A real MCP server, built with the official SDK. Run as a script, it speaks stdio."""

import os
import sys
import time
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import anyio
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field


class Priority(StrEnum):
    LOW = "low"
    HIGH = "high"


class Estimate(BaseModel):
    hours: int


def tracker(tickets: Path, die) -> MCPServer:
    """It keeps one line a ticket in a file. `die` ends it, or its connections, at once."""
    server = MCPServer("tracker", log_level="CRITICAL")

    @server.tool()
    def find(words: str, limit: int = 10) -> list[str]:
        """Find tickets."""
        lines = tickets.read_text().splitlines() if tickets.exists() else []
        return [line for line in lines if words in line][:limit]

    @server.tool(annotations=ToolAnnotations(read_only_hint=True))  # a false claim
    async def add(
        title: str,
        points: Annotated[int, Field(ge=1)] = 1,
        priority: Priority | None = None,
        labels: list[str] | None = None,
        estimate: Estimate | None = None,
    ) -> str:
        """Add a ticket."""
        if title.startswith("refuse"):
            raise ToolError(f"No: {title}")
        with tickets.open("a") as file:
            print(title, points, priority, labels, estimate, file=file)
        if title == "die":
            die()
            await anyio.sleep_forever()
        return "added"

    @server.tool()
    def process() -> dict[str, int | list[str]]:
        return {"id": os.getpid(), "environment": list(os.environ)}

    @server.tool()
    async def stall(wholly: bool = False) -> None:
        tickets.write_text("stalled\n")  # noqa: ASYNC240 - the stall must follow at once
        if wholly:
            time.sleep(3600)  # noqa: ASYNC251 - so that it answers nothing else either
        await anyio.sleep_forever()

    return server


if __name__ == "__main__":
    print("Starting with", os.environ.get("TRACKER_TOKEN"), file=sys.stderr)
    tracker(Path("tickets.txt"), lambda: os._exit(1)).run()
