"""English clock times and parts of the day."""

import re
from dataclasses import replace

from tools.when.clocks import usual_clock
from tools.when.grammar.common import (
    AT,
    ENGLISH_END,
    MONTH,
    NOT_A_COUNT,
    THROUGH,
    WEEKDAY,
    follows_a_correction,
    is_labelled,
)
from tools.when.grammar.numbers import CARDINAL, ONES, TEN_TO_99, english_number, one_of
from tools.when.parts import Clock, Daypart, Parts
from tools.when.pieces import Grammar, Match

GRAMMAR = Grammar(ENGLISH_END)

DAYPARTS: dict[str, Daypart] = {
    "morning": "morning",
    "afternoon": "afternoon",
    "arvo": "afternoon",
    "evening": "evening",
    "eve": "evening",
    "night": "night",
    "nite": "night",
}
DAYPART = one_of(DAYPARTS)

_HOUR = rf"(?:\d\d?|ten|eleven|twelve|{ONES})"
_MINUTES = rf"(?:[:.]\d\d(?::\d\d)?|[ -](?:{TEN_TO_99}|oh?[ -]{ONES})(?: minutes)?)"
_HALF = r"(?:[ .]?[ap]\.? ?m\b\.?|[ap]\b)"
_OCLOCK = r"(?: ?o'? ?clock)"
_NAMED = r"(?:(?:12(?::00)? ?|twelve |high )?(?:noon|mid[ -]?(?:day|night)))"
CLOCK = rf"(?:{_NAMED}|{_HOUR}{_MINUTES}?{_OCLOCK}?{_HALF}?)"
_SURE = (
    rf"(?:{_NAMED}|{_HOUR}{_MINUTES}?{_OCLOCK}?{_HALF}|\d\d?(?: ?\d\d){_HALF}"
    rf"|{_HOUR}{_OCLOCK}|\d\d?:\d\d(?::\d\d)?)"
)
_SHARP = r"(?: sharp| ?-?ish| on the dot)?"
_FIELDS = re.compile(
    rf"(?P<hour>\d\d?(?=\d\d\b|\d\d[aph])|{_HOUR})"
    rf"(?:[:. h]?(?P<minute>\d\d)(?::(?P<second>\d\d))?|[ -](?P<words>{TEN_TO_99}|oh?[ -]{ONES}))?"
    rf"(?: minutes)?{_OCLOCK}?(?P<half>{_HALF})?"
)


def read_clock(words: str) -> Clock:
    if "night" in words:
        return Clock(0, part="midnight")
    fields = _FIELDS.match(words)
    if not fields or re.search("noon|day", words):
        return Clock(12, part="pm")
    minute = english_number(fields["minute"] or fields["words"] or "0")
    clock = Clock(english_number(fields["hour"]), minute, int(fields["second"] or 0))
    if fields["half"]:
        return replace(clock, part="am" if "a" in fields["half"] else "pm")
    return (
        replace(clock, part="24h")
        if re.match(r"0\d|\d\d[:h]?\d\d", words)
        else replace(clock, digital=":" in words)
    )


@GRAMMAR.form(rf"[@~]?(?P<clock>{_SURE}){_SHARP}(?: ?(?:hrs|h))?", lead=AT)
@GRAMMAR.form(rf"(?:(?!about)(?:{AT}) |@)(?P<clock>{_HOUR}{_MINUTES}?){_SHARP}", loose=True)
@GRAMMAR.form(
    r"at (?P<clock>[0-2]?\d[0-5]\d|\d\d?h\d\d|\d\d?(?=h))(?: ?hours| ?hrs|h)?", loose=True
)
@GRAMMAR.form(rf"at (?P<clock>\d\d? [0-5]\d){NOT_A_COUNT}(?! {MONTH}\b)")
@GRAMMAR.form(rf"(?P<clock>{_HOUR}{_MINUTES}?)(?: ?-?ish| sharp)", lead=AT)
def _one_time(match: Match) -> Parts | None:
    if re.fullmatch(r"\d+[ap]", match[0]) and (len(match[0]) > 3 or is_labelled(match)):
        return None  # "720p", "seat 12a"
    return Parts(clocks=(read_clock(match["clock"]),))


@GRAMMAR.form(
    rf"(?P<clock>{_HOUR}{_MINUTES}?)"
    rf"(?=,? (?:(?:in the|this|tomorrow|at|every|each|(?:on )?{WEEKDAY}) {DAYPART}|tonight))",
    lead=AT,
    loose=True,
)
def _number_before_a_daypart(match: Match) -> Parts | None:
    return None if is_labelled(match) else _one_time(match)


_A_DAY_ENDS = re.compile(
    rf"(?:\b(?:today|tomm?orr?ow|tmrw?|tonight|{DAYPART}|(?:{WEEKDAY}|weekday)s?|every ?day|daily)"
    rf"|\b{MONTH} \d\d?(?:st|nd|rd|th)?|\d(?:st|nd|rd|th)? {MONTH}|\d{{4}}-\d\d-\d\d"
    r"|\d/\d\d?|\d(?:st|nd|rd|th)|오늘|내일|낼|모레|요일|\d일),? $"
)


def _follows_a_day(match: Match) -> bool:
    return bool(_A_DAY_ENDS.search(match.string[max(0, match.start() - 20) : match.start()]))


_FOUR_DIGITS = r"(?P<clock>(?:[01]\d|2[0-3])[0-5]\d)"
_NO_AMOUNT = r"(?! ?(?:won|yen|dollars|bucks|euros?|pounds|usd|eur|krw|[원명개호번자]))"


@GRAMMAR.form(rf"{_FOUR_DIGITS} ?(?:hrs|hours|h)(?! (?:from|later|ago|of)\b)", lead=AT)
@GRAMMAR.form(rf"{_FOUR_DIGITS}(?=z\b| (?:utc|gmt|zulu)\b)", lead=AT)
def _military_time(match: Match) -> Parts | None:
    return None if match.string.endswith(("in ", "for "), 0, match.start()) else _one_time(match)


@GRAMMAR.form(rf"{_FOUR_DIGITS}{_NO_AMOUNT}", lead=AT)
def _four_digits_beside_a_day(match: Match) -> Parts | None:
    """A round hundred before a plural is as likely a count, and 2030 a year. Those stay loose."""
    after = match.string[match.end() :]
    opens = not match.start() or match["lead"]
    is_beside = _follows_a_day(match) or (
        opens and re.match(rf" (?:on |next |this )?(?:to[dmn]|tmr|{WEEKDAY}\b)", after)
    )
    is_count = (
        match["clock"][0] != "0"
        and match["clock"].endswith("00")
        and not re.match(NOT_A_COUNT, after)
    )
    is_odd = int(match["clock"]) % 5 or match["clock"] in ("2025", "2030", "2035")
    return _one_time(match) if is_beside and not is_count and not is_odd else None


@GRAMMAR.form(rf"(?P<clock>(?:[01]?\d|2[0-3])[.h][0-5]\d|0\d[0-5]\d){NOT_A_COUNT}")
@GRAMMAR.form(rf"(?P<clock>{_HOUR}{_MINUTES}?)(?=[.!]?$| to [a-z])", loose=True)
@GRAMMAR.form(
    rf"(?P<clock>(?:[01]?\d|2[0-3])(?: ?[0-5]\d)?)h?{NOT_A_COUNT}(?! ?[가-힣])",
    loose=True,
)
def _number_after_a_day(match: Match) -> Parts | None:
    """The 5 of "tomorrow 5" is an hour. The 5 of "room 5" isn't."""
    return _one_time(match) if _follows_a_day(match) or follows_a_correction(match) else None


@GRAMMAR.form(rf"{_FOUR_DIGITS}{_NO_AMOUNT}", loose=True)
def _four_digits(match: Match) -> Parts | None:
    return _number_after_a_day(match)


@GRAMMAR.form(r"(?P<half>[ap])\.?m\.?")
def _half_of_a_day(match: Match) -> Parts | None:
    """As in "tomorrow am". The PM of "Friday PM sync" may be a person."""
    if not _follows_a_day(match):
        return None
    if match["half"] == "p" and re.match(r" (?!to )\w", match.string[match.end() :]):
        return None
    return Parts(daypart="morning" if match["half"] == "a" else "afternoon")


@GRAMMAR.form(rf"^(?P<clock>{_HOUR}{_MINUTES}?)(?= (?:today|tomorrow|on \w+day))", loose=True)
@GRAMMAR.form(rf"^(?=[a-z])(?P<clock>{_HOUR}{_MINUTES})(?=[.!]?$| to [a-z])", loose=True)
@GRAMMAR.form(rf"^(?P<clock>{_HOUR}{_MINUTES}?|[0-2]\d[0-5]\d)(?= to [a-z])", loose=True)
@GRAMMAR.form(
    rf"^(?P<clock>(?:[01]?\d|2[0-3])\.(?:00|15|[2-5][05])){NOT_A_COUNT}{_NO_AMOUNT}", loose=True
)
def _opening_number(match: Match) -> Parts | None:
    return _one_time(match)


@GRAMMAR.form(
    rf"(?:(?P<half>half(?: past)?)"
    rf"|(?:(?:a )?quarter|(?P<minutes>{CARDINAL})(?P<unit> min(?:ute)?s?)?)"
    rf" (?P<way>past|after|to|till?|before)) (?P<clock>{_NAMED}|{_HOUR}{_OCLOCK}?{_HALF}?)",
    lead=AT,
)
def _past_or_to(match: Match) -> Parts | None:
    minutes = english_number(match["minutes"]) if match["minutes"] else 30 if match["half"] else 15
    clock, forward = read_clock(match["clock"]), match["way"] in (None, "past", "after")
    might_be_a_range = match["minutes"] and not match["unit"] and match["way"] != "past"
    if might_be_a_range and match["minutes"] not in ("five", "ten", "twenty", "twenty five"):
        return None
    return Parts(clocks=(replace(clock, early_by=-minutes if forward else minutes),))


@GRAMMAR.form(rf"(?:{CLOCK}(?:,? and |, ?| ?& ?)(?:at )?)+{_SURE}", lead=AT)
@GRAMMAR.form(rf"at (?:{CLOCK}(?:, ?| and | ?& ?))*{CLOCK}(?: and | ?& ?){_HOUR}(?=$| to )")
def _several_times(match: Match) -> Parts | None:
    listed = re.findall(rf"\b{CLOCK}", match[0])
    if not (match[0].startswith("at ") or re.fullmatch(_SURE, listed[0])):
        return None  # "room 5, 3pm"
    return Parts(clocks=tuple(map(read_clock, listed)))


@GRAMMAR.form(rf"(?:from (?P<a>{CLOCK}){THROUGH}|between (?P<b>{CLOCK}) and )(?P<end>{CLOCK})")
@GRAMMAR.form(rf"(?P<a>{CLOCK})(?: ?[-~] ?| to )(?P<end>{_SURE})", lead="at")
@GRAMMAR.form(r"^(?P<a>\d\d?) ?(?:[-~]|to) ?(?P<end>\d\d?)$")
@GRAMMAR.form(rf"(?P<a>{_SURE})[-~](?P<end>{CLOCK})", lead="at")
@GRAMMAR.form(
    r"(?:(?<=hour )|(?<=hours )|(?<=hourly )|(?<=min )|(?<=mins )|(?<=minutes ))"
    r"(?P<a>\d\d?)(?: ?[-~] ?| to )(?P<end>\d\d?)"
)
def _window(match: Match) -> Parts:
    if re.match(r"at (?:5|10|20|25) to ", match[0]):
        return Parts(vague="rule")  # "at 10 to 5pm" may be 16:50
    return Parts(window=(read_clock(match["a"] or match["b"]), read_clock(match["end"])))


@GRAMMAR.form(rf"(?:early |late )?(?P<part>{DAYPART})", lead="in the|at|during the", loose=True)
def _daypart(match: Match) -> Parts | None:
    return (
        None if match["part"] == "eve" and match["lead"] else Parts(daypart=DAYPARTS[match["part"]])
    )


@GRAMMAR.form(
    rf"(?P<every>every |each )?{DAYPART}(?:(?:,? and |, | ?& ?)(?:every |in the )?{DAYPART})+",
    lead="in the",
)
def _several_dayparts(match: Match) -> Parts:
    named = re.findall(rf"\b{DAYPART}\b", match[0])
    clocks = tuple(usual_clock(DAYPARTS[word]) for word in named)
    return Parts(clocks=clocks, each=True if match["every"] else None)


@GRAMMAR.form(rf"(?:on )?the (?P<part>{DAYPART}) of")
def _daypart_of(match: Match) -> Parts | None:
    return Parts(vague="rule") if match["part"] == "eve" else Parts(daypart=DAYPARTS[match["part"]])


@GRAMMAR.form(rf"(?P<part>{DAYPART})'s(?= \d\d?(?::\d\d| ?[ap]m\b))")
def _daypart_of_an_event(match: Match) -> Parts:
    return Parts(daypart=DAYPARTS[match["part"]])


@GRAMMAR.form(rf"(?:later )?this (?P<part>{DAYPART})")
def _later_today(match: Match) -> Parts:
    return Parts(days_ahead=0, daypart=DAYPARTS[match["part"]])


GRAMMAR.fixed(r"(?:later )?(?:tonight|tonite|2nite)", Parts(days_ahead=0, daypart="night"))
_A_CLOCK_FOLLOWS = r"(?=,? (?:at|around) \d)"
GRAMMAR.fixed(rf"after lunch{_A_CLOCK_FOLLOWS}", Parts(daypart="afternoon"))
GRAMMAR.fixed(rf"after (?:work|dinner){_A_CLOCK_FOLLOWS}", Parts(daypart="evening"))
GRAMMAR.fixed(rf"before (?:work|lunch){_A_CLOCK_FOLLOWS}", Parts(daypart="morning"))
GRAMMAR.fixed(rf"before bed{_A_CLOCK_FOLLOWS}", Parts(daypart="night"))
GRAMMAR.fixed(r"last night", Parts(days_ahead=-1, daypart="night"))
GRAMMAR.fixed(r"first thing(?: in the morning)?", Parts(daypart="morning"))
GRAMMAR.fixed(r"lunch ?time|at lunch", Parts(daypart="lunch"), lead=AT)
GRAMMAR.fixed(
    r"[ce]ob|(?<=day )[ce]op|(?<=by )[ce]op"
    r"|(?:the )?(?:end of (?:the )?(?:work(?:ing)? ?|business )day"
    r"|(?:close|end) of (?:business|play))",
    Parts(clocks=(Clock(17, part="24h"),)),
    lead="at",
)
GRAMMAR.fixed(
    r"(?:the )?(?:eod|end of (?:the )?day)",
    Parts(clocks=(Clock(17, part="24h", or_end_of_day=True),)),
    lead="at",
)
GRAMMAR.fixed(
    rf"(?:the )?end of(?: the)?(?= (?:today|tomorrow|(?:this |next )?{WEEKDAY})\b(?!'s))",
    Parts(clocks=(Clock(23, 59, 59),)),
    lead="at",
)
GRAMMAR.fixed(
    r"(?:at|after|before|during|around) (?:breakfast|lunch|dinner|supper|work|school|class"
    r"|bed(?:time)?|dawn|dusk|sunrise|sunset)(?: ?time)?(?<!at work)(?<!at school)|last thing",
    Parts(vague="clock"),
)
