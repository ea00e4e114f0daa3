"""Database URLs, as people and hosts spell them."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import parse_qsl, quote, unquote, urlencode

from integrations.failures import Failure
from integrations.wording import Text

_SCHEME = re.compile(r"(?:jdbc:)?(\w+)(?:\+\w+)?://")
# People leave @, / and # in a password unescaped, so it runs to the last @ before the options.
_LOGIN = re.compile(r"([^:/?]*):(?![0-9]+/[^@]*\?)(.+?)@(?=[^@?]*(?:\?\w+=|$))")
_OPTION = re.compile(r"[?&;](?:ssl)?(?:password|pwd)=([^&;]+)", re.I)
# Hosts put these in their URLs for other clients. asyncpg would send them on as server settings.
_FOR_OTHER_CLIENTS = (
    *("channel_binding", "connect_timeout", "gssencmode", "keepalives", "pgbouncer", "pool"),
    *("connection_limit", "prepared_statement", "supa"),
)
UNREACHABLE = Text(
    "The database can't be opened ({reason}). Check its url in nodbot.toml.",
    "데이터베이스를 열 수 없습니다({reason}). nodbot.toml의 url을 확인하세요.",
)
_NO_URL = Text(
    "it should look like sqlite:///file.db or postgresql://user:password@host/name",
    "sqlite:///file.db 또는 postgresql://user:password@host/name 형식이어야 합니다",
)
_NO_FILE = Text("there is no file {path}", "{path} 파일이 없습니다")


@dataclass(frozen=True)
class Address:
    """A parsed database URL, and the secrets in it."""

    kind: str
    url: str = field(repr=False)
    """With its password escaped."""
    secrets: tuple[str, ...] = field(default=(), repr=False)

    def for_asyncpg(self) -> str:
        place, _, query = self.url.partition("://")[2].partition("?")
        options = {k: v for k, v in parse_qsl(query) if not k.startswith(_FOR_OTHER_CLIENTS)}
        if ssl := options.pop("ssl", "").lower():
            options.setdefault("sslmode", {"true": "require", "false": "disable"}.get(ssl, ssl))
        if schema := options.pop("schema", "") or options.pop("currentSchema", ""):
            options["search_path"] = schema
        return f"postgresql://{place}?{urlencode(options, quote_via=quote)}"

    def scrub(self, error: BaseException) -> str:
        """A driver's complaint, made safe to show."""
        text = str(error) or type(error).__name__
        for secret in sorted(self.secrets, key=len, reverse=True):
            text = text.replace(secret, "[secret]")
        return " ".join(text.split()).rstrip(".")[:500]

    def file(self, folder: Path) -> Path:
        """The SQLite file, which must exist."""
        name = self.url.partition("://")[2].removeprefix("/").removeprefix("file:")
        name = name.partition("?")[0]
        paths = [(folder / Path(each).expanduser()).absolute() for each in (name, unquote(name))]
        for path in paths:
            if path.is_file():
                return path
        raise Failure(UNREACHABLE.format(reason=_NO_FILE.format(path=paths[0])))


def read_address(url: str) -> Address:
    url = url.strip()
    if not (scheme := _SCHEME.match(url)):
        if url.endswith((".db", ".sqlite", ".sqlite3")) and "@" not in url:
            return Address("sqlite", f"sqlite:///{url}")
        raise Failure(UNREACHABLE.format(reason=_NO_URL))
    kind, rest = scheme[1].lower(), url[scheme.end() :]
    kind = {"postgres": "postgresql", "sqlite3": "sqlite"}.get(kind, kind)
    secrets = _OPTION.findall(rest)
    if kind != "sqlite" and (login := _LOGIN.match(rest)):
        secrets.append(login[2])
        user, password = (quote(unquote(part), safe="") for part in login.groups())
        url = f"{scheme[0]}{user}:{password}@{rest[login.end() :]}"
        secrets.append(password)
    return Address(kind, url, (*secrets, *map(unquote, secrets)))
