"""Messages as Chat Completions' JSON, which is also how they are stored and exported."""

import json

from integrations.json_data import Json
from integrations.llm.messages import (
    AssistantMessage,
    ModelMessage,
    SystemMessage,
    ToolCall,
    ToolResult,
    UserMessage,
)

CACHED = {"cache_control": {"type": "ephemeral"}}
"""Marks the part of a prompt up to which Claude is to cache it."""


def to_chat(message: ModelMessage) -> Json:
    match message:
        case SystemMessage():
            return {"role": "system", "content": message.text}
        case UserMessage(pictures=[_, *_]):
            shown = [{"type": "image_url", "image_url": {"url": p.url}} for p in message.pictures]
            return {"role": "user", "content": [{"type": "text", "text": message.text}, *shown]}
        case UserMessage():
            return {"role": "user", "content": message.text}
        case ToolResult():
            return {"role": "tool", "tool_call_id": message.call.id, "content": message.text}
    calls = {"tool_calls": list(map(_call_to_chat, message.calls))} if message.calls else {}
    return message.vendor_fields | {"role": "assistant", "content": message.text or None} | calls


def tool_to_chat(schema: Json) -> Json:
    return {"type": "function", "function": schema}


def assistant_from_chat(message: Json) -> AssistantMessage:
    calls = [
        ToolCall(
            each["function"]["name"],
            json.loads(each["function"]["arguments"]),
            id=each["id"],
            vendor_fields=_without(each, "id", "type", "function"),
        )
        for each in message.get("tool_calls", ())
    ]
    vendor_fields = _without(message, "role", "content", "tool_calls")
    return AssistantMessage(message["content"] or "", calls, vendor_fields)


def _call_to_chat(call: ToolCall) -> Json:
    function = {"name": call.name, "arguments": call.encoded_arguments}
    return call.vendor_fields | {"id": call.id, "type": "function", "function": function}


def _without(fields: Json, *names: str) -> Json:
    return {name: value for name, value in fields.items() if name not in names}
