"""The app's manifest, which lies at the project's root and is copied into the wheel."""

import json
import re
from pathlib import Path

from integrations.json_data import Json

PATH = "/slack/events"


def scopes() -> dict[str, str]:
    """What each is for, as the comment beside it says."""
    uses = dict(re.findall(r"- (\S+) # (.+)", _text()))
    return {scope: uses[scope] for scope in _read()["oauth_config"]["scopes"]["bot"]}


def as_json(public_url: str) -> str:
    manifest = _read()
    if public_url:
        url, settings = public_url.rstrip("/") + PATH, manifest["settings"]
        settings["socket_mode_enabled"] = False
        settings["event_subscriptions"]["request_url"] = url
        settings["interactivity"]["request_url"] = url
        manifest["features"]["slash_commands"][0]["url"] = url
    return json.dumps(manifest, separators=(",", ":"))


def _read() -> Json:
    import yaml

    return dict(yaml.safe_load(_text()))


def _text() -> str:
    here = Path(__file__)
    installed = here.with_name("manifest.yml")
    file = installed if installed.exists() else here.parents[3] / "manifest.yml"
    return file.read_text(encoding="utf-8")
