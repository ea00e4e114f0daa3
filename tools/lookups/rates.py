"""Exchange rates, and amounts converted at them."""

import datetime as dt
import re
from decimal import ROUND_HALF_UP, Decimal
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

from integrations.failures import BadInput
from integrations.json_data import Json
from integrations.lookup.frankfurter import SERVICE
from integrations.wording import Language, Text
from tools import Context, Effect, tool
from tools.arguments import Line
from tools.examples import lookups as examples
from tools.examples.finders import CURRENCY_NAMES, NUMBERS
from tools.sums.amounts import CURRENCIES
from tools.when.phrases import read_moment

_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_SAME = Text(
    "Both currencies are {code}. Name two different ones.",
    "두 통화가 모두 {code}입니다. 서로 다른 통화를 알려 주세요.",
)
_FUTURE = Text(
    "{day} is in the future, so it has no rate yet. For a past day, give the year too.",
    "{day}은(는) 미래여서 아직 환율이 없습니다. 지난 날짜라면 연도도 알려 주세요.",
)
_NO_RATE = Text(
    "{service} has no rate from {base} to {quote} for {day}. Check the codes and the date.",
    "{service}에 {day} 기준 {base}→{quote} 환율이 없습니다. 통화 코드와 날짜를 확인해 주세요.",
)
_REFERENCE = Text(
    "A daily reference rate, not a live quote.", "실시간 시세가 아닌 일일 기준 환율입니다."
)
_OTHER_DAY = Text(
    "No rate was published for {asked}, so this is the reference rate of {given}.",
    "{asked}에는 고시된 환율이 없어 {given}의 기준 환율을 사용했습니다.",
)


def _code(name: str) -> str:
    code = next((code for code, names in CURRENCIES.items() if name.lower() in names), name.upper())
    if not re.fullmatch("[A-Z]{3}", code):
        raise ValueError("must be a three-letter currency code, such as USD or KRW")
    return code


def _ungrouped(amount: object) -> object:
    grouped = isinstance(amount, str) and _THOUSANDS.fullmatch(amount.strip())
    return str(amount).replace(",", "") if grouped else amount


def _sensible(amount: float) -> float:
    """It is kept out of the schema, since Gemini refuses exclusive bounds."""
    if not 0 < amount < 1e15:
        raise ValueError("must be greater than 0 and less than 1e15")
    return amount


Currency = Annotated[Line, AfterValidator(_code), CURRENCY_NAMES]
Amount = Annotated[float, AfterValidator(_sensible), BeforeValidator(_ungrouped), NUMBERS]


def _show(language: Language, _: Json, found: Json) -> str:
    amount, converted = (
        f"{Decimal(str(found[name])).normalize():,f}" for name in ("amount", "converted")
    )
    line = f"{amount} {found['from']} = {converted} {found['to']}"
    return f"{line} ({found['source']}, {found['date']})\n{found['note']}"


@tool(category="lookup", effect=Effect.READ, public=True, examples=examples.RATE, show=_show)
async def get_exchange_rate(
    ctx: Context,
    from_currency: Annotated[Currency, "ISO code, such as USD"],
    to_currency: Currency,
    amount: Amount = 1,
    date: Annotated[Line | None, "A past day; the latest rate if left out"] = None,
) -> Json:
    """Convert an amount between currencies at the daily reference rate."""
    if from_currency == to_currency:
        raise BadInput(_SAME.format(code=from_currency))
    day = await _past_day(ctx, date) if date else None
    found = await ctx.lookups.rates.rate(from_currency, to_currency, day)
    if found is None:
        when = day or ctx.now.date()
        raise BadInput(
            _NO_RATE.format(service=SERVICE, base=from_currency, quote=to_currency, day=when)
        )
    moved = day and day != found.date
    return {
        "amount": amount,
        "from": from_currency,
        "to": to_currency,
        "converted": _money(Decimal(str(amount)) * found.rate),
        "rate": float(f"{found.rate:.8g}"),
        "date": found.date,
        "source": SERVICE,
        "note": ctx.say(_OTHER_DAY.format(asked=day, given=found.date) if moved else _REFERENCE),
    }


async def _past_day(ctx: Context, phrase: str) -> dt.date | None:
    """None for today, which may still be tomorrow where the service is."""
    moment = read_moment(phrase, ctx.now, ctx.asker.language)
    day = moment.date() if isinstance(moment, dt.datetime) else moment
    if day > ctx.now.date():
        raise BadInput(_FUTURE.format(day=day))
    return day if day < ctx.now.date() else None


def _money(value: Decimal) -> float:
    """To the cent, or to four digits where cents would say too little."""
    places = max(2, 3 - value.adjusted())
    return float(value.quantize(Decimal(10) ** -places, ROUND_HALF_UP))
