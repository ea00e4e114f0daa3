"""Sending a mail later, and chasing it if nobody answers."""

from dataclasses import replace
from typing import Annotated

from integrations.failures import BadInput
from integrations.json_data import Json
from integrations.mail.message import message_id, parse_address
from integrations.wording import Text
from tools import Context
from tools.arguments import LongText, Moment
from tools.later import time_to_wait_for, until_send_at
from tools.mail.common import fetch, prefixed_re, references_of
from tools.mail.replies import SentMail, check_replies_can_be_seen, copy_in_sent, replies_to
from tools.waits import WAIT, Dropped, Wait
from tools.when.spelling import spell

ChaseAt = Annotated[
    Moment | None, Text("If no reply by", "답장 기한"), "Follow up then. Any reply stops it"
]
ChaseBody = Annotated[
    LongText | None, Text("Then send", "답장이 없을 때 보낼 내용"), "Else the asker is reminded"
]

_NO_TIME = Text(
    "“chase_body” needs “chase_at”, the time to send it.",
    "“chase_body”를 보낼 시각인 “chase_at”이 필요합니다.",
)
_BEFORE_SENDING = Text(
    "The chase must come after the mail itself.", "재촉 시각은 메일을 보낸 뒤여야 합니다."
)
_NOT_A_DRAFT = Text(
    "A draft isn't sent, so it can't be sent later or chased.",
    "임시 보관한 메일은 예약하거나 재촉할 수 없습니다.",
)
_WILL_CHASE = Text(
    "Sent. With no reply by {time}, the chase goes.",
    "보냈습니다. {time}까지 답장이 없으면 재촉 메일을 보냅니다.",
)
_WILL_REMIND = Text(
    "Sent. With no reply by {time}, I'll tell you.",
    "보냈습니다. {time}까지 답장이 없으면 알려 드립니다.",
)
_REPLIED = Text(
    "The mail was answered, so there is no chase. Tell me if you still need one.",
    "답장이 와서 재촉하지 않습니다. 그래도 필요하면 말씀해 주세요.",
)
REPLY = Text(
    "{sender} wrote, after your “{subject}”: {words}",
    "“{subject}” 메일 뒤에 {sender} 님이 보낸 내용: {words}",
)
UNANSWERED = Text(
    "Nobody has answered “{subject}”, sent to {to}.",
    "{to}에게 보낸 “{subject}” 메일에 아직 답장이 없습니다.",
)


async def checked_times(ctx: Context, mail: Json) -> Json:
    """Check `send_at` and `chase_at`, and give them as instants."""
    if mail["draft"] and (mail["send_at"] or mail["chase_at"]):
        raise BadInput(_NOT_A_DRAFT)
    if (mail["chase_body"] or is_sent(ctx)) and not mail["chase_at"]:
        raise BadInput(_NO_TIME)
    send_at = None if is_sent(ctx) else await time_to_wait_for(ctx, mail["send_at"])
    if chase_at := await time_to_wait_for(ctx, mail["chase_at"]):
        await check_replies_can_be_seen(ctx)
        if send_at and chase_at <= send_at:
            raise BadInput(_BEFORE_SENDING)
    return {"send_at": send_at, "chase_at": chase_at}


def is_sent(ctx: Context) -> bool:
    """Whether the mail itself has gone, so that only its follow-up is left."""
    return bool(ctx.wait and ctx.wait.progress)


def sent_mail(ctx: Context) -> SentMail:
    assert ctx.wait
    return SentMail.model_validate(ctx.wait.progress["sent"])


def next_wait(ctx: Context, mail: Json) -> Wait | None:
    return _reply_wait(ctx, mail, sent_mail(ctx)) if is_sent(ctx) else until_send_at(ctx, mail)


def _reply_wait(ctx: Context, mail: Json, sent: SentMail) -> Wait:
    about = (_WILL_CHASE if mail["chase_body"] else _WILL_REMIND).format(
        time=spell(mail["chase_at"])
    )
    return Wait(
        until=mail["chase_at"],
        about=ctx.say(about),
        mail=sent.filter,
        progress={"sent": sent.model_dump(mode="json")},
        changeable=["chase_at", "chase_body"],
        punctual=bool(mail["chase_body"]),
    )


def with_reply_wait(ctx: Context, mail: Json, result: Json) -> Json:
    """The result of sending a mail, with the wait for its reply if it is to be chased."""
    if not mail["chase_at"]:
        return result
    sent = SentMail.of(
        ctx, [*mail["to"], *(mail["cc"] or ()), *(mail["bcc"] or ())], mail["subject"]
    )
    return result | {WAIT: _reply_wait(ctx, mail, sent).model_dump(mode="json")}


async def check_for_reply(ctx: Context, mail: Json) -> Wait:
    assert ctx.wait
    if is_sent(ctx) and (replies := await replies_to(ctx, sent_mail(ctx))):
        reply, _ = replies[0]
        said = {"sender": reply.envelope.sender, "words": reply.details.snippet}
        raise Dropped(_REPLIED, REPLY.format(subject=mail["subject"], **said))
    if ctx.now < ctx.wait.until:
        return ctx.wait
    return ctx.wait.now_due(repeatable=is_sent(ctx) and not mail["chase_body"])


def chase_context(ctx: Context) -> Context:
    """The context for sending the chase, with a key of its own that an edit doesn't change."""
    return replace(ctx, key=f"{sent_mail(ctx).key}-chase")


async def in_its_thread(ctx: Context) -> Json:
    """The subject, references and thread for a chase. A service may have changed its id."""
    mailbox, sent = await ctx.accounts.mailbox(ctx.asker), sent_mail(ctx)
    own = {
        "subject": prefixed_re(sent.subject),
        "references": [message_id(sent.key, parse_address(mailbox.address))],
    }
    if copy := await copy_in_sent(mailbox, sent):
        stored, parsed = await fetch(ctx, copy.id)
        return own | {"references": references_of(parsed), "thread": stored.thread}
    return own
