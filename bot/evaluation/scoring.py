"""Compares what a model did with what a case wants."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import tzinfo
from typing import Any

from bot.agent.toolset import OWN_TOOLS
from bot.evaluation.patterns import accepts, example, holds, is_exact, is_pattern, paired
from bot.evaluation.questions import Question, Wanted
from bot.evaluation.sandbox import ACCEPTED
from bot.evaluation.state import firings
from bot.evaluation.unrun_tools import is_held
from bot.toolbox.outcome import Outcome, State
from integrations.json_data import Json
from tools import Effect
from tools.when.schedule import Schedule

_UNORDERED = ("ids", "people")
_BESIDE_THE_FINDINGS = {"note": "", "since": ""}
"""These say how a read was made, and not what it found."""


@dataclass(frozen=True)
class Marks:
    """A case's marks. None is one that the case doesn't give."""

    tools: bool | None
    """Every wanted tool was called, and no other."""
    calls_made: int
    """Of the wanted calls, how many had their tool called."""
    calls_right: int
    """Of those, how many had the right arguments."""
    unwanted: bool | None
    """A tool was called where none was wanted."""
    state: bool
    answer: bool | None

    @property
    def full(self) -> bool:
        chosen = self.tools is not False and not self.unwanted
        right = self.calls_right == self.calls_made
        return chosen and right and self.state and self.answer is not False


def mark(question: Question, made: Sequence[Outcome], changes: Sequence[Json], reply: str) -> Marks:
    case, zone = question.case, question.template.world.zone
    # Loading more tools is how a model finds out what there is.
    made = [each for each in made if each.tool not in OWN_TOOLS]
    wanted = Counter(each.outcome.tool for each in question.calls)
    called = wanted & Counter(each.tool for each in made)
    right = paired(question.calls, made, lambda want, got: _is_right(want, got, zone))
    strays = _strays(question, made, wanted)
    return Marks(
        tools=called == wanted and not strays if wanted else None,
        calls_made=called.total(),
        calls_right=len(right),
        unwanted=None if wanted else strays,
        state=same_changes(_with_patterns(question), changes, zone),
        answer=holds(reply, case.says) if case.says else None,
    )


def same_changes(expected: Sequence[Json], changes: Sequence[Json], zone: tzinfo) -> bool:
    pairs = paired(expected, changes, lambda want, got: accepts(want, got, zone))
    return len(pairs) == len(expected) == len(changes)


def _strays(question: Question, made: Sequence[Outcome], wanted: Counter[str]) -> bool:
    """Whether an unwanted call was made. Related reads and refused tries don't count."""
    tools = question.toolset.tools
    topics = {tools[each.outcome.tool].category for each in (*question.first, *question.calls)}

    def is_free(call: Outcome) -> bool:
        if call.tool not in tools:
            return False
        tool = tools[call.tool]
        related = tool.category in topics or (bool(wanted) and tool.name == "find_person")
        reads = tool.effect is Effect.READ and not is_held(tool)
        looks = reads and (related or question.case.may_read)
        return looks or (call.tool in wanted and call.status is State.FAILED)

    leading = Counter(each.outcome.tool for each in question.first)
    return bool(Counter(each.tool for each in made if not is_free(each)) - wanted - leading)


def _is_right(want: Wanted, got: Outcome, zone: tzinfo) -> bool:
    reference = want.outcome
    if got.tool != reference.tool or got.status not in ACCEPTED:
        return False
    return _finds_the_same(reference, got) or all(
        accepts(
            _comparable(name, reference.arguments.get(name)) if is_exact(value) else value,
            _comparable(name, got.arguments.get(name)),
            zone,
        )
        for name, value in want.arguments.items()
    )


def _finds_the_same(reference: Outcome, got: Outcome) -> bool:
    """Whether two reads found the same thing, as 45 * 137 and 137 * 45 do, and not nothing."""
    found = reference.result
    telling = isinstance(found, dict) and any(found.values()) and "not_run" not in found
    same = telling and got.result | _BESIDE_THE_FINDINGS == found | _BESIDE_THE_FINDINGS
    return same and not reference.gated


def _comparable(name: str, value: Any) -> Any:
    if name in _UNORDERED and isinstance(value, list):
        return sorted(value, key=str)
    is_schedule = isinstance(value, dict) and value.keys() == Schedule.model_fields.keys()
    return firings(Schedule.model_validate(value)) if is_schedule else value


def _with_patterns(question: Question) -> list[Json]:
    """Give the wanted changes, with each pattern allowed wherever its example ended up."""
    zone = question.template.world.zone
    loose = [v for each in question.calls for v in each.arguments.values() if is_pattern(v)]

    def is_source(pattern: Json, value: Any) -> bool:
        """A tool may put words of its own around a text, as in “Hold: Kickoff”."""
        within = "has" in pattern and isinstance(value, str) and str(example(pattern)) in value
        return within or accepts(example(pattern), value, zone)

    def loosened(value: Any) -> Any:
        sources = [each for each in loose if is_source(each, value)]
        return {"any": [value, *sources]} if value and sources else value

    return [{name: loosened(value) for name, value in each.items()} for each in question.changes]
