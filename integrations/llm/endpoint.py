"""Streams from an OpenAI-compatible server, and puts its failures into one sentence."""

import asyncio
import json
import logging
import re
from collections.abc import Callable
from contextlib import aclosing
from functools import cache
from urllib.parse import urlsplit

import aiohttp
import httpx2
import openai
from pydantic_core import to_json

from integrations.failures import BadInput
from integrations.json_data import Json
from integrations.llm.model import DOWN, ContextOverflow, ModelFailure, Outage, Unsupported
from integrations.wording import Text

log = logging.getLogger(__name__)

_ERRORS = openai.APIError, httpx2.HTTPError, aiohttp.ClientError, TimeoutError, ValueError
_MAX_EVENT_BYTES = 16_000_000
_SECONDS_TO_CLOSE = 0.5  # a connection is used again only if its answer was read to the end
_QUOTED = re.compile(r"""(["'`]).{25,}?(\1|$)""")
_FEATURE = re.compile(r"\btools?\b|tool[ _]choice|function.call|response_format|json_schema", re.I)
_LACKS = re.compile(
    r"not (be )?(support|enabled|available|permitted|allowed)|n't support|unsupported|unavailable"
    r"|unrecognized|unknown (param|field|name)|requires? --|no endpoints",
    re.IGNORECASE,
)
_OVERFLOW = re.compile(
    r"context[ _](length|window|size)|maximum context|prompt is too long|too many tokens"
    r"|exceeds the maximum number of tokens|request too large",
    re.IGNORECASE,
)

_SLOW = Text(
    "The model took too long to answer (NODBOT_MODEL_SECONDS), so please try again.",
    "모델의 응답이 너무 늦어 중단했으니(NODBOT_MODEL_SECONDS) 다시 시도해 주세요.",
)
_BUSY = Text(
    "The model is getting too many requests, so please try again in a minute.",
    "모델에 요청이 몰리고 있으니 1분 뒤에 다시 시도해 주세요.",
)
_NO_QUOTA = Text(
    "The model's account is out of quota, so whoever runs Nodbot needs to top it up.",
    "모델 계정의 사용 한도가 소진되어 Nodbot 운영자가 충전해야 합니다.",
)
_BAD_KEY = Text(
    "The model's service refused the key, so whoever runs Nodbot needs to check {setting}.",
    "모델 서비스가 키를 거부했으니 Nodbot 운영자가 {setting}을(를) 확인해야 합니다.",
)
_UNKNOWN_MODEL = Text(
    "The model wasn't found, so whoever runs Nodbot needs to check its name and URL: "
    "NODBOT_MODEL and OPENAI_BASE_URL, or its table in nodbot.toml.",
    "모델을 찾을 수 없으니 Nodbot 운영자가 이름과 URL(NODBOT_MODEL과 OPENAI_BASE_URL, 또는 "
    "nodbot.toml의 해당 표)을 확인해야 합니다.",
)
_REFUSED = Text(
    "The model's service refused this request, and Nodbot's log has the reason.",
    "모델 서비스가 이 요청을 거부했으며, 이유는 Nodbot 로그에 있습니다.",
)
_TOO_LARGE = Text(
    "That is more than the model can read at once, so please send less.",
    "모델이 한 번에 읽을 수 있는 양을 넘었으니 내용을 줄여서 보내 주세요.",
)


_trusted_roots = cache(httpx2.create_ssl_context)  # once, however many models there are


class _OutputLimit(Exception):
    """Leaves a stream. Closing its connection is what makes the server stop writing."""


class Endpoint:
    """The connection to one model server."""

    def __init__(self, url: str, key: str, key_setting: str, seconds: float, retries: int) -> None:
        """`seconds` bounds a silence; a whole answer may take five times as long."""
        self._key_setting = key_setting
        self._seconds = seconds
        # The client insists on a key, though servers such as Ollama take none.
        self._client = openai.AsyncOpenAI(
            base_url=url,
            api_key=key or "none",
            max_retries=retries,
            http_client=openai.DefaultAioHttpClient(verify=_trusted_roots()),
        )
        self._url = urlsplit(url)
        self.host = self._client.base_url.host

    def _address(self, path: str) -> str:
        """The client would put the path after a query, such as Azure's `?api-version=`."""
        return self._url._replace(path=self._url.path.rstrip("/") + path).geturl()

    async def aclose(self) -> None:
        await self._client.close()

    async def check(self) -> None:
        """Refuse a wrong key. A service that is merely down must not stop start-up."""
        try:
            quick = self._client.with_options(timeout=5, max_retries=0)
            await quick.get(self._address("/models"), cast_to=object)
        except openai.APIError as error:
            # Gemini answers a wrong key with 400. A good key may be barred from the list alone, by
            # its scope or because Anthropic's list isn't part of its OpenAI-compatible API.
            wrong = isinstance(error, openai.AuthenticationError) or "API key" in error.message
            if wrong and not re.search("scope|bearer token", error.message):
                raise BadInput(
                    f"{self._key_setting} is missing or wrong: {self.host} refused it."
                ) from error
            if isinstance(error, openai.APIConnectionError):
                log.warning("The model at %s isn't reachable yet.", self.host)

    async def stream(self, path: str, body: Json, on_event: Callable[[Json], bool]) -> None:
        """Post a request, and pass each event of its answer to `on_event` until it returns True."""
        now, done = asyncio.get_running_loop().time, False
        deadline = now() + self._seconds * 5
        try:
            async with asyncio.timeout(self._seconds) as silence:
                # Plain JSON both ways: the typed methods cost more and hide vendor fields.
                response = await self._client.post(
                    self._address(path), content=to_json(body), cast_to=httpx2.Response, stream=True
                )
                response.headers["Content-Type"] = "text/event-stream"  # not every server says so
                async with aclosing(response):
                    async for event in httpx2.EventSource(response, _MAX_EVENT_BYTES):
                        if not done:
                            if not (done := event.data.strip() == "[DONE]"):
                                _hand_over(event.data, response.request, on_event)
                            patience = _SECONDS_TO_CLOSE if done else self._seconds
                            silence.reschedule(min(now() + patience, deadline))
        except _OutputLimit:
            log.warning("The model at %s was cut off at the output limit.", self.host)
        except _ERRORS as error:
            if not done:
                kind = type(error).__name__
                log.warning("The model call failed: %s: %.300s", kind, _reason(error))
                raise self._explain(error) from error

    def _explain(self, error: Exception) -> ModelFailure:
        status, said = (
            error.status_code if isinstance(error, openai.APIStatusError) else None,
            str(error),
        )
        if isinstance(error, TimeoutError) or status == 408:
            return Outage(_SLOW)
        if status == 413 or _OVERFLOW.search(said):
            return ContextOverflow(_TOO_LARGE)
        if status == 402 or re.search("insufficient_quota|credit balance", said):
            return Outage(_NO_QUOTA)
        if status in (400, 404, 422, 500, 501) and _FEATURE.search(said) and _LACKS.search(said):
            return Unsupported(_REFUSED)
        if status is None or status >= 500:
            return Outage(DOWN)
        if status in (401, 403):
            return Outage(_BAD_KEY.format(setting=self._key_setting))
        known = {404: _UNKNOWN_MODEL, 429: _BUSY}
        return Outage(known[status]) if status in known else ModelFailure(_REFUSED)


def _reason(error: Exception) -> str:
    """A server may quote the request after its first sentence, or in quotation marks."""
    body = getattr(error, "body", None)
    said = str(body.get("message", "")) if isinstance(body, dict) else ""
    first = re.split(r"[.:]\s|[\[{\n]", said)[0]
    return f"{getattr(error, 'status_code', '')} {_QUOTED.sub('…', first)}"


def _hand_over(data: str, request: httpx2.Request, on_event: Callable[[Json], bool]) -> None:
    if data.strip() and isinstance(event := json.loads(data), dict):
        if error := event.get("error"):
            raise openai.APIError(str(error), request, body=error)
        if on_event(event):
            raise _OutputLimit
