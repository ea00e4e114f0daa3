"""Each person's own calendar and mailbox: the linked one, or else the built-in one."""

import secrets
from functools import partial
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from cachetools import TTLCache
from sqlalchemy import select

from bot.config.settings import Settings
from integrations.accounts.account import Account
from integrations.accounts.login import NAMES, Kind, Login, Purpose
from integrations.accounts.oauth import GOOGLE, NotOffered, OAuthApp, microsoft
from integrations.accounts.vault import Vault
from integrations.calendar.backends import open_caldav, open_calendar, open_former, open_invited
from integrations.calendar.events import Calendar, TeamCalendar
from integrations.clock import Clock
from integrations.failures import Failure
from integrations.http.client import Http
from integrations.http.guard import Guard
from integrations.mail.auto_replies import AutoReply
from integrations.mail.backends import open_mailbox
from integrations.mail.mailbox import Mailbox
from integrations.store.database import Store
from integrations.store.tables import delegates, people
from integrations.wording import Text
from tools.context import Person

if TYPE_CHECKING:
    from integrations.calendar.copying import FormerCalendar
    from integrations.mail.smtp import SmtpServer

NOT_SET_UP = Text(
    "{service} isn't set up here. Whoever runs Nodbot must set {setting}_CLIENT_ID, "
    "{setting}_CLIENT_SECRET and NODBOT_PUBLIC_URL.",
    "{service} 연결이 설정되어 있지 않습니다. 운영자가 {setting}_CLIENT_ID, "
    "{setting}_CLIENT_SECRET, NODBOT_PUBLIC_URL을 설정해야 합니다.",
)


_NO_KEY = Text(
    "On PostgreSQL, whoever runs Nodbot must set NODBOT_SECRET_KEY before accounts can be linked.",
    "PostgreSQL에서는 운영자가 NODBOT_SECRET_KEY를 설정해야 계정을 연결할 수 있습니다.",
)


class LinkedAccounts:
    """Opens each person's calendar and mailbox."""

    def __init__(
        self, settings: Settings, store: Store, http: Http, smtp: "SmtpServer | None", clock: Clock
    ) -> None:
        self.vault = Vault(store, partial(_secret_keys, settings))
        self._settings = settings
        self._store = store
        self._http = http
        self._smtp = smtp
        self._guard = Guard(settings.allowed_networks)
        self._open: TTLCache[tuple[str, Kind], Account] = TTLCache(1000, 600)
        self._team: Account | None = None
        if team := settings.team_calendar:
            setting, networks = "NODBOT_TEAM_CALENDAR_URL", settings.allowed_networks
            self._team = Account(team, http, None, setting=setting, networks=networks)
        registered = (
            (GOOGLE, settings.google_id, settings.google_secret, settings.google_url),
            (
                microsoft(settings.microsoft_tenant),
                settings.microsoft_id,
                settings.microsoft_secret,
                settings.microsoft_url,
            ),
        )
        self.apps = {each[0].kind: OAuthApp(*each, http, clock) for each in registered if each[1]}

    async def calendar(self, person: Person, zone: ZoneInfo | None = None) -> Calendar:
        account = await self._account(person.id, "calendar")
        return self._calendar(account, person, zone or person.zone)

    def team_calendar(self, person: Person) -> TeamCalendar | None:
        if self._team is None:
            return None
        # The first address becomes the organiser's, and the whole team reads this calendar.
        public = (person.email or "").lower()
        addresses = sorted(person.own_addresses, key=lambda each: each != public)
        return open_caldav(self._team, self._store, person.id, addresses, person.zone)

    def former_calendar(self, person: Person) -> "FormerCalendar":
        return open_former(self._store, person.id, person.own_addresses, person.zone)

    def invited_calendar(self, person: Person) -> Calendar | None:
        if person.email is None:
            return None
        return open_invited(self._store, person.id, person.email, person.zone)

    async def mailbox(self, person: Person) -> Mailbox:
        account = await self._account(person.id, "mail")
        return self._mailbox(account, person)

    async def auto_reply(self, person: Person) -> AutoReply | None:
        return AutoReply.of(await self._account(person.id, "mail"))

    async def is_delegate(self, delegate: Person, owner: Person) -> bool:
        pair = delegates.c.owner == owner.id, delegates.c.delegate == delegate.id
        return bool(await self._store.rows(select(delegates).where(*pair)))

    async def link(self, person: Person, login: Login) -> Login:
        """Try the login, and keep it for what works."""
        account = self._opened(person.id, login)
        if "calendar" in login.purposes:
            await self._calendar(account, person, person.zone).check()
        try:
            if "mail" in login.purposes:
                await self._mailbox(account, person).check()
        except NotOffered:
            if login.purposes == ["mail"]:
                raise
            account.login = account.login.model_copy(update={"lacks": ("mail",)})
        await self.vault.put(person.id, account.login)
        return account.login

    async def signature(self, person: Person) -> str:
        """The signature that they gave Nodbot, even an empty one, or else their service's."""
        chosen = select(people.c.signature).where(people.c.id == person.id)
        for row in await self._store.rows(chosen.where(people.c.signature.is_not(None))):
            return str(row.signature)
        return await (await self.mailbox(person)).signature()

    async def choose_signature(self, person: Person, signature: str | None) -> None:
        async with self._store.write() as tx:
            tx.upsert(people, id=person.id, signature=signature)

    def app(self, kind: Kind) -> OAuthApp:
        if kind not in self.apps:
            raise Failure(NOT_SET_UP.format(service=NAMES[kind], setting=kind.upper()))
        return self.apps[kind]

    def _calendar(self, account: Account | None, person: Person, zone: ZoneInfo) -> Calendar:
        return open_calendar(account, self._store, person.id, person.own_addresses, zone)

    def _mailbox(self, account: Account | None, person: Person) -> Mailbox:
        seconds = self._settings.tool_seconds
        return open_mailbox(account, self._store, person.id, self._smtp, seconds)

    async def _account(self, owner: str, purpose: Purpose) -> Account | None:
        """A linked account. It is cached, so that its calls share one refresh and one limit."""
        login = await self.vault.get(owner, purpose)
        if login is None:
            return None
        account = self._open.get((owner, login.kind))
        if account is None or account.login != login:
            account = self._open[owner, login.kind] = self._opened(owner, login)
        return account

    def _opened(self, owner: str, login: Login) -> Account:
        if login.tokens is None:
            return Account(login, self._http, self._guard)
        keep = partial(self.vault.renew, owner)
        return Account(login, self._http, None, self.app(login.kind), keep)


def _secret_keys(settings: Settings) -> list[str]:
    """Without NODBOT_SECRET_KEY, a key is made once and kept beside the store."""
    if settings.secret_key:
        return [key.strip() for key in settings.secret_key.split(",")]
    if isinstance(settings.store_url, str):
        raise Failure(_NO_KEY)
    made = settings.home / "secret.key"
    made.touch(mode=0o600)
    with made.open("a", encoding="ascii") as file:
        if file.tell() == 0:
            file.write(secrets.token_urlsafe(32) + "\n")
    return made.read_text(encoding="ascii").split()  # two processes may each have added one
