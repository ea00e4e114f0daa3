"""Arguments as people read them. A card's fields are the stored arguments, all and in full."""

import json
import re
from collections.abc import Collection, Mapping
from datetime import date, datetime, timedelta

from pydantic_core import to_jsonable_python

from bot.chat.views import Field
from bot.config.policy_rules import outsiders
from integrations.json_data import Json
from integrations.wording import Text
from tools import Context
from tools.arguments import HIDDEN
from tools.examples.markup import ItemOf
from tools.registry import EXCLUSIVE, MULTILINE, Tool
from tools.when.schedule import Schedule
from tools.when.spelling import spell

_LABELS = {
    "to": Text("To", "받는 사람"),
    "cc": Text("Cc", "참조"),
    "bcc": Text("Bcc", "숨은 참조"),
    "subject": Text("Subject", "제목"),
    "body": Text("Body", "본문"),
    "title": Text("Title", "제목"),
    "start": Text("Start", "시작"),
    "end": Text("End", "종료"),
    "attendees": Text("Attendees", "참석자"),
    "location": Text("Location", "장소"),
    "description": Text("Description", "설명"),
    "repeat": Text("Repeat", "반복"),
    "when": Text("When", "시각"),
    "expression": Text("Sum", "계산식"),
    "city": Text("City", "도시"),
    "company": Text("Company", "회사"),
    "language": Text("Language", "언어"),
    "to_currency": Text("Currency to convert to", "바꿀 통화"),
    "text": Text("Text", "내용"),
    "id": Text("ID", "ID"),
    "attachments": Text("Attachments", "첨부 파일"),
    "url": Text("Address", "주소"),
    "query": Text("Search for", "검색어"),
    "sql": Text("SQL", "SQL"),
    "database": Text("Database", "데이터베이스"),
    "calendar": Text("Calendar", "캘린더"),
}
_VALUES = {
    "repeat": {
        "daily": Text("daily", "매일"),
        "weekdays": Text("on weekdays", "평일마다"),
        "weekly": Text("weekly", "매주"),
        "biweekly": Text("every other week", "격주"),
        "monthly": Text(
            "monthly (a shorter month takes its last day)", "매월 (그 날이 없으면 말일)"
        ),
        "yearly": Text("yearly", "매년"),
    },
    "answer": {
        "accepted": Text("accepted", "수락"),
        "tentative": Text("tentative", "미정"),
        "declined": Text("declined", "거절"),
    },
    "action": {
        "archive": Text("archive", "보관"),
        "trash": Text("trash", "휴지통으로 이동"),
        "mark_read": Text("mark as read", "읽음으로 표시"),
        "mark_unread": Text("mark as unread", "안 읽음으로 표시"),
        "star": Text("star", "별표 표시"),
        "label": Text("label", "라벨 지정"),
    },
    "scope": {"me": Text("me", "나만"), "channel": Text("this channel", "이 채널")},
    "calendar": {"own": Text("own", "내 캘린더"), "team": Text("team", "팀 캘린더")},
}
"""The words for fixed values, by parameter."""
YES_OR_NO = {True: Text("yes", "예"), False: Text("no", "아니요")}
_ALL_DAY = Text("{day}, all day", "{day} 종일")
_IN_THE_PAST = Text("{time} ⚠️ in the past", "{time} ⚠️ 이미 지난 시각")
_BEFORE = Text("{label} (before)", "{label} (변경 전)")
_AFTER = Text("{label} (after)", "{label} (변경 후)")
_OUTSIDE = Text("Outside the team", "팀 외부 주소")
# These are stored as "Ana (slack:U024BE7LH)" or "plan.pdf [3f9a…]", so that no namesake steps in.
_NAMING = ("to", "owner", "people", "name", "attachments")
_PINNED_ID = re.compile(r" \((?:slack|discord|terminal):#?\w+\)| \[[0-9a-f]{12}\]")
_VISIBLE = {code: f"\\u{code:04x}" for code in HIDDEN if chr(code) not in "\r\n"}
# Sharing one of these with the asker makes nobody a teammate.
_PUBLIC_DOMAINS = {
    *("gmail.com", "outlook.com", "hotmail.com", "live.com", "yahoo.com", "icloud.com"),
    *("proton.me", "fastmail.com", "naver.com", "daum.net", "hanmail.net", "kakao.com"),
}


def fields_for(
    ctx: Context,
    tool: Tool,
    arguments: Json,
    before: Json,
    remarks: Mapping[Text, str],
    domains: Collection[str],
) -> list[Field]:
    """Short fields, then any warning, then the long ones, as in a mail."""
    fields: list[Field] = []
    zones = set[str]()
    # The id of an item says nothing to a person, and the other fields say which item it is.
    ids = (
        {name for name in arguments if tool.annotation_on(name, ItemOf)}
        if before or remarks
        else set()
    )
    for name in (n for n in dict.fromkeys([*before, *arguments]) if n not in tool.pinned | ids):
        old, new = before.get(name, arguments.get(name)), arguments.get(name, before.get(name))
        label = ctx.say(label_of(tool, name))
        if old != new:
            fields.append(_field(ctx, tool, name, ctx.say(_BEFORE.format(label=label)), old, zones))
            fields.append(_field(ctx, tool, name, ctx.say(_AFTER.format(label=label)), new, zones))
        elif new != []:
            fields.append(_field(ctx, tool, name, label, new, zones))
    fields += [
        Field(label=ctx.say(label), value=text, long="\n" in text)
        for label, text in remarks.items()
    ]
    given = {name: value for name, value in arguments.items() if name not in tool.pinned}
    if flagged := _outsiders(ctx, given, domains):
        fields.append(Field(label=ctx.say(_OUTSIDE), value=", ".join(flagged)))
    shown_plainly = [
        each.model_copy(update={"value": each.value.translate(_VISIBLE)}) for each in fields
    ]
    return sorted(shown_plainly, key=lambda field: field.long)


def _field(
    ctx: Context, tool: Tool, name: str, label: str, value: object, zones: set[str]
) -> Field:
    """`zones` holds those that the card has named. While it is only one, it is named once."""
    # What `before` adds beside the arguments is an event's, whose end is exclusive.
    exclusive = tool.is_marked(name, EXCLUSIVE) or (name == "end" and name not in tool.parameters)
    text = spell_value(
        ctx, name, last_day(value) if exclusive and isinstance(value, date) else value
    )
    if isinstance(value[0] if isinstance(value, list) and value else value, datetime):
        text = _with_zone_once(text, zones)
    if name in _NAMING:
        text = _PINNED_ID.sub("", text)
    return Field(label=label, value=text or "–", long=tool.is_marked(name, MULTILINE))


def _with_zone_once(times: str, named: set[str]) -> str:
    def unless_repeated(zone: re.Match[str]) -> str:
        repeated = named == {zone[0]}
        named.add(zone[0])
        return "" if repeated else zone[0]

    return re.sub(r" \([^()]+\)", unless_repeated, times)


def label_of(tool: Tool, name: str) -> Text:
    plain = name.replace("_", " ").capitalize()
    return tool.label(name) or _LABELS.get(name) or Text(plain, plain)


def _outsiders(ctx: Context, arguments: Json, domains: Collection[str]) -> list[str]:
    """The addresses outside the team's domains, or none if no domain is known."""
    mine = ctx.asker.own_addresses
    own = {(ctx.asker.email or next(iter(mine), "")).rpartition("@")[2].lower()}
    team = {*domains, *own} - _PUBLIC_DOMAINS - {""}
    lists = {name: value for name, value in arguments.items() if isinstance(value, list)}
    return [each for each in outsiders(lists, team) if each.lower() not in mine] if team else []


def last_day(end: date) -> date:
    """An exclusive end as people say it: the day before, unless it has a time."""
    return end if isinstance(end, datetime) else end - timedelta(days=1)


def spell_value(ctx: Context, name: str, value: object) -> str:
    match value:
        case datetime():
            past = value.timestamp() < ctx.now.timestamp()
            return ctx.say(_IN_THE_PAST.format(time=spell(value)) if past else spell(value))
        case date():
            spelled = _ALL_DAY.format(day=spell(value))
            return ctx.say(_IN_THE_PAST.format(time=spelled) if value < ctx.now.date() else spelled)
        case str():
            words = _VALUES.get(name, {}).get(value)
            return ctx.say(words) if words else value
        case Schedule():
            return ctx.say(value.describe())
        case bool():
            return ctx.say(YES_OR_NO[value])
        case [datetime(), *_]:
            return "; ".join(spell_value(ctx, name, each) for each in value)
        case list() if all(isinstance(item, str) and "," not in item for item in value):
            return ", ".join(value)
    plain = to_jsonable_python(value)
    return plain if isinstance(plain, str) else json.dumps(plain, ensure_ascii=False)
