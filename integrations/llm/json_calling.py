"""Tool calls as structured output: every reply is one object that follows a strict schema."""

import json
from collections.abc import Sequence

from pydantic_core import from_json

from integrations.json_data import Json
from integrations.llm.model import Completion, Model, ModelRequest
from integrations.llm.text_calling import (
    TextStreamParser,
    WrittenCall,
    as_plain_chat,
    completion_of,
)

_RULES = """\
Reply with one JSON object. To use tools: \
{"calls": [{"tool": "its name", "arguments": {...}}], "answer": ""}, and then wait for the \
results. To answer the person, or if no tool is needed: {"calls": [], "answer": "your words"}."""
_STRICT_KEYWORDS = ("type", "enum", "const")


async def complete(model: Model, request: ModelRequest) -> Completion:
    messages = as_plain_chat(request, _RULES, _write, "Result of {tool}: {result}")
    parser = TextStreamParser(request, lambda text: _read(text, ended=False))
    written = await model.complete(
        ModelRequest(messages, on_text=parser, response_schema=_response_schema(request.tools))
    )
    return completion_of(written, *_read(written.message.text, ended=True))


def _write(text: str, calls: Sequence[WrittenCall]) -> str:
    made = [{"tool": name, "arguments": json.loads(arguments)} for name, arguments in calls]
    return json.dumps({"calls": made, "answer": text}, ensure_ascii=False)


def _read(text: str, *, ended: bool) -> tuple[str, list[WrittenCall]]:
    """A server that ignores the schema may put a fence around it, or write plain words."""
    bare = text.strip().removeprefix("```json").removeprefix("```").removesuffix("```").strip()
    try:
        step = from_json(bare, allow_partial="trailing-strings")
    except ValueError:
        step = None
    if not (isinstance(step, dict) and step.keys() & {"calls", "answer"}):
        return text if ended else "", []
    listed = step["calls"] if isinstance(step.get("calls"), list) else []
    calls = [_call(each) for each in listed if isinstance(each, dict)]
    if (
        calls
        and list(step)[-1] == "calls"
        and not any(_is_json(bare + end) for end in ("", "}", "]}"))
    ):
        name, _ = calls.pop()  # its arguments are unfinished
        calls += [(name, "{")] if ended else []
    return str(step.get("answer") or ""), calls


def _is_json(text: str) -> bool:
    try:
        from_json(text)
    except ValueError:
        return False
    return True


def _call(given: Json) -> WrittenCall:
    arguments = given.get("arguments") or {}
    if isinstance(arguments, str):  # what the schema asks for where it can't describe them
        return str(given.get("tool")), arguments
    if isinstance(arguments, dict):  # a strict schema has null for what is left out
        arguments = {name: value for name, value in arguments.items() if value is not None}
    return str(given.get("tool")), json.dumps(arguments, ensure_ascii=False)


def _response_schema(tools: Sequence[Json]) -> Json:
    options = [
        _strict_object(
            {"tool": {"type": "string", "enum": [tool["name"]]}, "arguments": _arguments(tool)}
        )
        for tool in tools
    ]
    calls = {"calls": {"type": "array", "items": {"anyOf": options}}} if options else {}
    return _strict_object(calls | {"answer": {"type": "string"}})


def _arguments(tool: Json) -> Json:
    try:
        return _strict({"properties": {}} | tool["parameters"], root=True)
    except ValueError:
        return {"type": "string", "description": "The arguments, as a JSON object"}


def _strict(schema: Json, *, root: bool = False) -> Json:
    """Raise for what a strict schema can't say, such as an object with any keys."""
    if "anyOf" in schema:
        return {"anyOf": [_strict(each) for each in schema["anyOf"]]}
    if schema.get("type") == "array":
        return {"type": "array", "items": _strict(schema.get("items", {}))}
    if root or schema.get("properties"):
        required = schema.get("required", ())
        return _strict_object(
            {
                name: _strict(each)
                if name in required
                else {"anyOf": [{"type": "null"}, _strict(each)]}
                for name, each in schema["properties"].items()
            }
        )
    if schema.get("type") in (None, "object"):
        raise ValueError(schema)
    return {key: schema[key] for key in _STRICT_KEYWORDS if key in schema}


def _strict_object(properties: Json) -> Json:
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties} | closed
