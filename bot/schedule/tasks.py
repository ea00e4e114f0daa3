"""A scheduled task's runs: each is a message from its owner, where it is to answer."""

from dataclasses import dataclass

from sqlalchemy import select, update

from bot.chat.events import Message
from bot.chat.places import Place
from bot.chat.views import Button, Notice
from bot.queues.inbox import Inbox
from bot.queues.keys import Topic
from bot.queues.outbox import Outbox
from integrations.store.database import Record, Store, Transaction
from integrations.store.tables import inbox, reminders
from integrations.wording import Text

_MAX_FAILURES = 3
NOTHING = "NOTHING_TO_SAY"
QUIETLY = f"If there is nothing to tell me, answer only {NOTHING}."
INTRODUCTION = f"(This is a task that I scheduled earlier. Do it now. {QUIETLY})\n"
_PAUSED = Text(
    "Your scheduled task #{id} failed {count} times in a row, so I paused it: {text}",
    "{id}번 예약 작업이 {count}번 연속 실패하여 일시 중지했습니다: {text}",
)
RESUME = Text("Resume #{id}", "#{id} 재개")


@dataclass(frozen=True)
class TaskRuns:
    """Starts a scheduled task's runs, and pauses one that keeps failing."""

    store: Store
    inbox: Inbox
    outbox: Outbox

    async def start(self, tx: Transaction, task: Record, key: str) -> None:
        """Queue a run, unless the last one is still in the queue."""
        queued = select(inbox.c.id).where(inbox.c.key == task.last_run, inbox.c.state == "waiting")
        if await tx.rows(queued):
            return
        place, text = Place.model_validate(task.place), INTRODUCTION + task.text
        run = Message(
            key=key, sender=task.owner, place=place, text=text, task=task.id, mentioned=True
        )
        self.inbox.add(tx, run, place.conversation)
        await tx.execute(update(reminders).where(reminders.c.id == task.id).values(last_run=key))

    async def count(self, tx: Transaction, task_id: int, key: str, *, failed: bool) -> None:
        """Count a run's success or failure, in the transaction that finishes its event."""
        this = update(reminders).where(reminders.c.id == task_id)
        failures = reminders.c.failures + 1 if failed else 0
        for task in await tx.rows(this.values(failures=failures).returning(reminders)):
            if task.failures >= _MAX_FAILURES and task.state == "waiting":
                await tx.execute(this.values(state="paused"))
                language = task.reader["language"]
                text = _PAUSED.format(id=task.id, count=task.failures, text=task.text)
                label = RESUME.format(id=task.id)[language]
                resume = Button(label=label, verb="resume", target=str(task.id))
                notice = Notice(text=text[language], buttons=[resume])
                place = Place.direct(task.owner)
                self.outbox.put(tx, Topic.TASK_PAUSED.key(key), task.owner, place, notice)
