"""Applies the answers that guests have mailed to invitations which Nodbot sent."""

import asyncio
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from datetime import timedelta

from integrations.calendar.events import Event, Reply
from integrations.charsets import decode
from integrations.failures import Failure
from integrations.mail.mailbox import Query
from tools import Context
from tools.calendar.common import BUILT_IN, INVITED, TEAM
from tools.mail.common import fetch

_MAX_MEETINGS = 5
_MAX_MAILS = 20
_TIMEOUT_SECONDS = 6
_KEPT_FOR = timedelta(days=90)


async def take_replies(ctx: Context, events: Sequence[Event]) -> bool:
    """Look for answers to the first few meetings that are still to come. Say if any was news."""
    own = (each for each in events if not each.id.startswith((BUILT_IN, INVITED, TEAM)))
    coming = [
        e for e in own if e.attendees and not e.organizer and e.span(ctx.asker.zone)[1] > ctx.now
    ]
    meetings = list({each.series or each.id: each for each in coming}.values())[:_MAX_MEETINGS]
    changed = False
    if meetings and await (calendar := await ctx.accounts.calendar(ctx.asker)).reads_replies():
        with suppress(Failure, TimeoutError):  # the agenda matters more
            async with asyncio.timeout(_TIMEOUT_SECONDS):
                for event in meetings:
                    async for reply in _replies_to(ctx, event):
                        changed |= await calendar.take_reply(event.id, reply)
    return changed


async def _replies_to(ctx: Context, event: Event) -> AsyncIterator[Reply]:
    """The iCalendar parts of guests' mails. Mail programs put the title in an answer's subject."""
    guests, words = {each.lower() for each in event.attendees}, re.findall(r"\w+", event.title)[:3]
    mailbox = await ctx.accounts.mailbox(ctx.asker)
    found = await mailbox.search(Query(words, since=ctx.now - _KEPT_FOR, limit=_MAX_MAILS))
    for mail in reversed(found.messages):
        sender, subject = mail.envelope.sender.address.lower(), mail.envelope.subject
        if sender in guests and mail.folder != "sent" and all(word in subject for word in words):
            _, parsed = await fetch(ctx, mail.id)
            for part in parsed.attachments:
                if part.kind in ("text/calendar", "application/ics"):
                    yield Reply(sender, mail.date, decode(part.content[:200_000], "utf-8"))
