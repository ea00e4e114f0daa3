"""Works out an event's end from its start: a default, a length or a clock time."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from typing import Annotated, Any

from pydantic import PlainValidator, ValidationInfo

from integrations.calendar.events import DAY, from_iso, instant
from integrations.calendar.rules import day_of
from integrations.failures import BadInput
from integrations.wording import Text
from tools.context import Context, ZoneNeeded
from tools.examples.finders import LENGTHS
from tools.when.phrases import possible_moments, read_moment

BACKWARDS = Text("The end must come after the start.", "종료 시각은 시작 시각보다 뒤여야 합니다.")
_MIXED = Text(
    "Give start and end both as dates, for whole days, or both with a time.",
    "시작과 종료를 모두 날짜로(종일 일정) 적거나, 모두 시각까지 적어 주세요.",
)
MAX_OVERNIGHT = timedelta(hours=12)
"""A clock time on the next day that is further off than this is taken for a mistake."""
_SECOND = timedelta(seconds=1)
_LASTING = re.compile(r"^for\s+|\s*(?:동안|long)$", re.I)
_FROM_NOW = re.compile(r"^in\s|from now|지금부터", re.I)


def _as_end(value: Any, info: ValidationInfo) -> date | str:
    assert isinstance(info.context, Context)
    text = str(value).strip()
    try:
        from_iso(text.replace(" ", "T"))
    except ValueError:
        return text
    if not info.context.asker.zone_known:
        raise ZoneNeeded
    return read_moment(text, info.context.now)


End = Annotated[datetime | date | str, PlainValidator(_as_end, json_schema_input_type=str), LENGTHS]
"""An ISO end, or a phrase that stays text until `read_end` is given the start."""


def read_end(ctx: Context, start: date, end: date | str | None) -> date | None:
    if not isinstance(end, str):
        return end
    text, zone = _LASTING.sub("", end), ctx.asker.zone
    begins = instant(start, zone).astimezone(zone)
    if length_ends := _after_length(text, begins):
        if not isinstance(start, datetime):
            return length_ends.date() if length_ends.time() == time() else length_ends
        from_now = read_moment(text, ctx.now)
        literal = _FROM_NOW.search(text) and instant(from_now, zone) > begins
        return from_now if literal else length_ends
    if not ctx.asker.zone_known:
        raise ZoneNeeded
    if isinstance(start, datetime):
        return _clock_after(text, begins, ctx.now)
    day = read_moment(text, ctx.now)
    later = read_moment(text, begins) if day_of(day) < start else day
    return later if later.weekday() == day.weekday() else day


def end_for(start: date, end: date | None, length: timedelta | None = None) -> date:
    """An event's end, checked. Left out, it comes after `length`, or an hour, or a day."""
    if not isinstance(start, datetime):
        if end is None:
            end = start + (length or DAY)
        elif end == start:
            end = start + DAY
    elif end is None:
        length = timedelta(hours=1) if length is None else length
        return (start.astimezone(UTC) + length).astimezone(start.tzinfo)
    if isinstance(start, datetime) != isinstance(end, datetime):
        raise BadInput(_MIXED)
    if instant(end, UTC) <= instant(start, UTC):
        raise BadInput(BACKWARDS)
    return end


def moved_end(start: date, end: date, new_start: date) -> date:
    """The end that keeps an event's length, unless it becomes or stops being all-day."""
    alike = isinstance(start, datetime) == isinstance(new_start, datetime)
    return end_for(new_start, None, instant(end, UTC) - instant(start, UTC) if alike else None)


def _after_length(text: str, start: datetime) -> datetime | None:
    """The end, if the text is a length. Only a length moves with the clock that reads it."""
    with suppress(BadInput):
        end = read_moment(text, start)
        if isinstance(end, datetime) and end != read_moment(text, start + _SECOND):
            return end
    return None


def _clock_after(text: str, start: datetime, now: datetime) -> date:
    """A bare "4pm" or "Friday" follows the start, while "tomorrow" still counts from now."""
    following = _first_after(text, start)
    if following:
        again = _first_after(text, following + 60 * _SECOND)
        near = following.date() == start.date() or following - start <= MAX_OVERNIGHT
        if near and again and again - following <= DAY:
            return following
    readings = possible_moments(text, now)
    later = [each for each in readings if instant(each, start.tzinfo) > start]
    if len({each.weekday() for each in later}) > 1:
        return read_moment(text, now)  # which asks
    if later:
        return later[0]
    again = _first_after(text, following + DAY) if following else None
    if following and again and again.weekday() == following.weekday():
        return following
    return readings[0]


def _first_after(text: str, moment: datetime) -> datetime | None:
    with suppress(BadInput):
        times = [each for each in possible_moments(text, moment) if isinstance(each, datetime)]
        return next((each for each in times if each > moment), None)
    return None
