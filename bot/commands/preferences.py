"""A person's own zone and language, and the question for a zone that isn't known."""

from collections.abc import Sequence
from dataclasses import replace
from zoneinfo import ZoneInfo

from bot.chat.events import Click
from bot.chat.menu import Option
from bot.chat.views import Button, Form, Input, Notice, View
from bot.commands.buttons import button
from bot.commands.registry import Request, command
from bot.commands.reminders.listing import offer_to_move
from integrations.failures import BadInput
from integrations.wording import Language, Text
from tools.context import Person
from tools.when.spelling import spell
from tools.when.zones import read_zone, zones_like

_AUTOMATIC = ("auto", "자동")
_LANGUAGES: dict[str, Language] = {
    **dict.fromkeys(("en", "english", "영어"), "en"),
    **dict.fromkeys(("ko", "kr", "korean", "한국어", "한글"), "ko"),
}

_WHICH_ZONE = Text(
    "Which time zone are you in? Choose here, or type /nod timezone for suggestions. "
    "I'll remember it and carry on with your request.",
    "어느 시간대에 계신가요? 아래에서 고르시거나 /nod timezone을 입력해 주세요. "
    "기억해 두고 요청을 이어서 처리하겠습니다.",
)
_ANOTHER = Text("Another zone", "다른 시간대")
_ZONE = Text("Time zone", "시간대")
_CITY_OR_ZONE = Text("A city or zone, such as Asia/Seoul", "도시나 시간대 (예: Asia/Seoul)")
_SAVE = Text("Save", "저장")
_ZONE_IS = Text(
    "Your time zone is {zone}. It is {now}.", "시간대는 {zone}입니다. 지금은 {now}입니다."
)
_LANGUAGE_IS = Text(
    "I write to you in English. Change that with /nod language ko.",
    "한국어로 안내합니다. 바꾸려면 /nod language en을 입력하세요.",
)
_WHICH_LANGUAGE = Text(
    "I speak English and Korean. Choose en, ko or auto.",
    "영어와 한국어를 지원합니다. en, ko, auto 중에서 골라 주세요.",
)


def zone_question(person: Person) -> Notice:
    usual = Button(label=person.zone.key, verb="zone", target=person.zone.key, style="primary")
    another = Button(label=_ANOTHER[person.language], verb="elsewhere", target="-")
    return Notice(text=_WHICH_ZONE[person.language], buttons=[usual, another])


async def _zone_form(request: Request, click: Click) -> Form:
    zone = Input(name="zone", label=request.say(_CITY_OR_ZONE))
    return Form(title=request.say(_ZONE), submit=request.say(_SAVE), inputs=[zone])


async def _typed_zone(request: Request, click: Click) -> str:
    return read_zone((click.values or {})["zone"]).key


@button("elsewhere", form=_zone_form, check=_typed_zone)
async def type_zone(request: Request, click: Click) -> Sequence[View]:
    return await timezone.handler(request, await _typed_zone(request, click))


@button("zone")
async def take_zone(request: Request, click: Click) -> Sequence[View]:
    return await timezone.handler(request, click.target)


def _suggest_zones(request: Request, typed: str) -> dict[str, str]:
    names = zones_like(typed or request.person.zone.key.partition("/")[0])
    return {name: f"{name} ({request.now.astimezone(ZoneInfo(name)):%H:%M})" for name in names}


@command(
    "timezone",
    Text("Show or set your time zone", "시간대 보기와 바꾸기"),
    Option("zone", _CITY_OR_ZONE, required=False, suggests=True),
    example=Text("Asia/Seoul", "Asia/Seoul"),
    suggest=_suggest_zones,
)
async def timezone(request: Request, zone: str = "") -> list[Notice]:
    people, person = request.services.people, request.person
    if zone:
        await people.choose_zone(person.id, None if zone.lower() in _AUTOMATIC else read_zone(zone))
        await request.services.inbox.unpark(person.id)
    person = await people.get(request.place.platform, person.id)
    if not person.zone_known:
        return [zone_question(person)]
    await offer_to_move(replace(request, person=person))
    now = spell(request.now.astimezone(person.zone).replace(second=0))
    return [Notice(text=request.say(_ZONE_IS.format(zone=person.zone, now=now)))]


@command(
    "language",
    Text("Show or set your language", "언어 보기와 바꾸기"),
    Option(
        "language",
        Text("Auto follows your profile and what you write", "자동은 프로필과 메시지를 따릅니다"),
        required=False,
        choices={"en": "English", "ko": "한국어", "auto": "Auto · 자동"},
    ),
    example=Text("ko", "en"),
)
async def language(request: Request, language: str = "") -> list[Notice]:
    people, word = request.services.people, language.lower()
    if word:
        if word not in (*_LANGUAGES, *_AUTOMATIC):
            raise BadInput(_WHICH_LANGUAGE)
        await people.choose_language(request.person.id, _LANGUAGES.get(word))
    person = await people.get(request.place.platform, request.person.id)
    return [Notice(text=_LANGUAGE_IS[person.language])]
