"""Loads the settings and the clock for the commands that open the store."""

import logging
from argparse import Namespace
from pathlib import Path

from bot.cli.script_io import clock_of
from bot.config.settings import Settings, load_settings
from bot.diagnostics.logs import log_to
from integrations.clock import Clock
from integrations.failures import Failure
from tools.when.zones import read_zone


def operator_settings() -> Settings:
    """Load them, and log to standard error without their secrets."""
    settings = load_settings()
    log_to(logging.StreamHandler(), settings.secrets)
    return settings


def settings_and_clock(options: Namespace) -> tuple[Settings, Clock]:
    """As `--tz` and `--now` change them."""
    settings = operator_settings()
    if options.tz:
        settings = settings.model_copy(update={"tz": read_zone(options.tz)})
    return settings, clock_of(options, settings.tz)


def named_file(options: Namespace) -> Path:
    return Path(options.file).expanduser()


async def require_store(settings: Settings) -> None:
    """Opening would make an empty one, and a copy of that would pass for the real thing."""
    where = settings.store_url
    if isinstance(where, str):
        from integrations.store.postgres import open_postgres

        async with open_postgres(where, create=False):
            pass
    elif not where.exists():
        raise Failure(f"There is no store at {where}. Check NODBOT_HOME and DATABASE_URL.")
