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
from bot.models.catalog import ModelCatalog, NamedModel
from bot.models.spending import Spending
from integrations.clock import Clock
from integrations.failures import Failure
from integrations.llm.messages import SystemMessage, UserMessage
from integrations.llm.model import (
    Completion,
    ContextOverflow,
    ModelFailure,
    ModelRequest,
    Outage,
    Transient,
)
from integrations.slots import retake_slot
from integrations.store.database import Store
from integrations.wording import Text
from tools.context import Person

log = logging.getLogger(__name__)

Purpose = Literal["tools", "quick", "long", "budget"]
Build = Callable[[NamedModel, int], ModelRequest]
"""Makes the request for a model, within so many tokens."""

_FIRST_COOLDOWN, MAX_COOLDOWN = timedelta(seconds=30), timedelta(minutes=10)
MIN_TOKENS = 500
_MAX_RETRIES = 2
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
    """Guess whether a message needs no tool. The quick model has them, in case it does."""
    return len(text) <= _SHORT and not _WORK.search(text)


@dataclass(frozen=True)
class _Cooldown:
    until: datetime
    length: timedelta


class Router:
    """Sends a request to the first model that can answer it."""

    def __init__(
        self,
        store: Store,
        catalog: ModelCatalog,
        routing: Routing,
        spending: Spending,
        clock: Clock,
    ) -> None:
        self.models = catalog.models
        self._store = store
        self._spending = spending
        self._routing = routing
        self._clock = clock
        self._cooldowns: dict[str, _Cooldown] = {}

    @property
    def usual(self) -> NamedModel:
        return next(iter(self.models.values()))

    def is_cooling_down(self, name: str) -> bool:
        return name in self._cooldowns and self._cooldowns[name].until > self._clock()

    async def complete(
        self, person: Person, purpose: Purpose, preferred: Sequence[str | None], build: Build
    ) -> tuple[Completion, str]:
        """Return the answer and its vendor. The caller records its `usage` as spending."""
        await retake_slot()
        nearly_spent = await self._spending.check(person)
        chain = self._chain(
            "budget" if nearly_spent and self._routing.budget else purpose, preferred
        )
        failure: ModelFailure | None = None
        tried: list[NamedModel] = []
        while chain:
            tried.append(named := chain.pop(0))
            try:
                return await self._ask(named, build, last=not self._larger(chain, named, tried))
            except ContextOverflow as error:
                chain, failure = self._larger(chain, named, tried), error
            except ModelFailure as error:
                metrics.MODEL_CALLS.labels(named.name, "failed").inc()
                failure = error
                if isinstance(error, Outage):
                    self._cool_down(named.name)
        assert failure
        raise failure

    async def complete_once(self, person: Person, instructions: str, text: str) -> str:
        """One answer with no tools and no history, such as a translation or a summary."""
        request = ModelRequest([SystemMessage(instructions), UserMessage.of(text)])
        answer, _ = await self.complete(person, "quick", (), lambda *_: request)
        async with self._store.write() as tx:
            await self._spending.enter(tx, person, answer.usage)
        if answer.cut_off:
            raise Failure(_CUT_OFF)
        return answer.message.text

    def _chain(self, purpose: Purpose, preferred: Sequence[str | None]) -> list[NamedModel]:
        """The models to try, with those cooling down last. Without `[routing]`, it has all."""
        routing, models = self._routing, self.models
        special = [] if purpose == "tools" else getattr(routing, purpose)
        names = [*preferred, *special, self.usual.name, *(routing.tools or models)]
        known = [name for name in dict.fromkeys(names) if name and name in models]
        return [models[name] for name in sorted(known, key=self.is_cooling_down)]

    def _larger(
        self, chain: list[NamedModel], full: NamedModel, tried: list[NamedModel]
    ) -> list[NamedModel]:
        """The models worth trying with a request that overflowed one's context."""
        long = [self.models[n] for n in self._routing.long if n in self.models]
        larger = [each for each in chain if each.entry.context >= full.entry.context]
        return list({each.name: each for each in (*long, *larger) if each not in tried}.values())

    async def _ask(self, named: NamedModel, build: Build, *, last: bool) -> tuple[Completion, str]:
        tokens, started, retries = named.entry.context, time.monotonic(), 0
        request = build(named, tokens)
        while True:
            try:
                answer = await named.model.complete(request)
                break
            except Transient:
                if len(self.models) > 1 or (retries := retries + 1) > _MAX_RETRIES:
                    raise
                request = build(named, tokens)
            except ContextOverflow:
                # It holds less than we were told. Halve until something goes, or nothing can.
                refused = request.messages
                while (
                    last and request.messages == refused and (tokens := tokens // 2) >= MIN_TOKENS
                ):
                    request = build(named, tokens)
                if request.messages == refused:
                    raise
        self._cooldowns.pop(named.name, None)
        price, ms = named.entry.price, round((time.monotonic() - started) * 1000)
        cost = price.of(answer.usage) if price else answer.usage.cost
        usage = replace(answer.usage, model=named.name, ms=ms, cost=cost)
        metrics.MODEL_CALLS.labels(named.name, "answered").inc()
        metrics.TOKENS.labels(named.name, "input").inc(usage.input_tokens)
        metrics.TOKENS.labels(named.name, "output").inc(usage.output_tokens)
        return replace(answer, usage=usage), named.model.vendor

    def _cool_down(self, name: str) -> None:
        if len(self.models) > 1 and not self.is_cooling_down(name):
            before = self._cooldowns.get(name)
            length = min(before.length * 2, MAX_COOLDOWN) if before else _FIRST_COOLDOWN
            self._cooldowns[name] = _Cooldown(self._clock() + length, length)
            log.warning("The model %s rests for %d seconds.", name, length.total_seconds())
