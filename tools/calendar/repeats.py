"""Turns a repeat, as the time grammar reads it, into a series that calendars can hold."""

from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from functools import partial
from itertools import takewhile
from typing import cast, get_args
from zoneinfo import ZoneInfo

from integrations.calendar.events import Event, in_zone
from integrations.calendar.rules import (
    WEEKDAYS,
    Parts,
    Repeat,
    day_of,
    on_day,
    rule_for,
    rule_of,
    starts_of,
    until,
    with_time_of,
)
from integrations.failures import BadInput
from integrations.wording import Language, Text
from tools.calendar.ends import moved_end
from tools.when.phrases import read_schedule
from tools.when.rule import LAST, LAST_DAY, Rule
from tools.when.schedule import Schedule

HOLIDAY_YEARS, LUNAR_YEARS = 3, 20
"""How far ahead the days are listed that no rule can name."""

_FREQUENCIES = {"day": "DAILY", "week": "WEEKLY", "month": "MONTHLY"}
_WEEKEND = Text(
    "An event that repeats on weekdays can't start at a weekend. Start it on the Monday.",
    "평일마다 반복하는 일정은 주말에 시작할 수 없습니다. 월요일부터 시작해 주세요.",
)
_NO_REPEAT = Text(
    "“{text}” isn't a repeat for an event, which comes once a day at most. Write it like “weekly”, "
    "“every Mon, Wed and Fri” or “first Thursday of the month”.",
    "“{text}”은(는) 일정의 반복으로 쓸 수 없습니다(하루 한 번까지). “매주”, “매주 월수금”, "
    "“매월 첫째 목요일”처럼 적어 주세요.",
)
_NEVER = Text(
    "That repeat has no day before its end.", "반복이 끝나기 전에 해당하는 날이 없습니다."
)


def repeated(
    event: Event, repeat: str, last_day: date | None, zone: ZoneInfo, language: Language
) -> Event:
    """The series, which begins on the first day from the event's own that the repeat names."""
    start = in_zone(event.start, zone)
    if repeat in get_args(Repeat):
        if repeat == "weekdays" and start.weekday() > 4:
            raise BadInput(_WEEKEND)
        return replace(event, rrule=rule_for(cast(Repeat, repeat), start, last_day))
    schedule = _schedule(repeat, datetime.combine(day_of(start), time(), zone), language)
    rule = schedule.rule
    if not rule or rule.unit == "minute" or len(rule.clock_times()) > 1:
        raise BadInput(_NO_REPEAT.format(text=repeat[:100]))
    anchor = day_of(schedule.start, zone)
    first = next(rule.days(day_of(start), anchor), LAST_DAY)
    ends = [each for each in (last_day, schedule.end and day_of(schedule.end, zone)) if each]
    if first > min(ends, default=LAST_DAY - timedelta(days=1)):
        raise BadInput(_NEVER)

    at = partial(with_time_of, start=start)

    listed_whole = rule.lunar_month or rule.cron
    parts = {"FREQ": "YEARLY", "COUNT": "1"} if listed_whole else _parts(rule, first)
    if ends and not listed_whole:
        parts["UNTIL"] = until(min(ends), at(first))
    end = moved_end(event.start, event.end, at(first))
    series = replace(event, start=at(first), end=end, rrule=rule_of(parts))
    if not (listed_whole or rule.holidays_of):
        return series
    years = LUNAR_YEARS if rule.lunar_month else HOLIDAY_YEARS
    horizon = min([*ends, first + timedelta(days=365 * years)])
    wanted = set(takewhile(lambda day: day <= horizon, rule.days(first, anchor)))
    plain = set(map(day_of, starts_of(rule_of(parts), at(first), horizon)))
    return replace(
        series,
        left_out=[*map(at, sorted(plain - wanted))],
        added=[*map(at, sorted(wanted - plain))],
    )


def _schedule(text: str, midnight: datetime, language: Language) -> Schedule:
    """Read a repeat, which may leave out its "every", as "first Thursday" does."""
    bare = text.removeprefix("the ").removesuffix(" of the month")
    for phrase in (f"every {text}", f"every {bare}"):
        with suppress(BadInput):
            if (schedule := read_schedule(phrase, midnight, language)).repeats:
                return schedule
    return read_schedule(text, midnight, language)


def _parts(rule: Rule, first: date) -> Parts:
    yearly = rule.unit == "month" and rule.every % 12 == 0
    every = rule.every // 12 if yearly else rule.every
    frequency = "YEARLY" if yearly else _FREQUENCIES[rule.unit]
    parts = {"FREQ": frequency, **({"INTERVAL": str(every)} if every > 1 else {})}
    parts |= {"BYMONTH": str(first.month)} if yearly else {}
    days = [WEEKDAYS[each] for each in rule.weekdays]
    if len(rule.monthdays) == 1:
        return parts | on_day(31 if rule.monthdays[0] == LAST else rule.monthdays[0])
    if rule.monthdays:
        return parts | {"BYMONTHDAY": ",".join(map(str, rule.monthdays))}
    if rule.nth and len(days) == 1:
        return parts | {"BYDAY": ",".join(f"{n}{days[0]}" for n in rule.nth)}
    places = {"BYSETPOS": ",".join(map(str, rule.nth))} if rule.nth else {}
    return parts | ({"BYDAY": ",".join(days)} if days else {}) | places
