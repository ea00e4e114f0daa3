"""A Slack for several processes: it spreads events over their sockets, and sends them again."""

import asyncio
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field

from integrations.clock import system_clock
from tests.fakes.slack import FakeSlack, SlackError, _page, _user

ACK_SECONDS = 3


@dataclass
class Hold:
    """Keeps one request waiting until it is released, or its sender dies."""

    reached: asyncio.Event = field(default_factory=asyncio.Event)
    released: asyncio.Event = field(default_factory=asyncio.Event)

    async def wait(self):
        self.reached.set()
        await self.released.wait()

    async def met(self):
        await asyncio.wait_for(self.reached.wait(), 60)


class BusySlack(FakeSlack):
    def __init__(self):
        super().__init__(system_clock)
        self.redelivered = 0
        self.upset_for = lambda method: None
        """Gives an upset for a call, or None."""
        self._holds = {}
        self._by_time = {}
        self._threads = defaultdict(list)
        self._channels = defaultdict(list)

    def hire(self, name):
        self.users[name] = _user(name, "UTC")
        return name

    def hold(self, method, words, *, done):
        """The next call that has these words, either before it takes effect or once it is done.

        `method` may be only the start of a name.
        """
        self._holds[method, words, done] = hold = Hold()
        return hold

    async def push(self, kind, payload, seconds=300):
        """Slack sends an event again, and a person repeats a click or a command that failed."""
        async with asyncio.timeout(seconds):
            while (envelope := await self.offer(kind, payload)) not in self.acks:
                self.redelivered += 1
        return self.acks[envelope]

    async def offer(self, kind, payload):
        """Try once, and give the envelope's id."""
        await self.until(lambda: self.sockets, None)
        envelope, socket = str(next(self._numbers)), self.sockets[0]
        self.sockets = [*self.sockets[1:], socket]
        with suppress(TimeoutError, ConnectionError):
            async with asyncio.timeout(ACK_SECONDS):
                await socket.send_json({"type": kind, "envelope_id": envelope, "payload": payload})
                await self.until(lambda: envelope in self.acks or socket not in self.sockets)
        return envelope

    async def _api(self, request):
        method, said = request.match_info["method"], f"{request.query} {await request.text()}"
        await self._held(method, said, done=False)
        if (upset := self.upset_for(method)) is not None:
            self.upsets[method].append(upset)
        answer = await super()._api(request)
        await self._held(method, said, done=True)
        return answer

    async def _held(self, method, said, done):
        for key in self._holds:
            if method.startswith(key[0]) and key[1] in said and key[2] == done:
                await self._holds.pop(key).wait()
                return

    # Messages are indexed, so that tens of thousands cost no more each than a few.

    def write(self, *arguments, **options):
        return self._index(super().write(*arguments, **options))

    def chat_postMessage(self, given):  # noqa: N802
        answer = super().chat_postMessage(given)
        self._index(self.messages[-1])
        return answer

    def chat_delete(self, given):
        self._beside(message := self._message(given)).remove(message)
        del self._by_time[message["ts"]]

    def conversations_history(self, given):
        return _page(self._channels[given["channel"]][::-1], given, self.page_size)

    def conversations_replies(self, given):
        return _page([self._message(given), *self._threads[given["ts"]]], given, self.page_size)

    def thread(self, thread):
        return self._seen(self._threads[thread])

    def dms(self, who):
        return self._seen(self._channels[f"D{who.upper()}"])

    def count_in(self, thread, words):
        """How many of the bot's messages there have these words. Quick enough to wait on."""
        return sum("bot_id" in each and words in str(each) for each in self._threads[thread])

    def _index(self, message):
        self._by_time[message["ts"]] = message
        self._beside(message).append(message)
        return message

    def _beside(self, message):
        thread = message.get("thread_ts")
        return self._threads[thread] if thread else self._channels[message["channel"]]

    def _message(self, given):
        if given["ts"] not in self._by_time:
            raise SlackError("message_not_found")
        return self._by_time[given["ts"]]
