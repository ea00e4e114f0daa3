"""Which tools a model is offered, and the tools by which it changes that."""

from collections.abc import Collection, Mapping, Sequence
from importlib.util import find_spec
from typing import Annotated, Literal

from bot.approvals.gate import tool_schema
from bot.config.settings import Settings
from bot.models import small_model
from integrations.json_data import Json
from tools import Context, Effect, tool
from tools.registry import Tool

MORE, HAND_OFF, HAND_BACK = "more_tools", "hand_off", "hand_back"
OWN_TOOLS = frozenset({MORE, HAND_OFF, HAND_BACK})
"""Those by which the model steers its own turn. They are allowed everywhere."""
MAX_TOOLS = 40
_CORE_CATEGORIES = ("math", "calendar", "mail", "reminders", "lookup")


class Toolset:
    """Every tool that can be called, and the choice of those that a model is shown."""

    def __init__(self, tools: Mapping[str, Tool], settings: Settings) -> None:
        tools = {name: each for name, each in tools.items() if name not in OWN_TOOLS}
        self._offered = _set_up(tools, settings)
        self._specialists = settings.config.specialists
        self.everything = frozenset(self._offered)
        self.tools = {**tools, MORE: _more_tools(self._offered)}
        """All that can be called. One that isn't set up says what it lacks."""
        if self._specialists:
            roles = {name: each.description for name, each in self._specialists.items()}
            self.tools |= {HAND_OFF: _hand_off(roles), HAND_BACK: hand_back}

    def chosen(self, *lists: Sequence[str] | None) -> frozenset[str]:
        """The tools that every list names, by name or category. None narrows nothing."""
        names = frozenset(self.tools) - OWN_TOOLS
        for wanted in (set(each) for each in lists if each is not None):
            names = frozenset(n for n in names if {n, self.tools[n].category} & wanted)
        return names | OWN_TOOLS

    def schemas(
        self,
        allowed: Collection[str],
        asked_for: Sequence[str],
        *,
        small: bool,
        specialist: bool = False,
    ) -> list[Json]:
        """The order is fixed, and what was asked for comes last, so that a cache stays good."""
        names = [name for name in self._offered if name in allowed]
        handing = [HAND_BACK if specialist else HAND_OFF] if self._specialists else []
        if len(names) <= (len(small_model.TOOLS) if small else MAX_TOOLS):
            names += handing
        else:
            core = small_model.TOOLS if small else filter(self._is_core, names)
            more = [n for c in asked_for for n in names if self.tools[n].category == c]
            names = [*(name for name in core if name in names), MORE, *handing, *more]
        tools = [self.tools[name] for name in dict.fromkeys(names)]
        if not small:
            return [tool_schema(each) for each in tools]
        # Loading a category also brings the rest of its core tools' parameters.
        return [
            small_model.tool_schema(each, brief=MORE in names and each.category not in asked_for)
            for each in tools
        ]

    def _is_core(self, name: str) -> bool:
        each = self.tools[name]
        built_in = each.function.__module__.startswith("tools.") and type(each) is Tool
        return built_in and each.category in _CORE_CATEGORIES


def _set_up(tools: Mapping[str, Tool], settings: Settings) -> dict[str, Tool]:
    there = {
        None: True,
        "model": True,
        "finnhub": bool(settings.finnhub_key),
        "databases": bool(settings.config.databases),
        "charts": find_spec("matplotlib") is not None,
    }
    return {name: each for name, each in tools.items() if there.get(each.needs)}


def _more_tools(tools: Mapping[str, Tool]) -> Tool:
    async def more_tools(ctx: Context, category: str) -> Json:
        """Load a category's tools and options, if those on offer don't fit."""
        return {"loaded": category, "next": "Call the tool that fits."}

    categories = sorted({each.category for each in tools.values()}) or ["none"]
    more_tools.__annotations__["category"] = Literal[*categories]
    return tool(category="agent", effect=Effect.READ, public=True)(more_tools)


def _hand_off(roles: Mapping[str, str]) -> Tool:
    async def hand_off(ctx: Context, to: str) -> Json:
        """Hand the conversation to a specialist, who sees all of it."""
        return {"now_speaking": to}

    described = "; ".join(f"{name}: {role}" for name, role in roles.items())
    hand_off.__annotations__["to"] = Annotated[Literal[*roles], described]
    return tool(category="agent", effect=Effect.READ, public=True)(hand_off)


@tool(category="agent", effect=Effect.READ, public=True)
async def hand_back(ctx: Context) -> Json:
    """Return the conversation to the main assistant, for what is outside your speciality."""
    return {"now_speaking": "the main assistant"}
