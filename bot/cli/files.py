"""`nodbot files`: lists and deletes the team's documents."""

from argparse import Namespace

from sqlalchemy import LargeBinary, func, select

from bot.cli.script_io import print_json
from bot.cli.startup import operator_settings, require_store
from integrations.documents.finding import Finder, ListedFile
from integrations.documents.library import TEAM
from integrations.documents.removal import remove_files
from integrations.documents.tables import documents
from integrations.failures import BadInput
from integrations.mail.layouts import HEAD_BYTES, is_mail, is_side_file
from integrations.store.database import Store
from integrations.store.opening import open_store


async def main(options: Namespace) -> int:
    if options.delete and not (options.names or options.mail):
        raise BadInput("Say which files to delete, by name or id. `nodbot files` lists them.")
    settings = operator_settings()
    await require_store(settings)
    async with open_store(settings.store_url) as store:
        finder = Finder(store, [TEAM], zone=settings.tz)
        if options.names:
            files = [await finder.find(name) for name in options.names]
        else:  # mail that was replaced can still be read by its id
            files = await (finder.listed if options.mail else finder.current)(limit=None)
        if options.mail:
            files = [file for file in files if await _is_mail(store, file)]
        if options.delete:
            await remove_files(store, [file.id for file in files])
    listed = [
        {"file": f.name, "id": f.id, "added": f.shared_at.isoformat(), "source": f.source or None}
        for f in sorted(files, key=lambda file: file.name)
    ]
    print_json({"deleted" if options.delete else "files": listed})
    return 0


async def _is_mail(store: Store, file: ListedFile) -> bool:
    head = select(func.substr(documents.c.content, 1, HEAD_BYTES, type_=LargeBinary))
    stored = await store.value(head.where(documents.c.id == file.id))
    return is_side_file(file.name) or is_mail(file.name, stored or b"")
