"""Ranks the tools for a request by how its words resemble their examples.

The score is BM25's, with each tool's examples as one document. The model then chooses among the
likely tools, which is a question that it can answer.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise

from bot.agent.guided import small_talk
from bot.agent.guided.phrasing import Phrasing
from bot.agent.guided.times import times_in
from bot.agent.guided.words import Word, abridged, language_of, words_of
from integrations.wording import Language
from tools.examples.markup import FoundBy
from tools.when.parts import DAY_SLOTS

_SATURATION = 0.5
_SHAPES = {
    "address": re.compile(r"\S+@\S+|\(\w+:\w+\)"),
    "link": re.compile(r"https?://\S+"),
    "quotation": re.compile(r"[\"“][^\"”]+[\"”]|(?<!\w)['‘][^'’]+['’](?![a-z])"),
}
# What someone wants said, or to be reminded of, says little about what they ask of Nodbot.
_REPORTED = re.compile(
    r"(?<=\w )(?:that|saying|and say|asking)\b(?= (?:\S+ ){2}).*|(?<=\w)(?<!\d): .*"
    r"|(?<=remind me )to\b.*|(?:\S+ )?\S+(?=[다라자냐]고 )",
    re.I | re.S,
)
_ANY_TOOL = {"확인", "알려", "궁금", "관련", "doing", "give", "make", "go", "new", "right"}
_REPORTED_WEIGHT = 0.25


class Ranker:
    """Scores each choice for a request."""

    def __init__(self, phrasings: Mapping[str, Phrasing], language: Language) -> None:
        tools = [each.tool for each in phrasings.values()]
        finders = (tool.annotation_on(name, FoundBy) for tool in tools for name in tool.parameters)
        self._finders = list(dict.fromkeys(filter(None, finders)))
        examples = {name: self._examples(each, language) for name, each in phrasings.items()}
        for name, texts in small_talk.EXAMPLES.items():
            examples[name] = [self._features(t) for t in texts if language_of(t) == language]
        counts: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        for name, features in ((name, f) for name, each in examples.items() for f in each):
            for feature, value in features.items():
                counts[feature][name] += value
        self._choices = list(examples)
        self._weights = {
            feature: {
                name: math.log(1 + len(examples) / len(uses)) * n / (n + _SATURATION)
                for name, n in uses.items()
            }
            for feature, uses in counts.items()
        }

    def rank(self, request: str) -> dict[str, float]:
        """Each choice's score, the best first. A word unique to one tool scores about 4."""
        scores = dict.fromkeys(self._choices, 0.0)
        for feature, value in self._features(abridged(request)).items():
            for name, weight in self._weights.get(feature, {}).items():
                scores[name] += weight * value
        return dict(sorted(scores.items(), key=lambda each: -each[1]))

    def by_words_alone(self, request: str, name: str) -> float:
        """A tool's score without what the request's times and numbers add."""
        features = self._features(abridged(request)).items()
        words = ((f, value) for f, value in features if not re.search(r"<|\b(?:time|0|address)", f))
        return sum(self._weights.get(f, {}).get(name, 0) * value for f, value in words)

    def _examples(self, phrasing: Phrasing, language: Language) -> list[dict[str, float]]:
        """The features of a tool's examples. Their own titles and texts count for little."""
        tool, free = phrasing.tool, phrasing.free
        own = [each for each in tool.worked_examples if language_of(each.text) == language]
        features = [
            {name: value * _REPORTED_WEIGHT for name, value in self._features(each.text).items()}
            | self._features(each.without(free))
            for each in own or tool.worked_examples
        ]
        about = f"{tool.title[language]} {'' if tool.examples else tool.schema['description']}"
        return [*features, dict(_wording(about[:300]))]

    def _features(self, text: str) -> dict[str, float]:
        features = {"?": 0.5} if text.rstrip().endswith("?") else {}
        features |= {f"<{n}>": 1 for n, each in enumerate(self._finders) if each.find(text)}
        for name, shape in _SHAPES.items():
            text, found = shape.subn(f" {name} ", text)
            features |= {f"<{name}>": 1} if found else {}
        for mention in reversed(times_in(text)):
            parts, text = mention.parts, f"{text[: mention.start]} time {text[mention.end :]}"
            kinds = {"clock": parts.has("clocks", "window"), "day": parts.has(*DAY_SLOTS)}
            kinds |= {"delay": parts.has("delay"), "repeat": parts.repeats}
            features |= {f"<{kind}>": 1 for kind, there in kinds.items() if there}
        features[f"<{min(len(re.findall(r'[0-9][0-9,.]*', text)), 2)} numbers>"] = 1
        text = re.sub(r"\d[\d,.]*", "0", text)
        features |= {name: value * _REPORTED_WEIGHT for name, value in _wording(text)}
        return features | dict(_wording(_REPORTED.sub(" reported ", text)))


def _wording(text: str) -> Iterator[tuple[str, float]]:
    """Stems, their pairs, and parts of words, which survive typos and Korean's endings."""
    words = list(words_of(text))
    for word in words:
        yield word.stem, 0.25 if word.is_filler or word.stem in _ANY_TOOL else 1
        if word.is_filler or word.stem in _ANY_TOOL:
            continue
        if language_of(word.text) == "ko":
            yield from ((f"{a}{b}…", 0.6) for a, b in pairwise(word.text))
            yield f"{word.text[0]}…", 0.3
            yield f"…{word.text[-1]}", 0.3
        else:
            yield f"{word.stem[:4]}…", 0.6
    for first, second in pairwise([Word(0, 0, "^"), *words, Word(0, 0, "$")]):
        yield f"{first.stem} {second.stem}", 0.35 if first.is_filler and second.is_filler else 0.5
