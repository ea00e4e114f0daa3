"""Shows a long turn while it runs, in a message that goes once the answer is posted."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime, timedelta

from bot.agent.turns import Turn
from bot.chat.markdown import with_visible_links
from bot.chat.platform import Limits, Platform, Progress
from bot.chat.views import Button, Reply
from bot.queues.outbox import Outbox
from integrations.clock import Clock
from integrations.wording import Text, well_formed

_THINKING = Text("Thinking…", "생각하는 중…")
_WRITING = Text("Writing…", "작성하는 중…")
_USING = Text("Using {tools}…", "{tools} 사용 중…")
_USUALLY = Text("{status} It usually takes {seconds} s.", "{status} 보통 {seconds}초 걸립니다.")
_SLOW_TOOL_SECONDS = 3
_QUIET_TICKS = 4
"""How many of the platform's intervals between edits pass before a preview is shown."""
_STOP = Text("Stop", "중지")


class PreviewRateLimit:
    """What a platform's rate limit leaves for previews. Past it, answers come as single posts."""

    def __init__(self, limits: Limits, clock: Clock) -> None:
        self.seconds = limits.edit_seconds
        self._clock = clock
        self._spent: deque[datetime] = deque(maxlen=limits.edits_a_minute)

    def take(self) -> bool:
        now = self._clock()
        if len(self._spent) == self._spent.maxlen and now - self._spent[0] < timedelta(minutes=1):
            return False
        self._spent.append(now)
        return True


class Preview(Progress):
    """Edits one message to show a running turn. A quick turn never shows one."""

    def __init__(
        self, outbox: Outbox, platform: Platform, rate_limit: PreviewRateLimit | None
    ) -> None:
        self._outbox = outbox
        self._own_display = platform.progress()
        self._rate_limit = rate_limit
        self._lock = asyncio.Lock()
        self._turn: Turn | None = None
        self._key = ""
        self._untrusted = False
        self._expected = 0.0
        self._reason = _THINKING
        self._pieces: list[str] = []
        self._tools: list[str] = []
        self._shown: tuple[str, Reply] | None = None

    @property
    def written(self) -> str:
        text = "".join(self._pieces).strip()
        return with_visible_links(text) if self._untrusted else text

    def text(self, piece: str) -> None:
        self._pieces.append(piece)
        self._tools = []
        self._own_display.text(piece)

    def start_again(self) -> None:
        self._pieces = []
        self._own_display.start_again()

    def expect(self, seconds: float) -> None:
        self._expected = seconds

    def tool(self, name: str, arguments: object) -> None:
        self._tools.append(name)
        self._own_display.tool(name, arguments)

    def wait(self, reason: Text) -> None:
        self._reason = reason
        self._own_display.wait(reason)

    def follow(self, turn: Turn, key: str, untrusted: bool) -> None:
        """Begin a step. The last step's tools stay on show until the model writes."""
        self._turn, self._key, self._pieces, self._untrusted = turn, key, [], untrusted
        self._tools = [outcome.tool for outcome in turn.steps[-1].outcomes]
        self._expected, self._reason = 0, _THINKING

    @asynccontextmanager
    async def settling(self) -> AsyncIterator[None]:
        """Stop previews while a step is stored, so that none overwrites its text."""
        async with self._lock:
            self._turn = None
            yield

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        showing = asyncio.create_task(self._keep_showing())
        try:
            yield
        finally:
            async with self._lock:
                showing.cancel()

    async def _keep_showing(self) -> None:
        if self._rate_limit is None:
            return
        await asyncio.sleep(self._rate_limit.seconds * (_QUIET_TICKS - 1))
        while True:
            await asyncio.sleep(self._rate_limit.seconds)
            async with self._lock:
                turn = self._turn
                if turn is None or turn.place.ephemeral:
                    continue
                latest = self._key, self._view(turn)
                if latest != self._shown and self._rate_limit.take():
                    self._shown = latest
                    await self._outbox.send(self._key, turn.person.id, turn.place, latest[1])

    def _view(self, turn: Turn) -> Reply:
        language, tools = turn.person.language, ", ".join(dict.fromkeys(self._tools))[:60]
        status = _USING.format(tools=tools) if tools else _WRITING if self.written else self._reason
        if tools and self._expected >= _SLOW_TOOL_SECONDS:
            status = _USUALLY.format(status=status, seconds=round(self._expected))
        return Reply(
            markdown=well_formed(self.written),
            status=status[language],
            buttons=[Button(label=_STOP[language], verb="stop", target=turn.id)],
        )
