"""Mails numbered times to a guest, holds them, and books the one that their reply picks."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field

from integrations.failures import BadInput
from integrations.json_data import Json
from integrations.mail.quotes import own_words
from integrations.wording import Text
from tools import Context, Effect, tool
from tools.arguments import Addresses, Line, LongText, Moment, as_list, check_recipients
from tools.calendar.clashes import clashes
from tools.calendar.common import open_named
from tools.calendar.delegation import ADDED, Owner, acting_for, acting_remark, for_owner, tell_owner
from tools.calendar.invitations import notify, operation_of
from tools.later import time_to_wait_for
from tools.mail.chasing import REPLY, ChaseAt, chase_context, in_its_thread, is_sent
from tools.mail.common import MailId, as_reply_to, fetch
from tools.mail.replies import SentMail, check_replies_can_be_seen, fingerprint, replies_to
from tools.mail.sender import sender_remarks
from tools.mail.sending import Pinned, deliver, found_in_sent
from tools.naming import teammate
from tools.offers.holds import free_holds, hold_times, known_clashes, meeting_at, obstacle_to
from tools.offers.mail_text import guests_zone, mail_and_chase
from tools.offers.picking import picked
from tools.registry import PARTICIPANTS, PINNED
from tools.waits import WAIT, Dropped, Wait
from tools.when.spelling import spell
from tools.when.zones import read_zone

_MAX_TIMES = 5
_MAX_SEEN = 50
_SETTLED = ("mail_zone", "clashing", "subject", "answers", "participants")
_HOW_MANY = Text(
    "Give one to {limit} starts, each with its time of day, and someone to mail.",
    "받는 사람과, 시각까지 적은 시간 1~{limit}개를 알려 주세요.",
)
_CHASE_FIRST = Text(
    "The chase must come before the last of the times.",
    "재촉 시각은 마지막 제안 시간보다 앞서야 합니다.",
)
_MAIL = Text("The mail", "보낼 메일")
_SUBJECT = Text("Subject", "메일 제목")
_ANSWERS = Text("In reply to", "원본 메일")
_BELOW = Text("Below the body", "본문 아래에 붙는 내용")
_CHASE = Text("Then send", "답장이 없을 때 보낼 내용")
_THEN = Text("When they pick one", "시간을 고르면")
_BOOKS = Text(
    "I book it, invite them and free the other holds.",
    "일정을 잡아 초대하고, 나머지 시간은 비웁니다.",
)
_WAITING = Text(
    "Sent, and the times are held until a reply picks one.",
    "보냈습니다. 답장이 올 때까지 시간을 잡아 둡니다.",
)
_BOOKED = Text(
    "{sender} picked {time} for “{title}”, and it is booked. {note}",
    "{sender} 님이 고른 {time}에 “{title}” 일정을 잡았습니다. {note}",
)
_UNCLEAR = Text(
    "The reply picks none of the times plainly, so the holds are freed.",
    "답장에 고른 시간이 분명하지 않아 잡아 둔 시간을 비웠습니다.",
)
_OVER = Text(
    "The last of the times has passed with none picked.",
    "아무 시간도 고르지 않은 채 마지막 제안 시간이 지났습니다.",
)
_BOOK_ONE = Text(
    "There is a reply about “{title}”, below, that I couldn't book. To book it, pick a time.",
    "“{title}” 일정에 답장이 왔지만(아래) 예약하지 못했습니다. 직접 잡으려면 시간을 고르세요.",
)


class _Progress(BaseModel):
    """Where an offer stands once its mail has gone. It is stored as `Wait.progress`."""

    sent: SentMail
    holds: list[str]
    """The ids of the events that hold the times."""
    settled: Json = {}
    """The pinned arguments that can't be worked out again."""
    seen: list[str] = []
    """The fingerprints of the mails that were passed on to the owner."""
    quiet: bool = False
    """No chase is to go: it has gone, or somebody wrote."""
    pick: int | None = None
    by: str = ""
    said: str = ""
    """The opening of the reply that picked, which may ask for something too."""


def _progress(ctx: Context) -> _Progress:
    assert ctx.wait
    return _Progress.model_validate(ctx.wait.progress)


@for_owner
async def _settle(ctx: Context, offer: Json) -> Json:
    await check_replies_can_be_seen(ctx)
    check_recipients(ctx, _guests(offer))
    starts = list(dict.fromkeys(offer["starts"]))
    timed = all(isinstance(each, datetime) for each in starts)
    if not (offer["to"] and timed and 0 < len(starts) <= _MAX_TIMES):
        raise BadInput(_HOW_MANY.format(limit=_MAX_TIMES))
    if not is_sent(ctx):
        for start in starts:
            await time_to_wait_for(ctx, start)
    if (chase_at := await time_to_wait_for(ctx, offer["chase_at"])) and chase_at >= max(starts):
        raise BadInput(_CHASE_FIRST)
    zone = read_zone(offer["guest_zone"]).key if offer["guest_zone"] else None
    offer = offer | {"starts": starts, "chase_at": chase_at, "guest_zone": zone}
    if is_sent(ctx):  # an edit keeps what the guest has been told, and what was approved
        offer |= _progress(ctx).settled
    else:
        offer |= await _thread(ctx, offer["reply_to"])
        offer |= {"mail_zone": zone or ctx.asker.zone.key}
        offer |= {"clashing": await known_clashes(ctx, offer)}
    mail, chase = await mail_and_chase(ctx, offer)
    return offer | {"mail": mail, "chase": chase if chase_at else None}


async def _thread(ctx: Context, mail_id: str | None) -> Json:
    """What makes the offer an answer to that mail."""
    if mail_id is None:
        return {}
    stored, parsed = await fetch(ctx, mail_id)
    return as_reply_to(ctx, stored, parsed) | {"participants": [parsed.envelope.sender.address]}


def _guests(offer: Json) -> list[str]:
    return list(dict.fromkeys([*offer["to"], *(offer.get("attendees") or ())]))


@for_owner
async def _remarks(ctx: Context, offer: Json) -> dict[Text, str]:
    opened, taken = await open_named(ctx, "own"), dict[Text, str]()
    for start in () if is_sent(ctx) else offer["starts"]:
        for label, text in (await clashes(ctx, opened, meeting_at(offer, start))).items():
            taken[label] = f"{taken[label]}; {text}" if label in taken else text
    texts = {_MAIL: offer["mail"]}
    if (body := offer.get("body")) and offer["mail"].startswith(body):
        texts = {_BELOW: offer["mail"].removeprefix(body).strip()}
    if offer.get("chase"):
        texts[_CHASE] = offer["chase"]
    sender = dict(await sender_remarks(ctx, offer))
    if offer.get("answers"):
        sender |= {_SUBJECT: offer["subject"], _ANSWERS: offer["answers"]}
    return {**sender, **acting_remark(ctx), _THEN: ctx.say(_BOOKS), **taken, **texts}


def _next_wait(ctx: Context, offer: Json, progress: _Progress) -> Wait:
    chases = bool(offer["chase_at"]) and not progress.quiet
    return Wait(
        until=offer["chase_at"] if chases else max(offer["starts"]),
        about=ctx.say(_WAITING),
        mail=progress.sent.filter,
        progress=progress.model_dump(mode="json", exclude={"pick", "by", "said"}),
        changeable=["chase_at"],
        punctual=chases,
    )


def _current_wait(ctx: Context, offer: Json) -> Wait | None:
    return _next_wait(ctx, offer, _progress(ctx)) if ctx.wait else None


async def _hold(ctx: Context, offer: Json, sent: Json) -> Json:
    """Hold the times and start the wait. It follows the mail, so no hold lacks an offer."""
    holds = await hold_times(ctx, offer)
    mail = SentMail.of(ctx, offer["to"], offer["subject"] or offer["title"])
    settled = {name: offer[name] for name in _SETTLED}
    wait = _next_wait(ctx, offer, _Progress(sent=mail, holds=holds, settled=settled))
    return sent | {"held": len(holds), WAIT: wait.model_dump(mode="json")}


async def _release(ctx: Context, offer: Json) -> None:
    """Free the holds, even in the calendar of someone who has since withdrawn their access."""
    with suppress(BadInput):  # they have left the team
        owner = await teammate(ctx, offer["owner"], "owner") if offer["owner"] else None
        await free_holds(replace(ctx, owner=owner), _progress(ctx).holds if ctx.wait else [])


async def _check(ctx: Context, offer: Json) -> Wait:
    try:
        ctx = await acting_for(ctx, offer["owner"])
    except BadInput as refusal:
        raise Dropped(refusal.text) from None
    return await _check_replies(ctx, offer)


async def _check_replies(ctx: Context, offer: Json) -> Wait:
    """Look for a reply that picks a time. A guest's words can only choose among those offered."""
    assert ctx.wait
    progress = _progress(ctx)
    sent = progress.sent
    replies = [r for r in await replies_to(ctx, sent) if fingerprint(r[0]) not in progress.seen]
    for mail, in_thread in sorted(replies, key=lambda each: (each[1], each[0].date), reverse=True):
        sender = mail.envelope.sender
        told = REPLY.format(sender=sender, subject=offer["title"], words=mail.details.snippet)
        if not (in_thread and sender.address.lower() in sent.recipients):
            await ctx.workspace.tell(f"{sent.key}/{fingerprint(mail)}", ctx.asker, ctx.say(told))
            progress.seen = [*progress.seen[-_MAX_SEEN:], fingerprint(mail)]
            progress.quiet = True
            continue
        words = own_words((await fetch(ctx, mail.id))[1].body).partition("\n-- \n")[0]
        zone = guests_zone(ctx, offer)
        starts = [each.astimezone(zone) for each in offer["starts"]]
        names = [ctx.asker.name, ctx.asker.real_name or "", sender.name]
        pick = await asyncio.to_thread(picked, words, starts, mail.date.astimezone(zone), names)
        obstacle: Text | None = _UNCLEAR
        if pick is not None:
            obstacle = await obstacle_to(ctx, offer, offer["starts"][pick], progress.holds)
        if obstacle:
            await _ask_owner_to_book(ctx, offer)
            raise Dropped(obstacle, told)
        return ctx.wait.now_due(repeatable=True, pick=pick, by=str(sender), said=ctx.say(told))
    if ctx.now >= max(offer["starts"]):
        raise Dropped(_OVER)
    if progress != _progress(ctx):
        return _next_wait(ctx, offer, progress)
    return ctx.wait.now_due() if ctx.now >= ctx.wait.until else ctx.wait


async def _ask_owner_to_book(ctx: Context, offer: Json) -> None:
    meetings = [meeting_at(offer, start) for start in offer["starts"] if start > ctx.now]
    what = {"title": offer["title"], "attendees": _guests(offer), "owner": offer["owner"]}
    calls = {ctx.say(spell(m.start)): what | {"start": m.start, "end": m.end} for m in meetings}
    if calls:
        await ctx.chat.show_choices(
            ctx.say(_BOOK_ONE.format(title=offer["title"])), "create_event", calls
        )


async def _book(ctx: Context, offer: Json) -> Json:
    progress = _progress(ctx)
    assert progress.pick is not None
    ctx, start = replace(ctx, key=progress.sent.key), offer["starts"][progress.pick]
    opened, op = await open_named(ctx, "own"), await operation_of(ctx)
    meeting = replace(meeting_at(offer, start), attendees=_guests(offer))
    event = await opened.calendar.create(meeting, op)
    told = await notify(ctx, opened.calendar, op, meeting.attendees)
    await tell_owner(ctx, ADDED, event, "/owner")
    await free_holds(ctx, progress.holds)
    facts = {"sender": progress.by, "time": spell(start), "title": offer["title"]}
    note = ctx.say(_BOOKED.format(note=told.get("note", ""), **facts)).strip()
    await ctx.workspace.tell(ctx.key, ctx.asker, f"{note}\n{progress.said}")
    return opened.describe(event) | told | {"note": note, "untrusted": True}


def _chased(ctx: Context, offer: Json) -> Json:
    progress = _progress(ctx).model_copy(update={"quiet": True})
    return {WAIT: _next_wait(ctx, offer, progress).model_dump(mode="json")}


@for_owner
async def _confirm(ctx: Context, offer: Json) -> Json | None:
    if ctx.wait is None:
        return (sent := await found_in_sent(ctx)) and await _hold(ctx, offer, sent)
    if _progress(ctx).pick is not None:
        return await _book(ctx, offer)
    return await found_in_sent(chase_context(ctx)) and _chased(ctx, offer)


@for_owner
async def _carry_on(ctx: Context, offer: Json) -> Json:
    """Take the offer's next step: its mail, its booking or its chase."""
    to, subject = offer["to"], offer["subject"] or offer["title"]
    if ctx.wait is None:
        thread = {"references": offer["references"].split(), "thread": offer["thread"]}
        return await _hold(
            ctx, offer, await deliver(ctx, to, None, subject, offer["mail"], **thread)
        )
    if _progress(ctx).pick is not None:
        return await _book(ctx, offer)
    await deliver(chase_context(ctx), to, None, body=offer["chase"], **await in_its_thread(ctx))
    return _chased(ctx, offer)


@tool(
    category="calendar",
    effect=Effect.WRITE,
    private=True,
    title=Text("Offer times", "시간 제안"),
    resolve=_settle,
    remarks=_remarks,
    confirm=_confirm,
    waits=_current_wait,
    check=_check,
    release=_release,
)
async def offer_times(
    ctx: Context,
    *,
    to: Addresses,
    title: Line,
    starts: Annotated[
        list[Moment], BeforeValidator(as_list), Text("Times", "제안 시간"), "Up to 5"
    ],
    minutes: Annotated[int, Field(ge=5, le=1440), Text("Minutes", "소요 시간(분)")] = 30,
    body: Annotated[
        LongText | None, "A greeting and the purpose. The times and the question follow"
    ] = None,
    chase_at: ChaseAt = None,
    guest_zone: Annotated[
        Line | None, Text("Guest's time zone", "상대의 시간대"), "To show them the times in"
    ] = None,
    attendees: Annotated[Addresses | None, "Others to invite once it is booked"] = None,
    owner: Owner = None,
    reply_to: Annotated[MailId | None, "The guest's mail, to answer in its thread"] = None,
    mail: Pinned = "",
    chase: Pinned = "",
    subject: Pinned = "",
    thread: Pinned = "",
    answers: Pinned = "",
    mail_zone: Pinned = "",
    references: Pinned = "",
    participants: Annotated[list[str] | None, PINNED, PARTICIPANTS] = None,
    clashing: Annotated[list[str] | None, PINNED] = None,
) -> Json:
    """Mail times to an outside guest and hold them. The one that they pick is booked."""
    when = {"starts": starts, "minutes": minutes, "chase_at": chase_at, "mail_zone": mail_zone}
    who = {"to": to, "attendees": attendees, "owner": owner, "participants": participants}
    texts = {"title": title, "subject": subject, "mail": mail, "chase": chase, "answers": answers}
    rest = {"references": references, "thread": thread, "clashing": clashing}
    return await _carry_on(ctx, when | who | texts | rest)
