"""Puts the pictures that a conversation's latest messages name into its prompt."""

import asyncio
import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from bot.agent.turns import Turn
from integrations.documents.library import Library
from integrations.failures import BadInput
from integrations.llm.messages import ModelMessage, Picture, Source, UserMessage
from integrations.pictures import scaled

PICTURE = re.compile(r"^\(Attached picture: .* \[(\w{12})\]\)$", re.M)
MAX_PICTURES = 5
_RECENT_TURNS = 6


async def pictures_of(turns: Sequence[Turn], library: Library) -> dict[str, Picture]:
    """The latest pictures by file id, if they were shared in this place and not deleted since."""
    texts = (each.request.text_from(Source.OUTSIDE) for each in turns[-_RECENT_TURNS:])
    found = {}
    for file_id in [each for text in texts for each in PICTURE.findall(text)][-MAX_PICTURES:]:
        with suppress(BadInput):
            if jpeg := await asyncio.to_thread(scaled, (await library.file(file_id)).content):
                found[file_id] = Picture(b64encode(jpeg).decode())
    return found


def with_pictures(
    messages: list[ModelMessage], pictures: Mapping[str, Picture]
) -> list[ModelMessage]:
    def shown(message: UserMessage) -> UserMessage:
        named = PICTURE.findall(message.text)
        return replace(message, pictures=[pictures[each] for each in named if each in pictures])

    return [shown(m) if pictures and isinstance(m, UserMessage) else m for m in messages]
