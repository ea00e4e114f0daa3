"""An MCP server that is connected to again whenever it has gone away."""

import asyncio
import hashlib
import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mcp import Client, MCPError
from mcp.shared.exceptions import ConnectionClosedError, SessionNotFoundError
from mcp.types import INVALID_PARAMS, METHOD_NOT_FOUND, ListToolsResult
from mcp.types import Tool as RemoteTool

from integrations.failures import Failure, Unconfirmed
from integrations.json_data import Json
from integrations.mcp.connection import Connection, Unreachable
from integrations.mcp.entry import McpEntry
from integrations.mcp.results import result_of, text_of
from integrations.private_files import write_private
from integrations.slots import release_slot
from integrations.wording import Text

log = logging.getLogger(__name__)

_MAX_PAGES = 50
_PROBE_SECONDS = 5
_MAX_ERROR = 1000
_MIN_SECRET_LENGTH = 8
_DOWN = Text(
    "The MCP server {name} can't be reached, so nothing was sent to it. Please try again later.",
    "MCP 서버 {name}에 연결할 수 없어 아무것도 보내지 않았습니다. 나중에 다시 시도해 주세요.",
)
_LOST = Text(
    "The MCP server {name} gave no usable answer.",
    "MCP 서버 {name}에서 정상적인 응답이 없었습니다.",
)
_REFUSED = Text("The MCP server {name} reports: {error}", "MCP 서버 {name}의 오류: {error}")


@dataclass(frozen=True)
class Listing:
    """A server's tools, or why they couldn't be listed."""

    tools: list[RemoteTool]
    fault: str = ""
    """Why the server couldn't be asked. `tools` are then those that it last listed."""


class McpServer:
    """Lists and calls one MCP server's tools."""

    def __init__(
        self,
        name: str,
        entry: McpEntry,
        folder: Path,
        memory: Path,
        call_seconds: float,
        secrets: Sequence[str],
    ) -> None:
        """Relative paths count from `folder`. The last listing is kept under `memory`."""
        self.name, self.entry = name, entry
        identity = repr((name, entry.command, entry.args, entry.url)).encode()
        self._last_listing = memory / f"{hashlib.sha256(identity).hexdigest()[:16]}.json"
        self._folder = folder
        self._call_seconds = call_seconds
        tokens = [*secrets, *(value.rpartition(" ")[2] for value in entry.headers.values())]
        self._secrets = [each for each in tokens if len(each) >= _MIN_SECRET_LENGTH]
        self._connection = Connection(entry, folder, None)
        self._connecting = asyncio.Lock()
        self._calls = 0

    async def close(self) -> None:
        await self._connection.close()

    async def listing(self) -> Listing:
        try:
            tools = await self._list(await self._connection.client())
        except Unreachable as error:
            return Listing(await asyncio.to_thread(self._recall), self._safe(str(error)))
        await asyncio.to_thread(self._remember, tools)
        return Listing(tools)

    async def call(self, tool: str, arguments: Json, *, acts: bool) -> Json:
        """A call is never sent twice. If it `acts` and its answer is lost, it is `Unconfirmed`."""
        release_slot()
        connection, client = await self._working()
        self._calls += 1
        try:
            answer = await client.call_tool(tool, arguments)
        except (MCPError, ValueError, RuntimeError) as error:
            if isinstance(error, MCPError) and _never_ran(error):
                raise self._refusal(error.message) from error
            if isinstance(error, ConnectionClosedError) and self.entry.command:
                connection.stop()
            log.warning("The MCP server %s lost %s: %s", self.name, tool, self._safe(str(error)))
            raise (Unconfirmed if acts else Failure)(_LOST.format(name=self.name)) from error
        finally:
            self._calls -= 1
        if answer.is_error:
            raise self._refusal(text_of(answer))
        return result_of(answer)

    async def _working(self) -> tuple[Connection, Client]:
        """Gives up before the call's own time is over, while it is sure that nothing was sent."""
        try:
            async with asyncio.timeout(self._call_seconds * 0.75), self._connecting:
                # A server that is busy with a call may be slow to answer, and must not be stopped.
                if self._connection.ended or not (self._calls or await self._answers()):
                    self._connection = Connection(self.entry, self._folder, self._connection)
                return self._connection, await self._connection.client()
        except (Unreachable, TimeoutError) as error:
            cause = self._safe(str(error)) or "it is slow to start"
            log.warning("The MCP server %s can't be reached: %s", self.name, cause)
            raise Failure(_DOWN.format(name=self.name)) from error

    async def _answers(self) -> bool:
        """Asking first keeps a server that died while idle from leaving a write in doubt."""
        client = await self._connection.client()
        with suppress(MCPError, ValueError, TimeoutError):
            async with asyncio.timeout(min(_PROBE_SECONDS, self._call_seconds / 4)):
                await client.list_tools()  # the newest protocol has no ping
            return True
        return False

    async def _list(self, client: Client) -> list[RemoteTool]:
        tools, cursor = list[RemoteTool](), None
        try:
            async with asyncio.timeout(self.entry.start_seconds):
                for _ in range(_MAX_PAGES):
                    page = await client.list_tools(cursor=cursor)
                    tools += filter(_is_callable, page.tools)
                    if not (cursor := page.next_cursor):
                        break
        except (MCPError, ValueError, TimeoutError) as error:
            raise Unreachable(f"it doesn't list its tools ({str(error) or 'no answer'})") from error
        return tools

    def _remember(self, tools: list[RemoteTool]) -> None:
        with suppress(OSError):  # it only helps a later start, and the store reports a bad folder
            self._last_listing.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            listing = ListToolsResult(tools=tools).model_dump_json(by_alias=True)
            write_private(self._last_listing, listing.encode())

    def _recall(self) -> list[RemoteTool]:
        with suppress(OSError, ValueError):
            return ListToolsResult.model_validate_json(self._last_listing.read_bytes()).tools
        return []

    def _refusal(self, error: str) -> Failure:
        return Failure(_REFUSED.format(name=self.name, error=self._safe(error) or "-"))

    def _safe(self, error: str) -> str:
        """Servers quote the tokens that they refuse."""
        for secret in sorted(self._secrets, key=len, reverse=True):
            error = error.replace(secret, "[secret]")
        return " ".join(error.split())[:_MAX_ERROR]


def _never_ran(error: MCPError) -> bool:
    """Any other error may come from a proxy that gave up waiting, or from halfway through."""
    return isinstance(error, SessionNotFoundError) or error.code in (
        INVALID_PARAMS,
        METHOD_NOT_FOUND,
    )


def _is_callable(tool: RemoteTool) -> bool:
    """Nodbot doesn't run MCP's tasks, so a tool that insists on one would always fail."""
    return not (tool.execution and tool.execution.task_support == "required")
