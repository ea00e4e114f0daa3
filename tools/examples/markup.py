"""How a tool says what people ask it for, so that a small model can be guided to it.

An example is a request with its arguments marked:

    Remind me [at 5pm](when) {to} [buy milk](text)
    [Decline](answer=declined) Friday's seminar

`[words](name)` is an argument in the person's own words, and `[words](name=value)` one that those
words stand for. Words in braces are the label of the argument that they precede, or directly
follow.
"""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

_MARKUP = re.compile(
    r"(?:\{(?P<before>[^{}]+)\}(?P<gap> ?))?"
    r"\[(?P<words>[^\[\]]*)\]\((?P<name>\w+)(?:=(?P<value>(?:[^()]|\([^()]*\))*))?\)"
    r"(?:\{(?P<after>[^{}:]+)\})?"
)

TIME = object()
"""Annotates a parameter that takes a time as people say it."""
PEOPLE = object()
"""Annotates a parameter that takes a list of email addresses."""


@dataclass(frozen=True)
class ItemOf:
    """Annotates an id that another tool lists, with the arguments that list the likely items."""

    tool: str
    arguments: tuple[tuple[str, object], ...] = ()


@dataclass(frozen=True)
class Found:
    """A value, and where its words stand in a request."""

    start: int
    end: int
    value: str


@dataclass(frozen=True)
class FoundBy:
    """Annotates a parameter whose values can be recognised in a request, such as a web address."""

    find: Callable[[str], Sequence[Found]]
    needed: bool = False
    """A request without such a value isn't for this tool."""

    @classmethod
    def pattern(cls, pattern: str, *, needed: bool = False) -> Self:
        def find(text: str) -> list[Found]:
            return [Found(*each.span(), each[0]) for each in re.finditer(pattern, text, re.I)]

        return cls(find, needed)


@dataclass(frozen=True)
class Mark:
    """One argument in an example."""

    name: str
    words: str
    value: str | None
    """What the words stand for, if they aren't the argument themselves."""
    before: str
    after: str
    """With `before`, its label."""


@dataclass(frozen=True)
class Example:
    """A request for a tool."""

    markup: str

    @cached_property
    def marks(self) -> list[Mark]:
        return [
            Mark(m["name"], m["words"], m["value"], m["before"] or "", m["after"] or "")
            for m in _MARKUP.finditer(self.markup)
        ]

    @cached_property
    def text(self) -> str:
        return self._written(lambda found: found["words"])

    @cached_property
    def frame(self) -> str:
        """The request without the words that are its arguments."""
        return self._written(lambda found: " " if found["value"] is None else found["words"])

    def without(self, names: Collection[str]) -> str:
        """The request with an x for each of these arguments, unless it is an address."""
        return self._written(
            lambda m: "x" if m["name"] in names and "@" not in m[0] else m["words"]
        )

    def _written(self, words: Callable[[re.Match[str]], str]) -> str:
        def plain(found: re.Match[str]) -> str:
            before, gap, after = (found[name] or "" for name in ("before", "gap", "after"))
            return f"{before}{gap}{words(found)}{after}"

        return _MARKUP.sub(plain, self.markup)
