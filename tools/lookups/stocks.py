"""Share prices."""

from typing import Annotated

from pydantic import Field

from integrations.failures import BadInput
from integrations.json_data import Json
from integrations.lookup.finnhub import SERVICE, is_american
from integrations.wording import Language, Text
from tools import Context, Effect, tool
from tools.arguments import Line
from tools.context import Choose
from tools.examples import lookups as examples
from tools.registry import PINNED

_MAX_CHOICES = 5
_UNKNOWN = Text(
    "{service} has no share price for “{company}”. Try its symbol or its name in English.",
    "{service}에서 “{company}”의 주가를 찾지 못했습니다. 종목 코드나 영어 이름으로 알려 주세요.",
)
_WHICH = Text("Which “{company}”? {listed}", "어느 “{company}”인가요? {listed}")
_OWN_CURRENCY = Text("that of its exchange", "해당 거래소의 통화")


async def _one_listing(ctx: Context, arguments: Json) -> Json:
    company = arguments["company"]
    listings = await ctx.lookups.stocks.find(company.removeprefix("$"))
    if not listings:
        raise BadInput(_UNKNOWN.format(service=SERVICE, company=company))
    if len(listings) > 1:
        choices = {
            f"{each.name} ({each.symbol})": {"company": each.symbol}
            for each in listings[:_MAX_CHOICES]
        }
        raise Choose(_WHICH.format(company=company, listed=", ".join(choices)), choices)
    return {"company": listings[0].symbol, "name": listings[0].name}


def _show(language: Language, _: Json, quote: Json) -> str:
    change = f" ({quote['change_percent']:+.2f}%)" if "change_percent" in quote else ""
    price = f"{quote['name'] or quote['symbol']}: {quote['price']:,} {quote['currency']}{change}"
    return f"{price} ({quote['source']}, {quote['date'][:10]})"


@tool(
    category="lookup",
    effect=Effect.READ,
    public=True,
    needs="finnhub",
    resolve=_one_listing,
    examples=examples.STOCK,
    show=_show,
)
async def get_stock_price(
    ctx: Context,
    company: Annotated[Line, Field(max_length=80), "Symbol (AAPL), or name in English"],
    name: Annotated[str | None, PINNED] = None,
) -> Json:
    """Get a listed company's latest share price and its change on the day."""
    quote = await ctx.lookups.stocks.quote(company)
    if quote is None:
        raise BadInput(_UNKNOWN.format(service=SERVICE, company=company))
    return {
        "symbol": company,
        "name": name,
        **quote.model_dump(exclude={"time"}, exclude_none=True),
        "currency": "USD" if is_american(company) else ctx.say(_OWN_CURRENCY),
        "date": quote.time.astimezone(ctx.asker.zone),
        "source": SERVICE,
    }
