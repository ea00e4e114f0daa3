"""A model behind any OpenAI-compatible Chat Completions endpoint."""

from dataclasses import dataclass, field

from integrations.json_data import Json
from integrations.llm.assembler import Assembler
from integrations.llm.chat_format import to_chat, tool_to_chat
from integrations.llm.endpoint import Endpoint
from integrations.llm.model import Completion, ModelRequest

# Gemini's own word for a call that it didn't make, and so couldn't sign.
_UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}


@dataclass(frozen=True)
class ChatCompletions:
    """A `Model` that speaks Chat Completions."""

    endpoint: Endpoint
    name: str
    options: Json = field(default_factory=dict)

    @property
    def vendor(self) -> str:
        return f"{self.endpoint.host}/{self.name}"

    async def complete(self, request: ModelRequest) -> Completion:
        body = self.options | {
            "model": self.name,
            "messages": [self._with_required_extras(to_chat(each)) for each in request.messages],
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
        await self.endpoint.stream("/chat/completions", body, assembler.add)
        return assembler.completion()

    def _with_required_extras(self, message: Json) -> Json:
        """Two vendors refuse an earlier step without their own fields, even another model's."""
        name = self.name.lower().removeprefix("models/")
        if "deepseek" in name and message["role"] == "assistant":
            return {"reasoning_content": ""} | message
        if name.startswith("gemini") and message.get("tool_calls"):
            first, *others = message["tool_calls"]
            return message | {"tool_calls": [{"extra_content": _UNSIGNED} | first, *others]}
        return message
