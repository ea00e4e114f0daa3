"""Answering an invitation."""

from typing import Annotated

from integrations.calendar.events import Answer
from integrations.failures import BadInput, Failure
from integrations.json_data import Json
from integrations.wording import Text
from tools import Context, Effect, tool
from tools.calendar.clashes import clashes
from tools.calendar.common import opened_for
from tools.calendar.existing import (
    GONE,
    ORGANIZER,
    Id,
    Series,
    Version,
    as_it_is,
    check_unchanged,
    meant,
    stored,
)
from tools.calendar.invitations import notify, operation_of
from tools.examples import calendar as examples

_NOT_INVITED = Text(
    "That event is not an invitation to you, so there is nothing to answer.",
    "초대받은 일정이 아니어서 응답할 것이 없습니다.",
)


async def _pin_invitation(ctx: Context, call: Json) -> Json:
    _, event, call = await meant(ctx, call)
    if event.answer is None:
        raise BadInput(_NOT_INVITED)
    return call


async def _before_accepting(ctx: Context, call: Json) -> dict[Text, str]:
    book, event = await opened_for(ctx, call["id"]), await stored(ctx, call)
    taken = {} if call["answer"] == "declined" else await clashes(ctx, book, event)
    return {ORGANIZER: event.organizer} | taken


async def _answer(ctx: Context, call: Json) -> Json:
    book, act = await opened_for(ctx, call["id"]), await operation_of(ctx)
    event, answer, concerned = await book.get(call["id"]), call["answer"], []
    if event is None:
        if answer != "declined":  # Outlook removes what is declined
            raise Failure(GONE)
        return {"id": call["id"], "note": ctx.say(GONE)}
    if event.answer != answer:
        check_unchanged(event, call)
        await book.calendar.answer(event, answer, act)
        concerned = [event.organizer]
    return {"id": call["id"], "answer": answer} | await notify(ctx, book.calendar, act, concerned)


@tool(
    category="calendar",
    effect=Effect.WRITE,
    private=True,
    repeatable=True,
    title=Text("Answer invitation", "초대에 응답"),
    resolve=_pin_invitation,
    before=as_it_is,
    remarks=_before_accepting,
    confirm=_answer,
    examples=examples.ANSWER,
)
async def answer_invitation(
    ctx: Context,
    id: Id,  # noqa: A002
    answer: Annotated[Answer, Text("Answer", "응답")],
    series: Series = None,
    version: Version = "",
) -> Json:
    """Accept or decline a meeting that the asker is invited to."""
    return await _answer(ctx, {"id": id, "answer": answer, "version": version})
