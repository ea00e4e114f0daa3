"""The rule on planted instructions: what a model has read decides what it may do unasked."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from bot.toolbox.outcome import Outcome, State
from integrations.json_data import Json, texts_in
from integrations.llm.messages import Source
from tools import Effect
from tools.registry import Tool


@dataclass(frozen=True)
class Taint:
    """What the prompt that a call came from holds: outside text, and private data."""

    untrusted: bool = False
    confidential: bool = False
    typed: str = ""
    """What people wrote."""
    found: frozenset[str] = frozenset()
    """The addresses that searches returned."""
    parts: Sequence[tuple[Source, object]] | None = None
    """Its texts and results, with who wrote each. None if a person made the call themselves."""

    def source_of(self, address: str) -> Source | None:
        """The most trusted source that names an email address, if any does."""
        if self.parts is None:
            return Source.MEMBER
        whole = re.compile(rf"(?<![\w.+-]){re.escape(address)}(?![\w-]|\.\w)", re.I | re.A)
        found = {source for source, text in self._texts if whole.search(text)}
        return next(iter(found - {Source.OUTSIDE} or found), None)

    @cached_property
    def _texts(self) -> list[tuple[Source, str]]:
        return [(source, "\n".join(texts_in(part))) for source, part in self.parts or ()]

    def calls_for_a_card(self, tool: Tool, arguments: Json) -> bool:
        if not self.untrusted:
            return False
        if tool.effect is not Effect.READ:
            return True
        leaving = [arguments[name] for name in tool.sends_out if name in arguments]
        return self.confidential and not all(map(self._vouched_for, leaving))

    def _vouched_for(self, value: object) -> bool:
        if isinstance(value, bool) or (isinstance(value, str) and value in self.found):
            return True
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        if address := re.fullmatch(r"https?://(\S+?)/?", text, re.I):
            # All of it, since the start of an address can be another site.
            pattern = rf"(?<![\w./@-])(?:https?://)?{re.escape(address[1])}/?(?![\w/-]|\.\w)"
            return bool(re.search(pattern, self.typed, re.A))
        return " ".join(text.casefold().split()) in " ".join(self.typed.casefold().split())


def source_of(outcome: Outcome, tools: Mapping[str, Tool]) -> Source:
    """Who wrote a call's result. A tool that has since been removed could have been anything."""
    if outcome.tool not in tools or outcome.untrusted:
        outside = outcome.status is State.DONE or outcome.quotes_outsider
    else:  # an error may quote a server or a table's cell
        ran = outcome.status in (State.DONE, State.FAILED, State.UNKNOWN)
        outside = ran and tools[outcome.tool].untrusted
    return Source.OUTSIDE if outside else Source.NODBOT
