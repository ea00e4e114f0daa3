"""`nodbot run`: serve every configured platform until told to stop."""

import asyncio
import gc
import logging
import signal
from argparse import Namespace
from contextlib import suppress

from bot.config.settings import Settings, load_settings
from bot.diagnostics.logs import log_to
from bot.server.serve import serve


async def main(options: Namespace) -> int:
    settings = load_settings()
    log_to(logging.StreamHandler(), settings.secrets, structured=True)
    serving = asyncio.create_task(_serve(settings))

    def stop() -> None:
        if not serving.cancelling():  # hosts repeat the signal, which must not cut the drain short
            serving.cancel()

    with suppress(NotImplementedError):  # Windows has Ctrl-C alone
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop)
    with suppress(asyncio.CancelledError):
        await serving
    return 0


async def _serve(settings: Settings) -> None:
    async with serve(settings):
        # Collections skip what start-up made, and most of a turn's objects are gone before one.
        # Full ones must stay frequent, since only they free the cycles of a turn that took long.
        gc.freeze()
        gc.collect()  # or the next full one waits for a quarter as many objects as were frozen
        gc.set_threshold(10_000, 1, 1)
        await asyncio.Event().wait()
