"""Mails what the calendar does not send itself, and says truthfully who was told."""

from collections.abc import Sequence
from contextlib import suppress

from integrations.calendar.events import Calendar, Operation, from_iso, in_zone
from integrations.calendar.notifications import News, Notification, NotificationResult
from integrations.failures import Failure
from integrations.json_data import Json
from integrations.mail.message import Delivery, Invitation, Mail
from integrations.wording import Text
from tools import Context
from tools.mail.sender import signed
from tools.when.spelling import spell

_SUBJECTS: dict[News, Text] = {
    "invited": Text("Invitation: {title}", "초대: {title}"),
    "changed": Text("Updated: {title}", "변경됨: {title}"),
    "cancelled": Text("Cancelled: {title}", "취소됨: {title}"),
    "accepted": Text("Accepted: {title}", "수락: {title}"),
    "tentative": Text("Tentative: {title}", "미정: {title}"),
    "declined": Text("Declined: {title}", "거절: {title}"),
}
_BODY = Text("{subject}\nFrom: {name}\nWhen: {when}", "{subject}\n보낸 사람: {name}\n일시: {when}")
_FOR = Text("{name}, for {owner}", "{name} ({owner} 님 대리)")
_ONWARD = Text("repeats, from {start}", "{start}부터 반복")
_OUTCOMES = {
    "sent": Text("Mailed to {to}.", "{to}에게 메일을 보냈습니다."),
    "saved": Text(
        "The mail to {to} was saved, not delivered: link a mailbox with /nod connect.",
        "{to}에게 보낼 메일은 저장만 했고 발송하지 않았습니다. /nod connect로 메일을 연결하세요.",
    ),
    "refused": Text("The mail server refused {to}.", "메일 서버가 {to}을(를) 거부했습니다."),
    "failed": Text("Not mailed to {to}: {reason}", "{to}에게 메일을 보내지 못했습니다: {reason}"),
    "unconfirmed": Text(
        "It is unconfirmed whether the mail to {to} went, and I won't send it twice.",
        "{to}에게 메일이 갔는지 확인하지 못했으며, 중복을 피하려고 다시 보내지 않습니다.",
    ),
}
_BY_SERVICE = Text(
    "The calendar's service notifies {to}.", "캘린더 서비스가 {to}에게 알림을 보냅니다."
)
_MAX_NAMED = 5
ORIGINAL = "/original"
"""The step of an action that changes the original of a copied meeting."""


async def operation_of(ctx: Context, step: str = "", note: str | None = None) -> Operation:
    own = ctx.calendar_owner.own_addresses
    sender = own[0] if own else (await ctx.accounts.mailbox(ctx.asker)).address
    return Operation(ctx.key + step, ctx.now, sender, note or "")


async def notify(ctx: Context, calendar: Calendar, op: Operation, concerned: Sequence[str]) -> Json:
    """Send a write's notifications, and return the result's `notified` and `note`.

    `concerned` are those whom the service tells, if it sends them itself.
    """

    async def send(notification: Notification) -> Delivery:
        mailbox = await ctx.accounts.mailbox(ctx.asker)
        return await mailbox.send(await signed(ctx, mailbox, _mail(ctx, notification)))

    posted = await calendar.post(op, send)
    if posted is None:
        own = ctx.calendar_owner.own_addresses
        others = [e for e in dict.fromkeys(concerned) if e.lower() not in own and "@" in e]
        note = ctx.say(_BY_SERVICE.format(to=_named(others)))
        return {"notified": True, "note": note} if others else {}
    if not posted:
        return {}
    posted = [await _confirmed(ctx, each) for each in posted]
    # What went wrong comes first, since a card shows only so much.
    posted.sort(key=lambda each: each.outcome == "sent")
    notes = [_OUTCOMES[p.outcome].format(to=_named(p.to), reason=p.reason) for p in posted]
    outcomes = {each.outcome for each in posted}
    notified = "unconfirmed" if "unconfirmed" in outcomes else outcomes == {"sent"}
    return {"notified": notified, "note": " ".join(map(ctx.say, notes))}


async def notify_all(
    ctx: Context, calendar: Calendar, op: Operation, concerned: Sequence[str], step: str = ""
) -> Json:
    """As `notify`, and also to the guests of the built-in meeting that the event is a copy of."""
    told = await notify(ctx, calendar, op, concerned)
    if not calendar.linked:
        return told
    former = ctx.accounts.former_calendar(ctx.calendar_owner)
    return told | await notify(ctx, former, await operation_of(ctx, step + ORIGINAL), [])


async def _confirmed(ctx: Context, posted: NotificationResult) -> NotificationResult:
    if posted.outcome == "unconfirmed":
        with suppress(Failure):
            if await (await ctx.accounts.mailbox(ctx.asker)).was_sent(posted.letter):
                return posted.model_copy(update={"outcome": "sent"})
    return posted


def _named(addresses: Sequence[str]) -> str:
    more = f" +{len(addresses) - _MAX_NAMED}" if len(addresses) > _MAX_NAMED else ""
    return ", ".join(addresses[:_MAX_NAMED]) + more


def _mail(ctx: Context, notification: Notification) -> Mail:
    subject = ctx.say(
        _SUBJECTS[notification.news].format(title=" ".join(notification.title.split()))
    )
    start = spell(in_zone(from_iso(notification.start), ctx.asker.zone))
    when = _ONWARD.format(start=start) if notification.repeats else start
    name = ctx.asker.real_name or ctx.asker.name
    if ctx.owner:  # it goes from the delegate's own mailbox
        name = ctx.say(_FOR.format(name=name, owner=ctx.owner.real_name or ctx.owner.name))
    heading = ctx.say(_BODY.format(subject=subject, name=name, when=when))
    return Mail(
        id=notification.id,
        to=notification.to,
        cc=[],
        subject=subject,
        body="\n\n".join([heading, *notification.details]),
        date=ctx.now,
        invitation=Invitation(notification.method, notification.calendar)
        if notification.calendar
        else None,
    )
