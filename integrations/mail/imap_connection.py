"""One signed-in IMAP connection. The client blocks, so its work runs in a thread."""

import asyncio
import imaplib
import re
import socket
import ssl
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

from imap_tools import BaseMailBox
from imap_tools.errors import ImapToolsError, MailboxLoginError

from integrations.failures import Failure
from integrations.mail.mailbox import MAX_MAIL_BYTES
from integrations.mail.servers import Server
from integrations.wording import Text

Result = TypeVar("Result")

# RFC 5530's codes, and the words of Dovecot and Gmail, which use none of them for this.
_BUSY = re.compile(
    r"\[(LIMIT|INUSE)\]|maximum number of connections|too many (\w+ )?connections", re.I
)

# A search answers with all its UIDs on one line, and imaplib's own limit is about 140,000 of them.
imaplib._MAXLINE = 8_000_000  # type: ignore[attr-defined]

_TOO_LARGE = Text(
    "That mail is larger than {megabytes:g} MB, the most that I read.",
    "메일이 읽을 수 있는 한도인 {megabytes:g}MB를 넘습니다.",
)
_REFUSED = Text("refused that request", "에서 요청을 거부했습니다")


class _Client(imaplib.IMAP4):
    """It takes a socket that is already connected, and reads only so much from it."""

    def __init__(self, server: Server, connection: socket.socket) -> None:
        self._connection = connection
        self._allowance = MAX_MAIL_BYTES + 1_000_000
        super().__init__(server.host, server.port)

    def _create_socket(self, timeout: float | None) -> socket.socket:
        return self._connection

    def read(self, size: int) -> bytes:
        self._spend(size)
        return super().read(size)

    def readline(self) -> bytes:
        line = super().readline()
        self._spend(len(line))
        return line

    def _spend(self, size: int) -> None:
        self._allowance -= size
        if self._allowance < 0:
            raise Failure(_TOO_LARGE.format(megabytes=MAX_MAIL_BYTES / 1e6))


class Connection(BaseMailBox):
    """An imap-tools mailbox on a socket that the guard has approved."""

    def __init__(self, server: Server, connection: socket.socket) -> None:
        self.server = server
        self._connection = connection
        super().__init__()

    def _get_mailbox_client(self) -> imaplib.IMAP4:
        server, connection = self.server, self._connection
        if server.security == "tls":
            tls = ssl.create_default_context()  # imaplib's own checks nothing
            return _Client(server, tls.wrap_socket(connection, server_hostname=server.host))
        return _Client(server, connection)

    def sign_in(self) -> None:
        server, offered = self.server, self.client.capabilities
        if server.security != "tls" and "STARTTLS" in offered:
            self.client.starttls(ssl.create_default_context())
        elif "LOGINDISABLED" in offered:
            raise server.no_tls()
        elif server.security != "tls":
            server.check_without_tls(self._connection.getpeername()[0])
        both = server.username + server.password
        log_in = self.login if both.isascii() and both.isprintable() else self.login_utf8
        try:
            log_in(server.username, server.password, None)
        except imaplib.IMAP4.abort:
            raise
        except (MailboxLoginError, imaplib.IMAP4.error) as error:
            if _BUSY.search(str(error)):
                raise server.busy() from None
            down = "[UNAVAILABLE]" in str(error)
            raise (server.unreachable(error) if down else server.bad_login()) from None
        # Servers say most of what they can do only now.
        said = self.client.capability()[1][-1] or b""
        self.client.capabilities = tuple(said.decode("ascii", "replace").upper().split())

    def refusal(self, answer: object) -> Failure:
        """What a command's NO means."""
        return self.server.busy() if _BUSY.search(str(answer)) else self.server.failure(_REFUSED)

    def can(self, capability: str) -> bool:
        return capability in self.client.capabilities


async def connected(server: Server, seconds: float, work: Callable[[Connection], Result]) -> Result:
    """Do the work on a new connection, in a thread that no other server's work waits for."""
    async with server.admitted(seconds / 3):
        with await server.connect(seconds / 5) as connection:
            thread = ThreadPoolExecutor(1, "imap")
            try:
                running = asyncio.get_running_loop().run_in_executor
                return await running(thread, _run, server, connection, seconds / 2, work)
            finally:
                thread.shutdown(wait=False)
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)  # ends the thread, if we were cancelled


def _run(
    server: Server, shared: socket.socket, seconds: float, work: Callable[[Connection], Result]
) -> Result:
    try:
        with shared.dup() as own:
            own.settimeout(seconds)
            connection = Connection(server, own)
            try:
                connection.sign_in()
                result = work(connection)
                with suppress(OSError):
                    connection.client.send(b"Z LOGOUT\r\n")  # its answer isn't worth a wait
                return result
            finally:
                with suppress(OSError):
                    connection.client.shutdown()
    except (OSError, ValueError, imaplib.IMAP4.error, ImapToolsError) as error:
        if _BUSY.search(str(error)):
            raise server.busy() from None
        if isinstance(error, OSError | ValueError | imaplib.IMAP4.abort):
            raise server.unreachable(error) from error
        raise server.failure(_REFUSED) from error
