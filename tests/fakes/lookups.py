"""Frankfurter, Finnhub and four search engines, by their documentation. All figures are made up."""

import re
from contextlib import asynccontextmanager
from datetime import date, timedelta

from aiohttp import web

from tests.fakes.base import loopback

KEY = "lookup-secret-key"
_FIRST_DAY = date(1999, 1, 4)
_PER_DOLLAR = {"USD": 1, "KRW": 1450.25, "EUR": 0.92, "JPY": 150.4}
_LISTINGS = {
    "APC.DE": ("APPLE INC", 170.0),
    "APLE": ("APPLE HOSPITALITY REIT INC", 15.0),
    "AAPL": ("APPLE INC", 190.5),
    "FORD": ("FORWARD INDUSTRIES INC", 4.0),
    "F": ("FORD MOTOR CO", 12.0),
    "DAL": ("DELTA AIR LINES INC", 48.0),
    "DLA": ("DELTA APPAREL INC", 3.0),
    "BRK.B": ("BERKSHIRE HATHAWAY INC-CL B", 410.0),
    "005930.KS": ("SAMSUNG ELECTRONICS CO LTD", 71_000.0),
}


class LookupServices:
    def __init__(self, clock):
        self._clock = clock
        self.requests = []
        self.broken = None
        """Makes a response to give instead."""
        self.paid_plan = False
        self.hits = [("Tom & Jerry", "https://example.com/tom", "A cat & a mouse")]

    @asynccontextmanager
    async def serving(self):
        routes = [
            ("GET", "/frankfurter/v2/rate/{base}/{quote}", self._rate),
            ("GET", "/finnhub/search", self._symbols),
            ("GET", "/finnhub/quote", self._quote),
            ("GET", "/wikipedia/{language}/w/rest.php/v1/search/page", self._wikipedia),
            ("POST", "/tavily/search", self._tavily),
            ("GET", "/brave/res/v1/web/search", self._brave),
            ("GET", "/searxng/search", self._searxng),
        ]
        served = (web.route(method, path, self._noted(answer)) for method, path, answer in routes)
        async with loopback(*served) as self.url:
            names = ("frankfurter", "finnhub", "tavily", "brave")
            self.settings = {f"{name.upper()}_URL": f"{self.url}/{name}" for name in names}
            self.settings["WIKIPEDIA_URL"] = f"{self.url}/wikipedia/{{language}}"
            yield self

    def _noted(self, answer):
        async def handle(request):
            self.requests.append(request)
            return self.broken() if self.broken else web.json_response(await answer(request))

        return handle

    async def _rate(self, request):
        base, quote = request.match_info["base"], request.match_info["quote"]
        today = self._clock().date()
        day = date.fromisoformat(request.query.get("date", str(today - timedelta(1))))
        if not {base, quote} <= set(_PER_DOLLAR):
            raise web.HTTPUnprocessableEntity(text='{"message": "invalid currency"}')
        if not _FIRST_DAY <= day <= today:
            raise web.HTTPNotFound(text='{"message": "not found"}')
        day -= timedelta(max(0, day.weekday() - 4))
        prices = _PER_DOLLAR | ({"KRW": 1300} if day.year < today.year else {})
        rate = round(prices[quote] / prices[base], 5)
        return {"date": str(day), "base": base, "quote": quote, "rate": rate}

    async def _symbols(self, request):
        _demand(request, "X-Finnhub-Token", KEY)
        words = request.query["q"].upper().rstrip(".")
        result = [
            {"description": name, "displaySymbol": symbol, "symbol": symbol, "type": "Common Stock"}
            for symbol, (name, _) in _LISTINGS.items()
            if words in name or words in symbol
        ]
        return {"count": len(result), "result": result}

    async def _quote(self, request):
        _demand(request, "X-Finnhub-Token", KEY)
        symbol = request.query["symbol"]
        if symbol.endswith((".KS", ".DE")) and not self.paid_plan:
            raise web.HTTPForbidden(text='{"error": "no access"}')
        if symbol not in _LISTINGS:
            return dict.fromkeys(["c", "h", "l", "o", "pc", "t"], 0) | {"d": None, "dp": None}
        price, closed = _LISTINGS[symbol][1], self._clock() - timedelta(hours=4)
        day = {"h": price + 1, "l": price - 2, "o": price - 1, "pc": price - 1.5}
        return day | {"c": price, "d": 1.5, "dp": 0.79, "t": int(closed.timestamp())}

    async def _wikipedia(self, request):
        if not request.headers["User-Agent"].startswith("Nodbot/"):
            raise web.HTTPForbidden
        if len(self.requests) > 10 and not re.search("@|://", request.headers["User-Agent"]):
            raise web.HTTPTooManyRequests
        pages = [
            {"id": 1, "key": title.replace(" ", "_"), "title": title, "description": None}
            | {"excerpt": _highlighted(text, '<span class="searchmatch">', "</span>")}
            for title, _, text in self.hits[: int(request.query["limit"])]
        ]
        return {"pages": pages}

    async def _tavily(self, request):
        _demand(request, "Authorization", f"Bearer {KEY}")
        asked = await request.json()
        if len(asked["query"]) > 400 or asked["max_results"] > 20:
            raise web.HTTPBadRequest
        return {"results": self._results()[: asked["max_results"]]}

    async def _brave(self, request):
        if request.headers.get("X-Subscription-Token") != KEY:
            error = '{"error": {"status": 422, "code": "SUBSCRIPTION_TOKEN_INVALID"}}'
            raise web.HTTPUnprocessableEntity(text=error)
        if len(request.query["q"]) > 400 or len(request.query["q"].split()) > 50:
            raise web.HTTPUnprocessableEntity
        results = [
            {"title": title, "url": url, "description": _highlighted(text, "<strong>", "</strong>")}
            for title, url, text in self.hits[: int(request.query["count"])]
        ]
        return {"type": "search"} | ({"web": {"results": results}} if results else {})

    async def _searxng(self, request):
        if request.query["format"] != "json":
            raise web.HTTPForbidden
        results = [each | {"publishedDate": None} for each in self._results()]
        table = {"template": "keyvalue.html", "url": None, "title": "", "kvmap": {"a": 1}}
        return {"results": [table, *results], "unresponsive_engines": []}

    def _results(self):
        return [{"title": title, "url": url, "content": text} for title, url, text in self.hits]


def _demand(request, header, value):
    if request.headers.get(header) != value:
        raise web.HTTPUnauthorized(text=f'{{"error": "bad key {request.headers.get(header)}"}}')


def _highlighted(text, opening, closing):
    return text.replace("&", "&amp;").replace("cat", f"{opening}cat{closing}")
