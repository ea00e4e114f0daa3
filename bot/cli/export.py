"""`nodbot export`: the audit, one person's data, or training examples, on standard output."""

import os
import sys
from argparse import Namespace
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from bot.agent.toolset import Toolset
from bot.app import App, open_app
from bot.cli.startup import operator_settings, require_store
from bot.config.settings import Settings
from bot.extensions import extended
from bot.records.audit_export import audit_csv, audit_jsonl
from bot.records.export_filter import ExportFilter
from bot.records.json_lines import json_line
from bot.records.personal_export import personal_lines
from bot.records.training_export import TrainingExport
from integrations.failures import BadInput, Failure
from tools.builtin import BUILTIN

_NO_EXAMPLES = (
    "No turn qualifies. One must have been answered with all its calls done, and a turn in "
    "direct messages or the terminal needs --private. Discord's are always left out, as its "
    "developer policy requires."
)
_NO_ENTRIES = "No audit entry matches. Only actions are audited; check any ids and dates you gave."


async def main(options: Namespace) -> int:
    settings = operator_settings()
    selection = _selection(options, settings.tz)
    await require_store(settings)
    async with open_app(settings, [], None) as app:
        store = app.store
        if options.data_of is not None:
            if not await _write(personal_lines(store, options.data_of.strip())):
                raise BadInput("Nothing is kept under that id. One looks like slack:U024BE7LH.")
        elif options.training:
            if not await _write(_training(settings, app, selection, options.private)):
                print(_NO_EXAMPLES, file=sys.stderr)
        elif options.format == "csv":
            await _write(audit_csv(store, selection))
        elif not await _write(audit_jsonl(store, selection)):
            print(_NO_ENTRIES, file=sys.stderr)
    return 0


def _selection(options: Namespace, zone: ZoneInfo) -> ExportFilter:
    chosen = ExportFilter(
        _moment("--since", options.since, zone),
        _moment("--until", options.until, zone, days_on=1),
        [each.strip() for each in options.person or ()],
        [each.strip() for each in options.turn or ()],
    )
    if not all(":" in each for each in chosen.people):
        raise BadInput("--person takes an id with its platform, such as slack:U024BE7LH.")
    if options.private and not options.training:
        raise BadInput("--private goes with --training.")
    if options.data_of is not None and any(vars(chosen).values()):
        raise BadInput("--data-of gives all of one person's data, and takes no filter.")
    if chosen.since and chosen.before and chosen.since >= chosen.before:
        raise BadInput("--since must come before --until.")
    return chosen


def _moment(option: str, typed: str | None, zone: ZoneInfo, days_on: int = 0) -> datetime | None:
    """A date alone stands for the midnight that begins it, or the one `days_on` later."""
    if typed is None:
        return None
    try:
        moment = datetime.fromisoformat(text := typed.strip().upper())
        if not 1900 <= moment.year <= 9000:
            raise ValueError(moment)
    except ValueError as error:
        raise BadInput(f"{option} must be an ISO date or time, such as 2027-03-05.") from error
    with suppress(ValueError):
        moment = datetime.combine(date.fromisoformat(text) + timedelta(days=days_on), time())
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)


async def _training(
    settings: Settings, app: App, selection: ExportFilter, private: bool
) -> AsyncGenerator[bytes, None]:
    async with extended(BUILTIN, settings) as tools:
        training = TrainingExport(
            app.store, app.history, Toolset(tools, settings), selection, private
        )
        async for example in training.examples():
            yield json_line(example)


async def _write(chunks: AsyncGenerator[bytes, None]) -> bool:
    """Return whether there was anything."""
    any_at_all = False
    async with aclosing(chunks):
        async for chunk in chunks:
            any_at_all = True
            try:
                sys.stdout.buffer.write(chunk)
                sys.stdout.buffer.flush()
            except OSError as error:
                # Or Python would try again, and complain, on its way out.
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
                if isinstance(error, BrokenPipeError):  # as `head` does, once it has enough
                    break
                raise Failure(f"The export is incomplete: {error.strerror}.") from error
    return any_at_all
