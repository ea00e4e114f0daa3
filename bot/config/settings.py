"""Settings, from the environment and from `.env` in the working folder."""

import re
from collections.abc import Mapping
from ipaddress import ip_network
from pathlib import Path
from typing import Annotated, Self
from urllib.parse import unquote, urlsplit
from zoneinfo import ZoneInfo

from platformdirs import user_data_path
from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveInt,
    ValidationError,
    model_validator,
)

from bot.config.environment import default_zone, load_environment
from bot.config.toml_file import Config, read_config, reason_for
from integrations.accounts.login import Login
from integrations.failures import BadInput
from integrations.fields import Seconds, Token, Url
from integrations.http.guard import Network
from integrations.llm.entry import Api, CallingMode
from integrations.lookup.services import LookupSettings
from integrations.mail.message import parse_address

_STORE = re.compile(r"postgres(ql)?(\+\w+)?://|sqlite(\+\w+)?:///(?!:memory:|file:)(?P<file>[^?]+)")


def _sender(text: str) -> str:
    try:
        parse_address(text)
    except BadInput as error:
        raise ValueError("it must be one address, such as nodbot@example.com") from error
    return text


def _items(text: str) -> list[str]:
    return re.findall(r"[^\s,;\[\]\"']+", text)


def _ids(text: str) -> list[str]:
    if not all(re.fullmatch(r"[0-9]{1,20}", item) for item in _items(text)):
        raise ValueError(
            "it must list server ids, which are numbers (right-click → Copy Server ID)"
        )
    return _items(text)


def _domains(text: str) -> list[str]:
    try:
        return [parse_address(f"x@{item.rpartition('@')[2]}").domain for item in _items(text)]
    except BadInput as error:
        raise ValueError("it must list domains, such as example.com, example.org") from error


def _networks(text: str) -> tuple[Network, ...]:
    try:
        return tuple(ip_network(item, strict=False) for item in _items(text))
    except ValueError as error:
        raise ValueError("it must list networks, such as 10.0.0.0/8, 192.168.1.20") from error


def _keys(text: str) -> str:
    if any(len(key.strip()) < 16 for key in text.split(",")):
        raise ValueError("a key needs 16 characters or more; make one with `openssl rand -hex 32`")
    return text


class Settings(LookupSettings, frozen=True):
    """A field's setting is its alias, or else its name in capitals after `NODBOT_`."""

    model_config = ConfigDict(alias_generator=lambda name: f"NODBOT_{name.upper()}")

    openai_key: Token = Field("", alias="OPENAI_API_KEY", repr=False)
    openai_url: Url = Field("", alias="OPENAI_BASE_URL")
    model: str = ""
    model_api: Api | None = None
    calling: CallingMode | None = None
    pictures: bool = True
    transcription_model: str = ""
    local_model: str = ""
    model_seconds: Seconds = 120
    context_tokens: Annotated[int, Field(ge=2000)] = 48_000

    slack_bot_token: Token = Field("", alias="SLACK_BOT_TOKEN", repr=False)
    slack_app_token: Token = Field("", alias="SLACK_APP_TOKEN", repr=False)
    slack_signing_secret: Token = Field("", alias="SLACK_SIGNING_SECRET", repr=False)
    slack_api_url: Url = Field("https://slack.com/api/", alias="SLACK_API_URL")

    discord_token: Token = Field("", alias="DISCORD_TOKEN", repr=False)
    discord_guilds: Annotated[list[int], BeforeValidator(_ids)] = Field([], alias="DISCORD_GUILDS")

    port: Annotated[int, Field(ge=1, le=65535)] | None = Field(None, alias="PORT")
    public_url: Url = ""
    host: str = "0.0.0.0"  # noqa: S104 - Slack and a host's health checks come from outside

    smtp_url: str = Field("", alias="SMTP_URL", repr=False)
    mail_from: Annotated[str, AfterValidator(_sender)] = Field("", alias="MAIL_FROM")
    team_domains: Annotated[list[str], BeforeValidator(_domains)] = Field([])

    google_id: Token = Field("", alias="GOOGLE_CLIENT_ID")
    google_secret: Token = Field("", alias="GOOGLE_CLIENT_SECRET", repr=False)
    google_url: Url = Field("", alias="GOOGLE_URL")
    microsoft_id: Token = Field("", alias="MICROSOFT_CLIENT_ID")
    microsoft_secret: Token = Field("", alias="MICROSOFT_CLIENT_SECRET", repr=False)
    microsoft_tenant: Token = Field("common", alias="MICROSOFT_TENANT")
    microsoft_url: Url = Field("", alias="MICROSOFT_URL")
    team_calendar_url: Url = Field("", repr=False)
    allowed_networks: Annotated[tuple[Network, ...], BeforeValidator(_networks)] = ()
    secret_key: Annotated[str, AfterValidator(_keys)] = Field("", repr=False)

    config: Config = Field(Config(), repr=False)
    home: Annotated[Path, AfterValidator(Path.expanduser)] = user_data_path("nodbot")
    database_url: str = Field("", alias="DATABASE_URL", repr=False)
    tz: Annotated[ZoneInfo, BeforeValidator(default_zone)] = Field(default_factory=default_zone)

    welcome: bool = True
    drain_seconds: Seconds = 25
    retention_days: PositiveInt | None = None

    max_message_chars: PositiveInt = 40_000
    max_file_mb: Annotated[float, Field(gt=0, le=500)] = 25
    max_steps: PositiveInt = 8
    tool_seconds: Seconds = 30
    watch_seconds: Seconds = 60
    turns_per_minute: PositiveInt = 20
    max_reminders: PositiveInt = 500
    max_recipients: PositiveInt = 50
    max_conversations: PositiveInt = 50
    approval_minutes: Annotated[int, Field(gt=0, le=525_600)] = 1440

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.model and self.config.models and self.model not in self.config.models:
            raise BadInput(
                f"NODBOT_MODEL must be one of nodbot.toml's: {', '.join(self.config.models)}."
            )
        if self.model and not (self.openai_key or self.openai_url or self.config.models):
            raise BadInput("NODBOT_MODEL needs OPENAI_API_KEY, or OPENAI_BASE_URL for a server.")
        if self.database_url and not _STORE.match(self.database_url):
            raise BadInput(
                "DATABASE_URL must look like postgresql://user:password@host/name "
                "or sqlite:///path/to/nodbot.db."
            )
        if self.smtp_url and not self.mail_from:
            raise BadInput("MAIL_FROM must be the address to send from, because SMTP_URL is set.")
        for name in ("google", "microsoft"):
            if bool(getattr(self, f"{name}_id")) != bool(getattr(self, f"{name}_secret")):
                raise BadInput(
                    "{0}_CLIENT_ID and {0}_CLIENT_SECRET go together.".format(name.upper())
                )
        return self

    def key_named(self, setting: str) -> str:
        return self.openai_key if setting == "OPENAI_API_KEY" else self.config.key_named(setting)

    @property
    def web_port(self) -> int:
        return self.port or 3000

    @property
    def largest_file(self) -> int:
        return round(self.max_file_mb * 1_000_000)

    @property
    def team_calendar(self) -> Login | None:
        parts = urlsplit(self.team_calendar_url)
        url = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
        name, password = unquote(parts.username or ""), unquote(parts.password or "")
        login = Login(kind="caldav", address="", url=url, username=name, password=password)
        return login if url else None

    @property
    def store_url(self) -> Path | str:
        """A SQLite file, or PostgreSQL's URL."""
        if not (named := _STORE.match(self.database_url)):
            return self.home / "nodbot.db"
        return Path(named["file"]).expanduser() if named["file"] else self.database_url

    @property
    def uses_slack(self) -> bool:
        return bool(self.slack_bot_token or self.slack_app_token or self.slack_signing_secret)

    @property
    def uses_discord(self) -> bool:
        return bool(self.discord_token or self.discord_guilds)

    @property
    def own_domains(self) -> list[str]:
        sender = [parse_address(self.mail_from).domain] if self.smtp_url else []
        return self.team_domains or sender

    @property
    def secrets(self) -> list[str]:
        """What must never appear in a log."""
        hidden = [getattr(self, name) for name, f in Settings.model_fields.items() if not f.repr]
        hidden = [each for each in hidden if isinstance(each, str)]
        hidden += [key.strip() for key in self.secret_key.split(",")]
        urls = [*hidden, *(each.url for each in self.config.databases.values())]
        passwords = [url.partition("://")[2].rpartition("@")[0].partition(":")[2] for url in urls]
        return [
            *filter(None, [*hidden, *passwords, *map(unquote, passwords), *self.config.secrets])
        ]


def read_settings(environment: Mapping[str, str]) -> Settings:
    """An empty value counts as unset."""
    given = {name: value.strip() for name, value in environment.items() if value.strip()}
    try:
        return Settings.model_validate(given | {"NODBOT_CONFIG": read_config(given)})
    except ValidationError as error:
        name = error.errors()[0]["loc"][0]
        raise BadInput(f"{name} is wrong: {reason_for(error)}.") from None  # it quotes the value


def load_settings() -> Settings:
    return read_settings(load_environment())
