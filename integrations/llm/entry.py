"""A model, as `nodbot.toml` describes it."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, NonNegativeFloat, model_validator

from integrations.fields import Url
from integrations.json_data import Json
from integrations.llm.model import Usage

OPENAI = "https://api.openai.com/v1"
_PRESETS: dict[str, Json] = {
    "openai": {"url": OPENAI, "key": "OPENAI_API_KEY"},
    "anthropic": {"url": "https://api.anthropic.com/v1", "key": "ANTHROPIC_API_KEY"},
    "gemini": {
        "url": "https://generativelanguage.googleapis.com/v1beta/openai",
        "key": "GEMINI_API_KEY",
    },
    "deepseek": {"url": "https://api.deepseek.com", "key": "DEEPSEEK_API_KEY"},
    "openrouter": {"url": "https://openrouter.ai/api/v1", "key": "OPENROUTER_API_KEY"},
    "ollama": {"url": "http://localhost:11434/v1", "context": 4000, "small": True},
    "embedded": {"context": 5000, "small": True},
}


class Price(BaseModel, frozen=True, extra="forbid"):
    """For a million tokens."""

    input: NonNegativeFloat
    output: NonNegativeFloat
    cached: NonNegativeFloat | None = None

    def of(self, usage: Usage) -> float:
        rate = self.input if self.cached is None else self.cached
        read = (usage.input_tokens - usage.cached_tokens) * self.input + usage.cached_tokens * rate
        return (read + usage.output_tokens * self.output) / 1e6


class ModelEntry(BaseModel, frozen=True, extra="forbid"):
    """A `[models.NAME]` table."""

    vendor: (
        Literal["openai", "anthropic", "gemini", "deepseek", "openrouter", "ollama", "embedded"]
        | None
    ) = None
    model: str = ""
    """The vendor's own name for it."""
    url: Url = ""
    key: Annotated[str, Field(pattern=r"^([A-Z][A-Z0-9_]*)?$")] = ""
    """The name of the setting that holds the key, and never the key."""
    api: Literal["chat", "responses"] | None = None
    calling: Literal["native", "json", "react"] = "native"
    context: Annotated[int, Field(ge=2000)] = 48_000
    """The most tokens to send it."""
    small: bool = False
    """It gets short instructions and a few core tools."""
    price: Price | None = None
    options: Json = {}
    """Added to each request."""

    @model_validator(mode="before")
    @classmethod
    def _with_preset(cls, given: Any) -> Any:
        return (
            _PRESETS.get(str(given.get("vendor")), {}) | given if isinstance(given, dict) else given
        )

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.vendor != "embedded" and not (self.url and self.model):
            raise ValueError("it needs `model`, and `vendor` or `url`")
        return self

    @property
    def speaks_responses(self) -> bool:
        return self.api == "responses" or (self.api is None and self.url.rstrip("/") == OPENAI)

    @property
    def has_a_cost(self) -> bool:
        """OpenRouter reports its own, and a model on one's own machine has none."""
        return self.price is not None or self.vendor in ("openrouter", "ollama", "embedded")
