"""Chooses a model by rule, and goes down the chain when one fails."""

import logging
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Literal

from bot.config.toml_file import Routing
from bot.diagnostics import metrics
from bot.models.catalog import Brain, Named
from bot.models.spending import Ledger
from integrations.clock import Clock
from integrations.failures import Failure
from integrations.llm.model import Completion, ContextOverflow, ModelFailure, ModelRequest, Outage
from integrations.slots import retake_slot
from integrations.wording import Text
from tools.context import Person

log = logging.getLogger(__name__)

Task = Literal["tools", "quick", "long", "budget"]
Build = Callable[[Named, int], ModelRequest]
"""Makes the request for a model, within so many tokens."""

_FIRST_REST, MAX_REST = timedelta(seconds=30), timedelta(minutes=10)
MIN_TOKENS = 500
_SHORT = 80
_WORK = re.compile(
    r"[\d@/]|mail|send|repl|forward|remind|remember|forget|meet|book|schedul|calendar|agenda|event"
    r"|free|cancel|delete|weather|rate|price|stock|search|find|look|translat|file|document|chart"
    r"|quer|database|today|tomorrow|메일|보내|답장|알림|알려|기억|회의|미팅|일정|예약|취소|삭제|날씨"
    r"|환율|주가|검색|찾|번역|파일|문서|차트|오늘|내일",
    re.I,
)
_CUT_OFF = Text(
    "That is more than the model can write at once. Try it in parts.",
    "모델이 한 번에 쓸 수 있는 분량을 넘었습니다. 나누어 요청해 주세요.",
)


def is_small_talk(text: str) -> bool:
    """A wrong guess costs little: the quick model has the tools too."""
    return len(text) <= _SHORT and not _WORK.search(text)


@dataclass(frozen=True)
class _Rest:
    until: datetime
    length: timedelta


class Router:
    def __init__(self, brain: Brain, routing: Routing, ledger: Ledger, clock: Clock) -> None:
        self.brain = brain
        self.ledger = ledger
        self._routing = routing
        self._clock = clock
        self._rests: dict[str, _Rest] = {}

    @property
    def usual(self) -> Named:
        return next(iter(self.brain.models.values()))

    def is_resting(self, name: str) -> bool:
        return name in self._rests and self._rests[name].until > self._clock()

    async def complete(
        self, person: Person, task: Task, preferred: Sequence[str | None], build: Build
    ) -> tuple[Completion, str]:
        """Return the answer and its vendor. The caller enters its `usage` in the ledger."""
        await retake_slot()
        nearly_spent = await self.ledger.check(person)
        chain = self._chain("budget" if nearly_spent and self._routing.budget else task, preferred)
        failure: ModelFailure | None = None
        tried: list[Named] = []
        while chain:
            tried.append(named := chain.pop(0))
            try:
                return await self._ask(named, build, last=not self._others(chain, named, tried))
            except ContextOverflow as error:
                chain, failure = self._others(chain, named, tried), error
            except ModelFailure as error:
                metrics.MODEL_CALLS.labels(named.name, "failed").inc()
                failure = error
                if isinstance(error, Outage):
                    self._rest(named.name)
        assert failure
        raise failure

    async def complete_once(self, person: Person, instructions: str, text: str) -> str:
        """One answer with no tools and no history, such as a translation or a summary."""
        request = ModelRequest(
            [{"role": "system", "content": instructions}, {"role": "user", "content": text}]
        )
        answer, _ = await self.complete(person, "quick", (), lambda *_: request)
        async with self.ledger.store.write() as tx:
            await self.ledger.enter(tx, person, answer.usage)
        if answer.cut_off:
            raise Failure(_CUT_OFF)
        return answer.text

    def _chain(self, task: Task, preferred: Sequence[str | None]) -> list[Named]:
        """Without `[routing]`, every model is in it. Those that are resting go to the end."""
        routing, models = self._routing, self.brain.models
        names = [*preferred, *getattr(routing, task) * (task != "tools"), self.usual.name]
        names += routing.tools or models
        known = [name for name in dict.fromkeys(names) if name and name in models]
        return [models[name] for name in sorted(known, key=self.is_resting)]

    def _others(self, chain: list[Named], full: Named, tried: list[Named]) -> list[Named]:
        """Those worth trying with what was too much for a model."""
        long = [self.brain.models[n] for n in self._routing.long if n in self.brain.models]
        larger = [each for each in chain if each.entry.context >= full.entry.context]
        return list({each.name: each for each in (*long, *larger) if each not in tried}.values())

    async def _ask(self, named: Named, build: Build, *, last: bool) -> tuple[Completion, str]:
        tokens, started = named.entry.context, time.monotonic()
        request = build(named, tokens)
        while True:
            try:
                answer = await named.model.complete(request)
                break
            except ContextOverflow:
                # It holds less than we were told. Halve until something goes, or nothing can.
                refused = request.messages
                while (
                    last and request.messages == refused and (tokens := tokens // 2) >= MIN_TOKENS
                ):
                    request = build(named, tokens)
                if request.messages == refused:
                    raise
        self._rests.pop(named.name, None)
        usage, price = answer.usage, named.entry.price
        usage = usage | {"model": named.name, "ms": round((time.monotonic() - started) * 1000)}
        usage["cost"] = price.of(usage) if price else usage["cost"]
        metrics.MODEL_CALLS.labels(named.name, "answered").inc()
        for direction in ("input", "output"):
            metrics.TOKENS.labels(named.name, direction).inc(usage[f"{direction}_tokens"])
        return replace(answer, usage=usage), named.model.vendor

    def _rest(self, name: str) -> None:
        if len(self.brain.models) > 1 and not self.is_resting(name):
            before = self._rests.get(name)
            length = min(before.length * 2, MAX_REST) if before else _FIRST_REST
            self._rests[name] = _Rest(self._clock() + length, length)
            log.warning("The model %s rests for %d seconds.", name, length.total_seconds())
