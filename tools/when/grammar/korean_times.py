"""Korean clock times, lengths of time, zones and frequencies."""

import re
from dataclasses import replace

from tools.when.clocks import usual_clock
from tools.when.grammar.common import KOREAN_END
from tools.when.grammar.numbers import NATIVE, SINO, korean_number, numbered, one_of
from tools.when.parts import Clock, Daypart, Parts, Span, Unit, repeating, repeating_after
from tools.when.pieces import Grammar, Match
from tools.when.zones import zones_called

GRAMMAR = Grammar(KOREAN_END, korean=True)

_DAYPARTS: dict[str, Daypart] = {
    "새벽": "dawn",
    "아침": "morning",
    "오전": "morning",
    "낮": "midday",
    "점심": "lunch",
    "오후": "afternoon",
    "저녁": "evening",
    "밤": "night",
}
_PART = one_of(_DAYPARTS)
_HOUR = rf"(?:\d\d?|{NATIVE}|영|십[삼사오육칠팔구]|이십[일이삼사]?)"
_SIXTY = rf"(?:\d\d?|{SINO})"
_TIME = (
    rf"(?:{_HOUR} ?시(?!간)(?: ?반| ?{_SIXTY} ?분(?! ?(?:동안|간(?![가-힣])|마다|간격))"
    rf"(?: ?{_SIXTY} ?초| ?전)?| ?[0-5]\d(?=에|$| (?![명개분번층호원])))?"
    r"|\d\d?:\d\d(?::\d\d)?(?! ?[ap]m)|정오|자정)"
)
CLOCK = rf"(?:{_PART}에? ?|[ap]m ?)?{_TIME}(?: ?[ap]m\b)?"
_FIELDS = re.compile(
    rf"(?:(?P<part>{_PART})|[ap]m)?에? ?(?P<hour>{_HOUR}) ?[시:] ?"
    rf"(?:(?P<half>반)|(?P<minute>{_SIXTY}) ?[분:]? ?(?P<second>{_SIXTY})?)?"
)


def read_clock(words: str) -> Clock:
    fields = _FIELDS.match(words)
    if not fields:
        return (
            Clock(12, part="pm")
            if "정오" in words
            else Clock(0, part="night" if "밤" in words else "midnight")
        )
    minute = 30 if fields["half"] else korean_number(fields["minute"] or "0")
    clock = Clock(korean_number(fields["hour"]), minute, korean_number(fields["second"] or "0"))
    if words.endswith("전"):
        clock = replace(clock, minute=0, early_by=minute)
    if half := re.search("오전|오후|[ap]m", words):
        return replace(clock, part="am" if half[0] in ("오전", "am") else "pm")
    if fields["part"]:
        return replace(clock, part=_DAYPARTS[fields["part"]])
    return (
        replace(clock, part="24h")
        if re.match(r"0\d|\d\d:", words)
        else replace(clock, digital=":" in words)
    )


@GRAMMAR.form(rf"{CLOCK}(?:(?:, ?|(?:와|과|이?랑|하고) ?| 및 | (?={_PART})){CLOCK})*(?:마다)?")
def _clocks(match: Match) -> Parts | None:
    if not re.search("[시정]", match[0]) and not re.match(f"{_PART}|[ap]m", match[0]):
        return None  # "15:00" is the same in English
    clocks = tuple(map(read_clock, re.findall(CLOCK, match[0])))
    return Parts(clocks=clocks, each=True if "마다" in match[0] else None)


@GRAMMAR.form(rf"(?P<a>(?:{_PART} ?)?\d\d?) ?[~-] ?(?P<b>{CLOCK})(?:까지| 사이)?")
@GRAMMAR.form(rf"(?P<a>{CLOCK})(?:(?:부터|에서) ?| ?[~-] ?)(?P<b>{CLOCK})(?:까지| 사이)?")
def _window(match: Match) -> Parts:
    start = f"{match['a']}시" if re.fullmatch(r"\D*\d+", match["a"]) else match["a"]
    return Parts(window=(read_clock(start), read_clock(match["b"])))


@GRAMMAR.form(rf"(?P<part>{_PART})(?: ?때| ?시간(?=에))?", loose=True)
@GRAMMAR.form(rf"(?P<part>{_PART})마다")
def _daypart(match: Match) -> Parts:
    return Parts(daypart=_DAYPARTS[match["part"]], each=True if "마다" in match[0] else None)


@GRAMMAR.form(
    r"(?:아침|점심|저녁)(?:(?:, ?|[·/ ]|과 |이랑 )?"
    r"(?:점심|저녁|밤)(?! ?(?:\d+ ?시|약속|메뉴|예약|준비|식사)))+"
    r"(?:으로|(?P<each>마다))?"
)
def _several_dayparts(match: Match) -> Parts:
    clocks = tuple(usual_clock(_DAYPARTS[word]) for word in re.findall(_PART, match[0]))
    return Parts(clocks=clocks, each=True if match["each"] else None)


_UNITS: dict[str, Unit] = {
    "초": "second",
    "분": "minute",
    "시간": "hour",
    "일": "day",
    "주": "week",
    "주일": "week",
    "달": "month",
    "개월": "month",
    "년": "year",
}
_DAYS = numbered("하루 이틀 사흘 나흘 닷새 엿새 이레 여드레 아흐레 열흘") | {"보름": 15}
_ONE = (
    rf"(?:({one_of(_DAYS)})|(\d{{1,9}}(?:\.\d{{1,9}})?|{NATIVE}(?= ?(?:시간|주|달|분))|{SINO}|반)"
    rf" ?({one_of(_UNITS)}))( ?반(?! ?(?:시간|년)))?"
)
_SPAN = rf"(?P<span>{_ONE}(?:(?: ?하고)? ?{_ONE}){{0,4}})"


def _span(words: str) -> Span:
    total = Span()
    for days, number, unit, half in re.findall(_ONE, words):
        if days:
            amount: float = _DAYS[days]
        else:
            amount = (
                0.5 if number == "반" else float(number) if "." in number else korean_number(number)
            )
        total += Span.of(amount + (0.5 if half else 0), _UNITS[unit or "일"])
    return total


@GRAMMAR.form(
    rf"(?:지금(?:으로)?부터 ?|앞으로 |약 (?=\d)|한 (?=\d))?{_SPAN}(?:만|쯤| ?정도)?"
    r" ?(?:뒤|이?후|있다가?|이따가?|지나(?:서|면|고)|안(?=에|으로|$)(?:으로)?|이?내(?:로)?)"
)
@GRAMMAR.form(rf"지금(?:으로)?부터 ?{_SPAN}(?! ?(?:동안|간|마다|에 ?[한1]))")
@GRAMMAR.form(rf"^{_SPAN}(?<!일)(?=$)")
def _delay(match: Match) -> Parts:
    if re.fullmatch(r"\d\d?일 내", match[0]) and match.end() < len(match.string):
        return Parts(vague="rule")  # "3일 내 생일" may be "my birthday, on the 3rd"
    return Parts(delay=_span(match["span"]))


@GRAMMAR.form(rf"{_SPAN}(?:쯤| ?정도)? ?(?:전|앞서|일찍|먼저)")
def _earlier(match: Match) -> Parts:
    span = -_span(match["span"])
    return Parts(shift=span) if match.start() or span.seconds else Parts(delay=span)


@GRAMMAR.form(rf"(?:^(?:앞으로|향후) |(?<=부터 )){_SPAN}$")
@GRAMMAR.form(rf"(?:앞으로 )?{_SPAN} ?(?:동안|간)만?")
def _lasting(match: Match) -> Parts:
    return Parts(lasting=_span(match["span"]))


@GRAMMAR.form(rf"매 ?시간? ?(?:(?P<minute>{_SIXTY}) ?분|정각)(?:마다)?|정각마다")
def _past_the_hour(match: Match) -> Parts:
    return Parts(interval=3600, past_the_hour=korean_number(match["minute"] or "0"))


@GRAMMAR.form(rf"(?<!매[달월] )(?:매 ?)?{_SPAN}(?: ?마다| ?간격으로| ?주기로|에 ?(?:한|1) ?번씩?)")
@GRAMMAR.form(rf"매 ?{_SPAN}")
def _every_span(match: Match) -> Parts:
    return repeating_after(_span(match["span"]))


_FREQUENCIES: dict[str, tuple[int, Unit]] = {
    "매분": (1, "minute"),
    "매 ?시간?|시간마다": (1, "hour"),
    "매일(?:매일)?|날마다|맨날": (1, "day"),
    "격일로?|하루 ?걸러": (2, "day"),
    "매 ?주|주마다": (1, "week"),
    "격주로?|(?:한|1) ?주 ?걸러": (2, "week"),
    "매 ?[월달]|달마다|다달이": (1, "month"),
    "격월로?|한 ?달 ?걸러": (2, "month"),
    "매 ?[년해]|해마다": (1, "year"),
}
for _words, _every in _FREQUENCIES.items():
    GRAMMAR.fixed(rf"(?:{_words})(?:마다| 한 ?번씩?)?", repeating(*_every))


@GRAMMAR.form(rf"총 ?(?P<count>\d{{1,9}}|{NATIVE}) ?(?:번|회)만?")
@GRAMMAR.form(rf"(?P<count>\d{{1,9}}|{NATIVE}) ?(?:번|회)(?:만| ?반복)")
@GRAMMAR.form(rf"(?P<count>\d{{1,9}}|{NATIVE}) ?(?:번|회)", loose=True)
def _count(match: Match) -> Parts:
    return Parts(count=korean_number(match["count"]))


@GRAMMAR.form(
    r"(?P<name>(?:미국 )?[가-힣]+?|[a-z/_]+)"
    r" ?(?:(?:시간|시각)(?:으로| 기준(?:으로)?)?|기준(?:으로)?)"
)
def _zone(match: Match) -> Parts | None:
    zones = zones_called(match["name"])
    return Parts(zones=zones) if zones else None


GRAMMAR.fixed(r"오늘 ?밤", Parts(days_ahead=0, daypart="night"))
GRAMMAR.fixed(r"어젯밤", Parts(days_ahead=-1, daypart="night"))
GRAMMAR.fixed(r"매일 ?밤", Parts(every=(1, "day"), daypart="night"))
GRAMMAR.fixed(r"이따가?(?= (?:\d|오[전후]|저녁|밤))", Parts(days_ahead=0))
_AFTER = "(?:먹고|하고|해서|후|뒤)(?: 나서|에)?"
_DAYPARTS_BY_ROUTINE: dict[str, Daypart] = {
    f"출근 ?(?:{_AFTER}|전에?|길에?)|점심 ?전에?": "morning",
    f"점심 ?{_AFTER}": "afternoon",
    f"(?:퇴근|저녁) ?{_AFTER}|퇴근 ?(?:전|길)에?": "evening",
    "자기 ?전에?": "night",
}
for _words, _part in _DAYPARTS_BY_ROUTINE.items():
    GRAMMAR.fixed(rf"(?:{_words})(?= (?:{_PART} )?{_HOUR} ?시(?!간))", Parts(daypart=_part))
GRAMMAR.fixed(r"(?<=[뒤후] )(?:이|같은) ?시[간각](?=에|$| )", Parts())
GRAMMAR.fixed(r"(?:지금 )?(?:이|같은) ?시[간각](?=에|$| )|이맘때", Parts(delay=Span()))
GRAMMAR.fixed(
    rf"(?:출근|퇴근|식사|{_PART}) ?(?:후|전|뒤|먹고|하고|할 때|길)"
    r"|퇴근 ?(?:때|시간)|자기 ?전",
    Parts(vague="clock"),
)
GRAMMAR.fixed(
    r"(?:하루|일주일|한 ?달|주|월)에? ?(?:[2-9]|두|세|네) ?(?:번|회)씩?"
    r"|(?:미국|현지|유럽|호주) ?(?:시간|시각)(?:으로)?|매 ?분기|분기(?:마다|별로)",
    Parts(vague="rule"),
)
