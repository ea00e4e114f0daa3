"""Finds the stretches of a sentence that are about time, without settling what they mean."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from integrations.calendar.rules import day_of
from integrations.failures import BadInput
from integrations.wording import Language
from tools.when.choosing import is_ordinary
from tools.when.parts import CLOCK_SLOTS, FROM_TODAY, Parts
from tools.when.periods import period_named
from tools.when.phrases import runs_in
from tools.when.pieces import View
from tools.when.resolving import single_moments

_POSSESSIVE = re.compile(r"(?:(?<=day)|(?<=morrow)|(?<=night)|(?<=week))['’]s", re.I)


@dataclass(frozen=True)
class Mention:
    """A time as it stands in a text."""

    start: int
    end: int
    words: str
    parts: Parts
    attached: bool
    """It describes a thing: "the 3pm meeting", "about Friday"."""

    def day(self, now: datetime) -> date | None:
        """The day that it names, whatever its clock time may mean."""
        with suppress(BadInput):
            return day_of(single_moments(self.parts.without(*CLOCK_SLOTS), now)[0])
        return None

    def names(self, day: date, now: datetime) -> bool:
        """Whether it may mean this day, past or to come. "Monday" and "March 3" don't say which."""
        parts = self.parts.without(
            *CLOCK_SLOTS, "window", "zones", "utc_offset", "lasting", "vague"
        )
        if not parts.filled():
            return False
        looking_back = now - timedelta(days=7 if parts.has("weekdays") else 183)
        for anchor in (now,) if parts.has(*FROM_TODAY, "which") else (now, looking_back):
            with suppress(BadInput):
                period = period_named(parts, anchor)
                if period and period.end and day_of(period.start) <= day < day_of(period.end):
                    return True
                if day in map(day_of, single_moments(parts, anchor)):
                    return True
        return False


def mentions(text: str, language: Language, *, loose: bool = False) -> list[Mention]:
    """In the order in which they stand. A word such as "sat" may be no time, and is `loose`."""
    view, found = View.of(_POSSESSIVE.sub("  ", text)), []
    with suppress(BadInput):
        for run in runs_in(view, language):
            if loose or not is_ordinary(run, view.words):
                start, end = view.offsets[run.start], view.offsets[run.end - 1] + 1
                found.append(Mention(start, end, text[start:end], run.parts, run.attached))
    return found
