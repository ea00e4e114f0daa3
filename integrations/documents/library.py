"""The files that can be seen from one place."""

import asyncio
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from typing import Any
from unicodedata import normalize

from sqlalchemy import ColumnElement, Select, exists, select

from integrations.documents.formats import check_size
from integrations.documents.indexing import drop_replaced, store_first, store_rest
from integrations.documents.parsing import STORED_FIELDS, Passage, parse
from integrations.documents.shares import LOCK, UNKNOWN, Share, clean_name, record
from integrations.documents.tables import UNINDEXED, documents, passage_index, passages, shares
from integrations.failures import BadInput
from integrations.store.database import Record, Store, derive_id
from integrations.store.ranking import best_matches
from integrations.wording import Text, well_formed

TEAM = "team"
"""The scope of imported files, which everyone can see."""

_LISTED = 10
_PER_FILE = 3
_PASSAGE = passages.c[STORED_FIELDS]

_NO_SUCH = Text(
    "No file called “{name}” was shared here. Attach it, then ask again.",
    "“{name}” 파일은 이곳에 공유된 적이 없습니다. 파일을 첨부한 뒤 다시 요청해 주세요.",
)
_NOT_AMONG = Text(
    "No file called “{name}” was shared here. Attach it, or name one of these: {names}.",
    "“{name}” 파일은 이곳에 공유된 적이 없습니다. 첨부하거나 다음에서 골라 주세요: {names}.",
)
_WHICH = Text(
    "“{name}” could be any of these. Which one? {names}",
    "“{name}”에 해당하는 파일이 여러 개입니다. 어느 파일인가요? {names}",
)
_NO_PART = Text(
    "“{name}” has no part {part}. Its last is {parts}.",
    "“{name}” 파일에 {part}번째 부분은 없습니다. 마지막은 {parts}번째입니다.",
)


@dataclass(frozen=True)
class StoredFile:
    id: str
    """It changes whenever the content does."""
    name: str
    content: bytes


@dataclass(frozen=True)
class Added:
    id: str
    name: str
    unreadable: Text | None = None
    """Why it has no text. It is kept all the same, since it can still be mailed."""


@dataclass(frozen=True)
class Part:
    name: str
    parts: int
    passages: list[Passage]


@dataclass(frozen=True)
class Hit:
    id: str
    name: str
    passage: Passage


@dataclass(frozen=True)
class Library:
    store: Store
    scopes: Sequence[str]
    """What can be seen, nearest first. A new file goes into the first."""
    largest: int
    """The most bytes in a file. Unpacked, it may be four times that."""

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
                folded_name=_folded(name),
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
        waiting = self._latest(documents.c.parts == UNINDEXED, *conditions).limit(_LISTED)
        for row in await self.store.rows(waiting.with_only_columns(*documents.c["id", "scope"])):
            file = await self.file(row.id)
            parsed, unreadable = await self._parse(file.name, file.content)
            async with self.store.write() as tx:
                await store_first(tx, row.id, row.scope, parsed, unreadable)
            await store_rest(self.store, row.id, row.scope, parsed)

    async def file(self, name_or_id: str) -> StoredFile:
        """Of several with one name, the latest."""
        found = await self._find(name_or_id)
        [row] = await self.store.rows(select(documents.c.content).where(documents.c.id == found.id))
        return StoredFile(found.id, found.name, row.content)

    async def read(self, name_or_id: str, part: int) -> Part:
        found = await self._readable(name_or_id)
        if (parts := found.parts or 0) > 0:
            stored = select(*_PASSAGE).where(passages.c.document == found.id)
            wanted = stored.where(passages.c.part == min(part, parts)).order_by(passages.c.position)
            chosen = [Passage(*row) for row in await self.store.rows(wanted)]
        else:  # it has been replaced, or isn't all stored yet
            parsed = await parse(found.name, (await self.file(found.id)).content, self.largest)
            parts, chosen = parsed[-1].part, [each for each in parsed if each.part == part]
        if part > parts:
            raise BadInput(_NO_PART.format(name=found.name, part=part, parts=parts))
        return Part(found.name, parts, chosen)

    async def search(self, question: str, limit: int, within: str | None = None) -> list[Hit]:
        """The best passages first, though one file doesn't crowd out the others."""
        tags = [(await self._readable(within)).id] if within else self.scopes
        await self._index_restored(*([documents.c.id.in_(tags)] if within else []))
        keys = await best_matches(self.store, passage_index, question, tags, limit * 5)
        found = select(passages.c.id, *documents.c["id", "name", "scope"], *_PASSAGE)
        current = found.join_from(passages, documents).where(~documents.c.replaced)
        rows = await self.store.rows(current.where(passages.c.id.in_(keys)))
        # With the scopes in the query, the database would start from all their files.
        hits = {
            key: Hit(file_id, name, Passage(*passage))
            for key, file_id, name, scope, *passage in rows
            if scope in self.scopes
        }
        return _spread([hits[key] for key in keys if key in hits])[:limit]

    async def without_text(self) -> list[str]:
        """The names of some files that search can't see into."""
        return await self._names(documents.c.parts == 0)

    async def _readable(self, name_or_id: str) -> Record:
        found = await self._find(name_or_id)
        if found.unreadable:
            raise BadInput(Text(*found.unreadable))
        return found

    async def _find(self, name_or_id: str) -> Record:
        """A name may lack its folders or its extension, if only one file fits."""
        asked = well_formed(name_or_id)[:500].strip()
        folded, stored = _folded(asked), documents.c.folded_name
        for exact in (documents.c.id == asked.lower(), (stored == folded) & ~documents.c.replaced):
            for row in await self.store.rows(self._latest(exact).limit(1)):
                return row
        near = stored.contains(folded.rpartition("/")[2], autoescape=True)
        whole = re.compile(rf"(?:.*/)?{re.escape(folded)}(?:\.\w+)?")
        rows = await self.store.rows(self._latest(near, ~documents.c.replaced).limit(1000))
        fitting = [row for row in rows if whole.fullmatch(row.folded_name)]
        if len({row.folded_name for row in fitting}) == 1:
            return fitting[0]
        names = [row.name for row in fitting or rows][:_LISTED] or await self._names()
        text = _WHICH if fitting else _NOT_AMONG if names else _NO_SUCH
        raise BadInput(text.format(name=asked[:100], names=", ".join(names)))

    async def _names(self, *conditions: ColumnElement[bool]) -> list[str]:
        latest = self._latest(~documents.c.replaced, *conditions).limit(_LISTED)
        return [row.name for row in await self.store.rows(latest)]

    def _latest(self, *conditions: ColumnElement[bool]) -> Select[*tuple[Any, ...]]:
        light = select(*documents.c["id", "name", "folded_name", "parts", "unreadable"])
        shared = exists().where(shares.c.document == documents.c.id)
        visible = light.where(documents.c.scope.in_(self.scopes), shared, *conditions)
        return visible.order_by(documents.c.added_at.desc())


def _spread(hits: list[Hit]) -> list[Hit]:
    first, rest, seen = list[Hit](), list[Hit](), Counter[str]()
    for hit in hits:
        seen[hit.id] += 1
        (first if seen[hit.id] <= _PER_FILE else rest).append(hit)
    return first + rest


def _folded(name: str) -> str:
    """Platforms turn spaces into underscores, and macOS takes Korean syllables apart."""
    plain = normalize("NFKC", name).casefold().replace("\\", "/")
    return re.sub(r"[\s_\0]+", " ", plain).strip(" \"'`“”‘’")
