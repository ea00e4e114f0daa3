"""Moving a mail to the trash, and back."""

from collections.abc import Mapping
from typing import Annotated

from integrations.failures import BadInput
from integrations.json_data import Json
from integrations.wording import Text
from tools import Context, Effect, tool
from tools.examples import mail as examples
from tools.mail.reading import MailId, fetch, for_card, origin
from tools.registry import PINNED

_SUBJECT = Text("Subject", "제목")
_FROM = Text("From", "보낸 사람")
_ALREADY = Text("That mail is already in the trash.", "이미 휴지통에 있는 메일입니다.")
_MOVED = Text("It is in the trash.", "휴지통으로 옮겼습니다.")


async def _identify(ctx: Context, mail: Json) -> Json:
    stored, parsed = await fetch(ctx, mail["id"])
    if stored.folder == "trash":
        raise BadInput(_ALREADY)
    return mail | {
        "bookmark": await (await ctx.accounts.mailbox(ctx.asker)).bookmark(mail["id"]),
        "subject": for_card(parsed.envelope.subject),
        "sender": origin(ctx, stored, parsed),
    }


async def _remarks(ctx: Context, mail: Json) -> Mapping[Text, str]:
    return {_SUBJECT: mail["subject"] or "–", _FROM: mail["sender"]}


async def _trash(ctx: Context, mail: Json) -> Json:
    """Twice is the same as once, so this is also how to learn whether the first try worked."""
    await (await ctx.accounts.mailbox(ctx.asker)).trash(mail["id"], mail["bookmark"])
    return {"id": mail["id"], "bookmark": mail["bookmark"], "note": ctx.say(_MOVED)}


async def _restore(ctx: Context, result: Json) -> None:
    await (await ctx.accounts.mailbox(ctx.asker)).restore(result["id"], result["bookmark"])


@tool(
    category="mail",
    effect=Effect.WRITE,
    title=Text("Delete email", "메일 삭제"),
    private=True,
    repeatable=True,
    resolve=_identify,
    remarks=_remarks,
    confirm=_trash,
    undo=_restore,
    examples=examples.DELETE,
)
async def delete_email(
    ctx: Context,
    *,
    id: MailId,  # noqa: A002
    bookmark: Annotated[str, PINNED] = "",
    subject: Annotated[str, PINNED] = "",
    sender: Annotated[str, PINNED] = "",
) -> Json:
    """Move an email to the trash."""
    return await _trash(ctx, {"id": id, "bookmark": bookmark})
