"""Asks where the words that are left over could still be part of the time.

Words pass as text only if they can't change the time. Those that touch it are checked against
what can continue a time. All the others are checked against what the time still lacks: a day, a
clock, or the thing that a delay counts from.
"""

import re
from collections.abc import Sequence

from tools.when.grammar.common import MONTH, WEEKDAY, is_labelled
from tools.when.grammar.numbers import CARDINAL
from tools.when.parts import CLOCK_SLOTS, DAY_SLOTS, Parts
from tools.when.pieces import CUT
from tools.when.questions import NO_ANCHOR, SEVERAL, Unclear, left_over, misspelt
from tools.when.runs import Run, word_follows
from tools.when.typos import typos_in


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


_UNIT = r"(?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|week|weekend|month|year)s?"
_A_CLOCK = r"\d{1,4}(?::\d\d| ?[ap]\.?m\b| ?시(?!간))"
_GAP = "[ ,]*"

# "Mars time" is a zone that isn't known, but "study time" and "time sheet" are tasks.
_UNKNOWN_ZONE = (
    r"(?!(?:to|the|a|some|more|log|track|book|check|spend|make|take|submit|enter|record|free|tea"
    r"|nap|bed|lunch|dinner|break|study|screen|family|play|quiet|focus|game|story|bath|gym|work"
    r"|snack|reading|quality|me|it's) )[a-z]+ time\b"
    r"(?! (?:sheets?|cards?|off|with|tracking|logs?|entr(?:y|ies)|reports?|slots?|table)\b)"
)
_UNKNOWN_KOREAN_ZONE = (
    r"(?<![가-힣])(?!점심|저녁|식사|회의|수업|운동|출근|퇴근|예약|마감|약속|공부|휴식|간식|시작|종료)"
    r"[가-힣]{2,}(?<![는은을할]) (?:시간|시각)"
)

_BETWEEN_TWO_TIMES = re.compile(
    r"[ ,;/&~()-]*(?:(?:and|or|to|then|and then|and again|before|after|not"
    r"|또는|혹은|아니면|그리고|이?나) )*"
)
_AFTER = _any_of(
    rf"{_GAP}{CUT}",
    r"[:./~+-]\d",
    rf"{_GAP}[~&-] ?\d",
    rf"{_GAP}(?:or|and) (?:\d+(?:st|nd|rd|th)?(?: |$)|so\b|a half|every)",
    r" or (?:two|three)\b",
    r"(?:(?<=hour)|(?<=hours)) \d+ minute\b",
    rf"{_GAP}(?:ish|ago|[ap]\.?m|o'?clock|except|excluding|unless|until|till|starting|utc|gmt)\b",
    rf"{_GAP}(?:every|each) (?:other|\d)",
    rf"{_GAP}(?:next|last|this|of) (?:\w+ )?{_UNIT}\b(?!'s)",
    rf"{_GAP}(?:before|after) (?:next|last)\b",
    rf"{_GAP}(?:전|이전|이후|후|넘어서|빼고|말고|제외|마다|부터|까지|사이|반|쯤|전후)"
    r"(?:에|로|으로)?(?![가-힣])",
)
_AFTER_A_DAY = _any_of(
    rf"{_GAP}(?:at|@|around|by) ?\d+(?!\d|st|nd|rd|th)",
    rf"{_GAP}(?:{_A_CLOCK}|(?:오전|오후) ?\d|at (?:half|quarter)\b)",
    r" (?:week|fortnight)\b",
    r"(?<=[전후침녁밤]) \d\d?(?: |$)",
)
_AFTER_A_CLOCK = _any_of(
    r" [0-5]\d(?:$| to )",
    r" [+-]\d\d",
    r" on \d\d?(?: |$)",
    r" (?:[a-z]+/[a-z]+_|(?:africa|america|asia|europe|australia|pacific)/|[a-z]{1,3}t/\d)",
    rf" {_UNKNOWN_ZONE}",
    rf" ?\(?{_UNKNOWN_KOREAN_ZONE}(?:으로| 기준|\)|$)",
)
_BEFORE = _any_of(
    rf"{CUT} ?$",
    r"[\d*?] \* $",
    r"\bin (?:two|three|four) $",
    r"\b(?:every|each|every other|half|quarter|between|and a|not|following|previous|prior) $",
    r"(?<!\w\w )\b(?:next|last|this) $",
    r"\d ?(?:[~-]|or|to) ?$",
    rf"\b{_UNIT} (?:of|from|after|before) $",
    rf"\b(?:in \S+|(?:every|each) \w+) {_UNIT},? $",
    r"\b(?:every|each) \S*[/\d]\S* $",
    rf"\bnext (?:{CARDINAL}|few) (?:{_UNIT},? )?$",
    r"(?:^| )(?:매|다음|이번|지난|담|\S+째 ?주|\S+째|\d+월 ?\S?|[\d,]+ ?주차?|걸러) $",
)
_BEFORE_A_CLOCK = _any_of(
    rf"\b{MONTH}\.? \d+\w*,? $", r"\d ?[월일],? $", r"(?<!\S)\d{1,4}[/-]\d\d?[/-]\d+,? $"
)
# The clock is that of an event, and the time is some way off it: "3시 회의 끝나고".
_AROUND_AN_EVENT = re.compile(
    r" (?:\S+ ){1,2}?(?:끝나[고면자는]|끝난|마치[고면]|직[전후]|[전후뒤]에?(?![가-힣]))"
)
_MOVED = re.compile(r"\b(?:mov|chang|push|reschedul|shift|bump|postpon)(?:e|ed)?(?: \w+){0,2} $")
_ZONE_BEFORE = re.compile(rf"{_UNKNOWN_KOREAN_ZONE}(?:으로| 기준(?:으로)?)? $")
_MAYBE_A_DATE = re.compile(r"(?<!\S)\d\d?[/-]\d\d?,? $")


_TIME = "\x01"
"""Stands for the time that was read, in the patterns below."""
_CALENDAR = (
    rf"(?:{_UNIT}|weekdays?|holidays?|quarters?|summer|winter|vacation|{WEEKDAY}s?|{MONTH}"
    r"|\d+[a-z]{2})"
)
_KOREAN_CALENDAR = (
    r"(?:주말|휴일|연휴|명절|요일|평일|방학|휴가|쉬는 ?날|빨간 ?날|\d ?[월일]|[째막] ?주)"
)
_TAKES_IT_BACK = _any_of(
    r"\b(?:no,? wait|scratch that|never ?mind|make (?:it|that) (?:\d|the\b)|i meant?\b)",
    r'(?:\d ?[시분일]|시 반|요일|"")으?로 (?:변경|바[꿔뀌뀜뀐]|미[뤄룸]|[당옮][겨김]|연기)',
    rf"{_TIME}[ ,.-]*(?:no|actually|sorry|wait|아니[다야]?)[ ,]+(?:\d|the\b|next\b|그)",
)
_CHANGES_ANY_TIME = _any_of(
    rf"\b(?:unless|except|excluding|skip(?:ping)?|but not|other than|only)\b"
    rf"(?: \S+){{0,4}} {_CALENDAR}\b",
    r"\b(?:if|when) (?:it|that)(?:'s| is| isn't| falls| lands)(?: \S+){0,3} "
    rf"{_CALENDAR}\b",
    rf"{_TIME}[ ,(]*or (?:the|earlier|later|sooner|maybe|whenever)\b|\bwhichever\b",
    rf"{_TIME} (?:of|in) (?:[a-z]\S* ){{0,2}}{_UNIT}\b",
    r"\b(?:fiscal|lunar|fy ?\d*)\b ?" rf"{_TIME}|{_TIME} (?:of (?:the )?)?(?:fiscal|lunar)\b",
    rf"{_KOREAN_CALENDAR}\S* ?(?:이면|면|이라면|일 ?(?:경우|때|땐)|인 경우|겹치|제외|빼고|말고)",
    rf"(?:(?<!\S)(?:그|[전후뒤]|직[전후]|지나[고서]|끝나[고는]"
    rf"|있는|다음|첫|마지막|회계\S*)) {_TIME}",
    rf"{_TIME} ?(?:직[전후]|지나[고서]|전주|무렵|즈음|[가-힣]? ?(?:있는|낀|속한) [주달])",
    r"(?<![a-z])d ?[-+] ?\d",
)
_CHANGES_A_RULE = _any_of(
    r"\b(?:unless|except|excluding|until|till|starting|beginning|alternat\w+)\b \S+",
    rf"\b(?:during|through(?:out)?|while|for the (?:rest|next)|odd|even)\b"
    rf"(?: \S+){{0,3}} {_CALENDAR}\b",
    rf"{_TIME},? (?:during|while|through)\b",
    r"\S+ ?(?:때까지|전까지|동안만|기간|제외|빼고)|[홀짝]수|\S*(?:방학|학기) ?(?:중|동안)",
)
_MAY_BE_THE_DAY = _any_of(
    rf"{_TIME},? on \S+|^on (?:\S+ ){{1,4}}{_TIME}",
    rf"\b(?:on|next|this|that|following|every|each) (?:\S+ ){{0,3}}?(?:\w*day|eve|{_UNIT})\b(?!')",
    rf"\b(?:day|night|morning|evening|week|eve) (?:of|before|after)\b"
    rf"|^(?:\S+ ){{0,2}}\S*(?:day|eve),? {_TIME}",
    rf"\S*(?:[날절]|당일|[감급생념무업사작료]일|연휴|[월연주기][말초])(?:에는?|엔|마다| {_TIME})",
)
_MAY_BE_THE_CLOCK = _any_of(
    rf"(?:^|{_TIME},? )(?:(?:right|just|shortly|straight) )?"
    r"(?:after|before|during|when(?:ever)?|once|while|as soon as|upon|at|around|late|early"
    r"|on (?:my|the) way|mid\w*|end of|start of|close of)\b ?\S*",
    rf"\b(?:when|once|as soon as|after|before) (?:i|we)\b|\b(?:late|early) {_TIME}",
    rf"{_TIME} (?:\S+ ){{0,2}}?\S*(?:끝나[고면]|마치[고면]|자마자|[고난] (?:나서|뒤|후)"
    r"|길에|직[전후]"
    r"|(?<![오사])[전후]에|때(?!문)|[할갈올날] ?때|하면|시간에|무렵|늦게|시작 ?전)",
    rf"{_TIME} \S+ (?:전|후|뒤|중에?)(?![가-힣])",
    rf"{_TIME},? \d\d?[.h]\d\d\b(?! (?:dollars|euros|pounds|usd|eur))",
)
# A Korean delay counts from the noun or the clause before it: "입사 3개월 후", "끝나고 10분 뒤".
_ENDS_A_CLAUSE = re.compile(
    r"(?:(?<![라다자창보광참재사])고|나서|[한은간온난된] ?지|[하되나으]면|부터|후|뒤),? $"
)
_EVENT = re.compile(
    r"(?:회의|미팅|식사|시작|종료|도착|출발|퇴근|출근|수업"
    r"|입사|계약|결제|배송|주문|수술|접종|가입|마감) $"
)
_HAS_A_PARTICLE = re.compile(
    r"(?:[을를은는께에도좀와과랑]|한테|에게|에서|으로|[라다자]고|지금|이제|딱|,|기) $"
)
_KOREAN_TIME_WORD = re.compile(r"\S*(?:[날절주달월말초째]|(?<![메파타오과 ])일|분기|연휴) $")


def check_leftovers(words: str, chosen: tuple[Run, ...], time: Parts, runs: list[Run]) -> None:
    for run in chosen:
        if any(_touch(words, run, other) for other in runs if other not in chosen):
            raise Unclear(SEVERAL)
        if _is_cut_short(words, run, time):
            raise Unclear
    if words.startswith("every ") and not time.repeats:
        raise Unclear
    for typo, meant in typos_in(_with_the_time_marked(words, chosen)):
        if _is_missed(meant, time):
            raise misspelt(typo, meant)
    _check_the_rest(words, chosen, time, runs)


def _check_the_rest(words: str, chosen: tuple[Run, ...], time: Parts, runs: list[Run]) -> None:
    """Other times were weighed in the choosing, so only words that weren't read count here."""
    rest = _with_the_time_marked(words, chosen)
    unread = _with_the_time_marked(words, chosen, [run for run in runs if run not in chosen])
    lacks_a_day = not (time.only(*DAY_SLOTS).without("shift").filled() or time.repeats)
    lacks_a_day = lacks_a_day and not time.has("until", "starting")
    lacks_a_clock = not (time.has(*CLOCK_SLOTS, "window", "interval", "until") or time.is_exact)
    for applies, pattern in (
        (True, _TAKES_IT_BACK),
        (not time.is_exact, _CHANGES_ANY_TIME),
        (time.repeats, _CHANGES_A_RULE),
        (lacks_a_day, _MAY_BE_THE_DAY),
        (lacks_a_clock, _MAY_BE_THE_CLOCK),
    ):
        if applies and (found := pattern.search(rest if pattern is _CHANGES_ANY_TIME else unread)):
            raise left_over(found[0].replace(_TIME, ""))
    first = min(chosen, key=lambda run: run.start)
    if first.start and not first.places:
        _check_the_words_before(words, first, lacks_a_day)


def _check_the_words_before(words: str, run: Run, lacks_a_day: bool) -> None:
    """A time stands before its text or after it. Amid unknown words, the first may be its day."""
    before, amid = words[max(0, run.start - 40) : run.start], word_follows(words, run.end)
    if not run.pieces[0].korean:
        is_short = min(len(before.split()) - 2, len(words[run.end :].split())) <= 1
        if lacks_a_day and amid and is_short:
            raise left_over(before)
    elif run.pieces[0].parts.delay:
        is_noun = amid and not _HAS_A_PARTICLE.search(before) and re.search("[가-힣] $", before)
        if _ENDS_A_CLAUSE.search(before) or _EVENT.search(before) or is_noun:
            raise Unclear(NO_ANCHOR)
    elif lacks_a_day or run.parts.only(*DAY_SLOTS).filled() in ({"weekdays"}, {"monthdays"}):
        is_bare = lacks_a_day and amid and not run.introduced and len(before.split()) == 1
        if _KOREAN_TIME_WORD.search(before) or (is_bare and not _HAS_A_PARTICLE.search(before)):
            raise left_over(before)


def _with_the_time_marked(words: str, chosen: Sequence[Run], hidden: Sequence[Run] = ()) -> str:
    """Quoted words are text for certain, and are left out, as the hidden runs are."""
    marks = [(*place, _TIME) for run in chosen for place in run.stretches]
    marks += [(*place, '""') for run in hidden if not run.parts.vague for place in run.stretches]
    for start, end, mark in sorted(marks, reverse=True):
        words = f"{words[:start]}{mark}{words[end:]}"
    return re.sub(r'"[^"]*"|`[^`]*`', '""', words)


def _is_missed(word: str, time: Parts) -> bool:
    """The time has room for what the word says."""
    if word == "every":
        return not time.repeats
    return not time.is_exact and time.only(*DAY_SLOTS).filled() <= {"weekdays"}


def _is_cut_short(words: str, run: Run, time: Parts) -> bool:
    before, after = words[max(0, run.start - 30) : run.start], words[run.end :]
    closed = run.pieces[-1].korean and run.pieces[-1].introduced
    lacks_a_clock = not time.has("clocks", "window") and not time.is_exact
    lacks_a_zone = run.parts.has("clocks") and not time.has("zones")
    lacks_a_day = run.parts.filled() <= set(CLOCK_SLOTS)
    names_an_event = run.pieces[-1].parts.has("clocks") and not run.pieces[-1].introduced
    maybe_a_date = _MAYBE_A_DATE.search(before)
    return any(
        (
            _BEFORE.search(before),
            not closed and _AFTER.match(words, run.end),
            lacks_a_clock and _AFTER_A_DAY.match(words, run.end),
            lacks_a_zone and (_AFTER_A_CLOCK.match(after) or _ZONE_BEFORE.search(before)),
            names_an_event and _AROUND_AN_EVENT.match(after),
            run.parts.window and _MOVED.search(before),
            lacks_a_day and _BEFORE_A_CLOCK.search(before),
            lacks_a_day and maybe_a_date and not is_labelled(maybe_a_date),
        )
    )


def _touch(words: str, run: Run, other: Run) -> bool:
    """Only a small word parts the two, as in "Monday or Tuesday"."""
    first, second = sorted((run, other), key=lambda each: each.start)
    gap = words[first.end : second.start]
    if first.end > second.start or not _BETWEEN_TWO_TIMES.fullmatch(gap):
        return False
    if other is first and other.attached:
        # The day of "move it to 4pm tomorrow at 9am" may belong to either clock.
        return other.pieces[-1].parts.has(*DAY_SLOTS) and run.parts.filled() == {"clocks"}
    if run.apart or other.apart:
        return False
    return not other.loose or bool(re.search("or|and|[~-]", gap))
