"""What the models have cost, by day, person and model, and the caps on it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import Executable, func, select

from bot.chat.places import Place
from bot.chat.views import Notice
from bot.config.toml_file import Caps
from bot.queues.keys import Topic
from bot.queues.outbox import Outbox, OutboxEntry
from integrations.clock import Clock
from integrations.failures import Failure
from integrations.llm.model import Usage
from integrations.store.database import Record, Store, Transaction, Values
from integrations.store.tables import spend
from integrations.wording import Text
from tools.context import Person

_WARN_AT = 0.8
_CAPS = {
    "person_day": Text("your daily cap", "본인의 하루 한도"),
    "person_month": Text("your monthly cap", "본인의 월 한도"),
    "team_day": Text("the team's daily cap", "팀의 하루 한도"),
    "team_month": Text("the team's monthly cap", "팀의 월 한도"),
}
_NEARLY = Text(
    "Model use has reached {share:.0%} of {cap}, ${limit:g} (caps.{key}).",
    "모델 사용액이 {cap} ${limit:g}(caps.{key})의 {share:.0%}에 이르렀습니다.",
)
_SPENT = Text(
    "Model use has reached {cap}, ${limit:g} (caps.{key}). Commands and reminders still work.",
    "모델 사용액이 {cap} ${limit:g}(caps.{key})에 이르렀습니다. 명령과 알림은 계속 쓸 수 있습니다.",
)
_AMOUNTS = ("model_calls", "input_tokens", "output_tokens", "cost")


def _summed(new: Any) -> Values:
    return {name: spend.c[name] + new[name] for name in _AMOUNTS}


@dataclass(frozen=True)
class Spending:
    """Records what models cost, and enforces the caps."""

    store: Store
    clock: Clock
    outbox: Outbox
    caps: Caps
    zone: ZoneInfo
    """Where days and months turn."""

    @property
    def today(self) -> date:
        return self.clock().astimezone(self.zone).date()

    async def check(self, person: Person) -> bool:
        """Raise at a cap. Return whether one is near."""
        near = False
        for key, limit, _ in self._caps():
            used = await self.store.value(self._total(person, key))
            if used >= limit:
                raise Failure(_SPENT.format(cap=_CAPS[key], limit=limit, key=key))
            near = near or used >= limit * _WARN_AT
        return near

    async def enter(self, tx: Transaction, person: Person, usage: Usage) -> None:
        amounts = {name: getattr(usage, name) or 0 for name in _AMOUNTS}
        where = {"day": self.today.isoformat(), "person_id": person.id, "model": usage.model}
        tx.queue_merged(spend, tuple(where), _summed, name=person.name, **where, **amounts)
        for key, limit, since in self._caps():
            share = (await tx.rows(self._total(person, key)))[0][0] / limit if limit else 1
            if share >= _WARN_AT:
                text = _NEARLY.format(share=share, cap=_CAPS[key], limit=limit, key=key)
                warning, place = Notice(text=text[person.language]), Place.direct(person.id)
                once = Topic.CAP_WARNING.key(key, since, limit, person.id)
                await self.outbox.put_new(tx, [OutboxEntry(once, person.id, place, warning)])

    async def rows(self, since: date) -> Sequence[Record]:
        recent = select(spend).where(spend.c.day >= since.isoformat()).order_by(spend.c.day)
        return await self.store.rows(recent.limit(200_000))

    def _caps(self) -> Iterator[tuple[str, float, date]]:
        for key, limit in self.caps:
            if limit is not None:
                yield key, limit, self._since(key)

    def _since(self, key: str) -> date:
        return self.today if key.endswith("day") else self.today.replace(day=1)

    def _total(self, person: Person, key: str) -> Executable:
        total = select(func.coalesce(func.sum(spend.c.cost), 0.0))
        total = total.where(spend.c.day >= self._since(key).isoformat())
        return total.where(spend.c.person_id == person.id) if key.startswith("person") else total
