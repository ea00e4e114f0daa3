"""What a tool's examples show of how people ask for it."""

import re
from functools import cached_property

from bot.agent.guided.money import Money
from bot.agent.guided.words import words_of
from tools.examples.markup import PEOPLE, TIME, FoundBy, ItemOf
from tools.registry import MULTILINE, Tool


class Phrasing:
    """A tool's parameters, sorted by how their values are found in a request."""

    def __init__(self, tool: Tool) -> None:
        self.tool = tool
        self.marks = [mark for example in tool.worked_examples for mark in example.marks]
        self.required: list[str] = tool.schema["parameters"].get("required", [])
        used = {mark.name for mark in self.marks}
        self.parameters = [p for p in tool.parameters if p in used or p in self.required]

    @cached_property
    def frame(self) -> frozenset[str]:
        """The stems of the words that ask for the tool, and so are no part of an argument."""
        return frozenset(w.stem for e in self.tool.worked_examples for w in words_of(e.frame))

    def found_by(self, finder: FoundBy) -> list[str]:
        return [
            name for name in self.parameters if self.tool.annotation_on(name, FoundBy) == finder
        ]

    def marked(self, marker: object) -> list[str]:
        return [name for name in self.parameters if self.tool.is_marked(name, marker)]

    @cached_property
    def item(self) -> tuple[str, ItemOf] | None:
        notes = ((name, self.tool.annotation_on(name, ItemOf)) for name in self.parameters)
        return next(((name, note) for name, note in notes if note), None)

    @cached_property
    def texts(self) -> list[str]:
        """The parameters that take a stretch of the request as it is."""
        return [
            name
            for name in self.parameters
            if self.tool.parameters[name].get("type") == "string"
            and "enum" not in self.tool.parameters[name]
            and not any(self.tool.is_marked(name, each) for each in (TIME, PEOPLE))
            and not any(self.tool.annotation_on(name, kind) for kind in (FoundBy, ItemOf))
        ]

    @property
    def free(self) -> list[str]:
        """The parameters whose words can be any at all."""
        return [*self.texts, *self.marked(PEOPLE), *([self.item[0]] if self.item else [])]

    @cached_property
    def main_text(self) -> str | None:
        """The text parameter that takes what is left of the request."""
        bare = [m.name for m in self.marks if not (m.before or m.after) and m.name in self.texts]
        labelled = [m.name for m in self.marks if m.name in self.texts and m.name in self.required]
        names = bare or labelled
        return max(names, key=names.count, default=None)

    @cached_property
    def sum_parameter(self) -> str | None:
        """The parameter that the model writes from the request's numbers, if code finds none."""
        sums = (m.name for m in self.marks if m.value and re.search(r"\d", m.value))
        return next((name for name in sums if name in self.required), None)

    def may_fit(self, request: str) -> bool:
        """Whether the request holds what the tool can't do without, such as a link."""
        finders = filter(None, (self.tool.annotation_on(name, FoundBy) for name in self.required))
        if self.sum_parameter and (not re.search(r"\d", request) or Money(request).only_converts):
            return False
        return all(finder.find(request) for finder in finders if finder.needed)

    def is_name(self, name: str) -> bool:
        """Whether a parameter's values are a word or so, such as a city."""
        marks = [list(words_of(m.words)) for m in self.marks if m.name == name]
        return sum(not word.is_filler for words in marks for word in words) < 1.3 * len(marks)

    def is_sentence(self, name: str) -> bool:
        """Whether a parameter's value, once introduced, runs to the request's end."""
        main = name == self.main_text and name in self.required and not self.is_name(name)
        return main or self.tool.is_marked(name, MULTILINE)
