"""The words and notations that a time is written in, and what each of them says."""

import re

from tools.when.grammar import (
    english_clocks,
    english_days,
    english_repeats,
    english_spans,
    named_days,
    notation,
)
from tools.when.pieces import Grammar

# Days come before clocks, so that the 21 of "Monday 21" is a day.
_ALWAYS = (notation, english_days, english_clocks, english_spans, english_repeats)


def has_korean(words: str) -> bool:
    return bool(re.search("[가-힣]", words))


def grammars_for(words: str) -> list[Grammar]:
    always = [*(module.GRAMMAR for module in _ALWAYS), named_days.ENGLISH]
    if not has_korean(words):
        return always
    from tools.when.grammar import korean_days, korean_times

    return [korean_times.GRAMMAR, korean_days.GRAMMAR, named_days.KOREAN, *always]


def compile_grammars() -> None:
    """Compile every pattern now. Otherwise a language's first phrase takes 0.2 s to read."""
    for grammar in grammars_for("가"):
        list(grammar.pieces_at("", 0))
