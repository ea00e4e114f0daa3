"""Whom a mail is from, on its card and in its headers."""

from collections.abc import Mapping
from dataclasses import replace

from integrations.json_data import Json
from integrations.mail.mailbox import Contact, Mailbox
from integrations.mail.message import Mail
from integrations.wording import Text
from tools import Context
from tools.mail.common import for_card

_FROM = Text("From", "보낸 사람")
_REPLY_TO = Text("Replies go to", "회신 주소")
_PRIVATE_ADDRESS = Text("your linked mailbox", "연결된 내 메일함")
_NOT_DELIVERED = Text("⚠️ Not delivered", "⚠️ 발송되지 않음")
_ONLY_SAVED = Text(
    "This will only be saved in the built-in mailbox. To send mail, link yours with /nod connect.",
    "내장 메일함에 저장만 됩니다. 실제로 보내려면 /nod connect로 메일함을 연결해 주세요.",
)


async def signed(ctx: Context, mailbox: Mailbox, mail: Mail) -> Mail:
    """The mail with the asker's name, and the address where replies should reach them."""
    reply_to = mailbox.address if mailbox.linked else ctx.asker.email
    return replace(mail, reply_to=reply_to, author=await _name(ctx, mailbox))


async def sender_remarks(ctx: Context, _: Json) -> Mapping[Text, str]:
    """A card's lines on how its mail will leave."""
    mailbox = await ctx.accounts.mailbox(ctx.asker)
    if not mailbox.delivers:
        return {_NOT_DELIVERED: ctx.say(_ONLY_SAVED)}
    known = _is_known_address(ctx, mailbox)
    hidden = mailbox.linked and not (known or ctx.chat.private)
    address = ctx.say(_PRIVATE_ADDRESS) if hidden else mailbox.address
    remarks = {_FROM: str(Contact(await _name(ctx, mailbox), address))}
    if ctx.asker.email and not (mailbox.linked or known):
        remarks[_REPLY_TO] = ctx.asker.email
    return remarks


async def _name(ctx: Context, mailbox: Mailbox) -> str:
    own = mailbox.linked or _is_known_address(ctx, mailbox)
    name = await mailbox.sender_name() or (ctx.asker.real_name if own else "")
    return "" if "=?" in name else " ".join(for_card(name).split())  # `=?…?=` would be decoded


def _is_known_address(ctx: Context, mailbox: Mailbox) -> bool:
    return mailbox.address.lower() == (ctx.asker.email or "").lower()
