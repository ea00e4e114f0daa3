"""The one HTTP listener: health, metrics, and whatever routes it is given."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from sqlalchemy import func, select

from bot.app import App
from bot.diagnostics import metrics
from integrations.failures import Failure, StoreDown
from integrations.store.tables import inbox, outbox

_SECONDS = 3


def operator_routes(app: App) -> list[web.RouteDef]:
    async def measure() -> bool:
        with suppress(StoreDown, TimeoutError):
            async with asyncio.timeout(_SECONDS):
                for queue in (inbox, outbox):
                    waiting = select(func.count(), func.min(queue.c.created_at))
                    ((count, oldest),) = await app.store.rows(
                        waiting.where(queue.c.state == "waiting")
                    )
                    metrics.WAITING.labels(queue.name).set(count)
                    metrics.OLDEST.labels(queue.name).set(
                        (app.clock() - oldest).total_seconds() if oldest else 0
                    )
                return True
        return False

    async def parts() -> dict[str, bool]:
        store = await measure() and await app.store.takes_writes()
        return await app.election.states() | {"store": store, "scheduler": app.scheduler.ticking}

    async def health(request: web.Request) -> web.Response:
        """A restart can't mend the store, so it doesn't count here."""
        found = await parts()
        return web.json_response(
            found, status=200 if all((found | {"store": True}).values()) else 503
        )

    async def ready(request: web.Request) -> web.Response:
        found = await parts()
        return web.json_response(found, status=200 if all(found.values()) else 503)

    async def scrape(request: web.Request) -> web.Response:
        await measure()
        return web.Response(body=generate_latest(), headers={"Content-Type": CONTENT_TYPE_LATEST})

    return [web.get("/health", health), web.get("/ready", ready), web.get("/metrics", scrape)]


@asynccontextmanager
async def listen(host: str, port: int, routes: Sequence[web.RouteDef]) -> AsyncIterator[None]:
    app = web.Application()
    app.add_routes(routes)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=2)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            raise Failure(
                f"Can't listen on {host}:{port} ({error.strerror}). Check PORT and NODBOT_HOST."
            ) from error
        yield
    finally:
        await runner.cleanup()
