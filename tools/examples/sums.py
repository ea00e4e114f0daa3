"""Finds the sum in a request, or else the sums that its numbers could make."""

import re
from contextlib import suppress
from itertools import pairwise, product

from integrations.failures import BadInput
from tools.examples.finders import numbers_in
from tools.examples.markup import Found, FoundBy
from tools.sums.arithmetic import work_out
from tools.sums.notation import tidied

_MAX_WORDS = 30
_MAX_NUMBERS = 3
_PERCENT = re.compile(r" ?(?:%|per ?cent|퍼센트|프로)", re.I)
_IN_A_LIST = re.compile(r"[\s,원점개명]*(?:and|[와과랑에]|이랑|하고)?[\s$€£]*")
_AVERAGE = re.compile(r"\b(?:average|mean)\b|평균", re.I)
_ADDS = re.compile(r"\b(?:add|sum|total|altogether|together)\b|더[해하한]|합[계치쳐하]", re.I)
# Cue words, the operator for two plain numbers, and that for a percentage. The first fit decides.
_CUES = [
    (re.compile(words, re.I), plain, percent)
    for words, plain, percent in (
        (r"\b(?:off|discount\w*|reduc\w+|decreas\w+|sale|down)\b|할인|인하|깎|세일", "", "-"),
        (r"\btip on\b|\b(?:tip|tax|vat) (?:be )?(?:of|for)\b", "", "*"),
        (
            r"\b(?:top|add\w*|plus|with|incl\w+|increas\w+|raise|up)\b|인상|포함|붙|더하|오르|올[리랐]",
            "",
            "+",
        ),
        (
            r"\b(?:split\w*|divid\w+|shar\w+|among|between|of us|chip\w*|ways)\b"
            r"|나[누눠눈]|n빵|엔빵|더치|(?:인|명|사람) ?당 ?(?:얼마|몇)|얼마씩"
            r"|each (?:pay|owe|person|get)|per (?:person|head)",
            "/",
            "",
        ),
        (r"\bmultipl\w+|\d \w*\s?(?:each|apiece)\b|곱[하해한]|짜리", "*", ""),
        (r"\b(?:subtract|take away|deduct)\b|[빼뺀]", "-", ""),
        (r"\bof\b|의", "", "*"),
    )
]


def _written_out(text: str) -> list[Found]:
    """The longest stretch with all the numbers that can be worked out as it stands."""
    numbers = numbers_in(text)
    if not numbers or len(text.split()) > _MAX_WORDS:
        return []
    first, last = numbers[0], numbers[-1]
    words = list(re.finditer(r"\S+", text))
    starts = [word.start() for word in words if word.start() <= first.start]
    ends = [w.end() - cut for w in words for cut in (0, 1, 2) if w.end() - cut >= last.end]
    for start, end in sorted(product(starts, ends), key=lambda span: span[0] - span[1]):
        with suppress(BadInput):
            value, _ = work_out(tidied(text[start:end]))
            if len(numbers) > 1 or value != first.value:
                return [Found(start, end, re.sub(r"[은는]?\??$", "", text[start:end]))]
    by_cue = _by_cue(text, numbers)
    return [Found(first.start, last.end, by_cue)] if by_cue else []


def _by_cue(text: str, numbers: list[Found]) -> str:
    terms = _terms(text, numbers)
    listed = all(_IN_A_LIST.fullmatch(text, a.end, b.start) for a, b in pairwise(numbers))
    if len(terms) > 1 and listed and "%" not in "".join(terms):
        if _AVERAGE.search(text):
            return f"({' + '.join(terms)}) / {len(terms)}"
        if _ADDS.search(text):
            return " + ".join(terms)
    if len(terms) != 2:
        return ""
    # The percentage comes second, and so does what is divided by or taken away.
    whole, part = sorted(terms, key=lambda term: (term.endswith("%"), -float(term.rstrip("%"))))
    signs = (percent if "%" in part else plain for cue, plain, percent in _CUES if cue.search(text))
    sign = next(filter(None, signs), "")
    plain_order = sign in "/-" and "%" not in part and not re.search(r"\bfrom\b|people|명", text)
    return sign and f" {sign} ".join(terms if plain_order else (whole, part))


def possible_sums(text: str) -> list[str]:
    """Each uses every number once, in their order or with the last one first."""
    terms = _terms(text, numbers_in(text))
    if not 1 < len(terms) <= _MAX_NUMBERS:
        return []
    return [
        order[0] + "".join(map(str.__add__, signs, order[1:]))
        for order in (terms, terms[-1:] + terms[:-1])
        for signs in product("*/+-", repeat=len(terms) - 1)
    ]


def _terms(text: str, numbers: list[Found]) -> list[str]:
    return [f"{n.value}%" if _PERCENT.match(text, n.end) else n.value for n in numbers]


SUMS = FoundBy(_written_out)
