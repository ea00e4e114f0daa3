"""Turns the times in a request into a tool's arguments. The person's own words are passed on."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta

from bot.agent.guided.words import language_of
from integrations.calendar.rules import day_of
from integrations.failures import BadInput
from tools.examples.finders import LENGTHS
from tools.when.mentions import Mention, mentions
from tools.when.parts import CLOCK_SLOTS, DAY_SLOTS, Parts, Span
from tools.when.phrases import read_moment, read_period, read_schedule

_SAME_TIME = Parts(delay=Span())
_NEW_BEFORE = re.compile(r"\b(?:to|until|till|for|it)\s*$", re.I)
_NEW_AFTER = re.compile(r"\s*(?:으?로|instead)", re.I)
_EARLIER = re.compile(r"\b(?:earlier|forward|sooner)\b|당[겨기]|일찍", re.I)


def times_in(text: str, *, loose: bool = False) -> list[Mention]:
    """The times in a text, without greetings such as "Morning!" or words such as "soon"."""
    found = mentions(text, language_of(text), loose=loose)
    return [
        replace(each, words=each.words.rstrip(".,"))
        for each in found
        if each.parts.filled() - {"vague", "zones"}
        and each.parts != _SAME_TIME
        and not (each.words.endswith("시") and text.startswith("간", each.end))
        and not (each.parts.filled() == {"daypart"} and text[each.end : each.end + 1] in ("!", ","))
    ]


def main_time(found: Sequence[Mention]) -> list[Mention]:
    """The mentions that make up one time, as "tomorrow" and "at 3" may stand apart."""
    ranked = sorted(
        found, key=lambda m: (not (m.parts.has("clocks", "window", "delay")), m.attached)
    )
    chosen, whole = list[Mention](), Parts()
    for mention in ranked:
        kinds = (slots for slots in (CLOCK_SLOTS, DAY_SLOTS) if mention.parts.has(*slots))
        fits = not any(whole.has(*slots) for slots in kinds) and not whole.is_exact
        if fits and (merged := whole.merged(mention.parts)):
            chosen, whole = [*chosen, mention], merged
    return sorted(chosen, key=lambda each: each.parts.has(*CLOCK_SLOTS, "window"))


def phrase_of(chosen: Sequence[Mention]) -> str:
    return " ".join(each.words for each in chosen)


def start_and_end(chosen: Sequence[Mention], now: datetime) -> tuple[str, str | None]:
    """An event's start and end. Unreadable words are passed on, and the tool says why."""
    phrase = phrase_of(chosen)
    with suppress(BadInput):
        if any(each.parts.repeats for each in chosen):
            schedule = read_schedule(phrase, now, language_of(phrase))
            return next(schedule.firings(now)).isoformat(), None
        if any(each.parts.has("window", "until") for each in chosen):
            period = read_period(phrase, now, language_of(phrase))
            return period.start.isoformat(), period.end.isoformat() if period.end else None
    return phrase, None


def new_time(text: str, found: Sequence[Mention]) -> list[Mention]:
    """In "move Friday's call to 4pm", the time that it is to have."""
    lengths = LENGTHS.find(text)
    found = [
        m for m in found if m.parts.is_exact or not any(n.start <= m.start < n.end for n in lengths)
    ]
    marked = [
        each
        for each in found
        if _NEW_BEFORE.search(text, 0, each.start)
        or _NEW_AFTER.match(text, each.end)
        or re.match(r"until |till |for ", each.words, re.I)
        or each.words.endswith("로")
    ]
    if marked or lengths:
        return marked[-1:]
    return [each for each in found[-1:] if not text.startswith(("'", "’"), each.end)]


def moved(was: date, text: str, chosen: Sequence[Mention], now: datetime) -> str | None:
    """An item's new time. What the words leave open, the day or the clock time, stays."""
    if not chosen or chosen[0].parts.has("lasting"):
        minutes = next((found.value for found in LENGTHS.find(text)), None)
        if not (minutes and isinstance(was, datetime)):
            return None
        shift = timedelta(minutes=int(minutes))
        return (was - shift if _EARLIER.search(text) else was + shift).isoformat()
    parts, phrase = chosen[0].parts, re.sub(r"^(?:until|till|for) ", "", phrase_of(chosen))
    if parts.repeats or parts.is_exact:
        return phrase
    if not parts.has(*DAY_SLOTS, "until"):
        return f"{day_of(was)} {phrase}"
    with suppress(BadInput):
        day = read_moment(phrase, now, language_of(phrase))
        if isinstance(was, datetime) and not isinstance(day, datetime):
            return f"{day} {was:%H:%M}"
    return phrase


def with_answer(asked: Sequence[Mention], answer: str, now: datetime) -> str:
    """A time that was missing or unclear, with what the person then said of it."""
    given = main_time(times_in(answer))
    if not given or given[0].parts.filled() == {"daypart"}:
        return f"{phrase_of(asked)} {answer}".strip()
    dated = any(each.parts.has(*DAY_SLOTS) or each.parts.repeats for each in given)
    day = asked[0].day(now) if asked and not dated else None
    return f"{day or ''} {phrase_of(given)}".strip()
