"""One step's calls: side by side where they can be, and in order where a tool says `after`."""

import asyncio
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from types import TracebackType
from typing import Self

from bot.approvals.gate import Batch, Draft, Gate
from bot.chat.audience import Audience
from bot.toolbox.executor import Toolbox, skipped
from bot.toolbox.outcome import Outcome, State
from integrations.llm.messages import ToolCall
from tools import Effect
from tools.registry import Tool


def dependencies_of(calls: Sequence[ToolCall], tools: Mapping[str, Tool]) -> list[list[int]]:
    """For each call, the positions of those that must succeed before it."""
    afters = [tools[call.name].after if call.name in tools else () for call in calls]
    return [[at for at, other in enumerate(calls) if other.name in after] for after in afters]


class CallPlan:
    """Takes one step's calls to the gate, in the order that they depend on each other."""

    def __init__(self, gate: Gate, toolbox: Toolbox, batch: Batch, readers: Audience) -> None:
        self.batch = batch
        """A call whose result the readers may not see moves it to direct messages."""
        self._readers = readers
        self._gate = gate
        self._tools = toolbox.tools
        self._usual_ms = toolbox.usual_ms
        self._early: dict[tuple[str, str], asyncio.Task[Outcome | Draft]] = {}
        self._later: list[asyncio.Task[Outcome | Draft]] = []

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(
        self, kind: object, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if unfinished := [t for t in (*self._early.values(), *self._later) if t.cancel()]:
            await asyncio.wait(unfinished)
        for task in (*self._early.values(), *self._later):
            if not task.cancelled():
                task.exception()  # or asyncio would report it as lost

    def start(self, position: int, call: ToolCall) -> None:
        """Begin a read while the model is still writing. If another model takes over and makes the
        same call, it gets this result."""
        tool = self._tools.get(call.name)
        batch = self._gate.placed(self.batch, self._readers, [call.name])
        ready = tool and tool.effect is Effect.READ and not (tool.after or tool.private_if)
        if ready and _key(call) not in self._early:
            self._early[_key(call)] = asyncio.create_task(self._gate.screen(batch, position, call))

    async def finish(self, calls: Sequence[ToolCall]) -> list[Outcome | Draft]:
        """Check each call and run the reads. Nothing changes yet."""
        placed = await self._gate.placed_for(self.batch, self._readers, calls)
        writes = (call for call in calls if self._gate.shows_a_card(call.name))
        self.batch = replace(placed, changing=[call.arguments.get("id") for call in writes])
        dependencies = dependencies_of(calls, self._tools)
        self._later = [
            (not call.defect and self._early.get(_key(call)))
            or asyncio.create_task(self._screen(position, call, dependencies[position]))
            for position, call in enumerate(calls)
        ]
        screened = await asyncio.gather(*self._later)
        drafts = {at: calls[at] for at, each in enumerate(screened) if isinstance(each, Draft)}
        changing = [call.arguments.get("id") for call in drafts.values()]
        if any(each and each not in changing for each in self.batch.changing):
            # The other calls' cards may say that a call which was refused changes something.
            self.batch = replace(self.batch, changing=changing)
            for at, call in drafts.items():
                screened[at] = await self._screen(at, call, dependencies[at])
        return screened

    def seconds_for(self, calls: Sequence[ToolCall]) -> float:
        """How long the calls should take: their longest chain, by their usual times."""
        dependencies, usual = dependencies_of(calls, self._tools), self._usual_ms

        @cache
        def until_done(at: int) -> float:
            return usual.get(calls[at].name, 0) + max(map(until_done, dependencies[at]), default=0)

        return max(map(until_done, range(len(calls))), default=0) / 1000

    async def _screen(
        self, position: int, call: ToolCall, dependencies: list[int]
    ) -> Outcome | Draft:
        held = []
        for at in dependencies:
            before = await self._later[at]
            if isinstance(before, Draft):
                held.append(at)
            elif before.status is not State.DONE:
                return skipped(call.name, call.arguments, before.tool, self.batch.person)
        return await self._gate.screen(self.batch, position, call, held)


def _key(call: ToolCall) -> tuple[str, str]:
    return call.name, json.dumps(call.arguments, sort_keys=True)
