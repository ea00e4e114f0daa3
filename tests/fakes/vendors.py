"""What real model services refuse, and a scripted answer in each API's and each way's form."""

import json
import re
from itertools import count

_ids = count(1)


def fault_in_chat(body):
    owed, name = [], body["model"]
    for message in body["messages"]:
        if message["role"] == "tool":
            if message["tool_call_id"] not in owed:
                return "a result without its call"
            owed.remove(message["tool_call_id"])
            continue
        if owed:
            return "a call without its result"
        calls = message.get("tool_calls", ())
        if not (message["content"] or calls):
            return "an empty message"
        if "output_items" in message or ("reasoning_content" in message and "gemini" in name):
            return "another vendor's field"
        thinks = "deepseek" in name and message["role"] == "assistant"
        if thinks and "reasoning_content" not in message:
            return "a step without its reasoning_content"
        if calls and "gemini" in name and "extra_content" not in calls[0]:
            return "a call without a thought signature"
        for each in calls:
            owed.append(each["id"])
            if not re.fullmatch(r"[\w-]{1,64}", each["function"]["name"], re.A):
                return "a bad tool name"
            try:
                json.loads(each["function"]["arguments"])
            except ValueError:
                return "arguments that aren't JSON"
    if body["messages"][-1]["role"] == "assistant":
        return "the last message is the assistant's"
    if owed:
        return "a call without its result"
    shape = body.get("response_format", {}).get("json_schema")
    return shape and fault_in_strict(shape["schema"])


def fault_in_strict(schema):
    if unknown := set(schema) & {"allOf", "not", "if", "default", "$ref"}:
        return f"{unknown} in a strict schema"
    if "anyOf" not in schema and "type" not in schema:
        return "a strict schema without a type"
    if schema.get("type") == "object":
        closed = schema.get("additionalProperties") is False
        if not closed or set(schema["required"]) != set(schema["properties"]):
            return "an open or optional object in a strict schema"
    items = [schema["items"]] if schema.get("type") == "array" else []
    inner = [*schema.get("anyOf", ()), *schema.get("properties", {}).values(), *items]
    return next(filter(None, map(fault_in_strict, inner)), None)


def responses_as_chat(body):
    """Return the request in Chat Completions' form, and any fault that only this API finds."""
    messages, fault, previous = [], None, {}
    for item in body["input"]:
        kind = item.get("type", "message")
        if kind == "reasoning" and not item.get("encrypted_content"):
            fault = "a reasoning item that was not stored"
        if item.get("id", "").startswith("fc_first") and previous.get("type") not in (
            "reasoning",
            "message",
        ):
            fault = "a call without its reasoning item"
        if kind == "function_call":
            if messages[-1]["role"] != "assistant":
                messages.append({"role": "assistant", "content": None})
            function = {"name": item["name"], "arguments": item["arguments"]}
            messages[-1].setdefault("tool_calls", []).append(
                {"id": item["call_id"], "function": function}
            )
        elif kind == "function_call_output":
            messages.append(
                {"role": "tool", "tool_call_id": item["call_id"], "content": item["output"]}
            )
        elif kind == "message":
            content = item["content"]
            text = content if isinstance(content, str) else content[0]["text"]
            messages.append({"role": item["role"], "content": text})
        previous = item
    for tool in body.get("tools", ()):
        fault = fault or (tool.get("strict", True) and fault_in_strict(tool["parameters"]))
    if body.get("store", True) or set(body) & {"messages", "stop", "temperature", "stream_options"}:
        fault = "stored data, or a parameter of the other API"
    chat = {"model": body["model"], "messages": messages}
    chat |= {"tools": [{"function": tool} for tool in body["tools"]]} if "tools" in body else {}
    chat |= {"response_format": {"json_schema": body["text"]["format"]}} if "text" in body else {}
    return chat, fault


def gathered(deltas):
    """The text and the calls of a stream."""
    calls = {}
    for piece in (each for delta in deltas for each in delta.get("tool_calls", ())):
        name, arguments = calls.get(piece["index"], ("", ""))
        function = piece["function"]
        calls[piece["index"]] = (
            name + function.get("name", ""),
            arguments + function.get("arguments", ""),
        )
    return "".join(delta.get("content", "") for delta in deltas), list(calls.values())


def in_the_way_asked(body, deltas):
    """A request without `tools` that lists them in its instructions wants calls as text."""
    if "\nTools:\n" not in body["messages"][0]["content"]:
        return deltas
    text, calls = gathered(deltas)
    if "response_format" in body:
        made = [{"tool": name, "arguments": json.loads(arguments)} for name, arguments in calls]
        text = json.dumps({"calls": made, "answer": text}, ensure_ascii=False)
    else:
        actions = [f"Action: {name}\nAction Input: {arguments}\n" for name, arguments in calls]
        text = "Thought: Let me see.\n" + ("".join(actions) or f"Final Answer: {text}")
    return [{"content": text[at : at + 7]} for at in range(0, len(text), 7)]


def response_events(deltas):
    text, calls = gathered(deltas)
    items = [
        {
            "type": "reasoning",
            "id": f"rs_{next(_ids)}",
            "encrypted_content": "sealed",
            "summary": [],
        }
    ]
    if text:
        content = [{"type": "output_text", "text": text}]
        items.append(
            {"type": "message", "role": "assistant", "phase": "final_answer", "content": content}
        )
    for number, (name, arguments) in enumerate(calls):
        ids = {
            "id": f"fc_{'later' if number else 'first'}{next(_ids)}",
            "call_id": f"call_r{next(_ids)}",
        }
        items.append({"type": "function_call", "name": name, "arguments": arguments} | ids)
    yield from (
        {"type": "response.output_text.delta", "delta": d["content"]}
        for d in deltas
        if "content" in d
    )
    yield from ({"type": "response.output_item.done", "item": item} for item in items)
    usage = {"input_tokens": 100, "output_tokens": 10, "input_tokens_details": {"cached_tokens": 0}}
    yield {"type": "response.completed", "response": {"usage": usage}}
