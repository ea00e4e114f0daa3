"""Turns clock words into times of day. An hour without am or pm gives both."""

from datetime import timedelta
from itertools import product

from tools.when.parts import Clock, Daypart, Parts
from tools.when.questions import IMPOSSIBLE, TOO_OPEN, Unclear

NINE = timedelta(hours=9)
"""What a date alone means."""

# The hour that it means alone, and the hours that it holds. Past 24 is the next day.
_DAYPARTS: dict[str, tuple[int, range]] = {
    "dawn": (6, range(8)),
    "morning": (9, range(12)),
    "midday": (12, range(9, 19)),
    "lunch": (12, range(11, 15)),
    "afternoon": (15, range(12, 21)),
    "evening": (18, range(15, 25)),
    "night": (20, range(18, 30)),
}
MAX_CLOCKS = 6


def times_of_day(parts: Parts) -> list[tuple[timedelta, ...]]:
    """Each way to read the phrase's clock times, counted from the named day's midnight."""
    if parts.window:
        return [(start,) for start in _starts(parts.window, parts)]
    if not parts.clocks:
        return [(timedelta(hours=_DAYPARTS[parts.daypart][0]) if parts.daypart else NINE,)]
    choices = [readings_of(clock, parts.daypart) for clock in parts.clocks]
    if sum(len(each) > 1 for each in choices) > MAX_CLOCKS:
        raise Unclear(TOO_OPEN)
    return list(product(*choices))


def is_in_daypart(hour: int, daypart: Daypart) -> bool:
    return hour in _DAYPARTS[daypart][1]


def ranges_of(
    window: tuple[Clock, Clock], daypart: Daypart | None = None
) -> list[tuple[timedelta, timedelta]]:
    """Each way to read "2 to 4" so that it runs forward within a day."""
    opens, closes = readings_of(window[0], daypart), readings_of(window[1])
    found = [(start, end) for start in opens for end in closes if start < end]
    # Of 9 to 5 only one reading runs forward, and 9 to 11 doesn't mean fourteen hours.
    return [(start, end) for start, end in found if end - start <= timedelta(hours=12)] or found


def hours_of(daypart: Daypart) -> tuple[timedelta, timedelta]:
    """From when to when a part of the day lasts."""
    hours = _DAYPARTS[daypart][1]
    return timedelta(hours=hours.start), timedelta(hours=hours.stop)


def _starts(window: tuple[Clock, Clock], parts: Parts) -> list[timedelta]:
    """As one time, a range stands for its start. It may run past midnight."""
    if parts.clocks:
        raise Unclear
    starts = [start for start, _ in ranges_of(window, parts.daypart)]
    return starts or readings_of(window[0], parts.daypart)


def usual_clock(daypart: Daypart) -> Clock:
    return Clock(_DAYPARTS[daypart][0], part=daypart)


def readings_of(clock: Clock, daypart: Daypart | None = None) -> list[timedelta]:
    hours = _hours(clock, daypart)
    if not hours or clock.minute > 59 or clock.second > 59 or abs(clock.early_by) > 59:
        raise Unclear(IMPOSSIBLE)
    rest = timedelta(minutes=clock.minute - clock.early_by, seconds=clock.second)
    end_of_day = [timedelta(days=1, seconds=-1)] if clock.or_end_of_day else []
    return [*(timedelta(hours=hour) + rest for hour in hours), *end_of_day]


def _hours(clock: Clock, daypart: Daypart | None) -> list[int]:
    hour, part = clock.hour, clock.part
    within = _DAYPARTS.get(part or "") or _DAYPARTS.get(daypart or "")
    if hour > 24 or (part == "am" and hour > 12):
        return []
    if part in ("am", "pm"):
        hours = [hour % 12 + (12 if part == "pm" else 0)] if hour < 24 else []
    elif part == "midnight":
        hours = [0, 24]  # "Friday at midnight" may begin the day or end it
    elif not 1 <= hour <= 12 or (part == "24h" and not within):
        hours = [hour]
    else:
        hours = [hour % 12, hour % 12 + 12]
    if not within:
        return hours
    return sorted({h for hour in hours for h in (hour, hour + 24) if h in within[1]})
