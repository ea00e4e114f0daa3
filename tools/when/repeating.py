"""Resolves a recurrence: gives its rule a first firing and an end."""

from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

from cronsim import CronSimError

from tools.when.clocks import NINE
from tools.when.days import check_span, moved, periods_named
from tools.when.once import is_later, moments
from tools.when.parts import CLOCK_SLOTS, DAY_SLOTS, FROM_TODAY, Parts
from tools.when.patterns import frequency, minutes_apart, other_days, rules
from tools.when.questions import BAD_CRON, IMPOSSIBLE, NEVER, TOO_MANY_TIMES, Unclear
from tools.when.rule import Rule
from tools.when.schedule import Schedule, instants_on

MAX_TIMES = 1000
_SECOND = timedelta(seconds=1)
_BOUNDS = ("starting", "until", "lasting", "count")


def recurrences(parts: Parts, now: datetime, home: str) -> list[Schedule]:
    """Every reading that still has a firing to come. `home` is the person's own zone."""
    if parts.has("vague", "utc_offset"):
        raise Unclear
    found = [
        ended
        for each in _meanings(_as_a_timetable(_with_one_clock(parts)))
        for first, last in _periods(each, now.date())
        for schedule in _started(each, first, now, home)
        for ended in _ended(schedule, each, first, last, now)
        if not ended.end or ended.end >= ended.start
    ]
    if not found:
        raise Unclear(NEVER)
    return found


def _with_one_clock(parts: Parts) -> Parts:
    """The clock of "starting at 9" or "매일 5시까지" is the rule's own."""
    for bound in ("starting",) if parts.has("interval", "cron") else ("starting", "until"):
        inner: Parts | None = getattr(parts, bound)
        if inner and inner.has(*CLOCK_SLOTS):
            days = inner.without(*CLOCK_SLOTS)
            left = days if days.filled() else None
            rest = replace(parts, until=left) if bound == "until" else replace(parts, starting=left)
            merged = rest.merged(inner.only(*CLOCK_SLOTS))
            if not merged:
                raise Unclear
            parts = merged
    return parts


def _as_a_timetable(parts: Parts) -> Parts:
    """A routine "at 8:30" is the morning's, as one at 10:30 is."""
    clock, *others = parts.clocks or (None,)
    if (
        clock
        and clock.digital
        and 7 <= clock.hour <= 9
        and not (others or clock.part or parts.daypart)
    ):
        return replace(parts, clocks=(replace(clock, part="24h"),))
    return parts


def _meanings(parts: Parts) -> list[Parts]:
    """Each way to read the words: "every 3/4" has two, and so has "every second Tuesday"."""
    if (
        parts.dates
        and frequency(parts.without("dates")) in ((1, "year"), (1, "day"))
        and parts.every != (1, "day")
    ):
        days = [Parts(month=m, monthdays=(d,), year=y) for y, m, d in parts.dates if 1 <= m <= 12]
        return [merged for day in days if (merged := parts.without("dates").merged(day))]
    if parts.nth and parts.which == "either" and not parts.has("every"):
        by_weeks = replace(parts, nth=None, every=(parts.nth[0], "week"), which="each")
        return [replace(parts, which=None), by_weeks]
    return [replace(parts, which="each") if parts.which == "either" else parts]


def _periods(parts: Parts, today: date) -> list[tuple[date | None, date | None]]:
    """The first day and the last, as far as "starting Monday" or "in March" gives them."""
    days = other_days(parts)
    if days.filled() and parts.starting:
        raise Unclear
    if parts.starting:
        return [(first, None) for first, _ in periods_named(parts.starting, today)]
    if not days.filled():
        return [(None, None)]
    # "Tomorrow, every hour" is that day alone, but "tomorrow, every week" only starts then.
    one_day_only = parts.has("interval")
    return [
        (first, last if last > first or one_day_only else None)
        for first, last in periods_named(days, today)
    ]


def _started(parts: Parts, first: date | None, now: datetime, home: str) -> list[Schedule]:
    zone = str(now.tzinfo)
    by_days = parts.has("window", "weekdays", "excepted", "every", "skips_holidays")
    if parts.has("interval") and not by_days:
        rule = Rule(unit="minute", every=minutes_apart(parts))
        starts = _interval_starts(parts, first, now)
        anchored = (Schedule(zone=zone, start=start, rule=rule) for start in starts)
        return [Schedule(zone=zone, start=s, rule=rule) for a in anchored if (s := a.after(now))]
    found = [_cron(parts)] if parts.cron else rules(parts, first or now.date())
    if parts.skips_holidays:
        found = [rule.model_copy(update={"holidays_of": home}) for rule in found]
    firings = ((rule, _first_firing(rule, parts, first, now)) for rule in found)
    return [Schedule(zone=zone, start=start, rule=rule) for rule, start in firings if start]


def _cron(parts: Parts) -> Rule:
    if parts.filled() - {"cron", "zones", *_BOUNDS}:
        raise Unclear
    rule = Rule(cron=parts.cron)
    try:
        rule.clock_times()
    except CronSimError as error:
        raise Unclear(BAD_CRON) from error
    return rule


def _interval_starts(parts: Parts, first: date | None, now: datetime) -> list[datetime]:
    if parts.has("daypart") and not parts.clocks and not parts.starting:
        raise Unclear  # "every hour in the morning" has no clear edges
    if parts.has(*CLOCK_SLOTS):
        if len(parts.clocks or ()) > 1 or parts.has("past_the_hour"):
            raise Unclear
        days_ahead = (first - now.date()).days if first else None
        clock = replace(parts.only(*CLOCK_SLOTS), days_ahead=days_ahead)
        return [each for each in moments(clock, now, now.date()) if isinstance(each, datetime)]
    start = _midnight(first, now) + NINE if first and first > now.date() else None
    if parts.past_the_hour is None:
        return [start or now.replace(microsecond=0)]
    if parts.past_the_hour > 59:
        raise Unclear(IMPOSSIBLE)
    return [(start or now).replace(minute=parts.past_the_hour, second=0, microsecond=0)]


def _first_firing(rule: Rule, parts: Parts, first: date | None, now: datetime) -> datetime | None:
    """Counting starts on the first day, or at the first of the named days that is to come."""
    zone, anchor = ZoneInfo(str(now.tzinfo)), first or now.date()
    opens = _midnight(first, now) - _SECOND if first else now

    def next_after(instant: datetime, rule: Rule, anchor: date) -> datetime | None:
        days = rule.days(instant.date(), anchor)
        instants = instants_on(days, rule.clock_times(), zone)
        return next((each for each in instants if is_later(each, instant)), None)

    yearly = frequency(parts)[1] == "year"
    if yearly and parts.month is not None:
        if not 1 <= parts.month <= 12:
            raise Unclear(IMPOSSIBLE)
        anchor = date(anchor.year, parts.month, 1)
    if parts.has("weekdays", "monthdays") and rule.every > 1:
        soonest = next_after(opens, rule.model_copy(update={"every": 12 if yearly else 1}), anchor)
        anchor = soonest.astimezone(zone).date() if soonest else anchor
    return next_after(opens if is_later(opens, now) else now, rule, anchor)


def _ended(
    schedule: Schedule, parts: Parts, first: date | None, last: date | None, now: datetime
) -> list[Schedule]:
    if sum(map(parts.has, ("until", "lasting", "count"))) > 1:
        raise Unclear
    ends: list[datetime | None] = [_end_of(last, now) if last else None]
    if parts.until:
        ends = [*_until(parts.until, first, now)]
    elif parts.lasting:
        ends = [_end_of_span(schedule, parts, first, now)]
    elif parts.count is not None:
        if not 1 <= parts.count <= MAX_TIMES:
            raise Unclear(TOO_MANY_TIMES.format(most=MAX_TIMES))
        ends = [[*islice(schedule.firings(now), parts.count)][-1]]
    return [schedule.model_copy(update={"end": end and end.astimezone(UTC)}) for end in ends]


def _until(until: Parts, first: date | None, now: datetime) -> list[datetime]:
    """The last day is included. "From Monday until Friday" means the Friday after that Monday."""
    today = now.date() if until.has(*FROM_TODAY) else max(first or now.date(), now.date())
    if not until.has(*CLOCK_SLOTS):
        return [_end_of(last, now) for _, last in periods_named(until, today)]
    if today > now.date() and not until.has(*DAY_SLOTS):
        until = replace(until, days_ahead=0)
    return [each for each in moments(until, now, today) if isinstance(each, datetime)]


def _end_of_span(schedule: Schedule, parts: Parts, first: date | None, now: datetime) -> datetime:
    """ "Daily for 5 days" fires five times, and "hourly for 3 hours" three."""
    span = parts.lasting
    assert span
    check_span(span)
    start = schedule.start.astimezone(now.tzinfo)
    from_now = parts.has("interval") and not first and not parts.has("clocks", "window")
    if not span.seconds and not from_now:
        return _end_of(moved(start.date(), span) - timedelta(days=1), now)
    start = now if from_now else start - _SECOND
    end = datetime.combine(moved(start.date(), span), start.timetz()).astimezone(UTC)
    return end + timedelta(seconds=span.seconds)


def _midnight(day: date, now: datetime) -> datetime:
    return datetime.combine(day, time(), now.tzinfo)


def _end_of(day: date, now: datetime) -> datetime:
    return datetime.combine(day, time(23, 59, 59), now.tzinfo)
