"""`nodbot import`: calendars and mail for the local person, and documents for the team."""

import asyncio
import sys
from argparse import Namespace
from collections import Counter
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from rich.console import Console
from rich.progress import track

from bot.app import open_app
from bot.cli.import_plan import DAMAGED, Planned, open_unpacked, plan, reason_for
from bot.cli.script_io import print_json
from bot.cli.startup import settings_and_clock
from bot.platforms.local import LOCAL_PERSON, Script
from integrations.calendar.importing import import_calendar
from integrations.documents.importing import settle_names
from integrations.documents.library import TEAM, Library
from integrations.documents.shares import Share
from integrations.failures import BadInput, Failure
from integrations.mail.importing import import_mail
from integrations.wording import well_formed
from tools.context import Person


async def main(options: Namespace) -> int:
    settings, clock = settings_and_clock(options)
    planned = await asyncio.to_thread(plan, options.paths)
    files = [file for file in planned if file.kind != "side file"]
    if left_out := len(planned) - len(files):
        print(f"Left out a mail program's index and side files: {left_out}.", file=sys.stderr)
    if not files:
        raise BadInput("There are no files there to import.")
    script, console = Script(settings.home), Console(stderr=True)
    counts, skipped = Counter(events=0, messages=0, documents=0), []
    async with open_app(settings, [script], None, clock=clock) as app:
        person = await app.people.get(script.name, LOCAL_PERSON)
        library = Library(app.store, [TEAM], settings.largest_file)
        wanted = {file.source: file.name for file in files if file.kind == "document"}
        names = await settle_names(library, wanted)
        for file in track(files, "Importing", console=console, disable=not console.is_terminal):
            named = replace(file, name=names.get(file.source, file.name))
            try:
                counts.update(await _import(person, library, named, clock()))
            except (Failure, *DAMAGED) as error:
                skipped.append({"file": well_formed(str(file.path)), "reason": reason_for(error)})
                print(f"{file.path}: {reason_for(error)}", file=sys.stderr)
    print_json({**counts, "skipped": skipped})
    return 2 if skipped else 0


async def _import(person: Person, library: Library, file: Planned, now: datetime) -> dict[str, int]:
    if file.kind == "unreadable":
        raise BadInput(file.error)
    if file.kind == "zipped mail":
        raise BadInput("That archive holds mail. Unpack it, and import the folder.")
    if file.kind == "mail":
        with await asyncio.to_thread(open_unpacked, file.path) as mail:
            return {"messages": await import_mail(library.store, person.id, mail, now)}
    content = await asyncio.to_thread(_read, file.path, library.largest)
    if file.kind == "calendar":
        return {"events": await import_calendar(library.store, person.id, person.zone, content)}
    added = await library.add(file.name, content, now, Share(source=file.source))
    if added.unreadable:
        raise BadInput(added.unreadable)
    return {"documents": 1}


def _read(path: Path, largest: int) -> bytes:
    with path.open("rb") as file:
        content = file.read(largest + 1)
    if len(content) > largest:
        raise BadInput(f"It is larger than {largest / 1e6:g} MB (NODBOT_MAX_FILE_MB).")
    return content
