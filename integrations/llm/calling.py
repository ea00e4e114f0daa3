"""The ways to call tools, behind one interface. A model that refuses one gets the next."""

import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from integrations.llm import json_calling, react_calling, written_calls
from integrations.llm.entry import CALLING_MODES, CallingMode
from integrations.llm.messages import ModelMessage, TextPart, ToolResult, UserMessage
from integrations.llm.model import Completion, Model, ModelRequest, NoPictures, Unsupported

log = logging.getLogger(__name__)


class ToolCaller:
    """Wraps a model so that it calls tools in a way that it supports."""

    def __init__(self, model: Model, mode: CallingMode, *, pictures: bool = True) -> None:
        self.mode = mode
        self._pictures = pictures
        self._model = model
        self._modes: dict[CallingMode, Callable[[ModelRequest], Awaitable[Completion]]] = {
            "guided": lambda asked: asked.guide(model) if asked.guide else model.complete(asked),
            "native": partial(written_calls.complete, model),
            "json": partial(json_calling.complete, model),
            "react": partial(react_calling.complete, model),
        }

    @property
    def vendor(self) -> str:
        return self._model.vendor

    async def complete(self, request: ModelRequest) -> Completion:
        """A model that refuses pictures gets the words alone, from then on."""
        if not any(isinstance(each, UserMessage) and each.pictures for each in request.messages):
            return await self._complete(request)
        if self._pictures and self.mode != "guided":
            with suppress(NoPictures):
                return await self._complete(request)
        answer = await self._complete(
            replace(request, messages=list(map(_without_pictures, request.messages)))
        )
        self._pictures = False
        return replace(answer, missed_pictures=True)

    async def _complete(self, request: ModelRequest) -> Completion:
        if not (request.tools or any(isinstance(each, ToolResult) for each in request.messages)):
            return await self._model.complete(request)
        first, *others = CALLING_MODES[CALLING_MODES.index(self.mode) :]
        mode = first
        while True:
            try:
                answer = await self._modes[mode](request)
                break
            except Unsupported:
                if not others:
                    raise
                mode = others.pop(0)
        if mode != first:  # only now, since the refusal may have had another cause
            self.mode = max(self.mode, mode, key=CALLING_MODES.index)
            log.warning("%s refuses %s tool calls; using %s.", self.vendor, first, self.mode)
        return answer


def _without_pictures(message: ModelMessage) -> ModelMessage:
    if isinstance(message, UserMessage) and message.pictures:
        return UserMessage(
            [*message.parts, TextPart("\n(You can't see the picture. Don't guess.)")]
        )
    return message
