"""Listings and share prices, from Finnhub."""

import re
from datetime import datetime

from pydantic import BaseModel, Field

from integrations.failures import Failure
from integrations.http.client import Http, Response
from integrations.lookup.refusals import accepted
from integrations.wording import Text

SERVICE = "Finnhub"

_SYMBOL = re.compile(r"[A-Z0-9]{1,10}(?:[.-][A-Z]{1,3}){0,2}")
_LEGAL_FORMS = {
    *("the", "inc", "incorporated", "corp", "corporation", "co", "company", "com"),
    *("ltd", "limited", "plc", "sa", "ag", "nv", "se"),
}
_NO_KEY = Text(
    "Share prices need a Finnhub key. Whoever runs Nodbot can set FINNHUB_API_KEY.",
    "주가를 조회하려면 Finnhub 키가 필요합니다. 운영자가 FINNHUB_API_KEY를 설정해야 합니다.",
)
_NOT_IN_PLAN = Text(
    "Nodbot's Finnhub plan doesn't cover {symbol}. The free plan has US listings only.",
    "Nodbot의 Finnhub 요금제로는 {symbol} 종목을 조회할 수 없습니다. "
    "무료 요금제는 미국 상장 종목만 지원합니다.",
)


class Listing(BaseModel):
    """A company's symbol and name."""

    symbol: str
    name: str = Field(default="", validation_alias="description")


class _Listings(BaseModel):
    result: list[Listing]


class Quote(BaseModel):
    """A share's latest price."""

    price: float = Field(alias="c")
    change: float | None = Field(None, alias="d")
    change_percent: float | None = Field(None, alias="dp")
    open: float | None = Field(None, alias="o")
    high: float | None = Field(None, alias="h")
    low: float | None = Field(None, alias="l")
    previous_close: float | None = Field(None, alias="pc")
    time: datetime = Field(alias="t")


class Finnhub:
    """The client of Finnhub."""

    def __init__(self, http: Http, url: str, key: str) -> None:
        self._http = http
        self._url = url.rstrip("/")
        self._key = key

    async def find(self, words: str) -> list[Listing]:
        """The listings that fit a name or a symbol best. Several means that it is unclear."""
        response = await self._get("search", q=words)
        found = [] if response.status == 422 else _accepted(response).read(_Listings).result
        if _SYMBOL.fullmatch(words.upper()) and not found:
            return [Listing(symbol=words.upper())]  # the search misses some that have a price
        fits = [(_fit(words, listing), listing) for listing in found]
        best = max((fit for fit, _ in fits), default=None)
        return list({each.symbol: each for fit, each in fits if fit == best}.values())

    async def quote(self, symbol: str) -> Quote | None:
        response = await self._get("quote", symbol=symbol)
        if response.status == 403:
            raise Failure(_NOT_IN_PLAN.format(symbol=symbol))
        quote = _accepted(response).read(Quote)
        return quote if quote.price else None  # an unknown symbol is answered with zeros

    async def _get(self, path: str, **query: str) -> Response:
        if not self._key:
            raise Failure(_NO_KEY)
        url, headers = f"{self._url}/{path}", {"X-Finnhub-Token": self._key}
        return await self._http.look_up(SERVICE, "GET", url, params=query, headers=headers)


def is_american(symbol: str) -> bool:
    """Other markets' symbols end in their exchange (SAP.DE). A, B and C are classes of share."""
    return bool(re.fullmatch(r"[A-Z]+(?:\.[ABC])?", symbol))


def _accepted(response: Response) -> Response:
    return accepted(response, "FINNHUB_API_KEY")


def _fit(words: str, listing: Listing) -> tuple[bool, ...]:
    """Larger is better. Capitals mean a symbol: "Ford" is the car maker, and FORD is not."""
    wanted, name = _name_words(words), _name_words(listing.name)
    named = bool(wanted) and name[: len(wanted)] == wanted
    return (
        words == listing.symbol,
        named and is_american(listing.symbol),
        words.upper() == listing.symbol,
        named,
        name == wanted,
        is_american(listing.symbol),
    )


def _name_words(name: str) -> list[str]:
    words = re.findall(r"\w+", re.sub("['’]", "", name.casefold()))
    return [word for word in words if word not in _LEGAL_FORMS]
