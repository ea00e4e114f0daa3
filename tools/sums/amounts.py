"""Rewrites amounts, such as $1.5m or 3억 5천만 원, as plain numbers."""

import re
from decimal import Context as Precision
from decimal import Decimal, localcontext

from integrations.failures import BadInput
from integrations.wording import Text

CURRENCIES = {
    "USD": ("$", "us$", "dollar", "dollars", "us dollar", "us dollars", "달러", "미국 달러", "불"),
    "KRW": ("₩", "won", "korean won", "원", "원화"),
    "EUR": ("€", "euro", "euros", "유로", "유로화"),
    "JPY": ("yen", "japanese yen", "엔", "엔화"),
    "GBP": ("£", "pound", "pounds", "파운드"),
    "CNY": ("yuan", "rmb", "위안", "위안화"),
    "INR": ("₹", "rupee", "rupees", "루피"),
}
"""What people call each, by its code."""

_MIXED = Text(
    "That mixes currencies ({first} and {second}). Convert one at an exchange rate first, or "
    "write the rate as a plain number.",
    "서로 다른 통화({first}, {second})가 섞여 있습니다. 먼저 한쪽을 환율로 바꾸거나, 환율을 "
    "단위 없는 숫자로 적어 주세요.",
)
_UNCLEAR = Text(
    "“{text}” could be several numbers. Give each part its unit, as in 1억 5천만 or 3만 5천.",
    "“{text}”은(는) 여러 수로 읽힙니다. 1억 5천만, 3만 5천처럼 단위를 끝까지 적어 주세요.",
)

_OTHER_CODES = "aud brl cad chf dkk hkd idr mxn myr nok nzd php pln sek sgd thb twd vnd zar ¥"
_CODES = {code: code.upper() for code in _OTHER_CODES.split()} | {
    name: code for code, names in CURRENCIES.items() for name in (code.lower(), *names)
}
_NAMED = "|".join(map(re.escape, sorted(_CODES, key=len, reverse=True)))
_CURRENCY = re.compile(rf"(?<![a-z])(?:{_NAMED}|(?!x)[a-z]{{1,2}}\$)(?![a-wyz])|[$€£₩¥₹]")

_NUMBER = r"\d+(?:\.\d+)?"
_SCALES = {"k": 3, "thousand": 3, "mn": 6, "million": 6, "bn": 9, "billion": 9, "trillion": 12}
_SCALED = re.compile(rf"({_NUMBER}) ?({'|'.join(_SCALES)})\b")
_MONEY_SCALED = re.compile(rf"([$€£₩¥₹] ?{_NUMBER})([mb])\b")  # with no sign, 5m may be metres

_DIGITS = "일이삼사오육칠팔구"
_SMALL = {"십": 10, "백": 100, "천": 1000}
_LARGE = {"만": 10**4, "억": 10**8, "조": 10**12}
_UNIT = f"[{''.join(_SMALL | _LARGE)}]"
_KOREAN = re.compile(
    rf"(?:{_NUMBER} ?|[{_DIGITS}])?{_UNIT}(?: ?(?:{_NUMBER} ?|[{_DIGITS}])?{_UNIT})*"
    # What is left over, unless it begins a percentage.
    rf"(?: ?{_NUMBER}(?![\d.]| ?%)|(?<=십)[{_DIGITS}])?"
)


def plain_amounts(text: str) -> str:
    """The text is in lower case, and its numbers have no commas."""
    with localcontext(Precision(prec=len(text) + 20)):
        text = _MONEY_SCALED.sub(r"\1\2n", text)
        text = _SCALED.sub(lambda n: f"{Decimal(n[1]).scaleb(_SCALES[n[2]]):f}", text)
        text = _KOREAN.sub(lambda found: f"{_korean_number(found[0]):f}", text)
    codes = list(dict.fromkeys(_CODES.get(each, each.upper()) for each in _CURRENCY.findall(text)))
    if "¥" in codes and {"JPY", "CNY"} & set(codes):
        codes.remove("¥")
    if len(codes) > 1:
        raise BadInput(_MIXED.format(first=codes[0], second=codes[1]))
    # A space, so that "5$5" doesn't become 55.
    return " ".join(_CURRENCY.sub(" ", text).split())


def _korean_number(text: str) -> Decimal:
    """People leave off the last unit: 1억 5천 is mostly 1억 5천만, and 3만 5 is 3만 5천."""
    total = group = Decimal(0)
    number: Decimal | None = None
    large = small = 0
    unclear = BadInput(_UNCLEAR.format(text=text[:60]))
    for token in re.findall(rf"{_NUMBER}|\S", text):
        if token in _SMALL:
            if 0 < small <= _SMALL[token]:
                raise unclear
            small = _SMALL[token]
            group, number = group + (1 if number is None else number) * small, None
        elif token in _LARGE:
            group = (group + (number or 0)) if group or number is not None else Decimal(1)
            if large and group * _LARGE[token] >= large:
                raise unclear
            large, small = _LARGE[token], 0
            total, group, number = total + group * large, Decimal(0), None
        else:
            number = Decimal(_DIGITS.index(token) + 1 if token in _DIGITS else token)
    rest, last_unit = group + (number or 0), small or large
    if (
        (large and rest >= large)
        or (large > _LARGE["만"] and 0 < rest < _LARGE["만"])
        or (number and (number >= last_unit or number < 10 < last_unit))
    ):
        raise unclear
    return total + rest
