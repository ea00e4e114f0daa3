"""A person's reminders, five to a page, each with its buttons."""

from contextlib import suppress
from zoneinfo import ZoneInfo

from bot.chat.events import Click
from bot.chat.places import Place
from bot.chat.views import Button, Form, Input, Notice, View
from bot.commands.buttons import button
from bot.commands.paging import item_of, page_number, page_of
from bot.commands.registry import Request, command
from bot.commands.reminders.setting import TEXT, WHEN, typed_time
from bot.queues.keys import Topic
from bot.schedule.reminder_store import left_behind
from bot.schedule.tasks import RESUME
from integrations.json_data import Json
from integrations.wording import Text
from tools.context import Choose, Reminder
from tools.reminders.managing import NO_REMINDERS, open_reminder, reminder_line
from tools.reminders.timing import typeable

_LABELS = {
    "change": Text("Edit #{id}", "#{id} 수정"),
    "pause": Text("Pause #{id}", "#{id} 일시 중지"),
    "resume": RESUME,
    "cancel": Text("Cancel #{id}", "#{id} 취소"),
}
_EDIT = Text("Edit reminder", "알림 수정")
_SAVE = Text("Save", "저장")
_LEFT_BEHIND = Text(
    "Your time zone is now {zone}, and {count} of your reminders keep another zone's clock. "
    "Move them, so that 09:00 there becomes 09:00 here? Otherwise they stay as they are.",
    "시간대가 {zone}(으)로 바뀌었지만 알림 {count}개는 이전 시간대를 따릅니다. 같은 시각에 "
    "울리도록 새 시간대로 옮길까요? 옮기지 않으면 그대로 둡니다.",
)
_MOVE = Text("Move them", "옮기기")
_MOVED = Text(
    "Moved {count} to {zone}. Any whose time has already passed there stayed as they were.",
    "{count}개를 {zone}(으)로 옮겼습니다. 그곳에서 이미 지난 시각의 알림은 그대로 두었습니다.",
)


@command("reminders", Text("List, edit, pause or cancel your reminders", "알림 보기와 관리"))
async def list_reminders(request: Request) -> list[View]:
    return [await _page(request, 0)]


async def _page(request: Request, number: int) -> Notice:
    found = await request.read("list_reminders")
    items = [
        (
            each["id"],
            reminder_line(each, request.person.language),
            {verb: _LABELS[verb] for verb in _verbs(each) if each in found["reminders"]},
        )
        for each in (*found["reminders"], *found.get("delivered", ()))
    ]
    return (
        page_of(request, items, number, "page") if items else Notice(text=request.say(NO_REMINDERS))
    )


def _verbs(reminder: Json) -> list[str]:
    if "set_by" in reminder:
        return ["cancel"]
    return ["change", "resume" if "paused" in reminder else "pause", "cancel"]


async def _redrawn(request: Request, click: Click) -> list[View]:
    await request.redraw(click, await _page(request, page_number(click)))
    return []


@button("page")
async def turn_page(request: Request, click: Click) -> list[View]:
    return await request.redraw_or_answer(click, await _page(request, page_number(click)))


@button("pause")
async def pause(request: Request, click: Click) -> list[View]:
    await request.call("update_reminder", id=item_of(click), paused=True)
    return await _redrawn(request, click)


@button("resume")
async def resume(request: Request, click: Click) -> list[View]:
    await request.call("update_reminder", id=item_of(click), paused=False)
    return await _redrawn(request, click)


@button("cancel")
async def cancel(request: Request, click: Click) -> list[View]:
    await request.call("cancel_reminder", id=item_of(click))
    return await _redrawn(request, click)


async def _reminder(request: Request, click: Click) -> Reminder:
    return await open_reminder(await request.context(), item_of(click))


async def _edit_form(request: Request, click: Click) -> Form:
    reminder = await _reminder(request, click)
    inputs = [
        Input(
            name="when", label=request.say(WHEN), value=typeable(reminder.schedule, request.person)
        ),
        Input(name="text", label=request.say(TEXT), value=reminder.text, long=reminder.task),
    ]
    return Form(title=request.say(_EDIT), submit=request.say(_SAVE), inputs=inputs)


async def _new_time(request: Request, click: Click) -> str | None:
    """The time typed into the form, or None if it wasn't touched."""
    typed = (click.values or {}).get("when", "").strip()
    if typed == typeable((await _reminder(request, click)).schedule, request.person):
        return None
    with suppress(Choose):
        await typed_time(request, click)
    return typed


@button("change", form=_edit_form, check=_new_time)
async def change(request: Request, click: Click) -> list[View]:
    when, text = await _new_time(request, click), (click.values or {}).get("text")
    await request.call("update_reminder", id=item_of(click), when=when, text=text)
    on_a_page = "." in click.target  # and not on a receipt, which the new one follows
    return await _redrawn(request, click) if on_a_page else []


async def offer_to_move(request: Request) -> None:
    """Offer to move their reminders, once after each change of zone."""
    person, reminder_store, outbox = request.person, request.reminders, request.services.outbox
    if not (person.zone_known and await left_behind(reminder_store.store, person.id, person.zone)):
        return
    async with reminder_store.store.write() as tx:
        if count := await reminder_store.mark_asked(tx):
            move = Button(label=request.say(_MOVE), verb="move", target=person.zone.key)
            text = request.say(_LEFT_BEHIND.format(zone=person.zone, count=count))
            notice, place = Notice(text=text, buttons=[move]), Place.direct(person.id)
            outbox.put(tx, Topic.ZONE_CHANGED.key(request.event.key), person.id, place, notice)


@button("move")
async def move(request: Request, click: Click) -> list[View]:
    """Move their reminders to their present zone, which may be newer than the offer's."""
    zone = request.person.zone if request.person.zone_known else ZoneInfo(click.target)
    count = await request.reminders.move_to(zone)
    moved = Notice(text=request.say(_MOVED.format(count=count, zone=zone)))
    return [moved, await _page(request, 0)]
