"""What an expected value accepts."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime, tzinfo
from decimal import Decimal
from typing import Any, TypeVar

A = TypeVar("A")
B = TypeVar("B")

_NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[-+]?\d{1,3})?")
_TIME = re.compile(r"\d{4}-\d\d-\d\d[t ]\d\d:\d\d\S*")
_IDLE_IN_NUMBERS = re.compile(r"(?<=\d)(?:,(?=\d{3})|\.0+(?!\d))")
_QUOTES = str.maketrans("‘’", "''", '"“”')


def is_pattern(value: object) -> bool:
    return isinstance(value, dict) and bool(value.keys() & {"any", "has"})


def is_exact(value: object) -> bool:
    inner = list(value.values()) if isinstance(value, dict) else value
    return not is_pattern(value) and (not isinstance(inner, list) or all(map(is_exact, inner)))


def check(value: Any) -> Any:
    if is_pattern(value):
        if value.keys() not in ({"any"}, {"has"}, {"has", "like"}):
            raise ValueError("a pattern is {any: […]}, {has: […]} or {has: […], like: …}")
        if not isinstance(value.get("any", value.get("has")), list) or value.get("any") == []:
            raise ValueError("`any` and `has` take a list, such as {has: [report, ready]}")
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            check(each)
    return value


def example(value: Any) -> Any:
    """Give one value that an expected value accepts."""
    if isinstance(value, list):
        return list(map(example, value))
    if not isinstance(value, dict):
        return value
    if "any" in value:
        return example(value["any"][0])
    if "has" in value:
        words = " ".join(str(word).partition("|")[0] for word in value["has"])
        return value.get("like", words or "(any text)")
    return {name: given for name, each in value.items() if (given := example(each)) is not None}


def accepts(expected: Any, given: Any, zone: tzinfo) -> bool:
    if is_pattern(expected):
        if "any" in expected:
            return any(accepts(each, given, zone) for each in expected["any"])
        return given is not None and holds(str(given), expected["has"])
    if isinstance(expected, dict):
        return isinstance(given, dict) and all(
            accepts(expected.get(name), given.get(name), zone) for name in expected | given
        )
    if isinstance(expected, list):
        if not isinstance(given, list) or len(given) != len(expected):
            return False
        if all(isinstance(each, str) and "@" in each for each in expected):
            expected, given = (sorted(map(_folded, each)) for each in (expected, given))
        return all(accepts(*pair, zone) for pair in zip(expected, given, strict=True))
    return bool(_meaning(expected, zone) == _meaning(given, zone))


def holds(text: str, words: Sequence[object]) -> bool:
    """Whether the text has all the words. `a|b` is either, and 165 isn't in 6165."""
    text = _IDLE_IN_NUMBERS.sub("", _folded(text))

    def found(word: str) -> bool:
        before = r"(?<!\d)" if word[:1].isdigit() else ""
        after = r"(?!\d)" if word[-1:].isdigit() else ""
        return bool(re.search(before + re.escape(word) + after, text))

    options = (_IDLE_IN_NUMBERS.sub("", _folded(word)).split("|") for word in words)
    return all(any(map(found, each)) for each in options)


def paired(wanted: Sequence[A], given: Sequence[B], fits: Callable[[A, B], bool]) -> dict[int, int]:
    """Make as many pairs as possible, as the position in `wanted` for each one in `given`."""
    pairs: dict[int, int] = {}

    def place(at: int, tried: set[int]) -> bool:
        for other, candidate in enumerate(given):
            if other not in tried and fits(wanted[at], candidate):
                tried.add(other)
                if other not in pairs or place(pairs[other], tried):
                    pairs[other] = at
                    return True
        return False

    for at in range(len(wanted)):
        place(at, set())
    return pairs


def _meaning(value: object, zone: tzinfo) -> object:
    if value is None or value in ([], ""):
        return None
    text = _folded(value)
    if _NUMBER.fullmatch(text):
        return Decimal(text)
    if _TIME.fullmatch(text):
        with suppress(ValueError):
            moment = datetime.fromisoformat(text.upper())
            return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).timestamp(), "time"
    return text.replace(" ", "").rstrip(".")


def _folded(value: object) -> str:
    return " ".join(unicodedata.normalize("NFKC", str(value)).casefold().translate(_QUOTES).split())
