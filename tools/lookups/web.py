"""Searching and reading the public web."""

import re
from typing import Annotated

from pydantic import Field

from integrations.failures import BadInput
from integrations.json_data import Json
from integrations.lookup.search import Hit
from integrations.wording import Language, Text, shortened, well_formed
from tools import Context, Effect, tool
from tools.arguments import Line
from tools.examples import lookups as examples
from tools.examples.finders import LINKS

_MAX_SNIPPET = 500
# Up to 12,000 characters: all that is left, else to a line's end, else to a space, else anywhere.
_PART = re.compile(r".{1,12000}\Z|.{6000,11999}\n|.{6000,11999}\s|.{12000}", re.S)
_NO_HITS = Text(
    "{engine} found nothing for that. Try fewer or other words.",
    "{engine}에서 찾은 결과가 없습니다. 검색어를 줄이거나 바꿔 보세요.",
)
_NO_SUCH_PART = Text(
    "That page ends at part {parts}.", "이 페이지는 {parts}번째 부분이 마지막입니다."
)


def _show_hits(language: Language, _: Json, found: Json) -> str:
    hits = (filter(None, map(hit.get, ("title", "snippet", "url"))) for hit in found["results"])
    return "\n\n".join("\n".join(hit) for hit in hits) or found["note"]


def _show_page(language: Language, _: Json, page: Json) -> str:
    return f"{page.get('title', '')}\n{page['source']}\n\n{shortened(page['text'], 1500)}".strip()


@tool(
    category="lookup",
    effect=Effect.READ,
    public=True,
    title=Text("Search the web", "웹 검색"),
    untrusted=True,
    sends_out=["query"],
    examples=examples.SEARCH,
    show=_show_hits,
)
async def search_web(
    ctx: Context,
    query: Annotated[Line, Field(max_length=300), "A few keywords"],
    limit: Annotated[int, Field(ge=1, le=10)] = 5,
) -> Json:
    """Search the web. Gives addresses and snippets; read_url gives a whole page."""
    engine = ctx.lookups.engine
    hits = (await engine.search(query, limit))[:limit]
    found = {"results": [_brief(hit) for hit in hits], "source": engine.name}
    note = {} if hits else {"note": ctx.say(_NO_HITS.format(engine=engine.name))}
    return found | {"date": ctx.now.date()} | note


def _brief(hit: Hit) -> Json:
    snippet = shortened(" ".join((hit.snippet or "").split()), _MAX_SNIPPET)
    facts = hit.model_dump() | {"snippet": snippet}
    return {name: well_formed(value) for name, value in facts.items() if value}


@tool(
    category="lookup",
    effect=Effect.READ,
    public=True,
    title=Text("Read a web page", "웹 페이지 읽기"),
    untrusted=True,
    sends_out=["url"],
    examples=examples.READ,
    show=_show_page,
)
async def read_url(
    ctx: Context,
    url: Annotated[Line, Field(max_length=2000), LINKS],
    part: Annotated[int, Field(ge=1), "A long page comes in parts"] = 1,
) -> Json:
    """Read a public web page, or the text or JSON at an address."""
    page = await ctx.lookups.pages.read(url)
    parts = _PART.findall(page.text)
    if part > len(parts):
        raise BadInput(_NO_SUCH_PART.format(parts=len(parts)))
    return {
        "source": page.url,
        "date": ctx.now.date(),
        **({"title": page.title} if page.title else {}),
        **({"part": part, "parts": len(parts)} if len(parts) > 1 else {}),
        "text": parts[part - 1],
    }
