"""Three ways to call tools behind one interface. A model that refuses one gets the next."""

import logging
from collections.abc import Awaitable, Callable
from typing import Literal

from integrations.llm import json_calling, react_calling
from integrations.llm.messages import ToolResult
from integrations.llm.model import Completion, Model, ModelRequest, Unsupported

log = logging.getLogger(__name__)

CallingMode = Literal["native", "json", "react"]
CALLING_MODES: tuple[CallingMode, ...] = ("native", "json", "react")


class ToolCaller:
    """Wraps a model so that it calls tools in a way that it supports."""

    def __init__(self, model: Model, mode: CallingMode, native: Model | None = None) -> None:
        """`native` stands in for the model while it calls natively."""
        self.mode = mode
        self._model = model
        self._modes: dict[CallingMode, Callable[[ModelRequest], Awaitable[Completion]]] = {
            "native": (native or model).complete,
            "json": lambda request: json_calling.complete(model, request),
            "react": lambda request: react_calling.complete(model, request),
        }

    @property
    def vendor(self) -> str:
        return self._model.vendor

    async def complete(self, request: ModelRequest) -> Completion:
        if not (request.tools or any(isinstance(each, ToolResult) for each in request.messages)):
            return await self._model.complete(request)
        while True:
            mode = self.mode
            try:
                return await self._modes[mode](request)
            except Unsupported:
                if mode == CALLING_MODES[-1]:
                    raise
                self.mode = max(
                    self.mode, CALLING_MODES[CALLING_MODES.index(mode) + 1], key=CALLING_MODES.index
                )
                log.warning("%s refuses %s tool calls; using %s.", self.vendor, mode, self.mode)
