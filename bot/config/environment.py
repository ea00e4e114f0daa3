"""The environment, with `.env`. It is apart from the settings so that `nodbot when` starts fast."""

import os
from collections.abc import Mapping
from zoneinfo import ZoneInfo

from dotenv import dotenv_values
from tzlocal import get_localzone

from integrations.failures import BadInput
from tools.when.zones import read_zone

_NOT_UTF_8 = ".env isn't UTF-8 text. Save it again as UTF-8."


def read_dotenv() -> dict[str, str]:
    try:
        values = dotenv_values(".env", encoding="utf-8-sig", interpolate=False)
    except ValueError as error:
        raise BadInput(_NOT_UTF_8) from error
    except OSError as error:
        raise BadInput(f".env can't be read ({error.strerror}). Check its permissions.") from error
    if any(
        "\0" in f"{name}{value}" for name, value in values.items()
    ):  # as `>>` in PowerShell adds
        raise BadInput(_NOT_UTF_8)
    return {name: value or "" for name, value in values.items()}


def load_environment() -> Mapping[str, str]:
    """Libraries read the environment too (proxies, the model hub), so `.env` is put there."""
    for name, value in read_dotenv().items():
        os.environ.setdefault(name, value)
    return os.environ


def default_zone(setting: str = "") -> ZoneInfo:
    """The one in NODBOT_TZ, or else this machine's."""
    if name := setting.strip():
        try:
            return read_zone(name)
        except BadInput as error:
            raise BadInput(f"NODBOT_TZ is wrong: {error}") from error
    try:
        return read_zone(str(get_localzone()))
    except (BadInput, LookupError, ValueError) as error:
        raise BadInput(
            "This machine's time zone can't be read. Set NODBOT_TZ, such as Asia/Seoul."
        ) from error
