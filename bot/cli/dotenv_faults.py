"""Finds why settings that someone wrote down don't reach Nodbot. It never quotes a value."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from dotenv.parser import parse_stream

from bot.config.environment import read_dotenv
from bot.config.settings import Settings

MAX_BYTES = 100_000
MAX_LINES_NAMED = 5
_ENV = Path(".env")
_PLATFORM_TOKENS = ("SLACK_BOT_TOKEN", "DISCORD_TOKEN")
_SETTING = re.compile(
    rf"(?<![A-Z_])({'|'.join(each.alias or '' for each in Settings.model_fields.values())})\b"
)
_LIKE_ENV = re.compile(r"(?:.*[._ -])?(?:dot)?env(?:[._ -].*)?", re.I)


def dotenv_faults() -> Iterator[str]:
    values = read_dotenv()
    given = {name for name, value in (values | dict(os.environ)).items() if value.strip()}
    no_platform = given.isdisjoint(_PLATFORM_TOKENS)
    if _ENV.is_file():
        text = _ENV.read_text("utf-8-sig")
        yield from list(_line_faults(text, given))[:MAX_LINES_NAMED]
        for name in _PLATFORM_TOKENS if no_platform else ():
            if re.search(rf"^\s*#\s*{name}\s*=\s*\S{{20}}", text, re.M):
                yield f"{name} in .env is behind a #, which makes it a comment. Remove the #."
    # Beside a .env that works, another file is a backup or is for another deployment.
    if no_platform or not values:
        for path in _lookalikes():
            if missed := [name for name in _settings_in(path) if name not in given]:
                yield (
                    f"{missed[0]} is in {path}, but Nodbot reads only the file called .env in "
                    "the folder where it runs. Rename or move the file."
                )


def _line_faults(text: str, given: set[str]) -> Iterator[str]:
    for binding in parse_stream(io.StringIO(text)):
        written, key = binding.original.string, binding.key or ""
        # The parser counts from the blank lines before it.
        number = binding.original.line + written[: -len(written.lstrip())].count("\n")
        named = _SETTING.search(written if binding.error else key)
        name = named[0] if named else "NAME"
        if binding.error or (named and (key != name or binding.value is None)):
            yield (
                f"Line {number} of .env is ignored. Write it as {name}=value, with nothing "
                "before the name (such as `set` or `$env:`) and any quotes closed."
            )
        elif named and binding.value and binding.value.strip() and name not in given:
            where = "the environment" if name in os.environ else "a later line"
            yield f"{name} on line {number} of .env is undone by an empty one in {where}."


def _lookalikes() -> list[Path]:
    """Notepad adds .txt, and a browser drops the dot."""
    with suppress(OSError):
        beside = [each for each in Path().iterdir() if _LIKE_ENV.fullmatch(each.name)]
        found = [*sorted(beside), *([] if _ENV.is_file() else [".." / _ENV])]
        return [each for each in found if each != _ENV and each.is_file()]
    return []


def _settings_in(path: Path) -> list[str]:
    """Those with a value. Of a file to copy from, only a token that was filled in counts."""
    with suppress(OSError), path.open("rb") as file:
        text = file.read(MAX_BYTES).replace(b"\0", b"").decode("ascii", "ignore")
        names = re.findall(rf"^[^#\n]*?{_SETTING.pattern}[ \t]*[=:][ \t]*[^\s#]", text, re.M)
        sample = re.search("example|sample|template", path.name)
        return [name for name in names if name in _PLATFORM_TOKENS or not sample]
    return []
