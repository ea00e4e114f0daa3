"""Linking and unlinking one's own calendar and mailbox."""

import asyncio

from bot.chat.events import Click
from bot.chat.menu import Option
from bot.chat.views import PASSWORD, Button, Form, Input, Notice, View
from bot.commands.buttons import button
from bot.commands.oauth_linking import LINKED
from bot.commands.registry import Request, command
from bot.people.address_sharing import HIDE, SHARE
from bot.people.server_logins import caldav_login, imap_login
from bot.people.unlinking import unlink
from integrations.accounts.login import NAMES, Kind, Login
from integrations.failures import BadInput, Failure
from integrations.http.guard import NotPublic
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
_LABELS = {
    "address": Text("Your email address", "이메일 주소"),
    PASSWORD: Text("App password", "앱 비밀번호"),
    "server": Text("Server", "서버"),
    "smtp": Text("SMTP server", "SMTP 서버"),
    "username": Text("User name, if not the address", "사용자 이름 (주소와 다를 때)"),
}
_LINK = Text("Link", "연결")
_HINT = Text(
    "For Fastmail, iCloud or Naver, leave the server empty.",
    "Fastmail, iCloud, 네이버는 서버를 비워 두셔도 됩니다.",
)
_PRIVATE_NETWORK = Text(
    "{reason} Whoever runs Nodbot can allow it with NODBOT_ALLOWED_NETWORKS.",
    "{reason} 운영자가 NODBOT_ALLOWED_NETWORKS로 허용할 수 있습니다.",
)
_SLOW = Text("The server didn't answer in time.", "서버가 제때 응답하지 않았습니다.")
_NOT_SAVED = Text("Nothing was saved. {reason}", "저장하지 않았습니다. {reason}")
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
    if service and kinds[0] in ("google", "microsoft"):
        return await _consent(request, kinds[0])
    linked = await accounts.vault.linked(request.person.id)
    in_use = {row.purpose: f"{NAMES[row.kind]} {row.address}".strip() for row in linked}
    text = _IN_USE.format(**{"calendar": _BUILT_IN, "mail": _BUILT_IN} | in_use)
    # Clicks on one target run in turn, and trying a server may take long. So each has their own.
    buttons = [
        Button(label=NAMES[kind], verb="consent", target=kind)
        if kind in accounts.apps
        else Button(label=NAMES[kind], verb=kind, target=request.person.id)
        for kind in kinds
    ]
    sharing = await request.services.sharing.states(request.person)
    return [*sharing, Notice(text=request.say(text), buttons=buttons)]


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
    mail = click.verb == "imap"
    inputs = [
        Input(
            name=name,
            label=request.say(label),
            value=next(iter(request.person.own_addresses), "") if name == "address" else "",
            required=name == PASSWORD or (mail and name == "address"),
        )
        for name, label in _LABELS.items()
        if mail or name != "smtp"
    ]
    title = NAMES[_kind(click.verb)]
    return Form(title=title, submit=request.say(_LINK), inputs=inputs, note=request.say(_HINT))


async def _link(request: Request, login: Login) -> list[View]:
    try:
        async with asyncio.timeout(request.services.settings.tool_seconds):
            await request.services.accounts.link(request.person, login)
    except NotPublic as refusal:
        raise BadInput(_PRIVATE_NETWORK.format(reason=refusal.text)) from refusal
    except (Failure, TimeoutError) as error:
        reason = error.text if isinstance(error, Failure) else _SLOW
        raise Failure(_NOT_SAVED.format(reason=reason)) from error
    linked = LINKED.format(service=NAMES[login.kind], address=login.address or login.username)
    sharing = request.services.sharing
    return [await sharing.with_question(request.person, login.address, request.say(linked))]


@button("caldav", form=_server_form, secret=True)
async def caldav(request: Request, click: Click) -> list[View]:
    return await _link(request, caldav_login(click.values or {}))


@button("imap", form=_server_form, secret=True)
async def imap(request: Request, click: Click) -> list[View]:
    return await _link(request, imap_login(click.values or {}))


@command("disconnect", Text("Unlink your accounts", "계정 연결 끊기"), _SERVICE)
async def disconnect(request: Request, service: str = "") -> list[View]:
    accounts, only = request.services.accounts, _kind(service) if service else None
    told = await unlink(accounts, request.person.id, only) or [_NOT_LINKED]
    return [Notice(text="\n".join(map(request.say, told)))]
