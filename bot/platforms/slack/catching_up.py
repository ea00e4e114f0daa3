"""Reads the direct messages that came while Nodbot was away, which Slack soon stops resending."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Any

from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from bot.chat.platform import EventReceiver, Unavailable, Undeliverable
from bot.platforms.slack import payloads
from bot.platforms.slack.api import TooLong, listed, translated_errors
from integrations.clock import Clock
from integrations.failures import StoreDown
from integrations.json_data import Json

log = logging.getLogger(__name__)

MAX_PAGES = 100
_PAGE = 200
_MARGIN = timedelta(minutes=2)  # a connection can be silent for a while before it counts as lost
_MARK_SECONDS = 60
_RETRY_SECONDS = 5


class CatchingUp:
    """Keeps a bookmark while connected, and reads on from it after each new connection."""

    def __init__(
        self, client: AsyncWebClient, me: payloads.Identity, intake: EventReceiver, clock: Clock
    ) -> None:
        self._client = client
        self._me = me
        self._intake = intake
        self._clock = clock
        self.due = asyncio.Event()
        """Set on connecting."""

    async def run(self, connected: Callable[[], Awaitable[bool]]) -> None:
        await self.due.wait()
        while True:
            now, due = self._clock(), self.due.is_set()
            self.due.clear()
            try:
                if due and (since := await self._intake.heard_until("slack")):
                    await self._read_all((since - _MARGIN).timestamp())
                if (due or await connected()) and not self.due.is_set():
                    await self._intake.mark_heard("slack", now)
            except Exception as error:
                if not isinstance(error, StoreDown | Unavailable):
                    log.exception("Couldn't read what was missed on Slack")
                await asyncio.sleep(_RETRY_SECONDS)
                if due:
                    self.due.set()
            with suppress(TimeoutError):
                async with asyncio.timeout(_MARK_SECONDS):
                    await self.due.wait()

    async def _read_all(self, since: float) -> None:
        listing = self._list(self._client.conversations_list, "channels", types="im")
        try:
            chats = [each async for each in listing if not each.get("is_user_deleted")]
        except Undeliverable as error:
            log.warning("Missed direct messages can't be read (%s). Run `nodbot doctor`.", error)
            return
        # Slack reads fifty a minute, so those who wrote last come first.
        recent = {who: rank for rank, who in enumerate(await self._intake.acquaintances("slack"))}
        for chat in sorted(chats, key=lambda c: recent.get(f"slack:{c['user']}", len(recent))):
            with suppress(Undeliverable):
                for said in await self._latest(chat["id"], since):
                    for event in payloads.missed(said, self._me, chat["id"], since):
                        await self._intake.accept(event)

    async def _latest(self, channel: str, since: float) -> list[Json]:
        """Oldest first: all that is new, and enough before it to find edits and new replies."""
        found: list[Json] = []
        with suppress(TooLong):
            history = self._list(self._client.conversations_history, "messages", channel=channel)
            async for said in history:
                found.append(said)
                if len(found) >= _PAGE and float(said["ts"]) <= since:
                    break
        for root in [each for each in found if float(each.get("latest_reply", 0)) > since]:
            where = {"channel": channel, "ts": root["ts"]}
            replies = self._list(self._client.conversations_replies, "messages", **where)
            found += [each async for each in replies if each["ts"] != root["ts"]]
        return sorted(found, key=lambda said: float(said["ts"]))

    def _list(
        self, method: Callable[..., Awaitable[AsyncSlackResponse]], key: str, **query: Any
    ) -> AsyncIterator[Json]:
        return listed(partial(_within_rate_limit, method), key, MAX_PAGES, limit=_PAGE, **query)


async def _within_rate_limit(
    method: Callable[..., Awaitable[AsyncSlackResponse]], **query: Any
) -> AsyncSlackResponse:
    """Call a method, waiting out any rate limit, which starting over would meet again."""
    while True:
        try:
            with translated_errors():
                return await method(**query)
        except Unavailable as error:
            if error.retry_after is None:
                raise
            await asyncio.sleep(error.retry_after)
