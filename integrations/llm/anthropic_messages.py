"""A model behind Anthropic's Messages API, with its prompt cached."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from integrations.json_data import Json
from integrations.llm.assembler import Assembler
from integrations.llm.chat_format import CACHED
from integrations.llm.endpoint import Endpoint
from integrations.llm.messages import (
    AssistantMessage,
    ModelMessage,
    SystemMessage,
    ToolResult,
    UserMessage,
)
from integrations.llm.model import Completion, ModelRequest

_MAX_TOKENS = 16_000  # the API insists on a limit, and thinking counts towards it
_THINKING = "thinking_blocks"
_FINISH_REASONS = {
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "refusal": "content_filter",
}


@dataclass(frozen=True)
class AnthropicMessages:
    """A `Model` that speaks the Messages API."""

    endpoint: Endpoint
    name: str
    options: Json = field(default_factory=dict)

    @property
    def vendor(self) -> str:
        return f"{self.endpoint.host}/messages/{self.name}"

    async def complete(self, request: ModelRequest) -> Completion:
        body: Json = {"max_tokens": _MAX_TOKENS} | self.options
        body |= {"model": self.name, "stream": True, "messages": _messages(request.messages)}
        # One mark covers the tools and the instructions, and the other the conversation so far.
        if system := "\n\n".join(m.text for m in request.messages if isinstance(m, SystemMessage)):
            body["system"] = [{"type": "text", "text": system} | CACHED]
        body["messages"][-1]["content"][-1] |= CACHED
        if request.tools:
            body["tools"] = list(map(_tool, request.tools))
        if request.response_schema:
            schema = {"format": {"type": "json_schema", "schema": request.response_schema}}
            body["output_config"] = self.options.get("output_config", {}) | schema
        if request.stop:
            body["stop_sequences"] = request.stop
        assembler, events = Assembler(request), _Events()
        await self.endpoint.stream("/messages", body, lambda e: assembler.add(events.as_chunk(e)))
        completion = assembler.completion()
        kept = {_THINKING: events.thinking} if events.thinking and not assembler.full else {}
        return replace(completion, message=replace(completion.message, vendor_fields=kept))


class _Events:
    """Translates a stream's events into the Chat Completions chunks that say the same."""

    def __init__(self) -> None:
        self.thinking: list[Json] = []
        self._used: Json = {}
        self._block = ""
        self._wrote = False

    def as_chunk(self, event: Json) -> Json:
        match event:
            case {"type": "error"}:
                return event
            case {"type": "message_start", "message": {"usage": used}}:
                self._used = used
            case {"type": "content_block_start", "content_block": block, "index": index}:
                return {"choices": [{"delta": self._begin(block, index)}]}
            case {"type": "content_block_delta", "delta": delta, "index": index}:
                return {"choices": [{"delta": self._continue(delta, index)}]}
            case {"type": "message_delta", "delta": {"stop_reason": str(reason)}}:
                self._used |= {key: n for key, n in (event.get("usage") or {}).items() if n}
                ending = {"finish_reason": _FINISH_REASONS.get(reason, "stop")}
                return {"choices": [ending], "usage": self._usage()}
        return {}

    def _begin(self, block: Json, index: int) -> Json:
        follows_text, self._block = self._block == "text", block["type"]
        if self._block == "tool_use":
            call = {"index": index, "id": block["id"], "function": {"name": block["name"]}}
            return {"tool_calls": [call]}
        if self._block in ("thinking", "redacted_thinking"):
            self.thinking.append(dict(block))
            return {"data": block.get("data")}
        # Citations cut one sentence into several blocks. Anything else between them parts them.
        parted = self._block == "text" and self._wrote and not follows_text
        return {"content": ("\n\n" if parted else "") + block.get("text", "")}

    def _continue(self, delta: Json, index: int) -> Json:
        match self._block, delta:
            case "text", {"text": text}:
                self._wrote = True
                return {"content": text}
            case "tool_use", {"partial_json": piece}:
                return {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}
            case "thinking", {"type": "thinking_delta" | "signature_delta" as kind}:
                key, block = kind.removesuffix("_delta"), self.thinking[-1]
                block[key] = block.get(key, "") + delta[key]
                return {"reasoning": delta[key]}  # so that the output limit counts it
        return {}

    def _usage(self) -> Json:
        used = self._used
        read, written = (used.get(f"cache_{way}_input_tokens") or 0 for way in ("read", "creation"))
        return {
            "prompt_tokens": (used.get("input_tokens") or 0) + read + written,
            "completion_tokens": used.get("output_tokens"),
            "prompt_tokens_details": {"cached_tokens": read, "cache_write_tokens": written},
            "cost": used.get("cost"),
        }


def _tool(schema: Json) -> Json:
    named = {"name": schema["name"], "description": schema.get("description", "")}
    return named | {"input_schema": schema["parameters"]}


def _messages(messages: Sequence[ModelMessage]) -> list[Json]:
    """The roles must alternate, so neighbours of one role are joined."""
    asked = max(n for n, each in enumerate(messages) if isinstance(each, UserMessage))
    joined: list[Json] = []
    step = 0
    for number, message in enumerate(messages):
        spoke = isinstance(message, AssistantMessage)
        role, step = ("assistant", number) if spoke else ("user", step)
        blocks = list(_blocks(message, step, thinking=number > asked))
        if joined and joined[-1]["role"] == role:
            joined[-1]["content"] += blocks
        elif blocks:
            joined.append({"role": role, "content": blocks})
    return joined


def _blocks(message: ModelMessage, step: int, *, thinking: bool) -> Iterator[Json]:
    """A message's content blocks. Only the latest turn needs its `thinking` back."""
    if isinstance(message, ToolResult):
        answered = _call_id(message.call.id, step)
        yield {"type": "tool_result", "tool_use_id": answered, "content": message.text}
        return
    if isinstance(message, AssistantMessage) and thinking:
        yield from message.vendor_fields.get(_THINKING, ())
    for picture in message.pictures if isinstance(message, UserMessage) else ():
        source = {"type": "base64", "media_type": "image/jpeg", "data": picture.base64}
        yield {"type": "image", "source": source}
    if message.text.strip() and not isinstance(message, SystemMessage):
        yield {"type": "text", "text": message.text}
    for call in message.calls if isinstance(message, AssistantMessage) else ():
        named = {"id": _call_id(call.id, step), "name": call.name}
        yield {"type": "tool_use", **named, "input": call.arguments}


def _call_id(given: str, step: int) -> str:
    """An id that the API accepts. Other vendors' may have a colon, or recur in each step."""
    return (
        given if given.startswith("toolu_") else f"s{step}_{re.sub('[^a-zA-Z0-9_-]', '_', given)}"
    )
