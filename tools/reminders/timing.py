"""When a reminder fires, as an argument and as a result."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Annotated, Any

from pydantic import PlainValidator, ValidationInfo

from integrations.failures import BadInput
from integrations.json_data import Json
from integrations.wording import Language, Text
from tools.context import Choose, Context, Person, Reminder, ZoneNeeded
from tools.examples.markup import TIME
from tools.when.phrases import Ambiguous, read_schedule
from tools.when.schedule import Reading, Schedule
from tools.when.spelling import spell

_TICK = timedelta(seconds=1)
_PAST = Text(
    "{time} has already passed. When should I remind you?",
    "{time}은(는) 이미 지났습니다. 언제 알려 드릴까요?",
)
_IN_A_TASK = Text(
    "A scheduled task can't schedule anything more.", "예약 작업 안에서는 새로 예약할 수 없습니다."
)
_NEXT = Text("Next", "다음 알림")


def read_for(person: Person, now: datetime, read: Callable[[datetime], Reading]) -> Reading:
    """Read a time as of `now`. Raise `Choose` for several readings, or `ZoneNeeded`."""
    try:
        reading = read(now)
    except BadInput as error:
        if not person.zone_known:
            raise ZoneNeeded from error
        if isinstance(error, Ambiguous):
            raise Choose(error.text, _choices(error.readings, person.language)) from error
        raise
    # Only a delay moves with the clock. It means the same in every zone, as a named zone does.
    with suppress(BadInput):
        if read(now + _TICK).schedule.start - reading.schedule.start == _TICK:
            fixed = reading.schedule.model_copy(update={"zone_named": True})
            reading = Reading(fixed, reading.text)
    if not (person.zone_known or reading.schedule.zone_named):
        raise ZoneNeeded
    return reading


def schedule_for(person: Person, now: datetime, phrase: str) -> Schedule:
    """As `read_for`, for a phrase that is all time."""
    return read_for(
        person, now, lambda at: Reading(read_schedule(phrase, at, person.language), "")
    ).schedule


def _choices(readings: list[Reading], language: Language) -> dict[str, Json]:
    """The question numbers the readings and spells them in full."""
    choices = {}
    for number, reading in enumerate(readings, start=1):
        first = next(reading.schedule.firings(reading.schedule.start - _TICK))
        label = f"{number}. {spell(first.date())[language]} {first:%H:%M}"
        text = {"text": reading.text} if reading.text else {}
        choices[label] = {"when": reading.schedule, **text}
    return choices


def _as_schedule(value: Any, info: ValidationInfo) -> Schedule:
    ctx = info.context
    assert isinstance(ctx, Context)
    if isinstance(value, dict):  # as it is stored
        return Schedule.model_validate(value)
    return schedule_for(ctx.asker, ctx.now, str(value))


When = Annotated[Schedule, PlainValidator(_as_schedule, json_schema_input_type=str), TIME]


def check_to_come(ctx: Context, when: Schedule) -> None:
    if ctx.in_task:
        raise BadInput(_IN_A_TASK)
    if when.after(ctx.now) is None:
        raise BadInput(
            _PAST.format(time=spell((when.end or when.start).astimezone(ctx.now.tzinfo)))
        )


async def next_firing(ctx: Context, arguments: Json) -> dict[Text, str]:
    """For a card, where its own time doesn't say it on the asker's clock."""
    when = arguments.get("when")
    if when is None or not (when.repeats or when.zone != ctx.asker.zone.key):
        return {}
    return {_NEXT: ctx.say(spell(when.after(ctx.now).astimezone(ctx.asker.zone)))}


def described(ctx: Context, reminder: Reminder) -> Json:
    details = {
        "repeats": reminder.schedule.repeats and ctx.say(reminder.schedule.describe()),
        "to": reminder.to,
        "set_by": reminder.set_by,
        "task": reminder.task,
        "paused": reminder.state == "paused",
        "done": reminder.to
        and reminder.done_at
        and ctx.say(spell(reminder.done_at.replace(second=0))),
        "not_done": reminder.to and reminder.state == "fired" and not reminder.done_at,
    }
    return {
        "id": reminder.id,
        "text": reminder.text,
        "when": reminder.due.isoformat(),
        "spelled": ctx.say(spell(reminder.due)),
    } | {name: value for name, value in details.items() if value}


def typeable(when: Schedule, person: Person) -> str:
    """A schedule as a phrase that can be changed and read again."""
    if when.repeats:
        return when.describe()[person.language]
    return f"{when.start.astimezone(person.zone):%Y-%m-%d %H:%M}"
