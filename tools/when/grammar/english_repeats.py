"""English recurrences, and their starts and ends."""

import re
from dataclasses import replace

from tools.when.grammar.common import (
    AND,
    ENGLISH_END,
    MONTH,
    MONTHS,
    THROUGH,
    WEEKDAY,
    WEEKDAYS,
    WEEKEND,
    english_weekdays,
    weekday_range,
)
from tools.when.grammar.english_clocks import DAYPART, DAYPARTS
from tools.when.grammar.english_days import NTHS, WORKDAY, is_business, ordinals
from tools.when.grammar.english_spans import SPAN, read_span
from tools.when.grammar.numbers import CARDINAL, ORDINAL, english_number, one_of
from tools.when.parts import Parts, Unit, repeating, repeating_after
from tools.when.pieces import Grammar, Match
from tools.when.rule import WORKDAYS

GRAMMAR = Grammar(ENGLISH_END)

_EVERY = r"(?:(?:repeat(?:ing)? )?(?:every|each))"
_PERIODS: dict[str, tuple[int, Unit]] = {
    "minute": (1, "minute"),
    "hour": (1, "hour"),
    "day": (1, "day"),
    "week": (1, "week"),
    "fortnight": (2, "week"),
    "month": (1, "month"),
    "quarter": (3, "month"),
    "year": (1, "year"),
}
_ADVERBS: dict[str, tuple[int, Unit]] = {
    "hourly": (1, "hour"),
    "daily": (1, "day"),
    "weekly": (1, "week"),
    "biweekly": (2, "week"),
    "bi-weekly": (2, "week"),
    "fortnightly": (2, "week"),
    "monthly": (1, "month"),
    "quarterly": (3, "month"),
    "yearly": (1, "year"),
    "annually": (1, "year"),
}
_NAME = rf"(?:{WEEKDAY}s?|{WORKDAY}s?|weekends?(?: days?)?)"
_LISTED = rf"{_NAME}(?:(?:{AND}(?:every )?| ){_NAME})*"
_HOLIDAYS = r"(?:(?:public|bank|federal|national) )?holidays"
_DAYS = rf"(?P<days>{WEEKDAY}s?{THROUGH}{WEEKDAY}s?|{_LISTED}|m-f|m/?w/?f)"


def _weekdays(words: str) -> tuple[int, ...]:
    if ends := re.fullmatch(rf"({WEEKDAY})s?{THROUGH}({WEEKDAY})s?", words):
        return weekday_range(WEEKDAYS[ends[1]], WEEKDAYS[ends[2]])
    groups = {f"{WORKDAY}|m-f": WORKDAYS, "weekend": WEEKEND, "m/?w/?f": (0, 2, 4)}
    grouped = (day for name, days in groups.items() if re.search(name, words) for day in days)
    return tuple(sorted({*english_weekdays(words), *grouped}))


@GRAMMAR.form(
    rf"(?:(?:once )?{_EVERY}(?: single)?(?: (?P<nth>other|alternate|{ORDINAL}))?|once (?:an?|per))"
    rf" (?P<unit>{one_of(_PERIODS)})(?: of the week)?",
    lead="of|in",
)
@GRAMMAR.form(r"every(?P<nth>)(?P<unit>day)")
@GRAMMAR.form(r"(?P<nth>alternate) (?P<unit>day|week|month)s", lead="on")
def _every_period(match: Match) -> Parts:
    size, unit = _PERIODS[match["unit"]]
    if match["unit"] == "quarter" and match.groupdict().get("lead"):
        # The days of a calendar quarter aren't those of any three months.
        return Parts(vague="rule") if match["nth"] else Parts(every=(3, "month"), quarters_ahead=0)
    return repeating(size * ((english_number(match["nth"]) or 2) if match["nth"] else 1), unit)


@GRAMMAR.form(rf"(?:once )?{_EVERY} {SPAN}", lead="of")
def _every_span(match: Match) -> Parts:
    return repeating_after(read_span(match["span"]))


@GRAMMAR.form(rf"(?P<word>{one_of(_ADVERBS)})", lead="repeat|repeating", loose=True)
def _adverb(match: Match) -> Parts:
    return repeating(*_ADVERBS[match["word"]])


@GRAMMAR.form(rf"{_EVERY} (?P<other>other )?(?P<part>{DAYPART})")
@GRAMMAR.form(
    r"(?P<other>)(?P<part>morning|afternoon|evening|night)(?:s|ly)", lead="in the", loose=True
)
def _every_daypart(match: Match) -> Parts:
    every: tuple[int, Unit] | None = (2, "day") if match["other"] else None
    return Parts(each=True, every=every, daypart=DAYPARTS[match["part"]])


@GRAMMAR.form(rf"{_EVERY} {_DAYS}", lead="on")
@GRAMMAR.form(rf"(?:{_EVERY} (?P<other>other|alternate)|alternat(?:e|ing)) {_DAYS}", lead="on")
def _every_weekday(match: Match) -> Parts:
    every: tuple[int, Unit] | None = (2, "week") if re.search("other|alternat", match[0]) else None
    days = match["days"]
    return Parts(every=every, weekdays=_weekdays(days), which="each", business=is_business(days))


@GRAMMAR.form(_DAYS, lead="on|at|during")
def _weekdays_in_the_plural(match: Match) -> Parts | None:
    if re.search(rf"(?:day|weekend)s|{THROUGH}|m/?w/?f", match["days"]):
        days = match["days"]
        return Parts(weekdays=_weekdays(days), which="each", business=is_business(days))
    if not re.match(rf",? (?:{DAYPART}|at \d|\d\d?(?::| ?[ap]m))", match.string[match.end() :]):
        return None
    if match["days"] == "weekend":
        return Parts(weekdays=WEEKEND, which="either")
    return Parts(weekdays=WORKDAYS, which="each") if re.fullmatch(WORKDAY, match["days"]) else None


@GRAMMAR.form(rf"{_EVERY} (?P<nth>{NTHS}) (?P<days>{WEEKDAY}|{WORKDAY})", lead="on")
def _every_nth_weekday(match: Match) -> Parts:
    parts = Parts(each=True, nth=ordinals(match["nth"]), weekdays=_weekdays(match["days"]))
    parts = replace(parts, business=is_business(match["days"]))
    of_a_month = re.match(r" (?:of|in) ", match.string[match.end() :])
    # "Every second Tuesday" may also mean every other one, so `either` asks.
    return (
        parts
        if of_a_month or parts.nth not in ((2,), (3,), (4,))
        else replace(parts, which="either")
    )


GRAMMAR.fixed(
    rf"{_EVERY}(?= (?:{MONTH}\.? (?:the )?(?:\d|{ORDINAL})|\d\d?(?:st|nd|rd|th|/\d| {MONTH})"
    r"|(?:first|last)(?: day)? of|month[ -]end|end of|christmas))",
    Parts(each=True),
)


@GRAMMAR.form(
    rf"{_EVERY} (?P<days>(?=\d){NTHS})(?! (?:of )?{MONTH}\b| day\b| {WEEKDAY}\b)", lead="on"
)
def _every_monthday(match: Match) -> Parts:
    return Parts(each=True, monthdays=ordinals(match["days"]))


@GRAMMAR.form(rf"{_EVERY} month[ -]end|(?:at |on )?month[ -]ends")
def _month_ends(_: Match) -> Parts:
    return Parts(each=True, monthdays=ordinals("last"))


GRAMMAR.fixed(
    rf"{_EVERY} quarter[ -]end",
    Parts(every=(3, "month"), quarters_ahead=0, monthdays=ordinals("last")),
)


@GRAMMAR.form(rf"of {_EVERY} (?P<month>{MONTH})")
def _of_every_month(match: Match) -> Parts:
    return Parts(every=(1, "year"), month=MONTHS[match["month"]])


@GRAMMAR.form(
    rf"(?:except|excluding|but(?: not)?|not|other than|apart from|besides|skip(?:ping)?|without)"
    rf"(?: on| for)?(?: the)? (?:{_DAYS}(?:(?:{AND}| or ){_HOLIDAYS})?|{_HOLIDAYS})"
)
def _excepted(match: Match) -> Parts | None:
    if match[0].startswith("not") and not re.search(r"every|each|daily|days\b", match.string):
        return None  # "Friday, not Thursday" is a correction
    weekdays = _weekdays(match["days"]) if match["days"] else None
    return Parts(excepted=weekdays, skips_holidays="holidays" in match[0] or None)


@GRAMMAR.form(
    rf"(?P<count>{CARDINAL}) (?:times|occurrences)(?: only| in total)?|x(?P<x>\d{{1,4}})",
    lead="for|stop after|ending after",
    loose=True,
)
def _count(match: Match) -> Parts:
    return Parts(count=english_number(match["count"] or match["x"]))


@GRAMMAR.form(r"(?:for the |^(?:the )?)rest of (?:the|this) (?P<unit>week|month|year)")
def _rest_of_the_period(match: Match) -> Parts:
    periods = {"week": Parts(weeks_ahead=0), "month": Parts(months_ahead=0)}
    return Parts(until=periods.get(match["unit"], Parts(years_ahead=0)))


GRAMMAR.fixed(r"twice(?=[.!]?$)", Parts(count=2), loose=True)
GRAMMAR.fixed(r"on the hour", Parts(past_the_hour=0))


@GRAMMAR.form(r"at (?::(?P<a>[0-5]\d)|(?P<b>[0-5]?\d)(?: minutes)? past(?: the hour)?)")
def _past_the_hour(match: Match) -> Parts:
    return Parts(past_the_hour=int(match["a"] or match["b"]))


_A_DATE = (
    rf"(?:(?:the )?(?:{MONTH}\.? \d\w*|\d\w* (?:of )?{MONTH}|\d\d?(?:st|nd|rd|th))|\d+[/-][\d/-]+"
    r"|today|tomorrow|next \w+)"
)
_FROM_A_DATE = re.compile(rf"\b(?:from|between|starting) (?:{_A_DATE}|{WEEKDAY}) $")


@GRAMMAR.form("to|and|[-~]", bound="until")
def _to_a_second_date(match: Match) -> Parts | None:
    before, after = match.string[: match.start()], match.string[match.end() :]
    is_all = re.fullmatch(f"{_A_DATE} ", before) and re.fullmatch(f" {_A_DATE}", after)
    return Parts() if is_all or _FROM_A_DATE.search(before) else None


@GRAMMAR.form(r"ends?(?! of)|stop(?:ping|s)?(?= on )", bound="until")
def _end_of_a_rule(match: Match) -> Parts | None:
    """Without a rule before it, "ends Friday" is about a sale or a trial."""
    rule = re.search(rf"\b(?:{_EVERY}|{one_of(_ADVERBS)})\b", match.string[: match.start()])
    return Parts() if rule else None


GRAMMAR.marker(
    rf"(?:starting|beginning|effective)(?: from)?|from|as of|between(?= {_A_DATE} and )", "starting"
)
GRAMMAR.marker(
    r"until|till?|through|thru|ending|up (?:to|until)|(?<!stop )(?<!drop )(?<!come )(?<!swing )by",
    "until",
)
GRAMMAR.fixed(
    rf"(?:twice|thrice|{CARDINAL} times)"
    rf" (?:(?:an?|per|each|every) {one_of(_PERIODS)}|{one_of(_ADVERBS)})"
    rf"|bi-?monthly|semi-?(?:monthly|annually)"
    rf"|{_EVERY} (?:few|several|so often|now and then|{MONTH}(?!\.? (?:the )?(?:\d|{ORDINAL})))",
    Parts(vague="rule"),
)
