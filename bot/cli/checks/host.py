"""Checks the store, its disk and the time zone."""

import asyncio
import shutil
from collections.abc import AsyncIterator
from pathlib import Path

from bot.app import App
from bot.diagnostics.checks import CheckResult
from bot.diagnostics.hosting import wipe_warning
from integrations.failures import StoreDown
from integrations.store.tables import bookmarks

MIN_FREE_MB = 200


async def examine(app: App) -> AsyncIterator[CheckResult]:
    settings, store_url = app.settings, app.settings.store_url
    yield await _write(app)
    if wiped := wipe_warning(store_url):
        yield CheckResult(False, wiped)
    if isinstance(store_url, Path):
        free = (await asyncio.to_thread(shutil.disk_usage, store_url.parent)).free // 10**6
        if free < MIN_FREE_MB:
            yield CheckResult.warning(
                f"The store's disk has only {free} MB free. Make room, or move NODBOT_HOME."
            )
    now = app.clock().astimezone(settings.tz)
    source = "from NODBOT_TZ" if "tz" in settings.model_fields_set else "NODBOT_TZ changes it"
    yield CheckResult(True, f"The default time zone is {settings.tz} ({source}): now {now:%H:%M}.")


async def _write(app: App) -> CheckResult:
    """Write the bookmark of no platform, which nothing reads."""
    where = "DATABASE_URL" if app.store.shared else app.settings.store_url
    try:
        async with app.store.write() as tx:
            tx.upsert(bookmarks, platform="", heard_until=app.clock())
    except StoreDown:
        advice = "Check that Nodbot's user may write there, and that the disk has room."
        return CheckResult(False, f"The store at {where} takes no writes. {advice}")
    return CheckResult(True, f"The store opens and takes writes, at {where}.")
