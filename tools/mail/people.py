"""Turns a name or a mention into an address that someone really has."""

import asyncio
import unicodedata

from integrations.failures import BadInput, Failure
from integrations.json_data import Json
from integrations.mail.mailbox import Contact, Query
from integrations.wording import Language, Text, begins_a_word, folded
from tools import Context, Effect, tool
from tools.arguments import Line
from tools.context import Person, QuotesOutsider
from tools.examples import mail as examples
from tools.mail.common import BUILT_IN, for_card, name_words

_MAX_RECENT_MAILS = 25
_MAX_WORDS = 6
_MAX_SHOWN = 8
_MAX_NAME_LENGTH = 60
_MAILBOX_SECONDS = 12

_WHICH = Text(
    "More than one person fits “{name}”: {people}. Which one do you mean?",
    "“{name}”에 해당하는 사람이 여럿입니다: {people}. 누구를 말씀하시나요?",
)
_NOBODY = Text(
    "I found nobody called “{name}” in the team or your recent mail. What is their address?",
    "팀과 최근 메일에서 “{name}”을(를) 찾지 못했습니다. 이메일 주소를 알려 주세요.",
)
_BOTH = Text("{first} {second}", "{first} {second}")
_NO_MEMBER = Text(
    "Nobody in the team is called “{name}”. Give their address, "
    "or I can look in your mail with search_email, which answers in private.",
    "팀에 “{name}”(이)라는 사람이 없습니다. 주소를 알려 주시거나, "
    "search_email로 메일에서 찾아 다이렉트 메시지로 알려 드릴 수 있습니다.",
)
_NO_ADDRESS = Text(
    "{name} is in the team, but I don't know their email address. What is it?",
    "{name} 님은 팀원이지만 이메일 주소를 모릅니다. 주소를 알려 주세요.",
)
_UNSEARCHED = Text(
    "Your mailbox couldn't be searched, so I looked only in the team.",
    "메일함을 검색하지 못해 팀원 중에서만 찾았습니다.",
)


def _show(language: Language, _: Json, found: Json) -> str:
    return f"{found['name']}: {found['address']}"


# It isn't `private`, or every mail to a teammate would leave the channel where it was asked for.
# So it opens the mailbox only where the asker alone can see. Senders choose their own names.
@tool(category="mail", effect=Effect.READ, examples=examples.PERSON, show=_show)
async def find_person(ctx: Context, *, name: Line) -> Json:
    """Find someone's email address, and a teammate's time zone. Never guess an address."""
    words = name_words(ctx, name)[:_MAX_WORDS]
    members = ctx.mentioned_in(name)
    correspondents: list[Contact] = []
    note = {}
    if words and not members:
        members = await _members(ctx, words)
        try:
            correspondents = await _correspondents(ctx, words) if ctx.chat.private else []
        except (Failure, TimeoutError):
            if not members:
                raise
            note["note"] = ctx.say(_UNSEARCHED)
    matches = {
        (_address(ctx, m) or m.id).lower(): Contact(m.name, _address(ctx, m)) for m in members
    }
    teammates = len(matches)
    if any(_has_whole_words(each.name, words) for each in members):  # Min is then not Minsu
        correspondents = [each for each in correspondents if _has_whole_words(each.name, words)]
    for contact in correspondents:
        matches.setdefault(contact.address.lower(), contact)
    if not matches:
        reason = (_NOBODY if ctx.chat.private else _NO_MEMBER).format(name=name[:100])
        if ctx.chat.private and not (await ctx.accounts.mailbox(ctx.asker)).linked:
            reason = _BOTH.format(first=reason, second=BUILT_IN)
        raise BadInput(reason)
    match, *others = matches.values()
    if others:
        shown = [str(each) for each in matches.values()]
        if len(shown) > _MAX_SHOWN:
            shown[_MAX_SHOWN:] = ["…"]
        error = QuotesOutsider if len(matches) > teammates else BadInput
        raise error(_WHICH.format(name=name[:100], people="; ".join(shown)))
    if not match.address:
        raise BadInput(_NO_ADDRESS.format(name=match.name))
    source: Json = {"source": "recent mail", "untrusted": True}
    if members:
        source = {"source": "team", "id": members[0].id}
        source |= {"zone": members[0].zone.key} if members[0].zone_known else {}
    return {"name": match.name, "address": match.address, **source, **note}


def _address(ctx: Context, member: Person) -> str:
    """The member's shared address. In private, the asker may be told an unshared one of theirs."""
    own = member.own_addresses if member.id == ctx.asker.id and ctx.chat.private else []
    return member.email or next(iter(own), "")


async def _members(ctx: Context, words: list[str]) -> list[Person]:
    if "@" in words[0]:
        member = await ctx.directory.with_address(words[0])
        return [member] if member else []
    return await ctx.directory.named(" ".join(words))


async def _correspondents(ctx: Context, words: list[str]) -> list[Contact]:
    """Those who wrote to the asker, and those whom the asker wrote to."""
    mailbox = await ctx.accounts.mailbox(ctx.asker)
    async with asyncio.timeout(_MAILBOX_SECONDS):
        received = await mailbox.search(Query(sender=words, limit=_MAX_RECENT_MAILS))
        sent = await mailbox.search(Query(recipient=words, folder="sent", limit=_MAX_RECENT_MAILS))
    people = [mail.envelope.sender for mail in received.messages if mail.folder != "sent"]
    people += [each for mail in sent.messages for each in mail.envelope.to + mail.envelope.cc]
    return [
        Contact(for_card(each.name[:_MAX_NAME_LENGTH]), for_card(each.address))
        for each in people
        if each.address and all(_fits(word, each) for word in words)
    ]


def _fits(word: str, contact: Contact) -> bool:
    """Whether a word is the contact's address, or begins a word of their name or address."""
    if "@" in word:
        return word.lower() == contact.address.lower()
    known = unicodedata.normalize("NFC", f"{contact.name} {contact.address.partition('@')[0]}")
    return begins_a_word(word.lower(), known.lower())


def _has_whole_words(name: str, words: list[str]) -> bool:
    return set(folded(*words).split()) <= set(folded(name).split())
