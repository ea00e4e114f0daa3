"""Reads a time that lies behind, such as the one in "since Monday"."""

import re
from datetime import UTC, datetime, timedelta

from integrations.calendar.events import instant
from integrations.wording import Language
from tools.when.mentions import mentions
from tools.when.periods import Period
from tools.when.phrases import Ambiguous, read_period

_BOUND = re.compile(r"^(?:since|from|after|until|before)\s+|\s*(?:부터|이후|까지)$", re.I)
_LENGTH = re.compile(
    r"(?:the )?(?:last|past) (\d+ \w+)|(?:지난|최근) ?(\d+ ?\w+?)(?:간| ?동안)?", re.I
)


def past_period(text: str, now: datetime, language: Language = "en") -> Period:
    """The latest reading that has begun: "Monday" is the last one, and "9am" may be yesterday's."""
    text = _BOUND.sub("", text.strip())
    if length := _LENGTH.fullmatch(text):
        text = f"{length[1]} ago" if length[1] else f"{length[2]} 전"
    period = None
    for days in (0, 1, 7, 31, 366):
        try:
            period = read_period(text, now - timedelta(days=days), language)
        except Ambiguous as several:
            begun = [r.schedule.start for r in several.readings if r.schedule.start <= now]
            timed = any(each.parts.clocks for each in mentions(text, language))
            period = Period(max(begun) if timed else max(begun).date()) if begun else None
        if period and instant(period.start, now.tzinfo or UTC) <= now:
            return period
    return read_period(text, now, language)
