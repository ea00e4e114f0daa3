"""Opens the models: those in `nodbot.toml`, else the one in the settings, else the embedded one."""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec

from bot.config.settings import Settings
from integrations.failures import BadInput
from integrations.json_data import Json
from integrations.llm.calling import ToolCaller
from integrations.llm.entry import OPENAI, ModelEntry, TranscriptionEntry
from integrations.llm.local import process
from integrations.llm.model import Model

log = logging.getLogger(__name__)

Transcribe = Callable[[str, bytes], Awaitable[str]]
"""Gives the words in an audio file, by its name and bytes."""

_DEFAULT_MODEL = "gpt-5.4-mini"
_RETRIES = 2
_EMBEDDED_OPTIONS = {
    "temperature": 0,
    "max_tokens": 700,
    "chat_template_kwargs": {"enable_thinking": False},
}


@dataclass(frozen=True)
class NamedModel:
    """A model that is ready for requests, with its name and settings."""

    name: str
    model: Model
    entry: ModelEntry


@dataclass(frozen=True)
class ModelCatalog:
    """Every configured model."""

    models: Mapping[str, NamedModel]
    """The default comes first."""
    transcribe: Transcribe | None = None

    @property
    def name(self) -> str:
        return ", ".join(self.models)


def configured_models(settings: Settings) -> dict[str, ModelEntry]:
    """The models by name, the default first. The embedded model names itself once it is loaded."""
    if named := settings.config.models:
        first = settings.model or (settings.config.routing.tools or list(named))[0]
        return {first: named[first]} | named
    calling = {"calling": settings.calling} if settings.calling else {}
    if settings.openai_key or settings.openai_url:
        name = settings.model or _DEFAULT_MODEL
        given: Json = {
            "model": name,
            "url": settings.openai_url or OPENAI,
            "api": settings.model_api,
        }
        given |= {"key": "OPENAI_API_KEY" if settings.openai_key else ""}
        given |= {"context": settings.context_tokens, "pictures": settings.pictures}
        return {name: ModelEntry.model_validate(given | calling)}
    embedded = {"vendor": "embedded"} | calling
    return {"": ModelEntry.model_validate(embedded)} if process.installed() else {}


@asynccontextmanager
async def open_catalog(
    settings: Settings, entries: Mapping[str, ModelEntry] | None = None
) -> AsyncIterator[ModelCatalog | None]:
    """Open the models. It gives None if none is configured or installed."""
    entries = entries or configured_models(settings)
    async with AsyncExitStack() as stack:
        models = [
            await _open(stack, settings, *each, len(entries) == 1) for each in entries.items()
        ]
        named = {each.name: each for each in models}
        yield ModelCatalog(named, await _transcriber(stack, settings)) if models else None


async def _transcriber(stack: AsyncExitStack, settings: Settings) -> Transcribe | None:
    entry = settings.config.transcription
    if entry is None and settings.transcription_model:
        key = "OPENAI_API_KEY" if settings.openai_key else ""
        entry = TranscriptionEntry(
            model=settings.transcription_model, url=settings.openai_url or OPENAI, key=key
        )
    if entry is None:
        return None
    from integrations.llm.endpoint import Endpoint

    endpoint = Endpoint(
        entry.url, settings.key_named(entry.key), entry.key, settings.model_seconds, _RETRIES
    )
    await stack.enter_async_context(aclosing(endpoint))
    return partial(endpoint.transcribe, entry.model)


async def _open(
    stack: AsyncExitStack, settings: Settings, name: str, entry: ModelEntry, alone: bool
) -> NamedModel:
    from integrations.llm.anthropic_messages import AnthropicMessages
    from integrations.llm.chat_completions import ChatCompletions
    from integrations.llm.endpoint import Endpoint
    from integrations.llm.local.prefixes import SavedPrefixes
    from integrations.llm.responses import Responses

    url, key = entry.url, settings.key_named(entry.key)
    known_as, api = entry.model, entry.chosen_api
    seconds, options, served = settings.model_seconds, entry.options, None
    if entry.vendor == "embedded":
        served = await stack.enter_async_context(_embedded(entry.model or settings.local_model))
        url, key, known_as = served.url, served.token, served.name
        # A CPU reads its first prompt slowly, and sends nothing meanwhile.
        seconds, options = max(seconds, 900), _EMBEDDED_OPTIONS | options
    elif entry.key and not key:
        raise BadInput(f"{entry.key} is missing, and models.{name} in nodbot.toml needs it.")
    elif api == "anthropic" and not find_spec("anthropic"):
        raise BadInput(f"models.{name} needs Nodbot installed with its `anthropic` extra.")
    elif entry.vendor == "anthropic" and not entry.api and api == "chat":
        log.warning("Without the `anthropic` extra, the prompts of %s aren't cached.", name)
    setting = entry.key or (f"models.{name}.key" if settings.config.models else "OPENAI_API_KEY")
    # With another model to turn to, waiting for this one helps nobody.
    retries = _RETRIES if alone else 0
    endpoint = Endpoint(
        url, key, setting, seconds, retries, "anthropic" if api == "anthropic" else "openai"
    )
    await stack.enter_async_context(aclosing(endpoint))
    model: Model
    if api == "anthropic":
        model = AnthropicMessages(endpoint, known_as, options)
    else:
        client = Responses if api == "responses" else ChatCompletions
        model = client(endpoint, known_as, options, entry.service)
    if served:
        model = SavedPrefixes(model, served)
    else:
        await endpoint.check(known_as)
    return NamedModel(
        name or known_as, ToolCaller(model, entry.calling, pictures=entry.pictures), entry
    )


@asynccontextmanager
async def _embedded(name: str) -> AsyncIterator[process.LocalServer]:
    from platformdirs import user_cache_path

    if not process.installed():
        raise BadInput("The embedded model needs Nodbot installed with its `local` extra.")
    async with process.serve(name, user_cache_path("nodbot")) as served:
        yield served
