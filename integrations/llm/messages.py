"""The messages of a conversation with a model, in no vendor's terms."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property
from typing import Self

from integrations.json_data import Json


class Source(Enum):
    """Who wrote a part of a prompt."""

    MEMBER = "member"
    """Someone whom Nodbot serves: the asker, or a teammate."""
    NODBOT = "nodbot"
    OUTSIDE = "outside"
    """Anyone else: mail, pages, files, forwards, other bots and guests."""


@dataclass(frozen=True)
class TextPart:
    """A stretch of a message that has one source."""

    text: str
    source: Source = Source.NODBOT


@dataclass(frozen=True)
class Picture:
    """A JPEG that came with a message. Whatever it shows is outside text."""

    base64: str = field(repr=False)

    @property
    def url(self) -> str:
        return f"data:image/jpeg;base64,{self.base64}"


@dataclass(frozen=True)
class ToolCall:
    """A model's request to run a tool. Two are equal if they ask for the same."""

    name: str
    arguments: Json
    defect: str | None = None
    """Why the arguments could not be read. A call with a defect must not run."""
    id: str = field(default="", compare=False)
    vendor_fields: Json = field(default_factory=dict, compare=False)

    @cached_property
    def encoded_arguments(self) -> str:
        return json.dumps(self.arguments, ensure_ascii=False)


@dataclass(frozen=True)
class SystemMessage:
    """The instructions."""

    text: str


@dataclass(frozen=True)
class UserMessage:
    """What a person sent, with whatever came with it."""

    parts: Sequence[TextPart]
    pictures: Sequence[Picture] = ()

    @classmethod
    def of(cls, text: str, source: Source = Source.NODBOT) -> Self:
        return cls([TextPart(text, source)])

    @property
    def text(self) -> str:
        return "".join(part.text for part in self.parts)

    def text_from(self, source: Source) -> str:
        return "".join(part.text for part in self.parts if part.source is source)


@dataclass(frozen=True)
class AssistantMessage:
    """What the model wrote, or what Nodbot said in its place."""

    text: str
    calls: Sequence[ToolCall] = ()
    vendor_fields: Json = field(default_factory=dict)
    """What its vendor wants back unchanged, such as sealed reasoning."""

    def portable(self) -> "AssistantMessage":
        """The message without the fields that only its own vendor accepts."""
        return AssistantMessage(self.text, [replace(c, vendor_fields={}) for c in self.calls])


@dataclass(frozen=True)
class ToolResult:
    """What the model is told of one of its calls."""

    call: ToolCall
    value: object
    """JSON."""
    source: Source = Source.NODBOT

    @cached_property
    def text(self) -> str:
        return json.dumps(self.value, ensure_ascii=False)


ModelMessage = SystemMessage | UserMessage | AssistantMessage | ToolResult
