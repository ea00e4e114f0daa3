"""Holidays and other days that have a name. To add one, add a row."""

import re

from tools.when.grammar.common import ENGLISH_END, KOREAN_END
from tools.when.parts import HOME, Holiday, Parts
from tools.when.pieces import Grammar, Match

ENGLISH = Grammar(ENGLISH_END)
KOREAN = Grammar(KOREAN_END, korean=True)

_US, _UK, _KOREA = "America/New_York", "Europe/London", "Asia/Seoul"
_CHINA, _INDIA = "Asia/Shanghai", "Asia/Kolkata"


def _fixed(month: int, day: int) -> Parts:
    return Parts(month=month, monthdays=(day,))


def _lunar(month: int, day: int) -> Parts:
    return Parts(lunar="plain", month=month, monthdays=(day,))


def _listed(name: str, *zones: str, days_later: int = 0) -> Parts:
    """With no zone, its date differs from country to country, and only the person's own counts."""
    return Parts(holiday=Holiday(name, zones or (HOME,), days_later))


_BACK_AT_WORK = re.compile(r"(?<=연휴) (?:끝나고|끝난 [뒤후]|[이직]?후) 첫 (?:출근|영업|근무)")
_UNKNOWN = Parts(vague="day")
_ENGLISH = {
    r"(?:christmas|xmas) eve": _fixed(12, 24),
    r"(?:christmas|xmas)(?: day)?": _fixed(12, 25),
    r"boxing day": _fixed(12, 26),
    r"new year'?s eve|nye": _fixed(12, 31),
    r"new year(?:'?s)?(?: day)?": _fixed(1, 1),
    r"valentine'?s(?: day)?": _fixed(2, 14),
    r"(?:st\.?|saint) (?:patrick|paddy)'?s(?: day)?": _fixed(3, 17),
    r"april fool'?s'?(?: day)?": _fixed(4, 1),
    r"cinco de mayo": _fixed(5, 5),
    r"halloween": _fixed(10, 31),
    r"good friday": _listed("Good Friday", _US),
    r"easter monday": _listed("Easter Sunday", _US, days_later=1),
    r"easter(?: sunday| day)?": _listed("Easter Sunday", _US),
    r"palm sunday": _listed("Easter Sunday", _US, days_later=-7),
    r"ash wednesday": _listed("Easter Sunday", _US, days_later=-46),
    r"thanksgiving(?: day)?": _listed("Thanksgiving(?: Day)?", HOME, _US),
    r"black friday": _listed("Thanksgiving Day", _US, days_later=1),
    r"cyber monday": _listed("Thanksgiving Day", _US, days_later=4),
    r"giving tuesday": _listed("Thanksgiving Day", _US, days_later=5),
    r"(?:mlk|martin luther king)(?: jr\.?)? day": _listed("Martin Luther King Jr. Day", _US),
    r"president'?s'? day": _listed("Washington's Birthday", _US),
    r"juneteenth": _listed("Juneteenth National Independence Day", _US),
    r"(?:columbus|indigenous peoples'?) day": _listed("Columbus Day", _US),
    r"veteran'?s'? day": _listed("Veterans Day", _US),
    r"canada day": _listed("Canada Day", "America/Toronto"),
    r"australia day": _listed("Australia Day", "Australia/Sydney"),
    r"anzac day": _listed("ANZAC Day", "Australia/Sydney"),
    r"(?:early )?may (?:day )?bank holiday": _listed("May Day", _UK),
    r"(?:spring|late may) bank holiday": _listed("Spring Bank Holiday", _UK),
    r"(?:summer|august) bank holiday": _listed("(?:Late )?Summer Bank Holiday", _UK),
    r"labou?r day": _listed("Labou?r Day"),
    r"memorial day": _listed("Memorial Day"),
    r"independence day": _listed("Independence Day"),
    r"children'?s day": _listed("Children's Day"),
    r"mother'?s'? day": _listed("Mother's Day"),
    r"father'?s'? day": _listed("Father's Day"),
    r"diwali": _listed("Diwali.*|Deepavali", HOME, _INDIA),
    r"holi": _listed("Holi", _INDIA),
    r"chinese new year": _listed(r"Chinese New Year(?: \(Spring Festival\))?", _CHINA),
    r"lunar new year": _listed(r"(?:Korean|Lunar|Chinese) New Year(?: \(Spring.*)?", HOME, _CHINA),
    r"seollal|korean new year": _lunar(1, 1),
    r"buddha'?s birthday": _listed("Buddha's Birthday", HOME, _KOREA),
    r"chuseok": _lunar(8, 15),
    r"(?:super ?bowl|mothering) sunday|(?:super|fat|shrove|patch) tuesday"
    r"|maundy thursday": _UNKNOWN,
}
_KOREAN = {
    "신정|새해 ?첫 ?날": _fixed(1, 1),
    "[발밸]렌타인 ?데이": _fixed(2, 14),
    "화이트 ?데이": _fixed(3, 14),
    "만우절": _fixed(4, 1),
    "식목일": _fixed(4, 5),
    "어버이 ?날": _fixed(5, 8),
    "스승의 ?날": _fixed(5, 15),
    "국군의 ?날": _fixed(10, 1),
    "[할핼]러윈|할로윈": _fixed(10, 31),
    "빼빼로 ?데이": _fixed(11, 11),
    "크리스마스 ?이브": _fixed(12, 24),
    "크리스마스|성탄절": _fixed(12, 25),
    r"삼일절|3[.·]1절": _listed("Independence Movement Day", _KOREA),
    "근로자의 ?날|노동절": _listed("Labor Day|Workers' Day", _KOREA),
    "어린이 ?날": _listed("Children's Day", _KOREA),
    "현충일": _listed("Memorial Day", _KOREA),
    "제헌절": _listed("Constitution Day", _KOREA),
    "광복절": _listed("Liberation Day", _KOREA),
    "개천절": _listed("National Foundation Day", _KOREA),
    "한글날": _listed("Hangul Day", _KOREA),
    "부활절": _listed("Easter Sunday", _US),
    "추수감사절": _listed("Thanksgiving Day", HOME),
    "블랙 ?프라이데이": _listed("Thanksgiving Day", _US, days_later=1),
    "설날|구정|설": _lunar(1, 1),
    "(?:정월 ?)?대보름": _lunar(1, 15),
    "부처님 ?오신 ?날|석가 ?탄신일|(?:사월 ?)?초파일": _lunar(4, 8),
    "단오": _lunar(5, 5),
    "칠석": _lunar(7, 7),
    "추석|한가위": _lunar(8, 15),
}


def _add(grammar: Grammar, days: dict[str, Parts], around: str, lead: str = "") -> None:
    """The names are loose, since "Christmas shopping" is text. The days around one are vague."""
    # The longest name must come first, as "easter monday" does before "easter".
    names = "|".join(days)

    @grammar.form(
        rf"(?P<name>{names})(?: ?당일| ?날| (?P<year>20\d\d))?(?P<around>{around})?",
        lead=lead,
        loose=True,
    )
    def _named_day(match: Match) -> Parts | None:
        # The first business day after Chuseok's days off is also the first after Chuseok.
        if match["around"] and not _BACK_AT_WORK.match(match.string, match.end()):
            return _UNKNOWN
        parts = next(parts for name, parts in days.items() if re.fullmatch(name, match["name"]))
        return parts.merged(Parts(year=int(match["year"]) if match["year"] else None))


_add(ENGLISH, _ENGLISH, " (?:weekend|week|break|holidays?|season)", lead="on(?: the)?|this|next")
_add(KOREAN, _KOREAN, " ?(?:연휴|주간|대체 ?(?:공?휴일))")
