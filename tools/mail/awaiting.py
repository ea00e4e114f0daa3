"""Finds the conversations in which someone owes an answer."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Literal

from integrations.mail.mailbox import Found, Listed, Mailbox, Query
from integrations.mail.many import for_each

Party = Literal["me", "them"]

_MAX_ANSWERS = 100
_MAX_THREADS_ASKED = 20


async def awaiting_answer(
    mailbox: Mailbox, found: Found, party: Party, own: Collection[str], limit: int
) -> Found:
    """Those of the found mails that end a conversation, and that `party` has yet to answer."""
    latest = {mail.details.thread or mail.id: mail for mail in reversed(found.messages)}
    asking = [m for m in found.messages if m in latest.values() and _expects_answer(m, party, own)]
    if not asking:
        return replace(found, messages=[])
    since = Query(
        since=asking[-1].date, folder="sent" if party == "me" else "all", limit=_MAX_ANSWERS
    )
    later = await mailbox.search(since)
    still = [mail for mail in asking if not _answered(mail, later.messages, party, own)]
    # If that listing was cut short, ask for the threads of the mails that it didn't reach.
    partial = later.more or later.unlisted
    oldest = later.messages[-1].date if later.messages and not later.unlisted else None
    unsure = [m.id for m in still[:limit] if partial and (oldest is None or m.date < oldest)]
    threads = await for_each(unsure[:_MAX_THREADS_ASKED], mailbox.thread)
    sure = [mail for mail in still[:limit] if mail.id not in unsure or threads.get(mail.id)]
    waiting = [m for m in sure if not _answered(m, threads.get(m.id) or (), party, own)]
    return Found(waiting, found.more or len(sure) < len(still), found.unlisted)


def _expects_answer(mail: Listed, party: Party, own: Collection[str]) -> bool:
    """Whether it expects an answer. Bulk mail, a note to oneself and a mere copy don't."""
    to, cc = (
        {each.address.lower() for each in some} for some in (mail.envelope.to, mail.envelope.cc)
    )
    if party == "them":
        return bool(to - set(own)) and not mail.details.bulk
    copied = cc.intersection(own) and not to.intersection(own)
    return not (mail.details.bulk or copied or _is_mine(mail, own))


def _answered(mail: Listed, others: Sequence[Listed], party: Party, own: Collection[str]) -> bool:
    """Whether `party` wrote later in its thread. An automatic reply doesn't count."""
    return any(
        other.details.thread == mail.details.thread
        and other.date >= mail.date
        and _is_mine(other, own) == (party == "me")
        and not other.details.automatic
        for other in others
    )


def _is_mine(mail: Listed, own: Collection[str]) -> bool:
    return mail.folder == "sent" or mail.envelope.sender.address.lower() in own
