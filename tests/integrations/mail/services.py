"""Each back end behind one face: Ana's mailbox, a way to put mail in it, and what went out."""

from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from email.message import EmailMessage
from email.policy import SMTP
from ipaddress import ip_network
from itertools import count

from bot.chat.places import Place
from bot.config.settings import read_settings
from bot.platforms.local import LOCAL_PERSON
from integrations.accounts.login import Login
from integrations.mail.builtin import entry_for, keep
from tests.fakes.caller import calling
from tests.fakes.dovecot import PASSWORD
from tests.fakes.gmail import FakeGmail
from tests.fakes.graph_mail import FakeGraphMail
from tests.fakes.oauth import FakeProvider
from tests.fakes.smtp import MailServer, signs_in
from tools.context import Person

ANA = "ana@team.test"
LOOPBACK = ip_network("127.0.0.1/32")
NOON = datetime(2024, 2, 9, 3, 0, tzinfo=UTC)
"""In Seoul. It is in the real past, because Dovecot takes no arrival time that is yet to come."""

_ASKER = Person(id=LOCAL_PERSON, name="Ana", zone="Asia/Seoul", language="en")
_numbers = count(1)


def letter(subject="Budget", body="See you.", date=NOON, html=False, files=(), **headers):
    message = EmailMessage(SMTP.clone(cte_type="7bit"))
    usual = {"From": "Kim Minsu <kim@example.com>", "To": ANA, "Subject": subject, "Date": date}
    usual["Message-ID"] = f"<n{next(_numbers)}@example.com>"
    for name, value in (usual | {k.replace("_", "-"): v for k, v in headers.items()}).items():
        message[name] = value
    message.set_content(body, subtype="html" if html else "plain")
    for name, content in dict(files).items():
        message.add_attachment(content, "application", "octet-stream", filename=name)
    return message.as_bytes()


def files_of(message):
    return {
        each.get_filename(): each.get_payload(decode=True) for each in message.iter_attachments()
    }


def imap_login(dovecot, smtp_url, **changes):
    usual = {"url": f"imap://127.0.0.1:{dovecot.port}", "smtp_url": smtp_url, "password": PASSWORD}
    return Login(kind="imap", address=ANA, **usual | {"username": f"ana{next(_numbers)}"} | changes)


@dataclass
class Service:
    call: object
    """Calls Ana's tools, approved in advance."""
    outside: object
    """The rig whose `mails` were delivered."""
    put: object
    login: Login | None = None

    async def opened(self):
        app = self.call.app
        if self.login:
            await app.accounts.vault.put(LOCAL_PERSON, self.login)
        self.mailbox = await app.accounts.mailbox(_ASKER)
        return self

    async def context(self):
        """To run a tool's steps apart, as the gate does on either side of a card."""
        place = Place.direct(LOCAL_PERSON)
        return await self.call.app.toolbox.context(_ASKER, place, NOON, "key", {})

    async def receive(self, subject="Budget", *, folder="inbox", unread=True, date=NOON, **more):
        await self.put(letter(subject, date=date, **more), date, folder, unread)

    async def found(self, **filters):
        return (await self.call.result("search_email", **filters))["messages"]

    async def subjects(self, **filters):
        return [each["subject"] for each in await self.found(**filters)]

    async def id_of(self, query):
        (mail,) = await self.found(query=query)
        return mail["id"]

    def lose_the_answer_to_sending(self):
        if isinstance(self.outside, MailServer):
            self.outside.after_storing = "hang up"
        else:
            self.upset_writes("lose the answer")

    def upset_writes(self, upset):
        self.outside.provider.upsets = _OnWrites(self.outside.provider, upset)


class _OnWrites:
    """Stands in for a provider's queue of upsets, and spares the reads."""

    def __init__(self, provider, upset):
        self._provider, self._upset = provider, upset

    def popleft(self):
        return self._upset if self._provider.requests[-1][0] == "POST" else None


@asynccontextmanager
async def builtin(environment, clock):
    async def put(source, date, folder, unread):
        source = source if unread else b"Status: RO\r\n" + source
        entry = entry_for(source, source, "inbox", date)
        entry.columns["folder"] = folder if folder in ("inbox", "sent") else "other"
        async with call.app.store.write() as tx:
            await keep(tx, LOCAL_PERSON, [entry], delivered=True)

    async with MailServer().serving() as smtp:
        settings = read_settings(environment | smtp.settings | {"MAIL_FROM": ANA})
        async with calling(settings, clock, yes=True) as call:
            yield await Service(call, smtp, put).opened()


@asynccontextmanager
async def imap(environment, clock, dovecot):
    async def put(source, date, folder, unread):
        with dovecot.client(login.username) as client:
            marked = (each for each in client.list()[1] if folder == "sent" and rb"\Sent" in each)
            folder = next((each.split(b' "." ')[1].decode() for each in marked), folder)
            client.create(folder)
            assert client.append(folder, None if unread else r"(\Seen)", date, source)[0] == "OK"

    async with (
        MailServer().serving(authenticator=signs_in, auth_require_tls=False) as smtp,
        calling(read_settings(environment), clock, yes=True) as call,
    ):
        login = imap_login(dovecot, smtp.settings["SMTP_URL"])
        yield await Service(call, smtp, put, login).opened()


@asynccontextmanager
async def hosted(environment, clock, kind):
    async def put(source, date, folder, unread):
        fake.put(ANA, source, date, folder, unread)

    provider = FakeProvider(kind, clock)
    fake = FakeGmail(provider) if kind == "google" else FakeGraphMail(provider)
    async with provider.serving(*fake.routes, unguarded=getattr(fake, "unguarded", ())):
        public = {"NODBOT_PUBLIC_URL": "https://nodbot.team.test"}
        settings = read_settings(environment | provider.settings | public)
        async with calling(settings, clock, yes=True) as call:
            yield await Service(
                call, fake, put, provider.login(ANA).model_copy(update={"lacks": ("calendar",)})
            ).opened()
    assert not fake.faults
