"""Which tools a model is offered, and the tools by which it changes that."""

from collections.abc import Collection, Mapping, Sequence
from functools import cache
from importlib.util import find_spec
from typing import Annotated, Literal, get_args

from bot.approvals.gate import tool_schema
from bot.config.settings import Settings
from integrations.json_data import Json
from tools import Context, Effect, tool
from tools.context import Person
from tools.registry import Needs, Only, Tool

MORE, HAND_OFF, HAND_BACK = "more_tools", "hand_off", "hand_back"
OWN_TOOLS = frozenset({MORE, HAND_OFF, HAND_BACK})
"""Those by which the model steers its own turn. They are allowed everywhere."""
MAX_TOOLS = 50
"""Past this, plug-ins' and MCP servers' tools are loaded on demand."""
_SMALL_CORE = (
    "calculate",
    "get_exchange_rate",
    "get_weather",
    "send_email",
    "search_email",
    "create_event",
    "list_events",
    "set_reminder",
    "list_reminders",
    "cancel_reminder",
)


class Toolset:
    """Every tool that can be called, and the choice of those that a model is shown."""

    def __init__(self, tools: Mapping[str, Tool], settings: Settings) -> None:
        tools = {name: each for name, each in tools.items() if name not in OWN_TOOLS}
        self._set_up = _set_up(settings)
        self._schema = cache(self._usable_schema)
        self.offered = {name: t for name, t in tools.items() if t.needs in (None, *self._set_up)}
        self._specialists = settings.config.specialists
        self.tools = {**tools, MORE: _more_tools(self.offered)}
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

    def available_to(self, person: Person, *, files: bool) -> frozenset[Needs]:
        """What is set up for everyone, and what this person and place have besides."""
        here: dict[Needs, bool] = {
            "chat": person.platform in ("slack", "discord"),
            "files": files,
            "tables": files or "databases" in self._set_up,
            "charts": "charts" in self._set_up and (files or "databases" in self._set_up),
            "linked_calendar": "calendar" in person.linked,
            "video": person.linked.get("calendar") in ("google", "microsoft"),
        }
        return frozenset(need for need in self._set_up if here.get(need, True))

    def schemas(
        self,
        allowed: Collection[str],
        asked_for: Sequence[str],
        available: frozenset[Needs],
        *,
        small: bool = False,
        specialist: bool = False,
    ) -> list[Json]:
        """The order is fixed, and what was asked for comes last, so that a cache stays good."""
        usable = (name for name, t in self.offered.items() if t.needs in (None, *available))
        names = [name for name in usable if name in allowed]
        handing = [HAND_BACK if specialist else HAND_OFF] if self._specialists else []
        if len(names) <= (len(_SMALL_CORE) if small else MAX_TOOLS):
            names += handing
        else:
            core = _SMALL_CORE if small else filter(self._is_built_in, names)
            more = [n for c in asked_for for n in names if self.tools[n].category == c]
            names = [*(name for name in core if name in names), MORE, *handing, *more]
        return [self._schema(name, available) for name in dict.fromkeys(names)]

    def _usable_schema(self, name: str, available: frozenset[Needs]) -> Json:
        each = self.tools[name]
        schema, conditions = (
            tool_schema(each),
            {p: each.annotation_on(p, Only) for p in each.parameters},
        )
        idle = {p for p, only in conditions.items() if only and only.needs not in available}
        shown = {
            p: shape for p, shape in schema["parameters"]["properties"].items() if p not in idle
        }
        return schema | {"parameters": schema["parameters"] | {"properties": shown}}

    def _is_built_in(self, name: str) -> bool:
        each = self.tools[name]
        return each.function.__module__.startswith("tools.") and type(each) is Tool


def _set_up(settings: Settings) -> frozenset[Needs]:
    """What the install has, or may have for some people and places."""
    lacking: dict[Needs, bool] = {
        "finnhub": not settings.finnhub_key,
        "databases": not settings.config.databases,
        "charts": find_spec("matplotlib") is None,
        "team_calendar": not settings.team_calendar,
    }
    return frozenset(need for need in get_args(Needs) if not lacking.get(need))


def _more_tools(tools: Mapping[str, Tool]) -> Tool:
    async def more_tools(ctx: Context, category: str) -> Json:
        """Load a category's tools, if those on offer don't fit."""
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
