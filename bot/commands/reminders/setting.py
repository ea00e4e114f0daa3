"""Setting a reminder with no model: by command, or from a message's menu."""

import re

from bot.chat.events import Click
from bot.chat.menu import Option
from bot.chat.views import Form, Input, View
from bot.commands.buttons import button
from bot.commands.registry import Request, command
from integrations.failures import BadInput
from integrations.wording import Text, shortened
from tools.context import Choose
from tools.reminders.timing import read_for, schedule_for
from tools.when.phrases import read_request
from tools.when.schedule import Schedule

_RECEIVER = re.compile(
    r"<([@#])(\w+):(\w+)(?:\|[^>]*)?>(?:\s?님?(?:에게|한테|께|에)(?=\s))?[\s,:]*"
)
_EXCERPT = 200

_OF_WHAT = Text(
    "What should I remind you of? For example: /nod remind in 20 minutes stretch",
    "무엇을 알려 드릴까요? 예: /nod remind 20분 뒤 스트레칭",
)
_ABOUT = Text("Remind me about this", "이 메시지 알림 받기")
_THIS = Text("this message", "이 메시지")
_IN_AN_HOUR = Text("in 1 hour", "1시간 뒤")
_SET = Text("Set", "설정")
WHEN = Text("When", "시각")
TEXT = Text("Text", "내용")


@command(
    "remind",
    Text("Set a reminder for yourself, a teammate or a channel", "나, 팀원, 채널에 알림 설정"),
    Option(
        "when",
        Text("Such as: in 20 minutes, or every Monday 9am", "예: 20분 뒤, 매주 월요일 오전 9시"),
    ),
    Option("text", Text("What to remind you of", "알릴 내용"), required=False),
    Option("to", Text("A teammate or a channel, if not you", "다른 사람이나 채널"), required=False),
    example=Text("in 20 minutes stretch", "20분 뒤 스트레칭"),
)
async def remind(request: Request, when: str, text: str = "", to: str = "") -> list[View]:
    if named := _RECEIVER.match(to or when):
        when = when if to else when[named.end() :]
        to = f"{named[2]}:{named[1].strip('@')}{named[3]}"
    people, platform = request.services.people, request.place.platform

    async def spelled(words: str) -> str:
        if not words:
            raise BadInput(_OF_WHAT)
        return await people.spell_mentions(platform, words, for_tools=False)

    if text:
        await request.call("set_reminder", when=when, text=await spelled(text), to=to)
        return []
    try:
        reading = read_for(
            request.person,
            request.now,
            lambda now: read_request(when, now, request.person.language),
        )
    except Choose as question:
        calls = {
            label: choice | {"text": await spelled(choice.get("text", "")), "to": to}
            for label, choice in question.choices.items()
        }
        await request.show_choices(question.text, "set_reminder", calls)
        return []
    await request.call(
        "set_reminder", when=reading.schedule, text=await spelled(reading.text), to=to
    )
    return []


async def typed_time(request: Request, click: Click) -> Schedule:
    """The time in a form's input."""
    when = (click.values or {}).get("when", "")
    return schedule_for(request.person, request.now, when)


async def _about_form(request: Request, click: Click) -> Form:
    people, platform = request.services.people, request.place.platform
    words = " ".join((await people.spell_mentions(platform, click.quoted, for_tools=False)).split())
    excerpt = shortened(words, _EXCERPT)
    inputs = [
        Input(name="when", label=request.say(WHEN), value=request.say(_IN_AN_HOUR)),
        Input(name="text", label=request.say(TEXT), value=excerpt or request.say(_THIS)),
    ]
    return Form(title=request.say(_ABOUT), submit=request.say(_SET), inputs=inputs)


@button("about", form=_about_form, check=typed_time, shortcut=_ABOUT)
async def about(request: Request, click: Click) -> list[View]:
    await request.at_link(click.target).call("set_reminder", **click.values or {})
    return []
