"""The files that can be seen from one place."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from hashlib import sha256

from sqlalchemy import ColumnElement, select

from integrations.documents.finding import MAX_NAMED, Finder, ListedFile, fold_name
from integrations.documents.formats import check_size
from integrations.documents.indexing import drop_replaced, store_first, store_rest
from integrations.documents.parsing import STORED_FIELDS, Passage, parse
from integrations.documents.shares import LOCK, UNKNOWN, Share, clean_name, record
from integrations.documents.tables import UNINDEXED, documents, passage_index, passages
from integrations.failures import BadInput
from integrations.store.database import Store, derive_id
from integrations.store.fulltext.ranking import best_matches
from integrations.wording import Text

TEAM = "team"
"""The scope of imported files, which everyone can see."""

_PER_FILE = 3
_PASSAGE = passages.c[STORED_FIELDS]

_DELETED = Text("“{name}” has been deleted.", "“{name}” 파일은 삭제되었습니다.")
_NO_PART = Text(
    "“{name}” has no part {part}. Its last is {parts}.",
    "“{name}” 파일에 {part}번째 부분은 없습니다. 마지막은 {parts}번째입니다.",
)


@dataclass(frozen=True)
class StoredFile:
    """A file with its content."""

    id: str
    """It changes whenever the content does."""
    name: str
    content: bytes


@dataclass(frozen=True)
class Added:
    """A file that has just been stored."""

    id: str
    name: str
    unreadable: Text | None = None
    """Why it has no text. It is kept all the same, since it can still be mailed."""


@dataclass(frozen=True)
class Part:
    """As much of a file's text as is read at once."""

    file: ListedFile
    parts: int
    passages: list[Passage]


@dataclass(frozen=True)
class Hit:
    """A passage that a search found, and its file."""

    file: ListedFile
    passage: Passage

    @property
    def name(self) -> str:
        return self.file.name


@dataclass(frozen=True)
class Library:
    """Adds, finds, reads and searches the files of one place."""

    store: Store
    scopes: Sequence[str]
    """What can be seen, nearest first. A new file goes into the first."""
    largest: int
    """The most bytes in a file. Unpacked, it may be four times that."""
    conversation: str = ""
    """Its files come before others of the same name."""
    zone: tzinfo = UTC
    """The reader's, in which to tell when a file was shared."""

    @property
    def finder(self) -> Finder:
        return Finder(self.store, self.scopes, self.conversation, self.zone)

    async def add(self, name: str, content: bytes, at: datetime, share: Share = UNKNOWN) -> Added:
        """Adding the same file again changes nothing. A changed one takes the place of the one of
        that name which the same person shared in the same conversation.

        The earlier one can still be had by its id. A file over `largest` is a `BadInput`.
        """
        name, scope = clean_name(name), self.scopes[0]
        check_size(name, len(content), self.largest)
        digest = await asyncio.to_thread(sha256, content)
        file_id = derive_id(scope, name, digest.hexdigest())[:12]
        this = documents.c.id == file_id
        indexed = await self.store.rows(select(documents.c.id).where(this, documents.c.parts > 0))
        parsed, unreadable = ([], None) if indexed else await self._parse(name, content)
        async with self.store.write() as tx:
            await tx.lock(LOCK)
            await tx.insert_new(
                documents,
                id=file_id,
                scope=scope,
                name=name,
                folded_name=fold_name(name),
                added_at=at,
                replaced=False,
                parts=UNINDEXED if indexed else None,  # it may have been deleted meanwhile
                content=content,
            )
            replaced = await record(tx, file_id, share, at)
            if not indexed:
                await store_first(tx, file_id, scope, parsed, unreadable)
        await store_rest(self.store, file_id, scope, parsed)
        for old in replaced:
            await drop_replaced(self.store, old)
        return Added(file_id, name, unreadable)

    async def _parse(self, name: str, content: bytes) -> tuple[Sequence[Passage], Text | None]:
        try:
            return await parse(name, content, self.largest), None
        except BadInput as refusal:
            return [], refusal.text

    async def _index_restored(self, *conditions: ColumnElement[bool]) -> None:
        restored = documents.c.scope.in_(self.scopes), documents.c.parts == UNINDEXED, *conditions
        ids = [row.id for row in await self.store.rows(select(documents.c.id).where(*restored))]
        for file in (await self.finder.by_id(ids)).values() if ids else ():
            parsed, unreadable = await self._parse(file.name, await self._content(file))
            async with self.store.write() as tx:
                await store_first(tx, file.id, file.scope, parsed, unreadable)
            await store_rest(self.store, file.id, file.scope, parsed)

    async def file(self, name_or_id: str) -> StoredFile:
        found = await self.finder.find(name_or_id)
        return StoredFile(found.id, found.name, await self._content(found))

    async def _content(self, file: ListedFile) -> bytes:
        for row in await self.store.rows(
            select(documents.c.content).where(documents.c.id == file.id)
        ):
            return bytes(row.content)
        raise BadInput(_DELETED.format(name=file.name))

    async def read(self, name_or_id: str, part: int) -> Part:
        found = await self._readable(name_or_id)
        if (parts := found.parts or 0) > 0:
            stored = select(*_PASSAGE).where(passages.c.document == found.id)
            wanted = stored.where(passages.c.part == min(part, parts)).order_by(passages.c.position)
            chosen = [Passage(*row) for row in await self.store.rows(wanted)]
        else:  # it has been replaced, or isn't all stored yet
            parsed = await parse(found.name, await self._content(found), self.largest)
            parts, chosen = parsed[-1].part, [each for each in parsed if each.part == part]
        if part > parts:
            raise BadInput(_NO_PART.format(name=found.name, part=part, parts=parts))
        return Part(found, parts, chosen)

    async def search(self, question: str, limit: int, within: str | None = None) -> list[Hit]:
        """The best passages first, though one file doesn't crowd out the others."""
        tags = [(await self._readable(within)).id] if within else self.scopes
        await self._index_restored(*([documents.c.id.in_(tags)] if within else []))
        keys = await best_matches(self.store, passage_index, question, tags, limit * 5)
        found = select(*passages.c["id", "document"], *_PASSAGE).where(passages.c.id.in_(keys))
        rows = await self.store.rows(found)
        files = await self.finder.by_id({row.document for row in rows})
        hits = {
            key: Hit(files[file_id], Passage(*passage))
            for key, file_id, *passage in rows
            if file_id in files
        }
        return _spread([hits[key] for key in keys if key in hits])[:limit]

    async def without_text(self) -> list[str]:
        """The names of some files that search can't see into."""
        files = await self.finder.current(documents.c.parts == 0, limit=MAX_NAMED)
        return [file.name for file in files]

    async def _readable(self, name_or_id: str) -> ListedFile:
        found = await self.finder.find(name_or_id)
        if found.unreadable:
            raise BadInput(found.unreadable)
        return found


def _spread(hits: list[Hit]) -> list[Hit]:
    first, rest, seen = list[Hit](), list[Hit](), Counter[str]()
    for hit in hits:
        seen[hit.file.id] += 1
        (first if seen[hit.file.id] <= _PER_FILE else rest).append(hit)
    return first + rest
