"""Reads a model service's error, in any vendor's shape, and says what kind of failure it is."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from integrations.llm.model import (
    DOWN,
    ContextOverflow,
    ModelFailure,
    NoPictures,
    Outage,
    Transient,
    Unsupported,
)
from integrations.wording import Text

_REQUEST_IDS = ("x-request-id", "request-id", "x-amzn-requestid", "apim-request-id")
_QUOTED = re.compile(r"""(["'`]).{25,}?(\1|$)""")
_FEATURE = re.compile(r"\btools?\b|tool[ _]choice|function.call|response_format|json_schema", re.I)
_LACKS = re.compile(
    r"not (be )?(support|enabled|available|permitted|allowed)|n't support|unsupported|unavailable"
    r"|unrecognized|unknown (param|field|name)|requires? --|no endpoints",
    re.I,
)
_OVERFLOW = re.compile(
    r"context[ _](length|window|size|limit)|maximum (context|prompt|model|sequence)"
    r"|too many (input )?tokens|token limit|reduce the length"
    r"|\b(prompt|input|request|conversation)\b.{0,40}\btoo (long|large|big)"
    r"|\b(prompt|inputs?)\b.{0,60}\b(exceed|longer than|must be <|must have less)"
    r"|exceeds the maximum number of tokens",
    re.I,
)
_PICTURES = re.compile(r"image|vision|multi-?modal|content\[?\d*\]?(\.type|.{0,12} string)", re.I)
_NO_MODEL = re.compile(
    r"model_not_found|invalid[_ ]model|DeploymentNotFound|not a valid model|model not found"
    r"|supported API model names|model identifier is invalid|model\b.{0,80}\bdoes not exist",
    re.I,
)
# An error inside a stream has no status of its own, and some vendors give throttling a 400.
_STATUS_BY_CODE = {
    "insufficient_quota|billing": 402,
    "rate_?limit|throttl|too_many_requests|resource_exhausted": 429,
    "context_length|context_size|request_too_large": 413,
    "invalid_api_key|authentication": 401,
}

SLOW = Text(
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
_NO_ACCESS = Text(
    "The model's service doesn't allow this request, so whoever runs Nodbot needs to check that "
    "the key in {setting} may use this model.",
    "모델 서비스가 이 요청을 허용하지 않으니 Nodbot 운영자가 {setting}의 키로 이 모델을 쓸 수 "
    "있는지 확인해야 합니다.",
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
_BAD_CALL = Text(
    "The model couldn't write its tool call, so please try again or put it another way.",
    "모델이 도구 호출을 작성하지 못했으니 다시 시도하거나 다르게 표현해 주세요.",
)
FILTERED = Text(
    "The model's service withheld the answer under its content rules. Try putting it another way.",
    "모델 서비스가 콘텐츠 정책에 따라 답변을 차단했습니다. 다르게 표현해 주세요.",
)


class StreamError(Exception):
    """A stream held an error, whose JSON is the argument."""


@dataclass(frozen=True)
class Refusal:
    """What a service said instead of an answer."""

    status: int | None
    """None inside a stream, unless the error names one."""
    code: str
    message: str
    request_id: str

    @classmethod
    def of(cls, status: int | None, body: object, headers: Mapping[str, str]) -> Self:
        whole = body[0] if isinstance(body, list) and body else body  # Gemini sends a list
        whole = whole if isinstance(whole, dict) else {"message": str(whole or "")}
        error = whole["error"] if isinstance(whole.get("error"), dict) else whole
        labels = [error.get(key) for key in ("status_code", "code", "type", "status", "__type")]
        named = next((n for n in labels if isinstance(n, int) and 400 <= n < 600), None)
        ids = (*map(headers.get, _REQUEST_IDS), whole.get("request_id"))
        return cls(
            status or named,
            " ".join(dict.fromkeys(each[:60] for each in labels if isinstance(each, str))),
            str(error.get("message") or error.get("error") or error.get("detail") or "")[:2000],
            str(next(filter(None, ids), "-"))[:80],
        )

    def __str__(self) -> str:
        """For the log. A server may quote the request after its first sentence, or in quotes."""
        first = _QUOTED.sub("…", re.split(r"[.:]\s|[\[{\n]", self.message)[0])[:200]
        status, code = self.status or "in the stream", self.code or "-"
        return f"{status}, code {code}, request {self.request_id}: {first}"

    def failure(self, key_setting: str) -> ModelFailure:
        """Status and code decide first, since wording misleads: a 429 may say "too many tokens"."""
        coded = (n for codes, n in _STATUS_BY_CODE.items() if re.search(codes, self.code, re.I))
        status = 413 if self.status == 413 else next(coded, self.status)
        said = f"{self.code} {self.message}"
        if status == 402 or re.search("insufficient_quota|credit balance", said):
            return Outage(_NO_QUOTA)
        if status in (408, 429):
            return Outage(SLOW if status == 408 else _BUSY)
        if status == 401 or re.search("(incorrect|invalid) API key|API key not valid", said, re.I):
            return Outage(_BAD_KEY.format(setting=key_setting))
        if status == 403:
            return Outage(_NO_ACCESS.format(setting=key_setting))
        if "tool_use_failed" in self.code:
            return Transient(_BAD_CALL)
        if "content_filter" in self.code:
            return ModelFailure(FILTERED)
        if status in (400, 404, 415, 422, 500) and _PICTURES.search(said):
            return NoPictures(_REFUSED)
        if status == 413 or _OVERFLOW.search(said):
            return ContextOverflow(_TOO_LARGE)
        if status in (400, 404, 422, 500, 501) and _lacks_a_feature(said):
            return Unsupported(_REFUSED)
        if status == 404 or _NO_MODEL.search(said):
            return Outage(_UNKNOWN_MODEL)
        if status is None:
            return Transient(DOWN)
        return Outage(DOWN) if status >= 500 else ModelFailure(_REFUSED)


def _lacks_a_feature(said: str) -> bool:
    """A link to the docs may name any feature."""
    words = re.sub(r"https?://\S+", "", said)
    return bool(_FEATURE.search(words) and _LACKS.search(words))
