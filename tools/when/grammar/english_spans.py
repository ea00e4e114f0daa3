"""English lengths of time: "in 90 min", "a week from", "for 10 days"."""

import re
from itertools import pairwise

from tools.when.grammar.common import (
    ENGLISH_END,
    NOT_A_COUNT,
    WEEKDAY,
    WEEKDAYS,
    follows_a_correction,
)
from tools.when.grammar.english_clocks import DAYPART, DAYPARTS
from tools.when.grammar.english_days import BUSINESS_DAY
from tools.when.grammar.numbers import CARDINAL, english_number, one_of
from tools.when.parts import Parts, Span, Unit
from tools.when.pieces import Grammar, Match

GRAMMAR = Grammar(ENGLISH_END)

_SPELLINGS: dict[Unit, str] = {
    "second": "seconds second secs sec s",
    "minute": "minutes minute mins min m",
    "hour": "hours hour hrs hr h",
    "day": "days day d",
    "week": "weeks week wks wk w",
    "month": "months month mos mo",
    "year": "years year yrs yr y",
}
_UNITS: dict[str, tuple[int, Unit]] = {
    word: (1, unit) for unit, words in _SPELLINGS.items() for word in words.split()
}
_UNITS |= {"fortnight": (2, "week"), "fortnights": (2, "week")}
_FRACTIONS = {
    "half": 0.5,
    "half a": 0.5,
    "half an": 0.5,
    "a half": 0.5,
    "quarter of an": 0.25,
    "a quarter of an": 0.25,
    "a quarter": 0.25,
    "three quarters of an": 0.75,
    "a couple": 2,
    "a couple of": 2,
    "couple": 2,
    "couple of": 2,
    "a": 1,
    "an": 1,
    "another": 1,
}
_AMOUNT = (
    rf"(?:(?:\d\d? ?)?\d[/⁄][1-9](?: an?)?|\d{{0,9}}\.\d{{1,9}}|\d{{1,3}},\d{{3}}"
    rf"|{CARDINAL}(?: and a half| more)?|{one_of(_FRACTIONS)}(?=[ -]))"
)
_ONE = rf"({_AMOUNT})[ -]?({one_of(_UNITS)})(?![a-z])( and a half(?! (?:hour|min)))?"
# "1h30" and a final "1 hour 30" leave out the minutes' unit.
_BARE_MINUTES = (
    r"(?:(?<=h)[0-5]\d|(?:(?<=hour)|(?<=hours)|(?<=hr)|(?<=hrs)|(?<=h))"
    rf" (?:[0-5]\d(?=$| to )|[1-5][05]\b{NOT_A_COUNT}(?! ?[-~] ?\d)))"
)
SPAN = rf"(?P<span>(?:{_ONE}(?:(?:,? and |,? ?)(?={_ONE}))?){{1,6}}{_BARE_MINUTES}?)"


def _amount(words: str) -> float:
    if words in _FRACTIONS:
        return _FRACTIONS[words]
    if fraction := re.match(r"(\d*) ?(\d)[/⁄](\d)", words):
        return int(fraction[1] or 0) + int(fraction[2]) / int(fraction[3])
    if re.search("[.,]", words):
        return float(words.replace(",", ""))
    return english_number(words) + (0.5 if "half" in words else 0)


def read_span(words: str) -> Span:
    total = Span()
    for amount, word, half in re.findall(_ONE, words):
        size, unit = _UNITS[word]
        total += Span.of(size * (_amount(amount) + (0.5 if half else 0)), unit)
    minutes = re.search(r"\d+$", words)
    return total + Span.of(int(minutes[0]), "minute") if minutes else total


def _is_one_length(match: Match) -> bool:
    """Its units get smaller, and the last is no adjective: "in 1 hour | 15 minute break"."""
    terms = re.findall(_ONE, match["span"])
    ranks = [list(_SPELLINGS).index(_UNITS[word][1]) for _, word, _ in terms]
    amount, word, _ = terms[-1]
    is_adjective = word in _SPELLINGS and _amount(amount) > 1 and match.end() < len(match.string)
    descends = all(a > b for a, b in pairwise(ranks))
    return len(terms) == 1 or " and " in match["span"] or (descends and not is_adjective)


@GRAMMAR.form(
    rf"(?P<lead>(?:in|after|within) (?:about |around |like |exactly |another |~)?|\+|for )?{SPAN}"
    r"(?:'s?(?= time))?(?P<way> time| from now| later| hence| ago"
    r"| (?:from|after|before|prior(?: to)?|ahead(?: of)?|earlier|early|in advance|beforehand))?"
)
def _span(match: Match) -> Parts | None:
    if not _is_one_length(match):
        return None
    span, lead, way = read_span(match["span"]), match["lead"], (match["way"] or "").strip()
    if lead == "for ":
        return Parts(lasting=span) if not way else Parts(delay=span) if way == "from now" else None
    if way in ("from now", "later", "hence") or (lead and way in ("", "time")):
        return Parts(delay=span)
    if way == "ago":
        return Parts(delay=-span)
    if way in ("", "time"):
        return None
    if lead and (span.seconds or way != "from"):
        return None
    return Parts(shift=span if way in ("from", "after") else -span)


@GRAMMAR.form(rf"(?P<lead>in |after |within ){SPAN}")
@GRAMMAR.form(rf"(?P<lead>in |after |within )(?P<span>{_ONE})")
def _before_the_text(match: Match) -> Parts | None:
    """In "in 10 minutes after lunch walk" the span is whole, and "after" belongs to the rest."""
    return Parts(delay=read_span(match["span"])) if _is_one_length(match) else None


@GRAMMAR.form(
    rf"(?P<span>(?:a|{CARDINAL}) (?:week|fortnight)s?)"
    rf"(?= (?:on )?(?:today|tomorrow|{WEEKDAY})\b(?!'))"
)
def _weeks_on_from(match: Match) -> Parts | None:
    """British usage: "a fortnight tomorrow". In "twice a week on Monday" it is a frequency."""
    if re.search(r"(?:once|twice|times|\dx|days?|every|for|in) $", match.string[: match.start()]):
        return None
    return Parts(shift=read_span(match["span"]))


@GRAMMAR.form(rf"^{SPAN}(?=$|,| to | [a-z가-힣])", loose=True)
def _bare_span(match: Match) -> Parts:
    return Parts(delay=read_span(match["span"]))


@GRAMMAR.form(SPAN)
def _corrected_span(match: Match) -> Parts | None:
    return _bare_span(match) if follows_a_correction(match) else None


@GRAMMAR.form(rf"for the next {SPAN}")
def _lasting(match: Match) -> Parts:
    return Parts(lasting=read_span(match["span"]))


@GRAMMAR.form(rf"^(?:the )?(?:next|coming) {SPAN}$")
def _coming_days(match: Match) -> Parts:
    return Parts(lasting=read_span(match["span"]))


@GRAMMAR.form(
    rf"(?:the )?(?:(?P<unit>day|week|month)|(?P<part>{DAYPART})|(?:first |last )?"
    rf"(?:(?P<business>{BUSINESS_DAY})|(?P<weekday>{WEEKDAY})))"
    r" (?P<way>after|following|before|prior to|preceding)(?! next\b(?! \w+day| week| month))",
    lead="on",
)
def _the_day_after(match: Match) -> Parts:
    span = Span.of(1, _UNITS[match["unit"] or "day"][1])
    if match["business"]:
        span = Span(business_days=1)
    elif match["weekday"]:
        span = Span(days=1, weekday=WEEKDAYS[match["weekday"]])
    forward = match["way"] in ("after", "following")
    return Parts(shift=span if forward else -span, daypart=DAYPARTS.get(match["part"]))


@GRAMMAR.form(
    rf"(?:(?P<day>{WEEKDAY})|(?P<near>today|tomorrow)) (?P<unit>week|fortnight)"
    r"(?=$|,| at | to | \d)",
    lead="on",
)
def _weeks_on(match: Match) -> Parts:
    """British usage: "Thursday week" is a week after the coming Thursday."""
    days = 7 if match["unit"] == "week" else 14
    if match["near"]:
        return Parts(days_ahead=days + 1 if match["near"] == "tomorrow" else days)
    return Parts(weekdays=(WEEKDAYS[match["day"]],), which="this", delay=Span(days=days))


@GRAMMAR.form(
    rf"(?P<lead>(?:in|after|within) )?(?P<count>{CARDINAL}|a) {BUSINESS_DAY}s?"
    r"(?P<way> from now| later| from| after| before| prior to| ahead of)?"
)
def _business_days(match: Match) -> Parts | None:
    span = Span(business_days=1 if match["count"] == "a" else english_number(match["count"]))
    if match["way"] in (None, " from now", " later"):
        return Parts(delay=span) if match["lead"] or match["way"] or not match.start() else None
    return Parts(shift=span if match["way"] in (" from", " after") else -span)


GRAMMAR.fixed(r"^(?:(?:right )?now|지금)$", Parts(delay=Span()))
GRAMMAR.fixed(r"(?:the )?same time|this time(?= tom| tmr| next)", Parts(delay=Span()), lead="at")
GRAMMAR.fixed(
    rf"in (?:a few|few|several|some|{CARDINAL}(?: ?- ?| or | to ){CARDINAL}) {one_of(_UNITS)}"
    r"|in a (?:bit|while)",
    Parts(vague="day"),
)
GRAMMAR.fixed(r"(?<!check )(?<!clock )in \d\d?:\d\d(?! ?[ap]\.?m)", Parts(vague="rule"))
