"""Tools that would reach outside the sandbox. A call to one is checked and scored, never run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, wraps

from bot.agent.toolset import OWN_TOOLS
from bot.evaluation.cases import Declared
from integrations.failures import BadInput
from integrations.json_data import Json
from integrations.wording import Text
from tools import Context, Effect
from tools.builtin import BUILTIN
from tools.registry import BAD_ARGUMENTS, Tool

NOT_RUN = "This is an evaluation, so the call was recorded and has no result. Don't repeat it."

# Named one by one, so that a new kind of tool is held until someone has thought about it.
_CONTAINED = ("math", "calendar", "mail", "reminders", "memory", "documents", "data", "chat")
_NEEDS_AN_EXTRA = "make_chart"  # held, so that a score doesn't depend on what is installed


def is_held(tool: Tool) -> bool:
    """Whether a call to it is only recorded."""
    built_in = BUILTIN.get(tool.name) is tool
    runs = built_in and tool.category in _CONTAINED and tool.name != _NEEDS_AN_EXTRA
    return not (runs or tool.name in OWN_TOOLS)


def confined(tools: Mapping[str, Tool]) -> dict[str, Tool]:
    """Replace each held tool with one that has the same schema and does nothing."""
    return {name: _held(tool) if is_held(tool) else tool for name, tool in tools.items()}


def _held(tool: Tool) -> Tool:
    @wraps(tool.function)
    async def not_run(*_: object, **__: object) -> Json:
        return await _not_run()

    return Tool(not_run, tool.category, tool.effect, tool.title, examples=tool.examples)


async def _not_run(ctx: Context | None = None, /, **_: object) -> Json:
    return {"not_run": NOT_RUN}


@dataclass(frozen=True, kw_only=True)
class _DeclaredTool(Tool):
    declaration: Declared

    @property
    def name(self) -> str:
        return self.declaration.name

    @cached_property
    def schema(self) -> Json:
        parameters = {"type": "object", "properties": {}} | self.declaration.parameters
        return self.declaration.model_dump() | {"parameters": parameters}

    def validate(self, ctx: Context, given: Json) -> Json:
        if unknown := [name for name in given if name not in self.parameters]:
            faults, names = f"{unknown[0]}: no such parameter", ", ".join(self.parameters) or "-"
            raise BadInput(BAD_ARGUMENTS.format(tool=self.name, faults=faults, names=names))
        return given


def declared(tools: Sequence[Declared]) -> dict[str, Tool]:
    return {
        each.name: _DeclaredTool(
            _not_run, "declared", Effect.READ, Text(each.name, each.name), declaration=each
        )
        for each in tools
    }
