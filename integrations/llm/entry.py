"""A model, as `nodbot.toml` describes it."""

import re
from importlib.util import find_spec
from typing import Annotated, Any, Literal, Self, get_args
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, NonNegativeFloat, model_validator

from integrations.fields import Url
from integrations.json_data import Json
from integrations.llm.model import Usage

Api = Literal["chat", "responses", "anthropic"]
CallingMode = Literal["guided", "native", "json", "react"]
CALLING_MODES: tuple[CallingMode, ...] = get_args(CallingMode)
Vendor = Literal[
    "openai",
    "anthropic",
    "azure",
    "bedrock",
    "gemini",
    "groq",
    "deepseek",
    "openrouter",
    "ollama",
    "embedded",
]

_RECENT_GPT = re.compile(r"gpt-[5-9]")
_CACHE_WRITE_RATE = 1.25  # of the input's, at both Anthropic and OpenAI
OPENAI = "https://api.openai.com/v1"
_PRESETS: dict[str, Json] = {
    "openai": {"url": OPENAI, "key": "OPENAI_API_KEY"},
    "anthropic": {"url": "https://api.anthropic.com/v1", "key": "ANTHROPIC_API_KEY"},
    "azure": {"key": "AZURE_OPENAI_API_KEY"},
    "bedrock": {"key": "AWS_BEARER_TOKEN_BEDROCK"},
    "groq": {"url": "https://api.groq.com/openai/v1", "key": "GROQ_API_KEY"},
    "gemini": {
        "url": "https://generativelanguage.googleapis.com/v1beta/openai",
        "key": "GEMINI_API_KEY",
    },
    "deepseek": {"url": "https://api.deepseek.com", "key": "DEEPSEEK_API_KEY"},
    "openrouter": {"url": "https://openrouter.ai/api/v1", "key": "OPENROUTER_API_KEY"},
    "ollama": {"url": "http://localhost:11434/v1", "context": 4000, "small": True},
    "embedded": {"context": 5000, "small": True},
}


KeySetting = Annotated[str, Field(pattern=r"^([A-Z][A-Z0-9_]*)?$")]
"""The name of the setting that holds a key, and never the key."""


class TranscriptionEntry(BaseModel, frozen=True, extra="forbid"):
    """The `[transcription]` table: a model behind OpenAI's audio API."""

    model: str
    url: Url = OPENAI
    key: KeySetting = ""


class Price(BaseModel, frozen=True, extra="forbid"):
    """A model's prices for a million tokens."""

    input: NonNegativeFloat
    output: NonNegativeFloat
    cached: NonNegativeFloat | None = None
    cache_write: NonNegativeFloat | None = None

    def of(self, usage: Usage) -> float:
        cached = self.input if self.cached is None else self.cached
        write = self.input * _CACHE_WRITE_RATE if self.cache_write is None else self.cache_write
        fresh = usage.input_tokens - usage.cached_tokens - usage.cache_write_tokens
        read = fresh * self.input + usage.cached_tokens * cached + usage.cache_write_tokens * write
        return (read + usage.output_tokens * self.output) / 1e6


class ModelEntry(BaseModel, frozen=True, extra="forbid"):
    """A `[models.NAME]` table."""

    vendor: Vendor | None = None
    model: str = ""
    """The vendor's own name for it."""
    url: Url = ""
    key: KeySetting = ""
    region: Annotated[str, Field(pattern=r"^[a-z0-9-]*$")] = ""
    """Bedrock's, from which its `url` follows."""
    api: Api | None = None
    calling: CallingMode = "native"
    context: Annotated[int, Field(ge=2000)] = 48_000
    """The most tokens to send it."""
    small: bool = False
    """It has a few billion parameters, so its `calling` is guided unless that is set."""
    pictures: bool = True
    price: Price | None = None
    options: Json = {}
    """Added to each request."""

    @model_validator(mode="before")
    @classmethod
    def _with_preset(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        entry = _PRESETS.get(str(given.get("vendor")), {}) | given
        if entry.get("vendor") == "azure" and not urlsplit(str(entry.get("url"))).path.strip("/"):
            entry["url"] = f"{entry['url'].rstrip('/')}/openai/v1"
        if entry.get("vendor") == "bedrock" and entry.get("region"):
            path = _bedrock_path(str(entry.get("model")))
            entry.setdefault("url", f"https://bedrock-mantle.{entry['region']}.api.aws{path}")
        return ({"calling": "guided"} if entry.get("small") else {}) | entry

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.vendor != "embedded" and not (self.url and self.model):
            where = {"azure": "its resource's `url`", "bedrock": "`region`"}
            raise ValueError(
                f"it needs `model`, and {where.get(str(self.vendor), '`vendor` or `url`')}"
            )
        return self

    @property
    def service(self) -> str | None:
        """Its `vendor`, or else the one whose address its `url` is."""
        host = urlsplit(self.url).netloc
        known = (name for name, p in _PRESETS.items() if urlsplit(p.get("url", "")).netloc == host)
        return self.vendor or next(known, None)

    @property
    def chosen_api(self) -> Api:
        """The API to use. Recent GPT models refuse tools on Chat Completions while they reason."""
        if self.api:
            return self.api
        url = self.url.rstrip("/")
        cloud = self.vendor == "bedrock" or re.search(r"\.(azure\.com|api\.aws)/openai/v1$", url)
        if self.vendor == "bedrock" and self.model.startswith("anthropic."):
            return "anthropic"
        if self.vendor == "anthropic" and find_spec("anthropic"):
            return "anthropic"
        recent = cloud and _RECENT_GPT.search(self.model)
        return "responses" if self.vendor == "azure" or url == OPENAI or recent else "chat"

    @property
    def has_a_cost(self) -> bool:
        """OpenRouter reports its own, and a model on one's own machine has none."""
        return self.price is not None or self.vendor in ("openrouter", "ollama", "embedded")


def _bedrock_path(model: str) -> str:
    if model.startswith("anthropic."):
        return "/anthropic/v1"
    return "/openai/v1" if _RECENT_GPT.search(model) else "/v1"
