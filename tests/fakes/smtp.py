"""A real SMTP server, aiosmtpd, that can be told to misbehave."""

import asyncio
from contextlib import asynccontextmanager
from email import message_from_bytes, policy

from aiosmtpd.smtp import SMTP, AuthResult

from tests.fakes.base import Observable
from tests.fakes.dovecot import ODD_PASSWORDS, PASSWORD


def signs_in(server, session, envelope, mechanism, login):
    """An authenticator that takes the passwords which Dovecot does."""
    known = login.password.decode() in (PASSWORD, *ODD_PASSWORDS.values())
    return AuthResult(success=known, handled=False)


class MailServer(Observable):
    def __init__(self):
        super().__init__()
        self.mails = []
        self.recipients = []
        self.refuses = set()
        self.heard_quit = asyncio.Event()
        self.after_storing = None
        """`"hang up"` or `"stall"`, instead of the final 250."""

    @asynccontextmanager
    async def serving(self, ssl=None, **options):
        loop = asyncio.get_running_loop()
        server = await loop.create_server(
            lambda: SMTP(self, hostname="localhost", **options), "127.0.0.1", 0, ssl=ssl
        )
        self.port = server.sockets[0].getsockname()[1]
        self.settings = {"SMTP_URL": f"smtp://127.0.0.1:{self.port}", "MAIL_FROM": "nod@team.test"}
        try:
            yield self
        finally:
            server.close()

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        if address in self.refuses:
            return "550 no such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_QUIT(self, server, session, envelope):  # noqa: N802
        self.heard_quit.set()
        return "221 Bye"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.mails.append(message_from_bytes(envelope.content, policy=policy.default))
        self.recipients.append(envelope.rcpt_tos)
        self.changed()
        if self.after_storing == "hang up":
            server.transport.abort()
        if self.after_storing:
            await asyncio.Event().wait()
        return "250 OK"
