"""Acting in the calendar of someone who has made the asker their delegate."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import wraps
from typing import Annotated, TypeVar

from integrations.calendar.events import Event, in_zone
from integrations.failures import BadInput
from integrations.json_data import Json
from integrations.wording import Text
from tools import Context
from tools.arguments import Line
from tools.naming import pinned, teammate
from tools.registry import Only
from tools.when.spelling import spell

Result = TypeVar("Result")
Owner = Annotated[
    Line | None,
    Text("Calendar of", "캘린더 주인"),
    "Whose calendar, for their delegate",
    Only("chat"),
]

PRIVATE = Text(
    "That event is private, so only its owner can see or change it.",
    "비공개 일정이어서 본인만 보거나 바꿀 수 있습니다.",
)
ADDED = Text("added an event", "일정을 추가했습니다")
CHANGED = Text("changed an event", "일정을 바꿨습니다")
CANCELLED = Text("cancelled an event", "일정을 취소했습니다")
UNDONE = Text("took back a change", "처리했던 일을 되돌렸습니다")
_NOT_DELEGATED = Text(
    "{name} hasn't let you manage their calendar, or has withdrawn that. They can allow it with "
    "/nod delegate. I can still find times when they are free.",
    "{name} 님이 캘린더 관리를 맡기지 않았거나 해제했습니다. /nod delegate로 맡길 수 있고, "
    "비어 있는 시간은 찾아 드릴 수 있습니다.",
)
_BUSY = Text("Busy", "다른 일정 있음")
_ACTING = Text("Acting for {owner}", "{owner} 님의 대리인")
_TOLD = Text(
    "{owner}, {delegate} {what} for you: {title}, {when}",
    "{owner} 님, {delegate} 님이 대신 {what}: {title}, {when}",
)


def for_owner(
    step: Callable[[Context, Json], Awaitable[Result]],
) -> Callable[[Context, Json], Awaitable[Result]]:
    """Run a tool's step in the calendar that `owner` names. Each step checks the access anew."""

    @wraps(step)
    async def delegated(ctx: Context, call: Json) -> Result:
        ctx = await acting_for(ctx, call.get("owner"))
        return await step(ctx, call | {"owner": ctx.owner and pinned(ctx.owner)})

    return delegated


async def acting_for(ctx: Context, name: str | None) -> Context:
    owner = await teammate(ctx, name, "owner") if name else ctx.asker
    if owner.id == ctx.asker.id:
        return ctx
    if not await ctx.accounts.is_delegate(ctx.asker, owner):
        raise BadInput(_NOT_DELEGATED.format(name=owner.name))
    return replace(ctx, owner=owner)


async def names_an_owner(ctx: Context, given: Json) -> bool:
    return bool(given.get("owner"))


def as_seen(ctx: Context, event: Event) -> Event:
    """The event as the asker may see it. A delegate sees only the times of a private one."""
    return event.times_only(ctx.say(_BUSY)) if ctx.owner and event.private else event


def acting_remark(ctx: Context) -> dict[Text, str]:
    return {_ACTING.format(owner=ctx.owner.name): ctx.asker.name} if ctx.owner else {}


async def tell_owner(ctx: Context, what: Text, event: Event, step: str = "") -> None:
    if owner := ctx.owner:
        when = spell(in_zone(event.start, owner.zone))
        names = {"delegate": ctx.asker.name, "owner": owner.name}
        told = _TOLD.format(what=what, title=event.title[:200], when=when, **names)
        await ctx.workspace.tell(ctx.key + step, owner, told[owner.language])
