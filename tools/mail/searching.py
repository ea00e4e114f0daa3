"""Searching mail, with enough about each that it can be sorted without being opened."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import Annotated, Literal

from pydantic import Field

from integrations.failures import BadInput
from integrations.json_data import Json
from integrations.mail.mailbox import Found, Listed, Mailbox, Query
from integrations.wording import Language, Text
from tools import Context, Effect, tool
from tools.arguments import Moment
from tools.examples import mail as examples
from tools.mail.awaiting import Party, awaiting_answer
from tools.mail.common import BUILT_IN, heading, line_for, name_words, own_addresses
from tools.mail.search_terms import Term, read_terms

_MAX_TERMS = 24
MAX_ALTERNATIVES = 6
_MAX_RESULTS = 100
_MAX_SHOWN_RECIPIENTS = 3
_AWAITED_DAYS = 30

_TOO_MANY_WORDS = Text(
    "A search takes up to {limit} words. Keep the most telling ones.",
    "검색어는 {limit}개까지 쓸 수 있습니다. 핵심 단어만 남겨 주세요.",
)
_BACKWARDS = Text("“until” must come after “since”.", "끝 시각은 시작 시각보다 뒤여야 합니다.")
_MORE = Text(
    "More mail may match. Narrow the search, or set “until” to go further back.",
    "일치하는 메일이 더 있을 수 있습니다. 조건을 좁히거나 until로 더 이전 메일을 찾아보세요.",
)
_NO_MAIL = Text("I found no such mail.", "해당하는 메일을 찾지 못했습니다.")
_TOO_MANY_ORS = Text(
    "A search takes up to {limit} alternatives with OR. Split it.",
    "OR로 나눈 조건은 {limit}가지까지 쓸 수 있습니다. 나누어 검색해 주세요.",
)
_UNKNOWN = Text(
    "I didn't understand {parts}, and searched without that.",
    "{parts} 조건은 이해하지 못해 빼고 검색했습니다.",
)
_UNLISTED = Text(
    "{count} more match, which the mail service wouldn't show just now. Ask again in a minute.",
    "{count}통이 더 있지만 메일 서비스가 지금은 주지 않습니다. 1분 뒤에 다시 요청해 주세요.",
)
_RECENT = Text("This covers the last {days} days.", "최근 {days}일의 메일만 확인했습니다.")


def _show_found(language: Language, _: Json, found: Json) -> str:
    lines = [f"• {line_for(language, each)}" for each in found["messages"]] or [_NO_MAIL[language]]
    return "\n".join([*lines, found.get("note", "")]).strip()


@tool(
    category="mail",
    effect=Effect.READ,
    private=True,
    untrusted=True,
    examples=examples.SEARCH,
    show=_show_found,
)
async def search_email(
    ctx: Context,
    *,
    query: Annotated[str, "Words that must all appear. Also OR, label:, has:attachment"] = "",
    sender: Annotated[str, "Name or address"] = "",
    recipient: str = "",
    since: Moment | None = None,
    until: Annotated[Moment | None, "A date includes that day"] = None,
    unread: bool | None = None,
    bulk: Annotated[bool | None, "Only newsletters and the like, or none of them"] = None,
    awaiting: Annotated[Party | None, "Only threads that wait for this side's answer"] = None,
    folder: Literal["inbox", "sent", "drafts", "all"] | None = None,
    limit: Annotated[int, Field(ge=1), "Up to 100"] = 20,
) -> Json:
    """Find the asker's mail, newest first, with snippets. With no words or people, the inbox."""
    terms, limit = read_terms(query, ctx.now), min(limit, _MAX_RESULTS)
    terms.groups += [[term] for term in (("sender", sender), ("recipient", recipient)) if term[1]]
    if terms.alternative_count > MAX_ALTERNATIVES:
        raise BadInput(_TOO_MANY_ORS.format(limit=MAX_ALTERNATIVES))
    start = _instant(ctx, since, days=0) or terms.since
    end = _instant(ctx, until, days=1) or terms.before
    if start and end and end <= start:
        raise BadInput(_BACKWARDS)
    notes = [_UNKNOWN.format(parts=" ".join(terms.unknown)[:200])] if terms.unknown else []
    narrowed = terms.groups or terms.flags or terms.has_attachment
    where = folder or terms.folder or ("all" if narrowed else "inbox")
    if awaiting:
        where = "inbox" if awaiting == "me" else "sent"
        if start is None:
            notes.append(_RECENT.format(days=_AWAITED_DAYS))
            start = (end or ctx.now) - timedelta(days=_AWAITED_DAYS)
    most = _MAX_RESULTS if awaiting or terms.has_attachment or bulk is not None else limit
    unread = unread if terms.unread is None else terms.unread
    base = Query(
        since=start, before=end, unread=unread, folder=where, limit=most, flags=terms.flags
    )
    mailbox = await ctx.accounts.mailbox(ctx.asker)
    found = await any_of(mailbox, [with_terms(ctx, base, each) for each in terms.alternatives()])
    if terms.has_attachment:
        found = replace(found, messages=[m for m in found.messages if m.details.attachments])
    if bulk is not None:
        found = replace(found, messages=[m for m in found.messages if m.details.bulk == bulk])
    if awaiting:
        found = await awaiting_answer(mailbox, found, awaiting, own_addresses(ctx, mailbox), limit)
    if found.unlisted:
        notes.append(_UNLISTED.format(count=found.unlisted))
    if found.more or len(found.messages) > limit:
        notes.append(_MORE)
    if not mailbox.linked:
        notes.append(BUILT_IN)
    note = {"note": " ".join(map(ctx.say, notes))} if notes else {}
    return note | {"messages": [_row(ctx, each) for each in found.messages[:limit]]}


def with_terms(ctx: Context, query: Query, terms: Sequence[Term]) -> Query:
    words = [text for role, text in terms if role == "word"]
    sender, recipient = (
        [word for role, text in terms if role == wanted for word in name_words(ctx, text)]
        for wanted in ("sender", "recipient")
    )
    if len(words + sender + recipient) > _MAX_TERMS:
        raise BadInput(_TOO_MANY_WORDS.format(limit=_MAX_TERMS))
    return replace(query, words=words, sender=sender, recipient=recipient)


async def any_of(mailbox: Mailbox, queries: Sequence[Query]) -> Found:
    results = [await mailbox.search(query) for query in queries]
    mails = {mail.id: mail for found in results for mail in found.messages}
    merged = Found.newest(list(mails.values()), queries[0].limit, any(f.more for f in results))
    return replace(merged, unlisted=sum(found.unlisted for found in results))


def _instant(ctx: Context, moment: datetime | date | None, days: int) -> datetime | None:
    if moment is None or isinstance(moment, datetime):
        return moment
    return datetime.combine(moment + timedelta(days=days), time(), ctx.asker.zone)


def _row(ctx: Context, mail: Listed) -> Json:
    row, details = heading(ctx, mail.id, mail.envelope, mail.date), mail.details
    recipients = [each.address for each in mail.envelope.to[:_MAX_SHOWN_RECIPIENTS]]
    optional = {
        "sent_to": mail.folder in ("sent", "drafts") and recipients,
        "unread": mail.unread,
        "attachments": list(details.attachments),
        "bulk": details.bulk,
        "link": details.link,
    }
    usual = {"snippet": details.snippet, "thread": details.thread or mail.id}
    return row | usual | {name: value for name, value in optional.items() if value}
