"""Turns due rows into messages, in one transaction, so that each comes exactly once."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice, takewhile

from sqlalchemy import ColumnElement, bindparam, select, update

from bot.chat.places import Place
from bot.chat.views import SPAN, Button, Link, Notice, Overdue
from bot.queues.keys import Topic
from bot.queues.outbox import Outbox, OutboxEntry
from bot.schedule.tasks import TaskRuns
from integrations.store.database import Record, Transaction
from integrations.store.tables import reminders
from integrations.wording import Text
from tools.context import Person
from tools.when.schedule import Schedule
from tools.when.spelling import spell

ON_TIME = timedelta(seconds=60)
_MAX_DUE_REMINDERS = 500
_MAX_COUNTED = 100

_REMINDER = Text("Reminder", "알림")
_FROM = Text("Reminder from {name}", "{name} 님이 보낸 알림")
_DUE = Text("⏰ {what}: {text}", "⏰ {what}: {text}")
_LATE = Text(
    "⏰ {what}, {span} late (it was due {time}{missed}): {text}",
    "⏰ {span} 늦은 {what} (예정 시각 {time}{missed}): {text}",
)
_MISSED = Text(", and stands for {count} missed times", ", 놓친 {count}회를 한 번에 알립니다")
_SOURCE = Text("Where it was set", "설정한 곳 보기")
_DONE = Text("Done", "완료")
_SNOOZES = {
    "20": Text("Snooze 20 min", "20분 뒤 다시"),
    "60": Text("Snooze 1 hour", "1시간 뒤 다시"),
    "day": Text("Snooze to tomorrow", "내일 다시"),
}
SNOOZE = Text("Snooze", "다시 알림")
STOP = Text("Stop these", "그만 받기")


@dataclass(frozen=True)
class Firing:
    """One time that a reminder came."""

    reminder_id: int
    timestamp: int
    """When it was due, plus a second for each rewind, so that the second time has its own key."""

    @staticmethod
    def read(target: str) -> "Firing":
        return Firing(*map(int, target.split(".")[:2]))

    def __str__(self) -> str:
        return f"{self.reminder_id}.{self.timestamp}"

    @property
    def key(self) -> str:
        return Topic.REMINDER.key(self)


class DueReminders:
    """The reminders that fall due, as the scheduler sees them."""

    table = reminders
    due_at = reminders.c.due_at

    def __init__(
        self, outbox: Outbox, tasks: TaskRuns, platforms: Collection[str], started: datetime
    ) -> None:
        self._outbox = outbox
        self._tasks = tasks
        self._started = started
        self.waiting: ColumnElement[bool] = (reminders.c.state == "waiting") & (
            reminders.c.platform.in_(platforms)
        )

    async def fire(self, tx: Transaction, now: datetime) -> None:
        due = select(reminders).where(self.waiting, reminders.c.due_at <= now)
        entries, changes = [], []
        for row in await tx.rows(
            due.order_by(reminders.c.due_at, reminders.c.id)
            .limit(_MAX_DUE_REMINDERS)
            .with_for_update()
        ):
            schedule, place = Schedule.model_validate(row.schedule), Place.model_validate(row.place)
            firing = Firing(row.id, int(row.due_at.timestamp()) + row.rewinds)
            following = schedule.after(now)
            if row.task:
                await self._tasks.start(tx, row, firing.key)
            else:
                notice = self._notice(row, schedule, firing, now, repeats=following is not None)
                entries.append(OutboxEntry(firing.key, row.owner, place, notice))
            state = "waiting" if following else "fired"
            late_at = now if now > row.due_at + ON_TIME else row.fired_late_at
            change = {"state": state, "due_at": following or row.due_at, "fired_late_at": late_at}
            changes.append({"this": row.id, **change})
        await self._outbox.put_new(tx, entries)
        await tx.execute_each(update(reminders).where(reminders.c.id == bindparam("this")), changes)

    def _notice(
        self, row: Record, schedule: Schedule, firing: Firing, now: datetime, *, repeats: bool
    ) -> Notice:
        reader = Person.model_validate(row.reader)
        what = _FROM.format(name=row.owner_name) if row.receiver else _REMINDER
        facts = {"what": what, "text": row.text, "time": spell(row.due_at.astimezone(reader.zone))}
        late = _LATE.format(span=SPAN, missed=_missed(schedule, row.due_at, now), **facts)
        overdue = Overdue(
            after=row.due_at if row.due_at < self._started else row.due_at + ON_TIME,
            text=late[reader.language],
            due_at=row.due_at,
            language=reader.language,
        )
        buttons = [(_DONE, "done", ""), *_snoozes()]
        buttons += [(STOP, "mute", "")] if repeats else []
        return Notice(
            text=_DUE.format(**facts)[reader.language],
            overdue=overdue,
            mention=None if row.receiver or row.place["reader"] else row.owner,
            link=Link(label=_SOURCE[reader.language], url=row.link) if row.link else None,
            buttons=[
                Button(label=label[reader.language], verb=verb, target=f"{firing}{detail}")
                for label, verb, detail in buttons
            ],
        )


def _snoozes() -> list[tuple[Text, str, str]]:
    fixed = [(label, "snooze", f".{delay}") for delay, label in _SNOOZES.items()]
    return [*fixed, (SNOOZE, "later", "")]


def _missed(schedule: Schedule, due: datetime, now: datetime) -> Text | str:
    since = takewhile(lambda each: each.timestamp() <= now.timestamp(), schedule.firings(due))
    count = 1 + len(list(islice(since, _MAX_COUNTED)))
    if count == 1:
        return ""
    return _MISSED.format(count=count if count <= _MAX_COUNTED else f"{_MAX_COUNTED}+")
