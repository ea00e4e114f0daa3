"""A server's JSON schema in the plain form that models' APIs and edit forms can take."""

from integrations.json_data import Json

_DEFINITIONS = ("$defs", "definitions")
_BRANCHES = ("allOf", "anyOf", "oneOf")
_NULL = {"type": "null"}


def plain_schema(schema: Json) -> Json:
    """One object with all its properties, since APIs refuse alternatives at the top.

    It may admit more than the original does, so arguments are checked against that.
    """
    root = _followed(schema, schema)
    branches = [_followed(each, schema) for key in _BRANCHES for each in root.get(key, ())]
    properties = {
        name: _plain(_followed(_without_null(shape), schema))
        for part in (root, *branches)
        for name, shape in part.get("properties", {}).items()
    }
    required = [name for name in root.get("required", ()) if name in properties]
    plain = {"type": "object", "properties": properties, "required": required}
    definitions = {key: _each_plain(schema[key]) for key in _DEFINITIONS if key in schema}
    return plain | definitions if "$ref" in repr(properties) else plain


def _followed(shape: Json | bool, root: Json) -> Json:
    """With what its `$ref` names put in place, so that a form can offer an enum's values."""
    if not isinstance(shape, dict):
        return {}
    section, _, name = shape.get("$ref", "").removeprefix("#/").partition("/")
    target = root.get(section, {}).get(name) if section in _DEFINITIONS else None
    if not isinstance(target, dict):
        return shape
    return target | {key: value for key, value in shape.items() if key != "$ref"}


def _without_null(shape: Json | bool) -> Json:
    if not isinstance(shape, dict):
        return {}
    plain = {key: value for key, value in shape.items() if value is not None}
    others = [each for each in plain.get("anyOf", ()) if each != _NULL]
    if len(others) == 1 and isinstance(others[0], dict):
        del plain["anyOf"]
        plain = others[0] | plain
    if isinstance(plain.get("type"), list) and len(kinds := set(plain["type"]) - {"null"}) == 1:
        plain["type"] = kinds.pop()
    if "enum" in plain:
        plain["enum"] = [each for each in plain["enum"] if each is not None]
    return plain


def _plain(shape: object) -> Json:
    """No titles, no references to other documents, and `items` for every array."""
    if not isinstance(shape, dict):
        return {}
    plain = {key: value for key, value in shape.items() if key != "title"}
    if not plain.get("$ref", "#").startswith("#"):
        del plain["$ref"]
    if "properties" in plain:
        plain["properties"] = _each_plain(plain["properties"])
    if "items" in plain or "array" in plain.get("type", ""):
        plain["items"] = _plain(plain.get("items"))
    return plain | {key: [*map(_plain, plain[key])] for key in _BRANCHES if key in plain}


def _each_plain(shapes: Json) -> Json:
    return {name: _plain(shape) for name, shape in shapes.items()}
