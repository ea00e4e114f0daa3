"""Finds out whether a sent mail has been answered, by asking the mailbox itself."""

import re
from dataclasses import replace
from datetime import timedelta

from pydantic import AwareDatetime, BaseModel

from integrations.failures import BadInput, Failure
from integrations.mail.mailbox import Listed, Mailbox, Query
from integrations.store.database import derive_id
from integrations.wording import Text
from tools import Context
from tools.mail.common import mailbox_has_changed, own_addresses
from tools.waits import Dropped, MailFilter

_MAX_LISTED = 30
_MAX_SEARCHED = 10
_PREFIXES = re.compile(
    r"^(?:\s*(?:(?:re|fwd?|aw|sv|답장|회신|전달)(?:\[\d+\])?\s*:|\[external\]))+", re.I
)
_BOUNCE_SENDERS = ("mailer-daemon", "postmaster", "microsoftexchange")
_UNSEEN = Text(
    "I can't see replies until you link your mailbox with /nod connect, so I can't wait for one.",
    "/nod connect로 메일함을 연결하기 전에는 답장을 볼 수 없어 기다릴 수 없습니다.",
)
_UNSURE = Text(
    "The mail service wouldn't show all the mail that might be a reply.",
    "메일 서비스가 답장일 수 있는 메일을 모두 보여 주지 않았습니다.",
)
_BOUNCED = Text("The mail bounced.", "메일이 반송되었습니다.")
_OTHER_MAILBOX = Text("Your mailbox has changed.", "연결된 메일함이 바뀌었습니다.")


class SentMail(BaseModel, frozen=True):
    """The facts about a sent mail by which its replies are recognised."""

    key: str
    at: AwareDatetime
    recipients: list[str]
    subject: str

    @classmethod
    def of(cls, ctx: Context, recipients: list[str], subject: str) -> "SentMail":
        others = [
            each.lower() for each in recipients if each.lower() not in ctx.asker.own_addresses
        ]
        return cls(
            key=ctx.key,
            at=(ctx.began or ctx.now).replace(microsecond=0),
            recipients=others,
            subject=subject,
        )

    @property
    def filter(self) -> MailFilter:
        return MailFilter(words=[*self.recipients, _bare_subject(self.subject), *_BOUNCE_SENDERS])


def _bare_subject(subject: str) -> str:
    return " ".join(_PREFIXES.sub("", subject).split()).casefold()


def fingerprint(mail: Listed) -> str:
    """A short hash that stays the same when a mail moves or is delivered twice."""
    return derive_id(mail.envelope.sender.address, mail.envelope.subject, mail.details.snippet)[:12]


async def check_replies_can_be_seen(ctx: Context) -> None:
    if not (await ctx.accounts.mailbox(ctx.asker)).linked:
        raise BadInput(_UNSEEN)


async def own_mailbox(ctx: Context) -> Mailbox:
    """The asker's mailbox. Raise `Dropped` if it isn't the one that the card was approved for."""
    mailbox = await ctx.accounts.mailbox(ctx.asker)
    if mailbox_has_changed(ctx, mailbox):
        raise Dropped(_OTHER_MAILBOX)
    return mailbox


async def copy_in_sent(mailbox: Mailbox, sent: SentMail) -> Listed | None:
    since = sent.at - timedelta(days=1)
    found = await mailbox.search(Query(recipient=sent.recipients[:1], since=since, folder="sent"))
    alike = [
        mail
        for mail in found.messages
        if _bare_subject(mail.envelope.subject) == _bare_subject(sent.subject)
    ]
    return min(alike, key=lambda mail: abs(mail.date - sent.at), default=None)


async def replies_to(ctx: Context, sent: SentMail) -> list[tuple[Listed, bool]]:
    """The replies, oldest first, each with whether it is in the mail's thread.

    A bounce raises `Dropped`. The trash and junk count. A plain listing comes first, since a
    search may lag behind.
    """
    mailbox, topic = await own_mailbox(ctx), _bare_subject(sent.subject)
    since = Query(since=sent.at, folder="anywhere", limit=_MAX_LISTED)
    results = [await mailbox.search(since)]
    if results[0].more:
        senders = [replace(since, sender=[each]) for each in sent.recipients[:_MAX_SEARCHED]]
        about = replace(since, words=re.findall(r"\w+", topic)[:5])
        results += [await mailbox.search(each) for each in (*senders, about)]
    mails = sorted(
        {m.id: m for found in results for m in found.messages}.values(), key=lambda m: m.date
    )
    own, replies = own_addresses(ctx, mailbox), []
    others = [
        m for m in mails if m.folder != "sent" and m.envelope.sender.address.lower() not in own
    ]
    copy = await copy_in_sent(mailbox, sent) if others else None
    for mail in others:
        sender, subject = mail.envelope.sender.address.lower(), mail.envelope.subject
        answers = _PREFIXES.match(subject) and _bare_subject(subject) == topic
        in_thread = bool(answers or (copy and copy.details.thread == mail.details.thread))
        if (sender or mail.envelope.sender.name.lower()).startswith(_BOUNCE_SENDERS):
            if in_thread or await _names_the_mail(mailbox, mail, sent):
                raise Dropped(_BOUNCED)
        elif (in_thread or sender in sent.recipients) and not mail.details.automatic:
            replies.append((mail, in_thread))
    unsure = results[0].more and len(sent.recipients) > _MAX_SEARCHED
    if not replies and (unsure or any(found.unlisted for found in results)):
        raise Failure(_UNSURE)
    return replies


async def _names_the_mail(mailbox: Mailbox, bounce: Listed, sent: SentMail) -> bool:
    source = (await mailbox.read(bounce.id)).source[:200_000].lower()
    return any(each.encode() in source for each in (sent.key, *sent.recipients))
