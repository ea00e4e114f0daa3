"""Recognises the values in a request that have a shape of their own."""

import re
from contextlib import suppress

from integrations.failures import BadInput
from tools.examples.markup import Found, FoundBy
from tools.sums.amounts import CURRENCIES, plain_amounts

NUMBER = re.compile(r"(?<![\w.])\d+(?:,\d{3})*(?:\.\d+)?(?: ?[억만천백](?: ?\d+(?=[ 만천백원]))?)*")
_SPELLED = {
    word: number
    for words in (
        "two three four five six seven eight nine ten eleven twelve",
        "두 세 네 다섯 여섯 일곱 여덟 아홉 열",
        "둘 셋 넷",
    )
    for number, word in enumerate(words.split(), 2)
}
_COUNT = re.compile(rf"\b(?:{'|'.join(_SPELLED)})(?:(?<=[a-z])\b|(?= ?[명개잔박]|이서))", re.I)
_COUNTS = {"half an": 0.5, "an": 1, "one": 1, "two": 2, "three": 3, "한": 1, "두": 2, "세": 3}
_LENGTH = re.compile(
    rf"(?:\bfor )?(?<![\w:])(?P<count>\d+(?:\.\d+)?|{'|'.join(_COUNTS)})[ -]?"
    r"(?:(?P<hours>h(?:ou)?rs?\b|h\b|시간)(?P<half> ?반| and a half)?(?: ?(?P<more>\d+) ?분)?"
    r"|min(?:ute)?s?\b|분(?![기과이께]))(?:간|짜리| ?동안| long)?",
    re.I,
)
_MORE_CURRENCIES = {
    "KRW": ("한국 돈", "한국돈", "우리 돈", "한화"),
    "GBP": ("sterling", "quid", "british pounds"),
    "USD": ("bucks",),
    "JPY": ("¥",),
    "CHF": ("franc", "francs", "swiss franc", "swiss francs", "프랑", "스위스 프랑"),
    "CAD": ("canadian dollar", "canadian dollars", "캐나다 달러"),
    "AUD": ("australian dollar", "australian dollars", "호주 달러"),
    "NZD": ("new zealand dollar", "new zealand dollars", "뉴질랜드 달러"),
    "SGD": ("singapore dollar", "singapore dollars", "싱가포르 달러"),
    "HKD": ("hong kong dollar", "hong kong dollars", "홍콩 달러"),
    "MXN": ("mexican peso", "mexican pesos", "멕시코 페소"),
    "SEK": ("swedish krona", "swedish kronor"),
    "NOK": ("norwegian krone", "norwegian kroner"),
    "DKK": ("danish krone", "danish kroner"),
    "PLN": ("zloty", "zlotys"),
    "BRL": ("reais", "brazilian real", "헤알"),
    "THB": ("baht", "바트"),
    "VND": ("dong", "베트남 동"),
    "ZAR": ("rand",),
    "TRY": ("lira", "리라"),
}
_CODES = {
    n: code for t in (CURRENCIES, _MORE_CURRENCIES) for code, names in t.items() for n in names
}
_CODES |= {code.lower(): code for code in _CODES.values() if code != "TRY"}
_NAMES = "|".join(map(re.escape, sorted(_CODES, key=len, reverse=True)))
_CURRENCY = re.compile(
    rf"[$€£¥₩₹]|(?<![a-z])(?:(?<=[만천백억몇])|(?<![가-힣]))(?:{_NAMES})"
    r"(?![a-z'’])(?:(?![가-힣])|(?=[은는을를이면에으로랑과와야인의]))",
    re.I,
)
_HOW_MANY = re.compile(r"(?:how many|몇) ?$", re.I)
_LANGUAGES = (
    r"\b(?:english|korean|japanese|chinese|french|german|spanish|italian|portuguese|dutch|russian"
    r"|polish|swedish|turkish|arabic|hindi|thai|vietnamese|indonesian)\b"
    r"|영어|영문|한글|(?:한국|일본|중국|프랑스|독일|스페인|러시아|베트남|태국|이탈리아)어"
)


def numbers_in(text: str) -> list[Found]:
    """The numbers in a text, in plain digits: "1,200" is 1200, and "3만" 30000."""
    found = []
    for number in NUMBER.finditer(text):
        with suppress(BadInput):
            found.append(Found(*number.span(), plain_amounts(number[0].replace(",", "")).strip()))
    spelled = (
        Found(*each.span(), str(_SPELLED[each[0].lower()])) for each in _COUNT.finditer(text)
    )
    return sorted([*found, *spelled], key=lambda each: each.start)


def _lengths(text: str) -> list[Found]:
    def minutes(length: re.Match[str]) -> str:
        count = _COUNTS.get(length["count"].lower()) or float(length["count"])
        extra = (30 if length["half"] else 0) + int(length["more"] or 0)
        return str(round(count * 60 + extra if length["hours"] else count))

    return [Found(*each.span(), minutes(each)) for each in _LENGTH.finditer(text)]


def _currencies(text: str) -> list[Found]:
    """The currencies named, with the one beside a number first: "how many yen is 20 euros"."""
    found = [Found(*each.span(), _CODES[each[0].lower()]) for each in _CURRENCY.finditer(text)]
    numbers = numbers_in(text)

    def order(currency: Found) -> int:
        counted = any(0 <= currency.start - n.end < 2 or currency.end == n.start for n in numbers)
        return 0 if counted else 2 if _HOW_MANY.search(text, 0, currency.start) else 1

    return sorted(found, key=order)


NUMBERS = FoundBy(numbers_in)
LENGTHS = FoundBy(_lengths)
"""In minutes."""
CURRENCY_NAMES = FoundBy(_currencies, needed=True)
CHANNELS = FoundBy.pattern(
    r"#[\w-]+ \(\w+:#\w+\)|#[\w-]+?(?=에서?\b|[^\w-]|$)|\bthis channel|이 채널", needed=True
)
LANGUAGES = FoundBy.pattern(_LANGUAGES)
LINKS = FoundBy.pattern(r"https?://[!-~]*[\w/=]|\bwww\.[!-~]*[\w/=]", needed=True)
FILE_NAMES = FoundBy.pattern(
    r"(?<![\w@/.])[\w-]+\.(?:pdf|docx?|xlsx?|pptx|hwpx?|csv|txt|md|od[ts])(?![a-z])", needed=True
)
