"""Tool calls as ReAct text, for a model with neither function calling nor structured output."""

import json
import re
from collections.abc import Sequence

from integrations.llm import written_calls
from integrations.llm.model import Completion, Model, ModelRequest
from integrations.llm.text_calling import (
    TextStreamParser,
    WrittenCall,
    as_plain_chat,
    completion_of,
)

_RULES = """\
To use a tool, write these two lines for each call, and then stop:
Action: the tool's name
Action Input: its arguments, as one JSON object
The result comes back as an Observation, which you never write yourself. To answer the person, or \
if no tool is needed, write:
Final Answer: your words"""
_MARK = r"^[*# ]*{}[* ]*:\**[ \t]*"
_ACTION = re.compile(_MARK.format("Action") + r"[`\"']?([\w.-]+)[^\n]*", re.M | re.I)
_INPUT = re.compile(r"\s*" + _MARK.format("Action Input")[1:] + r"\s*(?:```(?:json)?|`)?\s*", re.I)
_ANSWER = re.compile(_MARK.format("Final Answer"), re.M | re.I)
_OBSERVATION = re.compile(_MARK.format("Observation"), re.M | re.I)
_THOUGHT = re.compile(_MARK.format("Thought"), re.I)


async def complete(model: Model, request: ModelRequest) -> Completion:
    messages = as_plain_chat(request, _RULES, _write, "Observation ({tool}): {result}")
    parser = TextStreamParser(request, lambda text: _read(text, ended=False))
    written = await model.complete(ModelRequest(messages, on_text=parser, stop=["\nObservation"]))
    # Many models fall back on the form of call that they were trained on.
    text, calls = written_calls.read(written.message.text, [each["name"] for each in request.tools])
    return completion_of(written, *((text, calls) if calls else _read(text, ended=True)))


def _write(text: str, calls: Sequence[WrittenCall]) -> str:
    actions = [f"Action: {name}\nAction Input: {arguments}" for name, arguments in calls]
    return "\n".join(actions) or f"Final Answer: {text}"


def _read(text: str, *, ended: bool) -> tuple[str, list[WrittenCall]]:
    """An answer after a call was written without its result, so it is dropped."""
    answer = _ANSWER.search(text)
    acting = _OBSERVATION.split(text[: answer.start()] if answer else text)[0]
    calls = []
    for action in _ACTION.finditer(acting):
        given = _INPUT.match(acting, action.end())
        rest = _ACTION.split(acting[given.end() :])[0].strip() if given else ""
        try:
            arguments = rest[: json.JSONDecoder(strict=False).raw_decode(rest)[1]]
        except (ValueError, RecursionError):
            if not ended:
                break
            arguments = rest
        if action[1].lower() not in ("none", "n"):  # as in "N/A"
            calls.append((action[1], arguments))
    if calls or not (answer or ended):
        return "", calls
    return text[answer.end() :] if answer else _THOUGHT.sub("", text, 1), []
