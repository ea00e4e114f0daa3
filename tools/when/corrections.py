"""Applies a person's corrections: "3pm, no wait, 4pm", "내일 말고 모레", "Friday, not Thursday"."""

import re
from dataclasses import replace

from tools.when.grammar.common import CORRECTION
from tools.when.parts import CLOCK_SLOTS, DAY_SLOTS, FROM_TODAY, Parts
from tools.when.questions import SEVERAL, Unclear
from tools.when.runs import Run

_PAUSE = r"[ ,.;:!?()-]"
_HESITATION = r"oh|ah|uh|um|er|hm+|아+|앗|어|음|잠깐만?|그냥"
_CORRECTS = re.compile(
    rf"{_PAUSE}*(?<!\w)(?:[이가] )?(?:(?:{_HESITATION}){_PAUSE}+)?"
    rf"(?:(?:{CORRECTION}|{_HESITATION}){_PAUSE}*)*?(?:{CORRECTION}){_PAUSE}*(?:그냥 )?$"
    rf"|^(?:[이가] 아니[라고]|말고){_PAUSE}*$"
)
_REJECTS = re.compile(r"[ ,(-]*\b(?:(?:and |but )?not|instead of|rather than) $")
_INSTEAD = re.compile(r" instead\b(?! of)|으?로(?: (?:변경|바꿔 ?줘?|해 ?줘))?(?![가-힣])")
_TIME_OF_DAY = (*CLOCK_SLOTS, "window")


def with_corrections(words: str, runs: list[Run]) -> list[Run]:
    """Join each time and its correction into one run."""
    done: list[Run] = []
    for run in runs:
        if done and (corrected := _corrected(words, done[-1], run)):
            done[-1] = corrected
        else:
            done.append(run)
    return done


def _corrected(words: str, first: Run, second: Run) -> Run | None:
    gap = words[first.end : second.start][-60:]
    rejected = _REJECTS.search(words, max(0, first.start - 20), first.start)
    if rejected and re.fullmatch(r",? but |, ?| - ", gap):
        cut, old, new = [rejected.span(), (first.end, second.start)], first, second
    elif marker := _CORRECTS.search(gap):
        cut, old, new = [(second.start - len(marker[0]), second.start)], first, second
    elif _REJECTS.fullmatch(gap) and not second.parts.has("excepted"):
        cut, old, new = [(first.end, second.start)], second, first
    else:
        return None
    if instead := _INSTEAD.match(words, second.end):
        cut.append(instead.span())
    if new is first and (old.parts.repeats or new.parts.repeats):
        raise Unclear  # "every day, not tomorrow" is an exception
    runs = [replace(run, attached=False) for run in (first, second)]
    return Run.linking(runs, _overridden(old.parts, new.parts), *cut)


def _overridden(old: Parts, new: Parts) -> Parts:
    """Apply a correction, keeping what it leaves out: "next week Monday 3pm, no, Tuesday"."""
    if new.is_exact or old.is_exact:
        if not (new.is_exact or new.has(*DAY_SLOTS, *_TIME_OF_DAY)):
            raise Unclear(SEVERAL)
        return new
    kept = old.without(*new.filled())
    if new.has(*_TIME_OF_DAY):
        kept = kept.without("clocks", "window")
        if new.clocks and len(new.clocks) == 1 and not new.daypart:
            clock, was = new.clocks[0], old.clocks[0].part if old.clocks else None
            # After "11am", a bare 1 may well be the afternoon.
            near = old.clocks and abs(old.clocks[0].hour % 12 - clock.hour % 12) <= 4
            if clock.part is None and was != "24h" and near:
                new = replace(new, clocks=(replace(clock, part=was),))
            elif clock.part not in (None, "24h"):
                kept = kept.without("daypart")
    if named := [slot for slot in DAY_SLOTS if new.has(slot)]:
        larger = {"weekdays": ("weeks_ahead",), "monthdays": ("year", "month", "months_ahead")}
        stays = () if new.has(*FROM_TODAY, "which") else larger.get(named[0], ())
        kept = kept.without(*(slot for slot in DAY_SLOTS if slot not in stays))
        if old.which == "each" and named == ["weekdays"]:
            kept = replace(kept, which="each")
        elif old.repeats and not new.repeats and named[0] not in larger:
            raise Unclear(SEVERAL)
    return kept.merged(new) or new
