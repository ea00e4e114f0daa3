"""What particular vendors send, need and charge."""

import json
import logging
from contextlib import aclosing, asynccontextmanager
from itertools import pairwise

import jsonschema
import pytest
from aiohttp import web
from anthropic.types.message_create_params import MessageCreateParamsStreaming
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter, ValidationError

from integrations.llm import written_calls
from integrations.llm.anthropic_messages import AnthropicMessages
from integrations.llm.chat_completions import ChatCompletions
from integrations.llm.endpoint import Endpoint
from integrations.llm.entry import ModelEntry, Price
from integrations.llm.messages import (
    AssistantMessage,
    SystemMessage,
    ToolCall,
    ToolResult,
    UserMessage,
)
from integrations.llm.model import ModelFailure, ModelRequest, Usage
from integrations.llm.reasoning_tags import ReasoningFilter
from integrations.llm.refusals import Refusal
from integrations.llm.responses import Responses
from tests.fakes.base import loopback

HELLO = [SystemMessage("Be brief."), UserMessage.of("Hi")]
STOP = {"choices": [{"delta": {"content": "Hello"}, "finish_reason": "stop"}]}
COMPLETED = {"type": "response.completed", "response": {}}
END_TURN = {"type": "message_delta", "delta": {"stop_reason": "end_turn"}}


@asynccontextmanager
async def server(*events, status=200, package="openai"):
    """Gives its endpoint, and the bodies that it gets."""
    bodies = []

    async def answer(request):
        bodies.append(await request.json())
        if status != 200:
            return web.json_response(events[0], status=status, headers={"x-request-id": "req_7"})
        return web.Response(text="".join(f"data: {json.dumps(each)}\n\n" for each in events))

    async with (
        loopback(web.post("/{path:.*}", answer)) as url,
        aclosing(Endpoint(url, "key", "KEY", 5, 0, package)) as endpoint,
    ):
        yield endpoint, bodies


@pytest.mark.parametrize(
    ("status", "error", "kind", "words"),
    [
        (429, {"message": "Too many tokens per minute"}, "Outage", "too many requests"),
        (400, {"code": "ThrottlingException", "message": "Too many tokens"}, "Outage", "minute"),
        (429, {"code": "insufficient_quota"}, "Outage", "out of quota"),
        (413, {"code": "rate_limit_exceeded", "message": "Too large"}, "ContextOverflow", "less"),
        (400, {"code": "context_length_exceeded"}, "ContextOverflow", "less"),
        (400, {"message": "Input is too long for requested model."}, "ContextOverflow", "less"),
        (400, {"message": "This model's maximum prompt length is 8192"}, "ContextOverflow", "less"),
        (
            400,
            {"message": "The input token count (9) exceeds the limit"},
            "ContextOverflow",
            "less",
        ),
        (422, {"message": "`inputs` must have less than 4096 tokens"}, "ContextOverflow", "less"),
        (403, {"message": "Project does not have access to model"}, "Outage", "may use this"),
        (None, {"type": "overloaded_error"}, "Transient", "isn't reachable"),
    ],
)
def test_status_and_code_decide_before_wording(status, error, kind, words):
    failure = Refusal.of(status, {"error": error}, {}).failure("KEY")
    assert (type(failure).__name__, words in str(failure)) == (kind, True)


@pytest.mark.parametrize(
    ("status", "sent", "logged"),
    [
        (
            400,
            [{"error": {"status": "INVALID_ARGUMENT", "message": "No"}}],
            "INVALID_ARGUMENT, request req_7",
        ),
        (200, {"type": "response.failed", "response": {"error": {"code": "bad_x"}}}, "code bad_x"),
        (200, {"type": "error", "code": "server_error", "message": "No"}, "code server_error"),
    ],
)
async def test_the_log_has_a_failures_code_and_request_id(status, sent, logged, caplog):
    caplog.set_level(logging.WARNING)
    async with server(sent, status=status) as (endpoint, _):
        with pytest.raises(ModelFailure):
            await Responses(endpoint, "m").complete(ModelRequest(HELLO))
    assert logged in caplog.text


@given(st.lists(st.integers(0, 80), max_size=12))
def test_reasoning_is_left_out_however_the_stream_is_cut(cuts):
    text = "\n<think>a <b></think> <reasoning>c</reasoning>\nWrite <think> first."
    edges, reader = [0, *sorted(cuts), 200], ReasoningFilter()
    pieces = (text[a:b] for a, b in pairwise(edges))
    assert "".join(map(reader.answer_in, pieces)) == "Write <think> first."


@pytest.mark.parametrize(
    ("text", "said", "calls"),
    [
        ('{"name": "add", "arguments": {"n": 1}}', "", [{"n": 1}]),
        ('```json\n[{"name": "add", "parameters": {"n": 1}}]\n```', "", [{"n": 1}]),
        ('On it.\n<tool_call>{"name": "add", "arguments": {}}</tool_call>', "On it.", [{}]),
        (
            '<function=add>{"n": 1}</function><function=add>{"n": 2}</function>',
            "",
            [{"n": 1}, {"n": 2}],
        ),
        ("<tool_call><function=add><parameter=n>\n1\n</parameter></function>", "", [{"n": "1"}]),
        ('{"name": "Ada", "arguments": {}}', None, []),
        ('It looks like `<tool_call>{"name": "add", "arguments": {}}`.', None, []),
    ],
)
def test_a_call_written_as_text_is_read_and_other_text_is_not(text, said, calls):
    before, found = written_calls.read(text, ["add"])
    assert (before, [json.loads(each) for _, each in found]) == (
        text if said is None else said,
        calls,
    )


async def test_only_fields_that_a_vendor_needs_go_back():
    fields = {"channel": "final", "token_id": 7, "reasoning_details": [{"a": 1}]}
    messages = [*HELLO, AssistantMessage("Hello", (), fields), UserMessage.of("And?")]
    async with server(STOP) as (endpoint, bodies):
        for service in ("groq", "deepseek"):
            await ChatCompletions(endpoint, "deepseek-r1", {}, service).complete(
                ModelRequest(messages)
            )
    extras = [set(each["messages"][2]) - {"role", "content"} for each in bodies]
    assert extras == [{"reasoning_details"}, {"reasoning_details", "reasoning_content"}]


async def test_claude_is_asked_to_cache_through_openrouter():
    async with server(STOP) as (endpoint, bodies):
        await ChatCompletions(endpoint, "anthropic/claude-x", {}, "openrouter").complete(
            ModelRequest(HELLO)
        )
    assert [m["content"][0]["cache_control"] for m in bodies[0]["messages"]] == [
        {"type": "ephemeral"}
    ] * 2


async def test_reasoning_that_came_unsealed_is_not_sent_back():
    call = ToolCall("add", {}, id="c1")
    items = [{"type": "reasoning", "id": "rs_1"}, {"type": "function_call", "id": "fc_1"}]
    messages = [*HELLO, AssistantMessage("", [call], {"output_items": items}), ToolResult(call, 2)]
    async with server(COMPLETED) as (endpoint, bodies):
        await Responses(endpoint, "m", {}, "azure").complete(ModelRequest(messages))
    assert bodies[0]["include"] == ["reasoning.encrypted_content"]
    assert not any("id" in item for item in bodies[0]["input"])


async def test_two_messages_stay_apart_and_a_filter_is_named():
    message = {"item": {"type": "message"}}
    one = [
        message | {"type": "response.output_item.added"},
        {"type": "response.output_text.delta", "delta": "One."},
        message | {"type": "response.output_item.done"},
    ]
    async with server(*one, *one, COMPLETED) as (endpoint, _):
        answer = await Responses(endpoint, "m").complete(ModelRequest(HELLO))
    assert answer.message.text == "One.\n\nOne."
    filtered = {"incomplete_details": {"reason": "content_filter"}}
    async with server({"type": "response.incomplete", "response": filtered}) as (endpoint, _):
        with pytest.raises(ModelFailure, match="content rules"):
            await Responses(endpoint, "m").complete(ModelRequest(HELLO))


async def test_a_request_to_claude_fits_its_api_and_is_cached():
    theirs, own = ToolCall("add", {}, id="add:0"), ToolCall("add", {"n": 1}, id="toolu_1")
    thinking = {"type": "thinking", "thinking": "Hm.", "signature": "s"}
    messages = [*HELLO, *[AssistantMessage("", [theirs]), ToolResult(theirs, 1)] * 2]
    messages += [
        AssistantMessage("So.", [own], {"thinking_blocks": [thinking]}),
        ToolResult(own, 2),
    ]
    used = {"input_tokens": 5, "cache_read_input_tokens": 90, "cache_creation_input_tokens": 20}
    began = {"type": "message_start", "message": {"usage": used}}
    tools = [{"name": "add", "description": "Add.", "parameters": {"type": "object"}}]
    async with server(began, END_TURN, package="anthropic") as (endpoint, bodies):
        answer = await AnthropicMessages(endpoint, "claude-x").complete(
            ModelRequest(messages, tools)
        )
    (body,) = bodies
    jsonschema.validate(body, TypeAdapter(MessageCreateParamsStreaming).json_schema())
    assert [each["role"] for each in body["messages"]] == ["user", "assistant"] * 3 + ["user"]
    blocks = [block for each in body["messages"] for block in each["content"]]
    ids = [each["id"] for each in blocks if each["type"] == "tool_use"]
    assert ids == [each["tool_use_id"] for each in blocks if each["type"] == "tool_result"]
    assert len(set(ids)) == 3
    assert ":" not in "".join(ids)
    assert body["messages"][-2]["content"][0] == thinking
    assert [each for each in [*body["system"], *blocks] if "cache_control" in each] == [
        body["system"][0],
        blocks[-1],
    ]
    assert answer.usage == Usage(1, 115, 0, cached_tokens=90, cache_write_tokens=20)


async def test_reasoning_and_cache_writes_are_priced():
    used = {"prompt_tokens": 35, "completion_tokens": 12, "total_tokens": 109}
    used["prompt_tokens_details"] = {"cached_tokens": 10, "cache_write_tokens": 20}
    async with server(STOP | {"usage": used}) as (endpoint, _):
        usage = (await ChatCompletions(endpoint, "m").complete(ModelRequest(HELLO))).usage
    assert Price(input=4, output=10, cached=1).of(usage) * 1e6 == pytest.approx(20 + 10 + 100 + 740)


@pytest.mark.parametrize(
    ("table", "url", "api"),
    [
        ({"vendor": "groq", "model": "m"}, "https://api.groq.com/openai/v1", "chat"),
        ({"vendor": "anthropic", "model": "m"}, "https://api.anthropic.com/v1", "anthropic"),
        (
            {"vendor": "azure", "model": "m", "url": "https://a.openai.azure.com/"},
            "com/openai/v1",
            "responses",
        ),
        ({"model": "gpt-5.6", "url": "https://a.openai.azure.com/openai/v1"}, "/v1", "responses"),
        (
            {"vendor": "bedrock", "region": "r", "model": "openai.gpt-5.4"},
            "r.api.aws/openai/v1",
            "responses",
        ),
        ({"vendor": "bedrock", "region": "r", "model": "openai.gpt-oss-20b"}, "aws/v1", "chat"),
        (
            {"vendor": "bedrock", "region": "r", "model": "anthropic.claude"},
            "aws/anthropic/v1",
            "anthropic",
        ),
    ],
)
def test_presets(table, url, api):
    entry = ModelEntry.model_validate(table)
    assert (entry.url.endswith(url), entry.chosen_api) == (True, api)


@pytest.mark.parametrize(("vendor", "needs"), [("azure", "`url`"), ("bedrock", "`region`")])
def test_a_preset_says_what_it_lacks(vendor, needs):
    with pytest.raises(ValidationError, match=needs):
        ModelEntry.model_validate({"vendor": vendor, "model": "m"})
