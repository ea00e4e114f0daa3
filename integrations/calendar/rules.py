"""Recurrence rules, as RFC 5545 writes them."""

from datetime import UTC, date, datetime, time, tzinfo
from itertools import islice, takewhile
from typing import Literal

from integrations.calendar.events import DAY
from integrations.failures import BadInput
from integrations.wording import Text

Repeat = Literal["daily", "weekdays", "weekly", "biweekly", "monthly", "yearly"]
Parts = dict[str, str]

WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_MAX_STARTS = 100_000
_RULES = {
    "daily": "FREQ=DAILY",
    "weekdays": "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR",
    "weekly": "FREQ=WEEKLY",
    "biweekly": "FREQ=WEEKLY;INTERVAL=2",
    "monthly": "FREQ=MONTHLY",
    "yearly": "FREQ=YEARLY",
}
_INTRICATE = Text(
    "That series follows a pattern ({rule}) that I can't carry to that day or time. "
    "Move one occurrence, or cancel the series and make a new one.",
    "반복 규칙({rule}) 때문에 반복 일정 전체를 그 날짜나 시각으로 옮길 수 없습니다. "
    "한 회차만 옮기거나, 반복 일정을 취소하고 새로 만들어 주세요.",
)


def parts_of(rule: str) -> Parts:
    return {name: value for name, _, value in (p.partition("=") for p in rule.split(";") if p)}


def rule_of(parts: Parts) -> str:
    """In one order, so that equal rules are equal texts. Some readers need FREQ first."""
    return ";".join(f"{k}={parts[k]}" for k in sorted(parts, key=lambda k: (k != "FREQ", k)))


def rule_for(repeat: Repeat, start: date, last_day: date | None) -> str:
    parts = parts_of(_RULES[repeat])
    if repeat in ("monthly", "yearly") and start.day > 28:
        parts |= on_day(start.day) | ({"BYMONTH": str(start.month)} if repeat == "yearly" else {})
    return rule_of(parts | ({"UNTIL": until(last_day, start)} if last_day else {}))


def on_day(day: int) -> Parts:
    """A month that lacks the day takes its last one; a plain rule would skip it."""
    if day <= 28:
        return {"BYMONTHDAY": str(day)}
    return {"BYMONTHDAY": ",".join(map(str, range(28, day + 1))), "BYSETPOS": "-1"}


def until(last_day: date, start: date) -> str:
    if not isinstance(start, datetime):
        return f"{last_day:%Y%m%d}"
    return utc_stamp(datetime.combine(last_day, time(23, 59, 59), start.tzinfo))


def utc_stamp(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y%m%dT%H%M%SZ}"


def as_stamp(moment: date) -> str:
    """A date or an instant, as iCalendar writes it."""
    return utc_stamp(moment) if isinstance(moment, datetime) else f"{moment:%Y%m%d}"


def last_day_of(parts: Parts, start: date) -> date:
    """The last day on which UNTIL allows an occurrence."""
    end = datetime.fromisoformat(parts["UNTIL"])
    if not isinstance(start, datetime) or "T" not in parts["UNTIL"]:
        return end.date()
    end = end.astimezone(start.tzinfo) if end.tzinfo else end
    return end.date() if end.time() >= start.time() else end.date() - DAY


def day_of(moment: date, zone: tzinfo | None = None) -> date:
    if not isinstance(moment, datetime):
        return moment
    return (moment.astimezone(zone) if zone else moment).date()


def with_time_of(day: date, start: date) -> date:
    """The day at the clock time of `start`, or the day alone if `start` is a date."""
    return datetime.combine(day, start.timetz()) if isinstance(start, datetime) else day


def moved_rule(rule: str, old: date, new: date) -> str:
    """The rule for a series whose first occurrence moves. Both are on the series' own clock."""
    parts, days = parts_of(rule), day_of(new) - day_of(old)
    by = {name: value for name, value in parts.items() if name.startswith("BY")}
    if by.keys() & {"BYHOUR", "BYMINUTE", "BYSECOND"}:
        raise BadInput(_INTRICATE.format(rule=rule))
    if days and by:
        patterns = zip(_patterns(parts["FREQ"], old), _patterns(parts["FREQ"], new), strict=True)
        moved = next((after for before, after in patterns if before == by), None)
        if moved is None:
            raise BadInput(_INTRICATE.format(rule=rule))
        parts = {name: value for name, value in parts.items() if name not in by} | moved
    elif days and parts["FREQ"] == "MONTHLY" and new.day > 28:
        parts |= on_day(new.day)
    if "UNTIL" in parts and parts["UNTIL"] < "9000":
        parts["UNTIL"] = until(last_day_of(parts, old) + days, new)
    return rule_of(parts)


def starts_of(rule: str, start: date, last_day: date) -> list[date]:
    """Where the rule puts occurrences, up to that day. `start` is on the series' own clock."""
    from dateutil.rrule import rrulestr

    # dateutil refuses an UNTIL that is of another kind than the start.
    parts, timed = parts_of(rule), isinstance(start, datetime)
    last_day = min(last_day, last_day_of(parts, start)) if "UNTIL" in parts else last_day
    parts.pop("UNTIL", None)
    every = rrulestr(rule_of(parts), dtstart=start if timed else datetime.combine(start, time()))
    starts = islice(takewhile(lambda each: each.date() <= last_day, every), _MAX_STARTS)
    return [each if timed else each.date() for each in starts]


def split_rule(rule: str, first: date, cut: date) -> tuple[str, str]:
    """The rules for a series' occurrences before `cut`, and for those from it on."""
    parts, last_day = parts_of(rule), day_of(cut) - DAY
    head = {name: value for name, value in parts.items() if name != "COUNT"}
    if "COUNT" in parts:
        parts["COUNT"] = str(int(parts["COUNT"]) - len(starts_of(rule, first, last_day)))
    return rule_of(head | {"UNTIL": until(last_day, first)}), rule_of(parts)


def is_plain(rule: str, start: date) -> bool:
    """Whether every calendar service can follow it. Outlook knows only a few patterns."""
    parts = parts_of(rule)
    frequency, by = parts["FREQ"], {k: v for k, v in parts.items() if k.startswith("BY")}
    if frequency in ("MONTHLY", "YEARLY"):
        usual, _, nth = _patterns(frequency, start)
        return by in (usual, nth) or (not by and (start.day <= 28 or frequency == "YEARLY"))
    return by.keys() <= {"BYDAY"} if frequency == "WEEKLY" else frequency == "DAILY" and not by


def _patterns(frequency: str, day: date) -> list[Parts]:
    """The ways in which a rule can say no more than "on the day that it starts"."""
    weekday = WEEKDAYS[day.weekday()]
    if frequency == "WEEKLY":
        return [{"BYDAY": weekday}]
    month = {"BYMONTH": str(day.month)} if frequency == "YEARLY" else {}
    nth = {"BYDAY": f"{(day.day + 6) // 7 if day.day <= 28 else -1}{weekday}"}
    return [month | each for each in (on_day(day.day), {"BYMONTHDAY": str(day.day)}, nth)]
