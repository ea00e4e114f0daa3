"""What is written alike in both languages: ISO, dates in digits, zones and cron."""

import re
from dataclasses import replace

from tools.when.grammar.common import AT, ENGLISH_END, MONTH, WEEKDAY, is_labelled
from tools.when.parts import Clock, Parts
from tools.when.pieces import Grammar, Match
from tools.when.zones import zones_called

GRAMMAR = Grammar(ENGLISH_END)

_OFFSET = r"(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>[0-5]\d))?"


def _may_be_a_range(match: Match) -> bool:
    """The end of "10:00-11:00" is no offset, and that of "09:00-05:00" is."""
    if match["sign"] != "-":
        return not match["offset"]
    return len(match["hours"]) < 2 or not 3 <= int(match["hours"]) <= int(match["h"])


def _minutes_east(match: Match) -> int:
    minutes = int(match["hours"] or 0) * 60 + int(match["minutes"] or 0)
    return -minutes if match["sign"] == "-" else minutes


@GRAMMAR.form(
    r"(?P<y>\d{4})-(?P<m>\d\d)-(?P<d>\d\d)(?P<by>t|(?= \d\d:[\d:.]+ ?(?:z\b|[+-]\d)) )"
    r"(?P<h>\d\d)(?::(?P<min>\d\d)(?::(?P<s>\d\d)(?:[.,]\d+)?)?)?"
    rf"(?P<offset> ?z|(?: (?=[+-]\d\d))?{_OFFSET})?",
    lead=f"{AT}|on",
)
@GRAMMAR.form(
    r"(?P<y>\d{4})(?P<m>\d\d)(?P<d>\d\d)(?P<by>t)(?P<h>\d\d)(?P<min>\d\d)(?P<s>\d\d)?"
    rf"(?P<offset>z|{_OFFSET})?",
    lead=f"{AT}|on",
)
def _iso_time(match: Match) -> Parts | None:
    if match["by"] == " " and not match["s"] and _may_be_a_range(match):
        return None
    clock = Clock(int(match["h"]), int(match["min"] or 0), int(match["s"] or 0), "24h")
    offset = _minutes_east(match) if match["offset"] else None
    return replace(_year_first(match) or Parts(), clocks=(clock,), utc_offset=offset)


@GRAMMAR.form(r"(?P<y>\d{4})(?P<by>[-/.] ?)(?P<m>\d\d?)(?P=by)(?P<d>\d\d?)\.?", lead="on|at")
@GRAMMAR.form(r"(?P<y>(?:19|2[01])\d\d)(?P<m>[01]\d)(?P<d>[0-3]\d)", lead="on", loose=True)
def _year_first(match: Match) -> Parts:
    return Parts(year=int(match["y"]), month=int(match["m"]), monthdays=(int(match["d"]),))


@GRAMMAR.form(r"(?P<a>\d\d?)(?P<by>[-/.])(?P<b>\d\d?)(?P=by)(?P<y>\d{4})", lead="on")
@GRAMMAR.form(r"(?P<a>\d\d?)(?P<by>[-/.])(?P<b>\d\d?)(?P=by)(?P<y>\d\d)", lead="on", loose=True)
@GRAMMAR.form(
    r"(?!24/7\b)(?P<a>\d\d?)(?:/|(?<=on \d)[.-]|(?<=on \d\d)[.-])(?P<b>\d\d?)",
    lead="on",
    loose=True,
)
@GRAMMAR.form(
    r"(?P<a>\d\d?)\.(?P<b>\d\d?)(?:\.|(?= ?\(|,? (?:at |@)|,? \d\d?(?::| ?[ap]m|시)| 오[전후]))",
    lead="on",
    loose=True,
)
def _in_any_order(match: Match) -> Parts | None:
    if is_labelled(match):
        return None
    a, b, written = int(match["a"]), int(match["b"]), match.groupdict().get("y")
    year = int(written.rjust(4, "0")) + (2000 if len(written) == 2 else 0) if written else None
    orders = [(year, a, b), (year, b, a)]
    if written and len(written) == len(match["a"]):
        orders.append((2000 + a, b, int(written)))
    return Parts(dates=tuple(dict.fromkeys(orders)))


def month_first(parts: Parts) -> Parts:
    """Korean writes 4/2 for April 2, and 27.4.2 for that day in 2027."""
    if not parts.dates:
        return parts
    year_first = [each for each in parts.dates[1:] if each[0] != parts.dates[0][0]]
    possible = [each for each in (*year_first, *parts.dates) if 1 <= each[1] <= 12]
    return replace(parts, dates=tuple(possible[:1]) or parts.dates)


@GRAMMAR.form(rf"(?:utc|gmt) ?(?P<offset>{_OFFSET})", lead="in")
@GRAMMAR.form(r"(?<=:\d\d )(?P<offset>\+\d\d:?\d\d|-[01]\d[03]0|-0\d:00)")
def _offset_zone(match: Match) -> Parts:
    zones = zones_called(f"UTC{match['offset']}")
    return Parts(zones=zones) if zones else Parts(vague="rule")


_NO_APPOINTMENT = r"(?! scan| session| app| 수업)"  # of PT or CT
_AFTER_A_CLOCK = r"(?:(?<=[\d ][ap]m )|(?<=:\d\d )|(?<=noon ))"
_TIME = r" (?:standard |daylight |summer )?time(?: ?zone)?"


@GRAMMAR.form(r"in (?P<name>[a-z]+)", loose=True)
@GRAMMAR.form(r"in (?P<name>[a-z]+ [a-z]+)", loose=True)
@GRAMMAR.form(rf"{_AFTER_A_CLOCK}(?P<name>[a-z]+){_NO_APPOINTMENT}", loose=True)
@GRAMMAR.form(rf"{_AFTER_A_CLOCK}(?P<name>[a-z]+ [a-z]+)", loose=True)
@GRAMMAR.form(r"(?P<name>[a-z]+(?:/[a-z_]+(?:-[a-z_]+)*){1,2})(?: time)?", lead="in")
@GRAMMAR.form(rf"(?P<name>utc|gmt|msk|wib|[a-z]{{1,3}}t)(?: time)?{_NO_APPOINTMENT}", lead="in")
@GRAMMAR.form(rf"(?P<name>[a-z]+{_TIME})", lead="in")
@GRAMMAR.form(rf"(?P<name>[a-z]+ [a-z]+{_TIME})", lead="in")
@GRAMMAR.form(r"(?P<name>[A-Z]{3,4})")
@GRAMMAR.form(
    r"(?:(?<=[m\d] )|(?<=noon )|(?<=midnight ))"
    r"(?P<name>eastern|pacific|central(?! park| station))"
)
def _named_zone(match: Match) -> Parts | None:
    zones = () if match["name"] == "turkey" else zones_called(match["name"])
    return Parts(zones=zones) if zones else None


GRAMMAR.fixed(r"(?:my|local) time", Parts(), lead="in")

_VALUE = rf"(?:\d\d?|{MONTH}|{WEEKDAY})"
_TERM = rf"(?:[*?]|lw?|{_VALUE}(?:-{_VALUE}|l|#\d)?)(?:/\d\d?)?"
_FIELD = rf"{_TERM}(?:,{_TERM})*"


@GRAMMAR.form(
    rf"(?P<named>cron:? )?(?P<quote>[`\"']?)(?P<fields>{_FIELD}(?: {_FIELD}){{4}})(?P=quote)(?! \*)"
)
def _cron(match: Match) -> Parts | None:
    """Five plain numbers are more likely a list, unless they are called cron."""
    is_cron = match["named"] or re.search(r"\*|^\d+ \d+ .*[-,/]", match["fields"])
    # "sat-sun" runs forward only to the Sunday that is 7.
    fields = re.sub(r"(?<![ ,]0)(?<!sun)-(?:sun|0)$", "-7", match["fields"].replace("?", "*"))
    return Parts(cron=fields) if is_cron else None


for _name, _fields in {
    "hourly": "0 * * * *",
    "daily": "0 0 * * *",
    "weekly": "0 0 * * 0",
    "monthly": "0 0 1 * *",
    "yearly|annually": "0 0 1 1 *",
}.items():
    GRAMMAR.fixed(rf"(?:cron:? )?@(?:{_name})", Parts(cron=_fields))

# Too many fields or too few must not pass as a shorter rule with some text.
GRAMMAR.fixed(r"(?:[\d,/-]+ )*\*[\d/]*(?: [\d*?,/-]+)* [*?]", Parts(vague="rule"))
