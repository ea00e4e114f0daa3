"""The tool for sums."""

from datetime import date
from typing import Annotated

from integrations.json_data import Json
from integrations.wording import Language, Text
from tools import Context, Effect, tool
from tools.context import ZoneNeeded
from tools.examples import lookups as examples
from tools.examples.sums import SUMS
from tools.sums.arithmetic import check_length, work_out
from tools.sums.dates import Span, Today, date_sum, without_dates
from tools.sums.notation import tidied
from tools.when.spelling import weekday

_EXAMPLES = "Such as (19.99 + 5) * 3, 7% of 310, sqrt(2) or 2027-03-31 - 2027-03-17"
_DAYS_BETWEEN = Text("{result} days ({from} → {to})", "{result}일 ({from} → {to})")


def _show(language: Language, given: Json, answer: Json) -> str:
    sign, result = "≈" if answer.get("rounded") else "=", answer["result"]
    if "unit" in answer:
        result = _DAYS_BETWEEN.format(**answer)[language]
    return f"{given['expression']} {sign} {result} {answer.get('weekday', '')}".strip()


@tool(category="math", effect=Effect.READ, public=True, examples=examples.CALCULATE, show=_show)
async def calculate(ctx: Context, expression: Annotated[str, _EXAMPLES, SUMS]) -> Json:
    """Work out arithmetic exactly. Use it for every sum, however small."""

    def today() -> date:
        if not ctx.asker.zone_known:
            raise ZoneNeeded
        return ctx.now.date()

    check_length(expression)
    match date_sum(tidied(expression), today):
        case Span(start, end) as span:
            return {"result": str(span.days), "unit": "days", "from": str(start), "to": str(end)}
        case date() as day:
            return {"result": str(day), "weekday": ctx.say(weekday(day))}
    value, exact = evaluate(expression, today)
    return {"result": value} if exact else {"result": value, "rounded": True}


def evaluate(expression: str, today: Today = date.today) -> tuple[str, bool]:
    """The value as a decimal, and whether it is exact rather than rounded to 28 digits."""
    check_length(expression)
    return work_out(without_dates(tidied(expression), today))
