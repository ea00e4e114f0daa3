"""`nodbot.toml`: the settings that have structure."""

import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field, NonNegativeFloat, ValidationError, model_validator

from bot.chat.places import Place
from bot.config.policy_rules import ChannelId, PolicyEntry, Role
from integrations.failures import BadInput
from integrations.llm.entry import ModelEntry, TranscriptionEntry
from integrations.mcp.entry import McpEntry
from integrations.sql.databases import DatabaseEntry

_USUAL_SLIPS = "Look there for curly quotes, a no-break space, or a \\ in a path (write /)."
_REASONS = {
    "extra_forbidden": "there is no such key (docs/settings.md lists them)",
    "model_type": "it should be a table of keys (docs/settings.md lists them)",
    "dict_type": "it should be a table, whose heading has single brackets",
    "list_type": 'it should be a list: ["a", "b"], or tables whose headings have [[two brackets]]',
}
_NAME_THE_KEY = 'it must name the setting that holds the key, as in key = "MY_API_KEY"'
_NAMED_TABLES = ("models", "roles", "specialists", "channels", "databases", "mcp")
_DEFAULT = Path("nodbot.toml")
_SETTING = re.compile(r"\$\{([^}]*)\}")


class Routing(BaseModel, frozen=True, extra="forbid"):
    """For each kind of task, the models to try, in order."""

    tools: list[str] = []
    quick: list[str] = []
    long: list[str] = []
    budget: list[str] = []


class Caps(BaseModel, frozen=True, extra="forbid"):
    """The most to spend on models, in the currency of their prices."""

    person_day: NonNegativeFloat | None = None
    person_month: NonNegativeFloat | None = None
    team_day: NonNegativeFloat | None = None
    team_month: NonNegativeFloat | None = None


class Specialist(BaseModel, frozen=True, extra="forbid"):
    """A `[specialists.NAME]` table: instructions and tools that a turn can be handed to."""

    description: str
    """Tells the main agent when to hand over."""
    instructions: str
    tools: list[str] | None = None
    model: str | None = None


class ChannelEntry(BaseModel, frozen=True, extra="forbid"):
    """A `[channels.ID]` table."""

    tools: list[str] | None = None
    model: str | None = None


class Config(BaseModel, extra="forbid"):
    """All of `nodbot.toml`."""

    models: dict[str, ModelEntry] = {}
    transcription: TranscriptionEntry | None = None
    routing: Routing = Routing()
    caps: Caps = Caps()
    roles: dict[str, Role] = {}
    policy: PolicyEntry = PolicyEntry()
    specialists: dict[str, Specialist] = {}
    channels: dict[ChannelId, ChannelEntry] = {}
    plugins: list[Annotated[str, Field(pattern=r"^[^\x00-\x1f]+$")]] = []
    databases: dict[str, DatabaseEntry] = {}
    mcp: dict[str, McpEntry] = {}

    _folder: Path = Path()
    _secrets: tuple[str, ...] = ()
    _keys: dict[str, str] = {}

    @model_validator(mode="after")
    def _agree(self) -> Self:
        named = [(f"routing.{task}", name) for task, names in self.routing for name in names]
        named += [(f"{key}.model", each.model) for key, each in self.tool_lists if each.model]
        for key, name in named:
            if name not in self.models:
                raise BadInput(
                    f"{key} in nodbot.toml names “{name}”, but there is no [models.{name}]."
                )
        for key, role in self.policy.roles_named():
            if role not in self.roles:
                raise BadInput(
                    f"{key} in nodbot.toml names “{role}”, but there is no [roles.{role}]."
                )
        if "auto" in map(str.casefold, self.models):
            raise BadInput("models.auto in nodbot.toml needs another name: /nod model uses that.")
        unpriced = [name for name, each in self.models.items() if not each.has_a_cost]
        if self.caps != Caps() and (unpriced or not self.models):
            name = unpriced[0] if unpriced else "NAME"
            raise BadInput(f"caps in nodbot.toml can't work without models.{name}.price.")
        return self

    @property
    def tool_lists(self) -> list[tuple[str, Specialist | ChannelEntry]]:
        """Each table that may name tools and a model, with its key."""
        specialists = [(f"specialists.{name}", each) for name, each in self.specialists.items()]
        return [*specialists, *((f"channels.{name}", each) for name, each in self.channels.items())]

    def channel(self, place: Place) -> ChannelEntry | None:
        return self.channels.get((place.via or place).channel or "")

    @property
    def folder(self) -> Path:
        """Where its relative paths count from."""
        return self._folder

    @property
    def secrets(self) -> tuple[str, ...]:
        """What `${NAME}` and the models' `key`s brought in from the environment."""
        return *self._secrets, *self._keys.values()

    def key_named(self, setting: str) -> str:
        return self._keys.get(setting, "")


def read_config(environment: Mapping[str, str]) -> Config:
    named = environment.get("NODBOT_CONFIG")
    path, secrets = Path(named).expanduser() if named else _DEFAULT, list[str]()
    if not (named or os.path.lexists(path)):
        return Config()

    def setting(found: re.Match[str]) -> str:
        if not environment.get(found[1]):
            raise BadInput(f"{path} uses ${{{found[1]}}}, which isn't set. Add it to .env.")
        secrets.append(environment[found[1]])
        return secrets[-1]

    def filled(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: filled(each) for key, each in value.items()}
        if isinstance(value, list):
            return [filled(each) for each in value]
        return _SETTING.sub(setting, value) if isinstance(value, str) else value

    try:
        config = Config.model_validate(filled(tomllib.loads(path.read_text(encoding="utf-8-sig"))))
    except OSError as error:
        raise BadInput(f"{path} can't be read ({error.strerror}). Check NODBOT_CONFIG.") from error
    except UnicodeError as error:
        raise BadInput(f"{path} isn't UTF-8 text. Save it again as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{path} isn't valid TOML: {error}. {_USUAL_SLIPS}") from error
    except ValidationError as error:
        key, reason = _mistake(error)
        raise BadInput(f"{key} in {path} is wrong: {reason}.") from None  # it quotes the value
    config._folder, config._secrets = path.resolve().parent, tuple(secrets)
    keys = [each.key for each in (*config.models.values(), config.transcription) if each]
    config._keys = {key: environment.get(key, "") for key in keys}
    return config


def _mistake(error: ValidationError) -> tuple[str, str]:
    """The key and the reason. A misspelt key is also a missing one, so it comes first."""
    fault = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    kind, keys = fault["type"], [str(key) for key in fault["loc"] if key != "[key]"]
    reason = _REASONS.get(kind) or reason_for(error)
    if kind == "extra_forbidden" and keys[-1] == "plugins":
        reason = "it must come before the first [table]"
    elif kind == "extra_forbidden" and keys[-1][:1].isdigit():
        reason = 'a name with a dot needs quotes, as in [models."gpt-5.4"]'
    elif kind == "model_type" and len(keys) == 2 and keys[0] in _NAMED_TABLES:
        reason = f"it belongs in a table with a name of its own, [{keys[0]}.NAME]"
    elif kind == "string_pattern_mismatch":
        reason = "write the path with /" if keys[0] == "plugins" else _NAME_THE_KEY
    return ".".join(keys), reason


def reason_for(error: ValidationError) -> str:
    message = error.errors()[0]["msg"].removeprefix("Value error, ")
    return message.replace("Input should", "it should").replace("Field required", "it is missing")
