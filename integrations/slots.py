"""A queue's slots, which work gives up while it waits for an outside server."""

import asyncio
from collections.abc import Callable
from contextvars import ContextVar


class Slot:
    """One piece of work's share of its queue's capacity."""

    def __init__(
        self, capacity: asyncio.Semaphore, on_release: Callable[[], None], *, background: bool
    ) -> None:
        self.background = background
        """Nobody is waiting on this work."""
        self.wanted = True
        """It is held, or is in line for it. New work starts only when fewer are wanted."""
        self._capacity = capacity
        self._on_release = on_release
        self._taking = asyncio.Lock()
        self._held = self._closed = False

    async def take(self) -> None:
        """Wait until it is held. The work's own tasks may each call this, at the same time."""
        async with self._taking:
            if self._held or self._closed:
                return
            self.wanted = True
            await self._capacity.acquire()
            self._held = self.wanted = True
            if self._closed:
                self._give_back()

    def release(self) -> None:
        """Let other work start."""
        if self.wanted:
            self._give_back()
            self._on_release()

    def close(self) -> None:
        """The work has ended."""
        self._closed = True
        self._give_back()

    def _give_back(self) -> None:
        if self._held:
            self._capacity.release()
        self.wanted = self._held = False


SLOT: ContextVar[Slot | None] = ContextVar("slot", default=None)
"""Of the work in progress, if a queue started it."""


def release_slot() -> None:
    """Call before a wait that may be long, so that a hung server can't hold every slot."""
    if slot := SLOT.get():
        slot.release()


async def retake_slot() -> None:
    """Call before doing what the slots are there to bound, such as asking a model."""
    if slot := SLOT.get():
        await slot.take()


def in_background() -> bool:
    slot = SLOT.get()
    return slot is not None and slot.background
