"""What the agent needs from a model, whichever vendor serves it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from integrations.failures import Failure
from integrations.wording import Text

Json = dict[str, Any]

DOWN = Text(
    "The model isn't reachable right now, so please try again in a moment.",
    "지금은 모델에 연결할 수 없으니 잠시 후 다시 시도해 주세요.",
)


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: Json
    defect: str | None = None
    """Why the arguments could not be read. A call with a defect must not run."""


def _ignore(*_: object) -> None:
    """Nobody is watching."""


@dataclass(frozen=True)
class ModelRequest:
    """One request. Messages and tools have Chat Completions' form, whatever the API."""

    messages: Sequence[Json]
    tools: Sequence[Json] = ()
    on_text: Callable[[str], None] = _ignore
    """Gets each piece of the answer's text."""
    on_call: Callable[[int, ToolCall], None] = _ignore
    """Gets each call, with its position, as soon as its arguments are whole."""
    response_schema: Json | None = None
    """A strict JSON schema that the text must follow."""
    stop: Sequence[str] = ()


@dataclass(frozen=True)
class Completion:
    message: Json
    """The assistant message to store and replay: valid JSON throughout, vendor fields in place."""
    calls: Sequence[ToolCall] = ()
    cut_off: bool = False
    usage: Json = field(default_factory=dict)

    @property
    def text(self) -> str:
        return self.message["content"] or ""


class ModelFailure(Failure):
    """This model can't answer, though another might."""


class Outage(ModelFailure):
    """It would fail any request for now."""


class ContextOverflow(ModelFailure):
    """The request was too large for the model."""


class Unsupported(ModelFailure):
    """The model takes no tools, or no schema."""


class Model(Protocol):
    @property
    def vendor(self) -> str:
        """Who made a message's vendor fields, and so who may get them back."""

    async def complete(self, request: ModelRequest) -> Completion: ...


def portable(message: Json) -> Json:
    """An assistant message without the fields that only its own vendor accepts."""
    plain = {"role": message["role"], "content": message["content"]}
    if calls := message.get("tool_calls"):
        plain["tool_calls"] = [{key: c[key] for key in ("id", "type", "function")} for c in calls]
    return plain
