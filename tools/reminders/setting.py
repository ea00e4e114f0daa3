"""Setting a reminder or a task."""

import re
from typing import Annotated

from integrations.failures import BadInput, Failure
from integrations.json_data import Json
from integrations.wording import Text
from tools import Context, Effect, tool
from tools.arguments import Line, LongText
from tools.context import Channel, Choose, Person
from tools.examples import reminders as examples
from tools.examples.markup import PEOPLE
from tools.reminders.timing import When, check_to_come, described, next_firing

_WHEN = "ISO time, or a phrase: in 20 minutes, every Monday at 9am"
_ONESELF = ("me", "myself", "self", "user", "나", "저")
_HERE = ("here", "channel", "this channel", "everyone", "여기", "채널", "이 채널")

_NOBODY = Text(
    "I found no member of the team called “{name}”. Mention them, or a channel.",
    "“{name}” 님을 팀에서 찾지 못했습니다. 사람이나 채널을 멘션해 주세요.",
)
_WHO = Text("Who do you mean: {names}?", "누구를 말씀하시나요: {names}?")
_NO_CHANNEL = Text(
    "I can remind only a channel in which both you and I can post. Invite me there first.",
    "요청하신 분과 제가 모두 글을 쓸 수 있는 채널에만 알릴 수 있습니다. 먼저 저를 초대해 주세요.",
)
_NOTHING_TO_DO = Text("Say what the task should do.", "어떤 작업인지 알려 주세요.")
_CAME = Text("That reminder has already come.", "이미 울린 알림입니다.")
_SET = Text("Reminder {id} is set.", "{id}번 알림을 설정했습니다.")
_SCHEDULED = Text(
    "Task {id} is scheduled. Its results come by direct message.",
    "{id}번 작업을 예약했습니다. 결과는 다이렉트 메시지로 보내 드립니다.",
)


async def _receiver(ctx: Context, to: str | None) -> Person | Channel | None:
    """None is the asker."""
    name = (to or "me").removeprefix("@")
    if name.casefold() in _ONESELF or name == ctx.asker.name:
        return None
    ids = re.findall(rf"\b{re.escape(ctx.asker.platform)}:#?\w+", name)
    last = ids[-1] if ids else ""  # a name could hold one
    if "#" in last or (not last and name.casefold() in _HERE):
        if channel := await ctx.directory.channel(last or None):
            return channel
        raise BadInput(_NO_CHANNEL)
    if last or "@" in name:
        known = await (ctx.directory.member(last) if last else ctx.directory.with_address(name))
        people = [known] if known else []
    else:
        people = await ctx.directory.named(name)
    if len(people) > 1:
        labels = {f"{n}. {p.name} {p.email or ''}".strip(): p for n, p in enumerate(people[:5], 1)}
        question = _WHO.format(names=", ".join(each.name for each in people[:10]))
        raise Choose(question, {label: {"to": each.id} for label, each in labels.items()})
    if not people:
        raise BadInput(_NOBODY.format(name=name[:60]))
    return None if people[0].id == ctx.asker.id else people[0]


async def _settle(ctx: Context, reminder: Json) -> Json:
    check_to_come(ctx, reminder["when"])
    receiver = await _receiver(ctx, reminder["to"])
    return reminder | {"to": receiver and f"{receiver.name} ({receiver.id})"}


async def _unset(ctx: Context, result: Json) -> None:
    if await ctx.reminders.change(result["id"], state="cancelled") is None:
        raise Failure(_CAME)


@tool(
    category="reminders",
    effect=Effect.OWN,
    repeatable=True,
    title=Text("Set reminder", "알림 설정"),
    resolve=_settle,
    reaches_others=lambda ctx, reminder: "to" in reminder,
    remarks=next_firing,
    undo=_unset,
    examples=examples.SET,
)
async def set_reminder(
    ctx: Context,
    when: Annotated[When, _WHEN],
    text: Annotated[Line, "What to remind them of"],
    to: Annotated[
        Line | None, "Only if it is for someone else: a person or a channel", PEOPLE
    ] = None,
) -> Json:
    """Set a reminder, once or repeating."""
    receiver = await _receiver(ctx, to)
    reminder = await ctx.reminders.add(ctx.key, text, when, to=receiver)
    return described(ctx, reminder) | {"note": ctx.say(_SET.format(id=reminder.id))}


async def _check_task(ctx: Context, task: Json) -> Json:
    check_to_come(ctx, task["when"])
    if not task["text"].strip():
        raise BadInput(_NOTHING_TO_DO)
    return task


@tool(
    category="reminders",
    effect=Effect.WRITE,
    repeatable=True,
    title=Text("Schedule task", "작업 예약"),
    resolve=_check_task,
    remarks=next_firing,
    undo=_unset,
    examples=examples.TASK,
)
async def schedule_task(
    ctx: Context,
    when: Annotated[When, _WHEN],
    text: Annotated[LongText, "The whole request, as the asker would put it then"],
) -> Json:
    """Carry out a request with tools later or repeatedly, and send the asker the answer."""
    task = await ctx.reminders.add(ctx.key, text, when, task=True)
    return described(ctx, task) | {"note": ctx.say(_SCHEDULED.format(id=task.id))}
