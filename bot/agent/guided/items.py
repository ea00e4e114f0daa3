"""Finds the event, mail, reminder or note that a request means, among those that a tool listed."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, tzinfo

from bot.agent.guided.words import Word, language_of, stem, words_of
from integrations.calendar.events import from_iso
from integrations.calendar.rules import day_of
from integrations.json_data import Json
from integrations.wording import Language, shortened
from tools.when.mentions import Mention
from tools.when.parts import DAY_SLOTS
from tools.when.spelling import spell

_NAMES = ("title", "subject", "text")
_ABOUT = (*_NAMES, "sender_name", "sender", "organizer", "attendees", "location")
_ORDINALS = (
    r"\b(?:first|1st|latest|last|newest|recent|next)\b|첫|최근|마지막|방금",
    r"\b(?:second|2nd)\b|두 ?번째|둘째",
    r"\b(?:third|3rd)\b|세 ?번째|셋째",
    r"\b(?:fourth|4th)\b|네 ?번째",
    r"\b(?:fifth|5th)\b|다섯 ?번째",
)


def items_in(result: object) -> list[Json]:
    """A result that is one item, or the items of its list."""
    if not isinstance(result, dict):
        return []
    listed = [result, *(i for each in result.values() if isinstance(each, list) for i in each)]
    return [each for each in listed if isinstance(each, dict) and "id" in each]


def time_of(item: Json, zone: tzinfo | None) -> date | None:
    with suppress(ValueError):
        when = from_iso(str(item.get("start") or item.get("when") or item.get("date")))
        return when.astimezone(zone) if isinstance(when, datetime) else when
    return None


def line_for(item: Json, language: Language, zone: tzinfo | None) -> str:
    when, who = time_of(item, zone), item.get("sender_name") or item.get("sender")
    facts = [shortened(_name(item), 80), who, spell(when)[language] if when else ""]
    return " · ".join(filter(None, facts))


def by_position(text: str, items: Sequence[Json]) -> Json | None:
    """The one that "the second" or a bare "2" means."""
    number = re.fullmatch(r"\W*(\d+)번?\W*", text)
    spoken = (n for n, ordinal in enumerate(_ORDINALS) if re.search(ordinal, text, re.I))
    position = int(number[1]) - 1 if number else next(spoken, -1)
    return items[position] if 0 <= position < len(items) else None


def is_ordinal(word: Word) -> bool:
    return any(re.match(ordinal, word.text, re.I) for ordinal in (*_ORDINALS, "번째"))


def best_matches(
    items: Sequence[Json], words: Sequence[Word], times: Sequence[Mention], now: datetime
) -> tuple[list[Json], bool]:
    """The items that fit best, and whether they fit at all well.

    One that shares no word with the request fits only where a time alone was given.
    """
    on_time = [item for item in items if all(_is_at(item, each, now) for each in times)]
    for among in (on_time, items):
        scores = [_score(item, words) for item in among]
        if top := max(scores, default=0):
            best = [item for item, score in zip(among, scores, strict=True) if score == top]
            # A mail's or a reminder's own time is seldom the one that a request names.
            return best, among is on_time or "start" not in best[0]
    exact = any(each.parts.has("clocks") for each in times)
    return on_time, exact or not words


def are_alike(items: Sequence[Json]) -> bool:
    """Whether they share a name, as one event's occurrences or one thread's mails do."""
    return len({_name(each) for each in items}) == 1


def is_plainly_named(item: Json, words: Sequence[Word]) -> bool:
    """Whether more than its verb matches: "call Ana" isn't "call the bank"."""
    own = [word.stem for word in words_of(_name(item)) if not word.is_filler]
    if words[1:] and own[1:]:
        own = own[:-1] if language_of(_name(item)) == "ko" else own[1:]
    return any(_same(word, each) for word in words for each in (*own, str(item["id"])))


def _name(item: Json) -> str:
    return " ".join(str(next((item[key] for key in _NAMES if key in item), item["id"])).split())


def _score(item: Json, words: Sequence[Word]) -> int:
    """How well the words match an item. Its name counts for more than its people."""
    named = {word.stem for word in words_of(_name(item))}
    about = " ".join(str(item.get(key, "")) for key in _ABOUT)
    others = set(map(stem, re.findall(r"[^\W_]+", about))) | {str(item["id"])}
    in_name = [w for w in words if any(_same(w, s) for s in named)]
    elsewhere = [w for w in words if w not in in_name and any(_same(w, s) for s in others)]
    return 3 * len(in_name) + 2 * len(elsewhere)


def _same(word: Word, other: str) -> bool:
    short, long = sorted((word.stem, other), key=len)
    if language_of(short) == "ko":
        return short == long or (len(short) > 1 and (short in long or short[:2] == long[:2]))
    return short == long or (len(short) > 3 and long.startswith(short[:5]))


def _is_at(item: Json, mention: Mention, now: datetime) -> bool:
    when, parts = time_of(item, now.tzinfo), mention.parts
    if when is None or parts.repeats:
        return True
    if parts.has(*DAY_SLOTS) and not mention.names(day_of(when), now):
        return False
    if parts.clocks and isinstance(when, datetime):
        return any((c.hour % 12, c.minute) == (when.hour % 12, when.minute) for c in parts.clocks)
    return True
