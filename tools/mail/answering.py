"""Replying to a mail, and forwarding one."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Annotated

from integrations.failures import BadInput, Failure
from integrations.json_data import Json
from integrations.mail.mailbox import Contact, Stored
from integrations.mail.message import parse_address
from integrations.mail.quotes import own_words
from integrations.mail.reading import ParsedMail, quoted
from integrations.wording import Language, Text, shortened
from tools import Context, Effect, tool
from tools.arguments import Addresses, LongText
from tools.examples import mail as examples
from tools.later import SendAt
from tools.mail.chasing import ChaseAt, ChaseBody, check_for_reply, is_sent, next_wait
from tools.mail.common import (
    MailId,
    as_reply_to,
    fetch,
    for_card,
    own_addresses,
    prefixed,
)
from tools.mail.sending import (
    Draft,
    Files,
    Pinned,
    attached,
    check_size,
    checked,
    confirm_sent,
    draft_title,
    mail_remarks,
    send_or_chase,
    text_of_mail,
)
from tools.registry import PARTICIPANTS, PINNED
from tools.when.grammar import has_korean

_MAX_QUOTE = 1500
_FORWARD = re.compile(r"fwd?\s*:", re.I)

_REMARKS = {
    "subject": Text("Subject", "제목"),
    "answers": Text("In reply to", "원본 메일"),
    "diverted": Text("⚠️ The sender asks for replies to go to", "⚠️ 보낸 사람이 지정한 회신 주소"),
    "left_out": Text("⚠️ Left out, as no valid address", "⚠️ 올바른 주소가 아니어서 제외"),
    "files": Text("Attachments", "첨부 파일"),
    "original": Text("Forwarded text", "전달할 내용"),
    "quote": Text("Quoted below the body", "본문 아래 인용"),
}
_WROTE = Text("On {date}, {sender} wrote:", "{date}, {sender} 님이 작성:")
_NO_RETURN_ADDRESS = Text(
    "That mail has no address to answer. Say whom the reply should go to.",
    "이 메일에는 회신할 주소가 없습니다. 받을 사람을 알려 주세요.",
)
_CHANGED = Text(
    "That mail's attachments have changed since the card was shown, so nothing was sent.",
    "카드를 표시한 뒤 메일의 첨부 파일이 바뀌어 보내지 않았습니다.",
)


async def _remarks(ctx: Context, mail: Json) -> Mapping[Text, str]:
    pinned = {label: mail[name] for name, label in _REMARKS.items() if mail.get(name)}
    return {**await mail_remarks(ctx, mail), **pinned}


async def _address_reply(ctx: Context, reply: Json) -> Json:
    """Pin a reply's recipients and thread. `reply_all` becomes addresses that can be edited."""
    stored, parsed = await fetch(ctx, reply["id"])
    envelope, headers = parsed.envelope, parsed.headers
    mailbox = await ctx.accounts.mailbox(ctx.asker)
    own = own_addresses(ctx, mailbox)
    from_me = stored.folder == "sent" or envelope.sender.address.lower() in own
    asked_for = [] if from_me else headers.contacts("Reply-To")
    first = envelope.to if from_me else asked_for or [envelope.sender]
    to = reply["to"] or _addresses(first)
    if not to:
        raise BadInput(_NO_RETURN_ADDRESS)
    others = first + envelope.to + envelope.cc if reply["reply_all"] else []
    if others:
        own |= await mailbox.aliases() | _delivered_to(parsed)
        own |= {envelope.sender.address.lower()} if from_me else set()
    taken = {each.lower() for each in (*to, *(reply["cc"] or ()))}
    copied = (each for each in _addresses(others) if not {each.lower(), _untagged(each)} & own)
    cc = (reply["cc"] or []) + [each for each in copied if each.lower() not in taken]
    meant = others or ([] if reply["to"] else first)
    diverted = [each for each in _addresses(asked_for) if each in to]
    pinned = as_reply_to(ctx, stored, parsed) | {
        "quote": _quote(ctx, stored, parsed),
        "participants": _addresses([envelope.sender, *first, *envelope.to, *envelope.cc]),
        "diverted": ", ".join(e for e in diverted if e.lower() != envelope.sender.address.lower()),
        "left_out": for_card(", ".join(str(each) for each in meant if not _addresses([each]))),
    }
    return await checked(ctx, reply | pinned | {"to": to, "cc": cc or None, "reply_all": None})


@tool(
    category="mail",
    effect=Effect.WRITE,
    title=Text("Reply to email", "메일 답장"),
    title_if=draft_title,
    private=True,
    resolve=_address_reply,
    remarks=_remarks,
    confirm=confirm_sent,
    waits=next_wait,
    check=check_for_reply,
    examples=examples.REPLY,
)
async def reply_email(
    ctx: Context,
    *,
    id: MailId,  # noqa: A002
    body: LongText,
    to: Annotated[Addresses | None, "Only to override the sender"] = None,
    cc: Addresses | None = None,
    reply_all: Annotated[bool | None, Text("Reply to all", "전체 답장")] = None,
    attachments: Files | None = None,
    bcc: Addresses | None = None,
    draft: Draft = None,
    send_at: SendAt = None,
    chase_at: ChaseAt = None,
    chase_body: ChaseBody = None,
    signature: Pinned = "",
    quote: Pinned = "",
    participants: Annotated[list[str] | None, PINNED, PARTICIPANTS] = None,
    subject: Pinned = "",
    references: Pinned = "",
    thread: Pinned = "",
    answers: Pinned = "",
    diverted: Pinned = "",
    left_out: Pinned = "",
) -> Json:
    """Reply in an email's thread. End with their name; any signature and a quote go below."""
    assert to is not None
    mail: Json = {"to": to, "cc": cc, "bcc": bcc, "subject": subject, "draft": draft}
    mail |= {"chase_at": chase_at, "chase_body": chase_body, "signature": signature}
    files = [] if is_sent(ctx) else await attached(ctx, attachments)
    text = text_of_mail(body, signature, quote)
    return await send_or_chase(
        ctx, mail, text, attachments=files, references=references.split(), thread=thread
    )


async def _quote_original(ctx: Context, forward: Json) -> Json:
    _, parsed = await fetch(ctx, forward["id"])
    check_size(ctx, parsed.attachments)
    pinned = {
        "subject": prefixed("Fwd:", _FORWARD, parsed.envelope.subject),
        "files": _file_list(parsed),
        "original": for_card(quoted(parsed, "Forwarded message")),
    }
    return await checked(ctx, forward | pinned)


@tool(
    category="mail",
    effect=Effect.WRITE,
    title=Text("Forward email", "메일 전달"),
    title_if=draft_title,
    private=True,
    resolve=_quote_original,
    remarks=_remarks,
    confirm=confirm_sent,
    waits=next_wait,
    check=check_for_reply,
    examples=examples.FORWARD,
)
async def forward_email(
    ctx: Context,
    *,
    id: MailId,  # noqa: A002
    to: Addresses,
    cc: Addresses | None = None,
    body: Annotated[LongText | None, "A note to go above it"] = None,
    bcc: Addresses | None = None,
    draft: Draft = None,
    send_at: SendAt = None,
    chase_at: ChaseAt = None,
    chase_body: ChaseBody = None,
    signature: Pinned = "",
    subject: Pinned = "",
    files: Pinned = "",
    original: Pinned = "",
) -> Json:
    """Forward an email with its attachments."""
    attachments = []
    if files and not is_sent(ctx):
        _, parsed = await fetch(ctx, id)
        if _file_list(parsed) != files:
            raise Failure(_CHANGED)
        attachments = parsed.attachments
    mail: Json = {"to": to, "cc": cc, "bcc": bcc, "subject": subject, "draft": draft}
    mail |= {"chase_at": chase_at, "chase_body": chase_body, "signature": signature}
    text = text_of_mail(body, signature, original)
    return await send_or_chase(ctx, mail, text, attachments=attachments)


def _quote(ctx: Context, stored: Stored, parsed: ParsedMail) -> str:
    """Quote the sender's own words. What they quoted is in the thread already."""
    date = f"{stored.date.astimezone(ctx.asker.zone):%Y-%m-%d %H:%M}"
    wrote = _WROTE.format(date=date, sender=parsed.envelope.sender)
    lines = shortened(own_words(parsed.body), _MAX_QUOTE).splitlines()
    language: Language = "ko" if has_korean(parsed.body[:_MAX_QUOTE]) else "en"
    quoted_lines = (f"> {line}".rstrip() for line in lines)
    return for_card("\n".join([wrote[language], *quoted_lines])) if lines else ""


def _delivered_to(parsed: ParsedMail) -> set[str]:
    """The addresses by which it reached this mailbox. Deeper ones may be a mailing list's."""
    found = [c for n in ("Delivered-To", "X-Original-To") for c in parsed.headers.contacts(n)[:1]]
    return {each.address.lower() for each in found}


def _untagged(address: str) -> str:
    return re.sub(r"\+[^@]*@", "@", address.lower())


def _addresses(contacts: Iterable[Contact]) -> list[str]:
    """The contacts' valid addresses, once each."""
    found: dict[str, str] = {}
    for contact in contacts:
        with suppress(BadInput):
            address = parse_address(contact.address).addr_spec
            found.setdefault(address.lower(), address)
    return list(found.values())


def _file_list(parsed: ParsedMail) -> str:
    files = (f"{a.name or a.kind} ({len(a.content) / 1000:,.1f} kB)" for a in parsed.attachments)
    return for_card(", ".join(files))
