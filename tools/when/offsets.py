"""Joins an offset to the time that it counts from: "10 min before my 3pm call", "마감 3일 전"."""

import re
from dataclasses import replace

from tools.when.parts import CLOCK_SLOTS, DAY_SLOTS, Parts, Span
from tools.when.pieces import Piece
from tools.when.questions import NO_ANCHOR, SEVERAL, Unclear
from tools.when.runs import Run, word_follows

MAX_WORDS_BETWEEN = 4
_HAS_NO_OBJECT = re.compile(
    r"(?: (?:it|that|then)(?: starts| begins)?)?(?=[,.:;!)]| to | at | -|$)"
)
_COUNTS_BACK = re.compile(r"(?:earl(?:y|ier)|in advance|beforehand|prior|ahead)$")
_ASKING = re.compile(
    r"(?:[,;.(-] ?)?(?:(?:so|and|but|please) )*"
    r"(?:(?:remind|ping|tell|alert|notify|warn|nudge) me|remind(?:er)?|heads[ -]up) $|[,;(-] ?$"
)
# The offset counts from an end, and not from the time that is named.
_OTHER_EDGE = re.compile(r"\b(?:ends?|finish(?:es)?|over|wraps)\b|끝|종료|마치")
_EXPLAINS = re.compile("있|[인는]데|니까|이야|시작|예정")
_FROM = re.compile(r"(?:으?로)? ?(?:부터|에서|기준(?:으로)?)? ?")


def with_delays_anchored(words: str, pieces: list[Piece]) -> list[Piece]:
    """The "30분 뒤" of "3시 회의 30분 뒤" counts from three, and not from now."""
    done: list[Piece] = []
    for piece in pieces:
        delay = piece.parts.delay
        earlier = [each for each in done if not each.bound]
        if piece.korean and delay and delay != Span() and earlier:
            anchor = earlier[-1]
            gap = _FROM.sub(" ", words[anchor.end : piece.start], count=1)
            is_near = len(gap.split()) <= 1 and not re.search("[라다자]고", gap)
            is_closed = anchor.introduced and gap.strip()
            if is_near and not is_closed and _can_count(delay, anchor.parts):
                done = done[:-1] if done[-1].bound else done
                start = piece.start if gap.strip() else anchor.end
                piece = replace(piece, start=start, parts=Parts(shift=delay))
        done.append(piece)
    return done


def with_offsets(words: str, runs: list[Run]) -> list[Run]:
    """The offset and its anchor become one run. Without an anchor it is text, or a question."""
    offsets = [run for run in runs if run.parts.shift]
    if not offsets:
        return runs
    offset, others = offsets[0], [run for run in runs if run not in offsets]
    anchor, asking = _anchor(words, offset, others)
    if not anchor:
        if any(_stands_alone(words, run, offset) for run in others):
            return others
        raise Unclear(NO_ANCHOR)
    if len(offsets) > 1:
        raise Unclear(SEVERAL)
    shift = offset.parts.shift or Span()
    linked, parts = _gathered(words, offset, anchor, others)
    if not _can_count(shift, parts) and parts.days_ahead != 0:
        raise Unclear(NO_ANCHOR)
    between = words[min(offset.end, anchor.end) : max(offset.start, anchor.start)]
    beyond = words[anchor.end :].split()[:3] if anchor.start > offset.start else []
    beyond = beyond if shift.seconds or anchor.attached else []
    # "3시 종료 10분 전" names the end itself, but the end of "the 3pm call" is unknown.
    if (between.split()[1:] or beyond or "끝나" in between) and _OTHER_EDGE.search(
        " ".join([between, *beyond])
    ):
        raise Unclear(NO_ANCHOR)
    joined = Run.linking(linked, parts, *asking)
    return sorted([joined, *(run for run in others if run not in linked)], key=lambda r: r.start)


def _can_count(span: Span, anchor: Parts) -> bool:
    """Minutes count from a clock time, and days from a day."""
    if span.seconds:
        return anchor.has("clocks", "window")
    return anchor.days_ahead != 0 and anchor.has(
        "days_ahead", "monthdays", "dates", "weekdays", "holiday", "business"
    )


def _anchor(words: str, offset: Run, runs: list[Run]) -> tuple[Run | None, list[tuple[int, int]]]:
    """The run that the offset counts from, and the words that only ask for the reminder."""
    before = [run for run in runs if run.end <= offset.start]
    after = [run for run in runs if run.start >= offset.end]
    if offset.pieces[0].korean:
        # In "25일 점심 약속 하루 전" the meal is no anchor.
        before = [run for run in before if not (run.loose and run.parts.has("daypart"))]
        if not before:
            return None, []
        gap = words[before[-1].end : offset.start]
        is_last = not after and offset.end >= len(words.rstrip(".! "))
        is_open = not (before[-1].pieces[-1].introduced and gap.strip())
        is_near = is_open and len(gap.split()) <= MAX_WORDS_BETWEEN
        return (before[-1] if is_last or is_near or _EXPLAINS.search(gap) else None), []
    no_object = _HAS_NO_OBJECT.match(words, offset.end)
    if no_object or _COUNTS_BACK.search(words, offset.start, offset.end):
        asking = _ASKING.search(words, max(0, offset.start - 40), offset.start)
        if before and (asking or not words[before[-1].end : offset.start].strip()):
            end = no_object.end() if no_object else offset.end
            return before[-1], [(asking.start() if asking else offset.start, end)]
        return None, []
    gap = words[offset.end : after[0].start] if after else ","
    is_near = len(gap.split()) <= MAX_WORDS_BETWEEN and not re.search(r",| to ", gap)
    return (after[0] if is_near else None), []


def _stands_alone(words: str, run: Run, offset: Run) -> bool:
    """The run is the whole time: "at 2pm ask them to come 10 minutes before the show"."""
    if run.attached or run.start > offset.start or len(words[run.end : offset.start].split()) < 2:
        return False
    if offset.pieces[0].korean:
        return run.parts.is_exact
    return run.parts.is_exact or (
        run.start == 0 and run.parts.has("clocks") and word_follows(words, offset.end)
    )


def _gathered(words: str, offset: Run, anchor: Run, runs: list[Run]) -> tuple[list[Run], Parts]:
    """With the rest of the time: the "tomorrow" of "before the 2pm review tomorrow"."""
    shift, linked = offset.parts.shift or Span(), [offset, anchor]
    own = offset.parts
    counted = anchor.parts.until or anchor.parts.starting or anchor.parts
    counted = anchor.parts if anchor.parts.repeats else counted
    for run in sorted(runs, key=lambda run: _words_between(words, run, offset)):
        distance = min(_words_between(words, run, each) for each in linked)
        if run in linked or distance > MAX_WORDS_BETWEEN:
            continue
        is_clock = run.parts.filled() <= {*CLOCK_SLOTS, "zones"}
        is_own = not shift.seconds and is_clock and not _words_between(words, run, offset)
        if is_own and (both := own.merged(run.parts)):
            own = both
        elif (run.loose or run.attached) and _can_count(shift, counted) and is_clock:
            continue
        elif (both := counted.merged(run.parts)) and not _are_two_days(counted, run, distance):
            counted = both
        else:
            continue
        linked.append(run)
    if own.has("clocks") or (own.daypart and (anchor.attached or anchor.parts.has("clocks"))):
        counted = counted.without(*CLOCK_SLOTS)  # "금요일 3시 회의 전날 오전 10시"
    parts = counted.merged(own)
    if not parts:
        raise Unclear(SEVERAL)
    return linked, parts


def _are_two_days(time: Parts, run: Run, distance: int) -> bool:
    """Only a weekday may repeat the day, as in "Sunday, 3 weeks after March 5"."""
    repeats_the_day = run.parts.without(*CLOCK_SLOTS).filled() == {"weekdays"} and not distance
    return time.has(*DAY_SLOTS) and run.parts.has(*DAY_SLOTS) and not repeats_the_day


def _words_between(words: str, one: Run, other: Run) -> int:
    return len(re.findall(r"\w+", words[min(one.end, other.end) : max(one.start, other.start)]))
