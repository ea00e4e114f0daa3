"""A case with its right answer worked out, by running its own calls in a sandbox."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from difflib import get_close_matches

from bot.agent.toolset import Toolset
from bot.config.settings import Settings
from bot.evaluation.cases import Call, Case, CaseFile
from bot.evaluation.patterns import example
from bot.evaluation.sandbox import ACCEPTED, Sandbox, SandboxTemplate, settings_within
from bot.evaluation.unrun_tools import confined, declared
from bot.toolbox.outcome import Outcome
from integrations.failures import BadInput
from integrations.json_data import Json
from tools import Effect
from tools.registry import Tool


@dataclass(frozen=True)
class Wanted:
    """An expected call, and what it gave when it was run."""

    arguments: Json
    """As the case has them, with ids for names."""
    outcome: Outcome
    """Its arguments are in the tool's own clean form."""


@dataclass(frozen=True)
class Question:
    """A case that is ready to be put to a model."""

    case: Case
    template: SandboxTemplate
    toolset: Toolset
    first: Sequence[Wanted]
    calls: Sequence[Wanted]
    changes: Sequence[Json]


@asynccontextmanager
async def prepared(
    sources: Sequence[CaseFile], operators: Settings, tools: Mapping[str, Tool]
) -> AsyncIterator[list[Question]]:
    """Work out each case's answer, and refuse one that has none before any model is paid."""
    settings = settings_within(operators)
    questions = []
    async with AsyncExitStack() as stack:
        for source in sources:
            where = f"The world of {source.name}"
            try:
                template = await stack.enter_async_context(
                    SandboxTemplate.of(source.world, settings)
                )
                usual = template.toolset(confined(tools))
                async with template.sandbox(usual.tools) as untouched:
                    for case in source.cases:
                        where = f"Case “{case.id}” of {source.name}"
                        if case.tools is None:
                            questions.append(await _question(case, template, usual, untouched))
                        else:
                            own = template.toolset(declared(case.tools))
                            questions.append(await _question(case, template, own))
            except BadInput as error:
                raise BadInput(f"{where} can't be used. {error}") from error
        yield questions


async def _question(
    case: Case, template: SandboxTemplate, toolset: Toolset, untouched: Sandbox | None = None
) -> Question:
    """Run a case's own calls. Those that only read share `untouched`, since opening is slow."""
    calls, leading = [*case.first, *case.calls], len(case.first)
    for number, call in enumerate(calls):
        _check(call, toolset, leads=number < leading)
    reads = all(toolset.tools[call.tool].effect is Effect.READ for call in calls)
    wanted: list[Wanted] = []
    changes: Sequence[Json] = ()
    if reads and untouched and not case.linked:
        wanted = await _run(case, calls, untouched)
    elif calls:
        async with template.sandbox(toolset.tools, linked=case.linked) as box:
            wanted, changes = await _run(case, calls, box), await box.changes()
    return Question(case, template, toolset, wanted[:leading], wanted[leading:], changes)


async def _run(case: Case, calls: Sequence[Call], box: Sandbox) -> list[Wanted]:
    wanted, box = [], box.in_language_of(case)
    for number, call in enumerate(calls):
        arguments = box.template.with_ids(call.arguments)
        outcome = await box.call(f"{case.id}/{number}", call.tool, example(arguments))
        if outcome.status not in ACCEPTED:
            raise BadInput(f"Its own call of {call.tool} fails: {outcome.error}")
        wanted.append(Wanted(arguments, outcome))
    return wanted


def _check(call: Call, toolset: Toolset, *, leads: bool) -> None:
    if call.tool not in toolset.offered:
        near = get_close_matches(call.tool, toolset.offered, 1)
        hint = f"Did you mean {near[0]}?" if near else "Declare it under the case's `tools`."
        raise BadInput(f"The sandbox has no tool called “{call.tool}”. {hint}")
    tool = toolset.tools[call.tool]
    if leads and tool.effect is not Effect.READ:
        raise BadInput(f"{call.tool} changes something, so it belongs in `calls`, not `first`.")
    if unknown := [name for name in call.arguments if name not in tool.parameters]:
        names = ", ".join(tool.parameters) or "none"
        raise BadInput(f"{call.tool} has no parameter “{unknown[0]}”. It has: {names}.")
