"""Sends mail through an SMTP server, and says plainly when it can't know the outcome."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from email.headerregistry import Address

import aiosmtplib

from integrations.failures import BadInput, Failure, Unconfirmed
from integrations.mail.message import Delivery
from integrations.mail.servers import Server
from integrations.wording import Text

log = logging.getLogger(__name__)

_REFUSED = Text(
    "The mail server refused the mail ({reason}), so nothing was sent.",
    "메일 서버가 메일을 거부하여({reason}) 보내지 않았습니다.",
)
_ALL_REFUSED = Text(
    "The mail server refused every recipient ({addresses}), so nothing was sent.",
    "메일 서버가 모든 수신자({addresses})를 거부하여 보내지 않았습니다.",
)
_TOO_LARGE = Text(
    "The mail is {size:.1f} MB and the mail server takes {limit:.1f} MB, so nothing was sent.",
    "메일이 {size:.1f}MB로 메일 서버의 한도인 {limit:.1f}MB를 넘어 보내지 않았습니다.",
)
_UNCONFIRMED = Text(
    "The mail server went silent after it had the mail, so delivery is unconfirmed.",
    "메일을 넘긴 뒤 메일 서버의 응답이 끊겨 발송 여부를 확인하지 못했습니다.",
)


class SmtpServer:
    """Sends as one address, through the team's server or a person's own."""

    def __init__(self, server: Server, sender: Address, seconds: float) -> None:
        self.sender = sender
        self._server = server
        self._seconds = seconds

    async def sign_in(self) -> None:
        async with self._server.admitted(self._seconds / 6), self._session():
            pass

    async def check(self) -> bool:
        """Refuse a wrong or unsafe login. A server that is merely down must not stop start-up."""
        try:
            await self.sign_in()
        except BadInput:
            raise
        except Failure:
            log.warning("The mail server at SMTP_URL isn't reachable yet.")
            return False
        return True

    async def send(self, source: bytes, recipients: Sequence[str]) -> Delivery:
        async with self._server.admitted(self._seconds / 6), self._session() as client:
            limit = client.esmtp_extensions.get("size", "")
            if limit.isdecimal() and 0 < int(limit) < len(source):
                raise Failure(_TOO_LARGE.format(size=len(source) / 1e6, limit=int(limit) / 1e6))
            refused = await self._address(client, recipients)
            try:
                await client.data(source)
            except aiosmtplib.SMTPDataError:
                raise
            except (aiosmtplib.SMTPException, OSError) as error:
                raise Unconfirmed(_UNCONFIRMED) from error
        return Delivery(delivered=True, refused=refused)

    async def _address(self, client: aiosmtplib.SMTP, recipients: Sequence[str]) -> list[str]:
        """Give those that the server refuses."""
        refused = []
        async with asyncio.timeout(self._seconds / 3):
            await client.mail(self.sender.addr_spec)
            for address in recipients:
                try:
                    await client.rcpt(address)
                except aiosmtplib.SMTPRecipientRefused:
                    refused.append(address)
        if len(refused) == len(recipients):
            raise Failure(_ALL_REFUSED.format(addresses=", ".join(refused)))
        return refused

    @asynccontextmanager
    async def _session(self) -> AsyncIterator[aiosmtplib.SMTP]:
        """It gives up well before the tool's own limit, while it is certain that nothing went."""
        server = self._server
        client = aiosmtplib.SMTP(
            hostname=server.host,
            sock=await server.connect(self._seconds / 5),
            use_tls=server.security == "tls",
            start_tls=False if server.security == "tls" else None,  # None: if it is offered
            timeout=self._seconds,
        )
        try:
            async with asyncio.timeout(self._seconds / 4):
                await client.connect()
                await self._log_in(client)
            yield client
        except aiosmtplib.SMTPAuthenticationError as error:
            raise (server.bad_login() if error.code >= 500 else server.unreachable(error)) from None
        except aiosmtplib.SMTPResponseException as error:
            raise Failure(_REFUSED.format(reason=f"{error.code} {error.message:.200}")) from error
        except (aiosmtplib.SMTPException, OSError) as error:
            raise server.unreachable(error) from error
        finally:
            if client.protocol and client.is_connected:
                client.protocol.write(b"QUIT\r\n")  # its answer isn't worth a wait
            client.close()

    async def _log_in(self, client: aiosmtplib.SMTP) -> None:
        server = self._server
        if client.get_transport_info("ssl_object") is None:
            server.check_without_tls(client.get_transport_info("peername")[0])
        if server.username:
            await client.login(server.username, server.password)
        elif client.is_ehlo_or_helo_needed:
            await client.ehlo()
