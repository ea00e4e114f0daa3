"""Reads which of the offered times a guest's reply picks. It takes only what is plain."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from integrations.failures import BadInput
from integrations.wording import folded
from tools.when.clocks import is_in_daypart
from tools.when.mentions import Mention, mentions
from tools.when.parts import CLOCK_SLOTS
from tools.when.phrases import possible_moments

_MAX_LENGTH = 2000
_SENTENCE = re.compile(r"(?<!\bno)(?<![ap]\.m)[.!](?:\s+|$)|\n+")
_NUMBER = re.compile(
    r"(?<![\w:/.+-])(?<!\bat )(?:(?:option|number|no\.?|slot|choice|#) ?)?([1-9])(?:번|안)?"
    r"(?![\d:/]|\.\d| ?(?:[ap]\.?m\b|o'clock|시|월|일|st|nd|rd|th))"
)
# The time grammar takes a day or a part of it only where that ends its word.
_PARTICLE = re.compile(r"(요일|오전|오후|아침|저녁)(?=이|은|으로|가|는|로)")
_ORDINALS = {
    "first": 1,
    "second": 2,
    "third": 3,
    "fourth": 4,
    "fifth": 5,
    "첫": 1,
    "두": 2,
    "세": 3,
    "네": 4,
    "다섯": 5,
}
_ORDINAL = re.compile(r"\b(first|second|third|fourth|fifth)\b|(첫|두|세|네|다섯) ?번째")
# A sentence with any other word may mean something else, as "I'm away on Tuesday" does.
_AGREEING = re.compile(
    r"(?:i|i'll|i'd|we|we'll|we'd|will|would|can|let's|lets|do|go|take|like|prefer|pick|choose|book|say|make"
    r"|meet|see|you|with|the|one|option|slot|time|it|it's|that|is|be|on|at|for|me|us|then|and|so|of|a|lot|much"
    r"|works?|suits?|sounds?|looks?|good|great|fine|best|well|perfect|perfectly|ok|okay|yes|sure|please"
    r"|thanks|thank|hi|hello|confirmed"
    r"|네|저는|저희는|그럼|이|가|은|는|으로|로|을|를|에|요|이요|시간\w*|일정\w*|좋\w*|괜찮\w*|가능(?:합니다|해요|하세요)?"
    r"|하겠습니다|할게요|하죠|합시다|해|주세요|부탁\w*|뵙\w*|봬요|감사\w*|안녕하세요|입니다)"
)
_DOUBT = re.compile(
    r"n't|\b(?:not|cannot|unable|none|neither|unfortunately|actually|instead|rather|but|however|maybe|if"
    r"|unless|sorry|scratch|cancel|(?:a|one) second)\b"
    r"|안 ?[되돼됩될]|못|어렵|어려|불가|힘들|말고|대신|죄송|취소"
)


def picked(
    reply: str, starts: Sequence[datetime], received: datetime, names: Sequence[str] = ()
) -> int | None:
    """The position of the one time that it agrees to. `received` is on the offer's own clock.

    `names` are those of the writer and the reader, which may stand in a greeting or in thanks.
    """
    text = _PARTICLE.sub(r"\1 ", folded(reply[:_MAX_LENGTH]).replace("’", "'"))
    picks = set[int]()
    if _DOUBT.search(text):
        return None
    for sentence in filter(None, _SENTENCE.split(text)):
        named, rest = _named_in(sentence, starts, received)
        words = re.findall(r"[\w']+", _without_addressing(rest, names))
        if named is None:
            continue
        if len(named) == 1 and "?" not in rest and all(map(_AGREEING.fullmatch, words)):
            picks |= named
        elif named or not picks:  # a time that wasn't offered may follow a pick, in a signature
            return None
    return picks.pop() if len(picks) == 1 else None


def _without_addressing(sentence: str, names: Sequence[str]) -> str:
    """Leave out the name in "Hi Ana," or "thanks Ana". Elsewhere, one may be someone else's."""
    known = "|".join(map(re.escape, folded(*names).split())) or "(?!)"
    return re.sub(
        rf"^(?:hi|hello|dear) [^,]{{1,30}},|^(?:\w+ )?\w*님,|^(?:{known}),"
        rf"|\b(?:thanks|thank you|cheers|best|regards),?(?: (?:{known})\b)+",
        "",
        sentence,
    )


def _named_in(
    sentence: str, starts: Sequence[datetime], now: datetime
) -> tuple[set[int] | None, str]:
    """The positions that its numbers and times agree on, or None if it has none. And the rest."""
    readings, rest = list[set[int]](), _ORDINAL.sub(" ", sentence)
    readings += [{_ORDINALS[each[1] or each[2]] - 1} for each in _ORDINAL.finditer(sentence)]
    for each in reversed(mentions(rest, "en")):
        if not re.fullmatch(r"(?:on )?\d", each.words.strip()):  # "at 3" is a clock time
            readings.append({at for at, start in enumerate(starts) if _means(each, start, now)})
            rest = f"{rest[: each.start]} {rest[each.end :]}"
    readings += [{int(each[1]) - 1} for each in _NUMBER.finditer(rest)]
    if not readings:
        return None, rest
    if len(readings) > 1 and not set.intersection(*readings):
        return {-1}.union(*readings), rest  # they conflict, and -1 keeps it from being one pick
    return set.intersection(set(range(len(starts))), *readings), _NUMBER.sub(" ", rest)


def _means(mention: Mention, start: datetime, now: datetime) -> bool:
    dated = mention.parts.without(*CLOCK_SLOTS, "zones", "utc_offset", "lasting").filled()
    weekday = dated == {"weekdays"} and mention.names(start.date(), start)  # it may be weeks off
    if dated and not (weekday or mention.names(start.date(), now)):
        return False
    if not mention.parts.has(*CLOCK_SLOTS):
        return bool(dated)
    if mention.parts.daypart and not (mention.parts.clocks or mention.parts.window):
        return is_in_daypart(start.hour, mention.parts.daypart)
    with suppress(BadInput):
        times = [e for e in possible_moments(mention.words, now) if isinstance(e, datetime)]
        return any(each.timetz() == start.timetz() for each in times)
    return False
