"""Answering an invitation."""

from dataclasses import replace
from typing import Annotated

from integrations.calendar.events import Answer
from integrations.failures import BadInput, Failure
from integrations.json_data import Json
from integrations.wording import Text
from tools import Context, Effect, tool
from tools.calendar.clashes import clashes
from tools.calendar.common import open_holding
from tools.calendar.delegation import Owner, acting_remark, for_owner, tell_owner
from tools.calendar.existing import (
    GONE,
    ORGANIZER,
    Id,
    Note,
    Series,
    Version,
    check_unchanged,
    current_fields,
    find_target,
    stored_event,
)
from tools.calendar.invitations import notify, operation_of
from tools.examples import calendar as examples
from tools.registry import FOR_UNDO

_ANSWERS = {
    "accepted": Text("accepted an invitation", "초대를 수락했습니다"),
    "tentative": Text("answered maybe to an invitation", "초대에 미정으로 답했습니다"),
    "declined": Text("declined an invitation", "초대를 거절했습니다"),
}
_NOT_INVITED = Text(
    "That event is not an invitation to you, so there is nothing to answer.",
    "초대받은 일정이 아니어서 응답할 것이 없습니다.",
)


@for_owner
async def _pin_invitation(ctx: Context, call: Json) -> Json:
    _, event, call = await find_target(ctx, call)
    if event.answer is None:
        raise BadInput(_NOT_INVITED)
    return call


@for_owner
async def _remarks(ctx: Context, call: Json) -> dict[Text, str]:
    opened, event = await open_holding(ctx, call["id"]), await stored_event(ctx, call)
    taken = {} if call["answer"] == "declined" else await clashes(ctx, opened, event)
    return acting_remark(ctx) | {ORGANIZER: event.organizer} | taken


@for_owner
async def _answer(ctx: Context, call: Json) -> Json:
    opened, op = await open_holding(ctx, call["id"]), await operation_of(ctx, note=call.get("note"))
    event, answer, concerned = await opened.get(call["id"]), call["answer"], []
    if event is None:
        if answer != "declined":  # Outlook removes what is declined
            raise Failure(GONE)
        return {"id": call["id"], "note": ctx.say(GONE), FOR_UNDO: None}
    undo = None
    if event.answer != answer:
        check_unchanged(ctx, event, call)
        await opened.calendar.answer(event, answer, op)
        await tell_owner(ctx, _ANSWERS[answer], event)
        concerned = [event.organizer]
        # An answer can't be unsaid, only changed back.
        if event.answer != "none" and await opened.get(call["id"]):
            undo = {name: call[name] for name in ("id", "version", "owner")}
            undo["answer"] = event.answer
    told = await notify(ctx, opened.calendar, op, concerned)
    return {"id": call["id"], "answer": answer} | told | {FOR_UNDO: undo}


async def _answer_as_before(ctx: Context, result: Json) -> None:
    await _answer(replace(ctx, key=f"{ctx.key}/undo"), result[FOR_UNDO])


@tool(
    category="calendar",
    effect=Effect.WRITE,
    private=True,
    repeatable=True,
    title=Text("Answer invitation", "초대에 응답"),
    resolve=_pin_invitation,
    before=current_fields,
    remarks=_remarks,
    confirm=_answer,
    undo=_answer_as_before,
    examples=examples.ANSWER,
)
async def answer_invitation(
    ctx: Context,
    id: Id,  # noqa: A002
    answer: Annotated[Answer, Text("Answer", "응답")],
    series: Series = None,
    note: Note = None,
    owner: Owner = None,
    version: Version = "",
) -> Json:
    """Accept or decline a meeting that the asker is invited to."""
    return await _answer(
        ctx, {"id": id, "answer": answer, "version": version, "note": note, "owner": owner}
    )
