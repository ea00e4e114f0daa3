"""Setting a reminder or a task."""

from typing import Annotated

from integrations.failures import BadInput, Failure
from integrations.json_data import Json
from integrations.wording import Text
from tools import Context, Effect, tool
from tools.arguments import Line, LongText
from tools.context import Channel, Person
from tools.examples import reminders as examples
from tools.examples.markup import PEOPLE
from tools.naming import pinned, readers_warning, receiver
from tools.registry import Only
from tools.reminders.timing import When, check_to_come, described, next_firing

_WHEN = "ISO time, or a phrase: in 20 minutes, every Monday at 9am"

_NOTHING_TO_DO = Text("Say what the task should do.", "어떤 작업인지 알려 주세요.")
_ONLY_CHANNELS = Text(
    "A task answers you, or in a channel. It can't answer another person.",
    "작업 결과는 본인이나 채널에만 보낼 수 있습니다.",
)
_SCHEDULED_IN = Text(
    "Task {id} is scheduled. It answers in {channel}.",
    "{id}번 작업을 예약했습니다. 결과는 {channel}에 올립니다.",
)
_CAME = Text("That reminder has already come.", "이미 울린 알림입니다.")
_SET = Text("Reminder {id} is set.", "{id}번 알림을 설정했습니다.")
_SCHEDULED = Text(
    "Task {id} is scheduled. Its results come by direct message.",
    "{id}번 작업을 예약했습니다. 결과는 다이렉트 메시지로 보내 드립니다.",
)


async def _receiver(ctx: Context, to: str | None) -> Person | Channel | None:
    """None is the asker."""
    named = await receiver(ctx, to or "me")
    return None if named.id == ctx.asker.id else named


async def _settle(ctx: Context, reminder: Json) -> Json:
    check_to_come(ctx, reminder["when"])
    to = await _receiver(ctx, reminder["to"])
    return reminder | {"to": to and pinned(to)}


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
    reminder = await ctx.reminders.add(ctx.key, text, when, to=await _receiver(ctx, to))
    return described(ctx, reminder) | {"note": ctx.say(_SET.format(id=reminder.id))}


async def _check_task(ctx: Context, task: Json) -> Json:
    check_to_come(ctx, task["when"])
    if not task["text"].strip():
        raise BadInput(_NOTHING_TO_DO)
    to = await _receiver(ctx, task["to"])
    if isinstance(to, Person):
        raise BadInput(_ONLY_CHANNELS)
    return task | {"to": to and pinned(to)}


async def _task_remarks(ctx: Context, task: Json) -> dict[Text, str]:
    return await next_firing(ctx, task) | await readers_warning(ctx, task)


@tool(
    category="reminders",
    effect=Effect.WRITE,
    repeatable=True,
    title=Text("Schedule task", "작업 예약"),
    resolve=_check_task,
    remarks=_task_remarks,
    undo=_unset,
    examples=examples.TASK,
)
async def schedule_task(
    ctx: Context,
    when: Annotated[When, _WHEN],
    text: Annotated[LongText, "The whole request, as the asker would put it then"],
    to: Annotated[Line | None, "A channel for its answers", Only("chat")] = None,
) -> Json:
    """Carry out a request with tools later or repeatedly, and send the asker the answer."""
    task = await ctx.reminders.add(ctx.key, text, when, to=await _receiver(ctx, to), task=True)
    note = (_SCHEDULED_IN if task.to else _SCHEDULED).format(id=task.id, channel=task.to)
    return described(ctx, task) | {"note": ctx.say(note)}
