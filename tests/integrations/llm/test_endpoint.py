"""The client's side of a model's server."""

from contextlib import aclosing, nullcontext

import pytest
from aiohttp import web

from integrations.failures import BadInput
from integrations.llm.endpoint import Endpoint
from tests.fakes.base import loopback


@pytest.mark.parametrize(
    ("reason", "stops"),
    [
        ("Incorrect API key provided", True),
        ("Missing scopes: api.model.read", False),
        ("Invalid bearer token", False),
    ],
)
async def test_only_a_key_that_is_surely_wrong_stops_start_up(reason, stops):
    asked = []

    async def refuse(request):
        asked.append(request.headers["Authorization"])
        return web.json_response({"error": {"message": reason}}, status=401)

    async with (
        loopback(web.get("/models", refuse)) as url,
        aclosing(Endpoint(url, "key", "MODEL_KEY", 5, 0)) as endpoint,
    ):
        with pytest.raises(BadInput, match="MODEL_KEY") if stops else nullcontext():
            await endpoint.check()
    assert asked == ["Bearer key"]


async def test_each_request_has_its_own_path_and_body_and_the_key():
    heard, events = [], []

    async def answer(request):
        heard.append((request.path, request.headers["Authorization"], await request.json()))
        return web.Response(text='data: {"n": 1}\n\ndata: [DONE]\n\n')

    sent = [("/a", {"say": "a longer one"}), ("/a", {"say": "안녕"}), ("/b", {})]
    async with (
        loopback(web.post("/{path}", answer)) as url,
        aclosing(Endpoint(url, "key", "MODEL_KEY", 5, 0)) as endpoint,
    ):
        for path, body in sent:
            await endpoint.stream(path, body, events.append)
    assert heard == [(path, "Bearer key", body) for path, body in sent]
    assert events == [{"n": 1}] * 3


async def test_a_query_in_the_address_stays_a_query():
    heard = []

    async def answer(request):
        heard.append(request.path_qs)
        return web.Response(text="data: [DONE]\n\n")

    async with (
        loopback(web.post("/d/responses", answer)) as url,
        aclosing(Endpoint(f"{url}/d/?api-version=2025-04-01", "k", "KEY", 5, 0)) as endpoint,
    ):
        await endpoint.stream("/responses", {}, heard.append)
    assert heard == ["/d/responses?api-version=2025-04-01"]
