from datetime import UTC, datetime
from fractions import Fraction
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from integrations.failures import BadInput
from tools.calculate import calculate, evaluate
from tools.context import ZoneNeeded


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("137 * 45", "6165"),
        ("0.1 + 0.2", "0.3"),
        ("1/3*3", "1"),
        ("2^100", "1267650600228229401496703205376"),
        ("1,234,567 × 2 =", "2469134"),
        ("１２ ÷ ４", "3"),
        ("15% of 2480", "372"),
        ("10 % 3", "1"),
        ("$19.99 x 3", "59.97"),
        ("round(2.675, 2)", "2.68"),
        ("sqrt(16) + 3²", "13"),
        ("-2**2", "-4"),
        ("007 + 1", "8"),
        ("50000 - 10%", "45000"),
        ("80 + 10%", "88"),
        ("200 - 10% - 10%", "162"),
        ("100 + 100 + 10%", "220"),
        ("10% + 5%", "0.15"),
        ("100 * (1 + 5% + 3%)", "108"),
        ("1200 * (1 + 12%/12)", "1212"),
        ("80 + 10% of 50", "85"),
        ("80 + 10% * 80", "88"),
        ("80 + (10% * 50)", "85"),
        ("310 * 7%", "21.7"),
        ("10% off 80", "72"),
        ("100 - 12½%", "87.5"),
        ("100 / 10% of 50", "20"),
        ("$84.50 + 18% tip", "99.71"),
        ("30 is what percent of 120", "25"),
        ("5만원에서 20% 할인", "40000"),
        ("89000원의 15%", "13350"),
        ("3억 5천만 / 10", "35000000"),
        ("1조 2,500억", "1250000000000"),
        ("1.5억 + 만 2천", "150012000"),
        ("삼십오만 원", "350000"),
        ("1만 2345", "12345"),
        ("110,000원 * 3", "330000"),
        ("4,500원 x 12잔", "54000"),
        ("$2.4M + 5k USD", "2405000"),
        ("¥500 + 20엔", "520"),
        ("2000/4/5", "100"),
        ("2000 - 10 - 15", "1975"),
        ("(2027-03-31 - 2027-03-17) * 8만원", "1120000"),
    ],
)
def test_exact(expression, value):
    assert evaluate(expression) == (value, True)


def test_a_rounded_value_says_so():
    assert evaluate("2/3") == ("0.6666666666666666666666666667", False)
    assert evaluate("1000 * (1 + 0.05/365) ** 3650")[0].startswith("1648.66")


@pytest.mark.parametrize(
    ("expression", "reason"),
    [
        ("9**9**9", "too large"),
        ("1e999999999", "too large"),
        ("10**999 * 10**999", "too large"),
        ("round(1, 10**9)", "too large"),
        ("1+" * 2000 + "1", "too large"),
        ("1/0", "zero"),
        ("sqrt(-1)", "no value"),
        ("1,5 + 2", "comma"),
        ("0x10", "can't read"),
        ("$5 + €3", "USD and EUR"),
        ("100달러 + 5만원", "USD and KRW"),
        ("A$5 + US$3", "mixes"),
        ("1억 5천", "several numbers"),
        ("3만 5", "several numbers"),
        ("2만 3만", "several numbers"),
        ("50000 - 10% * 3", "percentage"),
        ("10% + 80", "percentage"),
        ("20% 80", "remainder"),
        ("03/31 - 03/17", "year first"),
        ("2027-3-5 + 14", "looks like a date"),
        ("2027-03-31", "looks like a date"),
        ("2027-03-31 + 2027-03-17", "looks like a date"),
        ("4/5/2027 - 3/5/2027", "year first"),
        ("2027/3/31 + 14", "looks like a date"),
        ("__import__('os').getpid()", "can't read"),
        ("(1).real", "can't read"),
        ("", "can't read"),
    ],
)
def test_refused(expression, reason):
    with pytest.raises(BadInput, match=reason):
        evaluate(expression)


async def calculated(expression, zone_known=True):
    asker = SimpleNamespace(zone_known=zone_known)
    ctx = SimpleNamespace(asker=asker, now=datetime(2027, 2, 10, tzinfo=UTC), say=lambda t: t.en)
    return await calculate.function(ctx, expression)


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("2027-03-17 - 2027-03-31", "-14"),
        ("2028.3.1 - 2028.2.1", "29"),
        ("days between March 3, 2027 and 1 April 2027", "29"),
        ("12월 20일부터 1월 5일까지 며칠?", "16"),
        ("days until Jan 1", "325"),
        ("days since Dec 25", "47"),
        ("2027-03-17 + 14", "2027-03-31"),
        ("2027-01-31 + 1 month - 2 days", "2027-02-26"),
        ("45 days before 2027-12-25", "2027-11-10"),
        ("오늘부터 100일 후", "2027-05-21"),
    ],
)
async def test_dates(expression, result):
    assert (await calculated(expression))["result"] == result


async def test_a_sum_of_dates_shows_how_it_was_read():
    span = {"result": "14", "unit": "days", "from": "2027-03-17", "to": "2027-03-31"}
    assert await calculated("2027-03-31 - 2027-03-17", zone_known=False) == span
    assert await calculated("today + 2 weeks") == {"result": "2027-02-24", "weekday": "Wednesday"}
    with pytest.raises(ZoneNeeded):
        await calculated("today + 2 weeks", zone_known=False)
    with pytest.raises(BadInput, match="year first"):
        await calculated("Mar 17 - Mar 31")
    for impossible in ("2027-02-30 + 1 day", "2027-01-01 + 99999 years"):
        with pytest.raises(BadInput, match="no day"):
            await calculated(impossible)


@given(*[st.decimals(-(10**12), 10**12, places=6)] * 3)
def test_decimals_never_drift(a, b, c):
    value, exact = evaluate(f"({a}) * ({b}) - ({c})")
    assert (Fraction(value), exact) == (Fraction(a) * Fraction(b) - Fraction(c), True)
