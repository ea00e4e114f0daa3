"""Going away: blocks the days, sets the automatic reply, and offers to decline what clashes."""

from typing import Annotated

from integrations.calendar.events import Event, instant
from integrations.failures import BadInput, Failure
from integrations.json_data import Json
from integrations.wording import Text
from tools import Context, Effect, tool
from tools.arguments import LongText, Moment
from tools.calendar.agenda import read_agenda
from tools.calendar.auto_reply import AUTO_REPLY
from tools.calendar.clashes import UNCHECKED, event_line
from tools.calendar.common import open_named
from tools.calendar.creating import remove_created
from tools.calendar.ends import End, end_for, read_end
from tools.calendar.invitations import operation_of
from tools.examples import calendar as examples
from tools.registry import EXCLUSIVE, FOR_UNDO, PINNED
from tools.when.spelling import spell

_MAX_DECLINED = 20
_MAX_READ = 500
_MAX_NAMED = 5
_TITLE = Text("Out of office", "부재중")
_USUAL = Text("I am out of the office, and back on {back}.", "부재중이며 {back}에 돌아옵니다.")
_OVER = Text("That time is already over.", "이미 지난 기간입니다.")
_TO_ANYONE = Text("Goes to anyone who writes then.", "그 기간에 메일을 보낸 모든 사람에게 갑니다.")
_NO_REPLY = Text(
    "I can set one only in Gmail or Outlook, linked with all permissions. "
    "Link again with /nod connect, or use your mail app.",
    "모든 권한으로 연결한 Gmail과 Outlook에서만 설정할 수 있습니다. "
    "/nod connect로 다시 연결하거나 메일 앱을 이용해 주세요.",
)
_LEFT = Text("⚠️ Still in your calendar then", "⚠️ 그 기간에 남는 일정")
_BLOCKED = Text("The time is blocked. {reply}", "일정을 막아 두었습니다. {reply}")
_REPLY_SET = Text("The automatic reply is set.", "자동 회신을 설정했습니다.")
_REPLY_NOT_SET = Text(
    "The automatic reply isn't set: {why}", "자동 회신은 설정하지 못했습니다: {why}"
)


async def _complete(ctx: Context, given: Json) -> Json:
    """Settle the end and message, and pin the earlier reply: a second run would find our own."""
    start = given["start"]
    end = end_for(start, read_end(ctx, start, given["end"]))
    if instant(end, ctx.asker.zone) <= ctx.now:
        raise BadInput(_OVER)
    if (reply := await ctx.accounts.auto_reply(ctx.asker)) is None:
        return given | {"end": end}
    message = given["message"] or ctx.say(_USUAL.format(back=spell(end)))
    return given | {"end": end, "message": message, "earlier": await reply.current()}


async def _clashing(ctx: Context, given: Json) -> tuple[list[Event], list[Event], list[Text]]:
    """The invitations to decline, the meetings that would be left, and what couldn't be read."""
    zone = ctx.asker.zone
    start, end = (instant(given[edge], zone).astimezone(zone) for edge in ("start", "end"))
    agenda = await read_agenda(ctx.accounts, ctx.asker, max(start, ctx.now), end, "", _MAX_READ)
    meetings = [each for each in agenda.events if each.busy and each.attendees]
    invited = [each for each in meetings if each.answer][:_MAX_DECLINED]
    return invited, [each for each in meetings if each not in invited], agenda.warnings()


async def _declines(ctx: Context, given: Json) -> list[tuple[str, Json]]:
    invited, *_ = await _clashing(ctx, given)
    return [("answer_invitation", {"id": each.id, "answer": "declined"}) for each in invited]


async def _remarks(ctx: Context, given: Json) -> dict[Text, str]:
    _, left, warnings = await _clashing(ctx, given)
    lines = [event_line(ctx, each) for each in left[:_MAX_NAMED]]
    more = f" +{len(left) - _MAX_NAMED}" if len(left) > _MAX_NAMED else ""
    remarks = {
        AUTO_REPLY: ctx.say(_TO_ANYONE if "earlier" in given else _NO_REPLY),
        _LEFT: "; ".join(lines) + more,
        UNCHECKED: " ".join(map(ctx.say, warnings)),
    }
    return {label: text for label, text in remarks.items() if text}


async def _set_away(ctx: Context, given: Json) -> Json:
    opened, start, end = await open_named(ctx, "own"), given["start"], given["end"]
    away = Event("", ctx.say(_TITLE), start, end, kind="out_of_office")
    made = opened.describe(await opened.calendar.create(away, await operation_of(ctx)))
    reply, earlier = await ctx.accounts.auto_reply(ctx.asker), given["earlier"]
    said = _REPLY_NOT_SET.format(why=_NO_REPLY)
    if reply and earlier is not None:
        try:
            await reply.put(reply.setting_for(*away.span(ctx.asker.zone), given["message"]))
            said = _REPLY_SET
        except Failure as failure:  # the days are blocked, so this mustn't read as nothing done
            said = _REPLY_NOT_SET.format(why=failure.text)
    replies = said is _REPLY_SET
    note = ctx.say(_BLOCKED.format(reply=said))
    undo = {"earlier": earlier if replies else None}
    return made | {"auto_reply": replies, "note": note, FOR_UNDO: undo}


async def _undo(ctx: Context, result: Json) -> None:
    reply, earlier = await ctx.accounts.auto_reply(ctx.asker), result[FOR_UNDO]["earlier"]
    if reply and earlier is not None:
        await reply.put(earlier)
    await remove_created(ctx, result)


@tool(
    category="calendar",
    effect=Effect.WRITE,
    private=True,
    repeatable=True,
    title=_TITLE,
    resolve=_complete,
    remarks=_remarks,
    companions=_declines,
    confirm=_set_away,
    undo=_undo,
    examples=examples.AWAY,
)
async def set_out_of_office(
    ctx: Context,
    start: Moment,
    end: Annotated[End | None, "Exclusive: the first day back", EXCLUSIVE] = None,
    message: Annotated[LongText | None, Text("Message", "회신 내용"), "The automatic reply"] = None,
    earlier: Annotated[Json | None, PINNED] = None,
) -> Json:
    """Block days away, set the mail's automatic reply and decline invitations then. The reply \
follows if that event is moved or cancelled."""
    return await _set_away(
        ctx, {"start": start, "end": end, "message": message, "earlier": earlier}
    )
