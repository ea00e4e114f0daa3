"""Commands that read something through a tool, and put it into words."""

import re
from datetime import date, datetime

from bot.approvals.fields import last_day
from bot.chat.menu import Option
from bot.chat.views import Notice
from bot.commands.registry import Request, command
from integrations.calendar.events import DAY
from integrations.calendar.rules import day_of
from integrations.wording import Text
from tools.builtin import BUILTIN
from tools.calendar.listing import events_in_words
from tools.lookups.weather import UNITS
from tools.when.phrases import Period, read_period
from tools.when.spelling import spell

_UNIT_AT_THE_END = re.compile(r"(.+?),?\s+(?:in\s+)?(°?[cf]|celsius|fahrenheit|섭씨|화씨)", re.I)


@command(
    "agenda",
    Text("Show your events for a day or a span", "하루 또는 기간의 일정 보기"),
    Option("day", Text("Today, if left out", "비워 두면 오늘"), required=False),
    example=Text("this week", "이번 주"),
)
async def agenda(request: Request, day: str = "") -> list[Notice]:
    period = read_period(day, request.now, request.person.language) if day else Period(request.now)
    notice, _ = await agenda_for(
        request, period.start if period.end else day_of(period.start), period.end
    )
    return [notice]


async def agenda_for(request: Request, start: date, end: date | None = None) -> tuple[Notice, bool]:
    """A day's or a span's events in words, and whether it has, or may have, any."""
    end = end or start + DAY
    found = await request.read("list_events", start=start.isoformat(), end=end.isoformat())
    last = last_day(end)
    one_day = day_of(start) if day_of(start) == day_of(last) else None
    edges = dict.fromkeys(_edge(request, each) for each in (start, last))
    heading = f"{' – '.join(edges)} ({request.person.zone})"
    text = events_in_words(found, request.person.language, one_day)
    notice = Notice(text=f"{heading}\n{text}", untrusted="untrusted" in found)
    return notice, bool(found["events"] or found.get("incomplete"))


def _edge(request: Request, moment: date) -> str:
    clock = f" {moment:%H:%M}" if isinstance(moment, datetime) else ""
    return request.say(spell(day_of(moment))) + clock


@command(
    "weather",
    Text("Show a city's weather", "도시의 날씨 보기"),
    Option("city", Text("In any language", "도시 이름")),
    Option("unit", Text("Celsius, if left out", "비워 두면 섭씨"), required=False, choices=UNITS),
    example=Text("Seoul", "서울"),
)
async def weather(request: Request, city: str, unit: str = "") -> list[Notice]:
    if not unit and (both := _UNIT_AT_THE_END.fullmatch(city[:200])):
        city, unit = both.groups()
    return [await _shown(request, "get_weather", city=city, unit=unit)]


@command(
    "calc",
    Text("Work out a sum exactly", "정확하게 계산하기"),
    Option("expression", Text("Such as: (19.99 + 5) * 3", "예: (19.99 + 5) * 3")),
    example=Text("7% of 310", "310 * 7%"),
)
async def calc(request: Request, expression: str) -> list[Notice]:
    return [await _shown(request, "calculate", expression=expression)]


async def _shown(request: Request, tool: str, **arguments: str) -> Notice:
    show = BUILTIN[tool].show
    assert show
    return Notice(
        text=show(request.person.language, arguments, await request.read(tool, **arguments))
    )
