"""A model behind any OpenAI-compatible Chat Completions endpoint."""

import re
from dataclasses import dataclass, field

from integrations.json_data import Json
from integrations.llm.assembler import Assembler
from integrations.llm.chat_format import CACHED, to_chat, tool_to_chat
from integrations.llm.endpoint import Endpoint
from integrations.llm.model import Completion, ModelRequest

# Gemini's own word for a call that it didn't make, and so couldn't sign.
_UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}
# DeepSeek's own names for its models, by which it is known behind a proxy.
_DEEPSEEKS_OWN = re.compile(r"deepseek(?:$|-(?:chat|reasoner|flash|pro|v\d+-))")
_ACCEPTED = {"role", "content", "tool_calls", "tool_call_id", "id", "type", "function"}
_ACCEPTED |= {"reasoning_content", "reasoning_details", "extra_content"}


@dataclass(frozen=True)
class ChatCompletions:
    """A `Model` that speaks Chat Completions."""

    endpoint: Endpoint
    name: str
    options: Json = field(default_factory=dict)
    service: str | None = None
    """The preset that the server is known by."""

    @property
    def vendor(self) -> str:
        return f"{self.endpoint.host}/{self.name}"

    async def complete(self, request: ModelRequest) -> Completion:
        body = self.options | {
            "model": self.name,
            "messages": self._messages(request),
            "stream": True,
            "stream_options": {"include_usage": True},
        }
        if request.tools:
            body["tools"] = list(map(tool_to_chat, request.tools))
        if request.response_schema:
            schema = {"name": "step", "strict": True, "schema": request.response_schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        if request.stop:
            body["stop"] = request.stop
        assembler = Assembler(request)
        ended = await self.endpoint.stream("/chat/completions", body, assembler.add)
        return assembler.completion(ended=ended)

    def _messages(self, request: ModelRequest) -> list[Json]:
        """Two vendors refuse an earlier step without their own fields, even another model's."""
        messages = [_accepted(to_chat(each)) for each in request.messages]
        name = self.name.lower().removeprefix("models/")
        # Other hosts of DeepSeek's models refuse its field, unless they send it themselves.
        own = self.service == "deepseek" or (not self.service and _DEEPSEEKS_OWN.match(name))
        thinks = own or ("deepseek" in name and any("reasoning_content" in m for m in messages))
        for message in messages:
            if thinks and message["role"] == "assistant":
                message.setdefault("reasoning_content", "")
            if name.startswith("gemini") and message.get("tool_calls"):
                message["tool_calls"][0].setdefault("extra_content", _UNSIGNED)
        if self.service == "openrouter" and "anthropic/" in name:  # the others cache unasked
            for message in messages[:1] + messages[1:][-1:]:
                if isinstance(message["content"], str):
                    message["content"] = [{"type": "text", "text": message["content"]}]
                message["content"][0] |= CACHED
        return messages


def _accepted(fields: Json) -> Json:
    """A message or a call, less the fields that servers stream and then refuse to take back."""
    kept = {name: value for name, value in fields.items() if name in _ACCEPTED}
    calls = kept.get("tool_calls")
    return kept | {"tool_calls": list(map(_accepted, calls))} if calls else kept
