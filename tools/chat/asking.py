"""Putting one question to several people: once, as a stand-up, or as a meeting poll."""

from datetime import datetime, timedelta
from typing import Annotated

from pydantic import BeforeValidator, Field

from integrations.calendar.events import DAY, instant
from integrations.failures import BadInput
from integrations.json_data import Json
from integrations.wording import Text
from tools import Context, Effect, tool
from tools.arguments import Line, LongText, as_list
from tools.calendar.ends import End, read_end
from tools.chat.listing import members_of
from tools.context import Person
from tools.later import MAX_WAIT
from tools.naming import pinned, receiver
from tools.registry import PINNED
from tools.reminders.timing import When, check_to_come
from tools.when.mentions import mentions
from tools.when.parts import DAY_SLOTS
from tools.when.phrases import read_moment
from tools.when.spelling import spell
from tools.workspace import Survey

_MAX_PEOPLE, _MAX_CHOICES = 50, 10
_DEFAULT_OPEN, _DEFAULT_OPEN_EACH_ROUND = timedelta(days=1), timedelta(hours=4)
_MIN_REPEAT = timedelta(hours=1)

_HOW_MANY = Text(
    "One question can go to between 1 and {limit} people.",
    "질문은 1명부터 {limit}명까지 보낼 수 있습니다.",
)
_EMPTY = Text("Say what to ask.", "질문 내용을 알려 주세요.")
_BAD_END = Text(
    "The time to answer must end in the future, within 90 days.",
    "답변 기한은 앞으로 90일 안이어야 합니다.",
)
_PAST = Text("{time} has already passed.", "{time}은(는) 이미 지났습니다.")
_NO_REPEAT = Text(
    "“repeat” must repeat, at most hourly: every weekday at 9am.",
    "“repeat”는 ‘평일 오전 9시마다’처럼 한 시간 이상 간격의 반복이어야 합니다.",
)
_OPEN_FOR = Text("Time to answer", "답변 기한")
_REPORT = Text("Answers go to", "답변을 받을 곳")
_TO_ASKER = Text("you alone", "나만")
_TO_CHANNEL = Text("everyone in this channel", "이 채널의 모든 사람")
_ASKED = Text(
    "I'm asking, and will report here once all have answered or time is up.",
    "질문을 보냅니다. 모두 답하거나 기한이 되면 여기에 알려 드리겠습니다.",
)
_MEETING = Text("Meeting", "회의")


async def _people(ctx: Context, names: list[str]) -> list[Person]:
    """The people named. A channel or a group means its members, less the asker and guests."""
    found: dict[str, Person] = {}
    for name in names[: _MAX_PEOPLE + 1]:
        try:
            named = await receiver(ctx, name, parameter="")
        except BadInput as unknown:
            if (group := await ctx.workspace.group(name)) is None:
                raise unknown from None
        else:
            if isinstance(named, Person):
                found[named.id] = named
                continue
            group = await members_of(ctx, named.id)
        found |= {
            p.id: p for p in group if p.id != ctx.asker.id and await ctx.directory.member(p.id)
        }
    if not 0 < len(found) <= _MAX_PEOPLE:
        raise BadInput(_HOW_MANY.format(limit=_MAX_PEOPLE))
    return list(found.values())


def _as_times(ctx: Context, choices: list[str]) -> list[datetime]:
    """The choices as times, if each is just a day and a clock time. Otherwise there are none."""
    language = ctx.asker.language
    for choice in choices:
        found = mentions(choice, language)
        whole = len(found) == 1 and found[0].words.strip() == choice.strip()
        if not (whole and found[0].parts.clocks and found[0].parts.has(*DAY_SLOTS)):
            return []
    times = [instant(read_moment(each, ctx.now, language), ctx.asker.zone) for each in choices]
    if past := [each for each in times if each <= ctx.now]:
        raise BadInput(_PAST.format(time=spell(past[0])))
    return times


async def _resolve(ctx: Context, given: Json) -> Json:
    if not given["question"].strip():
        raise BadInput(_EMPTY)
    repeat, begins = given["repeat"], ctx.now
    if repeat:
        check_to_come(ctx, repeat)
        begins = repeat.after(ctx.now)
        if not (second := repeat.after(begins)) or second - begins < _MIN_REPEAT:
            raise BadInput(_NO_REPEAT)
    choices = list(dict.fromkeys(given["choices"] or ()))
    times = [] if repeat else _as_times(ctx, choices)
    end = read_end(ctx, begins, given["until"])
    usual = min([begins + (_DEFAULT_OPEN_EACH_ROUND if repeat else _DEFAULT_OPEN), *times])
    if end and not isinstance(end, datetime):
        end += DAY  # a date includes that day
    closes = instant(end, ctx.asker.zone) if end else usual
    if not begins < closes <= begins + MAX_WAIT:
        raise BadInput(_BAD_END)
    shown = closes.astimezone(ctx.asker.zone)
    if not end:
        shown = shown.replace(second=0, microsecond=0)
    return given | {
        "people": [pinned(each) for each in await _people(ctx, given["people"])],
        "choices": [f"{each:%Y-%m-%d %H:%M}" for each in times] or choices or None,
        "times": times or None,
        "until": f"{(closes - begins) // timedelta(minutes=1)} minutes" if repeat else shown,
        "minutes": given["minutes"] if times else None,
    }


async def _remarks(ctx: Context, _: Json) -> dict[Text, str]:
    return {_REPORT: ctx.say(_TO_ASKER if ctx.chat.private else _TO_CHANNEL)}


async def _stop(ctx: Context, result: Json) -> None:
    await ctx.workspace.stop_asking(result["id"])


@tool(
    category="chat",
    effect=Effect.WRITE,
    needs="chat",
    repeatable=True,
    title=Text("Ask people", "팀에 질문하기"),
    resolve=_resolve,
    remarks=_remarks,
    undo=_stop,
)
async def ask_people(
    ctx: Context,
    people: Annotated[
        list[Line],
        BeforeValidator(as_list),
        Text("People", "받는 사람"),
        "People, a channel or a group",
    ],
    question: Annotated[LongText, Field(max_length=1000), Text("Question", "질문")],
    choices: Annotated[
        Annotated[list[Annotated[Line, Field(max_length=75)]], Field(max_length=_MAX_CHOICES)]
        | None,
        Text("Choices", "선택지"),
        "A button each. ISO times make a meeting poll",
    ] = None,
    until: Annotated[End | None, _OPEN_FOR] = None,
    repeat: Annotated[When | None, "For a stand-up: every weekday at 9am"] = None,
    title: Annotated[Line | None, "Of a poll's meeting"] = None,
    minutes: Annotated[int | None, Field(ge=5, le=1440), Text("Minutes", "길이(분)")] = None,
    times: Annotated[list[datetime] | None, PINNED] = None,
) -> Json:
    """Ask each person by direct message. Their answers are reported here later."""
    begins = (repeat and repeat.after(ctx.now)) or ctx.now
    closes = instant(read_end(ctx, begins, until) or begins, ctx.asker.zone)
    if closes <= begins:
        raise BadInput(_BAD_END)
    survey = Survey(
        question,
        await _people(ctx, people),
        [] if times else choices or [],
        times or [],
        minutes or 60,
        title or ctx.say(_MEETING),
        closes - begins,
        repeat,
    )
    return {"id": await ctx.workspace.ask(ctx.key, survey), "note": ctx.say(_ASKED)}
