"""Keeps a platform's answers for a short while, to stay within its rate limits."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from typing import Generic, TypeVar

from cachetools import TTLCache

from integrations.clock import Clock

MAX_ENTRIES = 10_000

_K = TypeVar("_K", bound=Hashable)
_V = TypeVar("_V")


class Cache(Generic[_K, _V]):
    """Reads a key once for all who ask at the same time. A failed read is not kept."""

    def __init__(self, read: Callable[[_K], Awaitable[_V]], seconds: float, clock: Clock) -> None:
        self._read = read
        self._entries: TTLCache[_K, tuple[asyncio.Lock, list[_V]]] = TTLCache(
            MAX_ENTRIES, seconds, lambda: clock().timestamp()
        )

    async def get(self, key: _K) -> _V:
        lock, value = self._entries.setdefault(key, (asyncio.Lock(), []))
        async with lock:
            if not value:
                value.append(await self._read(key))
        return value[0]

    def drop(self, key: _K) -> None:
        """A read that is under way is dropped too, since it may predate the change."""
        self._entries.pop(key, None)

    def clear(self) -> None:
        self._entries.clear()
