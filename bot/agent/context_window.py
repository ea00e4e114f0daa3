"""Fits a conversation into the model's context. Stored history is never changed."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, repeat

from pydantic_core import to_json

from bot.agent.shortening import shortened_result
from integrations.json_data import Json
from integrations.llm.messages import AssistantMessage, ModelMessage, ToolResult

# Vendors count differently. Three bytes a token is cautious for English and about right for Korean.
_BYTES_A_TOKEN = 3
_OVERHEAD = 30  # bytes for a message's role, or a call's id
_MIN_RESULT = 300
_RECENT_RESULTS = (7000, 2000)
"""The bytes that the latest turns with large results keep. A follow-up is mostly about those."""


def with_short_results(earlier: Sequence[list[ModelMessage]]) -> list[list[ModelMessage]]:
    """Turns that are over, with their results shortened to what a follow-up needs."""
    allowances, turns = chain(_RECENT_RESULTS, repeat(0)), []
    for turn in reversed(earlier):
        large = any(isinstance(m, ToolResult) and _size(m) > 2 * _MIN_RESULT for m in turn)
        turns.append(_with_results_within(turn, next(allowances)) if large else turn)
    return turns[::-1]


def fit(
    earlier: Sequence[list[ModelMessage]], current: list[ModelMessage], tokens: int
) -> list[ModelMessage]:
    """The current turn, after as many whole earlier turns as fit beside it."""
    room = tokens * _BYTES_A_TOKEN
    # A quarter is kept for earlier turns, so that large results don't erase the context.
    messages = _within(current, room * 3 // 4 if earlier else room)
    left = room - _size(*messages)
    for turn in reversed(earlier):
        older = _within(turn, room // 8)
        left -= _size(*older)
        if left < 0:
            break
        messages = older + messages
    return messages


def _within(turn: list[ModelMessage], room: int) -> list[ModelMessage]:
    if not any(isinstance(each, ToolResult) for each in turn):
        return turn
    said = _size(*(each for each in turn if not isinstance(each, ToolResult)))
    return _with_results_within(turn, room - said)


def _with_results_within(turn: list[ModelMessage], room: int) -> list[ModelMessage]:
    """Share the room among the results: small ones stay whole, and large ones get equal parts."""
    sizes = sorted(_size(message) for message in turn if isinstance(message, ToolResult))
    while sizes and sizes[0] <= room // len(sizes):
        room -= sizes.pop(0)
    if not sizes:
        return turn
    share = max(room // len(sizes) - _OVERHEAD, _MIN_RESULT)
    return [
        replace(m, value=shortened_result(m.value, share)) if isinstance(m, ToolResult) else m
        for m in turn
    ]


def tokens_in(messages: Sequence[ModelMessage], schemas: Sequence[Json] = ()) -> int:
    return (_size(*messages) + len(to_json(schemas))) // _BYTES_A_TOKEN


def _size(*messages: ModelMessage) -> int:
    calls = [call for each in messages if isinstance(each, AssistantMessage) for call in each.calls]
    texts = [*(each.text for each in messages), *(c.name + c.encoded_arguments for c in calls)]
    return sum(len(text.encode(errors="replace")) + _OVERHEAD for text in texts)
