"""Runs questions to the team: asks, reminds the silent once, and reports.

Each phase is one transaction with its messages, so a restart loses and repeats nothing.
"""

from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Protocol

from sqlalchemy import ColumnElement, delete, func, null, select, update

from bot.chat.places import Place
from bot.queues.keys import Topic
from bot.queues.outbox import Outbox
from bot.schedule.survey_views import Content, Respondent, Round
from integrations.clock import Clock
from integrations.failures import BadInput, Failure
from integrations.json_data import Json
from integrations.store.database import Record, Store, Transaction
from integrations.store.tables import respondents, surveys
from integrations.wording import Text
from tools.context import Person
from tools.workspace import Survey

MAX_OPEN = 100
MAX_ANSWER = 2000
OPEN = ("remind", "report")
"""The phases in which answers are taken."""
_GRACE_PERIOD = timedelta(minutes=1)
"""How long the report waits after a last answer that was typed, and may have been none."""

_TOO_MANY = Text(
    "You have {limit} open questions to the team, which is the limit. Stop one first.",
    "진행 중인 질문이 한도인 {limit}개입니다. 하나를 먼저 중지해 주세요.",
)
_OVER = Text("That question is closed.", "이미 마감된 질문입니다.")
_BOOK = Text("Book the time that suits the most:", "가장 많은 분이 가능한 시간으로 예약하기:")


class ChoicePoster(Protocol):
    """Posts buttons that each stand for a tool call."""

    async def put_in(
        self,
        tx: Transaction,
        key: str,
        owner: str,
        place: Place,
        text: str,
        tool: str,
        calls: Mapping[str, Json],
    ) -> None: ...


class Surveys:
    """The surveys, as their askers, their respondents and the scheduler use them."""

    table = surveys
    due_at = surveys.c.due_at

    def __init__(
        self,
        store: Store,
        clock: Clock,
        outbox: Outbox,
        choices: ChoicePoster,
        platforms: Collection[str],
    ) -> None:
        self._store, self._clock, self._outbox = store, clock, outbox
        self._choices = choices
        unfinished = surveys.c.phase.in_(["ask", *OPEN])
        self.waiting: ColumnElement[bool] = unfinished & surveys.c.platform.in_(platforms)

    async def add(self, key: str, asker: Person, place: Place, channel: str, survey: Survey) -> int:
        """Store a survey and return its id. `channel` names where a public report will go."""
        content = Content.model_validate(vars(survey) | {"channel": channel})
        now = self._clock()
        first = (survey.repeat and survey.repeat.after(now)) or now
        theirs = surveys.c.owner == asker.id, surveys.c.phase != "over", surveys.c.key != key
        async with self._store.write() as tx:
            if (await tx.rows(select(func.count()).where(*theirs)))[0][0] >= MAX_OPEN:
                raise BadInput(_TOO_MANY.format(limit=MAX_OPEN))
            stored = {"asker": asker, "place": place, "content": content}
            new = await tx.insert_new(
                surveys,
                key=key,
                platform=place.platform,
                owner=asker.id,
                round=0,
                phase="ask",
                due_at=first,
                closes_at=first,
                **{name: value.model_dump(mode="json") for name, value in stored.items()},
            )
            ((number,),) = await tx.rows(select(surveys.c.id).where(surveys.c.key == key))
            asked = [
                {
                    "survey": number,
                    "person_id": p.id,
                    "person": p.model_dump(mode="json"),
                    "position": n,
                    "listening": False,
                }
                for n, p in enumerate(survey.people)
            ]
            await tx.insert_all_new(respondents, asked if new else [])
            tx.notify(surveys)
        return int(number)

    async def cancel(self, number: int, owner: str) -> bool:
        async with self._store.write() as tx:
            return await self.cancel_in(tx, (surveys.c.id == number) & (surveys.c.owner == owner))

    async def cancel_in(self, tx: Transaction, which: ColumnElement[bool]) -> bool:
        """Close them with no report. Return whether there was any."""
        rows = await tx.rows(
            select(surveys).where(which, surveys.c.phase != "over").with_for_update()
        )
        for row in rows:
            if row.phase in OPEN:
                await self._close(tx, _round(row))
            await self._change(tx, row.id, phase="over")
        return bool(rows)

    async def fire(self, tx: Transaction, now: datetime) -> None:
        due = select(surveys).where(self.waiting, surveys.c.due_at <= now)
        for row in await tx.rows(due.order_by(surveys.c.due_at).limit(20).with_for_update()):
            if row.phase == "ask":
                await self._ask(tx, _round(row), now)
            elif row.phase == "remind" and now < row.closes_at:
                await self._remind(tx, _round(row))
            else:
                await self._report(tx, _round(row), now)

    async def _ask(self, tx: Transaction, last: Round, now: datetime) -> None:
        content = last.content
        following = content.repeat.after(now) if content.repeat else None
        closes_at = min(filter(None, (now + content.open_for, following)))
        this = replace(last, number=last.number + 1, closes_at=closes_at)
        for each in await _respondents(tx, this):
            self._show(tx, this, each)
            await _listen(tx, this, each.person.id)
        halfway = now + (closes_at - now) / 2
        await self._change(
            tx, this.survey, round=this.number, phase="remind", due_at=halfway, closes_at=closes_at
        )

    async def _remind(self, tx: Transaction, this: Round) -> None:
        for person in (r.person for r in await _respondents(tx, this) if not r.answered):
            key, place = Topic.SURVEY.key(this, person.id, "again"), Place.direct(person.id)
            self._outbox.put(tx, key, this.asker.id, place, this.reminder_for(person))
            await _listen(tx, this, person.id)
        await self._change(tx, this.survey, phase="report", due_at=this.closes_at)

    async def _report(self, tx: Transaction, this: Round, now: datetime) -> None:
        asked, repeat, asker = await self._close(tx, this), this.content.repeat, this.asker
        # A round that closes just as the next is due mustn't skip that one.
        since = now if now < this.closes_at else this.closes_at - timedelta(seconds=1)
        following = repeat.after(since) if repeat and asked else None
        key = Topic.SURVEY_REPORT.key(this)
        self._outbox.put(tx, key, asker.id, this.place, this.report(asked, goes_on=bool(following)))
        if bookings := this.bookings(asked):
            await self._choices.put_in(
                tx, key, asker.id, this.place, _BOOK[asker.language], "create_event", bookings
            )
        await self._change(
            tx, this.survey, phase="ask" if following else "over", due_at=following or now
        )

    async def _close(self, tx: Transaction, this: Round) -> list[Respondent]:
        """Close a round, and return its answers, which are then kept no longer."""
        asked = await _respondents(tx, this)
        for each in asked:
            self._show(tx, this, each, closed=True)
        blank = {"picked": null(), "words": None, "message_key": None, "listening": False}
        await tx.execute(
            update(respondents).where(respondents.c.survey == this.survey).values(blank)
        )
        return asked

    async def pick(self, target: str, person_id: str) -> None:
        """Record a button's answer. A poll's times add up; any other choice replaces the last."""
        async with self._answering(target, person_id) as (tx, this, before):
            choice, times = target.rpartition(".")[2], range(len(this.content.times))
            if choice in ("all", "none"):
                picked = list(times) if choice == "all" else []
            elif times:
                picked = sorted({*(before.picked or ()), int(choice)})
            else:
                picked = [int(choice)]
            await tx.execute(
                update(respondents)
                .where(*_is_respondent(this, person_id))
                .values(picked=picked, listening=False)
            )

    async def say(
        self, target: str, person_id: str, words: str | None, message_key: str | None = None
    ) -> None:
        """Give an answer in words. None takes it back."""
        async with self._answering(target, person_id, wait=bool(message_key)) as (tx, this, _):
            said = {"words": words, "message_key": message_key, "listening": False}
            await tx.execute(
                update(respondents).where(*_is_respondent(this, person_id)).values(said)
            )

    async def revise(self, message_key: str, words: str | None) -> None:
        """Follow an edit or deletion of a message that was taken as an answer."""
        words = words and words[:MAX_ANSWER]
        for row in await self._open(respondents.c.message_key == message_key):
            await self.say(f"{row.id}.{row.round}", row.person_id, words, message_key)

    async def awaiting(self, person_id: str, message_key: str, text: str | None) -> str | None:
        """The round that this direct message of theirs answers, if it is the first since it.

        `text` is None for a message that can be no answer. After one that isn't, they are talking
        to Nodbot, so later ones aren't either.
        """
        theirs = respondents.c.person_id == person_id
        next_one = respondents.c.listening | (respondents.c.message_key == message_key)
        for row in await self._open(theirs, next_one):
            if text is not None and Content.model_validate(row.content).may_be_answered_by(text):
                return f"{row.id}.{row.round}"
            async with self._store.write() as tx:
                await tx.execute(update(respondents).where(theirs).values(listening=False))
        return None

    async def typed_answer(self, target: str, person_id: str) -> tuple[str, str] | None:
        """The key and the words of the message that stands as their answer, if one does."""
        survey, number = map(int, target.split(".")[:2])
        this = surveys.c.id == survey, surveys.c.round == number
        rows = await self._open(*this, respondents.c.person_id == person_id)
        return next(((r.message_key, r.words) for r in rows if r.message_key and r.words), None)

    async def leave(self, target: str, person_id: str) -> None:
        async with self._store.write() as tx:
            for row in await tx.rows(
                select(surveys)
                .where(surveys.c.id == int(target.partition(".")[0]))
                .with_for_update()
            ):
                await tx.execute(delete(respondents).where(*_is_respondent(_round(row), person_id)))
                if row.phase in OPEN:
                    await self._report_if_complete(tx, _round(row), wait=False)

    async def _open(self, *which: ColumnElement[bool]) -> list[Record]:
        theirs = respondents.c["person_id", "message_key", "words"]
        joined = select(*surveys.c["id", "round", "content"], *theirs).join_from(
            surveys, respondents
        )
        return list(await self._store.rows(joined.where(surveys.c.phase.in_(OPEN), *which)))

    @asynccontextmanager
    async def _answering(
        self, target: str, person_id: str, *, wait: bool = False
    ) -> AsyncIterator[tuple[Transaction, Round, Respondent]]:
        survey, number = map(int, target.split(".")[:2])
        live = surveys.c.id == survey, surveys.c.round == number, surveys.c.phase.in_(OPEN)
        async with self._store.write() as tx:
            rows = await tx.rows(select(surveys).where(*live).with_for_update())
            theirs = respondents.c.person_id == person_id
            before = await _respondents(tx, _round(rows[0]), theirs) if rows else []
            if not before:
                raise Failure(_OVER)
            yield tx, (this := _round(rows[0])), before[0]
            self._show(tx, this, (await _respondents(tx, this, theirs))[0])
            await self._report_if_complete(tx, this, wait=wait, phase=rows[0].phase)

    async def _report_if_complete(
        self, tx: Transaction, this: Round, *, wait: bool, phase: str = ""
    ) -> None:
        if all(each.answered for each in await _respondents(tx, this)):
            due = self._clock() + _GRACE_PERIOD if wait else self._clock()
            await self._change(tx, this.survey, phase="report", due_at=min(due, this.closes_at))
        elif phase == "report":  # an answer may have been taken back
            await self._change(tx, this.survey, due_at=this.closes_at)

    def _show(self, tx: Transaction, this: Round, to: Respondent, *, closed: bool = False) -> None:
        key, place = Topic.SURVEY.key(this, to.person.id), Place.direct(to.person.id)
        self._outbox.put(tx, key, this.asker.id, place, this.question_for(to, closed=closed))

    async def _change(self, tx: Transaction, number: int, **values: object) -> None:
        await tx.execute(update(surveys).where(surveys.c.id == number).values(values))
        tx.notify(surveys)


def _round(row: Record) -> Round:
    asker, place = Person.model_validate(row.asker), Place.model_validate(row.place)
    return Round(
        row.id, row.round, asker, place, Content.model_validate(row.content), row.closes_at
    )


def _is_respondent(this: Round, person_id: str) -> tuple[ColumnElement[bool], ...]:
    return respondents.c.survey == this.survey, respondents.c.person_id == person_id


async def _listen(tx: Transaction, this: Round, person_id: str) -> None:
    """Take the person's next direct message as an answer to this question, and to no other."""
    theirs = update(respondents).where(respondents.c.person_id == person_id)
    await tx.execute(theirs.values(listening=respondents.c.survey == this.survey))


async def _respondents(
    tx: Transaction, this: Round, *which: ColumnElement[bool]
) -> list[Respondent]:
    asked = select(respondents).where(respondents.c.survey == this.survey, *which)
    rows = await tx.rows(asked.order_by(respondents.c.position))
    return [Respondent.model_validate(row._asdict()) for row in rows]
