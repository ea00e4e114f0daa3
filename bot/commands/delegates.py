"""Lets a teammate see and manage one's calendar, and withdraws that."""

import re
from collections.abc import Sequence

from sqlalchemy import delete, select

from bot.chat.events import Click
from bot.chat.menu import Option
from bot.chat.places import Place
from bot.chat.views import Button, Notice, View
from bot.commands.buttons import button
from bot.commands.registry import Request, command
from bot.queues.keys import Topic
from bot.toolbox.outcome import State
from integrations.failures import BadInput
from integrations.store.tables import actions, delegates
from integrations.wording import Text
from tools.context import Person
from tools.naming import teammate

_MAX_DELEGATES = 10
_REMOVE = re.compile(r"^(?:remove|withdraw|revoke|off|해제)\s+|\s+(?:remove|off|해제)$", re.I)
_NOBODY = Text(
    "Nobody manages your calendar. Let someone with /nod delegate @person.",
    "내 캘린더를 관리하는 사람이 없습니다. /nod delegate @사람으로 맡길 수 있습니다.",
)
_YOURS = Text(
    "These can see and manage your calendar, but not private events or your mail: {names}.",
    "내 캘린더를 보고 관리할 수 있는 사람입니다(비공개 일정과 메일 제외): {names}.",
)
_THEIRS = Text("You manage the calendar of: {names}.", "내가 캘린더를 관리하는 사람: {names}.")
_WITHDRAW = Text("Withdraw from {name}", "{name} 님 권한 해제")
_GIVEN = Text(
    "{name} lets you see and manage their calendar. Ask me, as in “what's on {name}'s calendar?”",
    "{name} 님이 캘린더 관리를 맡겼습니다. “{name} 님 일정 알려 줘”처럼 요청하세요.",
)
_ONESELF = Text("Name a teammate other than yourself.", "본인이 아닌 팀원을 지정해 주세요.")
_TOO_MANY = Text(
    "You can have {limit} delegates. Withdraw one first.",
    "대리인은 {limit}명까지 둘 수 있습니다. 먼저 한 명을 해제해 주세요.",
)


@command(
    "delegate",
    Text("Let a teammate manage your calendar", "팀원에게 내 캘린더 맡기기"),
    Option(
        "person", Text("Who, or: remove @person", "맡길 사람, 또는: 해제 @사람"), required=False
    ),
    example=Text("@Ben", "@지우"),
)
async def delegate(request: Request, person: str = "") -> list[Notice]:
    services, owner = request.services, request.person
    if person:
        named = await services.people.spell_mentions(
            owner.platform, _REMOVE.sub("", person), for_tools=True
        )
        chosen = await teammate(await request.context(), named, parameter="")
        if _REMOVE.search(person):
            await _withdraw(request, chosen.id)
        else:
            await _add(request, chosen)
    return [await _listing(request)]


@button("undelegate")
async def withdraw(request: Request, click: Click) -> Sequence[View]:
    await _withdraw(request, click.target)
    return [await _listing(request)]


async def _add(request: Request, chosen: Person) -> None:
    services, owner = request.services, request.person
    if chosen.id == owner.id:
        raise BadInput(_ONESELF)
    async with services.store.write() as tx:
        others = delegates.c.owner == owner.id, delegates.c.delegate != chosen.id
        if len(await tx.rows(select(delegates).where(*others))) >= _MAX_DELEGATES:
            raise BadInput(_TOO_MANY.format(limit=_MAX_DELEGATES))
        if await tx.insert_new(delegates, owner=owner.id, delegate=chosen.id):
            told = Notice(text=_GIVEN.format(name=owner.name)[chosen.language])
            key = Topic.TOLD.key(request.event.key)
            services.outbox.put(tx, key, chosen.id, Place.direct(chosen.id), told)


async def _withdraw(request: Request, delegate_id: str) -> None:
    """Remove a delegate, and deny their open cards for this calendar."""
    services, owner = request.services, request.person.id
    for_owner = actions.c.arguments["owner"].as_string().endswith(f"({owner})", autoescape=True)
    async with services.store.write() as tx:
        pair = delegates.c.owner == owner, delegates.c.delegate == delegate_id
        await tx.execute(delete(delegates).where(*pair))
        theirs = (actions.c.asker == delegate_id) & for_owner
        await services.actions.end_unstarted(
            tx, theirs, State.DENIED, owner, denier=request.person.name
        )


async def _listing(request: Request) -> Notice:
    services, me = request.services, request.person.id
    rows = await services.store.rows(
        select(delegates).where((delegates.c.owner == me) | (delegates.c.delegate == me))
    )
    yours = {r.delegate: await services.people.name_of(r.delegate) for r in rows if r.owner == me}
    theirs = [await services.people.name_of(row.owner) for row in rows if row.owner != me]
    lines = [_YOURS.format(names=", ".join(yours.values())) if yours else _NOBODY]
    lines += [_THEIRS.format(names=", ".join(theirs))] if theirs else []
    buttons = [
        Button(
            label=request.say(_WITHDRAW.format(name=name)),
            verb="undelegate",
            target=who,
            row=at // 5,
        )
        for at, (who, name) in enumerate(yours.items())
    ]
    return Notice(text="\n".join(map(request.say, lines)), buttons=buttons)
