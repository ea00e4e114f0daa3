"""Delivers outbox rows to their platforms, and reroutes those that can't be shown."""

import asyncio
import logging
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import NotRequired, TypedDict

from sqlalchemy import bindparam, update

from bot.agent.shown import ShownLog
from bot.chat.parts import parts_of
from bot.chat.places import Place
from bot.chat.platform import Platform, Unavailable, Undeliverable
from bot.chat.views import SPAN, VIEW, File, Notice, Overdue, Reply, View
from bot.diagnostics import metrics
from bot.people.profiles import People
from bot.queues.keys import Topic
from bot.queues.outbox import LOOK_AGAIN, Outbox, aimed_at
from bot.queues.worker import GIVE_UP_AFTER, next_try
from bot.records.departures import Departures
from integrations.clock import Clock
from integrations.failures import Failure, StoreDown
from integrations.store.database import Record, Store, derive_id
from integrations.store.lease import check_lease
from integrations.store.tables import outbox
from integrations.wording import Text
from tools.when.spelling import spell_span

log = logging.getLogger(__name__)

_UNDELIVERED = Text(
    "I couldn't deliver this where it was meant to go:", "원래 보낼 곳에 전달하지 못했습니다:"
)
_CLOSED = Text(
    "I have something for you alone, but can't send you direct messages. Allow them, or read it "
    "with /nod pending.",
    "본인에게만 전할 내용이 있지만 다이렉트 메시지를 보낼 수 없습니다. 다이렉트 메시지를 "
    "허용하시거나 /nod pending으로 확인해 주세요.",
)
_MAX_SPLIT_INLINE = 2000  # characters
_LATE_ARRIVAL = timedelta(minutes=1)
_CHANGE = update(outbox).where(outbox.c.id == bindparam("row"))
_UNLESS_CHANGED = _CHANGE.where(outbox.c.version == bindparam("seen"))


class _Posted(TypedDict):
    reference: str
    digest: str
    file: bool
    preview: NotRequired[bool]


@dataclass(frozen=True)
class OutboxSender:
    """Posts, edits and deletes messages until a platform shows what the outbox says."""

    store: Store
    clock: Clock
    platforms: Mapping[str, Platform]
    outbox: Outbox
    people: People
    departures: Departures
    shown: ShownLog

    async def deliver(self, row: Record) -> None:
        place = Place.model_validate(row.place)
        if Topic.REMINDER.owns(row.key) and not row.posted and await self._owner_has_left(row):
            await self._change(row, state="done", error="its owner has left")
            return
        try:
            await self._show(row, place)
            metrics.POSTS.labels(row.platform, "shown").inc()
        except StoreDown:
            raise
        except Unavailable as error:
            metrics.POSTS.labels(row.platform, "put off").inc()
            hopeless = self.clock() - row.created_at > GIVE_UP_AFTER and row.attempts > 10
            # While the whole platform is out of reach, no other place would do better.
            if hopeless and await self.platforms[row.platform].connected():
                await self._reroute(row, place, str(error))
            else:
                log.warning("%s is unavailable (%s); trying again later", row.platform, error)
                later = next_try(self.clock(), row.attempts, error.retry_after)
                await self._change(row, attempts=row.attempts + 1, not_before=later)
        except Undeliverable as error:
            await self._reroute(row, place, str(error))
        except Exception as error:
            log.exception("Couldn't show outbox row %s", row.id)
            await self._reroute(row, place, type(error).__name__)

    async def _owner_has_left(self, row: Record) -> bool:
        """Whether they have left the team. If the platform won't say, they haven't."""
        with suppress(Unavailable, Failure):
            return await self.departures.check(row.owner)
        return False

    async def _show(self, row: Record, place: Place) -> None:
        platform, posted = self.platforms[row.platform], list[_Posted](row.posted)
        view = VIEW.validate_python(row.view) if row.view else None
        parts = await _parts(view, platform) if view else []
        generation = row.generation
        if view and not posted:  # first, since a reply can come as soon as it stands
            await self.shown.add(row.key, row.owner, place, view, self.clock())
        # An ephemeral message can't be looked for, and only a click on it can change it.
        if not place.ephemeral:
            if row.attempts:
                posted += await self._find_lost_post(row, place, parts)
                if row.sending and not (parts or posted) and not row.lane.endswith(LOOK_AGAIN):
                    # A post that was begun may yet arrive. It mustn't hold up the conversation.
                    later = self.clock() + _LATE_ARRIVAL
                    return await self._change(row, lane=f"{row.id}{LOOK_AGAIN}", not_before=later)
            overdue = view.overdue if isinstance(view, Notice) and not posted else None
            if view and overdue and self.clock() > overdue.after:
                # It is stored first, since a post whose answer is lost may be found by its words.
                view = view.model_copy(update={"text": self._late_text(overdue)})
                await self._change(row, view=view.model_dump(mode="json"))
                parts = await _parts(view, platform)
            if (kept := _reusable(posted, parts)) < len(posted):
                for stale in posted[kept:]:
                    await platform.delete(place, stale["reference"])
                posted, generation = posted[:kept], generation + 1
                await self._change(row, posted=posted, generation=generation)
        for number, part in enumerate(parts):
            tag, digest = derive_id(row.key, number, generation), _digest(part)
            if number == len(posted):
                # After a power cut, `Outbox.suspect_unfinished` stands in for the first mark.
                async with self.store.write(synced=number > 0) as tx:
                    sending = None if isinstance(part, File) else part.model_dump(mode="json")
                    mark = {"attempts": row.attempts + 1, "posted": posted, "sending": sending}
                    tx.queue(_CHANGE, row=row.id, **mark)
                check_lease()
                posted.append(_posted(await platform.post(place, part, tag), part))
            elif posted[number]["digest"] != digest and not place.ephemeral:
                check_lease()
                await platform.update(place, posted[number]["reference"], part, tag)
            posted[number]["digest"] = digest
        async with self.store.write(synced=False) as tx:
            tx.queue(_CHANGE, row=row.id, attempts=0, posted=posted, sending=None)
            tx.queue(_UNLESS_CHANGED, row=row.id, seen=row.version, state="done")
        return None

    def _late_text(self, overdue: Overdue) -> str:
        if overdue.due_at is None:
            return overdue.text
        span = spell_span(self.clock() - overdue.due_at)
        return overdue.text.replace(SPAN, span[overdue.language], 1)

    async def _find_lost_post(self, row: Record, place: Place, parts: list[View]) -> list[_Posted]:
        """The post of an earlier try, if it got through and its answer was lost."""
        number, others = len(row.posted), [each["reference"] for each in row.posted]
        part = parts[number] if number < len(parts) else Notice(text="")
        part = VIEW.validate_python(row.sending) if row.sending else part
        tag = derive_id(row.key, number, row.generation)
        found = await self.platforms[row.platform].find(place, part, tag, row.created_at, others)
        return [_posted(found, part)] if found else []

    async def _reroute(self, row: Record, place: Place, reason: str) -> None:
        """Redirect a row that can't be shown. What is private goes only to private places."""
        log.warning("Outbox row %s can't be shown in %s: %s", row.id, place.conversation, reason)
        metrics.POSTS.labels(row.platform, "refused").inc()
        via = place.via
        if row.view is None or place.home or Topic.SURVEY.owns(row.key):
            await self._change(row, state="done", error=reason)
        elif place.channel or place.reader != row.owner:
            direct = Place.direct(row.owner, via=place.shared if place.ephemeral else None)
            view = row.view
            if view["kind"] == "notice" and not place.ephemeral:
                person = await self.people.get(row.platform, row.owner)
                preface, overdue = f"{_UNDELIVERED[person.language]}\n", view.get("overdue")
                overdue = overdue and overdue | {"text": preface + overdue["text"]}
                view = view | {"text": preface + view["text"], "mention": None, "overdue": overdue}
            elif Topic.POST.owns(row.key):
                person = await self.people.get(row.platform, row.owner)
                view = view | {"markdown": f"{_UNDELIVERED[person.language]}\n\n{view['markdown']}"}
            await self._change(row, error=reason, view=view, **aimed_at(direct))
        elif via and via.ephemeral and via.token:
            await self._change(row, error=reason, **aimed_at(via))
        else:
            if via:
                person = await self.people.get(row.platform, row.owner)
                pointer = Notice(text=_CLOSED[person.language], mention=row.owner)
                key = Topic.DMS_CLOSED.key(
                    row.owner, via.shared.conversation, f"{self.clock():%F %H}"
                )
                await self.outbox.send(key, row.owner, via.shared, pointer)
            await self._change(row, state="failed", error=reason)

    async def _change(self, row: Record, **values: object) -> None:
        async with self.store.write() as tx:
            tx.queue(_CHANGE, row=row.id, **values)
            tx.notify(outbox)


async def _parts(view: View, platform: Platform) -> list[View]:
    if isinstance(view, Reply) and len(view.markdown) < _MAX_SPLIT_INLINE:
        return parts_of(view, platform.limits)
    return await asyncio.to_thread(parts_of, view, platform.limits)


def _posted(reference: str, part: View) -> _Posted:
    """A post's record. A message may predate the latest change, so only a file has a digest."""
    file = isinstance(part, File)
    digest = _digest(part) if file else ""
    return _Posted(reference=reference, digest=digest, file=file, preview=_is_preview(part))


def _is_preview(part: View) -> bool:
    return isinstance(part, Reply) and part.is_preview


def _reusable(posted: list[_Posted], parts: list[View]) -> int:
    """How many posts can be edited into the new parts. A file can't be edited.

    An edit notifies nobody, so an answer doesn't take its preview's message.
    """
    for number, (old, part) in enumerate(zip(posted, parts, strict=False)):
        if old.get("preview") and not _is_preview(part):
            return number
        if (old["file"] or isinstance(part, File)) and old["digest"] != _digest(part):
            return number
    return len(parts)


def _digest(part: View) -> str:
    return derive_id(part.model_dump_json())
