"""Reads the time in what a person typed. What it can't be sure of, it asks."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import date, datetime

from integrations.failures import BadInput
from integrations.wording import Language
from tools.when.choosing import choices
from tools.when.corrections import with_corrections
from tools.when.grammar import grammars_for, has_korean
from tools.when.grammar.notation import month_first
from tools.when.leftovers import check_leftovers
from tools.when.offsets import MAX_WORDS_BETWEEN, with_delays_anchored, with_offsets
from tools.when.parts import Parts
from tools.when.periods import Period, period_named
from tools.when.pieces import View, scan
from tools.when.questions import MAX_READINGS, TOO_OPEN, Ambiguous, Unclear
from tools.when.request import text_without, trimmed
from tools.when.resolving import at_nine, schedules, single_moments
from tools.when.runs import Run, runs_of
from tools.when.schedule import Reading, Schedule

__all__ = ["Ambiguous", "Period", "read_moment", "read_period", "read_request", "read_schedule"]


def read_request(text: str, now: datetime, language: Language = "en") -> Reading:
    """Read a time to come, with the words around it. `now` is in the person's zone."""
    with _asking_about(text):
        request = trimmed(text)
        view = View.of(request)
        readings, refusals = [], []
        for choice in choices(view.words, runs_in(view, language)):
            rest = text_without(choice.runs, request, view)
            try:
                readings += [Reading(each, rest) for each in schedules(choice.parts, now)]
            except Unclear as refusal:
                if not choice.optional:
                    raise
                refusals.append(refusal)
        if not readings:
            raise refusals[0]
        return _the_only(readings)


def read_schedule(text: str, now: datetime, language: Language = "en") -> Schedule:
    """Read a text that is all time. A bare "20 minutes" counts from now."""
    with _asking_about(text):
        return _the_only(
            [Reading(each, "") for each in schedules(_whole(text, language), now)]
        ).schedule


def read_moment(text: str, now: datetime, language: Language = "en") -> datetime | date:
    """Read a text that is all one time, past or to come. A bare date stays a date."""
    with _asking_about(text):
        moments = single_moments(_whole(text, language), now)
        once = (Schedule(zone=str(now.tzinfo), start=at_nine(each, now)) for each in moments)
        _the_only([Reading(schedule, "") for schedule in once])
        return moments[0]


def possible_moments(text: str, now: datetime) -> list[date]:
    """As `read_moment`, but give every reading of an ambiguous time instead of asking."""
    try:
        return [read_moment(text, now)]
    except Ambiguous as ambiguous:
        return [each.schedule.start.astimezone(now.tzinfo) for each in ambiguous.readings]


def read_period(text: str, now: datetime, language: Language = "en") -> Period:
    """Read a span, such as "this week" or "2시~4시". A single day or instant has no end."""
    with _asking_about(text):
        period = period_named(_whole(text, language), now)
    return period or Period(read_moment(text, now, language))


def zones_named(text: str, language: Language = "en") -> tuple[str, ...]:
    """The zones that a time's own words may mean. There are none if it can't be read."""
    with suppress(BadInput, Unclear):
        return _whole(text, language).zones or ()
    return ()


def runs_in(view: View, language: Language) -> list[Run]:
    words = view.words
    pieces = with_delays_anchored(words, scan(words, grammars_for(words)))
    if language == "ko" or has_korean(words):
        pieces = [replace(piece, parts=month_first(piece.parts)) for piece in pieces]
    return with_offsets(words, with_corrections(words, runs_of(words, pieces)))


def _whole(text: str, language: Language) -> Parts:
    request = trimmed(text)
    view = View.of(request)
    runs = runs_in(view, language)
    if len(runs) != 1:
        raise Unclear
    rest = text_without((runs[0],), request, view)
    # An offset may name its event, as in "10 min before my 3pm call".
    if len(rest.split()) > (MAX_WORDS_BETWEEN if runs[0].parts.shift else 0):
        raise Unclear
    if rest:
        check_leftovers(view.words, (runs[0],), runs[0].parts, runs)
    return runs[0].parts


def _the_only(readings: list[Reading]) -> Reading:
    """Readings that fire alike are one, and the first of them speaks for it."""
    distinct: dict[object, Reading] = {}
    for reading in readings:
        schedule = reading.schedule
        zone = schedule.zone if schedule.repeats else None
        distinct.setdefault((schedule.start, schedule.rule, schedule.end, zone), reading)
    if len(distinct) > MAX_READINGS:
        raise Unclear(TOO_OPEN)
    if len(distinct) > 1:
        raise Ambiguous(sorted(distinct.values(), key=lambda reading: reading.schedule.start))
    return readings[0]


@contextmanager
def _asking_about(text: str) -> Iterator[None]:
    try:
        yield
    except Unclear as unclear:
        raise unclear.about(text) from None
