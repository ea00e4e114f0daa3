"""Korean days: "내일", "다음 주 화요일", "3월 5일", "마지막 금요일"."""

import re

from tools.when.grammar.common import KOREAN_END, WEEKEND, weekday_range
from tools.when.grammar.numbers import NATIVE, SINO, korean_number, one_of
from tools.when.parts import Parts, Span, repeating
from tools.when.pieces import Grammar, Match
from tools.when.rule import LAST, WORKDAYS

GRAMMAR = Grammar(KOREAN_END, korean=True)

_LETTERS = "월화수목금토일"
_LETTER = f"[{_LETTERS}]"
_AND = r"(?:, ?|[·/]|(?:와|과|이?랑|하고) ?| 및 )"
_AHEAD = {
    **dict.fromkeys(("이번", "이", "금", "요번", "당"), 0),
    **dict.fromkeys(("다음", "담", "차", "내", "익"), 1),
    **dict.fromkeys(("다다음", "다담", "차차", "익익"), 2),
    "다다다음": 3,
    **dict.fromkeys(("지난", "저번"), -1),
    "지지난": -2,
}

for _words, _ahead in {
    "그저께|그제": -2,
    "어제": -1,
    "오늘|금일": 0,
    "내일|명일|^(?:익일|다음 ?날)": 1,
    "(?:내일|낼)? ?모레": 2,
    r"(?:내일|낼)모래|(?:내일 )?모래(?= 오[전후]| 아침| 저녁| \d+시)": 2,  # a common misspelling
    "글피": 3,
    "그글피": 4,
}.items():
    GRAMMAR.fixed(rf"(?! )(?:{_words})", Parts(days_ahead=_ahead))
GRAMMAR.fixed("낼", Parts(days_ahead=1), loose=True)  # also "to pay", as in 낼 돈
for _words, _ahead in {"작년": -1, "올해|금년": 0, "내년|다음 ?해": 1, "내후년": 2}.items():
    GRAMMAR.fixed(_words, Parts(years_ahead=_ahead))


@GRAMMAR.form(
    rf"(?!이 ?주|내 |당 ?[주달])(?P<which>{one_of(_AHEAD)})"
    r" ?(?P<unit>주|달|(?<=[익금당])월)(?P<end> ?말일?)?"
)
def _period(match: Match) -> Parts:
    ahead = _AHEAD[match["which"]]
    if match["unit"] != "주":
        return Parts(months_ahead=ahead, monthdays=(LAST,) if match["end"] else None)
    if match["end"]:
        return Parts(weeks_ahead=ahead, weekdays=WEEKEND, which="either")
    return Parts(weeks_ahead=ahead)


@GRAMMAR.form(rf"(?P<year>\d{{4}}|\d\d|(?=[이천]{{1,2}}){SINO}) ?년도?", loose=True)
def _year(match: Match) -> Parts:
    year = korean_number(match["year"])
    return Parts(year=year + 2000 if year < 100 else year)


_MONTH = rf"(?P<month>\d\d?|유|시|{SINO}) ?월"


@GRAMMAR.form(rf"{_MONTH} ?(?:(?P<day>\d\d?|{SINO}) ?일(?: ?날)?|말일?|마지막 ?날)")
def _date(match: Match) -> Parts:
    day = korean_number(match["day"]) if match["day"] else LAST
    return Parts(month=korean_number(match["month"]), monthdays=(day,))


@GRAMMAR.form(r"(?P<month>\d\d?)월(?: ?한 ?달 ?(?:동안|간))?", loose=True)
def _month(match: Match) -> Parts:
    return Parts(month=int(match["month"]))


_MONTHDAY = r"(?:\d\d? ?일|말일|마지막 ?날|월말|첫 ?날)"


@GRAMMAR.form(
    rf"(?:오는 )?(?:(?:{_MONTHDAY}|\d\d?(?=,))(?:{_AND}| ))*{_MONTHDAY}(?: ?날)?(?P<each>마다)?",
    loose=True,
)
@GRAMMAR.form(rf"(?:(?<=[월달] )|(?<=[월달]))(?:말|{SINO} ?일)(?P<each>마다)?", loose=True)
@GRAMMAR.form(rf"(?=[이삼]?십){SINO} ?일(?P<each>)(?=에| 오[전후]| 아침| 저녁| \d+시)", loose=True)
def _monthdays(match: Match) -> Parts:
    found = re.findall(rf"\d+|말|마지막|첫|^{SINO}(?= ?일)", match[0].removeprefix("오는"))
    days = [LAST if word in ("말", "마지막") else korean_number(word) for word in found]
    return Parts(monthdays=tuple(dict.fromkeys(days)), each=True if match["each"] else None)


GRAMMAR.fixed(r"매 ?월말", Parts(every=(1, "month"), monthdays=(LAST,)))

_NAME = rf"(?:{_LETTER}(?: ?요일|욜)|평일|주중|주말)"
_DAYS = (
    rf"(?P<days>{_LETTER}(?:요일)? ?(?:[~-]|부터|에서) ?{_LETTER}(?:요일)?(?:까지)?"
    rf"|(?:(?:{_NAME}|{_LETTER})(?:{_AND}| )?){{0,6}}{_NAME}"
    rf"|(?!수일|일일|금일|수금(?! \d)|월일|토목|목수|화목한|일수|일금|화수|수목원)"
    rf"{_LETTER}(?:(?:{_AND}| )?{_LETTER}){{1,6}})"
)


def _weekdays(words: str) -> tuple[int, ...]:
    groups = {"평일|주중": WORKDAYS, "주말": WEEKEND}
    grouped = [day for name, days in groups.items() if re.search(name, words) for day in days]
    letters = re.findall(_LETTER, re.sub("요일|평일", "", words))
    days = [_LETTERS.index(letter) for letter in letters]
    if re.search("[~-]|부터|에서", words):
        return weekday_range(*days)
    return tuple(sorted({*days, *grouped}))


@GRAMMAR.form(rf"(?P<every>매 ?)?{_DAYS}(?: ?날)?(?P<each> ?마다|에?만)?")
def _on_weekdays(match: Match) -> Parts:
    weekdays = _weekdays(match["days"])
    if match["every"] or (match["each"] or "").endswith("마다") or len(weekdays) > 2:
        return Parts(weekdays=weekdays, which="each")
    return Parts(weekdays=weekdays, which="either" if match["days"] == "주말" else None)


@GRAMMAR.form(r"^(?P<day>[월화수목금토])(?= (?:오[전후]|아침|저녁|\d\d?[시:]))")
@GRAMMAR.form(rf"(?:(?<=\()|(?<=주 )|(?<=주))(?P<day>{_LETTER})(?=[) ]|$)")
@GRAMMAR.form(
    rf"(?P<which>이번|다음|담|다다음|지난|저번|오는|다가오는|돌아오는)"
    rf" ?(?P<day>{_LETTER})(?:요일|욜)(?: ?날)?"
)
def _which_weekday(match: Match) -> Parts:
    weekdays, which = (_LETTERS.index(match["day"]),), match.groupdict().get("which")
    ahead = _AHEAD.get(which or "")
    if ahead is None:
        return Parts(weekdays=weekdays, which="coming" if which else None)
    if ahead > 0:
        return Parts(weekdays=weekdays, weeks_ahead=ahead)
    return Parts(weekdays=weekdays, which="last" if ahead else "this")


_NTH = rf"(?:(?:\d|{NATIVE}) ?(?:번째|째)|첫|마지막)"


@GRAMMAR.form(
    rf"(?P<nth>(?:{_NTH}(?: ?주)?(?:{_AND}| ))*{_NTH})(?: ?주)? ?"
    rf"(?P<day>{_LETTER}요일|평일|영업일|근무일)(?P<each>마다)?"
)
def _nth_weekday(match: Match) -> Parts:
    places = re.findall(_NTH, match["nth"])
    return Parts(
        nth=tuple(LAST if place == "마지막" else korean_number(place) for place in places),
        weekdays=_weekdays(match["day"]) if match["day"].endswith("요일") else WORKDAYS,
        business=match["day"] in ("영업일", "근무일") or None,
        each=True if match["each"] else None,
    )


@GRAMMAR.form(
    rf"(?:{_DAYS}(?:(?:{_AND}| )공?휴일)?|공?휴일)[은는을를만]? ?(?:빼고|제외(?:하고|한)?|말고)"
)
def _excepted(match: Match) -> Parts | None:
    if match[0].endswith("말고") and not re.search("매[일주]|마다|평일", match.string):
        return None  # "월요일 말고 화요일" is a correction
    weekdays = _weekdays(match["days"]) if match["days"] else None
    return Parts(excepted=weekdays, skips_holidays="휴일" in match[0] or None)


_BUSINESS_DAY = "(?:(?:영업|근무|업무|출근)일|출근 ?날)"
GRAMMAR.fixed(rf"^(?:다음|익) ?{_BUSINESS_DAY}", Parts(business=True, which="coming"))
GRAMMAR.fixed(
    rf"매 ?{_BUSINESS_DAY}|{_BUSINESS_DAY}마다",
    Parts(weekdays=WORKDAYS, which="each", business=True),
)


@GRAMMAR.form(
    rf"(?:{_BUSINESS_DAY} ?(?:기준(?:으로)?|로)? ?(?P<a>\d{{1,4}}|하루|이틀|사흘) ?일?"
    rf"|(?P<b>\d{{1,4}}) ?{_BUSINESS_DAY}) ?(?P<way>뒤|이?후|이?내(?:로)?|안|전)"
)
def _business_days(match: Match) -> Parts:
    count = match["a"] or match["b"]
    span = Span(business_days={"하루": 1, "이틀": 2, "사흘": 3}.get(count) or int(count))
    return Parts(shift=-span) if match["way"] == "전" else Parts(delay=span)


@GRAMMAR.form(
    r"(?:그 ?|바로 )?(?:(?P<twice>전전 ?날|다다음 ?날)|전 ?날|전일|다음 ?날|담날|이튿날|익일"
    rf"|(?:직?전|이전|다음|익|직후) ?(?P<business>{_BUSINESS_DAY})"
    rf"|(?:직?전|이전|직?후|이후|[지끝]나고|[지끝]난 (?:뒤|후))(?: 첫(?: ?번째)?| 마지막)? "
    rf"(?:(?P<weekday>{_LETTER})요일|(?P<first>{_BUSINESS_DAY})))"
)
def _the_day_before(match: Match) -> Parts:
    span = Span(days=2 if match["twice"] else 1)
    if match["business"] or match["first"]:
        span = Span(business_days=1)
    elif match["weekday"]:
        span = Span(days=1, weekday=_LETTERS.index(match["weekday"]))
    return Parts(shift=-span if "전" in match[0] else span)


@GRAMMAR.form(
    r"(?:(?P<number>[1-4]) ?분기|(?P<half>[상하])반기|(?:(?P<which>이번|다음|지난|매) ?)?분기)"
    r"(?: ?(?P<edge>말일?|마지막 ?날|첫 ?날|시작일))?(?P<each>마다)?"
)
def _quarter(match: Match) -> Parts | None:
    """Without a day, a quarter is a time only alone: "3분기 보고" is text."""
    has_day = re.match(rf" {_NTH}.{{0,3}} ?\S+일", match.string[match.end() :])
    if not (match["edge"] or has_day or match[0] == match.string):
        return None
    is_end = bool(re.search("말|마지막", match["edge"] or (has_day[0] if has_day else "")))
    days = ((LAST,) if is_end else (1,)) if match["edge"] else None
    if match["half"]:
        quarter = (1 if match["half"] == "상" else 3) + (1 if is_end else 0)
        return Parts(quarter=quarter, monthdays=days) if days or has_day else None
    if match["number"]:
        return Parts(quarter=int(match["number"]), monthdays=days)
    every = repeating(3, "month").every if match["which"] == "매" or match["each"] else None
    return Parts(quarters_ahead=_AHEAD.get(match["which"], 0), monthdays=days, every=every)


@GRAMMAR.form(rf"{_MONTH} ?(?P<a>\d\d?) ?일? ?[~-] ?(?P<b>\d\d?) ?일(?:까지)?")
def _days_of_a_month(match: Match) -> Parts:
    month = korean_number(match["month"])
    first, last = (Parts(month=month, monthdays=(int(match[n]),)) for n in "ab")
    return Parts(starting=first, until=last)


GRAMMAR.fixed(r"음력(?:으로)?|(?<=\()음(?=\))|음\.?(?= ?\d\d?[월/.])", Parts(lunar="plain"))
GRAMMAR.fixed(r"(?:음력 ?)?윤달?(?= ?\d\d?월)", Parts(lunar="leap"))
GRAMMAR.fixed(r"양력(?:으로)?|(?<=\()양(?=\))", Parts())


GRAMMAR.fixed(r"연말(?=에|까지)|올해(?:의)? 마지막 ?날", Parts(month=12, monthdays=(31,)))
GRAMMAR.marker("부터", "starting")
GRAMMAR.marker("까지만?", "until")
GRAMMAR.fixed(
    r"며칠 ?(?:뒤|후)|(?:월|주)초|중순|나중(?=에)",
    Parts(vague="day"),
)
GRAMMAR.fixed("(?<=[달월] )(?:초순?|중순|하순)", Parts(vague="rule"))
