"""Reads files of cases."""

import json
import re
import unicodedata
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from bot.config.toml_file import reason_for
from bot.evaluation.cases import CaseFile, Suite
from integrations.failures import BadInput

SHIPPED = sorted((Path(__file__).parent / "shipped").glob("*.yaml"))

_MAX_BYTES = 10_000_000
_SCALARS = {
    "null": r"null|~|",
    "bool": r"true|false|True|False",
    "int": r"-?(?:0|[1-9]\d{0,17})",
    "float": r"-?(?:0|[1-9]\d*)\.\d*[1-9]",
}
_REASONS = {
    "extra_forbidden": "there is no such key",
    "model_type": "it should be keys with values, such as `ask: What is 2+2?`",
    "too_short": "it is empty",
    "string_too_short": "it is empty",
}
_USUAL_SLIPS = (
    "Look there for a tab or a no-break space, and put straight quotes around text with : , ? or #."
)


class _Loader(yaml.SafeLoader):
    """Reads YAML without taking `no` for false or 10:30 for 630, and refuses a repeated key."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(None, None, f"“{key.value}” comes twice", key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


for _tag, _form in _SCALARS.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_form})$"), None)


def read_cases(path: Path) -> CaseFile:
    written = _parsed(path)
    if not isinstance(written, dict):
        raise BadInput(f"{path} needs `cases:`, with a list of cases under it.")
    try:
        suite = Suite.model_validate(written)
    except ValidationError as error:
        # A misspelt key is also a missing one, and the spelling is what to mend.
        fault = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        reason = _REASONS.get(fault["type"]) or reason_for(error)
        raise BadInput(f"{_place(path, written, fault['loc'])} is wrong: {reason}.") from None
    except RecursionError:
        raise BadInput(f"{path} has an alias (*name) that holds itself.") from None
    return CaseFile(str(path), suite.world, suite.cases)


def _parsed(path: Path) -> Any:
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise BadInput(f"{path} is larger than {_MAX_BYTES // 10**6} MB. Split it.")
        text = unicodedata.normalize("NFC", path.read_text(encoding="utf-8-sig"))
        if path.suffix.lower() == ".json":  # YAML misreads its tabs and escaped emoji
            return json.loads(text)
        return yaml.load(text, _Loader)  # noqa: S506 - it is a SafeLoader
    except OSError as error:
        raise BadInput(f"{path} can't be read ({error.strerror}).") from error
    except (UnicodeError, yaml.reader.ReaderError) as error:
        raise BadInput(f"{path} isn't plain UTF-8 text. Save it again as UTF-8.") from error
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise BadInput(
            f"{path} isn't valid YAML at line {line}: {error.problem}. {_USUAL_SLIPS}"
        ) from error
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} can't be parsed: {error}.") from error


def _place(path: Path, written: Any, keys: tuple[int | str, ...]) -> str:
    where = str(path)
    if keys[:1] == ("cases",) and keys[1:]:
        case = written["cases"][keys[1]]
        name = case.get("id") if isinstance(case, dict) else None
        where = f"case {f'“{name}”' if name else int(keys[1]) + 1} of {path}"
        keys = keys[2:]
    inner = ".".join(str(key + 1 if isinstance(key, int) else key) for key in keys)
    return f"`{inner}` in {where}" if inner else where
