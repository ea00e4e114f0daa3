"""Fits a conversation into the model's context. Stored history is never changed."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic_core import to_json

from integrations.json_data import Json
from integrations.llm.messages import AssistantMessage, ModelMessage, ToolResult

# Vendors count differently. Three bytes a token is cautious for English and about right for Korean.
_BYTES_A_TOKEN = 3
_OVERHEAD = 30  # bytes for a message's role, or a call's id
_SHORTENED = "… [shortened: {shown} of {whole} characters shown]"


def fit(
    earlier: Sequence[list[ModelMessage]], current: list[ModelMessage], tokens: int
) -> list[ModelMessage]:
    """The current turn, after as many whole earlier turns as fit beside it."""
    room = tokens * _BYTES_A_TOKEN
    # A quarter is kept for earlier turns, so that large results don't erase the context.
    messages = _shorten(current, room * 3 // 4 if earlier else room)
    left = room - _size(*messages)
    for turn in reversed(earlier):
        older = _shorten(turn, room // 8)
        left -= _size(*older)
        if left < 0:
            break
        messages = older + messages
    return messages


def _shorten(turn: list[ModelMessage], room: int) -> list[ModelMessage]:
    """Results share the room: small ones stay whole, and large ones get equal parts."""
    sizes = sorted(_size(message) for message in turn if isinstance(message, ToolResult))
    if not sizes:
        return turn
    room -= _size(*(message for message in turn if not isinstance(message, ToolResult)))
    while sizes and sizes[0] <= room // len(sizes):
        room -= sizes.pop(0)
    if not sizes:
        return turn
    share = max(room // len(sizes), 400)
    return [_cut(m, share) if isinstance(m, ToolResult) and _size(m) > share else m for m in turn]


def _cut(result: ToolResult, share: int) -> ToolResult:
    whole = kept = result.text
    while True:
        cut = replace(result, value=kept + _SHORTENED.format(shown=len(kept), whole=len(whole)))
        if _size(cut) <= share or not kept:
            return cut
        kept = kept[: len(kept) * share // _size(cut) * 99 // 100]


def tokens_in(messages: Sequence[ModelMessage], schemas: Sequence[Json] = ()) -> int:
    return (_size(*messages) + len(to_json(schemas))) // _BYTES_A_TOKEN


def _size(*messages: ModelMessage) -> int:
    calls = [call for each in messages if isinstance(each, AssistantMessage) for call in each.calls]
    texts = [*(each.text for each in messages), *(c.name + c.encoded_arguments for c in calls)]
    return sum(len(text.encode(errors="replace")) + _OVERHEAD for text in texts)
