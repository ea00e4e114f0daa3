"""Linking a CalDAV or IMAP account by its password, from a form in the chat or on the web."""

import asyncio
from collections.abc import Mapping

from bot.chat.views import PASSWORD, Form, Input
from bot.people.accounts import LinkedAccounts
from bot.people.server_logins import caldav_login, imap_login
from integrations.accounts.login import NAMES, Kind, Login
from integrations.failures import BadInput, Failure
from integrations.http.guard import NotPublic
from integrations.wording import Text
from tools.context import Person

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


def server_form(person: Person, kind: Kind) -> Form:
    mail, language = kind == "imap", person.language
    inputs = [
        Input(
            name=name,
            label=label[language],
            value=next(iter(person.own_addresses), "") if name == "address" else "",
            required=name == PASSWORD or (mail and name == "address"),
        )
        for name, label in _LABELS.items()
        if mail or name != "smtp"
    ]
    return Form(title=NAMES[kind], submit=_LINK[language], inputs=inputs, note=_HINT[language])


async def link_server(
    accounts: LinkedAccounts, person: Person, kind: Kind, typed: Mapping[str, str], seconds: float
) -> Login:
    """Try the login, and keep it if it works."""
    login = imap_login(typed) if kind == "imap" else caldav_login(typed)
    try:
        async with asyncio.timeout(seconds):
            await accounts.link(person, login)
    except NotPublic as refusal:
        raise BadInput(_PRIVATE_NETWORK.format(reason=refusal.text)) from refusal
    except (Failure, TimeoutError) as error:
        reason = error.text if isinstance(error, Failure) else _SLOW
        raise Failure(_NOT_SAVED.format(reason=reason)) from error
    return login
