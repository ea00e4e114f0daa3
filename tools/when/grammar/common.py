"""Fragments of patterns that several grammars share."""

import re

from tools.when.grammar.numbers import numbered, one_of

# A syllable, or a letter as foreign to English. [가-힣] takes ten times as long to compile.
_SYLLABLE = r"[^\W\x00-\xffㄱ-ㅣ]"

ENGLISH_END = (
    r"(?![a-z0-9%°]|'s\b|[./:_@-][a-z0-9]|,\d{3}\b)"
    rf"(?P<particle>에는|에|(?:쯤|경)에?)?(?!(?<=\d)(?!부|까){_SYLLABLE})"
)
"""Not inside a word, an address or a larger number. Korean puts its particles on "15:00" too."""

AND = r"(?:,? and |, ?| ?[&/+] ?)"
THROUGH = r"(?: ?[-~] ?| (?:to|through|thru|until|till?) )"
AT = r"(?:at )?(?:about|around|exactly|circa|roughly|approx(?:imately|\.)?)|at|@"
NOT_A_COUNT = (
    r"(?! (?:[a-z]+[^su\W]s|people|men|women|more|new|of|[kmc]?[glm]|percent"
    r"|sec|second|min|minute|hr|hour|day|week|month|year)\b)"
)
"""After a number: the next word isn't what it counts, as in "2 tickets"."""
ON = r"on|(?:on or )?around|on or about|circa"
CORRECTION = (
    r"no+|nope|wait|actually|sorry|oops|(?:or )?rather|i meant?|(?:scratch|strike) that|correction"
    r"|(?:let's )?make (?:it|that)|change (?:it|that) to|on second thoughts?"
    r"|아니[다야지요고라]?|아님|아냐|말고|대신|정정|취소하고"
)
"""What people say before they put a time right."""

WEEKDAYS = numbered(
    "monday/mon tuesday/tues/tue wednesday/weds/wed thursday/thurs/thur/thu friday/fri"
    " saturday/sat sunday/sun",
    start=0,
)
WEEKDAY = one_of(WEEKDAYS)
MONTHS = numbered(
    "january/jan february/feb march/mar april/apr may june/jun july/jul august/aug"
    " september/sept/sep october/oct november/nov december/dec"
)
MONTH = one_of(MONTHS)
WEEKEND = (5, 6)

_KOREAN_PIECE = (
    r"오전|오후|아침|저녁|밤|새벽|낮|점심|정오|자정|[월화수목금토일]요일|평일|주말|말일|마지막"
    r"|(?:첫|둘|셋|넷|다섯)째|매[일주월달년]|(?:으?로)?부터|까지|전날|다음날|말고|[이가] 아니"
    r"|(?:열?[한두]|세|네|다섯|여섯|일곱|여덟|아홉|열) ?시"
)
KOREAN_END = (
    r"(?:(?P<particle>(?:쯤|경|께| ?정각| 쯤)?(?:에는|에다|에(?!서)|엔)"
    r"|쯤|경\b| ?정각| 중(?:에|으로))"
    rf"|[은는도]?(?!{_SYLLABLE})|으?로$"
    rf"|(?={_KOREAN_PIECE}|이?나 |으?로 (?:변경|바꿔|해)|인데|이니까)"
    r"|(?:(?<=\d시)|(?<=시\d\d분)|(?<=시 \d\d분))(?![간반\d]))"
)
"""A particle, the end of the word, or the next piece: people leave out spaces ("내일오후3시")."""


_PART_OF_A_SERIES = (
    "pr|mr|part|page|step|chapter|ch|episode|ep|season|question|lesson|slide|section|version|level"
    "|volume|vol|size|score|item|number|no"
)
_PLACE = (
    "room|gate|floor|table|platform|building|line|bus|channel|unit|issue|ticket|apt|suite|seat"
    "|apartment|flat|exit|row"
)


def is_labelled(match: re.Match[str]) -> bool:
    """The word before claims the number: "PR 3/4", "room 7". "Room 3/4" may hold a date."""
    labels = _PART_OF_A_SERIES if "/" in match[0] else f"{_PART_OF_A_SERIES}|{_PLACE}"
    before = match.string[max(0, match.start() - 12) : match.start()]
    return match[0][0].isdigit() and bool(re.search(rf"\b(?:{labels})s?\.? $", before))


def follows_a_correction(match: re.Match[str]) -> bool:
    """The 4 of "3pm, no, 4" and the "20 minutes" of "in 10 minutes, no, 20 minutes" are times."""
    before = match.string[max(0, match.start() - 60) : match.start()]
    return bool(re.search(rf"\d.*(?:[,.-] ?|\b(?=\w+ \w))(?:{CORRECTION})[ ,]+$", before))


def weekday_range(first: int, last: int) -> tuple[int, ...]:
    return tuple(sorted((first + step) % 7 for step in range((last - first) % 7 + 1)))


def english_weekdays(words: str) -> tuple[int, ...]:
    return tuple(sorted({WEEKDAYS[name] for name in re.findall(WEEKDAY, words)}))
