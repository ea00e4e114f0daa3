from aiohttp import web

from tests.fakes.lookups import KEY
from tools.lookups import get_exchange_rate


async def convert(call, base, quote, **more):
    return await call("get_exchange_rate", from_currency=base, to_currency=quote, **more)


async def test_an_amount_is_converted_with_its_source_and_date(call):
    assert (await convert(call, "USD", "KRW", amount=19.99)).result == {
        "amount": 19.99,
        "from": "USD",
        "to": "KRW",
        "converted": 28990.5,
        "rate": 1450.25,
        "date": "2027-02-09",
        "source": "Frankfurter",
        "note": "A daily reference rate, not a live quote.",
    }


async def test_currencies_and_amounts_are_read_as_people_write_them(call):
    for base, quote, amount in [
        ("usd", " krw", "1000"),
        ("$", "won", "1,000"),
        ("달러", "원", 1e3),
    ]:
        assert (await convert(call, base, quote, amount=amount)).result["converted"] == 1_450_250


async def test_a_large_amount_is_shown_in_full(call):
    found = (await convert(call, "USD", "KRW", amount=10_000_001)).result
    shown = get_exchange_rate.show("en", {}, found)
    assert shown.startswith("10,000,001 USD = 14,502,501,450.25 KRW")


async def test_a_small_rate_loses_nothing_to_the_services_rounding(call):
    assert (await convert(call, "KRW", "USD", amount=14_502_500)).result["converted"] == 10_000
    assert (await convert(call, "KRW", "USD")).result["converted"] == 0.0006895


async def test_a_past_day_has_its_own_rate_and_a_weekend_says_which_day_stood_in(call):
    friday = (await convert(call, "USD", "KRW", date="2026-03-06")).result
    sunday = (await convert(call, "USD", "KRW", date="2026년 3월 8일")).result
    assert (friday["rate"], friday["date"], sunday["date"]) == (1300, "2026-03-06", "2026-03-06")
    assert "No rate was published for 2026-03-08" in sunday["note"]


async def test_today_has_a_rate_while_it_is_still_yesterday_at_the_service(call, clock):
    clock.advance(hours=-5)
    assert (await convert(call, "USD", "KRW", date="2027-02-10")).status == "done"


async def test_what_has_no_rate_is_never_given_one(call):
    for arguments, cause in [
        ({"quote": "XYZ"}, "no rate from USD to XYZ"),
        ({"quote": "../rates"}, "three-letter currency code"),
        ({"quote": "usd"}, "Both currencies are USD"),
        ({"date": "1980-01-01"}, "for 1980-01-01"),
        ({"date": "2027-02-11"}, "in the future"),
        ({"amount": "1,5"}, "amount"),
        ({"amount": -1}, "amount"),
        ({"amount": "nan"}, "amount"),
    ]:
        outcome = await convert(call, **{"base": "USD", "quote": "KRW"} | arguments)
        assert outcome.bad_input
        assert cause in outcome.error


async def test_a_broken_service_is_one_sentence(call, lookups, clock):
    zero = '{"date": "2027-02-09", "rate": 0}'
    for answer in [{"status": 503}, {"text": "<html>"}, {"text": "[" * 9999}, {"text": zero}]:
        clock.advance(minutes=2)
        lookups.broken = lambda answer=answer: web.Response(**answer)
        assert "Frankfurter isn't" in (await convert(call, "USD", "KRW")).error
        assert "Finnhub isn't" in await call.error("get_stock_price", company="AAPL")


async def test_a_share_price_has_its_currency_source_and_time(call):
    price = await call.result("get_stock_price", company="AAPL")
    assert (price["name"], price["price"], price["change"]) == ("APPLE INC", 190.5, 1.5)
    assert (price["currency"], price["source"]) == ("USD", "Finnhub")
    assert price["date"] == "2027-02-10T06:00:00+09:00"


async def test_a_company_is_found_by_name_or_symbol(call):
    for words, symbol in {
        "Apple": "AAPL",
        "APPLE": "AAPL",
        "Apple Inc.": "AAPL",
        "aapl": "AAPL",
        "$AAPL": "AAPL",
        "Ford": "F",
        "FORD": "FORD",
        "f": "F",
        "brk.b": "BRK.B",
        "Berkshire Hathaway": "BRK.B",
    }.items():
        price = await call.result("get_stock_price", company=words)
        assert (price["symbol"], price["currency"]) == (symbol, "USD"), words


async def test_a_name_that_several_share_is_a_question(call):
    outcome = await call("get_stock_price", company="Delta")
    assert "DELTA AIR LINES INC (DAL), DELTA APPAREL INC (DLA)" in outcome.error
    assert outcome.asked


async def test_an_unknown_company_is_never_priced_at_zero(call):
    for words in ("ZZZZ", "No Such Firm", "삼성전자"):
        assert "no share price" in await call.error("get_stock_price", company=words)


async def test_another_market_needs_the_plan_and_is_not_priced_in_dollars(call, lookups):
    assert "doesn't cover 005930.KS" in await call.error("get_stock_price", company="Samsung")
    lookups.paid_plan = True
    price = await call.result("get_stock_price", company="005930")
    assert (price["price"], price["currency"]) == (71_000, "that of its exchange")


async def test_a_missing_or_wrong_key_is_named_and_never_shown(set_up, lookups, caplog):
    assert "set FINNHUB_API_KEY" in await (await set_up()).error("get_stock_price", company="F")
    assert not lookups.requests
    call = await set_up(FINNHUB_API_KEY=f"{KEY}-old")
    error = await call.error("get_stock_price", company="F")
    assert "check FINNHUB_API_KEY" in error
    assert KEY not in error + caplog.text + str(lookups.requests[0].url)
