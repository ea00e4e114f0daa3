"""What the agent needs from a model, whichever vendor serves it."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from integrations.failures import Failure
from integrations.json_data import Json
from integrations.llm.messages import AssistantMessage, ModelMessage, ToolCall
from integrations.wording import Text

DOWN = Text(
    "The model isn't reachable right now, so please try again in a moment.",
    "지금은 모델에 연결할 수 없으니 잠시 후 다시 시도해 주세요.",
)


def _ignore(*_: object) -> None:
    """The default callback, which does nothing."""


@dataclass(frozen=True)
class ModelRequest:
    """One request to a model, whatever its API."""

    messages: Sequence[ModelMessage]
    tools: Sequence[Json] = ()
    """Each one's name, description and JSON schema of parameters."""
    on_text: Callable[[str], None] = _ignore
    """Gets each piece of the answer's text."""
    on_call: Callable[[int, ToolCall], None] = _ignore
    """Gets each call, with its position, as soon as its arguments are whole."""
    response_schema: Json | None = None
    """A strict JSON schema that the text must follow."""
    stop: Sequence[str] = ()
    prefix: int = 0
    """How many of the first messages are the same in every such request."""
    on_wait: Callable[[Text], None] = _ignore
    """Gets the reason for an unusually long wait."""
    guide: Callable[["Model"], Awaitable["Completion"]] | None = None
    """Takes this step in the guided way, which needs more of the tools than their schemas."""


@dataclass(frozen=True)
class Usage:
    """What one or more requests to a model took."""

    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    """Reasoning included."""
    cached_tokens: int = 0
    """Those of the input that were read from the vendor's cache."""
    cost: float | None = None
    """None if the model has no price."""
    ms: int = 0
    model: str = ""
    cache_write_tokens: int = 0
    """Those of the input that were written to the vendor's cache."""

    def __add__(self, other: "Usage") -> "Usage":
        priced = [each.cost for each in (self, other) if each.cost is not None]
        return Usage(
            self.model_calls + other.model_calls,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.cached_tokens + other.cached_tokens,
            sum(priced) if priced else None,
            self.ms + other.ms,
            other.model,
            self.cache_write_tokens + other.cache_write_tokens,
        )


@dataclass(frozen=True)
class Completion:
    """A model's answer to one request."""

    message: AssistantMessage
    cut_off: bool = False
    """An output limit ended it."""
    usage: Usage = field(default_factory=Usage)
    missed_pictures: bool = False
    """The request had pictures, and the model takes none."""


class ModelFailure(Failure):
    """This model can't answer, though another might."""


class Outage(ModelFailure):
    """The model would fail any request for now."""


class Transient(ModelFailure):
    """The model broke off while it answered, and the same request may well succeed at once."""


class ContextOverflow(ModelFailure):
    """The request was too large for the model."""


class NoPictures(ModelFailure):
    """The model takes text alone."""


class Unsupported(ModelFailure):
    """The model takes no tools, or no schema."""


class Model(Protocol):
    """Answers requests, whichever vendor serves it."""

    @property
    def vendor(self) -> str:
        """Who made a message's vendor fields, and so who may get them back."""

    async def complete(self, request: ModelRequest) -> Completion: ...
