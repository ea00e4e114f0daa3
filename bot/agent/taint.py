"""Works out whether a prompt holds outside text or private data."""

from collections.abc import Iterator, Mapping, Sequence

from bot.agent.history import Summary
from bot.agent.prompt import visible_steps
from bot.agent.turns import Turn, TurnState
from bot.approvals.taint import Taint, source_of
from bot.chat.audience import Audience
from bot.toolbox.outcome import Outcome, State
from integrations.llm.messages import Source, UserMessage
from tools import Effect
from tools.registry import Tool

_SEARCH = "search_web"


def taint_of(
    turns: Sequence[Turn],
    summary: Summary | None,
    readers: Audience,
    tools: Mapping[str, Tool],
    *,
    notes: Sequence[str],
) -> Taint:
    """The taint of a prompt that holds these turns. A shared answer may quote anything."""
    steps = [step for turn in turns for step in visible_steps(turn, readers)]
    outcomes = [outcome for step in steps for outcome in step.outcomes]
    done = [outcome for outcome in outcomes if outcome.status is State.DONE]
    shared = any(turn.state is TurnState.SHARED for turn in turns)
    requests = [step.message for step in steps if isinstance(step.message, UserMessage)]
    summary = summary or Summary("", untrusted=False, confidential=False)
    secrets = any(_confidential(tools.get(outcome.tool)) for outcome in done)
    parts: list[tuple[Source, object]] = [
        *((part.source, part.text) for each in requests for part in each.parts),
        *((source_of(outcome, tools), outcome.result) for outcome in done),
        # What a person has approved, they have seen. An error may repeat what a model made up.
        *((Source.MEMBER, _given(outcome, tools)) for outcome in done if outcome.gated),
        *((Source.MEMBER, each.result) for each in outcomes if each.status is State.DENIED),  # why
        (Source.OUTSIDE if summary.untrusted else Source.NODBOT, summary.text),
        (Source.MEMBER, list(notes)),
    ]
    return Taint(
        parts=parts,
        untrusted=summary.untrusted
        or any(each.text_from(Source.OUTSIDE) for each in requests)
        or any(source_of(outcome, tools) is Source.OUTSIDE for outcome in outcomes),
        confidential=shared or summary.confidential or bool(notes) or secrets,
        typed="\n".join(each.text_from(Source.MEMBER) for each in requests),
        found=frozenset(url for o in done if o.tool == _SEARCH for url in _urls(o.result)),
    )


def _given(outcome: Outcome, tools: Mapping[str, Tool]) -> list[object]:
    known = tools[outcome.tool].parameters if outcome.tool in tools else ()
    return [value for name, value in outcome.arguments.items() if name in known]


def _confidential(tool: Tool | None) -> bool:
    """Whether a tool gives a person's or the team's data, rather than the open web's."""
    return tool is None or tool.private or (tool.effect is Effect.READ and not tool.public)


def _urls(result: object) -> Iterator[str]:
    if isinstance(result, dict):
        if isinstance(url := result.get("url"), str):
            yield url
        result = list(result.values())
    for item in result if isinstance(result, list) else ():
        yield from _urls(item)
