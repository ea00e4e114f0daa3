"""Streams from a model's server, through its vendor's client."""

import asyncio
import json
import logging
import re
from collections.abc import Callable, Mapping
from contextlib import aclosing
from functools import cache
from importlib import import_module
from typing import Any, Literal
from urllib.parse import urlsplit

import aiohttp
import httpx2
from pydantic_core import to_json

from integrations.failures import BadInput
from integrations.json_data import Json
from integrations.llm.model import DOWN, ModelFailure, Outage
from integrations.llm.refusals import SLOW, Refusal, StreamError

log = logging.getLogger(__name__)

_CLIENTS = {"openai": "AsyncOpenAI", "anthropic": "AsyncAnthropic"}
_MAX_EVENT_BYTES = 16_000_000
_SECONDS_TO_CLOSE = 0.5  # a connection is used again only if its answer was read to the end

_trusted_roots = cache(httpx2.create_ssl_context)  # once, however many models there are


class _OutputLimit(Exception):
    """Leaves a stream. Closing its connection is what makes the server stop writing."""


class Endpoint:
    """The connection to one model server."""

    def __init__(
        self,
        url: str,
        key: str,
        key_setting: str,
        seconds: float,
        retries: int,
        package: Literal["openai", "anthropic"] = "openai",
    ) -> None:
        """`seconds` bounds a silence; a whole answer may take five times as long."""
        self._key_setting = key_setting
        self._seconds = seconds
        self._package: Any = import_module(package)  # the two have one design, and both are heavy
        # The client insists on a key, though servers such as Ollama take none.
        self._client = getattr(self._package, _CLIENTS[package])(
            base_url=url,
            api_key=key or "none",
            max_retries=retries,
            http_client=self._package.DefaultAioHttpClient(verify=_trusted_roots()),
        )
        self._url = urlsplit(url)
        self.host: str = self._client.base_url.host

    def _address(self, path: str) -> str:
        """The client would put the path after a query, such as Azure's `?api-version=`."""
        return self._url._replace(path=self._url.path.rstrip("/") + path).geturl()

    async def aclose(self) -> None:
        await self._client.close()

    async def check(self, model: str = "") -> None:
        """Refuse a wrong key, and warn of a model's end. A service that is down stops nothing."""
        try:
            quick = self._client.with_options(timeout=5, max_retries=0)
            listed = await quick.get(self._address("/models"), cast_to=object)
        except self._package.APIError as error:
            # Gemini answers a wrong key with 400. A good key may be barred from the list alone, by
            # its scope or because Anthropic's list isn't part of its OpenAI-compatible API.
            wrong = getattr(error, "status_code", 0) == 401 or "API key" in error.message
            if wrong and not re.search("scope|bearer token", error.message):
                raise BadInput(
                    f"{self._key_setting} is missing or wrong: {self.host} refused it."
                ) from error
            if isinstance(error, self._package.APIConnectionError):
                log.warning("The model at %s isn't reachable yet.", self.host)
            return
        for each in (listed.get("data") or ()) if isinstance(listed, dict) else ():
            match each:
                case {"id": name, "shutdown_date": str(day)} if name == model:
                    log.warning("%s shuts down on %s. Choose another model by then.", name, day)

    async def stream(self, path: str, body: Json, on_event: Callable[[Json], bool]) -> bool:
        """Post a request, and pass each event of its answer to `on_event` until that returns True.

        Return whether the server marked the stream's end.
        """
        now, done = asyncio.get_running_loop().time, False
        deadline = now() + self._seconds * 5
        headers: Mapping[str, str] = {}
        try:
            async with asyncio.timeout(self._seconds) as silence:
                # Plain JSON both ways: the typed methods cost more and hide vendor fields.
                response = await self._client.post(
                    self._address(path), content=to_json(body), cast_to=httpx2.Response, stream=True
                )
                response.headers["Content-Type"] = "text/event-stream"  # not every server says so
                headers = response.headers
                async with aclosing(response):
                    async for event in httpx2.EventSource(response, _MAX_EVENT_BYTES):
                        if not done:
                            if not (done := event.data.strip() == "[DONE]"):
                                _hand_over(event.data, on_event)
                            patience = _SECONDS_TO_CLOSE if done else self._seconds
                            silence.reschedule(min(now() + patience, deadline))
        except _OutputLimit:
            log.warning("The model at %s was cut off at the output limit.", self.host)
        except StreamError as error:
            raise self._failure(Refusal.of(None, error.args[0], headers)) from error
        except self._package.APIStatusError as error:
            refusal = Refusal.of(error.status_code, error.body, error.response.headers)
            raise self._failure(refusal) from error
        except (
            self._package.APIError,
            httpx2.HTTPError,
            aiohttp.ClientError,
            TimeoutError,
            ValueError,
        ) as error:
            if not done:
                log.warning("The model call to %s failed: %s", self.host, type(error).__name__)
                raise Outage(SLOW if isinstance(error, TimeoutError) else DOWN) from error
        return done

    async def transcribe(self, model: str, name: str, audio: bytes) -> str:
        try:
            async with asyncio.timeout(self._seconds):
                answer = await self._client.audio.transcriptions.create(
                    model=model, file=(name, audio)
                )
        except self._package.APIStatusError as error:
            raise self._failure(
                Refusal.of(error.status_code, error.body, error.response.headers)
            ) from error
        except (self._package.APIError, TimeoutError) as error:
            raise Outage(DOWN) from error
        return str(getattr(answer, "text", answer))

    def _failure(self, refusal: Refusal) -> ModelFailure:
        log.warning("The model call to %s failed: %s", self.host, refusal)
        return refusal.failure(self._key_setting)


def _hand_over(data: str, on_event: Callable[[Json], bool]) -> None:
    if data.strip() and isinstance(event := json.loads(data), dict) and on_event(event):
        raise _OutputLimit
