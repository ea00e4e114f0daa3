"""What a prompt exposes the model to."""

from collections.abc import Iterator, Mapping, Sequence

from bot.agent.history import Summary, Turn
from bot.agent.prompt import visible_steps
from bot.approvals.taint import Taint, is_untrusted
from bot.chat.audience import Audience
from tools import Effect
from tools.registry import Tool

_SEARCH = "search_web"


def taint_of(
    turns: Sequence[Turn],
    summary: Summary | None,
    readers: Audience,
    tools: Mapping[str, Tool],
    *,
    notes: bool,
) -> Taint:
    """A shared answer may quote anything, and no person typed it."""
    steps = [step for turn in turns for step in visible_steps(turn, readers)]
    outcomes = [outcome for step in steps for outcome in step.outcomes]
    done = [outcome for outcome in outcomes if outcome.status == "done"]
    shared = any(turn.state == "shared" for turn in turns)
    spoken = [turn for turn in turns if turn.state != "shared"]
    summary = summary or Summary("", untrusted=False, confidential=False)
    secrets = any(_confidential(tools.get(outcome.tool)) for outcome in done)
    return Taint(
        untrusted=shared
        or summary.untrusted
        or any(step.outside_from is not None for step in steps)
        or any(is_untrusted(outcome, tools) for outcome in outcomes),
        confidential=shared or summary.confidential or notes or secrets,
        typed="\n".join(turn.steps[0].typed for turn in spoken),
        found=frozenset(url for o in done if o.tool == _SEARCH for url in _urls(o.result)),
    )


def _confidential(tool: Tool | None) -> bool:
    """A team's documents and data are worth stealing too, unlike what the open web gave."""
    return tool is None or tool.private or (tool.effect is Effect.READ and not tool.public)


def _urls(result: object) -> Iterator[str]:
    if isinstance(result, dict):
        if isinstance(url := result.get("url"), str):
            yield url
        result = list(result.values())
    for item in result if isinstance(result, list) else ():
        yield from _urls(item)
