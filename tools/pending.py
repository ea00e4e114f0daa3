"""Listing and cancelling what waits: cards, follow-ups and watches."""

from typing import Annotated

from integrations.failures import BadInput
from integrations.json_data import Json
from integrations.wording import Language, Text, shortened
from tools import Context, Effect, tool
from tools.arguments import Line
from tools.examples.markup import ItemOf

_NOTHING = Text("Nothing is waiting.", "대기 중인 작업이 없습니다.")
_NEEDS_APPROVAL = Text("It waits for approval.", "승인을 기다립니다.")
_GONE = Text(
    "That no longer waits. List what does to see its id.",
    "이미 대기 중이 아닙니다. 대기 목록에서 ID를 확인해 주세요.",
)
_WHAT = Text("What", "작업")
_CANCELLED = Text("It is cancelled.", "취소했습니다.")


def _show(language: Language, _: Json, found: Json) -> str:
    lines = (f"• {each['title']}: {each['waits_for']}" for each in found["pending"])
    return "\n".join(lines) or _NOTHING[language]


@tool(category="reminders", effect=Effect.READ, private=True, show=_show)
async def list_pending(ctx: Context) -> Json:
    """List waiting cards, scheduled sends, chases, offers and watches. `replaces` changes one."""
    pending = [
        {
            "id": each.id,
            "title": each.title,
            "waits_for": each.waits_for or ctx.say(_NEEDS_APPROVAL),
            "details": shortened(each.details, 300),
        }
        for each in await ctx.follow_ups.pending()
    ]
    return {"pending": pending}


async def _remarks(ctx: Context, call: Json) -> dict[Text, str]:
    for each in await ctx.follow_ups.pending():
        if each.id == call["id"]:
            return {_WHAT: f"{each.title}\n{shortened(each.details, 300)}"}
    raise BadInput(_GONE)


@tool(
    category="reminders",
    effect=Effect.OWN,
    private=True,
    repeatable=True,
    title=Text("Cancel follow-up", "대기 작업 취소"),
    remarks=_remarks,
)
async def cancel_pending(ctx: Context, id: Annotated[Line, ItemOf("list_pending")]) -> Json:  # noqa: A002
    """Cancel something from list_pending."""
    if not await ctx.follow_ups.cancel(id):
        raise BadInput(_GONE)
    return {"id": id, "note": ctx.say(_CANCELLED)}
