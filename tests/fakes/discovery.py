"""Google's own descriptions of its APIs, which come with its client library."""

import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from jsonschema import Draft202012Validator


@cache
def description(api):
    """`api` is a name such as `gmail.v1`."""
    package = Path(find_spec("googleapiclient").origin).parent
    return json.loads((package / f"discovery_cache/documents/{api}.json").read_bytes())


@cache
def validator(api, name):
    shapes = {key: _closed(shape) for key, shape in description(api)["schemas"].items()}
    return Draft202012Validator({"$ref": f"#/$defs/{name}", "$defs": shapes})


def _closed(shape):
    """As JSON Schema, with no field allowed that the description doesn't list."""
    if "$ref" in shape:
        return {"$ref": f"#/$defs/{shape['$ref']}"}
    schema = {key: shape[key] for key in ("type", "enum") if shape.get(key, "any") != "any"}
    if "items" in shape:
        schema["items"] = _closed(shape["items"])
    if "properties" in shape:
        schema["properties"] = {name: _closed(each) for name, each in shape["properties"].items()}
        schema["additionalProperties"] = False
    if "additionalProperties" in shape:
        schema["additionalProperties"] = _closed(shape["additionalProperties"])
    return schema
