"""Copying what is still to come from the built-in calendar into a linked one."""

from datetime import datetime
from typing import Annotated
from zoneinfo import ZoneInfo

from integrations.calendar.events import Event
from integrations.failures import BadInput, Failure, Unconfirmed
from integrations.json_data import Json
from integrations.wording import Text
from tools import Context, Effect, tool
from tools.calendar.existing import version_of
from tools.calendar.invitations import operation_of
from tools.context import Accounts, Person
from tools.registry import PINNED
from tools.when.spelling import spell

MAX_COPIED = 25
"""On one card, so that it can be read, and done within a tool's time."""

COPY = Text("Copy events", "일정 복사")
_OFFER = Text(
    "Events still to come in your built-in calendar: {count}. Copy them to the one you linked?",
    "내장 캘린더에 예정된 일정이 {count}건 있습니다. 연결한 캘린더로 복사할까요?",
)
_NOT_LINKED = Text(
    "There is no calendar to copy to. Link one with /nod connect.",
    "복사할 캘린더가 없습니다. /nod connect로 연결해 주세요.",
)
_NOTHING = Text(
    "Nothing in the built-in calendar is left to copy.", "내장 캘린더에 복사할 일정이 없습니다."
)
_EVENTS = Text("From the built-in calendar", "내장 캘린더의 일정")
_REPEATS = Text("{event}, repeats", "{event}, 반복")
_GUESTS = Text("Guests", "참석자")
_NOT_AGAIN = Text("Nobody is invited again.", "초대는 다시 보내지 않습니다.")
_GUEST_LIST = Text(
    "Invited through Nodbot: {guests}. Change or cancel it through Nodbot, so that they are told.",
    "Nodbot으로 초대한 사람: {guests}. 참석자에게 알리려면 Nodbot에서 변경하거나 취소해 주세요.",
)
_HOST = Text("Organiser: {organizer}", "주최자: {organizer}")
_COPIED = Text("Copied {count} of {total}.", "{total}건 중 {count}건을 복사했습니다.")
_LEFT = Text("“{title}” was not copied: {reason}", "“{title}” 일정은 복사하지 못했습니다: {reason}")
_CHANGED = Text("It has changed since the card.", "카드를 보여 드린 뒤 바뀌었습니다.")


async def copy_offer(accounts: Accounts, person: Person, now: datetime) -> Text | None:
    """The question to put to someone with a linked calendar, if there is anything to copy."""
    coming = await accounts.former_calendar(person).to_copy(now, MAX_COPIED + 1)
    count = f"{MAX_COPIED}+" if len(coming) > MAX_COPIED else len(coming)
    return _OFFER.format(count=count) if coming else None


async def _require_linked(ctx: Context) -> None:
    if not (await ctx.accounts.calendar(ctx.asker)).linked:
        raise BadInput(_NOT_LINKED)


async def _pin(ctx: Context, call: Json) -> Json:
    await _require_linked(ctx)
    coming = await ctx.accounts.former_calendar(ctx.asker).to_copy(ctx.now, MAX_COPIED)
    if not coming:
        raise BadInput(_NOTHING)
    return {"versions": {each.id: version_of(each) for each in coming}}


async def _remarks(ctx: Context, call: Json) -> dict[Text, str]:
    former = ctx.accounts.former_calendar(ctx.asker)
    events = [event for each in call["versions"] if (event := await former.get(each))]
    guests = {_GUESTS: ctx.say(_NOT_AGAIN)} if any(each.attendees for each in events) else {}
    return {_EVENTS: "\n".join(_line(ctx, each) for each in events)} | guests


def _line(ctx: Context, event: Event) -> str:
    line = f"{' '.join(event.title.split())}, {ctx.say(spell(event.start))}"
    return ctx.say(_REPEATS.format(event=line)) if event.rrule else line


def _note_for(ctx: Context, event: Event) -> str:
    if event.organizer:
        return ctx.say(_HOST.format(organizer=event.organizer))
    return ctx.say(_GUEST_LIST.format(guests=", ".join(event.attendees))) if event.attendees else ""


async def _copy(ctx: Context, call: Json) -> Json:
    await _require_linked(ctx)
    former, op = ctx.accounts.former_calendar(ctx.asker), await operation_of(ctx)
    versions, copied = call["versions"], 0
    failures: list[Text] = []
    for event_id, version in versions.items():
        if (event := await former.get(event_id)) is None:
            continue
        zone = event.zone if event.rrule and isinstance(event.zone, ZoneInfo) else None
        try:
            if version_of(event) != version:
                raise Failure(_CHANGED)
            target = await ctx.accounts.calendar(ctx.asker, zone)
            await former.copy(event, target, _note_for(ctx, event), op)
            copied += 1
        except Unconfirmed:
            raise
        except Failure as failure:
            failures.append(_LEFT.format(title=event.title[:100], reason=failure.text))
    if failures and not copied:
        raise Failure(failures[0])
    if question := await copy_offer(ctx.accounts, ctx.asker, ctx.now):
        await ctx.chat.show_choices(ctx.say(question), "copy_events", {ctx.say(COPY): {}})
    notes = [_COPIED.format(count=copied, total=len(versions)), *failures]
    return {"copied": copied, "note": " ".join(map(ctx.say, notes))}


@tool(
    category="calendar",
    needs="linked_calendar",
    effect=Effect.WRITE,
    private=True,
    repeatable=True,
    title=COPY,
    resolve=_pin,
    remarks=_remarks,
    confirm=_copy,
)
async def copy_events(
    ctx: Context, versions: Annotated[dict[str, str] | None, PINNED] = None
) -> Json:
    """Copy the asker's coming events from the built-in calendar to their linked one."""
    return await _copy(ctx, {"versions": versions or {}})
