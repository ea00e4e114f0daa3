"""Finds the amounts of money in a request, and the currencies that they are wanted in."""

import re

from bot.agent.guided.words import language_of
from tools.examples.finders import CURRENCY_NAMES, numbers_in

_BEFORE_TARGET = re.compile(r"\b(?:in|into|to|and|or|many) $", re.I)  # not "I won $90"
_OWN_RATE = re.compile(
    r"(?:\b(?:rate(?: of| is)?|at|times)|환율[은이]?|곱하기|[*×]) ?[$€£¥₩]?\d", re.I
)


class Money:
    """The money in one request. Currencies are ISO codes."""

    def __init__(self, request: str) -> None:
        self._request = request
        currencies = sorted(CURRENCY_NAMES.find(request), key=lambda each: each.start)
        self._amounts: list[tuple[str, str]] = []
        for number in numbers_in(request):
            beside = (
                c for c in currencies if c.end == number.start or 0 <= c.start - number.end < 2
            )
            if currency := next(beside, None):
                currencies.remove(currency)
                self._amounts.append((number.value, currency.value))
        self._targets = dict.fromkeys(
            each.value
            for each in currencies
            if language_of(request) == "ko" or _BEFORE_TARGET.search(request, 0, each.start)
        )

    @property
    def conversions(self) -> list[tuple[str, str, str]]:
        """Each amount, with its currency and one that it is wanted in."""
        return [(n, own, to) for n, own in self._amounts for to in self._targets if to != own]

    @property
    def needs_a_rate(self) -> bool:
        """Whether a sum of its numbers would mix currencies, at no rate that the person gave."""
        count = len({currency for _, currency in self._amounts}.union(self._targets))
        return count > 2 or (count == 2 and not _OWN_RATE.search(self._request))

    @property
    def only_converts(self) -> bool:
        """Whether it needs a rate, and has no number other than its amounts."""
        return self.needs_a_rate and len(self._amounts) == len(numbers_in(self._request))
