import pytest
from aiohttp import web

from integrations.failures import Failure
from integrations.lookup.search import Wikipedia
from tests.fakes.lookups import KEY


@pytest.fixture
def engines(lookups):
    return {
        "Wikipedia": {},
        "Tavily": {"TAVILY_API_KEY": KEY},
        "Brave Search": {"BRAVE_API_KEY": KEY},
        "SearXNG": {"SEARXNG_URL": f"{lookups.url}/searxng/"},
    }


@pytest.mark.parametrize("engine", ["Wikipedia", "Tavily", "Brave Search", "SearXNG"])
async def test_each_engine_gives_plain_bounded_hits(set_up, lookups, engines, engine):
    call = await set_up(**engines[engine])
    article = f"{lookups.url}/wikipedia/en/wiki/Tom_%26_Jerry"
    url = article if engine == "Wikipedia" else "https://example.com/tom"
    assert await call.result("search_web", query="cat & mouse") == {
        "results": [{"title": "Tom & Jerry", "url": url, "snippet": "A cat & a mouse"}],
        "source": engine,
        "date": "2027-02-10",
    }

    lookups.hits = [("Long", "https://example.com", "cut emoji \ud83d " * 900)] * 30
    results = (await call.result("search_web", query="long", limit=3))["results"]
    assert [len(each["snippet"].encode().decode()) for each in results] == [501] * 3

    lookups.hits = []
    assert "found nothing" in (await call.result("search_web", query="nothing"))["note"]
    lookups.broken = lambda: web.Response(status=500)
    assert f"{engine} isn't" in await call.error("search_web", query="down")


async def test_a_korean_query_goes_to_the_korean_wikipedia_as_typed(call, lookups):
    await call.result("search_web", query="세종대왕 & limit=1#")
    (request,) = lookups.requests
    assert (request.match_info["language"], request.query["q"]) == ("ko", "세종대왕 & limit=1#")


@pytest.mark.parametrize(
    ("engine", "answer", "cause"),
    [
        ("Tavily", {"status": 401}, "check TAVILY_API_KEY"),
        ("Tavily", {"status": 432}, "usage limit"),
        ("Brave Search", {"status": 429}, "usage limit"),
        ("SearXNG", {"status": 403}, "search.formats"),
        ("SearXNG", {"text": '{"results": [], "unresponsive_engines": [["x", "slow"]]}'}, "isn't"),
    ],
)
async def test_a_refusal_names_its_cause(set_up, lookups, engines, engine, answer, cause):
    lookups.broken = lambda: web.Response(**answer)
    assert cause in await (await set_up(**engines[engine])).error("search_web", query="cat")


async def test_wikipedia_allows_more_to_a_client_with_a_contact(http, lookups):
    url = lookups.settings["WIKIPEDIA_URL"]
    for number in range(11):
        assert await Wikipedia(http, url, "nod@team.test").search(f"cat {number}", 1)
    with pytest.raises(Failure, match="usage limit"):
        await Wikipedia(http, url, "").search("cat", 1)


async def test_brave_gets_no_more_words_than_it_takes(set_up):
    call = await set_up(BRAVE_API_KEY=KEY)
    assert (await call.result("search_web", query="cat " * 60))["results"]


async def test_open_meteo_names_a_wrong_key_and_its_limit(set_up, weather):
    call = await set_up(OPEN_METEO_API_KEY="stale", **weather.settings)
    assert "check OPEN_METEO_API_KEY" in await call.error("get_weather", city="Seoul")
    weather.broken = lambda: web.Response(status=429)
    assert "usage limit" in await call.error("get_weather", city="Seoul")


async def test_brave_refuses_a_key_in_its_own_way(set_up):
    call = await set_up(BRAVE_API_KEY="stale")
    assert "check BRAVE_API_KEY" in await call.error("search_web", query="cat")
