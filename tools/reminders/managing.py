"""Listing, changing and cancelling reminders and tasks."""

from typing import Annotated

from integrations.failures import BadInput
from integrations.json_data import Json
from integrations.wording import Language, Text, shortened
from tools import Context, Effect, tool
from tools.arguments import LongText
from tools.context import Reminder
from tools.examples import reminders as examples
from tools.examples.markup import ItemOf
from tools.registry import PINNED
from tools.reminders.timing import When, check_to_come, described, next_firing
from tools.when.schedule import Schedule
from tools.when.spelling import spell

_Id = Annotated[int, "From list_reminders", ItemOf("list_reminders")]

_NO_SUCH = Text(
    "You have no waiting reminder number {id}. List your reminders to see their numbers.",
    "{id}번 알림은 예정된 알림에 없습니다. 알림 목록에서 번호를 확인해 주세요.",
)
_NO_CHANGE = Text("Say what should change.", "무엇을 바꿀지 알려 주세요.")
_THEIRS = Text(
    "{name} set that reminder, so you can only cancel it.",
    "{name} 님이 설정한 알림이어서 취소만 할 수 있습니다.",
)
_CANCELLED = Text("Cancelled “{text}”, due {time}.", "{time}의 “{text}” 알림을 취소했습니다.")
_PAUSED = Text("It is paused.", "일시 중지했습니다.")
_NEXT = Text("It comes next on {time}.", "다음 알림은 {time}입니다.")
_EXCERPT = 120
NO_REMINDERS = Text("You have no reminders.", "예정된 알림이 없습니다.")
_DETAILS = {
    "repeats": Text("{value}", "{value}"),
    "to": Text("for {value}", "받는 곳: {value}"),
    "set_by": Text("from {value}", "{value} 님이 설정"),
    "task": Text("a scheduled task", "예약 작업"),
    "done": Text("done {value}", "{value} 완료"),
    "not_done": Text("delivered, not marked done", "전달됨, 완료 표시 없음"),
    "paused": Text("paused", "일시 중지됨"),
}


def reminder_line(reminder: Json, language: Language) -> str:
    text = shortened(" ".join(reminder["text"].split()), _EXCERPT)
    details = [t.format(value=reminder[name]) for name, t in _DETAILS.items() if name in reminder]
    return " · ".join([f"{reminder['spelled']}: {text}", *(each[language] for each in details)])


def _show(language: Language, _: Json, found: Json) -> str:
    lines = (
        f"• #{each['id']} {reminder_line(each, language)}"
        for each in (*found["reminders"], *found.get("delivered", ()))
    )
    return "\n".join(lines) or NO_REMINDERS[language]


@tool(category="reminders", effect=Effect.READ, private=True, examples=examples.LIST, show=_show)
async def list_reminders(ctx: Context) -> Json:
    """List the asker's reminders and scheduled tasks."""
    delivered = [described(ctx, each) for each in await ctx.reminders.delivered()]
    coming = [described(ctx, each) for each in await ctx.reminders.open()]
    return {"reminders": coming} | ({"delivered": delivered} if delivered else {})


async def open_reminder(ctx: Context, number: int) -> Reminder:
    reminder = await ctx.reminders.get(number)
    if reminder is None or reminder.state not in ("waiting", "paused"):
        raise BadInput(_NO_SUCH.format(id=number))
    return reminder


async def _check_change(ctx: Context, change: Json) -> Json:
    reminder = await open_reminder(ctx, change["id"])
    if reminder.set_by:
        raise BadInput(_THEIRS.format(name=reminder.set_by))
    text = (change["text"] or "").strip()
    change |= {"text": text if text not in ("", reminder.text) else None}
    revised = bool(change["when"] or change["text"])
    if not revised and change["paused"] is None:
        raise BadInput(_NO_CHANGE)
    if change["when"] or change["paused"] is False:
        check_to_come(ctx, change["when"] or reminder.schedule)
    # What was approved can't become something else without a nod.
    return change | {"approved": revised and bool(reminder.to or reminder.task)}


async def _current_fields(ctx: Context, change: Json) -> Json:
    reminder = await open_reminder(ctx, change["id"])
    receiver = {"to": reminder.to} if reminder.to else {}
    return {"when": reminder.schedule, "text": reminder.text} | receiver


async def _put_back(ctx: Context, result: Json) -> None:
    was = result["was"]
    schedule = Schedule.model_validate(was["when"]) if "when" in was else None
    await ctx.reminders.change(
        result["id"], text=was.get("text"), schedule=schedule, state=was["state"]
    )


async def _change_back(ctx: Context, result: Json) -> None:
    await open_reminder(ctx, result["id"])  # or one that was cancelled since would come back
    await _put_back(ctx, result)


@tool(
    category="reminders",
    effect=Effect.OWN,
    private=True,
    repeatable=True,
    title=Text("Change reminder", "알림 변경"),
    resolve=_check_change,
    reaches_others=lambda ctx, change: bool(change["approved"]),
    before=_current_fields,
    remarks=next_firing,
    undo=_change_back,
    examples=examples.UPDATE,
)
async def update_reminder(
    ctx: Context,
    id: _Id,  # noqa: A002
    when: Annotated[When | None, "ISO time or phrase"] = None,
    text: LongText | None = None,
    paused: Annotated[bool | None, Text("Paused", "일시 중지")] = None,
    approved: Annotated[bool, PINNED] = False,
) -> Json:
    """Change, pause or resume a reminder or task. Give only what changes."""
    old = await open_reminder(ctx, id)
    state = None if paused is None else "paused" if paused else "waiting"
    new = await ctx.reminders.change(id, text=text, schedule=when, state=state)
    if new is None:
        raise BadInput(_NO_SUCH.format(id=id))
    was: Json = {"state": old.state} | ({"text": old.text} if text else {})
    was |= {"when": old.schedule.model_dump(mode="json")} if when else {}
    note = _PAUSED if new.state == "paused" else _NEXT.format(time=spell(new.due))
    return described(ctx, new) | {"note": ctx.say(note), "was": was}


async def _check_open(ctx: Context, given: Json) -> Json:
    return given | {"state": (await open_reminder(ctx, given["id"])).state}


@tool(
    category="reminders",
    effect=Effect.OWN,
    private=True,
    repeatable=True,
    title=Text("Cancel reminder", "알림 취소"),
    resolve=_check_open,
    before=_current_fields,
    undo=_put_back,
    examples=examples.CANCEL,
)
async def cancel_reminder(
    ctx: Context,
    id: _Id,  # noqa: A002
    state: Annotated[str, PINNED] = "waiting",
) -> Json:
    """Cancel a reminder or task of the asker's, or one set for them."""
    reminder = await ctx.reminders.change(id, state="cancelled")
    if reminder is None:
        raise BadInput(_NO_SUCH.format(id=id))
    note = _CANCELLED.format(text=reminder.text, time=spell(reminder.due))
    return described(ctx, reminder) | {"note": ctx.say(note), "was": {"state": state}}
