"""Builds the rule of a recurrence from a phrase's parts: which days, and at what times."""

from datetime import date, datetime, time, timedelta

from tools.when.clocks import ranges_of, times_of_day
from tools.when.parts import DAY_SLOTS, Parts, Span, Unit
from tools.when.questions import IMPOSSIBLE, NO_LUNAR_DATE, TOO_OFTEN, Unclear
from tools.when.rule import LAST, Rule

_DAY = timedelta(days=1)
_ALL_WEEK = tuple(range(7))
MAX_PERIODS = 1000
_PATTERN_SLOTS: dict[Unit, tuple[str, ...]] = {
    "week": ("weekdays", "which"),
    "month": ("monthdays", "nth", "weekdays", "which"),
    "year": ("lunar", "month", "monthdays", "nth", "weekdays", "which"),
}


def frequency(parts: Parts) -> tuple[int, Unit]:
    """As stated, or else as the days imply: "every March 5" is yearly."""
    if parts.every == (1, "day") and (parts.which == "each" or parts.has("excepted")):
        return 1, "week"
    if parts.every:
        return parts.every
    if parts.has("month") and parts.has("monthdays", "nth"):
        return 1, "year"
    if parts.has("monthdays", "nth"):
        return 1, "month"
    return 1, "week" if parts.has("weekdays", "excepted") else "day"


def other_days(parts: Parts) -> Parts:
    """The days that aren't part of the pattern, and so say when it starts or how long it lasts."""
    days, unit = parts.only(*DAY_SLOTS), frequency(parts)[1]
    if days.shift:
        if days.shift != Span(seconds=days.shift.seconds) or parts.has("interval", "cron"):
            raise Unclear
        days = days.without("shift")
    rest = days.without(*_PATTERN_SLOTS.get(unit, ()))
    names_one_day = days.has("monthdays", "nth") or (days.has("weekdays") and days.which != "each")
    if len(days.weekdays or ()) > 1 or len(days.monthdays or ()) > 1:
        names_one_day = days.has("nth")
    return days if rest.filled() and names_one_day else rest


def rules(parts: Parts, first: date) -> list[Rule]:
    """Each reading of the rule. Days that the phrase leaves out are those of the first day."""
    days = _days(parts, first)
    found = [_with_times(days, times) for times in _times(parts)]
    if not any(found):
        raise Unclear
    return [rule for rule in found if rule]


def minutes_apart(parts: Parts) -> int:
    minutes, seconds = divmod(parts.interval or 0, 60)
    if seconds or not minutes:
        raise Unclear(TOO_OFTEN)
    if minutes > MAX_PERIODS * 24 * 60:
        raise Unclear(IMPOSSIBLE)
    return minutes


def _days(parts: Parts, first: date) -> Rule:
    every, unit = frequency(parts)
    if not 1 <= every <= MAX_PERIODS:
        raise Unclear(IMPOSSIBLE)
    if parts.lunar:
        return _lunar(parts, (every, unit) == (1, "year"))
    if parts.has("excepted") and unit != "week":
        raise Unclear
    if unit == "day":
        if parts.which == "each":
            raise Unclear
        return Rule(every=every)
    if unit == "week":
        named = parts.weekdays or (_ALL_WEEK if parts.excepted else (first.weekday(),))
        weekdays = tuple(day for day in named if day not in (parts.excepted or ()))
        if not weekdays or parts.has("nth"):
            raise Unclear
        return Rule(unit="week", every=every, weekdays=weekdays)
    return _in_the_month(parts, first, every * (12 if unit == "year" else 1))


def _lunar(parts: Parts, yearly: bool) -> Rule:
    if not (yearly and parts.lunar == "plain" and parts.month and len(parts.monthdays or ()) == 1):
        raise Unclear
    monthdays = parts.monthdays or ()
    if parts.month > 12 or not (monthdays[0] == LAST or 1 <= monthdays[0] <= 30):
        raise Unclear(NO_LUNAR_DATE)
    return Rule(unit="month", every=12, monthdays=monthdays, lunar_month=parts.month)


def _in_the_month(parts: Parts, first: date, every: int) -> Rule:
    if parts.nth and parts.weekdays and not parts.monthdays:
        if not all(n == LAST or 1 <= n <= 5 * len(parts.weekdays) for n in parts.nth):
            raise Unclear(IMPOSSIBLE)
        return Rule(unit="month", every=every, nth=parts.nth, weekdays=parts.weekdays)
    if parts.has("weekdays") or (parts.has("month") and not parts.has("monthdays")):
        raise Unclear
    monthdays = parts.monthdays or (first.day,)
    longest = 29 if parts.month == 2 else 30 if parts.month in (4, 6, 9, 11) else 31
    if not all(day == LAST or 1 <= day <= longest for day in monthdays):
        raise Unclear(IMPOSSIBLE)
    return Rule(unit="month", every=every, monthdays=monthdays)


def _times(parts: Parts) -> list[tuple[timedelta, ...]]:
    if not parts.has("interval"):
        if parts.has("past_the_hour"):
            raise Unclear
        shift = timedelta(seconds=parts.shift.seconds if parts.shift else 0)
        return [tuple(each + shift for each in times) for times in times_of_day(parts)]
    step = timedelta(minutes=minutes_apart(parts))
    past = timedelta(minutes=parts.past_the_hour or 0)
    if parts.has("clocks", "daypart") or (not parts.window and _DAY % step):
        raise Unclear
    hours = [(timedelta(), _DAY - timedelta(seconds=1))]
    if parts.window:
        hours = ranges_of(parts.window)
    return [
        tuple(start + past + n * step for n in range((end - start - past) // step + 1))
        for start, end in hours
    ]


def _with_times(rule: Rule, times: tuple[timedelta, ...]) -> Rule | None:
    """Friday night at 1 is Saturday at 01:00. Not every rule can be moved by a day."""
    clocks = tuple(sorted({(datetime.combine(date.min, time()) + t % _DAY).time() for t in times}))
    later, weekdays = {each.days for each in times}, rule.weekdays
    if not times:
        return None
    if later != {0} and rule.unit != "day":
        if rule.unit != "week" or len(later) > 1 or (rule.every > 1 and len(weekdays) > 1):
            return None
        weekdays = tuple(sorted((day + times[0].days) % 7 for day in weekdays))
    return rule.model_copy(update={"times": clocks, "weekdays": weekdays})
