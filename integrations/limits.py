"""Bounds what is under way at each server or account, so that a slow one delays no other."""

import asyncio
from collections.abc import AsyncIterator, Hashable
from contextlib import AsyncExitStack, asynccontextmanager
from weakref import WeakValueDictionary

from integrations.failures import Failure
from integrations.slots import in_background, release_slot
from integrations.wording import Text

_MAX_BACKGROUND_WAIT_SECONDS = 60
_BUSY = Text(
    "{service} is still busy with earlier requests, so nothing was done. Try again in a minute.",
    "{service}에서 앞선 요청을 아직 처리하고 있어 실행하지 못했습니다. 잠시 후 다시 시도해 주세요.",
)


class ConcurrencyLimit:
    """Admits so many at once for each key. Background work gets at most half of them."""

    def __init__(self, at_once: int) -> None:
        self._at_once = at_once
        # A key takes memory only while it is in use.
        self._semaphores = WeakValueDictionary[Hashable, asyncio.Semaphore]()

    @asynccontextmanager
    async def admitted(self, key: Hashable, service: str, seconds: float) -> AsyncIterator[None]:
        """Wait up to `seconds` to be admitted. `service` is the name for the failure."""
        release_slot()
        needed = [self._semaphore(("all", key), self._at_once)]
        if in_background():
            needed.insert(0, self._semaphore(("background", key), max(self._at_once // 2, 1)))
            seconds = _MAX_BACKGROUND_WAIT_SECONDS
        async with AsyncExitStack() as held:
            try:
                async with asyncio.timeout(seconds):
                    for semaphore in needed:
                        await held.enter_async_context(semaphore)
            except TimeoutError:
                raise Failure(_BUSY.format(service=service)) from None
            yield

    def _semaphore(self, key: Hashable, size: int) -> asyncio.Semaphore:
        return self._semaphores.setdefault(key, asyncio.Semaphore(size))
