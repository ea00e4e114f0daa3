"""Commands, as a platform's menu lists them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from integrations.wording import Text


@dataclass(frozen=True)
class Option:
    name: str
    description: Text
    required: bool = True
    choices: Mapping[str, str] = field(default_factory=dict)
    """Labels by value."""
    suggests: bool = False
    """The desk can suggest values while it is typed."""


@dataclass(frozen=True)
class MenuEntry:
    name: str
    summary: Text
    options: Sequence[Option]
