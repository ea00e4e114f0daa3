"""What the two ways of calling tools through text share."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace

from integrations.llm.assembler import Assembler
from integrations.llm.model import Completion, Json, ModelRequest

WrittenCall = tuple[str, str]
"""A tool's name, and its arguments as the model wrote them."""


def as_plain_chat(
    request: ModelRequest,
    rules: str,
    write: Callable[[str, Sequence[WrittenCall]], str],
    result: str,
) -> list[Json]:
    """The conversation with tools in the instructions, calls as text and results from the user."""
    listed = [
        json.dumps(t["function"], ensure_ascii=False, separators=(",", ":")) for t in request.tools
    ]
    messages: list[Json] = [{"role": "system", "content": ""}]
    names: dict[str, str] = {}
    for message in request.messages:
        role, text, calls = message["role"], message["content"] or "", message.get("tool_calls", ())
        if role == "assistant":
            names = {call["id"]: call["function"]["name"] for call in calls}
            text = write(text, [(c["function"]["name"], c["function"]["arguments"]) for c in calls])
        elif role == "tool":
            role, text = "user", result.format(tool=names[message["tool_call_id"]], result=text)
        if messages[-1]["role"] == role:  # some templates insist that the roles alternate
            text = f"{messages.pop()['content']}\n\n{text}".strip()
        messages.append({"role": role, "content": text})
    messages[0]["content"] = "\n".join([messages[0]["content"], "", "Tools:", *listed, "", rules])
    return messages


def completion_of(written: Completion, text: str, calls: Sequence[WrittenCall]) -> Completion:
    """What a model with native calls would have given."""
    assembler = Assembler(ModelRequest([]))
    fragments = [
        {"index": index, "function": {"name": name, "arguments": arguments}}
        for index, (name, arguments) in enumerate(calls)
    ]
    ending = "length" if written.cut_off else "stop"
    delta = {"content": text, "tool_calls": fragments}
    assembler.add({"choices": [{"delta": delta, "finish_reason": ending}]})
    return replace(assembler.completion(), usage=written.usage)


class TextStreamParser:
    """Passes on the answer and each whole call, from text that is read again as it grows."""

    def __init__(
        self, request: ModelRequest, read: Callable[[str], tuple[str, Sequence[WrittenCall]]]
    ) -> None:
        self._read = read
        self._assembler = Assembler(request)
        self._written = self._shown = ""
        self._announced = self._read_at = 0

    def __call__(self, piece: str) -> None:
        self._written += piece
        # Rereading after every piece of a long text would take quadratic time.
        if len(self._written) - self._read_at < self._read_at // 50 and "}" not in piece:
            return
        self._read_at = len(self._written)
        text, whole = self._read(self._written)
        fragments = [
            {"index": index, "function": {"name": name, "arguments": arguments}}
            for index, (name, arguments) in enumerate(whole)
            if index >= self._announced
        ]
        new = text.removeprefix(self._shown) if text.startswith(self._shown) else ""
        self._shown, self._announced = self._shown + new, max(self._announced, len(whole))
        self._assembler.add({"choices": [{"delta": {"content": new, "tool_calls": fragments}}]})
