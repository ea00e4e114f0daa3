"""The real SMTP server, with a mishap for each mail by its subject."""

from collections import Counter
from email import message_from_bytes

from tests.fakes.busy_slack import Hold
from tests.fakes.smtp import MailServer


class HeldMail(MailServer):
    def __init__(self):
        super().__init__()
        self.sent = Counter()
        """By subject."""
        self.hangs_up_on = set()
        self._holds = {}

    def hold(self, subject, *, done):
        """Either before the mail is taken, or before the server says that it was."""
        self._holds[subject, done] = hold = Hold()
        return hold

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        subject = message_from_bytes(envelope.content)["Subject"]
        if hold := self._holds.pop((subject, False), None):
            await hold.wait()
        self.sent[subject] += 1
        self.changed()
        if hold := self._holds.pop((subject, True), None):
            await hold.wait()
        if subject in self.hangs_up_on:
            server.transport.abort()
        return "250 OK"
