"""Lists the files that can be seen from a place, and works out which one a name means."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from unicodedata import normalize

from sqlalchemy import ColumnElement, select

from integrations.documents.tables import documents, shares
from integrations.failures import BadInput
from integrations.store.database import Store
from integrations.store.lists import among
from integrations.wording import Text, well_formed

MAX_NAMED = 10
_MAX_CANDIDATES = 1000
_ANY = select(documents.c.id).where(among(documents.c.scope, "scopes")).limit(1)
_WITH_ID = re.compile(r".* \[(\w{12})\]", re.S)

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
_SHARED_BY = Text("shared by {who}, {when}", "{who} 님이 {when}에 공유")
_SHARED = Text("shared {when}", "{when}에 공유됨")
_IMPORTED = Text("imported for the team, {when}", "{when}에 가져온 팀 파일")
_MAILED = Text("from a mail by {who}, {when}", "{who} 님의 메일에 첨부, {when}")
_ELSEWHERE = Text("{origin}, in another conversation", "{origin}, 다른 대화")


@dataclass(frozen=True)
class ListedFile:
    """A stored file without its content, and one time that it was shared."""

    id: str
    name: str
    scope: str
    parts: int | None
    unreadable: Text | None
    person_name: str
    source: str
    shared_at: datetime
    elsewhere: bool
    """It is known to be from another conversation."""
    here: bool

    @property
    def pinned(self) -> str:
        """A name that no other file can take."""
        return f"{self.name} [{self.id}]"

    @property
    def origin(self) -> Text:
        """Who shared it, and when."""
        if self.source:
            text = _MAILED if self.person_name else _IMPORTED
        else:
            text = _SHARED_BY if self.person_name else _SHARED
        origin = text.format(who=self.person_name, when=f"{self.shared_at:%Y-%m-%d %H:%M %Z}")
        return _ELSEWHERE.format(origin=origin) if self.elsewhere else origin


async def any_files(store: Store, scopes: Sequence[str]) -> bool:
    return bool(await store.rows(_ANY, scopes=list(scopes)))


@dataclass(frozen=True)
class Finder:
    """Finds files by name, as one place sees them."""

    store: Store
    scopes: Sequence[str]
    conversation: str = ""
    zone: tzinfo = UTC

    async def listed(self, *conditions: ColumnElement[bool], limit: int | None) -> list[ListedFile]:
        """Each file once: this conversation's first, and then the latest."""
        return await self._in_any_scope(
            documents.c.scope.in_(self.scopes), *conditions, limit=limit
        )

    async def _in_any_scope(
        self, *conditions: ColumnElement[bool], limit: int | None
    ) -> list[ListedFile]:
        here = (shares.c.conversation == self.conversation) & (shares.c.conversation != "")
        columns = select(
            *documents.c["id", "name", "scope", "parts", "unreadable"],
            *shares.c["person_name", "source", "shared_at", "conversation"],
        )
        wanted = columns.join_from(documents, shares).where(*conditions)
        order = here.desc(), shares.c.replaced, shares.c.shared_at.desc(), shares.c.number.desc()
        found: dict[str, ListedFile] = {}
        for row in await self.store.rows(wanted.order_by(*order).limit(limit)):
            both_known = bool(row.conversation and self.conversation)
            same = row.conversation == self.conversation
            file = ListedFile(
                row.id,
                row.name,
                row.scope,
                row.parts,
                row.unreadable and Text(*row.unreadable),
                row.person_name,
                row.source,
                row.shared_at.astimezone(self.zone),
                elsewhere=both_known and not same,
                here=both_known and same,
            )
            found.setdefault(row.id, file)
        return list(found.values())

    async def current(
        self, *conditions: ColumnElement[bool], limit: int | None
    ) -> list[ListedFile]:
        return await self.listed(~shares.c.replaced, *conditions, limit=limit)

    async def by_id(self, file_ids: Collection[str]) -> dict[str, ListedFile]:
        # Given the scopes too, SQLite would go through every file in them.
        files = await self._in_any_scope(
            ~shares.c.replaced, documents.c.id.in_(file_ids), limit=None
        )
        return {file.id: file for file in files if file.scope in self.scopes}

    async def find(self, name_or_id: str) -> ListedFile:
        """A name means this conversation's file, and otherwise the only one that it fits.

        It may lack its folders or its extension.
        """
        asked = well_formed(name_or_id).replace("\0", "").strip()
        file_id = pinned[1] if (pinned := _WITH_ID.fullmatch(asked)) else asked[:100]
        for file in await self.listed(documents.c.id == file_id.lower(), limit=1):
            return file
        name, stored = fold_name(asked[:500]), documents.c.folded_name
        similar = stored.contains(name.rpartition("/")[2], autoescape=True)
        near = await self.current(stored == name, limit=_MAX_CANDIDATES)
        if not any(file.here for file in near):
            near += await self.current(similar, stored != name, limit=_MAX_CANDIDATES)
        whole = re.compile(rf"(?:.*/)?{re.escape(name)}(?:\.\w+)?")
        fitting = [file for file in near if whole.fullmatch(fold_name(file.name))]
        fitting = [file for file in fitting if file.here] or fitting
        fitting = [file for file in fitting if fold_name(file.name) == name] or fitting
        if len(fitting) == 1:
            return fitting[0]
        if fitting:
            raise BadInput(_WHICH.format(name=asked[:100], names=_told_apart(fitting[:MAX_NAMED])))
        others = near[:MAX_NAMED] or await self.current(limit=MAX_NAMED)
        names = ", ".join(dict.fromkeys(file.name for file in others))
        raise BadInput((_NOT_AMONG if names else _NO_SUCH).format(name=asked[:100], names=names))


def _told_apart(files: Sequence[ListedFile]) -> Text | str:
    if len({fold_name(file.name) for file in files}) == len(files):
        return ", ".join(file.name for file in files)
    return Text(
        "; ".join(f"{file.pinned} ({file.origin.en})" for file in files),
        "; ".join(f"{file.pinned} ({file.origin.ko})" for file in files),
    )


def fold_name(name: str) -> str:
    """A file's name for matching. Platforms change its spaces, and macOS decomposes Hangul."""
    plain = normalize("NFKC", name).casefold().replace("\\", "/")
    return re.sub(r"[\s_\0]+", " ", plain).strip(" \"'`“”‘’")
