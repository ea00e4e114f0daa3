"""A scripted model, behind both of OpenAI's APIs, that refuses what real vendors refuse."""

import asyncio
import json
from collections import deque
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from itertools import count

from aiohttp import web

from tests.fakes import vendors
from tests.fakes.base import Observable, loopback

KEY = "sk-test-secret-key"
_ids = count(1)


@dataclass
class Stream:
    """Deltas to send. An `asyncio.Event` among them is waited for."""

    deltas: list
    finish: str | None = "stop"


@dataclass
class Refusal:
    status: int
    message: str = "no"
    headers: dict = field(default_factory=lambda: {"x-should-retry": "false"})


def says(text):
    return Stream([{"content": text[at : at + 400]} for at in range(0, len(text), 400)])


def call(name, /, **arguments):
    return name, json.dumps(arguments, ensure_ascii=False)


def calls(*named, text=None):
    deltas = [{"content": text}] if text else []
    for index, (name, arguments) in enumerate(named):
        head = {"id": f"call_{next(_ids)}", "type": "function", "function": {"name": name}}
        half = len(arguments) // 2
        pieces = [{"function": {"arguments": p}} for p in (arguments[:half], arguments[half:])]
        deltas += [{"tool_calls": [{"index": index} | piece]} for piece in (head, *pieces)]
    return Stream(deltas, "tool_calls")


def uses(name, /, **arguments):
    return calls(call(name, **arguments))


def stalls():
    return Stream([asyncio.Event()])


class ScriptedModel(Observable):
    def __init__(self):
        super().__init__()
        self.script = deque()
        self.requests = []
        self.faults = []
        self.lacks = set()
        """The parameters that it refuses."""
        self.refused = 0
        self.most_characters = 1_000_000

    def will(self, *answers):
        """Each is a text, a `Stream`, a `Refusal`, or a function from the request to one."""
        self.script.extend(answers)

    @property
    def prompt(self):
        return json.dumps(self.requests[-1]["messages"][1:], ensure_ascii=False)

    @property
    def results(self):
        messages = self.requests[-1]["messages"]
        return [json.loads(each["content"]) for each in messages if each["role"] == "tool"]

    @asynccontextmanager
    async def serving(self):
        routes = [
            web.post(f"/v1/{api}", self._complete) for api in ("chat/completions", "responses")
        ]
        routes.append(web.post("/v1/audio/transcriptions", self._transcribe))
        async with loopback(*routes, web.get("/v1/models", self._list)) as url:
            self.settings = {"OPENAI_BASE_URL": f"{url}/v1", "OPENAI_API_KEY": KEY}
            yield self

    async def _transcribe(self, request):
        """A clip here is its own words."""
        return web.json_response({"text": (await request.post())["file"].file.read().decode()})

    async def _list(self, request):
        if (given := request.headers["Authorization"]) != f"Bearer {KEY}":
            return _refuse(Refusal(401, f"Incorrect API key provided: {given}"))
        return web.json_response({"data": [{"id": "gpt-5.4-mini"}]})

    async def _complete(self, request):
        body, responses = await request.json(), request.path.endswith("/responses")
        if len(json.dumps(body, ensure_ascii=False)) > self.most_characters:
            return _refuse(Refusal(400, "This model's maximum context length was exceeded."))
        body, fault = vendors.responses_as_chat(body) if responses else (body, None)
        if lacking := self.lacks & set(body):
            self.refused += 1
            return _refuse(Refusal(400, f"{body['model']} does not support {lacking.pop()}"))
        self.requests.append(body)
        self.changed()
        fault = fault or vendors.fault_in_chat(body)
        if fault := fault or (None if self.script else "the script has run out"):
            self.faults.append(fault)
            return _refuse(Refusal(400, fault))
        answer = self.script.popleft()
        answer = answer(body) if callable(answer) else answer
        if isinstance(answer, Refusal):
            return _refuse(answer)
        stream = says(answer) if isinstance(answer, str) else answer
        deltas = vendors.in_the_way_asked(body, stream.deltas)
        events = vendors.response_events(deltas) if responses else _chunks(deltas, stream.finish)
        return await _stream(request, events)


def _chunks(deltas, finish):
    for delta in deltas:
        bare = isinstance(delta, asyncio.Event) or "error" in delta
        yield delta if bare else {"choices": [{"index": 0, "delta": delta}]}
    if finish:
        yield {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]}
        yield {"choices": [], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}
        yield "[DONE]"


async def _stream(request, events):
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(request)
    for event in events:
        if isinstance(event, asyncio.Event):
            await event.wait()
        else:
            await response.write(
                f"data: {event if event == '[DONE]' else json.dumps(event)}\n\n".encode()
            )
    return response


def _refuse(refusal):
    error = {"error": {"message": refusal.message}}
    return web.json_response(error, status=refusal.status, headers=refusal.headers)
