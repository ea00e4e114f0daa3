"""Ranks an index's rows for a question.

The database scores every match. The best are put in order here, so that the order is the same on
every database.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise

from sqlalchemy import select

from integrations.store.database import Store
from integrations.store.fulltext import FullText
from integrations.store.fulltext.terms import Phrase, tag, weighted_phrases

_MAX_REORDERED = 200
_SATURATION, _LENGTH_MATTERS = 1.2, 0.5  # BM25's k1 and b
_WORTH_SHOWING = 0.2
"""The least share of the best row's score."""


async def best_matches(
    store: Store, index: FullText, question: str, tags: Sequence[str], limit: int
) -> list[int]:
    """Keys, best first, of rows that have one of `tags` and any of the question's words."""
    asked, tagged = weighted_phrases(question), [(tag(each),) for each in tags]
    counts = dict(zip(asked, await index.counts(store, list(asked), tagged), strict=True))
    if not any(counts.values()):
        return []
    rows = await store.value(select(index.key).order_by(index.key.desc()).limit(1)) or 1
    weights = {each: asked[each] * math.log(1 + rows / n) for each, n in counts.items() if n}
    best = await index.best(store, _neighbours(weights) | weights, tagged, _MAX_REORDERED)
    texts = await store.rows(select(index.key, index.terms).where(index.key.in_(best)))
    return _ranked({key: f" {terms} " for key, terms in texts}, weights)[:limit]


def _neighbours(weights: Mapping[Phrase, float]) -> dict[Phrase, float]:
    """Words count for more side by side, as they are in the question."""
    return {a + b: min(weights[a], weights[b]) / 2 for a, b in pairwise(weights)}


def _ranked(texts: Mapping[int, str], weights: Mapping[Phrase, float]) -> list[int]:
    sought = {f" {' '.join(phrase)} ": weight for phrase, weight in weights.items()}
    neighbours = {f" {' '.join(pair)} ": weight for pair, weight in _neighbours(weights).items()}
    usual = sum(map(len, texts.values())) / max(len(texts), 1)

    def score(text: str) -> float:
        damping = _SATURATION * (1 - _LENGTH_MATTERS + _LENGTH_MATTERS * len(text) / usual)
        counts = {phrase: count for phrase in sought if (count := text.count(phrase))}
        total = sum(sought[phrase] * count / (count + damping) for phrase, count in counts.items())
        total += sum(weight / 2 for pair, weight in neighbours.items() if pair in text)
        # Holding more of the question beats repeating one word of it.
        return total * math.sqrt(sum(sought[phrase] for phrase in counts))

    scores = {key: score(text) for key, text in texts.items()}
    least = _WORTH_SHOWING * max(scores.values(), default=0)
    return sorted((k for k in scores if scores[k] >= least), key=lambda k: (-scores[k], -k))
