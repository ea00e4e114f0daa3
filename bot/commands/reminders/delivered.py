"""The buttons under a reminder that has come: Done, Snooze and Stop."""

from datetime import UTC, datetime, time, timedelta

from sqlalchemy import select, update

from bot.chat.events import Click
from bot.chat.places import Place
from bot.chat.views import Form, Input, Notice, View
from bot.commands.buttons import button
from bot.commands.registry import Request
from bot.commands.reminders.setting import WHEN, typed_time
from bot.queues.keys import Topic
from bot.schedule.firing import SNOOZE, Firing
from bot.schedule.reminder_store import OPEN
from integrations.failures import BadInput, Failure
from integrations.store.database import Record, Transaction
from integrations.store.tables import reminders
from integrations.wording import Text
from tools.context import Choose, ZoneNeeded
from tools.when.schedule import Schedule
from tools.when.spelling import spell

_MORNING = time(9)
_NOT_YOURS = Text("That reminder is someone else's.", "다른 분의 알림입니다.")
_HANDLED = Text("That reminder was already answered.", "이미 처리한 알림입니다.")
_DONE = Text("✅ Done ({name})", "✅ 완료 ({name})")
_SNOOZED = Text("💤 Snoozed until {time}", "💤 {time}에 다시 알려 드립니다")
_STOPPED = Text("🔕 Stopped by {name}", "🔕 {name} 님이 중지했습니다")
_TELL_OWNER = Text(
    "{name} stopped your reminder: {text}", "{name} 님이 알림을 중지했습니다: {text}"
)
_JUST_ONCE = Text("Snooze takes one time, not a repeat.", "다시 알림은 반복할 수 없습니다.")


def _for_a_channel(row: Record) -> bool:
    return "#" in (row.receiver or "")


async def _pressed(request: Request, click: Click) -> tuple[Record, Firing]:
    """The clicked reminder, if it is the clicker's or a channel's."""
    firing = Firing.read(click.target)
    this = select(reminders).where(reminders.c.id == firing.reminder_id)
    for row in await request.services.store.rows(this):
        if click.sender in (row.owner, row.receiver) or _for_a_channel(row):
            return row, firing
    raise Failure(_NOT_YOURS)


async def _close(request: Request, tx: Transaction, firing: Firing, outcome: Text) -> bool:
    """Put the outcome in the place of its buttons. False if they are already gone."""
    return await request.services.outbox.conclude(tx, firing.key, request.say(outcome))


@button("done")
async def done(request: Request, click: Click) -> list[View]:
    _, firing = await _pressed(request, click)
    async with request.services.store.write() as tx:
        if not await _close(request, tx, firing, _DONE.format(name=request.person.name)):
            raise Failure(_HANDLED)
        this = update(reminders).where(reminders.c.id == firing.reminder_id)
        await tx.execute(this.values(done_at=request.now))
    return []


async def _snooze(request: Request, click: Click, until: Schedule) -> list[View]:
    """Set a reminder again for the clicker alone. A repeat goes on as it was."""
    row, firing = await _pressed(request, click)
    was_for_them = click.sender == (row.receiver or row.owner)
    place = Place.model_validate(row.place) if was_for_them else Place.direct(click.sender)
    reminder_store = request.services.toolbox.reminders(request.person, place, request.now)
    async with reminder_store.store.write() as tx:
        key = f"snooze/{firing}/{click.sender}"
        again = await reminder_store.add_in(tx, key, row.text, until, link=row.link)
        outcome = _SNOOZED.format(time=spell(again.due))
        if _for_a_channel(row):
            return [Notice(text=request.say(outcome))]
        if not await _close(request, tx, firing, outcome):
            raise Failure(_HANDLED)
    return []


@button("snooze")
async def snooze(request: Request, click: Click) -> list[View]:
    delay, now = click.target.rpartition(".")[2], request.now.replace(microsecond=0)
    if delay.isdecimal():
        start = now.astimezone(UTC) + timedelta(minutes=int(delay))
    elif request.person.zone_known:
        start = datetime.combine(now.date() + timedelta(days=1), _MORNING, now.tzinfo)
    else:
        raise ZoneNeeded
    until = Schedule(zone=request.person.zone.key, start=start, zone_named=delay.isdecimal())
    return await _snooze(request, click, until)


async def _later_form(request: Request, click: Click) -> Form:
    await _pressed(request, click)
    title = request.say(SNOOZE)
    return Form(title=title, submit=title, inputs=[Input(name="when", label=request.say(WHEN))])


async def _one_time(request: Request, click: Click) -> Schedule:
    try:
        until = await typed_time(request, click)
    except Choose as question:  # the form is still open, so it is asked there
        raise BadInput(question.text) from question
    if until.repeats:
        raise BadInput(_JUST_ONCE)
    return until


@button("later", form=_later_form, check=_one_time)
async def later(request: Request, click: Click) -> list[View]:
    return await _snooze(request, click, await _one_time(request, click))


@button("mute")
async def mute(request: Request, click: Click) -> list[View]:
    row, firing = await _pressed(request, click)
    services, name = request.services, request.person.name
    stopped = _STOPPED.format(name=name)
    owner = await request.services.people.get(row.platform, row.owner)
    this = update(reminders).where(reminders.c.id == row.id, reminders.c.state.in_(OPEN))
    async with services.store.write() as tx:
        if await tx.execute(this.values(state="cancelled")) and owner.id != click.sender:
            told = Notice(text=_TELL_OWNER.format(name=name, text=row.text)[owner.language])
            services.outbox.put(
                tx, Topic.REMINDER_STOPPED.key(click.key), owner.id, Place.direct(owner.id), told
            )
        shown_in_place = await _close(request, tx, firing, stopped)
    return [] if shown_in_place else [Notice(text=request.say(stopped))]
