"""Linking on the web: a link that works once, for ten minutes, for the person who asked for it."""

import secrets
from dataclasses import dataclass
from datetime import timedelta

from pydantic import BaseModel
from sqlalchemy import delete, select

from bot.chat.places import Place
from bot.chat.views import Notice
from bot.people.accounts import NOT_SET_UP, LinkedAccounts
from bot.people.address_sharing import AddressSharing
from bot.queues.keys import Topic
from bot.queues.outbox import Outbox
from bot.toolbox.choices import Choices
from integrations.accounts.login import NAMES, Kind, Login
from integrations.clock import Clock
from integrations.failures import BadInput, Failure
from integrations.store.database import Store, derive_id
from integrations.store.tables import consents
from integrations.wording import Text
from tools.calendar.copying import COPY, copy_events, copy_offer
from tools.context import Person

CALLBACK, FORM = "/oauth/callback", "/link"
_LIFETIME = timedelta(minutes=10)

_WITHOUT = {
    "mail": Text(
        "{linked} Only its calendar is linked: its mail wasn't allowed, or it has none.",
        "{linked} 메일은 허용되지 않았거나 없어서 캘린더만 연결했습니다.",
    ),
    "calendar": Text(
        "{linked} Only its mail is linked, since its calendar wasn't allowed.",
        "{linked} 캘린더는 허용되지 않아 메일만 연결했습니다.",
    ),
}
_LINKED = Text(
    "Linked your {service} account {address}.", "{service} 계정 {address}을(를) 연결했습니다."
)
_NO_SITE = Text(
    "Discord doesn't let an app ask for a password, so it is typed on a web page of Nodbot's. "
    "Whoever runs Nodbot needs to set NODBOT_PUBLIC_URL for that.",
    "Discord에서는 앱이 비밀번호를 받을 수 없어 Nodbot의 웹 페이지에서 입력합니다. 운영자가 "
    "NODBOT_PUBLIC_URL을 설정해야 합니다.",
)
_SPENT = Text(
    "That link was used already, or is more than ten minutes old. Ask again with /nod connect.",
    "이미 사용했거나 10분이 지난 링크입니다. /nod connect로 다시 요청해 주세요.",
)


class Attempt(BaseModel, frozen=True):
    """One person's sign-in at a provider, from its start to their confirmation."""

    person: Person
    kind: Kind
    redirect: str
    verifier: str
    login: Login | None = None
    """Set once the provider has agreed, while the person has yet to confirm."""


@dataclass(frozen=True)
class WebLinking:
    """Starts and finishes the linking of an account in a browser."""

    store: Store
    clock: Clock
    outbox: Outbox
    accounts: LinkedAccounts
    sharing: AddressSharing
    choices: Choices

    async def begin(self, person: Person, kind: Kind, site: str) -> str:
        """Return the page to sign in on. `site` is where a browser can reach Nodbot."""
        if kind in ("caldav", "imap"):
            if not site:
                raise Failure(_NO_SITE)
            attempt = Attempt(
                person=person, kind=kind, redirect="", verifier=secrets.token_urlsafe()
            )
            return f"{site.rstrip('/')}{FORM}?state={await self.hold(attempt)}"
        app = self.accounts.app(kind)
        if not site:
            raise Failure(NOT_SET_UP.format(service=NAMES[kind], setting=kind.upper()))
        redirect, verifier = site.rstrip("/") + CALLBACK, secrets.token_urlsafe(64)
        state = await self.hold(
            Attempt(person=person, kind=kind, redirect=redirect, verifier=verifier)
        )
        return app.consent_url(redirect, state, verifier)

    async def hold(self, attempt: Attempt) -> str:
        """Store an attempt, and return the secret with which `take` finds it."""
        state, now = secrets.token_urlsafe(24), self.clock()
        sealed = self.accounts.vault.seal(attempt.model_dump_json().encode())
        async with self.store.write() as tx:
            await tx.execute(delete(consents).where(consents.c.expires_at <= now))
            await tx.insert_new(
                consents,
                id=derive_id(state),
                owner=attempt.person.id,
                sealed=sealed,
                expires_at=now + _LIFETIME,
            )
        return state

    async def take(self, state: str, *, use_up: bool = True) -> Attempt:
        """The stored attempt. Showing a form mustn't `use_up` its link, or a preview would."""
        live = consents.c.id == derive_id(state), consents.c.expires_at > self.clock()
        async with self.store.write() as tx:
            used = delete(consents).where(*live).returning(consents.c.sealed)
            taken = await tx.rows(used if use_up else select(consents.c.sealed).where(*live))
        if not taken:
            raise BadInput(_SPENT)
        return Attempt.model_validate_json(self.accounts.vault.unseal(taken[0].sealed))

    async def redeem(self, attempt: Attempt, code: str) -> Login:
        return await self.accounts.app(attempt.kind).redeem(
            code, attempt.redirect, attempt.verifier
        )

    async def finish(self, attempt: Attempt, login: Login) -> Text:
        """Tell the person in the chat of an account that has been linked on the web."""
        person, key = attempt.person, Topic.ACCOUNT_LINKED.key(derive_id(attempt.verifier))
        told = await self.announcement(person, login)
        await self.outbox.send(key, person.id, Place.direct(person.id), told)
        await self.offer_copy(person, login, key)
        return _linked(login)

    async def announcement(self, person: Person, login: Login) -> Notice:
        return await self.sharing.with_question(
            person, login.address, _linked(login)[person.language]
        )

    async def offer_copy(self, person: Person, login: Login, key: str) -> None:
        """After a calendar is linked, offer to copy what is still to come from the built-in one."""
        if "calendar" not in login.purposes:
            return
        if question := await copy_offer(self.accounts, person, self.clock()):
            place = Place.direct(person.id)
            text, label = question[person.language], COPY[person.language]
            await self.choices.put(key, person.id, place, text, copy_events.name, {label: {}})


def _linked(login: Login) -> Text:
    linked = _LINKED.format(service=NAMES[login.kind], address=login.address or login.username)
    return _WITHOUT[login.lacks[0]].format(linked=linked) if login.lacks else linked
