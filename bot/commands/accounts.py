"""Linking and unlinking one's own calendar and mailbox."""

from collections.abc import Sequence

from bot.chat.events import Click
from bot.chat.menu import Option
from bot.chat.views import Button, Form, Notice, View
from bot.commands.buttons import button
from bot.commands.registry import Request, command
from bot.commands.server_linking import link_server, server_form
from bot.people.address_sharing import HIDE, SHARE
from bot.people.unlinking import unlink
from integrations.accounts.login import NAMES, Kind
from integrations.failures import BadInput, Failure
from integrations.wording import Text

_OTHER_NAMES: dict[str, Kind] = {
    **dict.fromkeys(("gmail", "구글", "지메일"), "google"),
    **dict.fromkeys(
        ("outlook", "m365", "office", "microsoft 365", "마이크로소프트", "아웃룩"), "microsoft"
    ),
    **dict.fromkeys(("calendar", "캘린더"), "caldav"),
    **dict.fromkeys(("mail", "email", "smtp", "메일"), "imap"),
}
_SERVICE = Option(
    "service",
    Text("Google, Microsoft, CalDAV or IMAP", "Google, Microsoft, CalDAV, IMAP 중 하나"),
    required=False,
    choices={str(kind): name for kind, name in NAMES.items()},
)

_WHICH = Text(
    "Choose google, microsoft, caldav or imap. Most other services use the last two.",
    "google, microsoft, caldav, imap 중에서 골라 주세요. 그 밖의 서비스는 뒤의 둘을 씁니다.",
)
_IN_USE = Text(
    "Your calendar: {calendar}\nYour mailbox: {mail}\nLink one of your own:",
    "캘린더: {calendar}\n메일함: {mail}\n연결할 서비스를 골라 주세요:",
)
_BUILT_IN = Text("the built-in one", "내장")
_OPEN = Text(
    "Open this to link your {service} account. It works once, for ten minutes, and is for you "
    "alone:\n{url}",
    "아래 링크에서 {service} 계정을 연결해 주세요. 본인 전용이며 10분 안에 한 번만 쓸 수 "
    "있습니다:\n{url}",
)
_ON_THE_WEB = Text(
    "Passwords aren't typed here. Ask again with /nod connect.",
    "여기에는 비밀번호를 입력할 수 없습니다. /nod connect로 다시 요청해 주세요.",
)
_UNLINKED = Text("Its account was unlinked.", "계정 연결이 끊겼습니다.")
_ENDED = Text("Follow-ups that ended with it: {count}.", "후속 작업 {count}건도 함께 종료했습니다.")
_NOT_LINKED = Text("You have no such account linked.", "연결된 계정이 없습니다.")


def _kind(service: str) -> Kind:
    word = " ".join(service.casefold().split())
    if kind := _OTHER_NAMES.get(word) or next((each for each in NAMES if each == word), None):
        return kind
    raise BadInput(_WHICH)


@command("connect", Text("Link your own calendar or mailbox", "내 캘린더나 메일 연결"), _SERVICE)
async def connect(request: Request, service: str = "") -> list[View]:
    accounts = request.services.accounts
    kinds: list[Kind] = [_kind(service)] if service else [*accounts.apps, "caldav", "imap"]
    on_the_web = ["google", "microsoft", *([] if request.platform.takes_passwords else kinds)]
    if service and kinds[0] in on_the_web:
        return await _consent(request, kinds[0])
    linked = await accounts.vault.linked(request.person.id)
    in_use = {row.purpose: f"{NAMES[row.kind]} {row.address}".strip() for row in linked}
    text = _IN_USE.format(**{"calendar": _BUILT_IN, "mail": _BUILT_IN} | in_use)
    # Clicks on one target run in turn, and trying a server may take long. So each has their own.
    buttons = [
        Button(label=NAMES[kind], verb="consent", target=kind)
        if kind in on_the_web
        else Button(label=NAMES[kind], verb=kind, target=request.person.id)
        for kind in kinds
    ]
    sharing = await request.services.sharing.states(request.person)
    return [*sharing, Notice(text=request.say(text), buttons=buttons)]


@button("connect")
async def connect_button(request: Request, click: Click) -> Sequence[View]:
    return await connect.handler(request)


@button(SHARE)
async def share_address(request: Request, click: Click) -> list[View]:
    state = await request.services.sharing.answer(request.person, click.target, shared=True)
    return await request.redraw_or_answer(click, state)


@button(HIDE)
async def hide_address(request: Request, click: Click) -> list[View]:
    sharing = request.services.sharing
    state = await sharing.answer(request.person, click.target, shared=False)
    return await request.redraw_or_answer(click, state)


async def _consent(request: Request, kind: Kind) -> list[View]:
    settings = request.services.settings
    local = request.platform.local
    site = settings.public_url or (f"http://localhost:{settings.web_port}" if local else "")
    url = await request.services.linking.begin(request.person, kind, site)
    return [Notice(text=request.say(_OPEN.format(service=NAMES[kind], url=url)))]


@button("consent")
async def consent(request: Request, click: Click) -> list[View]:
    return await _consent(request, _kind(click.target))


async def _server_form(request: Request, click: Click) -> Form:
    # This fails if there is no key, before anyone has typed a password in vain.
    request.services.accounts.vault.seal(b"")
    if not request.platform.takes_passwords:  # a button from before it was linked on the web
        raise Failure(_ON_THE_WEB)
    return server_form(request.person, _kind(click.verb))


async def _link(request: Request, click: Click) -> list[View]:
    services, person = request.services, request.person
    typed, seconds = click.values or {}, services.settings.tool_seconds
    login = await link_server(services.accounts, person, _kind(click.verb), typed, seconds)
    await services.linking.offer_copy(person, login, click.key)
    return [await services.linking.announcement(person, login)]


caldav = button("caldav", form=_server_form, secret=True)(_link)
imap = button("imap", form=_server_form, secret=True)(_link)


@command("disconnect", Text("Unlink your accounts", "계정 연결 끊기"), _SERVICE)
async def disconnect(request: Request, service: str = "") -> list[View]:
    accounts, only = request.services.accounts, _kind(service) if service else None
    purposes = [purpose for purpose, kind in request.person.linked.items() if only in (None, kind)]
    ended = await request.services.follow_ups.end_all(request.person.id, _UNLINKED, purposes)
    told = await unlink(accounts, request.person.id, only) or [_NOT_LINKED]
    if ended:
        told.append(_ENDED.format(count=ended))
    return [Notice(text="\n".join(map(request.say, told)))]
