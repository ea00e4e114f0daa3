"""Reads the clock times of a setting, such as working hours, with the grammar's own patterns."""

import re
from dataclasses import replace
from datetime import time, timedelta

from tools.when.clocks import readings_of
from tools.when.grammar import english_clocks, korean_times
from tools.when.parts import Clock
from tools.when.questions import Unclear

_DAY = timedelta(days=1)
_CLOCK = rf"(?:{korean_times.CLOCK}|{english_clocks.CLOCK})"
_RANGE = (
    rf"(?:from )?(?<![a-z\d])(?P<start>{_CLOCK}) ?(?:[-–~]|to|until|부터|에서) ?"
    rf"(?P<end>{_CLOCK})(?![\d:])(?:까지)?"
)


def read_clock(text: str) -> time | None:
    """A text that is all one clock time. With no am or pm, it is on the 24-hour clock."""
    # A setting needs no unit to be sure of its minutes: "8:5", "8시5", "8:".
    text = re.sub(r"(?<=\d)[:시] ?(\d\d?)? ?분?(?= ?[ap]m$|$)", _with_two_digits, _plain(text))
    text = re.sub(r"^(\d\d?)(\d\d)$", r"\1:\2", text)
    readings = _readings(_clock(text)) if re.fullmatch(_CLOCK, text) else []
    return _as_time(readings[0]) if readings and readings[0] < _DAY else None


def find_range(text: str) -> tuple[time, time, str] | None:
    """The start and end of "9-5" or "22:00-06:00", and the other words. None if it is unclear."""
    text = _plain(text)
    found = re.search(_RANGE, text)
    if not found:
        return None
    first, last = _clock(found["start"]), _clock(found["end"])
    starts, ends = _readings(first), _readings(last)
    if not starts or not ends:
        return None
    start, end, noon = starts[0] % _DAY, ends[0] % _DAY, _DAY / 2
    if last.part == "pm" and not first.part and 1 <= first.hour < end // timedelta(hours=1) - 12:
        return None  # "2-6pm" may begin at 02:00 or at 14:00
    overnight = end < start and (start >= timedelta(hours=13) or last.hour == 24)
    if not (start < end or overnight):
        # "9-5" ends at 17:00, but "11:00-02:00" may end at night.
        is_open = last.part in (None, "24h") and found["end"][0] != "0" and last.hour < 12
        if not is_open or start >= end + noon:
            return None
        end += noon
    return _as_time(start), _as_time(end), f"{text[: found.start()]} {text[found.end() :]}"


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())


def _with_two_digits(minutes: re.Match[str]) -> str:
    return f":{int(minutes[1] or 0):02}"


def _clock(words: str) -> Clock:
    read = korean_times.read_clock if re.search("[가-힣]", words) else english_clocks.read_clock
    return read(words)


def _readings(clock: Clock) -> list[timedelta]:
    try:
        return readings_of(replace(clock, part=clock.part or "24h"))
    except Unclear:
        return []


def _as_time(since_midnight: timedelta) -> time:
    return time(*divmod(since_midnight.seconds // 60, 60))
