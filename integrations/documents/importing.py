"""Names the files that are imported for the team. A file is known by the path that it came from."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path, PurePath

from sqlalchemy import select, update

from integrations.documents.finding import ListedFile, fold_name
from integrations.documents.library import TEAM, Library
from integrations.documents.shares import Share, clean_name
from integrations.documents.tables import documents, shares


async def settle_names(library: Library, wanted: Mapping[str, str]) -> dict[str, str]:
    """Given the name that each source would like, return the one that it gets.

    Files that would share a name get as many of their folders as tell them apart. Those that are
    stored already are renamed here.
    """
    await _follow_moves(library, wanted)
    stored = {file.source: file for file in await library.finder.current(limit=None) if file.source}
    names = {source: clean_name(name) for source, name in wanted.items()}
    names = _told_apart(names | {source: file.name for source, file in stored.items()})
    for source, file in stored.items():
        if names[source] != file.name and source not in wanted:
            content = (await library.file(file.id)).content
            await library.add(names[source], content, file.shared_at, Share(source=source))
    return names


async def _follow_moves(library: Library, wanted: Mapping[str, str]) -> None:
    """A new source takes over the file whose folder has moved, or whose source was never kept."""
    stored = await library.finder.current(limit=None)
    known, by_name = {file.source for file in stored}, defaultdict[str, list[ListedFile]](list)
    for file in stored:
        if file.source not in wanted:
            by_name[fold_name(PurePath(file.name).name)].append(file)
    for source, name in wanted.items():
        alike = [] if source in known else by_name[fold_name(PurePath(name).name)]
        for file in alike:
            if await _was(file, source, name):
                alike.remove(file)
                await _move(library, file, source)
                break


async def _was(file: ListedFile, source: str, name: str) -> bool:
    if not file.source:
        return fold_name(file.name) == fold_name(name)
    with_folder = len(PurePath(name).parts) + 1
    alike = _ending(file.source, with_folder) == _ending(source, with_folder)
    return alike and not await asyncio.to_thread(Path(file.source).exists)


async def _move(library: Library, file: ListedFile, source: str) -> None:
    versions = update(shares).where(shares.c.source == file.source)
    if not file.source:
        named = documents.c.scope == TEAM, documents.c.folded_name == fold_name(file.name)
        versions = versions.where(shares.c.document.in_(select(documents.c.id).where(*named)))
    async with library.store.write() as tx:
        await tx.execute(versions.values(source=source))


def _told_apart(names: dict[str, str]) -> dict[str, str]:
    while True:
        sources = defaultdict(list)
        for source, name in names.items():
            sources[fold_name(name)].append(source)
        # Two names in one folder may differ only in case, and no folder helps with that.
        clashing = [each for each in sources.values() if len(set(map(fold_name, each))) > 1]
        longer = {
            source: _ending(source, len(PurePath(names[source]).parts) + 1)
            for each in clashing
            for source in each
        }
        if longer.items() <= names.items():
            return names
        names |= longer


def _ending(source: str, parts: int) -> str:
    return clean_name("/".join(PurePath(source).parts[1:][-parts:]))
