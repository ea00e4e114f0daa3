"""What people have asked Nodbot to remember, for themselves or for a channel."""

from dataclasses import dataclass

from sqlalchemy import func, select, update

from bot.chat.places import Place
from integrations.failures import BadInput
from integrations.store.database import Record, Store
from integrations.store.lists import among
from integrations.store.tables import notes
from integrations.wording import Text
from tools.context import Note

_MAX_NOTES = 50  # all of them go into every prompt
_KEPT = select(notes).where(among(notes.c.scope, "rooms"), notes.c.kept).order_by(notes.c.id)

_FULL = Text(
    "There are already {limit} notes here, which is the limit. Delete one with /nod memory.",
    "메모가 이미 한도인 {limit}개입니다. /nod memory에서 하나를 삭제해 주세요.",
)
_GONE = Text("That note is gone for good.", "완전히 삭제된 메모입니다.")
_NO_CHANNEL = Text(
    "A channel's note must be asked for in that channel.",
    "채널 메모는 해당 채널에서 요청해 주세요.",
)


@dataclass(frozen=True)
class NoteStore:
    """The `Notes` of one person in one place."""

    store: Store
    person_id: str
    place: Place

    async def visible(self) -> list[Note]:
        """A person's own notes are seen only where nobody else reads."""
        return [self._note(row) for row in await self.store.rows(_KEPT, rooms=self.place.rooms)]

    def check_scope(self, *, for_channel: bool) -> str:
        scope = self.place.channel_room if for_channel else self.person_id
        if scope is None:
            raise BadInput(_NO_CHANNEL)
        return scope

    async def add(self, key: str, text: str, *, for_channel: bool) -> Note:
        scope = self.check_scope(for_channel=for_channel)
        others = select(func.count()).where(
            notes.c.scope == scope, notes.c.kept, notes.c.key != key
        )
        async with self.store.write() as tx:
            if (await tx.rows(others))[0][0] >= _MAX_NOTES:
                raise BadInput(_FULL.format(limit=_MAX_NOTES))
            await tx.insert_new(
                notes, key=key, scope=scope, author=self.person_id, text=text, kept=True
            )
            (row,) = await tx.rows(select(notes).where(notes.c.key == key))
        return self._note(row)

    async def keep(self, note_id: int, *, kept: bool) -> None:
        reachable = notes.c.scope.in_([self.person_id, *self.place.rooms])
        async with self.store.write() as tx:
            this = update(notes).where(notes.c.id == note_id, reachable)
            if not await tx.execute(this.values(kept=kept)) and kept:
                raise BadInput(_GONE)

    def _note(self, row: Record) -> Note:
        return Note(row.id, row.text, row.scope != self.person_id, row.author == self.person_id)
