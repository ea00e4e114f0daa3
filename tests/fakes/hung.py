"""A server on loopback that takes connections and never answers."""

import asyncio
from contextlib import asynccontextmanager, suppress

from tests.fakes.base import Observable


class HungServer(Observable):
    def __init__(self):
        super().__init__()
        self.open = set()
        """The connections that are waiting."""

    @asynccontextmanager
    async def serving(self):
        """On the way out it hangs up on everyone."""
        server = await asyncio.start_server(self._listen, "127.0.0.1", 0, backlog=1000)
        self.port = server.sockets[0].getsockname()[1]
        try:
            yield self
        finally:
            server.close()
            for writer in self.open:
                writer.transport.abort()

    async def _listen(self, reader, writer):
        self.open.add(writer)
        self.changed()
        with suppress(OSError):
            await reader.read()
        self.open.remove(writer)
        writer.close()
        self.changed()
