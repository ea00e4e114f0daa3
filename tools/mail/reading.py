"""Searching and reading mail."""

import asyncio
import re
from datetime import date, datetime, time, timedelta
from typing import Annotated, Literal
from unicodedata import normalize

from pydantic import Field, TypeAdapter

from integrations.failures import BadInput
from integrations.json_data import Json
from integrations.mail.mailbox import Envelope, Listed, Query, Stored
from integrations.mail.reading import ParsedMail, parse_mail
from integrations.wording import Language, Text
from tools import Context, Effect, tool
from tools.arguments import Line, LongText, Moment
from tools.context import PersonId
from tools.examples import mail as examples
from tools.examples.markup import ItemOf
from tools.when.spelling import spell

_MAX_TERMS = 24
_MAX_RESULTS = 100
_MAX_SHOWN_RECIPIENTS = 3
# Models write a mail service's operators, whatever the schema says.
_TERM = re.compile(r'(?:(from|to|subject|is|in):)?(?:["“]([^"“”]*)["”]|(\S+))', re.I)
_CARD_TEXT = TypeAdapter[str](LongText)

_TOO_MANY_WORDS = Text(
    "A search takes up to {limit} words. Keep the most telling ones.",
    "검색어는 {limit}개까지 쓸 수 있습니다. 핵심 단어만 남겨 주세요.",
)
_BACKWARDS = Text("“until” must come after “since”.", "끝 시각은 시작 시각보다 뒤여야 합니다.")
BUILT_IN = Text(
    "This is Nodbot's built-in mailbox, which holds only what was imported or sent here. "
    "To see your own mail, link it with /nod connect.",
    "Nodbot의 내장 메일함이며, 가져온 메일과 여기서 보낸 메일만 들어 있습니다. "
    "내 메일을 보려면 /nod connect로 연결해 주세요.",
)
_MORE = Text(
    "More mail may match. Narrow the search, or set “until” to go further back.",
    "일치하는 메일이 더 있을 수 있습니다. 조건을 좁히거나 until로 더 이전 메일을 찾아보세요.",
)
_NO_MAIL = Text("I found no such mail.", "해당하는 메일을 찾지 못했습니다.")

MailId = Annotated[Line, ItemOf("search_email", (("limit", 50),))]


def _line(language: Language, mail: Json) -> str:
    sent = datetime.fromisoformat(mail["date"])
    when = f"{spell(sent.date())[language]} {sent:%H:%M}"
    return f"{mail['subject']} · {mail.get('sender_name') or mail['sender']} · {when}"


def _show_found(language: Language, _: Json, found: Json) -> str:
    lines = [f"• {_line(language, each)}" for each in found["messages"]] or [_NO_MAIL[language]]
    return "\n".join([*lines, found.get("note", "")]).strip()


def _show_mail(language: Language, _: Json, mail: Json) -> str:
    return f"{_line(language, mail)}\n\n{mail['body']}"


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
    query: Annotated[str, "Words that must all appear"] = "",
    sender: Annotated[str, "Name or address"] = "",
    recipient: str = "",
    since: Moment | None = None,
    until: Annotated[Moment | None, "A date includes that day"] = None,
    unread: bool | None = None,
    folder: Literal["inbox", "sent", "all"] | None = None,
    limit: Annotated[int, Field(ge=1)] = 20,
) -> Json:
    """Find the asker's mail, newest first. With no words or people, lists the inbox."""
    terms = _terms(query)
    words, states = terms[""], {each.lower() for each in terms["state"]}
    senders = [word for each in (sender, *terms["from"]) for word in name_words(ctx, each)]
    recipients = [word for each in (recipient, *terms["to"]) for word in name_words(ctx, each)]
    if len(words + senders + recipients) > _MAX_TERMS:
        raise BadInput(_TOO_MANY_WORDS.format(limit=_MAX_TERMS))
    start, end = _instant(ctx, since, days=0), _instant(ctx, until, days=1)
    if start and end and end <= start:
        raise BadInput(_BACKWARDS)
    if folder is None:
        anywhere = (words or senders or recipients) and "inbox" not in states
        folder = "sent" if "sent" in states else "all" if anywhere else "inbox"
    unread = True if "unread" in states else False if "read" in states else unread
    wanted = Query(words, senders, recipients, start, end, unread, folder, min(limit, _MAX_RESULTS))
    mailbox = await ctx.accounts.mailbox(ctx.asker)
    found = await mailbox.search(wanted)
    notes = [_MORE] * found.more + [BUILT_IN] * (not mailbox.linked)
    note = {"note": " ".join(map(ctx.say, notes))} if notes else {}
    return note | {"messages": [_row(ctx, each) for each in found.messages]}


@tool(
    category="mail",
    effect=Effect.READ,
    private=True,
    untrusted=True,
    examples=examples.READ,
    show=_show_mail,
)
async def read_email(
    ctx: Context,
    *,
    id: MailId,  # noqa: A002
    skip: Annotated[int, Field(ge=0), "Characters of the body already read"] = 0,
) -> Json:
    """Read one email, by its id from search_email. It stays unread."""
    stored, parsed = await fetch(ctx, id)
    envelope = parsed.envelope
    rarer = {
        "cc": list(map(str, envelope.cc)),
        "reply_to": list(map(str, parsed.headers.contacts("Reply-To"))),
        "unnamed_attachments": [each.kind for each in parsed.attachments if not each.name],
    }
    return {
        **_heading(ctx, id, envelope, stored.date),
        "to": list(map(str, envelope.to)),
        **{name: values for name, values in rarer.items() if values},
        "attachments": parsed.file_names,
        "body": parsed.body[skip:],  # last, so that a result which is cut loses only its end
    }


async def fetch(ctx: Context, message_id: str) -> tuple[Stored, ParsedMail]:
    stored = await (await ctx.accounts.mailbox(ctx.asker)).read(message_id)
    return stored, await asyncio.to_thread(parse_mail, stored.source)


def for_card(text: str) -> str:
    """A sender's text, less the characters that could make a card lie."""
    return _CARD_TEXT.validate_python(text)


def origin(ctx: Context, stored: Stored, parsed: ParsedMail) -> str:
    when = spell(stored.date.astimezone(ctx.asker.zone).replace(second=0))
    return for_card(f"{parsed.envelope.sender}, {ctx.say(when)}".lstrip(", "))


def name_words(ctx: Context, text: str) -> list[str]:
    """What to look for in a header. A mention or an address settles it; 님 and 씨 aren't a name."""
    for person in filter(None, map(ctx.mentioned.get, PersonId.all_in(text, ctx.asker.platform))):
        return [person.email] if person.email else person.name.split()
    if address := re.search(r"[^\s<>(),;:\"']+@[^\s<>(),;\"']+", text):
        return [address[0]]
    plain = re.sub(r"(?<=\S\S)[님씨](?!\S)|(?<=\s)[님씨](?!\S)", "", normalize("NFC", text))
    return re.findall(r"[^\s@<>(),;\"“”]+", plain)


def _terms(query: str) -> dict[str, list[str]]:
    terms: dict[str, list[str]] = {"": [], "from": [], "to": [], "state": []}
    for operator, phrase, word in _TERM.findall(normalize("NFC", query)):
        kind, text = operator.lower(), " ".join((phrase or word).split())
        if kind in ("is", "in") and text.lower() in ("read", "unread", "inbox", "sent"):
            kind = "state"
        if re.search(r"[^\W_]", text) and word != "AND":
            terms.get(kind, terms[""]).append(text)
    if not any(terms.values()) and query.strip(" *"):
        terms[""].append(query.strip())  # only symbols, which mustn't turn into "everything"
    return terms


def _instant(ctx: Context, moment: datetime | date | None, days: int) -> datetime | None:
    if moment is None or isinstance(moment, datetime):
        return moment
    return datetime.combine(moment + timedelta(days=days), time(), ctx.asker.zone)


def _heading(ctx: Context, message_id: str, envelope: Envelope, when: datetime) -> Json:
    name, address = envelope.sender.name, envelope.sender.address
    return {
        "id": message_id,
        "subject": envelope.subject,
        "sender": address or name,
        **({"sender_name": name} if name and address else {}),
        "date": when.astimezone(ctx.asker.zone).isoformat(timespec="seconds"),
    }


def _row(ctx: Context, mail: Listed) -> Json:
    row = _heading(ctx, mail.id, mail.envelope, mail.date)
    if mail.folder == "sent":
        row["sent_to"] = [each.address for each in mail.envelope.to[:_MAX_SHOWN_RECIPIENTS]]
    return row | ({"unread": True} if mail.unread else {})
