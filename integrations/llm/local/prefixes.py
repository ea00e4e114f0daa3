"""Keeps the embedded model's reading of a long, fixed start of a prompt on disk."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256

import aiohttp

from integrations.llm.local.process import LocalServer
from integrations.llm.messages import UserMessage
from integrations.llm.model import Completion, Model, ModelRequest
from integrations.wording import Text

log = logging.getLogger(__name__)

_KEPT = 3
_WORTH_KEEPING = 1500  # characters
_READING = Text(
    "The model is reading its examples, which takes a minute or two. It does so only once.",
    "모델이 예시를 읽고 있습니다. 몇 분 걸리며, 처음 한 번만 필요합니다.",
)


class SavedPrefixes:
    """A `Model` that has the server load a request's prefix from a file, or save it to one."""

    def __init__(self, model: Model, server: LocalServer) -> None:
        self.vendor = model.vendor
        self._model, self._server = model, server
        self._turn = asyncio.Lock()  # the server holds one prompt at a time
        self._loaded = ""
        self._reading = False

    async def complete(self, request: ModelRequest) -> Completion:
        prefix = request.messages[: request.prefix]
        text = "\0".join(each.text for each in prefix)
        name = sha256(f"{self._server.build}\0{text}".encode()).hexdigest()[:24]
        if self._reading:
            request.on_wait(_READING)
        async with self._turn:
            loaded, self._loaded = self._loaded, ""
            if (
                len(text) > _WORTH_KEEPING
                and name != loaded
                and not await self._slot("restore", name)
            ):
                request.on_wait(_READING)
                # Nobody's words are in what is saved.
                await self._read(replace(request, messages=[*prefix, UserMessage.of(".")]), name)
            self._loaded = name
            return await self._model.complete(request)

    async def _read(self, request: ModelRequest, name: str) -> None:
        self._reading = True
        try:
            await self._model.complete(request)
        finally:
            self._reading = False
        if await self._slot("save", name):
            await asyncio.to_thread(self._delete_old_files)
        else:
            log.warning("Couldn't save a prompt in %s. Is the disk full?", self._server.prefixes)

    async def _slot(self, action: str, name: str) -> bool:
        """Save or restore what the server has read. A missing or damaged file is refused."""
        server = self._server
        url = f"{server.url.removesuffix('/v1')}/slots/0?action={action}"
        headers, timeout = {"Authorization": f"Bearer {server.token}"}, aiohttp.ClientTimeout(120)
        with suppress(aiohttp.ClientError, TimeoutError):
            body = {"filename": f"{name}.bin"}
            async with aiohttp.request(
                "POST", url, json=body, headers=headers, timeout=timeout
            ) as done:
                return done.ok
        return False

    def _delete_old_files(self) -> None:
        """Each is a few hundred megabytes, and a new tool or version outdates them."""
        with suppress(OSError):
            files = sorted(self._server.prefixes.glob("*.bin"), key=lambda f: f.stat().st_mtime)
            for file in files[:-_KEPT]:
                file.unlink()
