"""Defines tools. Each is one typed function, from which its schema, checks and card derive."""

import inspect
import json
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from types import ModuleType
from typing import (
    Annotated,
    Any,
    Literal,
    TypedDict,
    TypeVar,
    Unpack,
    get_args,
    get_origin,
    get_type_hints,
)

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema, to_jsonable_python

from integrations.failures import BadInput
from integrations.json_data import Json
from integrations.wording import Language, Text
from tools.context import Context
from tools.examples.markup import Example
from tools.waits import Wait

Function = Callable[..., Awaitable[object]]
Resolver = Callable[[Context, Json], Awaitable[Json]]
Undo = Callable[[Context, Any], Awaitable[None]]
Remarks = Callable[[Context, Json], Awaitable[Mapping[Text, str]]]
Confirm = Callable[[Context, Json], Awaitable[Json | None]]
Companions = Callable[[Context, Json], Awaitable[Sequence[tuple[str, Json]]]]
Predicate = Callable[[Context, Json], bool]
Show = Callable[[Language, Json, Any], str]
Needs = Literal[
    "model",
    "finnhub",
    "databases",
    "charts",
    "files",
    "tables",
    "team_calendar",
    "linked_calendar",
    "video",
    "chat",
]
Annotation = TypeVar("Annotation")

PINNED = object()
"""Annotates a parameter that only `resolve` sets, such as a version. No model or card sees it."""
PARTICIPANTS = object()
"""Annotates addresses that are no new recipients, so that no card flags them."""
EXCLUSIVE = object()
"""Annotates an end whose date is the first day left out. People see and type the last day."""
MULTILINE = object()
"""Annotates text that cards and forms give room to."""

FOR_UNDO = "for_undo"
"""The part of a result that only `undo` needs. No model sees it. If None, there is no Undo."""

BAD_ARGUMENTS = Text(
    "The arguments don't fit {tool} ({faults}). It takes: {names}.",
    "{tool}의 인수가 올바르지 않습니다({faults}). 사용할 수 있는 인수: {names}.",
)


@dataclass(frozen=True)
class Only:
    """Annotates a parameter that the model is offered only where it can work."""

    needs: Needs


class Effect(Enum):
    """What a tool changes, which decides whether it needs approval."""

    READ = "read"
    """Changes nothing. Runs at once, beside other reads."""
    OWN = "own"
    """Changes only the asker's own bot data. Runs at once."""
    WRITE = "write"
    """Anything else. Waits for approval."""


@dataclass(frozen=True)
class Tool:
    """A function that the model may call, and its traits."""

    function: Function
    category: str
    effect: Effect
    title: Text
    title_if: Callable[[Json], Text | None] | None = None
    """Gives a better title for these arguments, if there is one."""
    private: bool = False
    """Its result or card shows stored personal data, so it runs in direct messages."""
    private_if: Callable[[Context, Json], Awaitable[bool]] | None = None
    """Whether these arguments, as the model gave them, make it `private`."""
    transient: bool = False
    """Its result is kept only until the turn ends, since its source may change or close."""
    public: bool = False
    """Its result holds nothing of the team's, so it may run where outsiders read."""
    untrusted: bool = False
    """Its result holds text from outside, in which someone may have planted instructions.
    Where that is only sometimes so, the result can say `"untrusted": True` instead."""
    sends_out: Sequence[str] = ()
    """The parameters of a read whose text goes to someone outside, such as a search engine."""
    needs: Needs | None = None
    """What must be set up for the model to be offered it: see `bot.agent.toolset`."""
    after: Sequence[str] = ()
    """Tools whose calls in the same step must succeed first."""
    repeatable: bool = False
    """Running it twice with one `ctx.key` acts once, so a crash may run it again."""
    confirm: Confirm | None = None
    """Where its outcome is unknown, asks the service. Gives the result if it did happen."""
    reread: Callable[[Context, Json], Json] | None = None
    """Rewrites the arguments before they are checked, where one changes how another is read."""
    resolve: Resolver | None = None
    """Completes and cross-checks the arguments before the card is shown."""
    reaches_others: Predicate | None = None
    """Whether these arguments make an `OWN` call one that needs approval."""
    before: Resolver | None = None
    """Gives the present values of what it will change, for the card to show beside the new."""
    remarks: Remarks | None = None
    """Gives further lines for the card, by label, such as a clash."""
    companions: Companions | None = None
    """Gives further calls to offer on the same card, which run after this one."""
    waits: Callable[[Context, Json], Wait | None] | None = None
    """What an approved call waits for before it runs. It is asked again after an edit."""
    check: Callable[[Context, Json], Awaitable[Wait]] | None = None
    """Looks at the condition of `ctx.wait`, and changes nothing. It may raise `Dropped`."""
    release: Callable[[Context, Json], Awaitable[None]] | None = None
    """Frees what a follow-up held, if it ends early. Running that twice must act once."""
    undo: Undo | None = None
    """Reverses it, given its result. Running that twice must act once."""
    examples: Sequence[str] = ()
    """Requests for it, which guide a small model: see `tools.examples.markup`."""
    show: Show | None = None
    """Puts its arguments and result into words for a person, as plain text."""

    @property
    def name(self) -> str:
        return self.function.__name__

    @cached_property
    def schema(self) -> Json:
        whole = self._arguments.model_json_schema(schema_generator=_PlainSchema)
        shown = {k: v for k, v in whole["properties"].items() if k not in self.pinned}
        if "$ref" not in json.dumps(shown):
            whole.pop("$defs", None)
        return {
            "name": self.name,
            "description": inspect.getdoc(self.function) or "",
            "parameters": whole | {"properties": shown},
        }

    @cached_property
    def pinned(self) -> set[str]:
        return {name for name in self._hints if self.is_marked(name, PINNED)}

    @property
    def parameters(self) -> Json:
        """Each one's JSON schema, by name."""
        shapes: Json = self.schema["parameters"]["properties"]
        return shapes

    def label(self, parameter: str) -> Text | None:
        """A `Text` among a parameter's annotations is its name on cards and forms."""
        return next((n for n in get_args(self._hints.get(parameter)) if isinstance(n, Text)), None)

    def is_marked(self, parameter: str, marker: object) -> bool:
        return any(note is marker for note in _annotations(self._hints.get(parameter)))

    def annotation_on(self, parameter: str, kind: type[Annotation]) -> Annotation | None:
        """A parameter's annotation of this type."""
        return next(
            (n for n in _annotations(self._hints.get(parameter)) if isinstance(n, kind)), None
        )

    @cached_property
    def worked_examples(self) -> list[Example]:
        return list(map(Example, self.examples))

    async def prepare(self, ctx: Context, given: Json) -> Json:
        """Check arguments and pin down their meaning, so that what a card shows is what runs."""
        given = {name: value for name, value in given.items() if name not in self.pinned}
        values = self.validate(ctx, self.reread(ctx, given) if self.reread else given)
        if self.resolve:
            values = await self.resolve(ctx, values)
        return {name: value for name, value in values.items() if value is not None}

    async def run(self, ctx: Context, arguments: Json) -> Any:
        """Run with prepared arguments, as they were stored."""
        values = self.validate(ctx, arguments)
        return to_jsonable_python(await self.function(ctx, **values), inf_nan_mode="null")

    def validate(self, ctx: Context, given: Json) -> Json:
        fields = self._arguments.model_fields
        required = {field.alias for field in fields.values() if field.is_required()}
        # Models fill what they mean to leave out with null or "".
        present = {k: v for k, v in given.items() if v is not None and (v != "" or k in required)}
        for name, shape in self.parameters.items():
            # They also encode a list or an object as a string.
            nested = "$ref" in shape or shape.get("type") in ("array", "object")
            if nested and isinstance(present.get(name), str):
                with suppress(ValueError):
                    present[name] = json.loads(present[name])
        try:
            valid = self._arguments.model_validate_json(json.dumps(present), context=ctx)
        except ValidationError as error:
            faults = [f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5]]
            names = ", ".join(self.parameters) or "-"
            raise BadInput(
                BAD_ARGUMENTS.format(tool=self.name, faults="; ".join(faults), names=names)
            ) from error
        return {str(field.alias): getattr(valid, name) for name, field in fields.items()}

    @cached_property
    def _hints(self) -> dict[str, Any]:
        return get_type_hints(self.function, include_extras=True)

    @cached_property
    def _arguments(self) -> type[BaseModel]:
        _, *parameters = inspect.signature(self.function).parameters.values()
        fields: dict[str, Any] = {}
        for parameter in parameters:
            hint = self._hints.get(parameter.name, str)
            notes = get_args(hint)[1:] if get_origin(hint) is Annotated else ()
            description = next((note for note in reversed(notes) if isinstance(note, str)), None)
            default = ... if parameter.default is parameter.empty else parameter.default
            # The alias lets a parameter share a name with a BaseModel attribute (`json`, `copy`).
            field = Field(default, alias=parameter.name, description=description)
            fields[f"argument_{parameter.name}"] = (hint, field)
        config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
        return create_model(self.name, __config__=config, **fields)


def _annotations(hint: object) -> Iterator[object]:
    """A hint's annotations, however deep in it they are."""
    yield hint
    for part in get_args(hint):
        yield from _annotations(part)


class _PlainSchema(GenerateJsonSchema):
    """No titles and no nulls: they cost tokens on every request, and some vendors refuse them."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        if schema.get("default") is None:
            return self.generate_inner(schema["schema"])
        return super().default_schema(schema)

    def generate_inner(self, schema: Any) -> JsonSchemaValue:
        shape = super().generate_inner(schema)
        if schema.get("type") in ("enum", "definition-ref") and "$ref" in shape:
            with suppress(KeyError):  # a type that holds itself isn't defined yet
                whole = self.get_schema_from_definitions(shape["$ref"]) or {}
                if "enum" in whole:  # in place, so that a form can offer its choices
                    return {key: whole[key] for key in ("enum", "type") if key in whole}
        return shape

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        whole = super().model_schema(schema)
        return {k: v for k, v in whole.items() if k not in ("title", "additionalProperties")}

    def sort(self, value: JsonSchemaValue, parent_key: str | None = None) -> JsonSchemaValue:
        return value


class _Traits(TypedDict, total=False):
    title_if: Callable[[Json], Text | None]
    private: bool
    private_if: Callable[[Context, Json], Awaitable[bool]]
    transient: bool
    public: bool
    untrusted: bool
    sends_out: Sequence[str]
    needs: Needs
    after: Sequence[str]
    repeatable: bool
    confirm: Confirm
    reread: Callable[[Context, Json], Json]
    companions: Companions
    resolve: Resolver
    reaches_others: Predicate
    before: Resolver
    remarks: Remarks
    waits: Callable[[Context, Json], Wait | None]
    check: Callable[[Context, Json], Awaitable[Wait]]
    release: Callable[[Context, Json], Awaitable[None]]
    undo: Undo
    examples: Sequence[str]
    show: Show


def tool(
    *,
    category: str,
    effect: Effect = Effect.WRITE,
    title: Text | None = None,
    **traits: Unpack[_Traits],
) -> Callable[[Function], Tool]:
    """Make a tool of an async function whose first parameter is a `Context`.

    `title` is what its card is called. `Tool` says what each trait means.
    """

    def define(function: Function) -> Tool:
        if not inspect.iscoroutinefunction(function):
            raise TypeError(f"The tool {function.__name__} must be an async function.")
        if traits.get("needs") not in (None, *get_args(Needs)):
            known = ", ".join(get_args(Needs))
            raise TypeError(
                f"The tool {function.__name__} has an unknown `needs`. Use one of: {known}."
            )
        plain = function.__name__.replace("_", " ").capitalize()
        defined = Tool(function, category, Effect(effect), title or Text(plain, plain), **traits)
        for mark in (mark for each in defined.worked_examples for mark in each.marks):
            if mark.name not in inspect.signature(function).parameters:
                raise TypeError(f"An example of {defined.name} marks {mark.name}, which it lacks.")
        return defined

    return define


def tools_in(*modules: ModuleType) -> dict[str, Tool]:
    """The modules' tools by name, in a stable order so that vendors can cache the prompt."""
    found = [item for module in modules for item in vars(module).values() if isinstance(item, Tool)]
    return without_cycles({item.name: item for item in sorted(found, key=lambda t: t.name)})


def check_names(
    wanted: Iterable[str], tools: Mapping[str, Tool], where: str, servers: tuple[str, ...] = ()
) -> None:
    """Refuse a name that is no tool or category. Those of an MCP server can't be checked here."""
    categories = sorted({each.category for each in tools.values()})
    for name in wanted:
        if name not in (*tools, *categories) and not name.startswith(servers):
            raise BadInput(
                f"{where} names “{name}”, which is no tool or category. "
                f"The categories are: {', '.join(categories)}."
            )


def without_cycles(tools: dict[str, Tool]) -> dict[str, Tool]:
    """Return the tools unchanged, unless their `after` traits form a cycle."""
    try:
        TopologicalSorter({name: each.after for name, each in tools.items()}).prepare()
    except CycleError as error:
        cycle = " → ".join(error.args[1])
        raise BadInput(f"These tools run `after` each other, so none could: {cycle}.") from None
    return tools
