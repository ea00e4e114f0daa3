"""Schemas and results as servers written in other languages give them."""

import re
from types import SimpleNamespace

import pytest
from mcp.types import CallToolResult
from mcp.types import Tool as RemoteTool

from integrations.failures import BadInput
from integrations.mcp.entry import McpEntry
from integrations.mcp.results import result_of
from tests.fakes.site import Site
from tools.mcp import mcp_tool


def tool_with(name="act", **schema):
    async def echo(_, arguments, acts):
        return arguments

    server = SimpleNamespace(name="hub", entry=McpEntry(command="unused"), call=echo)
    return mcp_tool(server, RemoteTool(name=name, input_schema={"type": "object"} | schema))


async def sent(tool, **given):
    return await tool.run(None, await tool.prepare(None, given))


def test_names_fit_models_apis_and_stay_apart():
    given = ["a_b", "a.b", "a/b", "찾기", "쓰기", "x" * 70 + "1", "x" * 70 + "2"]
    names = [tool_with(name).name for name in given]
    assert (names[0], len(set(names))) == ("hub_a_b", len(given))
    assert all(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name) for name in names)


def test_the_offered_schema_is_one_plain_object():
    tool = tool_with(
        properties={
            "title": {"title": "Title", "type": ["string", "null"]},
            "size": {"anyOf": [{"$ref": "#/$defs/Size"}, {"type": "null"}], "default": None},
            "rows": {"type": "array"},
            "anything": True,
        },
        oneOf=[{"properties": {"id": {"type": "integer"}}, "required": ["id"]}],
        **{"$defs": {"Size": {"type": "string", "enum": ["S", "L"]}}},
    )
    assert tool.schema["parameters"] == {
        "type": "object",
        "required": [],
        "properties": {
            "title": {"type": "string"},
            "size": {"type": "string", "enum": ["S", "L"]},
            "rows": {"type": "array", "items": {}},
            "anything": {},
            "id": {"type": "integer"},
        },
    }
    with pytest.raises(BadInput, match="not valid under any"):
        tool.validate(None, {"title": "no id"})


async def test_arguments_are_sent_in_the_types_that_the_schema_names():
    kinds = {"ctx": "string", "zip": "string", "n": "number", "on": "boolean", "skip": "string"}
    properties = {name: {"type": kind} for name, kind in kinds.items()}
    tool = tool_with(
        properties=properties | {"parent": {"type": ["string", "null"]}}, required=["ctx", "parent"]
    )
    arguments = await sent(tool, ctx="", zip=4524, n="1.5", on="false", skip="", parent=None)
    assert arguments == {"ctx": "", "zip": "4524", "n": 1.5, "on": False, "parent": None}
    assert (await sent(tool, ctx="[1]"))["ctx"] == "[1]"
    for given, cause in [
        ({}, "'ctx' is a required property"),
        ({"ctx": "a", "n": "NaN"}, "n: 'NaN' is not of type 'number'"),
        ({"ctx": "a", "typo": 1}, "typo: no such parameter"),
    ]:
        with pytest.raises(BadInput, match=cause):
            await sent(tool, **given)


async def test_a_schema_that_refers_to_itself_is_checked_at_every_depth():
    node = {"type": "object", "properties": {"next": {"$ref": "#/$defs/Node"}}}
    tool = tool_with(properties={"head": {"$ref": "#/$defs/Node"}}, **{"$defs": {"Node": node}})
    assert "$defs" in tool.schema["parameters"]
    with pytest.raises(BadInput, match=r"head\.next\.next"):
        await sent(tool, head={"next": {"next": 1}})


async def test_what_cannot_be_checked_here_is_left_to_the_server_and_nothing_is_fetched():
    async with Site().serving() as site:
        word = {"type": "string", "pattern": r"^\p{L}+$"}
        tool = tool_with(properties={"word": word, "far": {"$ref": site.numeric_url}})
        assert await sent(tool, word="말", far=1) == {"word": "말", "far": 1}
    assert not site.requests


def test_an_invalid_schema_is_refused():
    with pytest.raises(BadInput, match=r"invalid at \$\.properties\.a\.type"):
        tool_with(properties={"a": {"type": "text"}})


def test_a_result_keeps_its_text_and_says_what_it_leaves_out():
    blocks = [
        {"type": "text", "text": "Done"},
        {"type": "resource", "resource": {"uri": "note://1", "text": "A note"}},
        {"type": "resource_link", "uri": "note://2", "name": "More"},
        {"type": "image", "data": "AAAA", "mimeType": "image/png"},
    ]
    assert result_of(CallToolResult.model_validate({"content": blocks}))["result"].split("\n") == [
        *("Done", "A note", "More: note://2", "[image left out: only text is passed on]")
    ]
    long = result_of(CallToolResult(content=[], structured_content={"rows": "x" * 60_000}))
    assert (len(long["result"]), long["shortened"]) == (50_000, "50000 of 60012 characters")
