"""The app's manifest, which lies at the project's root and is copied into the wheel."""

import json
from pathlib import Path

from integrations.json_data import Json

PATH = "/slack/events"


def scopes() -> list[str]:
    return list(_read()["oauth_config"]["scopes"]["bot"])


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
    here = Path(__file__)
    installed = here.with_name("manifest.yml")
    file = installed if installed.exists() else here.parents[3] / "manifest.yml"
    import yaml

    return dict(yaml.safe_load(file.read_text(encoding="utf-8")))
