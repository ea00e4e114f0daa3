"""Reading a mail, its whole thread, or one of its attachments."""

import asyncio
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from integrations.documents.finding import fold_name
from integrations.documents.shares import Share
from integrations.json_data import Json
from integrations.mail.mailbox import Stored
from integrations.mail.many import for_each
from integrations.mail.quotes import without_repeats
from integrations.mail.reading import ParsedMail
from integrations.wording import Language, Text, shortened
from tools import Context, Effect, tool
from tools.arguments import Line
from tools.context import QuotesOutsider
from tools.documents import text_of
from tools.examples import mail as examples
from tools.mail.common import MailId, fetch, for_card, heading, line_for

_MAX_THREAD = 25
_NO_FILE = Text(
    "That mail has no one attachment called “{name}”. It has: {names}.",
    "이 메일에서 “{name}” 첨부 파일을 하나로 특정하지 못했습니다. 첨부 파일: {names}.",
)
_LEFT_OUT = Text(
    "{count} earlier or unreadable mails of this thread are left out.",
    "이 스레드의 메일 {count}통은 오래되었거나 읽지 못해 제외했습니다.",
)


def _show(language: Language, _: Json, found: Json) -> str:
    if "file" in found:
        return f"{found['file']}\n\n{shortened(found.get('text') or found['note'], 1500)}"
    mails = found.get("messages", [found])
    return "\n\n".join(f"{line_for(language, mail)}\n\n{mail['body']}" for mail in mails)


def _as_flag(value: Any) -> Any:
    """Take any text but a no as true, since models also give the thread's id here."""
    return value.lower() not in ("false", "no", "0") if isinstance(value, str) else value


@tool(
    category="mail",
    effect=Effect.READ,
    private=True,
    untrusted=True,
    examples=examples.READ,
    show=_show,
)
async def read_email(
    ctx: Context,
    *,
    id: MailId,  # noqa: A002
    thread: Annotated[bool, BeforeValidator(_as_flag), "Read its whole conversation"] = False,
    attachment: Annotated[Line | None, "Read this file, which can then be queried or sent"] = None,
    skip: Annotated[int, Field(ge=0), "Characters of the body already read"] = 0,
) -> Json:
    """Read one email, by its id from search_email. It stays unread."""
    if attachment:
        return await _attachment(ctx, id, attachment)
    if thread:
        return await _thread(ctx, id)
    mail = _whole(ctx, id, *await fetch(ctx, id))
    return mail | {"body": mail["body"][skip:]}


def _whole(ctx: Context, mail_id: str, stored: Stored, parsed: ParsedMail) -> Json:
    envelope = parsed.envelope
    optional = {
        "cc": list(map(str, envelope.cc)),
        "bcc": list(map(str, parsed.headers.contacts("Bcc"))),
        "reply_to": list(map(str, parsed.headers.contacts("Reply-To"))),
        "unnamed_attachments": [each.kind for each in parsed.attachments if not each.name],
    }
    return {
        **heading(ctx, mail_id, envelope, stored.date),
        "to": list(map(str, envelope.to)),
        **{name: values for name, values in optional.items() if values},
        "attachments": parsed.file_names,
        "body": parsed.body,  # last, so that a result which is cut loses only its end
    }


async def _thread(ctx: Context, mail_id: str) -> Json:
    async def read(each: str) -> Json:
        return _whole(ctx, each, *await fetch(ctx, each))

    members = await (await ctx.accounts.mailbox(ctx.asker)).thread(mail_id)
    ids = [each.id for each in sorted(members, key=lambda mail: mail.date)][-_MAX_THREAD:]
    found = await for_each(ids, read)
    mails = [mail for each in ids if (mail := found.get(each))]
    bodies = [mail["body"] for mail in mails]
    for at, mail in enumerate(mails):
        mail["body"] = await asyncio.to_thread(without_repeats, bodies[at], bodies[:at])
    missing = len(members) - len(mails)
    note: Json = {"note": ctx.say(_LEFT_OUT.format(count=missing))} if missing else {}
    return note | {"messages": mails}


async def _attachment(ctx: Context, mail_id: str, name: str) -> Json:
    """Store an attachment among the files of the asker's direct messages, and give its text."""
    stored, parsed = await fetch(ctx, mail_id)
    files = [each for each in parsed.attachments if fold_name(each.name) == fold_name(name)]
    files = files[:1] or [
        each for each in parsed.attachments if fold_name(name) in fold_name(each.name)
    ]
    if len(files) != 1:
        names = ", ".join(each.name for each in parsed.attachments if each.name) or "-"
        raise QuotesOutsider(_NO_FILE.format(name=name[:100], names=names[:500]))
    sender, file = for_card(parsed.envelope.sender.address) or "?", files[0]
    share = Share(
        ctx.asker.id,
        sender,
        ctx.documents.conversation,
        source=f"{ctx.asker.id}/{mail_id}/{file.name}",
    )
    added = await ctx.documents.add(file.name, file.content, stored.date, share)
    if added.unreadable:
        return {"file": added.name, "file_id": added.id, "note": ctx.say(added.unreadable)}
    return {"file_id": added.id} | await text_of(ctx, added.id, 1)
