"""Search engines. Each gives the same kind of hit."""

import html
import re
from dataclasses import dataclass
from typing import Protocol
from urllib.parse import quote

from pydantic import AliasChoices, AliasPath, BaseModel, Field, OnErrorOmit

from integrations.failures import Failure
from integrations.http.client import Http, down, user_agent
from integrations.lookup.refusals import accepted, within_limit
from integrations.wording import Text

_MAX_BRAVE_WORDS = 50
_NO_JSON = Text(
    "SearXNG refused the search. Its settings.yml must list json under search.formats.",
    "SearXNG가 검색을 거부했습니다. settings.yml의 search.formats에 json이 있어야 합니다.",
)


class Hit(BaseModel):
    """One search result."""

    title: str
    url: str
    snippet: str | None = Field(
        default=None, validation_alias=AliasChoices("snippet", "content", "description")
    )
    published: str | None = Field(
        default=None, validation_alias=AliasChoices("published_date", "publishedDate", "page_age")
    )


class SearchEngine(Protocol):
    """Searches the web."""

    name: str

    async def search(self, query: str, count: int) -> list[Hit]:
        """The best first, as plain text. There may be more than `count`."""


class _Results(BaseModel):
    results: list[OnErrorOmit[Hit]]
    """SearXNG mixes in results that have no address, such as tables."""
    unresponsive_engines: list[object] = []


class _BraveResults(BaseModel):
    results: list[Hit] = Field([], validation_alias=AliasPath("web", "results"))


class _Article(BaseModel):
    key: str
    title: str
    excerpt: str | None = None
    description: str | None = None


class _Articles(BaseModel):
    pages: list[_Article]


@dataclass
class Wikipedia:
    """Searches Wikipedia, which needs no key."""

    http: Http
    url: str
    """It may hold `{language}`."""
    contact: str
    """The operator's address or site. Wikimedia allows far fewer searches to a client without."""
    name: str = "Wikipedia"

    async def search(self, query: str, count: int) -> list[Hit]:
        site = self.url.replace("{language}", "ko" if re.search("[가-힣]", query) else "en")
        response = await self.http.look_up(
            self.name,
            "GET",
            f"{site}/w/rest.php/v1/search/page",
            params={"q": query, "limit": count},
            headers=user_agent(self.contact),
        )
        return [
            Hit(
                title=page.title,
                url=f"{site}/wiki/{quote(page.key)}",
                snippet=": ".join(filter(None, [page.description, _plain(page.excerpt)])),
            )
            for page in within_limit(response).read(_Articles).pages
        ]


@dataclass
class Tavily:
    """Searches through Tavily."""

    http: Http
    url: str
    key: str
    name: str = "Tavily"

    async def search(self, query: str, count: int) -> list[Hit]:
        response = await self.http.look_up(
            self.name,
            "POST",
            f"{self.url}/search",
            json={"query": query, "max_results": count},
            headers={"Authorization": f"Bearer {self.key}"},
        )
        return accepted(response, "TAVILY_API_KEY").read(_Results).results


@dataclass
class Brave:
    """Searches through Brave."""

    http: Http
    url: str
    key: str
    name: str = "Brave Search"

    async def search(self, query: str, count: int) -> list[Hit]:
        response = await self.http.look_up(
            self.name,
            "GET",
            f"{self.url}/res/v1/web/search",
            params={"q": " ".join(query.split()[:_MAX_BRAVE_WORDS]), "count": count},
            headers={"X-Subscription-Token": self.key, "Accept": "application/json"},
        )
        return [
            hit.model_copy(update={"title": _plain(hit.title), "snippet": _plain(hit.snippet)})
            for hit in accepted(response, "BRAVE_API_KEY").read(_BraveResults).results
        ]


@dataclass
class Searxng:
    """Searches through a SearXNG instance."""

    http: Http
    url: str
    name: str = "SearXNG"

    async def search(self, query: str, count: int) -> list[Hit]:
        url, asked = f"{self.url.removesuffix('/search')}/search", {"q": query, "format": "json"}
        response = await self.http.look_up(self.name, "GET", url, params=asked)
        if response.status == 403:
            raise Failure(_NO_JSON)
        found = accepted(response, "SEARXNG_URL").read(_Results)
        if found.unresponsive_engines and not found.results:
            raise Failure(down(self.name))
        return found.results


def _plain(highlighted: str | None) -> str:
    return html.unescape(re.sub(r"<[^<>]*>", "", highlighted or ""))
