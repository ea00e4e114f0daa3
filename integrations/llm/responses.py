"""A model behind OpenAI's Responses API, which is told to store nothing."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from integrations.json_data import Json
from integrations.llm.assembler import MAX_CALLS, Assembler
from integrations.llm.chat_format import to_chat
from integrations.llm.endpoint import Endpoint
from integrations.llm.model import Completion, ModelRequest

_ITEMS = "output_items"


@dataclass(frozen=True)
class Responses:
    """A `Model` that speaks the Responses API."""

    endpoint: Endpoint
    name: str
    options: Json = field(default_factory=dict)
    service: str | None = None
    """The preset that the server is known by."""

    @property
    def vendor(self) -> str:
        return f"{self.endpoint.host}/responses/{self.name}"

    async def complete(self, request: ModelRequest) -> Completion:
        body: Json = {"prompt_cache_key": "nodbot"}
        if self.service != "openai":  # which sends it unasked
            body["include"] = ["reasoning.encrypted_content"]
        body |= self.options
        body |= {"model": self.name, "stream": True, "store": False}
        body["input"] = [item for message in request.messages for item in _items(to_chat(message))]
        if request.tools:
            # Left out, `strict` would be taken as true.
            body["tools"] = [{"type": "function", **t, "strict": False} for t in request.tools]
        if request.response_schema:
            schema = {
                "type": "json_schema",
                "name": "step",
                "strict": True,
                "schema": request.response_schema,
            }
            body["text"] = self.options.get("text", {}) | {"format": schema}
        assembler, items, begun = Assembler(request), list[Json](), Json()

        def on_event(event: Json) -> bool:
            match event:
                case {"type": "response.output_item.added", "item": item}:
                    begun.update(item, arguments="")
                    if item["type"] == "message" and any(i["type"] == "message" for i in items):
                        event = {"type": "response.output_text.delta", "delta": "\n\n"}
                case {"type": "response.function_call_arguments.delta", "delta": piece} if begun:
                    begun["arguments"] += piece
                    if len(begun["arguments"]) > MAX_CALLS:
                        event = {"type": "response.output_item.done", "item": begun}
                        items.append(begun)
                case {"type": str(kind), "delta": str(piece)} if "reasoning" in kind:
                    assembler.count_reasoning(piece)
                case {"type": "response.output_item.done", "item": item}:
                    items.append(item)
            return assembler.add(_as_chunk(event, len(items)))

        await self.endpoint.stream("/responses", body, on_event)
        completion = assembler.completion()
        if assembler.full:  # the last item never came, and reasoning is refused without it
            return completion
        return replace(
            completion, message=replace(completion.message, vendor_fields={_ITEMS: items})
        )


def _as_chunk(event: Json, index: int) -> Json:
    """An event as the Chat Completions chunk that says the same."""
    match event:
        case {"type": "response.output_text.delta" | "response.refusal.delta", "delta": text}:
            return {"choices": [{"delta": {"content": text}}]}
        case {"type": "response.output_item.done", "item": {"type": "function_call"} as item}:
            function = {"name": item["name"], "arguments": item["arguments"]}
            call = {"index": index, "id": item["call_id"], "function": function}
            return {"choices": [{"delta": {"tool_calls": [call]}}]}
        case {"type": "response.completed" | "response.incomplete", "response": response}:
            used = response.get("usage") or {}
            usage = {
                "prompt_tokens": used.get("input_tokens"),
                "completion_tokens": used.get("output_tokens"),
                "prompt_tokens_details": used.get("input_tokens_details"),
                "cost": used.get("cost"),
            }
            cause = (response.get("incomplete_details") or {}).get("reason")
            reason = cause if cause == "content_filter" else "length"
            reason = "stop" if event["type"] == "response.completed" else reason
            return {"choices": [{"finish_reason": reason}], "usage": usage}
        case {"type": "response.failed", "response": response}:
            return {"error": response.get("error") or {"code": "failed"}}
        case {"type": "error"} | {"error": dict()}:
            return {"error": event.get("error") or event}
    return {}


def _items(message: Json) -> Iterator[Json]:
    """Its own items go back in their order. Calls go as they were stored, which is valid JSON."""
    if message["role"] == "tool":
        output = {"call_id": message["tool_call_id"], "output": message["content"]}
        yield {"type": "function_call_output", **output}
        return
    calls = (
        {"type": "function_call", "call_id": call["id"], **call["function"]}
        for call in message.get("tool_calls", ())
    )
    # Nothing is stored, so reasoning that came unsealed can't go back, nor the items tied to it.
    own = message.get(_ITEMS)
    if own and all(item.get("encrypted_content") for item in own if item["type"] == "reasoning"):
        for item in own:
            yield item | next(calls, {}) if item["type"] == "function_call" else item
        return
    if isinstance(message["content"], list):
        words, *pictures = message["content"]
        shown = [{"type": "input_image", "image_url": p["image_url"]["url"]} for p in pictures]
        yield {"role": "user", "content": [{"type": "input_text", "text": words["text"]}, *shown]}
    elif message["content"]:
        yield {"role": message["role"], "content": message["content"]}
    yield from calls
