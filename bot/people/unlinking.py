"""Deletes a person's sign-ins, and withdraws Nodbot's access where the service allows that."""

import logging

from bot.people.accounts import LinkedAccounts
from integrations.accounts.login import NAMES, Kind
from integrations.failures import Failure
from integrations.store.database import Record
from integrations.wording import Text

log = logging.getLogger(__name__)

_GOOGLE_PAGE = "https://myaccount.google.com/permissions"
_MICROSOFT_PAGES = {"work": "https://myapps.microsoft.com", "own": "https://microsoft.com/consent"}
_UNLINKED = Text(
    "Unlinked {service}, and deleted the sign-in. {access}",
    "{service} 연결을 끊고 로그인 정보를 삭제했습니다. {access}",
)
_REVOKED = Text("Nodbot's access is revoked too.", "Nodbot의 접근 권한도 해제했습니다.")
_NOT_REVOKED = Text(
    "I couldn't revoke Nodbot's access, so please remove it at {page}",
    "Nodbot의 접근 권한은 해제하지 못했으니 다음 주소에서 직접 해제해 주세요: {page}",
).format(page=_GOOGLE_PAGE)
_IN_USE = Text(
    "That account is also linked under another id here, so I didn't revoke Nodbot's access. To end "
    "both, remove it at {page}",
    "같은 계정이 다른 ID로도 연결되어 있어 Nodbot의 접근 권한은 해제하지 않았습니다. 모두 끊으려면 "
    "다음 주소에서 해제해 주세요: {page}",
).format(page=_GOOGLE_PAGE)
_BY_HAND = Text(
    "Microsoft doesn't let Nodbot revoke its own access. Remove it at {work} (work or school) or "
    "{own} (personal).",
    "Microsoft에서는 Nodbot이 접근 권한을 직접 해제할 수 없습니다. {work} (회사, 학교) 또는 {own} "
    "(개인)에서 해제해 주세요.",
).format(**_MICROSOFT_PAGES)
_PASSWORD = Text(
    "Its password stays valid until you delete it in that account's settings.",
    "비밀번호는 해당 계정의 설정에서 삭제하실 때까지 유효합니다.",
)


async def unlink(accounts: LinkedAccounts, owner: str, only: Kind | None = None) -> list[Text]:
    """Unlink accounts, and say how each went. A token is revoked before it is deleted."""
    told = []
    for kind, row in {row.kind: row for row in await accounts.vault.linked(owner)}.items():
        if only in (None, kind):
            access = await _withdraw_access(accounts, row)
            await accounts.vault.remove(owner, kind)
            told.append(_UNLINKED.format(service=NAMES[kind], access=access))
    return told


async def _withdraw_access(accounts: LinkedAccounts, row: Record) -> Text:
    if row.kind != "google":
        return _BY_HAND if row.kind == "microsoft" else _PASSWORD
    # Google ends every token that the account has given this app.
    if await accounts.vault.is_also_anothers(row):
        return _IN_USE
    try:
        login = await accounts.vault.get(row.owner, row.purpose)
        if login and login.tokens:
            await accounts.app(row.kind).revoke(login.tokens)
    except Failure as failure:
        log.warning("Couldn't revoke the Google sign-in of %s: %s", row.owner, failure)
        return _NOT_REVOKED
    return _REVOKED
