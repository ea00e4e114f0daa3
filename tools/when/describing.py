"""Puts a recurrence into words."""

from collections.abc import Iterable
from datetime import datetime, time
from itertools import pairwise

from cronsim import CronSim

from integrations.wording import Text
from tools.when.holidays import country_of
from tools.when.rule import LAST, WORKDAYS, Rule
from tools.when.spelling import MONTHS, spell, weekday_name

_RULE = Text("{rule} ({zone})", "{rule} ({zone})")
_UNTIL = Text("{rule}, until {end}", "{rule}, {end}까지")
_EVENLY = Text("{first} and then {every} to {last}", "{first}부터 {last}까지 {every}")
_NOTED = Text("{rule}; {note}", "{rule}, {note}")
_SHORT_MONTH = Text("a shorter month uses its last day", "그 날짜가 없는 달에는 말일")
_SKIPPED_MONTH = Text("a month that lacks the day is skipped", "그 날이 없는 달은 건너뜀")
_NO_HOLIDAYS = Text("public holidays ({country}) don't count", "공휴일({country}) 제외")
_NTH = {
    1: Text("first", "첫째"),
    2: Text("second", "둘째"),
    3: Text("third", "셋째"),
    4: Text("fourth", "넷째"),
    5: Text("fifth", "다섯째"),
    LAST: Text("last", "마지막"),
}
# The English name, the Korean for "every one", and the Korean counter.
_UNITS = {
    "minute": ("minute", "1분마다", "분"),
    "hour": ("hour", "1시간마다", "시간"),
    "day": ("day", "매일", "일"),
    "week": ("week", "매주", "주"),
    "month": ("month", "매월", "개월"),
    "year": ("year", "매년", "년"),
}
_LARGER = {"minute": (60, "hour"), "month": (12, "year")}


def describe_rule(rule: Rule, start: datetime, end: datetime | None) -> Text:
    words = _cron(rule.cron, start) if rule.cron else _calendar(rule, start)
    words = _RULE.format(rule=words, zone=start.tzinfo)
    if end:
        whole_day = end.time() >= time(23, 59, 59)
        words = _UNTIL.format(rule=words, end=spell(end.date() if whole_day else end))
    if rule.holidays_of and (country := country_of(rule.holidays_of)):
        words = _NOTED.format(rule=words, note=_NO_HOLIDAYS.format(country=country))
    note = _short_month_note(rule, start)
    return _NOTED.format(rule=words, note=note) if note else words


def _calendar(rule: Rule, start: datetime) -> Text:
    every = _every(rule)
    if rule.unit == "minute":
        return every
    clocks = _clocks(rule.times)
    if rule.unit == "day":
        return Text(f"{every.en} at {clocks.en}", f"{every.ko} {clocks.ko}")
    days = _days(rule)
    if month := rule.lunar_month:
        days = Text(f"{days.en} of lunar month {month}", f"음력 {month}월 {days.ko}")
    elif _is_yearly(rule):
        days = Text(f"{days.en} of {MONTHS[start.month - 1]}", f"{start.month}월 {days.ko}")
    return Text(f"{every.en} on {days.en} at {clocks.en}", f"{every.ko} {days.ko} {clocks.ko}")


def _clocks(times: tuple[time, ...]) -> Text:
    spelled = [f"{clock:%H:%M:%S}".removesuffix(":00") for clock in times]
    steps = {(b.hour - a.hour) * 60 + b.minute - a.minute for a, b in pairwise(times)}
    if len(times) <= 5 or len(steps) > 1:
        return _listed(map(_same, spelled))
    every = _every(Rule(unit="minute", every=steps.pop()))
    return _EVENLY.format(first=spelled[0], last=spelled[-1], every=every)


def _every(rule: Rule) -> Text:
    size, larger = _LARGER.get(rule.unit, (1, rule.unit))
    count, unit = (rule.every, rule.unit) if rule.every % size else (rule.every // size, larger)
    en, each, counter = _UNITS[unit]
    if count == 1:
        return Text(f"every {en}", each)
    return Text(f"every {count} {en}s", f"{count}{counter}마다")


def _days(rule: Rule) -> Text:
    if rule.monthdays:
        return Text("the {days}", "{days}").format(days=_listed(map(_monthday, rule.monthdays)))
    names = _listed(map(weekday_name, rule.weekdays))
    if rule.weekdays == WORKDAYS:
        names = Text("weekday" if rule.nth else "weekdays", "평일")
    if not rule.nth:
        return names
    nth = _listed(_NTH.get(n) or Text(_ordinal(n), f"{n}번째") for n in rule.nth)
    return Text("the {nth} {names}", "{nth} {names}").format(nth=nth, names=names)


def _cron(expression: str, start: datetime) -> Text:
    fields = CronSim(expression, start)
    minute, hour, day, month, weekday = expression.split()
    days = [f"{day}일".replace("lw일", "마지막 평일").replace("l일", "말일")] if day != "*" else []
    if weekday != "*":
        days.append(_cron_weekdays_in_korean(fields))
    korean = (
        "" if month == "*" else f"{','.join(map(str, sorted(fields.months)))}월",
        (" 중 " if fields.day_and else " 또는 ").join(days) or "매일",
        "매시" if hour == "*" else f"{','.join(map(str, sorted(fields.hours)))}시",
        "매분" if minute == "*" else f"{','.join(map(str, sorted(fields.minutes)))}분",
    )
    english = fields.explain()
    return Text(
        f"{english[0].lower()}{english[1:]}, by cron `{expression}`",
        f"{' '.join(korean).strip()}, cron `{expression}`",
    )


def _cron_weekdays_in_korean(fields: CronSim) -> str:
    """A weekday is a number from Sunday, or a number with its place in the month, as in 5#2."""
    pairs = ((each, 0) if isinstance(each, int) else each for each in fields.weekdays)
    names = []
    for number, place in sorted({((number - 1) % 7, place) for number, place in pairs}):
        nth = f"{_NTH.get(place, _NTH[LAST]).ko} " if place else ""
        names.append(nth + weekday_name(number).ko)
    return ", ".join(names)


def _short_month_note(rule: Rule, start: datetime) -> Text | None:
    if rule.cron:
        late = rule.cron.split()[2] != "*" and max(CronSim(rule.cron, start).days) > 28
        return _SKIPPED_MONTH if late else None
    if max(rule.nth, default=0) > 4 * len(rule.weekdays):
        return _SKIPPED_MONTH
    same_length_each_time = _is_yearly(rule) and start.month != 2 and not rule.lunar_month
    return (
        _SHORT_MONTH if max(rule.monthdays, default=0) > 28 and not same_length_each_time else None
    )


def _is_yearly(rule: Rule) -> bool:
    return rule.unit == "month" and rule.every % 12 == 0


def _monthday(day: int) -> Text:
    return Text("last day", "말일") if day == LAST else Text(_ordinal(day), f"{day}일")


def _ordinal(number: int) -> str:
    endings = {} if 10 < number < 20 else {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{endings.get(number % 10, 'th')}"


def _same(words: str) -> Text:
    return Text(words, words)


def _listed(items: Iterable[Text]) -> Text:
    *most, last = items
    english = f"{', '.join(item.en for item in most)} and {last.en}" if most else last.en
    return Text(english, ", ".join(item.ko for item in [*most, last]))
