"""Puts each question to a model, through the real agent."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from bot.agent.turns import TurnState
from bot.evaluation.questions import Question
from bot.evaluation.scoring import Marks, mark
from bot.evaluation.unrun_tools import NOT_RUN, is_held
from bot.models.catalog import ModelCatalog, NamedModel
from bot.toolbox.outcome import Outcome
from integrations.failures import Failure
from integrations.json_data import Json
from integrations.llm.calling import ToolCaller
from integrations.llm.entry import CallingMode
from integrations.llm.messages import ToolResult
from integrations.llm.model import Completion, Model, ModelFailure, ModelRequest, Usage

COUNTS = ("model_calls", "input_tokens", "cached_tokens", "output_tokens")
_MAX_FAILURES_IN_A_ROW = 3


@dataclass(frozen=True)
class Result:
    """How a model did on one case."""

    question: Question
    marks: Marks
    calls: Sequence[Outcome]
    changes: Sequence[Json]
    reply: str
    error: str
    """Why the turn ended without an answer."""
    unanswered: bool
    """The model's service failed, which says nothing about the model."""
    seconds: float
    usage: Counter[str]
    cost: float | None

    @property
    def passed(self) -> bool:
        return self.marks.full and not self.error


@dataclass(frozen=True)
class Run:
    """One model's results on all cases."""

    model: str
    asked_mode: str
    mode: str
    """The calling mode that was used. It differs from `asked_mode` if the model refused that."""
    results: Sequence[Result]
    left: int
    """The cases that weren't tried, because the model's service kept failing."""


class _Watched:
    """Counts what a model uses, and ends a turn in which nothing real is left to answer from."""

    def __init__(self, model: Model, question: Question) -> None:
        tools = question.toolset.tools
        wanted = (*question.first, *question.calls)
        self._held = max(1, sum(is_held(tools[each.outcome.tool]) for each in wanted))
        self._others = any(not is_held(tools[each.outcome.tool]) for each in wanted)
        self._model, self._steps = model, question.case.steps
        self.vendor = model.vendor
        self.usages: list[Usage] = []
        self.ended = self.failed = False

    async def complete(self, ask: ModelRequest) -> Completion:
        held = sum(NOT_RUN in each.text for each in ask.messages if isinstance(each, ToolResult))
        if len(self.usages) == self._steps or (held >= self._held and not self._others):
            self.ended = True
            raise Failure("The evaluation ends this turn.")
        try:
            completion = await self._model.complete(ask)
        except ModelFailure:
            self.failed = True
            raise
        self.failed = False
        self.usages.append(completion.usage)
        return completion


async def run(
    named: NamedModel,
    mode: CallingMode,
    questions: Sequence[Question],
    on_result: Callable[[Result], None],
) -> Run:
    calling = named.model
    assert isinstance(calling, ToolCaller)
    calling.mode = mode
    results: list[Result] = []
    for question in questions:
        results.append(await attempt(named, question))
        on_result(results[-1])
        if sum(r.unanswered for r in results[-_MAX_FAILURES_IN_A_ROW:]) == _MAX_FAILURES_IN_A_ROW:
            break
    return Run(named.name, mode, calling.mode, results, len(questions) - len(results))


async def attempt(named: NamedModel, question: Question) -> Result:
    model = _Watched(named.model, question)
    catalog = ModelCatalog({named.name: replace(named, model=model)})
    async with question.template.sandbox(
        question.toolset.tools, catalog, question.case.linked
    ) as box:
        started = time.monotonic()
        turn = await box.ask(question.case)
        seconds, changes = time.monotonic() - started, await box.changes()
        steps = turn.steps[1:] if turn else []
        made = [outcome for step in steps for outcome in step.outcomes]
        calls = [await box.with_result(f"again/{at}", each) for at, each in enumerate(made)]
    reply = "\n".join(s.message.text for s in steps if s.usage and s.message.text)
    error = ""
    if turn and turn.state is TurnState.FAILED:
        error = "" if model.ended else steps[-1].message.text
    elif not turn or turn.state is not TurnState.DONE:
        error = " ".join(box.office.notices) or "The turn didn't end."
    used, price = sum(model.usages, Usage()), named.entry.price
    usage = Counter({name: getattr(used, name) for name in COUNTS})
    cost = price.of(used) if price else used.cost
    marks = mark(question, calls, changes, reply)
    return Result(question, marks, calls, changes, reply, error, model.failed, seconds, usage, cost)
