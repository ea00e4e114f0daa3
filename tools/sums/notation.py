"""Rewrites the ways that people write arithmetic into Python's.

A percentage becomes `percent(10)`, and "of" becomes `@`, so that their meaning can depend on
what stands beside them.
"""

import re
import unicodedata

from integrations.failures import BadInput
from integrations.wording import Text
from tools.sums.amounts import plain_amounts

_COMMA = Text(
    "The comma in “{text}” could mean several things. Write decimals with a point, like 1.5.",
    "“{text}”의 쉼표는 뜻이 분명하지 않습니다. 소수는 1.5처럼 점으로 적어 주세요.",
)
_PERCENT_OR_REMAINDER = Text(
    "The % in “{text}” could be a percentage or a remainder. Write 20% of 80, or 20 % 3.",
    "“{text}”의 %가 백분율인지 나머지인지 분명하지 않습니다. 80의 20% 또는 20 % 3처럼 적어 주세요.",
)

_SIGNS = str.maketrans({"×": "*", "·": "*", "÷": "/", "−": "-", "–": "-", "^": "**", "⁄": "/"})
_ASKING = re.compile(
    r"^(?:what(?: is|'s|’s)|how much is|calculate|=) ?"
    r"|(?: ?=|[은는]? ?얼마\w*|(?<=[\d%)원])[은는])? ?\??$"
)
_PERCENT = r"(?P<percent>[\d.]+ ?%)"
_ADDED = r"(?:sales tax|tax|tip|vat|markup|인상|증가|추가|부가세|팁)"
_TAKEN = r"(?:off|discount|할인|인하|감소|세일)"
_JOINED = r"(?: ?(?:with an?|with|at|after|에서|에|의|을|를))?"
# In order. Each rewrites what those before it have left.
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in {
        r"\bplus\b|더하기": "+",
        r"\b(?:minus|less)\b|빼기": "-",
        r"\b(?:times|multiplied by)\b|곱하기|(?<=[\d)%개명잔장권]) ?x ?(?=[\d(])": "*",
        r"\b(?:divided by|split(?: by| between)?)\b|나누기": "/",
        r"^([\d.]+) ?[을를] ?([\d.]+) ?명?으?로 나누면$": r"\1/\2",
        r"^([\d.]+) ?에서 ?([\d.]+) ?[을를]? ?빼면$": r"\1-\2",
        r"^([\d.]+) ?(?:에|[와과]) ?([\d.]+) ?[을를]? ?곱하면$": r"\1*\2",
        r"\b(?:(?:the )?square root of|루트) ?([\d.]+)|([\d.]+) ?의 ?제곱근": r"sqrt(\1\2)",
        r"(?<=[\d)]) ?(?:squared\b|의? ?제곱)": "**2",
        r"\bto the power of\b": "**",
        r"^([\d.]+) (?:is what|as a) ?% of ([\d.]+)$": r"\1/\2*100",
        rf"^increase ([\d.]+) by {_PERCENT}$": r"\1+\g<percent>",
        rf"^(?:decrease|reduce) ([\d.]+) by {_PERCENT}$": r"\1-\g<percent>",
        r"\bhalf(?= of\b)": "0.5",
        # What is counted, as in 4500 * 3잔. None of these converts into another.
        r"([*/] ?[\d.]+) ?(?:people|ways|nights|months|개월|[개명잔장권박])": r"\1",
        r"([\d.]+) ?분의 ?([\d.]+)": r"(\2/\1)",
        rf"{_PERCENT} ?(?:off(?: of)?|discount on) ?(?=[\d(.])": r"(1-\g<percent>) of ",
        rf"(?<=[\d)%]){_JOINED}(?: ?-)? ?(?<![\d.]){_PERCENT} ?{_TAKEN}": r"-\g<percent>",
        rf"(?<=[\d)%]){_JOINED}(?: ?\+)? ?(?<![\d.]){_PERCENT} ?{_ADDED}": r"+\g<percent>",
        rf"\+ ?{_ADDED} ?{_PERCENT}": r"+\g<percent>",
        r"(?<![a-z])of\b|의": "@",
        r"(?<=/) ?([\d.]+%? ?@ ?[\d.]+%?)": r"(\1)",
        r"([\d.]+|(?<!\w)\([^()%]+\)) ?%(?! ?[\w(.])": r"percent(\1)",
        r"(?<![\d.])0+(?=\d)": "",
    }.items()
]


def tidied(expression: str) -> str:
    """In lower case, with plain signs and single spaces, and without the question around it."""
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹]+", r"**\g<0>", expression)
    text = re.sub(r"(\d*)([¼-¾⅐-⅞])", lambda found: f"({found[1] or 0}+{found[2]})", text)
    text = " ".join(unicodedata.normalize("NFKC", text).translate(_SIGNS).lower().split())
    return _ASKING.sub("", text)


def as_python(text: str) -> str:
    """Rewrite what `tidied` gave. Raise ValueError for what is surely no arithmetic."""
    if re.search(r"(?<![\d.])0[xbo]\w|@", text):  # 0x10 is sixteen to some and zero to others
        raise ValueError(text)
    plain = plain_amounts(re.sub(r" ?(?:per ?cent\b|퍼센트|프로)", "%", _without_commas(text)))
    if re.search(r"\d% [\d(]", plain):
        raise BadInput(_PERCENT_OR_REMAINDER.format(text=text[:100]))
    for pattern, replacement in _REWRITES:
        plain = pattern.sub(replacement, plain)
    return plain.strip()


def _without_commas(text: str) -> str:
    """Between a function's arguments a comma parts them; elsewhere it can only group thousands."""
    if re.search(r"\b(min|max|round|pow)\b", text):
        plain, unclear = text, bool(re.search(r"\d,\d{3}(?!\d)", text))
    else:
        grouped = r"(?<![\d.,])[1-9]\d{0,2}(,\d{3})+(?![\d,])"
        plain = re.sub(grouped, lambda number: number[0].replace(",", ""), text)
        unclear = "," in plain
    if unclear:
        raise BadInput(_COMMA.format(text=text[:100]))
    return plain
