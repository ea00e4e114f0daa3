"""Commands, as a platform's menu lists them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from integrations.wording import Text


@dataclass(frozen=True)
class Option:
    """One value that a command takes."""

    name: str
    description: Text
    required: bool = True
    choices: Mapping[str, str] = field(default_factory=dict)
    """Labels by value."""
    suggests: bool = False
    """Nodbot can suggest values while it is typed."""


@dataclass(frozen=True)
class MenuEntry:
    """A command's name, summary and options."""

    name: str
    summary: Text
    options: Sequence[Option]
    rare: bool
    """Where a menu has little room, it goes under "more"."""
