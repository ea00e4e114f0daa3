"""Serves an MCP server over HTTP on loopback, behind a token."""

import asyncio
import socket
from contextlib import asynccontextmanager, nullcontext

import uvicorn
from starlette.responses import Response

TOKEN = "tracker-secret-token"


class McpHost:
    def __init__(self):
        self.down = False
        self.old_protocol = False
        """It refuses discovery, so that a client shakes hands and keeps a session."""
        self.sessions, self.forgotten = set(), set()
        self.status_of_calls = None
        """What a proxy in front answers to a tool call, in the server's place."""

    @asynccontextmanager
    async def serving(self, server):
        self._app = server.streamable_http_app()
        config = uvicorn.Config(
            self._front, interface="asgi3", lifespan="on", log_config=None, log_level="critical"
        )
        self._server = uvicorn.Server(config)
        self._server.capture_signals = nullcontext
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
            running = asyncio.create_task(self._server.serve([listener]))
            try:
                yield self
            finally:
                self.drop_connections()
                self._server.should_exit = True
                await running

    def drop_connections(self):
        for connection in list(self._server.server_state.connections):
            connection.transport.abort()

    async def _front(self, scope, receive, send):
        headers, app = dict(scope.get("headers", ())), self._app
        if scope["type"] == "http":
            if session := headers.get(b"mcp-session-id"):
                self.sessions.add(session)
            if self.down:
                self.drop_connections()
                app = Response(status_code=503)
            elif headers.get(b"authorization") != f"Bearer {TOKEN}".encode():
                app = Response(status_code=401)
            elif self.old_protocol and headers.get(b"mcp-method") == b"server/discover":
                app = Response(status_code=400)
            elif session in self.forgotten:
                app = Response(status_code=404)
            elif self.status_of_calls and headers.get(b"mcp-method") == b"tools/call":
                app = Response(status_code=self.status_of_calls)
        await app(scope, receive, send)
