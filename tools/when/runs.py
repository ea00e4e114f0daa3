"""Joins neighbouring pieces into runs, each of which may be one time."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from tools.when.grammar.common import AT
from tools.when.parts import CLOCK_SLOTS, DAY_SLOTS, Daypart, Parts
from tools.when.pieces import Piece

ENDS = ("starting", "until", "lasting", "count", "excepted", "skips_holidays")

_GLUE = re.compile(r"[ ,()\[\]]*(?:(?:-|on|at|의) )?")
_GLUE_BEFORE_A_CLOCK = re.compile(r" for |: ")
_ATTACHING = re.compile(
    r"(?:\b(?:the|an?|my|our|your|his|her|their|for|about|of|to|re|regarding|since)|'s|:) $"
)
_INEXACT = re.compile(r"\b(?:before|after|past|prior to|ahead of|except) $")
_SAYS_AT = re.compile(rf"(?:{AT}) |@")
_DECIMAL = re.compile(r"\d+\.\d+")
_ORDINARY_WORD = re.compile(r" ?(?!(?:to|that|about|with|for|and|re|on|in)\b)\w")


@dataclass(frozen=True)
class Run:
    """Pieces that stand together and may be one time."""

    pieces: tuple[Piece, ...]
    attached: bool = False
    """It belongs to the words before it: "about Friday", "the 3pm meeting"."""
    apart: bool = False
    """It touches another run, yet plainly belongs to the text."""
    places: tuple[tuple[int, int], ...] = ()
    """Where its words stand, if other words come between them."""

    @classmethod
    def linking(cls, runs: Sequence["Run"], parts: Parts, *more: tuple[int, int]) -> "Run":
        """One run for several, such as a time and its correction. `more` is also cut out."""
        places = sorted([*(p for run in runs if not run.attached for p in run.stretches), *more])
        start = min(places[0][0], *(run.start for run in runs))
        end = max(places[-1][1], *(run.end for run in runs))
        piece = Piece(start, end, parts, introduced=True, korean=runs[0].pieces[0].korean)
        return cls((piece,), places=tuple(places))

    @property
    def stretches(self) -> tuple[tuple[int, int], ...]:
        """What to cut out of the text."""
        return self.places or ((self.start, self.end),)

    @property
    def start(self) -> int:
        return self.pieces[0].start

    @property
    def end(self) -> int:
        return self.pieces[-1].end

    @property
    def loose(self) -> bool:
        return len(self.pieces) == 1 and self.pieces[0].loose

    @property
    def introduced(self) -> bool:
        return any(piece.introduced for piece in self.pieces)

    @cached_property
    def parts(self) -> Parts:
        whole = Parts()
        for piece in self.pieces:
            whole = whole.merged(piece.parts) or replace(whole, vague="rule")
        return whole


def word_follows(words: str, end: int) -> bool:
    """An ordinary word comes next, which the piece before it may be describing."""
    return bool(_ORDINARY_WORD.match(words, end))


def runs_of(words: str, pieces: list[Piece]) -> list[Run]:
    chains = (_with_bounds_folded(chain) for chain in _chains(words, pieces))
    return [run for chain in chains if chain for run in _split(words, chain)]


def _chains(words: str, pieces: list[Piece]) -> Iterator[list[Piece]]:
    chain: list[Piece] = []
    for piece in pieces:
        gap = words[chain[-1].end : piece.start] if chain else ""
        after_day = chain and not chain[-1].parts.has("clocks") and piece.parts.has("clocks")
        if not _GLUE.fullmatch(gap) and not (after_day and _GLUE_BEFORE_A_CLOCK.fullmatch(gap)):
            yield chain
            chain = []
        chain.append(piece)
    yield chain


def _with_bounds_folded(chain: list[Piece]) -> list[Piece]:
    """Make one piece of "until March 5", and of "3월 5일까지"."""
    done, ahead = [], list(chain)
    while ahead:
        marker = ahead.pop(0)
        if not marker.bound:
            done.append(marker)
            continue
        taken = _take_backward(done) if marker.korean else _take_forward(ahead)
        if taken:
            inner = Run(tuple(taken)).parts
            parts = Parts(until=inner) if marker.bound == "until" else Parts(starting=inner)
            start, end = min(marker.start, taken[0].start), max(marker.end, taken[-1].end)
            done.append(Piece(start, end, parts, korean=marker.korean))
    return done


def _take_forward(ahead: list[Piece]) -> list[Piece]:
    """The clock of "until Friday at 9am" is the rule's, and that of "until 5pm" is the end's."""
    slots = {*DAY_SLOTS, *(CLOCK_SLOTS if ahead and ahead[0].parts.has("clocks") else ())}
    taken: list[Piece] = []
    while ahead and _only_has(ahead[0], slots) and not ahead[0].parts.repeats:
        if taken and (ahead[0].introduced or not Run(tuple(taken)).parts.merged(ahead[0].parts)):
            break
        taken.append(ahead.pop(0))
    if ahead and not taken and ahead[0].parts.has("daypart") and not ahead[0].parts.repeats:
        taken.append(ahead.pop(0))
    return taken


def _take_backward(done: list[Piece]) -> list[Piece]:
    """A Korean date runs from large units to small, so it began where that order breaks."""
    order = (*DAY_SLOTS, "daypart", "clocks")
    taken: list[Piece] = []
    smallest = len(order)
    while done and _only_has(done[-1], set(order)) and not done[-1].parts.repeats:
        ranks = [order.index(slot) for slot in done[-1].parts.filled()]
        of_the_rule = len(done) > 1 and done[-2].parts.has("every") and smallest >= len(DAY_SLOTS)
        if max(ranks) >= smallest or (taken and of_the_rule):
            break
        smallest = min(ranks)
        taken.insert(0, done.pop())
    return taken


def _only_has(piece: Piece, slots: set[str]) -> bool:
    return bool(piece.parts.filled()) and piece.parts.filled() <= slots


def _split(words: str, chain: list[Piece]) -> Iterator[Run]:
    before = words[max(0, chain[0].start - 12) : chain[0].start]
    if not chain[0].introduced and _INEXACT.search(before):
        vague = Parts(vague="clock" if chain[0].parts.has(*CLOCK_SLOTS) else "day")
        chain = [replace(chain[0], parts=vague), *chain[1:]]
    first = chain[0]
    attached = bool(_ATTACHING.search(before)) and not (
        first.introduced
        or first.parts.has("shift")
        or (first.parts.repeats and not first.loose)
        or (first.parts.has("delay") and not first.loose)
    )
    whole = Run(tuple(chain)).parts
    run = Run((first,), attached)
    for piece in chain[1:]:
        last = piece is chain[-1]
        if piece.parts.has("shift") or run.parts.has("shift"):
            yield run  # `offsets` finds what it counts from
            run = Run((piece,))
        elif _ends_the_text(run, piece, whole, words):
            yield replace(run, apart=True)
            run = Run((piece,))
        elif _begins_the_text(run, piece, whole, last and word_follows(words, piece.end), words):
            yield run
            run = Run((piece,), apart=True)
        elif not run.parts.merged(piece.parts):
            yield run
            run = Run((piece,))
        else:
            run = replace(run, pieces=(*run.pieces, piece))
    yield run


def _ends_the_text(run: Run, piece: Piece, whole: Parts, words: str) -> bool:
    """The run so far is text: "movie night | tomorrow", "about Friday | in 10 minutes"."""
    if run.attached:
        new_day = piece.parts.has("days_ahead", "delay") or piece.parts.repeats
        return (new_day and run.parts.has(*DAY_SLOTS)) or not run.parts.merged(piece.parts)
    slots = run.parts.filled()
    if slots == {"zones"}:
        opens = run.start == 0 and run.end > len("pt")  # "PT 3pm" is an appointment
        return not run.pieces[0].korean and not opens
    if slots == {"daypart"}:
        return run.loose and run.start > 0 and not words.endswith((" and ", " or "), 0, run.start)
    if slots == {"clocks"} and run.loose and run.start > 0:  # "order 10 | tonight"
        return not _SAYS_AT.match(words, run.start)
    if slots == {"dates"} and run.loose:  # "review 3/4 | tomorrow", "release 2.5 | at 3pm"
        is_decimal = run.start > 0 and _DECIMAL.fullmatch(words, run.start, run.end)
        return bool(is_decimal) or whole.has("days_ahead", "delay", "interval")
    if piece.parts.delay and piece.parts.is_exact and run.start > 0:
        return run.parts.has("clocks", "weekdays", "monthdays")  # "it's at 5pm | in an hour"
    return _is_no_end(run.parts, whole)


def _begins_the_text(run: Run, piece: Piece, whole: Parts, describes: bool, words: str) -> bool:
    """The piece is text: "tomorrow at 9am | weekly report", "3시에 | 내일 회의 준비"."""
    if _is_no_end(piece.parts, whole):
        return True
    settled = run.parts.has("clocks") or run.parts.is_exact
    if piece.parts.has(*ENDS) and not piece.loose:
        return settled and piece.korean and not whole.repeats
    if piece.parts.has("zones"):
        return piece.loose and (describes or not settled or run.start > 0)
    if piece.loose and describes and _is_a_second_day(run, piece, words):
        return True
    if piece.loose and describes and piece.parts.has("clocks") and words[piece.start].isdigit():
        return True  # "tomorrow | 9 call Kim" may be either, and the caller offers both
    if piece.korean and describes and not piece.introduced and _is_out_of_order(run, piece):
        return True
    if piece.korean and settled and piece.loose and piece.parts.has("daypart"):
        return True  # the meal of "12시 점심": a part of the day would stand before its hour
    if piece.korean and settled and piece.end < len(words) and piece.parts.vague != "rule":
        return run.pieces[-1].introduced or run.parts.is_exact or not piece.parts.has("clocks")
    if piece.parts.daypart and run.pieces[-1].parts.has("days_ahead", "weekdays"):
        return describes and not _suits(run.parts, piece.parts.daypart)
    adjective = piece.parts.repeats and not run.parts.repeats and not piece.parts.has("daypart")
    return piece.loose and describes and (settled or adjective or piece.parts.has("count"))


def _suits(time: Parts, daypart: Daypart) -> bool:
    """True of "at 3 tomorrow | afternoon", and not of "9am tomorrow | evening menu"."""
    half = "am" if daypart == "morning" else "pm"
    return all(clock.part in (None, half) for clock in time.clocks or ()) and not time.is_exact


def _is_a_second_day(run: Run, piece: Piece, words: str) -> bool:
    """As in "tomorrow | 3/4 review", "내일 | 3월 보고서" and "Monday | 2nd interview"."""
    is_holiday = piece.parts.has("holiday") or piece.parts.filled() >= {"month", "monthdays"}
    if is_holiday and (
        run.parts.has("weekdays", "monthdays", "dates", "delay") or run.parts.repeats
    ):
        return not run.parts.each and run.parts.every != (1, "year")
    if run.parts.has("days_ahead"):
        return is_holiday or piece.parts.has("dates", "year", "month", "monthdays")
    is_ordinal = piece.parts.has("monthdays") and not piece.korean and words[piece.start].isdigit()
    return is_ordinal and run.parts.filled() == {"weekdays"}


def _is_out_of_order(run: Run, piece: Piece) -> bool:
    """A Korean time runs from large units to small: "금요일 | 다음 주 계획", "내일 | 매일 경제"."""
    if piece.parts.has("weeks_ahead", "months_ahead", "years_ahead"):
        return run.parts.has("weekdays", "monthdays", "days_ahead")
    if piece.parts.has("days_ahead"):
        return run.parts.repeats
    return piece.parts.has("every") and run.parts.has("days_ahead")


def _is_no_end(parts: Parts, whole: Parts) -> bool:
    """ "For 10 minutes" ends an hourly rule, but beside any other time it is part of the task."""
    if parts.lasting and whole.filled() == {"starting", "lasting"}:
        return False  # a span: "from tomorrow for a week"
    if parts.lasting and parts.lasting.seconds:
        return not whole.has("interval", "cron")
    return parts.filled() in ({"lasting"}, {"count"}) and not whole.repeats
