"""Decides which runs of a request are its time, and which are only words in its text."""

import re
from dataclasses import dataclass

from tools.when.leftovers import check_leftovers
from tools.when.parts import CLOCK_SLOTS, DAY_SLOTS, Parts
from tools.when.questions import SEVERAL, Unclear
from tools.when.runs import ENDS, Run, word_follows

_A_CLAUSE = re.compile(r"\b(?:that|is|are|was|will|starts?|begins?|opens|closes)\b|'s |다고|라고")
_QUOTED = re.compile(r"[라다자]고,? $")
_ASKED_FOR = re.compile(r"\b(?:remind|ping|tell|alert|notify) me $")


@dataclass(frozen=True)
class Choice:
    """The runs that make up the time, in one way of reading the request."""

    runs: tuple[Run, ...]
    parts: Parts
    optional: bool = False
    """It may be dropped where it makes no sense, since it rests on a loose piece."""

    @classmethod
    def of(cls, run: Run) -> "Choice":
        return cls((run,), run.parts, run.loose)

    def joined(self, run: Run) -> "Choice | None":
        """With the run added, if it says only what is still open."""
        parts = self.parts.merged(run.parts)
        if not parts or not _fits(self.parts, run.parts):
            return None
        return Choice((*self.runs, run), parts, run.loose)


def choices(words: str, runs: list[Run]) -> list[Choice]:
    """One choice where the request is clear, and several where it needs a question."""
    free = [run for run in runs if not run.attached and not is_ordinary(run, words)]
    times = [run for run in free if run.parts.filled() - {*ENDS, "zones", "vague"}]
    times = times or [run for run in free if run.parts.has("starting", "until")]
    if times and _follows_the_message(words, times):
        found = [Choice.of(times[-1])]
    else:
        found = _around_the_main_run(words, times, free) if times else _from_attached(runs)
    for choice in found:
        check_leftovers(words, choice.runs, choice.parts, runs)
    return found


def is_ordinary(run: Run, words: str) -> bool:
    """A loose piece is a time only where it couldn't be describing the next word."""
    if not run.loose or (run.start == 0 and not run.parts.has("zones")):
        return False
    if run.parts.filled() == {"daypart"}:
        return True
    if run.apart:
        return run.pieces[0].korean and not run.parts.has("count")
    return run.parts.has("zones") or word_follows(words, run.end)


def _follows_the_message(words: str, times: list[Run]) -> bool:
    """In "내일 회의 준비하라고 10분 뒤에", all that stands before 라고 is what to say."""
    *earlier, last = times
    if not _is_last(last, words) or not _QUOTED.search(words, 0, last.start):
        return False
    if last.parts.has("delay") or last.parts.repeats:
        return True
    # "내일 전화하라고 3시에" may share its day with the message.
    return last.parts.has("clocks") and (
        last.parts.has(*DAY_SLOTS)
        or not any(run.parts.has(*DAY_SLOTS) or run.parts.repeats for run in earlier)
    )


def _is_last(run: Run, words: str) -> bool:
    return run.end >= len(words.rstrip(".! "))


def _from_attached(runs: list[Run]) -> list[Choice]:
    """ "Book a table for Friday at 7pm" is due on Friday, or today."""
    for run in runs:
        if run.attached and len(run.pieces) > 1:
            return [Choice.of(run), Choice.of(Run(run.pieces[1:]))]
    raise Unclear


def _around_the_main_run(words: str, times: list[Run], free: list[Run]) -> list[Choice]:
    sure = [run for run in times if not run.loose or run.parts.has("clocks")] or times
    main = (
        sure[0]
        if sure[0].start == 0
        else next((r for r in reversed(sure) if not r.loose), sure[-1])
    )
    chosen, others = Choice((main,), main.parts), [run for run in free if run is not main]
    for run in others:
        if _is_day_then_clock(words, main, run) and (both := chosen.joined(run)):
            chosen = Choice(both.runs, both.parts)
    found = [chosen]
    for run in others:
        if run in chosen.runs or (run.loose and run.parts.filled() in ({"daypart"}, {"delay"})):
            continue
        is_a_fraction = run.loose and run.parts.has("dates") and chosen.parts.every != (1, "year")
        if is_a_fraction and chosen.parts.repeats:
            continue
        if _looks_back(run.parts):
            continue
        if _casts_doubt(run, chosen.parts, words):
            raise Unclear
        if _is_the_subject(words, main, run):
            continue
        if both := chosen.joined(run):
            # Where both fire alike the first is kept, and "9am Boston flight" needs its city.
            found.insert(len(found) if run.parts.has("zones") else 0, both)
        elif run in times and _is_a_rival(words, main, run):
            found.append(Choice.of(run))
    return found


def _is_the_subject(words: str, main: Run, run: Run) -> bool:
    """After an opening clock time, the day is what the task is about.

    So it is in "at 2pm tell Sam the launch is on April 5" and "오후 5시에 내일 회의 준비".
    """
    if main.start or not (main.parts.has("clocks") and main.introduced):
        return False
    if not run.parts.filled() <= set(DAY_SLOTS):
        return False
    if run.pieces[0].korean:
        return not run.introduced and word_follows(words, run.end)
    is_name = run.loose and run.parts.filled() == {"weekdays"} and not _is_last(run, words)
    return is_name or bool(_A_CLAUSE.search(words, main.end + len(" that"), run.start))


def _looks_back(parts: Parts) -> bool:
    """Beside another time, "last week" is what the task is about."""
    steps = (parts.days_ahead, parts.weeks_ahead, parts.months_ahead, parts.years_ahead)
    return parts.which == "last" or any(step and step < 0 for step in steps)


def _fits(time: Parts, more: Parts) -> bool:
    def has_days(parts: Parts) -> bool:
        return parts.has(*DAY_SLOTS)

    if more.has("vague") or (time.is_exact and not time.has("cron")) or more.is_exact:
        return False
    if more.lasting and more.lasting.seconds and not time.has("interval", "cron"):
        return False
    if more.filled() <= set(ENDS):
        deadline = more.until and not has_days(more.until) and not time.has(*CLOCK_SLOTS)
        return time.repeats or bool(deadline)
    if more.has("window") and time.has("clocks"):
        return False
    if (
        more.has("zones")
        and not time.has(*CLOCK_SLOTS, "window", "cron")
        and not more.has(*CLOCK_SLOTS)
    ):
        return False
    if time.repeats and more.has("days_ahead", "delay"):
        return False
    if time.only(*DAY_SLOTS).filled() == {"weekdays"} and more.filled() == {"monthdays"}:
        return True
    return not (has_days(time) and has_days(more))


def _is_day_then_clock(words: str, one: Run, other: Run) -> bool:
    """ "Tomorrow call Kim at 3pm" is one time in two places. "Sell at 20" may be a price."""
    day, clock = sorted((one, other), key=lambda run: run.start)
    return (
        not day.loose
        and not day.parts.has("clocks")
        and (day.start == 0 or day.introduced or not word_follows(words, day.end))
        and clock.parts.filled() <= {*CLOCK_SLOTS, "window", "zones"}
        and clock.parts.has(*CLOCK_SLOTS, "window")
        and not (clock.loose and re.search(r"\b(?:1[3-9]|2\d)$", words[clock.start : clock.end]))
        and (clock.introduced or not word_follows(words, clock.end))
        and not _A_CLAUSE.search(words, day.end + len(" that"), clock.start)
    )


def _casts_doubt(run: Run, time: Parts, words: str) -> bool:
    """ "Tomorrow call Kim after lunch" isn't due at nine, nor "3시 회의 10분 전" at three."""
    last = _is_last(run, words)
    if time.is_exact:
        return False
    if run.parts.vague == "clock":
        return not time.has(*CLOCK_SLOTS) and (
            last or run.introduced or not word_follows(words, run.end)
        )
    if run.parts.vague == "day":
        return not time.has(*DAY_SLOTS) and not time.repeats
    if run.parts.vague == "rule":
        return (
            last or run.start == 0 or not time.has(*DAY_SLOTS) or not word_follows(words, run.end)
        )
    return (last or run.introduced) and run.pieces[0].korean and run.parts.has("delay")


def _is_a_rival(words: str, main: Run, run: Run) -> bool:
    """Two times that can't be joined: whether the second may be the one that is meant."""
    last = _is_last(run, words)
    if _ASKED_FOR.search(words, 0, run.start) or (last and run.pieces[0].korean and run.introduced):
        raise Unclear(SEVERAL)
    if run.loose or (word_follows(words, run.end) and not run.introduced and run.start > 0):
        return False
    parts = main.parts
    has_day = parts.has(*DAY_SLOTS) or parts.repeats
    # The "내일 점심" of "내일 점심 예약 오늘 5시" is a meal, so it yields to a clock.
    has_clock = parts.has("clocks") or (parts.has("daypart") and not run.parts.has("clocks"))
    complete = parts.has("delay", "cron", "interval") or (
        has_clock and (has_day or main.introduced)
    )
    marked_off = re.match(r"[,:]? (?:to|that) ", words[main.end :])
    return not (main.start == 0 and not main.loose and (complete or marked_off))
