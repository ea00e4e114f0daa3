"""What the tools that act on a stored event share.

Each first looks whether its work is done, so that it can be run again after a crash.
"""

from dataclasses import replace
from typing import Annotated

from integrations.calendar.events import Changed, Event
from integrations.calendar.rules import day_of
from integrations.failures import BadInput, Failure
from integrations.json_data import Json
from integrations.store.database import derive_id
from integrations.wording import Text
from tools import Context
from tools.arguments import Line, LongText
from tools.calendar.common import open_holding, original_of
from tools.calendar.delegation import PRIVATE, for_owner
from tools.examples.markup import ItemOf
from tools.registry import PINNED

_COMING = ItemOf("list_events", (("start", "today"), ("end", "in 90 days"), ("limit", 500)))
Id = Annotated[Line, "From list_events", _COMING]
Series = Annotated[bool | None, Text("Whole series", "반복 일정 전체"), "Every occurrence"]
Following = Annotated[
    bool | None, Text("This and all later", "이후 모든 회차"), "This and all later occurrences"
]
Note = Annotated[LongText | None, Text("Note", "메모"), "For those who are told"]
Version = Annotated[str, PINNED]

GONE = Text("That event is no longer in the calendar.", "그 일정은 이제 캘린더에 없습니다.")
ORGANIZER = Text("Organiser", "주최자")
_NO_SUCH = Text(
    "You have no event with that id. List your events to find it.",
    "해당 ID의 일정이 없습니다. 일정 목록에서 확인해 주세요.",
)
_ONLY_SOME = Text(
    "Your calendar holds only some occurrences of that series. Take them one at a time.",
    "캘린더에 그 반복 일정의 일부 회차만 있습니다. 한 회차씩 처리해 주세요.",
)


async def find_target(ctx: Context, call: Json) -> tuple[Event, Event, Json]:
    """The event that the id names, the one to act on, and the arguments that pin that one."""
    opened = await open_holding(ctx, call["id"])
    named = target = await opened.get(call["id"])
    if named is None:
        raise BadInput(_NO_SUCH)
    if ctx.owner and named.private:
        raise BadInput(PRIVATE)
    following = bool(call.get("following") and named.series)
    if (call["series"] or following) and named.series:
        target = await opened.calendar.get(named.series)
    if target is None:
        raise BadInput(_ONLY_SOME)
    day = day_of(named.planned or named.start, target.zone)
    if following and day > day_of(target.start, target.zone):
        pinned = {"id": opened.prefix + named.id, "series": None, "following": True}
        return named, target, call | pinned | {"version": version_of(target)}
    repeats = target.series or target.rrule or named.series
    whole = not target.series if repeats else None
    pinned = {"id": opened.prefix + target.id, "series": whole, "version": version_of(target)}
    return named, target, call | pinned | ({"following": None} if "following" in call else {})


def check_unchanged(ctx: Context, event: Event, call: Json) -> None:
    if version_of(event) != call["version"] or (ctx.owner and event.private):
        raise Changed


def version_of(event: Event) -> str:
    """A hash of what a card shows. The service's own version changes whenever a guest answers."""
    return derive_id(event.essentials())


async def stored_event(ctx: Context, call: Json) -> Event:
    if event := await (await open_holding(ctx, call["id"])).get(call["id"]):
        if ctx.owner and event.private:
            raise Failure(PRIVATE)
        return event
    raise Failure(GONE)


@for_owner
async def current_fields(ctx: Context, call: Json) -> Json:
    event = await with_guests(ctx, call)
    return {name: getattr(event, name) for name in ("title", "start", "end", "attendees")}


async def with_guests(ctx: Context, call: Json) -> Event:
    """The stored event. If it is a copy, with the guests of its original, who will be told."""
    event = await stored_event(ctx, call)
    _, original = await original_of(ctx, await open_holding(ctx, call["id"]), event)
    return replace(event, attendees=original.attendees + event.attendees) if original else event
