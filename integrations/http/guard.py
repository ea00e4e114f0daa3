"""Keeps an address that a person or a model names from reaching the network around Nodbot."""

import asyncio
import socket
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address
from weakref import WeakValueDictionary

from integrations.failures import BadInput, Failure
from integrations.wording import Text

Network = IPv4Network | IPv6Network
Resolve = Callable[[str], Awaitable[list[str]]]

LOOPBACK: tuple[Network, ...] = (IPv4Network("127.0.0.0/8"), IPv6Network("::1/128"))

_SECONDS = 5
# A look-up can't be cancelled. So it has threads of its own, and takes one for each name.
_RESOLVING = ThreadPoolExecutor(64, "dns")
_LOOK_UPS = WeakValueDictionary[str, "asyncio.Future[list[str]]"]()
_NAT64 = IPv6Network("64:ff9b::/96")
# Clouds serve their machines' metadata here too, and `ipaddress` may call these global.
_CLOUD_INTERNAL = (IPv4Network("168.63.129.16/32"), IPv4Network("192.0.0.0/24"))
_NOT_PUBLIC = Text(
    "{host} is not a public address, so I won't connect to it.",
    "{host}은(는) 공개 주소가 아니어서 연결하지 않습니다.",
)
_NO_TLS = Text(
    "I won't send a password to {host} without TLS. Use its https:// address, or ask whoever runs "
    "Nodbot to add its network to NODBOT_ALLOWED_NETWORKS.",
    "TLS 없이는 {host}에 비밀번호를 보내지 않습니다. https:// 주소를 쓰시거나, 운영자에게 그 "
    "네트워크를 NODBOT_ALLOWED_NETWORKS에 추가해 달라고 요청해 주세요.",
)
_NO_SUCH_HOST = Text(
    "I can't find a server called {host}. Check its spelling.",
    "{host} 서버를 찾을 수 없습니다. 주소를 확인해 주세요.",
)


class NotPublic(BadInput):
    """The host has an address that the guard refuses."""


async def system_resolver(host: str) -> list[str]:
    loop, look_up = asyncio.get_running_loop(), _LOOK_UPS.get(host)
    if look_up is None or look_up.done() or look_up.get_loop() is not loop:
        look_up = _LOOK_UPS[host] = loop.run_in_executor(_RESOLVING, _look_up, host)
        look_up.add_done_callback(asyncio.Future.exception)  # everyone may have stopped waiting
    return await asyncio.shield(look_up)


def _look_up(host: str) -> list[str]:
    found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(each[4][0]) for each in found))


def allows_cleartext(address: str, allowed: tuple[Network, ...]) -> bool:
    """Whether a password may go to this IP address without TLS."""
    given = ip_address(address)
    given = (given.ipv4_mapped if isinstance(given, IPv6Address) else None) or given
    return any(given in network for network in (*LOOPBACK, *allowed))


@dataclass(frozen=True)
class Guard:
    """Resolves a host, and refuses it unless every one of its addresses may be used."""

    allowed: tuple[Network, ...] = ()
    """Private networks that the operator has opened."""
    resolve: Resolve = system_resolver
    cleartext: bool = False
    """A password will go without TLS, so public addresses are refused too."""

    async def addresses(self, host: str) -> list[str]:
        """Connect to one of these. A second look-up of the name could give another answer."""
        try:
            found = [ip_address(host)]
        except ValueError:
            try:
                async with asyncio.timeout(_SECONDS):
                    found = [ip_address(each) for each in await self.resolve(host)]
            except (OSError, ValueError) as error:
                raise Failure(_NO_SUCH_HOST.format(host=host[:100])) from error
        if self.cleartext and not all(allows_cleartext(str(a), self.allowed) for a in found):
            raise BadInput(_NO_TLS.format(host=host[:100]))
        if not (found and all(map(self._admits, found))):
            raise NotPublic(_NOT_PUBLIC.format(host=host[:100]))
        return [str(each) for each in found]

    def _admits(self, address: IPv4Address | IPv6Address) -> bool:
        if isinstance(address, IPv6Address):
            translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
            address = address.ipv4_mapped or address.sixtofour or translated or address
        local = isinstance(address, IPv6Address) and address.is_site_local
        local = local or any(address in network for network in _CLOUD_INTERNAL)
        public = address.is_global and not (address.is_multicast or address.is_reserved or local)
        return public or any(address in network for network in self.allowed)
