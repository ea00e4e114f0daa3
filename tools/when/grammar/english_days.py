"""English days: "tomorrow", "next Friday", "March 5th", "the last Monday of May"."""

import re

from tools.when.grammar.common import (
    AND,
    ENGLISH_END,
    MONTH,
    MONTHS,
    ON,
    THROUGH,
    WEEKDAY,
    WEEKDAYS,
    WEEKEND,
    english_weekdays,
)
from tools.when.grammar.numbers import (
    CARDINAL,
    ORDINAL,
    YEAR_IN_WORDS,
    english_number,
    english_year,
)
from tools.when.parts import Parts, Span
from tools.when.pieces import Grammar, Match
from tools.when.rule import LAST, WORKDAYS

GRAMMAR = Grammar(ENGLISH_END)

_AHEAD = {"this": 0, "the": 0, "next": 1, "nxt": 1, "following": 1, "coming": 1, "last": -1}
_DAY = rf"(?:{ORDINAL}|\d\d?|(?![a-z]+ hundred)(?!\d){CARDINAL})"
_NOT_A_CLOCK = r"(?! ?[ap]\.?m\b| o'? ?clock)"
_YEAR = rf"(?:(?:,? |,|[-/.]|,? (?:of|in) )(?P<year>(?:19|2[0-2])\d\d|'\d\d|{YEAR_IN_WORDS}))?"
_ON_A_DATE = rf"{ON}|(?:on )?(?:the )?(?:next|this|(?:this )?(?:up)?coming)"
_NTH = rf"(?:{ORDINAL}|last|final)"
BUSINESS_DAY = r"(?:(?:business|work(?:ing)?|biz) ?day)"
WORKDAY = rf"(?:week ?day|{BUSINESS_DAY})"

GRAMMAR.fixed(r"(?:later )?today|tdy|2day|later(?= at \d)", Parts(days_ahead=0))
GRAMMAR.fixed(
    r"tomm?orr?ow|tomoz|tomo|tmrw?|tmw|tmro|2morrow|2moro|(?:the )?next day", Parts(days_ahead=1)
)
GRAMMAR.fixed(r"overmorrow", Parts(days_ahead=2))
GRAMMAR.fixed(r"^today (?:and|&) tomorrow$", Parts(lasting=Span(days=2)))
GRAMMAR.fixed(r"(?<=day )of the year", Parts(years_ahead=0))
GRAMMAR.fixed(r"yesterday", Parts(days_ahead=-1))
GRAMMAR.fixed(r"(?:the )?week after next", Parts(weeks_ahead=2), lead="of|in")
GRAMMAR.fixed(r"(?:the )?month after next", Parts(months_ahead=2), lead="of|in")


@GRAMMAR.form(
    r"(?:the (?=following|coming)|this (?=coming)|(?<=day )of the )?"
    r"(?P<which>this|next|nxt|following|coming|last) (?P<unit>week|wk|month|year)"
    r"(?:'s(?= \w+day\b))?",
    lead="of|in",
)
@GRAMMAR.form(r"of (?P<which>the) (?P<unit>month)")
def _period(match: Match) -> Parts:
    if match["which"] == "the":
        return Parts()
    ahead = _AHEAD[match["which"]]
    if match["unit"] == "month":
        return Parts(months_ahead=ahead)
    return Parts(years_ahead=ahead) if match["unit"] == "year" else Parts(weeks_ahead=ahead)


@GRAMMAR.form(rf"(?P<names>{WEEKDAY}(?:(?:{AND}| ){WEEKDAY})*)(?<!\bsat)(?<!\bsun)\.?", lead="on")
@GRAMMAR.form(rf"(?P<names>(?:{WEEKDAY}(?:{AND}| ))+(?:sat|sun))", lead="on")
@GRAMMAR.form(r"(?P<names>sat|sun)\.?", lead="on", loose=True)
def _weekdays(match: Match) -> Parts:
    return Parts(weekdays=english_weekdays(match["names"]))


@GRAMMAR.form(
    rf"(?P<which>(?:this |the )?(?:up)?coming|this past|this|(?:the )?(?:next|following)|nxt"
    r"|last(?! \w+ (?:of|in|each|every) (?!last)))"
    rf" (?P<day>{WEEKDAY}|weekend)\.?",
    lead="on",
)
@GRAMMAR.form(r"(?:on|at|over) (?P<which>the) (?P<day>weekend)")
def _which_weekday(match: Match) -> Parts:
    ahead = 1 if match["which"].endswith(("next", "nxt", "following")) else None
    past = match["which"].endswith(("last", "past"))
    if match["day"] == "weekend":
        return Parts(weekdays=WEEKEND, which="either", weeks_ahead=-1 if past else ahead)
    weekdays = (WEEKDAYS[match["day"]],)
    if past:
        return Parts(weekdays=weekdays, which="last")
    if ahead:
        return Parts(weekdays=weekdays, weeks_ahead=ahead)
    return Parts(weekdays=weekdays, which="this" if match["which"] == "this" else "coming")


@GRAMMAR.form(
    rf"not this (?:coming )?(?P<day>{WEEKDAY}),? (?:but )?(?:the )?(?:next(?: one)?|one after)"
)
def _not_this_weekday(match: Match) -> Parts:
    return Parts(weekdays=(WEEKDAYS[match["day"]],), which="this", delay=Span(days=7))


_AN_OFFSET_ENDS = re.compile(
    r"(?:\d[mhd]|min|minute|hr|hour|half|day|week|night|morning|evening)s? "
    r"(?:before|after|prior to|ahead of) $"
)


@GRAMMAR.form(
    rf"(?:(?P<near>today|tonight|tomorrow|tmrw?)|(?P<which>this |next )?(?P<day>{WEEKDAY}))'s"
)
def _day_of_an_event(match: Match) -> Parts | None:
    """ "Friday's report" is text, but the day of "Friday's 2pm call" belongs to its clock."""
    has_clock = re.match(r" (?:\d\d?(?:[:.]\d\d| ?[ap]\.?m\b)|noon)", match.string[match.end() :])
    if not has_clock and not _AN_OFFSET_ENDS.search(match.string[: match.start()]):
        return None
    if match["day"]:
        ahead = 1 if match["which"] == "next " else None
        return Parts(weekdays=(WEEKDAYS[match["day"]],), weeks_ahead=ahead)
    if match["near"] == "tonight":
        return Parts(days_ahead=0, daypart="night" if has_clock else None)
    return Parts(days_ahead=int(match["near"] != "today"))


@GRAMMAR.form(rf"(?P<day>{WEEKDAY}) after next", lead="on|the")
def _weekday_after_next(match: Match) -> Parts:
    return Parts(weekdays=(WEEKDAYS[match["day"]],), weeks_ahead=2)


@GRAMMAR.form(
    rf"(?P<month>{MONTH})(?:\.?[ /-]?|, (?={ORDINAL}))(?:the )?(?P<day>{_DAY})"
    rf"{_NOT_A_CLOCK}{_YEAR}",
    lead=_ON_A_DATE,
)
@GRAMMAR.form(
    rf"(?:the )?(?P<day>{_DAY})(?: day)?(?: of |\.? |[-/]?)(?P<month>{MONTH})\.?"
    # In "gate 12 March 5" the day is the 5th.
    rf"(?! \d\d?(?:st|nd|rd|th)?\b(?![:.]\d){_NOT_A_CLOCK}){_YEAR}",
    lead=_ON_A_DATE,
)
@GRAMMAR.form(rf"(?P<day>\d\d?)-(?P<month>{MONTH})-(?P<year>\d\d)", lead="on")
@GRAMMAR.form(rf"(?P<year>2[01]\d\d),?[ /-](?P<month>{MONTH})\.?[ /-](?P<day>{_DAY})", lead="on")
def _date(match: Match) -> Parts:
    return Parts(
        year=english_year(match["year"]) if match["year"] else None,
        month=MONTHS[match["month"]],
        monthdays=(english_number(match["day"]),),
    )


@GRAMMAR.form(rf"^(?P<month>{MONTH}){_YEAR}$", loose=True)
@GRAMMAR.form(rf"(?:in|of|during) (?P<month>{MONTH})(?! \d\d?\b){_YEAR}", loose=True)
def _month(match: Match) -> Parts:
    year = english_year(match["year"]) if match["year"] else None
    return Parts(month=MONTHS[match["month"]], year=year)


def is_business(words: str) -> bool | None:
    return bool(re.search(BUSINESS_DAY, words)) or None


def ordinals(words: str) -> tuple[int, ...]:
    found = re.findall(rf"\b(?:{_NTH}|\d\d?\b)", words)
    numbers = {LAST if word in ("last", "final") else english_number(word) for word in found}
    return tuple(sorted(numbers, key=lambda number: (number == LAST, number)))


_NOT_A_PLACE_IN_LINE = (
    r"(?! (?:floor|street|st|ave|avenue|time|page|line|row|draft|try|round|one|item|quarter)\b)"
)
_AFTER_A_WEEKDAY = "|".join(f"(?<=\\b{name} )|(?<=\\b{name}[,.] )" for name in WEEKDAYS)
NTHS = rf"{_NTH}(?:{AND}(?:the )?{_NTH})*"
_OF_A_MONTH = (
    rf"(?= (?:of|in|each|every|next|this) (?:the |each |every |next |this |a )?"
    rf"(?:\w+ )?(?:months?|quarter|q[1-4]|year|{MONTH})\b)"
)


@GRAMMAR.form(rf"(?:the )?(?P<nth>{NTHS}) (?P<day>{WEEKDAY}|{WORKDAY})s?{_OF_A_MONTH}", lead="on")
@GRAMMAR.form(rf"(?:on )?the (?P<nth>{NTHS}) (?P<day>{WEEKDAY}|{WORKDAY})s?")
def _nth_weekday(match: Match) -> Parts:
    weekdays = english_weekdays(match["day"]) or WORKDAYS
    return Parts(nth=ordinals(match["nth"]), weekdays=weekdays, business=is_business(match["day"]))


@GRAMMAR.form(rf"(?:the )?(?P<days>{NTHS})(?: days?)?{_OF_A_MONTH}", lead=ON)
@GRAMMAR.form(
    rf"the (?P<days>(?!final){NTHS})(?<!last)(?: days?)?"
    rf"{_NOT_A_PLACE_IN_LINE}",
    lead=ON,
    loose=True,
)
@GRAMMAR.form(rf"(?=\d)(?P<days>{NTHS})(?= at |,? \d|[.!]?$)", lead="on", loose=True)
@GRAMMAR.form(
    rf"(?=\d)(?:{_AFTER_A_WEEKDAY})(?P<days>{ORDINAL}{_NOT_A_PLACE_IN_LINE}"
    # No hour is meant by the 21 of "Monday 21", nor by a number that a clock time follows.
    r"|(?:1[3-9]|[23]\d)(?=[.!?]?$| to )|\d\d?(?=,? (?:at |@)|, \d))",
    loose=True,
)
@GRAMMAR.form(
    rf"(?=\d)(?:(?<=month )|(?<=monthly )|(?<=[ap]m ))(?P<days>{NTHS}){_NOT_A_PLACE_IN_LINE}",
    loose=True,
)
@GRAMMAR.form(rf"on (?=\d)(?P<days>{NTHS}){_NOT_A_PLACE_IN_LINE}", loose=True)
@GRAMMAR.form(rf"on the (?P<days>(?:{_NTH}{AND}(?:the )?)*last) day")
@GRAMMAR.form(rf"on (?:the|day) (?P<days>\d\d?){_NOT_A_CLOCK}", loose=True)
def _monthdays(match: Match) -> Parts:
    return Parts(monthdays=ordinals(match["days"]))


GRAMMAR.fixed(
    rf"(?:the )?end of month|(?:the )?end{_OF_A_MONTH}|month[ -]end|eom",
    Parts(monthdays=(LAST,)),
    lead="at|on",
)
GRAMMAR.fixed(rf"(?:the )?(?:start|beginning){_OF_A_MONTH}", Parts(monthdays=(1,)), lead="at|on")
GRAMMAR.fixed(
    r"(?:the )?end of (?:the |this )?year", Parts(month=12, monthdays=(31,)), lead="at|on"
)

GRAMMAR.fixed(
    rf"(?:the )?(?:next|following) {BUSINESS_DAY}", Parts(business=True, which="coming"), lead="on"
)


@GRAMMAR.form(
    r"(?:(?P<edge>(?:the )?(?:end|close|start|beginning)) of )?"
    r"(?:(?P<which>this|the|next|last|(?<=of )) ?quarter|q(?P<number>[1-4])(?: (?P<year>20\d\d))?"
    r"|(?:the )?(?P<nth>first|second|third|fourth|1st|2nd|3rd|4th) quarter)(?P<end>[ -]end)?",
    lead="at|on|of|in",
)
@GRAMMAR.form(r"(?:quarter[ -]end|eoq)(?P<end>)", lead="at|on")
def _quarter(match: Match) -> Parts | None:
    """Without an edge, a quarter is a time only alone or after its day: "Q3 plan" is text."""
    found = match.groupdict()
    edge = found.get("edge") or ("end" if found["end"] is not None else "")
    follows_a_day = re.search(r"day $", match.string[: match.start()]) and found["lead"]
    if not (edge or follows_a_day or match[0] == match.string):
        return None
    days = ((LAST,) if re.search("end|close", edge) else (1,)) if edge else None
    if number := found.get("number") or found.get("nth"):
        year = int(found["year"]) if found["year"] else None
        return Parts(quarter=english_number(number), year=year, monthdays=days)
    return Parts(quarters_ahead=_AHEAD.get(found.get("which") or "", 0), monthdays=days)


@GRAMMAR.form(
    rf"(?:from )?(?P<month>{MONTH})\.? (?P<a>\d\d?)(?:st|nd|rd|th)?{THROUGH}(?P<b>\d\d?)"
    rf"(?:st|nd|rd|th)?{_NOT_A_CLOCK}(?! {MONTH}\b)"
)
@GRAMMAR.form(
    rf"(?:from )?(?P<a>\d\d?)(?:st|nd|rd|th)?{THROUGH}(?P<b>\d\d?)(?:st|nd|rd|th)?"
    rf" (?P<month>{MONTH})"
)
def _days_of_a_month(match: Match) -> Parts | None:
    first, last = (Parts(month=MONTHS[match["month"]], monthdays=(int(match[n]),)) for n in "ab")
    return Parts(starting=first, until=last) if int(match["a"]) < int(match["b"]) else None


GRAMMAR.fixed(
    r"on (?:payday|(?:my|his|her) birthday)|some ?(?:time|day)"
    rf"|(?:(?:at )?the )?(?:end|start|beginning|middle) of (?:the |this |next )?"
    rf"week|eow|wke?nd"
    rf"|(?:early|late|mid)[ -](?:(?:this|next) (?:week|month|year)|{MONTH})"
    rf"|(?:the )?(?:next|following) (?:week ?day|quarter"
    rf"|spring|summer|fall|autumn|winter|{MONTH}(?! \d))",
    Parts(vague="day"),
)
GRAMMAR.fixed(
    rf"(?:on )?(?:the )?(?:(?:{ORDINAL}|next)[ -](?:to[ -])?last|penultimate)"
    rf" (?:day|{WEEKDAY}|{WORKDAY})",
    Parts(vague="rule"),
)
