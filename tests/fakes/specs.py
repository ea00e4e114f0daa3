"""Checks requests against the platforms' own specifications, where those lie beside the project."""

import json
import re
from functools import cache

from jsonschema import Draft202012Validator

from tests.paths import SHARED

FOLDER = SHARED / "data" / "platforms"


@cache
def spec(name):
    return json.loads((FOLDER / name).read_bytes()) if FOLDER.exists() else None


def fault_in_slack_call(method, given, scopes):
    """`scopes` are those of the manifest."""
    about = (spec("slack-methods.json") or {}).get(method)
    if about is None:
        return spec("slack-methods.json") and method != "apps.connections.open" and f"no {method}"
    needed, arguments = about["scope"].get("bot"), about["args"]
    sent = {name for name, value in given.items() if value is not None}
    if needed and not set(needed) & set(scopes):
        return f"{method} needs one of {needed}"
    if unknown := sent - set(arguments.get("properties", ())) - {"token"}:
        return f"{method} takes no {unknown}"
    missing = set(arguments.get("required", ())) - sent - {"token"}
    return missing and f"{method} lacks {missing}"


@cache
def _operation(method, path):
    whole = spec("discord-openapi.json")
    fitting = [p for p in whole["paths"] if re.fullmatch(re.sub(r"{\w+}", "[^/]+", p), path)]
    best = min(fitting, key=lambda each: each.count("{"), default=None)
    operation = whole["paths"].get(best, {}).get(method.lower())
    content = (operation or {}).get("requestBody", {}).get("content", {})
    shape = content.get("application/json", {}).get("schema")
    return operation, shape and Draft202012Validator(shape | {"components": whole["components"]})


def fault_in_discord_call(method, path, body):
    if not FOLDER.exists():
        return None
    return _fault_in_discord_call(method, re.sub(r"\d{10,}", "1", path), json.dumps(body))


@cache  # every start registers the same commands, which take long to check
def _fault_in_discord_call(method, path, text):
    operation, validator = _operation(method, path)
    if operation is None:
        return f"no {method} {path}"
    # discord.py sends ids as integers, which Discord takes.
    body = json.loads(text, parse_int=lambda n: n if len(n) > 16 else int(n))
    for each in (body or {}).get("attachments", ()) if isinstance(body, dict) else ():
        each["id"] = str(each["id"])
    error = validator and body is not None and next(validator.iter_errors(body), None)
    return error and f"{method} {path}: {error.json_path}: {error.message[:300]}"
