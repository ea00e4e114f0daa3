"""Watches for new mail that matches, and tells of it, files it, or has the model see to it."""

import re
from dataclasses import replace
from datetime import datetime, time, timedelta
from typing import Annotated

from integrations.failures import BadInput
from integrations.json_data import Json
from integrations.mail.mailbox import Listed, Query
from integrations.store.database import derive_id
from integrations.wording import Text, shortened
from tools import Context, Effect, tool
from tools.arguments import Line, LongText, Moment
from tools.later import MAX_WAIT, time_to_wait_for
from tools.mail.common import name_words
from tools.mail.organizing import MAX_MAILS, TITLES, Change, checked_label, organize
from tools.mail.replies import fingerprint, own_mailbox
from tools.mail.search_terms import Terms, read_terms
from tools.mail.searching import MAX_ALTERNATIVES, any_of, with_terms
from tools.registry import PARTICIPANTS
from tools.waits import WAIT, MailFilter, Wait
from tools.when.spelling import spell

_MAX_NAMED = 10
_MAX_READ = 25
_MAX_REMEMBERED = 1000
_OVERLAP = timedelta(hours=1)
"""How much earlier than the last look a mail may be dated, and still be new."""

_BOTH = Text(
    "Give “action” or “instruction”, not both.", "“action”과 “instruction” 중 하나만 적어 주세요."
)
_UNCLEAR = Text(
    "A watch takes a sender, and words with up to {limit} alternatives. It can't use: {parts}",
    "보낸 사람과 검색어(OR는 {limit}가지까지)로만 감시합니다. 쓸 수 없는 조건: {parts}",
)
_ALL_MAIL = Text(
    "Say which mail to file: give a sender or words.",
    "정리할 메일의 보낸 사람이나 검색어를 알려 주세요.",
)
_WATCHING = Text(
    "I'm watching for such mail until {time}.", "{time}까지 해당하는 메일을 지켜봅니다."
)
_OVER = Text("The watch is over.", "메일 감시가 끝났습니다.")
_CAME = Text(
    "New mail that you are watching for ({count}):", "기다리시던 메일이 왔습니다({count}통):"
)
_FILED = Text(
    "{what}: {count} that came, of which {left} couldn't be changed.",
    "{what}: 새 메일 {count}통 중 {left}통은 처리하지 못했습니다.",
)
_NOTE = Text("⚠️ Built-in mailbox", "⚠️ 내장 메일함")
_ONLY_IMPORTS = Text(
    "It gets only mail that is imported. Link yours with /nod connect.",
    "가져온 메일만 들어옵니다. /nod connect로 내 메일함을 연결해 주세요.",
)


def _terms(ctx: Context, watch: Json) -> Terms:
    terms = read_terms(watch.get("query") or "", ctx.now)
    if watch.get("sender"):
        terms.groups.append([("sender", watch["sender"])])
    return terms


async def _resolve(ctx: Context, watch: Json) -> Json:
    if watch["action"] and watch["instruction"]:
        raise BadInput(_BOTH)
    # A mention is settled now, so that the card shows whom it means.
    watch |= {"sender": " ".join(name_words(ctx, watch["sender"] or "")) or None}
    terms = _terms(ctx, watch)
    out_of_reach = terms.since or terms.before or terms.folder in ("sent", "drafts")
    if terms.unknown or out_of_reach or terms.alternative_count > MAX_ALTERNATIVES:
        parts = " ".join(terms.unknown) or watch["query"]
        raise BadInput(_UNCLEAR.format(limit=MAX_ALTERNATIVES, parts=parts))
    if watch["action"] and not terms.groups:
        raise BadInput(_ALL_MAIL)
    until = watch["until"] or ctx.now + MAX_WAIT
    if not isinstance(until, datetime):
        until = datetime.combine(until, time(23, 59), ctx.asker.zone)
    label = checked_label(watch["action"], watch["label"])
    return watch | {
        "until": await time_to_wait_for(ctx, until.replace(second=0, microsecond=0)),
        "label": label,
    }


async def _remarks(ctx: Context, watch: Json) -> dict[Text, str]:
    linked = (await ctx.accounts.mailbox(ctx.asker)).linked
    return {} if linked else {_NOTE: ctx.say(_ONLY_IMPORTS)}


def _wait(ctx: Context, watch: Json, progress: Json | None = None) -> Wait:
    """The watch's wait. It begins at approval, so old mail never matches."""
    begun = {"since": ctx.now.replace(microsecond=0).isoformat(), "seen": []}
    earlier = {name: ctx.wait.progress[name] for name in begun} if ctx.wait else begun
    return Wait(
        until=watch["until"],
        about=ctx.say(_WATCHING.format(time=spell(watch["until"]))),
        mail=MailFilter(words=(watch["sender"] or "").split()),
        progress=progress or earlier,
        changeable=["until", "action", "label", "instruction"],
    )


async def _check_mail(ctx: Context, watch: Json) -> Wait:
    """Look for matching mail that is new. The wait is due if there is some, or if time is up."""
    assert ctx.wait
    mailbox, terms, progress = await own_mailbox(ctx), _terms(ctx, watch), ctx.wait.progress
    since = datetime.fromisoformat(progress["since"])
    new = Query(
        since=since,
        before=watch["until"],
        unread=terms.unread,
        folder="inbox",
        limit=MAX_MAILS,
        flags=terms.flags,
    )
    queries = [with_terms(ctx, new, each) for each in terms.alternatives()]
    found = await any_of(mailbox, queries)
    # A service's search may lag behind its listing.
    latest = (await mailbox.search(replace(new, limit=_MAX_NAMED))).messages
    unindexed = [mail for mail in latest if any(_visibly_matches(mail, query) for query in queries)]
    mails = {mail.id: mail for mail in found.messages + unindexed}
    fresh = {
        _seen_key(mail): {
            "id": mail.id,
            "from": str(mail.envelope.sender),
            "subject": mail.envelope.subject,
            "opening": mail.details.snippet,
        }
        for mail in mails.values()
        if _seen_key(mail) not in progress["seen"]
        and (mail.details.attachments or not terms.has_attachment)
    }
    if not fresh and ctx.now < ctx.wait.until:
        return ctx.wait
    # If some weren't listed, the next look must reach back as far as this one.
    following = since if found.unlisted else max(since, ctx.now - _OVERLAP)
    seen = [*progress["seen"], *fresh][-_MAX_REMEMBERED:]
    return ctx.wait.now_due(
        repeatable=True,
        found=list(fresh.values()),
        then={"since": following.isoformat(), "seen": seen},
    )


def _seen_key(mail: Listed) -> str:
    """Identify a mail by its words and its hour, since a daily report may read the same."""
    return f"{fingerprint(mail)}{int(mail.date.timestamp()) // 3600:x}"


def _visibly_matches(mail: Listed, query: Query) -> bool:
    """Whether a mail's sender, subject and snippet alone show that it matches."""
    words = set(re.findall(r"\w+", f"{mail.envelope.subject} {mail.details.snippet}".casefold()))
    sender = str(mail.envelope.sender).casefold()
    has_words = all(word.casefold() in words for word in query.words)
    has_sender = all(word.casefold() in sender for word in query.sender)
    return has_words and has_sender and not query.recipient


@tool(
    category="mail",
    effect=Effect.WRITE,
    private=True,
    repeatable=True,
    title=Text("Watch for mail", "메일 기다리기"),
    resolve=_resolve,
    remarks=_remarks,
    waits=_wait,
    check=_check_mail,
)
async def watch_mail(
    ctx: Context,
    *,
    sender: Annotated[Line | None, Text("From", "보낸 사람"), PARTICIPANTS] = None,
    query: Line | None = None,
    until: Annotated[Moment | None, Text("Until", "기한"), "At most 90 days"] = None,
    action: Annotated[Change | None, Text("Action", "작업")] = None,
    label: Annotated[Line | None, Text("Label", "라벨")] = None,
    instruction: Annotated[LongText | None, Text("Instruction", "지시"), "For you, then"] = None,
) -> Json:
    """Watch for new mail. Tell the asker of it, or do an action or an instruction. Use this, not \
a task, to wait for mail."""
    assert ctx.wait
    found, key = ctx.wait.progress["found"], derive_id(ctx.key, ctx.wait.progress["then"]["seen"])
    if found and action:
        if left := await organize(ctx, [each["id"] for each in found], action, label):
            failed = _FILED.format(what=TITLES[action], count=len(found), left=left)
            await ctx.workspace.tell(key, ctx.asker, ctx.say(failed))
    elif found and instruction:
        mails = "\n\n".join(
            "\n".join(f"{k}: {v}" for k, v in each.items()) for each in found[:_MAX_READ]
        )
        more = f"\n\n(And {len(found) - _MAX_READ} more.)" if len(found) > _MAX_READ else ""
        await ctx.follow_ups.start_turn(key, instruction, mails + more)
    elif found:
        lines = [
            f"• {shortened(e['from'], 80)}: {shortened(e['subject'], 120)}"
            for e in found[:_MAX_NAMED]
        ]
        if len(found) == 1:
            lines.append(found[0]["opening"])
        if len(found) > _MAX_NAMED:
            lines.append("…")
        heading = ctx.say(_CAME.format(count=len(found)))
        await ctx.workspace.tell(key, ctx.asker, "\n".join([heading, *lines]))
    if ctx.now >= ctx.wait.until:
        return {"note": ctx.say(_OVER)}
    return {WAIT: _wait(ctx, {"sender": sender, "until": until}, ctx.wait.progress["then"])}
