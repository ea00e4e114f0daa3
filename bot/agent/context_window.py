"""Fits a conversation into the model's context. Stored history is never changed."""

from collections.abc import Sequence

from pydantic_core import to_json

from integrations.llm.model import Json

# Vendors count differently. Three bytes a token is cautious for English and about right for Korean.
_BYTES_A_TOKEN = 3
_SHORTENED = "… [shortened: {shown} of {whole} characters shown]"


def fit(earlier: Sequence[list[Json]], current: list[Json], tokens: int) -> list[Json]:
    """The current turn, after as many whole earlier turns as fit beside it."""
    room = tokens * _BYTES_A_TOKEN
    # A quarter is kept for earlier turns, so that large results don't erase the context.
    messages = _shorten(current, room * 3 // 4 if earlier else room)
    left = room - _size(messages)
    for turn in reversed(earlier):
        older = _shorten(turn, room // 8)
        left -= _size(older)
        if left < 0:
            break
        messages = older + messages
    return messages


def _shorten(turn: list[Json], room: int) -> list[Json]:
    """Results share the room: small ones stay whole, and large ones get equal parts."""
    sizes = sorted(_size(message) for message in turn if message["role"] == "tool")
    if not sizes:
        return turn
    room -= _size([message for message in turn if message["role"] != "tool"])
    while sizes and sizes[0] <= room // len(sizes):
        room -= sizes.pop(0)
    if not sizes:
        return turn
    share = max(room // len(sizes), 400)
    return [_cut(m, share) if m["role"] == "tool" and _size(m) > share else m for m in turn]


def _cut(message: Json, share: int) -> Json:
    whole = kept = message["content"]
    while True:
        cut = message | {"content": kept + _SHORTENED.format(shown=len(kept), whole=len(whole))}
        if _size(cut) <= share or not kept:
            return cut
        kept = kept[: len(kept) * share // _size(cut) * 99 // 100]


def tokens_in(value: object) -> int:
    return _size(value) // _BYTES_A_TOKEN


def _size(value: object) -> int:
    return len(to_json(value))
