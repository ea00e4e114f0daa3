"""An IMAP or SMTP server: where it is, how it is secured, and what to say when it fails."""

import asyncio
import logging
import socket
import ssl
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import unquote, urlsplit

from integrations.accounts.account import Account
from integrations.failures import BadInput, Failure
from integrations.http.guard import Guard, Network, allows_cleartext, system_resolver
from integrations.limits import ConcurrencyLimit
from integrations.wording import Text

log = logging.getLogger(__name__)

Security = Literal["tls", "starttls", "if offered"]

_SCHEMES: dict[str, tuple[Security, int]] = {
    "smtps": ("tls", 465),
    "smtp+starttls": ("starttls", 587),
    "smtp": ("if offered", 25),
    "imaps": ("tls", 993),
    "imap+starttls": ("starttls", 143),
    "imap": ("if offered", 143),
}
_MAX_ADDRESSES = 4
_PER_SERVER = ConcurrencyLimit(32)
# Servers allow an account ten or fifteen connections, and its owner's own programs use some.
_PER_ACCOUNT = ConcurrencyLimit(3)

_BAD_TEAM_URL = (
    "SMTP_URL must look like smtp+starttls://user:password@host:587 (or smtp:// or smtps://), "
    "with any / ? # in the password percent-encoded."
)
_BAD_OWN_URL = Text(
    "Your {name} server must look like {scheme}s://host or {scheme}+starttls://host:port. "
    "Give it again with /nod connect.",
    "{name} 서버는 {scheme}s://host 또는 {scheme}+starttls://host:port 형식이어야 합니다. "
    "/nod connect로 다시 입력해 주세요.",
)
_TEAM = Text("The mail server in SMTP_URL {fault}.", "SMTP_URL의 메일 서버{fault}.")
_OWN = Text(
    "Your mail server {host} {fault}. If its details are wrong, link it again with /nod connect.",
    "메일 서버({host}){fault}. 서버 정보가 잘못되었다면 /nod connect로 다시 연결해 주세요.",
)
_TEAM_LOGIN = Text(
    "The mail server refused the user name or password in SMTP_URL.",
    "메일 서버가 SMTP_URL의 사용자 이름 또는 비밀번호를 거부했습니다.",
)
_OWN_LOGIN = Text(
    "{host} refused your user name or password. Many services want an app password. "
    "Link it again with /nod connect.",
    "{host}에서 사용자 이름 또는 비밀번호를 거부했습니다. 앱 비밀번호가 필요한 서비스가 많습니다. "
    "/nod connect로 다시 연결해 주세요.",
)
_UNREACHABLE = Text(
    "couldn't be reached, so nothing was sent or changed",
    "에 연결하지 못해 아무것도 보내거나 바꾸지 않았습니다",
)
_UNTRUSTED = Text(
    "has a TLS certificate that can't be verified, so I didn't sign in",
    "의 TLS 인증서를 확인할 수 없어 로그인하지 않았습니다",
)
_NO_TLS = Text(
    "offers no TLS, so I didn't send it the password",
    "에서 TLS를 지원하지 않아 비밀번호를 보내지 않았습니다",
)
_CLEARTEXT = Text(
    "offers no TLS, so I didn't send it the password (whoever runs Nodbot can allow that for a "
    "trusted network with NODBOT_ALLOWED_NETWORKS)",
    "에서 TLS를 지원하지 않아 비밀번호를 보내지 않았습니다(믿을 수 있는 네트워크라면 운영자가 "
    "NODBOT_ALLOWED_NETWORKS로 허용할 수 있습니다)",
)
_BUSY = Text(
    "The mail server {host} is busy, or this account has too many connections open. "
    "Try again in a minute.",
    "메일 서버({host})가 바쁘거나 이 계정의 연결이 너무 많습니다. 잠시 후 다시 시도해 주세요.",
)


@dataclass(frozen=True)
class Server:
    """A mail server, with the login for it."""

    host: str
    port: int
    security: Security
    username: str
    password: str = field(repr=False)
    own: bool = False
    """A person linked it. Otherwise it is the team's."""
    guard: Guard | None = None
    networks: tuple[Network, ...] = ()
    """Where, beside loopback, the password may go without TLS."""

    @asynccontextmanager
    async def admitted(self, seconds: float) -> AsyncIterator[None]:
        """Hold this for as long as a connection is open."""
        where = self.host, self.port
        async with AsyncExitStack() as held:
            if self.own:
                account = *where, self.username
                await held.enter_async_context(_PER_ACCOUNT.admitted(account, self.host, seconds))
            await held.enter_async_context(_PER_SERVER.admitted(where, self.host, seconds))
            yield

    def check_without_tls(self, peer: str) -> None:
        """Call before signing in, if the connection to the IP address `peer` is unencrypted."""
        if self.security != "if offered":
            raise self.no_tls()
        if self.username and not allows_cleartext(peer, self.networks):
            raise BadInput(self.failure(_CLEARTEXT).text)

    async def connect(self, seconds: float) -> socket.socket:
        """The socket goes to an address that the guard has seen. TLS must still check the name."""
        try:
            async with asyncio.timeout(seconds):
                resolve = self.guard.addresses if self.guard else system_resolver
                # Spread out, so that a host's IPv6 addresses don't crowd out its IPv4 ones.
                found = await resolve(self.host)
                *others, last = found[:: len(found) // (_MAX_ADDRESSES + 1) + 1]
                for address in others:
                    try:
                        async with asyncio.timeout(seconds / _MAX_ADDRESSES):
                            return await _connected(address, self.port)
                    except OSError:
                        log.debug("One address of %s gave no connection", self.host)
                return await _connected(last, self.port)
        except (OSError, UnicodeError) as error:
            raise self.unreachable(error) from error

    def failure(self, fault: Text) -> Failure:
        return Failure((_OWN if self.own else _TEAM).format(host=self.host, fault=fault))

    def no_tls(self) -> Failure:
        return self.failure(_NO_TLS)

    def busy(self) -> Failure:
        return Failure(_BUSY.format(host=self.host))

    def bad_login(self) -> BadInput:
        return BadInput(_OWN_LOGIN.format(host=self.host) if self.own else _TEAM_LOGIN)

    def unreachable(self, error: BaseException) -> Failure:
        # Only the type: a server may echo the password in its words.
        log.warning("The mail server %s failed: %s", self.host, type(error).__name__)
        causes = error, error.__cause__
        untrusted = any(isinstance(each, ssl.SSLCertVerificationError) for each in causes)
        return self.failure(_UNTRUSTED if untrusted else _UNREACHABLE)


def team_server(url: str, networks: tuple[Network, ...]) -> Server:
    """The server in SMTP_URL, which holds the login too."""
    where, parts = _located(url, "smtp", _BAD_TEAM_URL), urlsplit(url)
    username, password = unquote(parts.username or ""), unquote(parts.password or "")
    return Server(*where, username, password, networks=networks)


def linked_server(account: Account, protocol: Literal["imap", "smtp"]) -> Server:
    """One of the two servers of a person's IMAP login."""
    login, guard = account.login, account.guard
    complaint = _BAD_OWN_URL.format(name=protocol.upper(), scheme=protocol)
    where = _located(login.url if protocol == "imap" else login.smtp_url, protocol, complaint)
    username, networks = login.username or login.address, guard.allowed if guard else ()
    return Server(*where, username, login.password, own=True, guard=guard, networks=networks)


def _located(url: str, protocol: str, complaint: Text | str) -> tuple[str, int, Security]:
    try:
        parts = urlsplit(url)
        security, usual_port = _SCHEMES[parts.scheme]
        if not (parts.hostname and parts.scheme.startswith(protocol)):
            raise ValueError(parts.scheme)
        return parts.hostname, parts.port or usual_port, security
    except (ValueError, KeyError):
        raise BadInput(complaint) from None  # the cause may quote a password


async def _connected(address: str, port: int) -> socket.socket:
    connection = socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET)
    try:
        connection.setblocking(False)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        await asyncio.get_running_loop().sock_connect(connection, (address, port))
    except BaseException:
        connection.close()
        raise
    return connection
