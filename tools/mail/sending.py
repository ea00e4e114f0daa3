"""Sending a new mail, and what replies and forwards share with that."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Annotated, Any

from pydantic import BeforeValidator

from integrations.failures import BadInput, Failure
from integrations.json_data import Json
from integrations.mail.message import Attachment, Delivery, Mail
from integrations.wording import Text
from tools import Context, Effect, tool
from tools.arguments import Addresses, Line, LongText, as_list, check_recipients
from tools.examples import mail as examples
from tools.later import SendAt
from tools.mail.chasing import (
    UNANSWERED,
    ChaseAt,
    ChaseBody,
    chase_context,
    check_for_reply,
    checked_times,
    in_its_thread,
    is_sent,
    next_wait,
    with_reply_wait,
)
from tools.mail.common import for_card, mailbox_has_changed
from tools.mail.sender import sender_remarks, signed
from tools.registry import PINNED, Only

Files = Annotated[list[str], BeforeValidator(as_list), Only("files")]
Draft = Annotated[bool | None, Text("Save as a draft", "임시 보관"), "Only save it in Drafts"]
Pinned = Annotated[str, PINNED]

_SENT_CHECK_SECONDS = 4

_NOBODY = Text("A mail needs at least one address in “to”.", "받는 사람이 한 명 이상 필요합니다.")
_TOO_LARGE = Text(
    "The attachments come to {size:.1f} MB, and one mail may hold {limit:g} MB.",
    "첨부 파일이 모두 {size:.1f}MB로 메일 한 통의 한도인 {limit:g}MB를 넘습니다.",
)
_SAVED = Text(
    "The mail is in the built-in mailbox: saved, not delivered, because SMTP_URL is not set. "
    "To send mail, link your own mailbox with /nod connect.",
    "SMTP_URL이 설정되지 않아 내장 메일함에 저장만 했고 발송하지는 않았습니다. "
    "실제로 보내려면 /nod connect로 메일함을 연결해 주세요.",
)
_OTHER_MAILBOX = Text(
    "Your mailbox has changed since the card was shown, so nothing was sent. Ask me again.",
    "카드를 표시한 뒤 메일함이 바뀌어 보내지 않았습니다. 다시 요청해 주세요.",
)
_ORIGINS = Text("Origin of files", "첨부 파일 출처")
_SIGNATURE = Text("Signature", "서명")
_SAVE_DRAFT = Text("Save a draft", "메일 임시 보관")
_DRAFTED = Text(
    "It is in your Drafts. Nothing was sent.", "임시 보관함에 저장했으며 보내지는 않았습니다."
)
_SENT = Text("Sent.", "보냈습니다.")
_CHASED = Text("{unanswered} Your chase has gone. {note}", "{unanswered} 재촉 메일: {note}")
_PARTLY = Text(
    "Sent, except to {addresses}, which the mail server refused.",
    "메일 서버가 거부한 {addresses}을(를) 제외하고 보냈습니다.",
)
_NO_COPY = Text(
    "{note} A copy couldn't be put in Sent.", "{note} 보낸 편지함에 사본을 저장하지는 못했습니다."
)
_IN_SENT = Text("Sent: it is in your Sent folder.", "보낸 편지함에서 발송된 것을 확인했습니다.")


async def checked(ctx: Context, mail: Json) -> Json:
    """Check a mail's arguments, and pin its files, signature and times."""
    if not mail["to"]:
        raise BadInput(_NOBODY)
    check_recipients(ctx, mail["to"] + (mail["cc"] or []) + (mail["bcc"] or []))
    files, signature = await _files(ctx, mail.get("attachments")), await _signature(ctx, mail)
    pinned = {"attachments": list(files), "signature": signature, "draft": mail["draft"]}
    times = await checked_times(ctx, mail)
    return mail | times | {name: value or None for name, value in pinned.items()}


async def _signature(ctx: Context, mail: Json) -> str:
    signature = for_card(await ctx.accounts.signature(ctx.asker)).strip()
    already_signed = "".join((mail["body"] or "").split()).endswith("".join(signature.split()))
    return "" if already_signed else signature


def draft_title(mail: Json) -> Text | None:
    return _SAVE_DRAFT if mail.get("draft") else None


def text_of_mail(body: str | None, signature: str, quoted: str = "") -> str:
    return "\n\n".join(filter(None, [body, signature and f"-- \n{signature}", quoted]))


async def mail_remarks(ctx: Context, mail: Json) -> Mapping[Text, str]:
    """A card's lines on its sender, its signature, and who shared each attachment."""
    files = [await ctx.documents.finder.find(name) for name in mail.get("attachments") or ()]
    origins = "\n".join(f"{file.name}: {ctx.say(file.origin)}" for file in files)
    lines = {_ORIGINS: origins, _SIGNATURE: mail.get("signature", "")}
    sender = {} if mail.get("draft") else await sender_remarks(ctx, mail)
    return {**sender, **{label: text for label, text in lines.items() if text}}


async def attached(ctx: Context, names: list[str] | None) -> list[Attachment]:
    return list((await _files(ctx, names)).values())


async def _files(ctx: Context, names: list[str] | None) -> dict[str, Attachment]:
    """The files by name and id, so that a later file of that name can't take one's place."""
    files = {}
    for name in names or ():
        file = await ctx.documents.file(name)
        files[f"{file.name} [{file.id}]"] = Attachment(file.name, file.content)
        check_size(ctx, list(files.values()))
    return files


def check_size(ctx: Context, attachments: Sequence[Attachment]) -> None:
    size = sum(len(each.content) for each in attachments)
    if size > ctx.documents.largest:
        raise BadInput(_TOO_LARGE.format(size=size / 1e6, limit=ctx.documents.largest / 1e6))


async def deliver(
    ctx: Context,
    to: list[str],
    cc: list[str] | None,
    subject: str,
    body: str,
    *,
    draft: bool | None = None,
    **more: Any,
) -> Json:
    """Send a mail once, or save it as a draft. `more` holds further fields of a `Mail`."""
    # Retry keeps the key, and by then the first try may have shown up in Sent.
    with suppress(Failure, TimeoutError):
        async with asyncio.timeout(_SENT_CHECK_SECONDS):
            if not draft and (earlier := await found_in_sent(ctx)):
                return earlier
    mailbox = await ctx.accounts.mailbox(ctx.asker)
    if mailbox_has_changed(ctx, mailbox):
        raise Failure(_OTHER_MAILBOX)
    mail = await signed(ctx, mailbox, Mail(ctx.key, to, cc or [], subject, body, ctx.now, **more))
    if draft:
        await mailbox.save_draft(mail)
        return {"delivered": False, "draft": True, "note": ctx.say(_DRAFTED)}
    return _report(ctx, await mailbox.send(mail))


async def send_or_chase(ctx: Context, mail: Json, text: str, **more: Any) -> Json:
    """Send the mail or, if that was done and nobody has answered, its chase."""
    people = {"to": mail["to"], "cc": mail["cc"], "bcc": mail["bcc"] or ()}
    if not is_sent(ctx):
        sent = await deliver(
            ctx, subject=mail["subject"], body=text, draft=mail["draft"], **people, **more
        )
        return with_reply_wait(ctx, mail, sent)
    unanswered = ctx.say(UNANSWERED.format(subject=mail["subject"], to=", ".join(mail["to"])))
    result = {"delivered": True, "note": unanswered}
    if mail["chase_body"]:
        chase = text_of_mail(mail["chase_body"], mail["signature"])
        sent = await deliver(chase_context(ctx), body=chase, **people, **await in_its_thread(ctx))
        result |= {
            "chased": True,
            "note": ctx.say(_CHASED.format(unanswered=unanswered, note=sent["note"])),
        }
    await ctx.workspace.tell(ctx.key, ctx.asker, str(result["note"]))
    return result


async def confirm_sent(ctx: Context, mail: Json) -> Json | None:
    if is_sent(ctx):
        return await found_in_sent(chase_context(ctx))
    found = await found_in_sent(ctx)
    return with_reply_wait(ctx, mail, found) if found else None


async def found_in_sent(ctx: Context) -> Json | None:
    gone = await (await ctx.accounts.mailbox(ctx.asker)).was_sent(ctx.key)
    return {"delivered": True, "note": ctx.say(_IN_SENT)} if gone else None


def _report(ctx: Context, delivery: Delivery) -> Json:
    result: Json = {"delivered": delivery.delivered}
    note = _SENT if delivery.delivered else _SAVED
    if delivery.refused:
        result["refused"] = delivery.refused
        note = _PARTLY.format(addresses=", ".join(delivery.refused))
    return result | {"note": ctx.say(note if delivery.copied else _NO_COPY.format(note=note))}


@tool(
    category="mail",
    effect=Effect.WRITE,
    title=Text("Send email", "메일 보내기"),
    title_if=draft_title,
    resolve=checked,
    remarks=mail_remarks,
    confirm=confirm_sent,
    waits=next_wait,
    check=check_for_reply,
    examples=examples.SEND,
)
async def send_email(
    ctx: Context,
    *,
    to: Annotated[Addresses, "Email addresses"],
    cc: Addresses | None = None,
    subject: Line,
    body: Annotated[LongText, "Plain text"],
    attachments: Annotated[Files | None, "Names of files from the chat or read_email"] = None,
    bcc: Addresses | None = None,
    draft: Draft = None,
    send_at: SendAt = None,
    chase_at: ChaseAt = None,
    chase_body: ChaseBody = None,
    signature: Pinned = "",
) -> Json:
    """Send a new email for the asker. End it with their name; any signature goes below."""
    mail: Json = {"to": to, "cc": cc, "bcc": bcc, "subject": subject, "draft": draft}
    mail |= {"chase_at": chase_at, "chase_body": chase_body, "signature": signature}
    files = [] if is_sent(ctx) else await attached(ctx, attachments)
    return await send_or_chase(ctx, mail, text_of_mail(body, signature), attachments=files)
