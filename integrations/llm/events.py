"""Server-sent events, a network chunk at a time.

The `openai` package passes each event through five generators, which took a sixth of a turn's CPU.
"""

from collections.abc import AsyncIterator

MAX_EVENT = 16_000_000


async def events_in(chunks: AsyncIterator[bytes]) -> AsyncIterator[list[str]]:
    """The data of the events that each chunk completes, if it completes any."""
    unfinished, data = b"", b""
    async for chunk in chunks:
        lines, events = (unfinished + chunk).splitlines(keepends=True), []
        # A last CR may be half of a CRLF.
        unfinished = lines.pop() if lines and not lines[-1].endswith(b"\n") else b""
        for line in lines:
            if line.startswith(b"data:"):
                data += line[5:]
            elif data and line[0] in b"\r\n":
                events.append(data.decode().strip())
                data = b""
        if len(unfinished) + len(data) > MAX_EVENT:
            raise ValueError("an event never ends")
        if events:
            yield events
    if data := data + (unfinished[5:] if unfinished.startswith(b"data:") else b""):
        yield [data.decode().strip()]
