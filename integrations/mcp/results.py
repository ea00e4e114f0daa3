"""What an MCP tool answered, as compact JSON for the model."""

import json

from mcp.types import (
    BlobResourceContents,
    CallToolResult,
    ContentBlock,
    EmbeddedResource,
    ResourceLink,
    TextContent,
    TextResourceContents,
)

from integrations.json_data import Json

_MAX_CHARACTERS = 50_000


def result_of(answer: CallToolResult) -> Json:
    """It is nested under one key, so that a server can't write on a card through `note`."""
    result = answer.structured_content
    # A file's structured content is its base64, which tells a model nothing.
    if result is None or any(_is_binary(block) for block in answer.content):
        result = text_of(answer)
    elif isinstance(result, dict) and list(result) == ["result"]:
        result = result["result"]  # how servers wrap what isn't an object
    whole = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False)
    if len(whole) <= _MAX_CHARACTERS:
        return {"result": result}
    return {
        "shortened": f"{_MAX_CHARACTERS} of {len(whole)} characters",
        "result": whole[:_MAX_CHARACTERS],
    }


def text_of(answer: CallToolResult) -> str:
    return "\n".join(map(_text, answer.content))


def _is_binary(block: ContentBlock) -> bool:
    blob = isinstance(block, EmbeddedResource) and isinstance(block.resource, BlobResourceContents)
    return blob or block.type in ("image", "audio")


def _text(block: ContentBlock) -> str:
    match block:
        case TextContent(text=text) | EmbeddedResource(resource=TextResourceContents(text=text)):
            return text
        case ResourceLink():
            return f"{block.name}: {block.uri}"
    return f"[{block.type} left out: only text is passed on]"
