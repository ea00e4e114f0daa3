"""What the two ways of calling tools through text share."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace

from integrations.llm.assembler import Assembler
from integrations.llm.messages import (
    AssistantMessage,
    ModelMessage,
    SystemMessage,
    TextPart,
    ToolResult,
    UserMessage,
)
from integrations.llm.model import Completion, ModelRequest

WrittenCall = tuple[str, str]
"""A tool's name, and its arguments as the model wrote them."""


def as_plain_chat(
    request: ModelRequest,
    rules: str,
    write: Callable[[str, Sequence[WrittenCall]], str],
    result: str,
) -> list[ModelMessage]:
    """The conversation with tools in the instructions, calls as text and results from the user."""
    listed = [json.dumps(each, ensure_ascii=False, separators=(",", ":")) for each in request.tools]
    instructions = "\n\n".join(m.text for m in request.messages if isinstance(m, SystemMessage))
    plain: list[ModelMessage] = [
        SystemMessage("\n".join([instructions, "", "Tools:", *listed, "", rules]))
    ]
    for message in request.messages:
        text = message.text
        if isinstance(message, SystemMessage):
            continue
        if isinstance(message, AssistantMessage):
            text = write(text, [(call.name, call.encoded_arguments) for call in message.calls])
        elif isinstance(message, ToolResult):
            text = result.format(tool=message.call.name, result=text)
        spoke = isinstance(message, AssistantMessage)
        pictures = message.pictures if isinstance(message, UserMessage) else ()
        if isinstance(plain[-1], UserMessage) and not spoke:
            pictures = [*plain[-1].pictures, *pictures]
        # Some templates insist that the roles alternate.
        if isinstance(plain[-1], AssistantMessage if spoke else UserMessage):
            text = f"{plain.pop().text}\n\n{text}".strip()
        plain.append(AssistantMessage(text) if spoke else UserMessage([TextPart(text)], pictures))
    return plain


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
