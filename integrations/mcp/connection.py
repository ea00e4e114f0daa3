"""One connection to an MCP server, from the start of its process to the end."""

import asyncio
import math
import os
from collections import deque
from contextlib import AsyncExitStack
from pathlib import Path
from threading import Thread
from typing import TextIO

import anyio
import httpx2
from mcp import Client, StdioServerParameters, stdio_client
from mcp.client import Transport
from mcp.client.streamable_http import streamable_http_client

from integrations.mcp.entry import McpEntry

_MAX_EVENT = 8_000_000
_GOODBYE_SECONDS = 2


class Unreachable(Exception):
    """Its text is for the operator, and may quote what the server printed."""


class Connection:
    """The SDK's client must be entered and left in one task, so each has a task of its own."""

    def __init__(self, entry: McpEntry, folder: Path, after: "Connection | None") -> None:
        self._entry = entry
        self._folder = folder / Path(entry.cwd).expanduser()
        self._client: Client | None = None
        self._fault = f"it didn't answer in {entry.start_seconds:g} seconds (start_seconds)"
        self._last_words: deque[str] = deque(maxlen=3)
        self._settled, self._stopped = asyncio.Event(), asyncio.Event()
        self._scope = anyio.CancelScope()
        self._task = asyncio.create_task(self._keep(after))

    @property
    def ended(self) -> bool:
        return self._stopped.is_set()

    async def client(self) -> Client:
        await self._settled.wait()
        if self._client is None or self.ended:
            said = f" ({' '.join(self._last_words)})" if self._last_words else ""
            raise Unreachable(self._fault + said)
        return self._client

    def stop(self) -> None:
        self._stopped.set()
        self._scope.deadline = anyio.current_time() + (_GOODBYE_SECONDS if self._client else 0)

    async def close(self) -> None:
        self.stop()
        await asyncio.shield(self._task)

    async def _keep(self, after: "Connection | None") -> None:
        try:
            if after:
                await after.close()  # the old process may hold a lock or a port
            del after  # or each connection would keep all before it in memory
            if not self.ended:
                self._scope.deadline = anyio.current_time() + self._entry.start_seconds
                with self._scope:
                    await self._serve()
        except Exception as error:
            self._fault = self._explain(error)
        finally:
            self._stopped.set()
            self._settled.set()

    async def _serve(self) -> None:
        async with AsyncExitStack() as stack:
            transport = await self._http(stack) if self._entry.url else self._stdio(stack)
            # A write whose result misses the server's own schema has still happened.
            client = Client(transport, cache=None, validate_tool_results=False)
            self._client = await stack.enter_async_context(client)
            self._scope.deadline = math.inf
            self._settled.set()
            await self._stopped.wait()

    async def _http(self, stack: AsyncExitStack) -> Transport:
        async def note_refusal(response: httpx2.Response) -> None:
            if not response.is_success:
                self._last_words.clear()
                self._last_words.append(f"HTTP {response.status_code} {response.reason_phrase}")

        http = httpx2.AsyncClient(
            headers=self._entry.headers,
            timeout=httpx2.Timeout(None, connect=10),  # each caller bounds its own wait
            event_hooks={"response": [note_refusal]},
        )
        return streamable_http_client(
            self._entry.url,
            http_client=await stack.enter_async_context(http),
            max_sse_event_size=_MAX_EVENT,
            keep_open_on_network_error=True,
        )

    def _stdio(self, stack: AsyncExitStack) -> Transport:
        """Its stderr is kept out of Nodbot's, where it could spell out a secret."""
        entry, (reading, writing) = self._entry, os.pipe()
        listener = Thread(target=self._listen, args=[reading], daemon=True)
        listener.start()
        stack.push_async_callback(asyncio.to_thread, listener.join, 0.5)
        stderr: TextIO = stack.enter_context(os.fdopen(writing, "w"))
        program = StdioServerParameters(
            command=os.path.expanduser(entry.command),  # noqa: PTH111 - Path would drop a "./"
            args=entry.args,
            env=entry.env,
            cwd=self._folder,
        )
        return stdio_client(program, stderr)

    def _listen(self, descriptor: int) -> None:
        with os.fdopen(descriptor, encoding="utf-8", errors="replace") as stderr:
            while line := stderr.readline(2000):
                if line.strip():
                    self._last_words.append(line.strip())

    def _explain(self, error: BaseException) -> str:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if self._entry.url:
            # The text of a network error can quote the address or a header.
            network = f" ({type(error.__cause__).__name__})" if error.__cause__ else ""
            return f"no MCP server answers at its `url`{network}"
        if isinstance(error, OSError):
            hint = ", and arguments belong in `args`" if " " in self._entry.command else ""
            return f"{error.filename or 'it'} can't be used ({error.strerror}){hint}"
        return "its program ended, or doesn't speak MCP"
