"""A model that never stops, on both APIs."""

import asyncio
import json
from contextlib import aclosing, suppress
from itertools import chain, repeat

import pytest
from aiohttp import web

from integrations.llm.assembler import MAX_TEXT
from integrations.llm.chat_completions import ChatCompletions
from integrations.llm.endpoint import Endpoint
from integrations.llm.messages import UserMessage
from integrations.llm.model import ModelRequest
from integrations.llm.responses import Responses
from tests.fakes.base import loopback

PIECE = "다시 " * 1000
CALL = {"type": "function_call", "name": "send_email", "call_id": "1", "arguments": ""}


def chunk(finish=None, **delta):
    return {"choices": [{"delta": delta, "finish_reason": finish}]}


def arguments(piece):
    return chunk(tool_calls=[{"index": 0, "function": {"name": "send_email", "arguments": piece}}])


def event(kind, **fields):
    return {"type": f"response.{kind}", **fields}


async def completed(api, events):
    """It returns only once the server has stopped writing."""
    stopped = asyncio.Event()

    async def answer(request):
        response = web.StreamResponse()
        await response.prepare(request)
        with suppress(ConnectionError, asyncio.CancelledError):
            for each in events:
                await response.write(f"data: {json.dumps(each)}\n\n".encode())
                await asyncio.sleep(0)
        stopped.set()
        return response

    async with (
        loopback(web.post("/{path:.*}", answer)) as url,
        aclosing(Endpoint(url, "key", "MODEL_KEY", 30, 0)) as endpoint,
        asyncio.timeout(30),
    ):
        completion = await api(endpoint, "m").complete(ModelRequest([UserMessage.of("Go on.")]))
        await stopped.wait()
    return completion


@pytest.mark.parametrize(
    ("api", "each"),
    [(ChatCompletions, chunk(content=PIECE)), (Responses, event("output_text.delta", delta=PIECE))],
)
async def test_endless_text_is_cut_off_and_still_counts_as_used(api, each):
    completion = await completed(api, repeat(each))
    assert completion.cut_off
    assert MAX_TEXT - 5 < len(completion.message.text.encode()) <= MAX_TEXT
    assert completion.usage.output_tokens >= MAX_TEXT // 4
    assert not completion.message.vendor_fields


@pytest.mark.parametrize(
    ("api", "first", "each"),
    [
        (ChatCompletions, arguments('{"body": "'), arguments(PIECE)),
        (
            Responses,
            event("output_item.added", item=CALL),
            event("function_call_arguments.delta", delta=PIECE),
        ),
    ],
)
async def test_a_call_with_endless_arguments_never_runs(api, first, each):
    (call,) = (await completed(api, chain([first], repeat(each)))).message.calls
    assert (call.name, call.arguments, "cut off" in call.defect) == ("send_email", {}, True)


@pytest.mark.parametrize(
    ("api", "each"),
    [
        (ChatCompletions, chunk(reasoning_content=PIECE)),
        (Responses, event("reasoning_text.delta", delta=PIECE)),
    ],
)
async def test_endless_reasoning_ends(api, each):
    completion = await completed(api, repeat(each))
    assert (completion.cut_off, completion.message.text) == (True, "")


async def test_long_arguments_arrive_whole():
    body = {"body": "가" * 40_000}
    written = json.dumps(body)
    streams = {
        ChatCompletions: [arguments(written), chunk("tool_calls")],
        Responses: [
            event("output_item.added", item=CALL),
            event("function_call_arguments.delta", delta=written),
            event("output_item.done", item=CALL | {"arguments": written}),
            event("completed", response={}),
        ],
    }
    for api, events in streams.items():
        assert [call.arguments for call in (await completed(api, events)).message.calls] == [body]
