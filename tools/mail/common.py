"""What the mail tools share: a mail by its id, and how one is named on cards and in results."""

import asyncio
import re
from datetime import datetime
from typing import Annotated

from pydantic import TypeAdapter

from integrations.json_data import Json
from integrations.mail.mailbox import Envelope, Mailbox, Stored
from integrations.mail.reading import ParsedMail, parse_mail
from integrations.wording import Language, Text, without_honorifics
from tools import Context
from tools.arguments import Line, LongText
from tools.examples.markup import ItemOf
from tools.when.spelling import spell

_MAX_REFERENCES = 20
_REPLY = re.compile(r"re(\[\d+\])?\s*:", re.I)
_CARD_TEXT = TypeAdapter[str](LongText)

BUILT_IN = Text(
    "This is Nodbot's built-in mailbox, which holds only what was imported or sent here. "
    "To see your own mail, link it with /nod connect.",
    "Nodbot의 내장 메일함이며, 가져온 메일과 여기서 보낸 메일만 들어 있습니다. "
    "내 메일을 보려면 /nod connect로 연결해 주세요.",
)

A_MAIL = ItemOf("search_email", (("limit", 50),))
MailId = Annotated[Line, A_MAIL]


def line_for(language: Language, mail: Json) -> str:
    sent = datetime.fromisoformat(mail["date"])
    when = f"{spell(sent.date())[language]} {sent:%H:%M}"
    return f"{mail['subject']} · {mail.get('sender_name') or mail['sender']} · {when}"


async def fetch(ctx: Context, message_id: str) -> tuple[Stored, ParsedMail]:
    stored = await (await ctx.accounts.mailbox(ctx.asker)).read(message_id)
    return stored, await asyncio.to_thread(parse_mail, stored.source)


def own_addresses(ctx: Context, mailbox: Mailbox) -> set[str]:
    return {mailbox.address.lower(), *ctx.asker.own_addresses}


def mailbox_has_changed(ctx: Context, mailbox: Mailbox) -> bool:
    """Whether it is another than the one recorded for the asker when their card was shown."""
    return ctx.asker.mailbox not in (None, mailbox.address.lower() if mailbox.linked else "")


def for_card(text: str) -> str:
    """A sender's text, less the characters that could make a card lie."""
    return _CARD_TEXT.validate_python(text)


def origin(ctx: Context, envelope: Envelope, date: datetime) -> str:
    when = spell(date.astimezone(ctx.asker.zone).replace(second=0))
    return for_card(f"{envelope.sender}, {ctx.say(when)}".lstrip(", "))


def name_words(ctx: Context, text: str) -> list[str]:
    """What to look for in a header. A mention or an address settles it; 님 and 씨 aren't a name."""
    if people := ctx.mentioned_in(text):
        return [people[0].email] if people[0].email else people[0].name.split()
    if address := re.search(r"[^\s<>(),;:\"']+@[^\s<>(),;\"']+", text):
        return [address[0]]
    return re.findall(r"[^\s@<>(),;\"“”]+", without_honorifics(text))


def heading(ctx: Context, message_id: str, envelope: Envelope, when: datetime) -> Json:
    name, address = envelope.sender.name, envelope.sender.address
    return {
        "id": message_id,
        "subject": envelope.subject,
        "sender": address or name,
        **({"sender_name": name} if name and address else {}),
        "date": when.astimezone(ctx.asker.zone).isoformat(timespec="seconds"),
    }


def prefixed(prefix: str, present: re.Pattern[str], subject: str) -> str:
    subject = " ".join(for_card(subject).split())
    return subject if present.match(subject) else f"{prefix} {subject}".strip()


def references_of(parsed: ParsedMail) -> list[str]:
    """A reply's References (RFC 5322). A long thread keeps its first mail and its latest ones."""
    ids = parsed.headers.message_ids
    if not ids("Message-ID"):
        return []
    earlier = ids("References") or ids("In-Reply-To")[:1]
    return [*earlier[:1], *earlier[1:][-_MAX_REFERENCES:], ids("Message-ID")[0]]


def as_reply_to(ctx: Context, stored: Stored, parsed: ParsedMail) -> Json:
    """The pinned arguments that put a mail in this one's thread, and name it on the card."""
    return {
        "subject": prefixed_re(parsed.envelope.subject),
        "references": " ".join(references_of(parsed)),
        "thread": stored.thread,
        "answers": origin(ctx, parsed.envelope, stored.date),
    }


def prefixed_re(subject: str) -> str:
    return prefixed("Re:", _REPLY, subject)
