"""Commands that read something through a tool, and put it into words."""

import re
from datetime import date, datetime

from bot.approvals.fields import last_day
from bot.chat.menu import Option
from bot.chat.views import Notice
from bot.commands.registry import Request, command
from integrations.calendar.events import DAY, from_iso
from integrations.calendar.rules import day_of
from integrations.json_data import Json
from integrations.wording import Text
from tools.when.phrases import Period, read_period
from tools.when.spelling import spell, weekday

_FREE = Text("Nothing is on.", "일정이 없습니다.")
_NONE_FOUND = Text("I found no events.", "찾은 일정이 없습니다.")
_ALL_DAY = Text("All day", "종일")
_MORE = Text("…and more.", "…그 밖에도 더 있습니다.")
_NOW = Text(
    "{place}: {condition}, {temperature}{unit} (feels like {feels_like}{unit}), "
    "humidity {humidity_percent}%",
    "{place}: {condition}, {temperature}{unit} (체감 {feels_like}{unit}), 습도 {humidity_percent}%",
)
_DAY = Text(
    "{weekday} {date}: {condition}, {low} to {high}{unit}, "
    "{precipitation_chance_percent}% chance of rain or snow",
    "{date} {weekday}: {condition}, {low}~{high}{unit}, 강수 확률 {precipitation_chance_percent}%",
)
_DAYS_BETWEEN = Text("{result} days ({from} → {to})", "{result}일 ({from} → {to})")
_SOURCE = Text("Source: {source}", "출처: {source}")
_UNITS = {"celsius": "°C", "fahrenheit": "°F"}
_UNIT_AT_THE_END = re.compile(r"(.+?),?\s+(?:in\s+)?(°?[cf]|celsius|fahrenheit|섭씨|화씨)", re.I)


@command(
    "agenda",
    Text("Show your events for a day or a span", "하루 또는 기간의 일정 보기"),
    Option("day", Text("Today, if left out", "비워 두면 오늘"), required=False),
    example=Text("this week", "이번 주"),
)
async def agenda(request: Request, day: str = "") -> list[Notice]:
    period = read_period(day, request.now, request.person.language) if day else Period(request.now)
    text, _ = await agenda_for(
        request, period.start if period.end else day_of(period.start), period.end
    )
    return [Notice(text=text)]


async def agenda_for(request: Request, start: date, end: date | None = None) -> tuple[str, bool]:
    """A day's or a span's events in words, and whether it has, or may have, any."""
    end = end or start + DAY
    found = await request.read("list_events", start=start.isoformat(), end=end.isoformat())
    last = last_day(end)
    one_day = day_of(start) if day_of(start) == day_of(last) else None
    lines = [_event_line(request, event, one_day) for event in found["events"]]
    lines += [request.say(_MORE)] if found.get("more") else []
    edges = dict.fromkeys(_edge(request, each) for each in (start, last))
    heading = f"{' – '.join(edges)} ({request.person.zone})"
    eventful = bool(lines or found.get("incomplete"))
    if "note" in found:
        lines = [*(lines or [request.say(_NONE_FOUND)]), found["note"]]
    return "\n".join([heading, *(lines or [request.say(_FREE)])]), eventful


def _edge(request: Request, moment: date) -> str:
    clock = f" {moment:%H:%M}" if isinstance(moment, datetime) else ""
    return request.say(spell(day_of(moment))) + clock


def _event_line(request: Request, event: Json, day: date | None) -> str:
    """Where no one `day` is shown, the line begins with the event's own."""
    start, end = from_iso(event["start"]), from_iso(event["end"])
    if isinstance(start, datetime):
        usual = day or start.date()
        times = (f"{e:%H:%M}" if day_of(e) == usual else f"{e:%m-%d %H:%M}" for e in (start, end))
        span = "–".join(times)
    else:
        span = request.say(_ALL_DAY) + (
            "" if day or end - start <= DAY else f" → {end - DAY:%m-%d}"
        )
    if not day:
        span = f"{start:%m-%d} {request.say(weekday(start))} {span}"
    where = f" ({event['location']})" if "location" in event else ""
    return f"• {span} {event['title']}{where}"


@command(
    "weather",
    Text("Show a city's weather", "도시의 날씨 보기"),
    Option("city", Text("In any language", "도시 이름")),
    Option("unit", Text("Celsius, if left out", "비워 두면 섭씨"), required=False, choices=_UNITS),
    example=Text("Seoul", "서울"),
)
async def weather(request: Request, city: str, unit: str = "") -> list[Notice]:
    if not unit and (both := _UNIT_AT_THE_END.fullmatch(city[:200])):
        city, unit = both.groups()
    found = await request.read("get_weather", city=city, unit=unit)

    def line(text: Text, facts: Json) -> str:
        known = {name: "?" if value is None else value for name, value in facts.items()}
        return request.say(text.format(place=found["place"], unit=_UNITS[found["unit"]], **known))

    days = [line(_DAY, day) for day in found["forecast"]]
    source = request.say(_SOURCE.format(source=found["source"]))
    return [Notice(text="\n".join([line(_NOW, found["now"]), *days, source]))]


@command(
    "calc",
    Text("Work out a sum exactly", "정확하게 계산하기"),
    Option("expression", Text("Such as: (19.99 + 5) * 3", "예: (19.99 + 5) * 3")),
    example=Text("7% of 310", "310 * 7%"),
)
async def calc(request: Request, expression: str) -> list[Notice]:
    answer = await request.read("calculate", expression=expression)
    sign, result = "≈" if answer.get("rounded") else "=", answer["result"]
    if "unit" in answer:
        result = request.say(_DAYS_BETWEEN.format(**answer))
    return [Notice(text=f"{expression} {sign} {result} {answer.get('weekday', '')}".strip())]
