"""Deletes one person's data. It can be cut short anywhere and begun again."""

import asyncio
import json
from dataclasses import dataclass
from itertools import count
from zoneinfo import ZoneInfo

from sqlalchemy import ColumnElement, String, cast, exists, null, select, update

from bot.agent.cancellation import Cancellation
from bot.approvals.action_store import ActionStore
from bot.chat.events import Event
from bot.people.accounts import LinkedAccounts
from bot.people.unlinking import unlink
from bot.records.deleting import delete_all
from bot.records.halting import halt_requests
from bot.records.personal_tables import personal_rows, sources_of_work
from bot.records.retention import NOBODY
from integrations.documents.removal import delete_unshared, remove
from integrations.documents.tables import shares
from integrations.failures import Failure
from integrations.mail.tables import words
from integrations.store.database import Record, Store
from integrations.store.paging import pages
from integrations.store.tables import actions, audit, inbox, outbox, spend
from integrations.wording import Text
from tools.context import Person, PersonId

_PAUSE = 0.1
_SECONDS_FOR_POSTS = 3
_NAMELESS = "(forgotten)"
_BLANK = {"state": "done", "event": None, "sender": NOBODY, "platform": "", "lane": ""}
_BUSY = Text(
    "I cancelled your cards, reminders and nudges, but something of yours is still under way, so "
    "I have deleted nothing else. Try /nod forget-me again in a minute.",
    "카드, 알림, 일정 안내는 취소했지만 아직 진행 중인 작업이 있어 나머지는 삭제하지 않았습니다. "
    "잠시 후 /nod forget-me를 다시 실행해 주세요.",
)


@dataclass(frozen=True)
class Erasure:
    """One run of `/nod forget-me`."""

    store: Store
    actions: ActionStore
    cancellation: Cancellation
    accounts: LinkedAccounts
    asked: Event
    """Its sender is forgotten. Its own row stays, so that a crash brings it back."""

    async def run(self, patience: float) -> list[Text]:
        """Delete their data, once work under way has had `patience` seconds to end.

        Return what became of each of their sign-ins.
        """
        await self._stop_and_wait(patience)
        person = self.asked.sender
        unlinked = await unlink(self.accounts, person)
        async with self.store.write() as tx:
            await tx.execute(
                update(inbox).where(self._other_events, inbox.c.needs_model).values(_BLANK)
            )
            await tx.execute(
                update(spend).where(spend.c.person_id == person).values(name=_NAMELESS)
            )
        await self._unname_as_approver()
        await self._erase_drafts()
        for key, theirs in personal_rows(person):
            await delete_all(self.store, key, self._other_events if key.table is inbox else theirs)
        await remove(self.store, shares.c.person_id == person)
        await delete_unshared(self.store)
        await words.purge(self.store)
        return unlinked

    async def _erase_drafts(self) -> None:
        """Of what never ran, the audit loses their cards' fields and the reasons that they gave."""
        person, other = self.asked.sender, audit.alias()
        ran = exists().where(other.c.action_id == audit.c.action_id, other.c.new_state == "running")
        theirs = (audit.c.asker == person) | (audit.c.actor == person)
        worded = audit.c.shown.is_not(None) | audit.c.detail.is_not(None)
        # A refusal's detail is the policy's own sentence.
        drafts = theirs, worded, ~ran, audit.c.new_state != "refused"
        async for page in pages(self.store, select(audit.c.id).where(*drafts), audit.c.id):
            these = update(audit).where(audit.c.id.in_([row.id for row in page]), ~ran)
            async with self.store.write() as tx:
                await tx.execute(these.values(shown=null(), detail=null()))

    async def _unname_as_approver(self) -> None:
        """Remove their name from others' actions. Their id stays, so their approvals count."""
        person = self.asked.sender
        listed = cast(actions.c.reviewers, String).contains(json.dumps(person), autoescape=True)
        nameless = Person(id=PersonId(person), name=_NAMELESS, zone=ZoneInfo("UTC"), language="en")
        async for page in pages(self.store, select(actions.c.id).where(listed), actions.c.id):
            these = select(actions).where(actions.c.id.in_([row.id for row in page]))
            async with self.store.write() as tx:
                for row in await tx.rows(these.with_for_update()):
                    this = update(actions).where(actions.c.id == row.id)
                    await tx.execute(this.values(_with_approver(row, nameless)))

    async def _stop_and_wait(self, patience: float) -> None:
        for tries in count():
            await self._halt()
            working, posting = (await self.store.rows(select(self._working, self._posting)))[0]
            # A card's last change is worth a short wait, since it takes the buttons off.
            if not working and not (posting and tries * _PAUSE < _SECONDS_FOR_POSTS):
                return
            if tries * _PAUSE > patience + _SECONDS_FOR_POSTS:
                raise Failure(_BUSY)
            await asyncio.sleep(_PAUSE)

    async def _halt(self) -> None:
        person, ahead = self.asked.sender, inbox.alias()
        for key, theirs in sources_of_work(person):
            await delete_all(self.store, key, theirs)
        behind_another = exists().where(
            ahead.c.lane == inbox.c.lane, ahead.c.state == "waiting", ahead.c.id < inbox.c.id
        )
        put_off = inbox.c.lane.startswith("wake/") & (inbox.c.attempts > 0)
        unstarted = self._other_events, inbox.c.state == "waiting", behind_another | put_off
        async with self.store.write() as tx:
            await tx.execute(update(inbox).where(*unstarted).values(_BLANK))
            await halt_requests(tx, self.actions, person, person)
        await self.cancellation.stop(person)

    @property
    def _other_events(self) -> ColumnElement[bool]:
        return (inbox.c.sender == self.asked.sender) & (inbox.c.key != self.asked.key)

    @property
    def _working(self) -> ColumnElement[bool]:
        """Whether work of theirs is under way on this platform. Another's may be abandoned."""
        platform = self.asked.place.platform
        queued = self._other_events, inbox.c.state == "waiting", inbox.c.platform == platform
        theirs = actions.c.asker == self.asked.sender
        running = theirs, actions.c.state == "running", actions.c.platform == platform
        return exists().where(*queued) | exists().where(*running)

    @property
    def _posting(self) -> ColumnElement[bool]:
        unsent = outbox.c.state == "waiting", outbox.c.platform == self.asked.place.platform
        return exists().where(*unsent, outbox.c.owner == self.asked.sender)


def _with_approver(action: Record, person: Person) -> dict[str, object]:
    """The columns of an action, with `person` in the place of the approver who has that id."""
    (was,) = (each for each in action.reviewers if each["id"] == person.id)
    now = person.model_dump(mode="json")
    return {
        "reviewers": [now if each is was else each for each in action.reviewers],
        "nods": {who: person.name if who == person.id else n for who, n in action.nods.items()},
    } | ({"denier": person.name, "reason": None} if action.denier == was["name"] else {})
