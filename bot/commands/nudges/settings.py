"""Turning the morning agenda and the notes before meetings on and off."""

import re
from datetime import time

from bot.chat.events import Click
from bot.chat.menu import Option
from bot.chat.views import Button, Notice, View
from bot.commands.buttons import button
from bot.commands.nudges.sending import next_morning
from bot.commands.registry import Request, command
from integrations.failures import BadInput
from integrations.wording import Text
from tools.context import ZoneNeeded
from tools.when.clock_ranges import read_clock

_USUAL = {"agenda": 8 * 60 + 30, "meetings": 10}
_TYPED = re.compile(
    r"(?:(?P<agenda>agenda|일정)|(?P<meetings>meetings?|회의))?\s*(?:at\s+)?"
    r"(?:(?P<off>off|끄기)|on|켜기|(?P<value>.+?)(?:\s*(?:before|전))?)?"
)
_MINUTES = re.compile(r"(\d{1,3})\s*(?:m|mins?|minutes?|분)?")

_HOW = Text(
    "Say: /nod nudges agenda 8:30, /nod nudges meetings 10 (up to 120 minutes), or /nod nudges off",
    "예: /nod nudges agenda 8:30, /nod nudges meetings 10 (최대 120분), /nod nudges off",
)
_ON = {
    "agenda": Text(
        "Your agenda comes at {clock} ({zone}) on working days, and on others that have events.",
        "근무일과 일정이 있는 날 {clock}({zone})에 일정을 보내 드립니다.",
    ),
    "meetings": Text(
        "A note comes {minutes} minutes before each meeting.",
        "회의 {minutes}분 전에 알려 드립니다.",
    ),
}
_OFF = {
    "agenda": Text("The morning agenda is off.", "아침 일정 알림이 꺼져 있습니다."),
    "meetings": Text("Notes before meetings are off.", "회의 전 알림이 꺼져 있습니다."),
}
_SWITCHES = {
    ("agenda", "on"): Text("Agenda at 08:30", "08:30에 일정 받기"),
    ("agenda", "off"): Text("No agenda", "일정 알림 끄기"),
    ("meetings", "on"): Text("10 minutes before meetings", "회의 10분 전 알림"),
    ("meetings", "off"): Text("No meeting notes", "회의 알림 끄기"),
}


@command(
    "nudges",
    Text("Get a morning agenda, or a note before meetings", "아침 일정과 회의 전 알림 받기"),
    Option(
        "setting",
        Text("agenda 8:30, meetings 10, or off", "agenda 8:30, meetings 10, off"),
        required=False,
    ),
    example=Text("agenda 8:30", "agenda 8:30"),
)
async def nudges(request: Request, setting: str = "") -> list[View]:
    if setting:
        await _change(request, setting)
    chosen, lines, buttons = await request.services.nudges.of(request.person.id), [], []
    for topic in _USUAL:
        minutes, switch = chosen.get(topic, 0), "off" if topic in chosen else "on"
        facts = {"minutes": minutes, "clock": f"{time(*divmod(minutes, 60)):%H:%M}"}
        state = _ON[topic] if topic in chosen else _OFF[topic]
        lines.append(request.say(state.format(zone=request.person.zone, **facts)))
        label = request.say(_SWITCHES[topic, switch])
        buttons.append(Button(label=label, verb="nudge", target=f"{topic} {switch}"))
    return [Notice(text="\n".join([*lines, request.say(_HOW)]), buttons=buttons)]


@button("nudge")
async def switch(request: Request, click: Click) -> list[View]:
    (shown,) = await nudges.handler(request, click.target)
    return await request.redraw_or_answer(click, shown)


async def _change(request: Request, setting: str) -> None:
    typed, owner = _TYPED.fullmatch(setting.casefold().strip()[:100]), request.person.id
    topics = [topic for topic in _USUAL if typed and typed[topic]]
    if typed is None or (typed["value"] and not topics):
        raise BadInput(_HOW)
    for topic in topics or _USUAL:
        if typed["off"]:
            await request.services.nudges.turn_off(owner, topic)
            continue
        if not request.person.zone_known:
            raise ZoneNeeded
        minutes = _minutes(topic, typed["value"]) if typed["value"] else _USUAL[topic]
        due = next_morning(request.now, minutes) if topic == "agenda" else request.now
        await request.services.nudges.turn_on(owner, topic, minutes, due)


def _minutes(topic: str, value: str) -> int:
    """The minutes before a meeting, or from midnight to the agenda."""
    if topic == "agenda":
        if clock := read_clock(value):
            return clock.hour * 60 + clock.minute
    elif (count := _MINUTES.fullmatch(value)) and 1 <= int(count[1]) <= 120:
        return int(count[1])
    raise BadInput(_HOW)
