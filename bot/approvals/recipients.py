"""Flags a recipient whom only outside text named, or whom nothing did."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from bot.approvals.taint import Taint
from bot.chat.views import Field
from bot.config.policy_rules import outsiders
from integrations.failures import Failure
from integrations.json_data import Json
from integrations.llm.messages import Source
from integrations.mail.mailbox import Query
from integrations.wording import Text
from tools import Context
from tools.registry import PARTICIPANTS, Tool

_MAX_LOOKED_UP = 10
_SECONDS = 5
_FLAGS = {
    Source.OUTSIDE: Text(
        "⚠️ Named only in mail, a page, a file or an outsider's words",
        "⚠️ 메일, 웹 페이지, 파일 또는 외부인의 글에만 나온 주소",
    ),
    None: Text(
        "⚠️ Nobody gave this address, so it may be a guess",
        "⚠️ 아무도 알려 주지 않아 추측일 수 있는 주소",
    ),
}


async def recipient_flags(
    ctx: Context, tool: Tool, arguments: Json, before: Json, taint: Taint
) -> list[Field]:
    """A card's warnings. Teammates, participants and past recipients are never flagged."""
    taking_part = {name: v for name, v in arguments.items() if tool.is_marked(name, PARTICIPANTS)}
    known = {*ctx.asker.own_addresses, *_addresses(before), *_addresses(taking_part)}
    known |= {(person.email or "").lower() for person in ctx.mentioned.values()}
    given = _addresses({name: v for name, v in arguments.items() if name not in tool.pinned})
    sources = {each: taint.source_of(each) for each in given if each not in known}
    doubted = [each for each, source in sources.items() if source in _FLAGS]
    familiar = set()
    with suppress(Failure, TimeoutError):  # a flag too many is the safe side
        async with asyncio.timeout(_SECONDS):
            for address in doubted[:_MAX_LOOKED_UP]:
                if await _is_familiar(ctx, address):
                    familiar.add(address)
    return [
        Field(label=ctx.say(label), value=", ".join(flagged))
        for source, label in _FLAGS.items()
        if (flagged := [a for a in doubted if sources[a] is source and a not in familiar])
    ]


def with_flags_kept(fields: Sequence[Field], old: Sequence[Field], arguments: Json) -> list[Field]:
    """The fields after an edit, with the flags of the addresses that are still there."""
    labels = {label for text in _FLAGS.values() for label in (text.en, text.ko)}
    present = _addresses(arguments)
    kept = [
        Field(label=flag.label, value=", ".join(still))
        for flag in old
        if flag.label in labels and (still := [a for a in flag.value.split(", ") if a in present])
    ]
    return sorted([*fields, *kept], key=lambda field: field.long)


async def _is_familiar(ctx: Context, address: str) -> bool:
    if await ctx.directory.with_address(address):
        return True
    if not ctx.chat.private:  # or a channel would learn whom the asker has written to
        return False
    mailbox = await ctx.accounts.mailbox(ctx.asker)
    sent = await mailbox.search(Query(recipient=[address], folder="sent", limit=3))
    written_to = (each for mail in sent.messages for each in mail.envelope.to + mail.envelope.cc)
    return any(each.address.lower() == address for each in written_to)


def _addresses(arguments: Json) -> list[str]:
    return [each.lower() for each in outsiders(arguments, ())]
