"""Where a platform allows one connection, one process holds it and the others stand by."""

import asyncio
import logging
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress

from sqlalchemy import update

from bot.chat.platform import EventReceiver, Platform
from integrations.failures import StoreDown
from integrations.store.database import Store
from integrations.store.lease import Lease
from integrations.store.tables import roles

log = logging.getLogger(__name__)

_POLL_SECONDS = 10
_PAUSE_SECONDS = 1
_MAX_PAUSE = 120


class LeaderElection:
    """Chooses the one process that connects to a platform that allows only one."""

    def __init__(self, store: Store, platforms: Mapping[str, Platform]) -> None:
        self._store = store
        self._platforms = platforms
        self.attended = {
            n for n, each in platforms.items() if not (each.exclusive and store.shared)
        }
        """The platforms whose clicks and posts this process may handle."""
        self._held = set(self.attended)
        """Those that it ought to be connected to."""

    async def states(self) -> dict[str, bool]:
        """Whether each platform is healthy. It is if another process holds its connection."""
        return {
            name: name not in self._held or (name in self.attended and await platform.connected())
            for name, platform in self._platforms.items()
        }

    @asynccontextmanager
    async def listening(self, platform: Platform, intake: EventReceiver) -> AsyncIterator[None]:
        if self._store.lease is None or not platform.exclusive:
            async with platform.listening(intake):
                yield
            return
        leading = asyncio.create_task(self._lead(platform, intake, self._store.lease))
        try:
            yield
        finally:
            leading.cancel()
            await asyncio.wait([leading])

    async def _lead(self, platform: Platform, intake: EventReceiver, lease: Lease) -> None:
        lost, freed, failures = asyncio.Event(), asyncio.Event(), 0
        lease.on_loss.append(lost.set)
        self._store.listen(roles, freed.set)  # the end of any lease wakes every listener
        while True:
            lost.clear()
            freed.clear()
            try:
                if lease.epoch and await self._take(platform.name, lease.epoch):
                    await self._attend(platform, intake, lost)
                    failures = 0
                    continue
            except StoreDown:
                await asyncio.sleep(_PAUSE_SECONDS)
                continue
            except Exception:
                log.exception("Couldn't connect to %s", platform.name)
                failures += 1  # Discord allows a thousand logins a day
                await asyncio.sleep(min(_PAUSE_SECONDS * 2 ** min(failures, 9), _MAX_PAUSE))
                continue
            self._held.discard(platform.name)
            with suppress(TimeoutError):
                await asyncio.wait_for(freed.wait(), _POLL_SECONDS)

    async def _attend(self, platform: Platform, intake: EventReceiver, lost: asyncio.Event) -> None:
        log.info("This process now holds the connection to %s.", platform.name)
        self._held.add(platform.name)
        async with platform.listening(intake):
            self.attended.add(platform.name)
            self._store.wake(None)
            await lost.wait()
            self.attended.discard(platform.name)
            self._held.discard(platform.name)

    async def _take(self, name: str, epoch: str) -> bool:
        free = roles.c.holder.is_(None) | (roles.c.holder == epoch)
        claim = update(roles).where(roles.c.name == name, free).values(holder=epoch)
        async with self._store.write() as tx:
            await tx.insert_new(roles, name=name)
            return bool(await tx.execute(claim))
