"""A person's working hours, within which others' meetings are suggested."""

import re

from bot.chat.menu import Option
from bot.chat.views import Notice
from bot.commands.registry import Request, command
from integrations.failures import BadInput
from integrations.wording import Text
from tools.context import Hours
from tools.when.clock_ranges import find_range
from tools.when.spelling import weekday_name

_DAY = re.compile(r"(mon|tue|wed|thu|fri|sat|sun)[a-z]*|([월화수목금토일])(?:요일)?")
_NAMES = ("mon", "tue", "wed", "thu", "fri", "sat", "sun", *"월화수목금토일")

_HOW = Text(
    "Give them on the 24-hour clock, with any days: /nod hours 9:30-18:00 mon-fri",
    "24시간제로 적어 주세요. 요일도 적을 수 있습니다: /nod hours 9:30-18:00 월-금",
)
_ARE = Text(
    "You work {start}–{end} ({zone}) on {days}. Meetings with you are suggested within that.",
    "근무 시간은 {days} {start}–{end}({zone})입니다. 회의 시간은 이 안에서 추천합니다.",
)


@command(
    "hours",
    Text("Show or set your working hours", "근무 시간 보기와 바꾸기"),
    Option("hours", Text("Such as: 9:30-18:00 mon-fri", "예: 9:30-18:00 월-금"), required=False),
    example=Text("9:30-18:00 mon-fri", "9:30-18:00 월-금"),
)
async def hours(request: Request, hours: str = "") -> list[Notice]:
    person = request.person
    chosen = read_hours(hours.casefold()[:200], person.hours) if hours else person.hours
    if hours:
        await request.services.people.choose_hours(person.id, chosen)
    days = ", ".join(request.say(weekday_name(day)) for day in chosen.weekdays)
    span = {"start": f"{chosen.start:%H:%M}", "end": f"{chosen.end:%H:%M}"}
    return [Notice(text=request.say(_ARE.format(zone=person.zone, days=days, **span)))]


def read_hours(text: str, old: Hours) -> Hours:
    found = find_range(text)
    if found is None:
        raise BadInput(_HOW)
    start, end, days = found
    return Hours(start=start, end=end, weekdays=_weekdays(days) or old.weekdays)


def _weekdays(text: str) -> tuple[int, ...]:
    text = re.sub("weekdays?|평일", "mon-fri", text)
    if re.sub(r"[\s,/~–-]|to|and|on", "", _DAY.sub("", text)):
        raise BadInput(_HOW)
    days, at = list[int](), 0
    for found in _DAY.finditer(text):
        day = _NAMES.index(found[1] or found[2]) % 7
        while days and re.search("[-–~]|to", text[at : found.start()]) and days[-1] != day:
            days.append((days[-1] + 1) % 7)
        days, at = [*days, day], found.end()
    return tuple(sorted(set(days)))
