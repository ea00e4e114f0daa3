"""Reminder rows. Owner and destination are fixed when one is set."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import ColumnElement, func, select, update

from bot.chat.places import Place
from integrations.failures import BadInput
from integrations.store.database import Record, Store, Transaction
from integrations.store.tables import reminders
from integrations.wording import Text
from tools.context import Channel, Person, Reminder
from tools.when.schedule import Schedule

OPEN = ("waiting", "paused")

_TOO_MANY = Text(
    "You have {limit} open reminders, which is the limit (NODBOT_MAX_REMINDERS). Cancel one first.",
    "예정된 알림이 한도인 {limit}개(NODBOT_MAX_REMINDERS)입니다. 먼저 하나를 취소해 주세요.",
)


async def left_behind(store: Store, owner: str, zone: ZoneInfo) -> int:
    """How many were set, or last asked about, while their owner was in another zone."""
    theirs = select(func.count()).where(reminders.c.owner == owner, reminders.c.state.in_(OPEN))
    return int(await store.value(theirs.where(reminders.c.asked_in != zone.key)))


@dataclass(frozen=True)
class ReminderStore:
    """The reminders that one person has set or is to get."""

    store: Store
    person: Person
    place: Place
    """Where they are asking."""
    now: datetime
    limit: int

    async def add(
        self,
        key: str,
        text: str,
        schedule: Schedule,
        *,
        to: Person | Channel | None = None,
        task: bool = False,
    ) -> Reminder:
        async with self.store.write() as tx:
            return await self.add_in(tx, key, text, schedule, to=to, task=task)

    async def add_in(
        self,
        tx: Transaction,
        key: str,
        text: str,
        schedule: Schedule,
        *,
        to: Person | Channel | None = None,
        link: str | None = None,
        task: bool = False,
    ) -> Reminder:
        await self._check_room(tx, reminders.c.key != key)
        place = self._destination(to, task)
        # A link into someone's direct messages is of no use to anyone else.
        link = link or (None if to and self.place.is_direct else self.place.source_link)
        await tx.insert_new(
            reminders,
            key=key,
            platform=place.platform,
            owner=self.person.id,
            owner_name=self.person.name,
            receiver=to and to.id,
            receiver_name=to and to.name,
            reader=(to if isinstance(to, Person) else self.person).model_dump(mode="json"),
            place=place.model_dump(mode="json"),
            text=text,
            link=link,
            task=task,
            failures=0,
            state="waiting",
            **self._timing(schedule, follows=to is None),
        )
        tx.notify(reminders)
        (row,) = await tx.rows(select(reminders).where(reminders.c.key == key))
        return self._reminder(row)

    async def open(self) -> list[Reminder]:
        mine = select(reminders).where(self._mine, reminders.c.state.in_(OPEN))
        rows = await self.store.rows(mine.order_by(reminders.c.due_at, reminders.c.id).limit(5000))
        return [self._reminder(row) for row in rows]

    async def delivered(self) -> list[Reminder]:
        theirs = reminders.c.owner == self.person.id, reminders.c.receiver.is_not(None)
        lately = reminders.c.state == "fired", reminders.c.due_at > self.now - timedelta(weeks=1)
        latest = select(reminders).where(*theirs, *lately).order_by(reminders.c.due_at.desc())
        return [self._reminder(row) for row in await self.store.rows(latest.limit(20))]

    async def get(self, reminder_id: int) -> Reminder | None:
        rows = await self.store.rows(select(reminders).where(self._is(reminder_id)))
        return self._reminder(rows[0]) if rows else None

    async def change(
        self,
        reminder_id: int,
        *,
        text: str | None = None,
        schedule: Schedule | None = None,
        state: str | None = None,
    ) -> Reminder | None:
        this = self._is(reminder_id) & (reminders.c.state != "fired")
        async with self.store.write() as tx:
            row = next(iter(await tx.rows(select(reminders).where(this).with_for_update())), None)
            if row is None:
                return None
            values: dict[str, object] = {"text": text or row.text, "state": state or row.state}
            if state == "waiting" and row.state != "waiting":
                await self._check_room(tx, reminders.c.id != row.id)
                # What a pause skipped is not missed, so it doesn't come late.
                resumed = Schedule.model_validate(row.schedule).after(self.now)
                values |= {"due_at": resumed or row.due_at, "failures": 0}
            if schedule:
                values |= self._timing(schedule, follows=row.receiver is None)
            (row,) = await tx.rows(
                update(reminders).where(this).values(values).returning(reminders)
            )
            tx.notify(reminders)
        return self._reminder(row)

    async def mark_asked(self, tx: Transaction) -> int:
        """Return how many there are to ask about: those that keep another zone's clock."""
        here = self.person.zone.key
        unasked = self._movable & (reminders.c.asked_in != here)
        rows = await tx.rows(select(reminders.c.schedule).where(unasked))
        await tx.execute(update(reminders).where(unasked).values(asked_in=here))
        return sum(Schedule.model_validate(row.schedule).zone != here for row in rows)

    async def move_to(self, zone: ZoneInfo) -> int:
        """Give each the same clock time in the zone, unless that has passed there."""
        moved = 0
        async with self.store.write() as tx:
            for row in await tx.rows(select(reminders).where(self._movable)):
                old = Schedule.model_validate(row.schedule)
                new = old.moved_to(zone)
                if old.zone != zone.key and new.after(self.now):
                    this = update(reminders).where(reminders.c.id == row.id)
                    moved += await tx.execute(this.values(self._timing(new, follows=True)))
            tx.notify(reminders)
        return moved

    @property
    def _mine(self) -> ColumnElement[bool]:
        return (reminders.c.owner == self.person.id) | (reminders.c.receiver == self.person.id)

    @property
    def _own_open(self) -> ColumnElement[bool]:
        return (reminders.c.owner == self.person.id) & reminders.c.state.in_(OPEN)

    @property
    def _movable(self) -> ColumnElement[bool]:
        return self._own_open & reminders.c.asked_in.is_not(None)

    def _is(self, reminder_id: int) -> ColumnElement[bool]:
        return self._mine & (reminders.c.id == (reminder_id if 0 < reminder_id < 2**31 else 0))

    def _destination(self, to: Person | Channel | None, task: bool) -> Place:
        return Place.of(to or self.person) if to or task else self.place.persistent

    def _timing(self, schedule: Schedule, *, follows: bool) -> dict[str, object]:
        """A schedule's columns. One whose time passed while its card waited is due at once."""
        return {
            "schedule": schedule.model_dump(mode="json"),
            "due_at": schedule.after(self.now) or schedule.start,
            "asked_in": self.person.zone.key if follows and not schedule.zone_named else None,
        }

    async def _check_room(self, tx: Transaction, others: ColumnElement[bool]) -> None:
        if (await tx.rows(select(func.count()).where(self._own_open, others)))[0][0] >= self.limit:
            raise BadInput(_TOO_MANY.format(limit=self.limit))

    def _reminder(self, row: Record) -> Reminder:
        own = row.owner == self.person.id
        return Reminder(
            id=row.id,
            text=row.text,
            schedule=Schedule.model_validate(row.schedule),
            due=row.due_at.astimezone(self.person.zone),
            state=row.state,
            task=row.task,
            to=row.receiver_name if own else None,
            set_by=None if own else row.owner_name,
            done_at=row.done_at and row.done_at.astimezone(self.person.zone),
        )
