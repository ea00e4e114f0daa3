"""An MCP server's tool, made to fit the gate, cards and forms by its JSON schema."""

import hashlib
import json
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from jsonschema import Draft202012Validator, SchemaError
from jsonschema.validators import validator_for
from mcp.types import Tool as RemoteTool
from referencing import Registry
from referencing.exceptions import Unresolvable

from integrations.failures import BadInput
from integrations.json_data import Json
from integrations.mcp.schemas import plain_schema
from integrations.mcp.server import McpServer
from integrations.wording import Text
from tools import Context, Effect
from tools.registry import BAD_ARGUMENTS, MULTILINE, Tool

_MAX_NAME = 64
_MAX_DESCRIPTION = 1024
_PROSE = {"body", "comment", "content", "description", "message", "text"}


@dataclass(frozen=True, kw_only=True)
class McpTool(Tool):
    """A `Tool` that an MCP server runs."""

    server_name: str
    remote: RemoteTool

    @property
    def name(self) -> str:
        """A name that had to be changed ends in a digest, so that it stays one tool's alone."""
        whole = f"{self.server_name}_{self.remote.name}"
        fitted = re.sub(r"[^A-Za-z0-9_-]", "_", whole)
        if fitted == whole and len(whole) <= _MAX_NAME:
            return whole
        return f"{fitted[: _MAX_NAME - 7]}_{hashlib.sha256(whole.encode()).hexdigest()[:6]}"

    @cached_property
    def schema(self) -> Json:
        return {
            "name": self.name,
            "description": (self.remote.description or "").strip()[:_MAX_DESCRIPTION],
            "parameters": plain_schema(self.remote.input_schema),
        }

    def is_marked(self, parameter: str, marker: object) -> bool:
        shape = self.parameters.get(parameter, {})
        return marker is MULTILINE and (parameter in _PROSE or shape.get("type") == "object")

    def validate(self, ctx: Context, given: Json) -> Json:
        required = self.schema["parameters"]["required"]
        # Models fill what they mean to leave out with null or "".
        present = {k: v for k, v in given.items() if v is not None and (v != "" or k in required)}
        # A name that the schema lacks would be on the card and then be ignored by the server.
        faults = [f"{name}: no such parameter" for name in present if name not in self.parameters]
        values = {name: self._typed(name, present.get(name)) for name in self.parameters}
        for error in self._errors(self.remote.input_schema, self.sent(values)):
            faults.append(f"{'.'.join(map(str, error.path))}: {error.message[:200]}".lstrip(": "))
        if faults:
            names = ", ".join(self.parameters) or "-"
            raise BadInput(
                BAD_ARGUMENTS.format(tool=self.name, faults="; ".join(faults[:5]), names=names)
            )
        return values

    async def run(self, ctx: Context, arguments: Json) -> Any:
        return await self.function(self.sent(self.validate(ctx, arguments)))

    def sent(self, values: Json) -> Json:
        """Null is sent only where the schema both allows it and wants a value."""
        schema = self.remote.input_schema
        nullable = {
            name
            for name in schema.get("required", ())
            if not self._errors(schema.get("properties", {}).get(name, False), None)
        }
        return {k: v for k, v in values.items() if v is not None or k in nullable}

    def _typed(self, name: str, value: object) -> object:
        """A form gives text for every type, and models confuse 7 with "7" both ways."""
        shape = self.parameters[name]
        if value is None or not self._errors(shape, value):
            return value
        if shape.get("type") == "string":
            return str(value) if type(value) is int else value
        if isinstance(value, str):
            with suppress(ValueError):
                return json.loads(value, parse_constant=str)
        return value

    def _errors(self, shape: Json | bool, value: object) -> list[Any]:
        try:
            return list(self._validator.evolve(schema=shape).iter_errors(value))
        except (re.error, Unresolvable):
            return []  # a pattern that Python lacks, or a schema kept elsewhere: the server checks

    @cached_property
    def _validator(self) -> Any:
        schema = self.remote.input_schema
        # Without a registry of its own, it would fetch any address that a `$ref` names.
        return _dialect(schema)(schema, registry=Registry())


def _dialect(schema: Json) -> Any:
    return validator_for(schema, Draft202012Validator)


def mcp_tool(server: McpServer, remote: RemoteTool) -> Tool:
    """Wrap a server's tool. It is a write unless the operator lists it in `reads`."""
    reads, schema = remote.name in server.entry.reads, remote.input_schema
    try:
        # Checking formats would refuse a pattern that only Python can't read.
        _dialect(schema).check_schema(schema, format_checker=None)
    except SchemaError as error:
        # One bad schema would make the model's API refuse every request.
        raise BadInput(f"its JSON schema is invalid at {error.json_path}") from error
    names = list(plain_schema(schema)["properties"])
    if "replaces" in names and not reads:
        raise BadInput("it has a parameter called `replaces`, which Nodbot uses to correct a card")

    async def call(arguments: Json) -> Json:
        return await server.call(remote.name, arguments, acts=not reads)

    title = f"{server.name}: {remote.name}"
    return McpTool(
        call,
        category=f"mcp:{server.name}",
        effect=Effect.READ if reads else Effect.WRITE,
        title=Text(title, title),
        private=server.entry.private,
        untrusted=True,
        sends_out=names if reads else (),
        server_name=server.name,
        remote=remote,
    )
