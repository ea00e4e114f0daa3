"""Real services' answers and refusals, replayed through the real clients."""

import gzip
import json
import re
from contextlib import aclosing

import pytest
from aiohttp import web

from integrations.llm.anthropic_messages import AnthropicMessages
from integrations.llm.calling import ToolCaller
from integrations.llm.chat_completions import ChatCompletions
from integrations.llm.endpoint import Endpoint
from integrations.llm.messages import UserMessage
from integrations.llm.model import ModelFailure, ModelRequest
from integrations.llm.responses import Responses
from tests.fakes.base import loopback
from tests.paths import SHARED

RECORDINGS = SHARED / "data" / "models" / "recordings.jsonl.gz"
MODELS = {"chat": ChatCompletions, "responses": Responses, "anthropic": AnthropicMessages}
TOOLS = [{"name": "get_time", "parameters": {"type": "object"}}]
# What each refusal means, by words that a reader of it would go by. The rest are plain refusals.
MEANINGS = {
    "tool_use_failed": ("Transient", "couldn't write its tool call"),
    "non-?existent|not-a-": ("Outage", "wasn't found"),
    "Forbidden": ("Outage", "may use this model"),
    "Incorrect API key": ("Outage", "refused the key"),
    "--jinja": ("Unsupported", "refused this request"),
    "image input|image_url|unsupported content": ("NoPictures", "refused this request"),
    "": ("ModelFailure", "refused this request"),
}


def events_of(recording):
    lines = [line[5:] for line in recording["body"].splitlines() if line.startswith("data:")]
    return [json.loads(line) for line in lines if "[DONE]" not in line]


def in_chat(events):
    choices = [each["choices"][0] for each in events if each.get("choices")]
    deltas, text, calls = [each.get("delta", {}) for each in choices], "", {}
    for delta in deltas:
        content = delta.get("content") or ""
        text += content if isinstance(content, str) else "".join(p.get("text", "") for p in content)
        for piece in delta.get("tool_calls") or ():
            name, given = calls.get(piece["index"], ("", ""))
            new = piece["function"]
            calls[piece["index"]] = name or new["name"], given + (new.get("arguments") or "")
    usages = [each.get("usage") or each.get("x_groq", {}).get("usage") for each in events]
    used = next(filter(None, reversed(usages)), {})
    cached = (used.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
    tokens = used.get("prompt_tokens", 0), used.get("completion_tokens", 0), cached
    text = re.sub(r"<(think|reasoning)>.*?</\1>", "", text, flags=re.S)
    if text.startswith('{"name":"get_time"'):
        text, calls = "", {0: ("get_time", '{"timezone": "UTC"}')}
    return (
        text,
        list(calls.values()),
        tokens,
        any(c.get("finish_reason") == "length" for c in choices),
    )


def in_responses(events):
    items = [each["item"] for each in events if each["type"] == "response.output_item.done"]
    parts = [part for each in items if each["type"] == "message" for part in each["content"]]
    text = "".join(part.get("text") or part.get("refusal", "") for part in parts)
    calls = [(each["name"], each["arguments"]) for each in items if each["type"] == "function_call"]
    last = next(each for each in reversed(events) if "response" in each)
    used = last["response"]["usage"]
    cached = (used.get("input_tokens_details") or {}).get("cached_tokens", 0)
    tokens = used["input_tokens"], used["output_tokens"], cached
    return text, calls, tokens, last["type"] == "response.incomplete"


def in_anthropic(events):
    text, calls, used = "", {}, events[0]["message"]["usage"]
    for event in events:
        block, delta = event.get("content_block", {}), event.get("delta", {})
        text += delta.get("text", "")
        if block.get("type") == "tool_use":
            calls[event["index"]] = [block["name"], ""]
        elif event.get("index") in calls:
            calls[event["index"]][1] += delta.get("partial_json", "")
    ending = next(each for each in events if each["type"] == "message_delta")
    used |= ending["usage"]
    cached = used.get("cache_read_input_tokens") or 0
    read = used["input_tokens"] + cached + (used.get("cache_creation_input_tokens") or 0)
    cut_off = ending["delta"]["stop_reason"] == "max_tokens"
    return text, list(calls.values()), (read, used["output_tokens"], cached), cut_off


async def check(model, recording):
    streamed = []
    request = ModelRequest([UserMessage.of("Hi")], TOOLS, on_text=streamed.append)
    if recording["status"] != 200 or "tool_use_failed" in recording["body"]:
        with pytest.raises(ModelFailure) as failure:
            await model.complete(request)
        kind, words = next(v for k, v in MEANINGS.items() if re.search(k, recording["body"]))
        assert (type(failure.value).__name__, words in str(failure.value)) == (kind, True)
        return
    reader = {"chat": in_chat, "responses": in_responses, "anthropic": in_anthropic}
    text, calls, tokens, cut_off = reader[recording["api"]](events_of(recording))
    answer = await model.complete(request)
    used, made = answer.usage, answer.message.calls
    assert "".join(answer.message.text.split()) == "".join(text.split())
    assert "".join(streamed).strip() == answer.message.text
    assert (used.input_tokens, used.output_tokens, used.cached_tokens) == tokens
    assert isinstance(used.cost or 0.0, float)
    assert answer.cut_off == cut_off
    assert [each.name for each in made] == [name for name, _ in calls]
    for call, (_, arguments) in zip(made, calls, strict=True):
        unfinished = cut_off and call is made[-1]
        assert call.defect if unfinished else call.arguments == json.loads(arguments or "{}")


@pytest.mark.skipif(not RECORDINGS.exists(), reason="needs the public recordings")
@pytest.mark.parametrize("api", MODELS)
async def test_each_gives_its_answer_calls_and_usage_or_the_right_failure(api):
    recordings = [
        json.loads(line) for line in gzip.decompress(RECORDINGS.read_bytes()).splitlines()
    ]
    wrong = []

    async def replay(request):
        kind = "text/event-stream" if recording["status"] == 200 else "application/json"
        return web.Response(text=recording["body"], status=recording["status"], content_type=kind)

    package = "anthropic" if api == "anthropic" else "openai"
    async with (
        loopback(web.post("/{path:.*}", replay)) as url,
        aclosing(Endpoint(url, "key", "KEY", 5, 0, package)) as endpoint,
    ):
        for recording in (each for each in recordings if each["api"] == api):
            model = MODELS[api](endpoint, recording["model"] or "m")
            try:
                await check(
                    ToolCaller(model, "native") if recording["status"] == 200 else model, recording
                )
            except (AssertionError, ModelFailure, pytest.fail.Exception) as error:
                wrong.append(f"{recording['source']}: {error!r:.300}")
    assert not wrong, "\n".join(wrong)
