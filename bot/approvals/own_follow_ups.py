"""What tools may do with their asker's waiting actions."""

from dataclasses import dataclass, replace

from bot.approvals.action_store import ActionStore
from bot.chat.events import Message
from bot.chat.places import Place
from bot.queues.inbox import Inbox
from bot.schedule.tasks import QUIETLY
from bot.toolbox.outcome import OPEN, State
from integrations.store.database import Store
from tools.context import Person
from tools.waits import Pending

_INTRODUCTION = f"(Mail that I am watching for has come. Do this now. {QUIETLY})\n"


@dataclass(frozen=True)
class OwnFollowUps:
    """The `FollowUps` of one asker."""

    store: Store
    actions: ActionStore
    inbox: Inbox
    asker: Person

    async def pending(self) -> list[Pending]:
        return [
            Pending(
                each.id,
                each.title,
                "\n".join(f"{field.label}: {field.value}" for field in each.fields),
                each.wait.about if each.wait and each.state is State.WAITING else None,
            )
            for each in await self.actions.waiting_for(self.asker.id)
        ]

    async def cancel(self, action_id: str) -> bool:
        action = await self.actions.get(action_id)
        if action is None or action.person.id != self.asker.id:
            return False
        if action.state not in OPEN:
            return action.state is State.CANCELLED
        async with self.store.write() as tx:
            cancelled = replace(action, state=State.CANCELLED)
            return bool(await self.actions.move(tx, action, cancelled, self.asker.id))

    async def start_turn(self, key: str, instruction: str, outside: str) -> None:
        place, text = Place.direct(self.asker.id), _INTRODUCTION + instruction
        run = Message(
            key=f"watch/{key}",
            sender=self.asker.id,
            place=place,
            text=text,
            forwarded=outside,
            task=0,
        )
        async with self.store.write() as tx:
            self.inbox.add(tx, run, place.conversation)
