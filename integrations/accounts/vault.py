"""Stores logins, encrypted."""

import hashlib
from base64 import urlsafe_b64encode
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from sqlalchemy import ColumnElement, bindparam, delete, select, update

from integrations.accounts.login import Kind, Login, Purpose
from integrations.failures import Failure
from integrations.store.database import Record, Store
from integrations.store.tables import logins
from integrations.wording import Text

if TYPE_CHECKING:
    from cryptography.fernet import MultiFernet

_LINKED = select(logins).where(logins.c.owner == bindparam("who")).order_by(logins.c.purpose)
_UNREADABLE = Text(
    "Your sign-in was stored under another NODBOT_SECRET_KEY. Link it again with /nod connect.",
    "로그인 정보가 다른 NODBOT_SECRET_KEY로 저장되어 있습니다. /nod connect로 다시 연결해 주세요.",
)


class Vault:
    """Keeps one login for each person and purpose. A newer one takes its purposes over."""

    def __init__(self, store: Store, keys: Callable[[], Sequence[str]]) -> None:
        """The first key encrypts, and any of them decrypts."""
        self._store = store
        self._keys = keys

    async def put(self, owner: str, login: Login) -> None:
        known = {"kind": login.kind, "address": login.address.lower(), "sealed": self._seal(login)}
        answered = select(logins.c.shared).where(_at(owner, login.address))
        async with self._store.write() as tx:
            # Consent is for one address, and doesn't pass to the next one that is linked.
            shared = next((row.shared for row in await tx.rows(answered)), None)
            await tx.execute(delete(logins).where(_of(owner, login.kind)))
            for purpose in login.purposes:
                tx.upsert(logins, owner=owner, purpose=purpose, shared=shared, **known)

    async def share(self, owner: str, address: str, *, shared: bool) -> None:
        """Record whether colleagues may see the address."""
        async with self._store.write() as tx:
            await tx.execute(update(logins).where(_at(owner, address)).values(shared=shared))

    async def renew(self, owner: str, login: Login) -> None:
        """Keep new tokens, unless the account has been unlinked meanwhile."""
        same = _of(owner, login.kind) & (logins.c.address == login.address.lower())
        async with self._store.write() as tx:
            await tx.execute(update(logins).where(same).values(sealed=self._seal(login)))

    async def get(self, owner: str, purpose: Purpose) -> Login | None:
        row = next((row for row in await self.linked(owner) if row.purpose == purpose), None)
        return Login.model_validate_json(self.unseal(row.sealed)) if row else None

    async def linked(self, owner: str) -> Sequence[Record]:
        """Rows with `purpose`, `kind`, `address` and `shared`, the calendar's first."""
        return await self._store.rows(_LINKED, who=owner)

    async def is_also_anothers(self, row: Record) -> bool:
        """Whether someone else has linked the account of this row of `linked`."""
        same = logins.c.kind == row.kind, logins.c.address == row.address
        others = select(logins.c.owner).where(*same, logins.c.owner != row.owner)
        return bool(await self._store.rows(others.limit(1)))

    async def remove(self, owner: str, kind: Kind) -> None:
        async with self._store.write() as tx:
            await tx.execute(delete(logins).where(_of(owner, kind)))

    def seal(self, secret: bytes) -> bytes:
        return self._cipher.encrypt(secret)

    def unseal(self, sealed: bytes) -> bytes:
        from cryptography.fernet import InvalidToken

        try:
            return self._cipher.decrypt(sealed)
        except InvalidToken:
            raise Failure(_UNREADABLE) from None

    def reseal(self, sealed: bytes) -> bytes | None:
        """The same secret under the first key, or None if no key opens it."""
        from cryptography.fernet import InvalidToken

        try:
            return self._cipher.rotate(sealed)
        except InvalidToken:
            return None

    def _seal(self, login: Login) -> bytes:
        return self.seal(login.model_dump_json().encode())

    @cached_property
    def _cipher(self) -> "MultiFernet":
        from cryptography.fernet import Fernet, MultiFernet

        digests = [hashlib.sha256(key.encode()).digest() for key in self._keys()]
        return MultiFernet([Fernet(urlsafe_b64encode(digest)) for digest in digests])


def _at(owner: str, address: str) -> ColumnElement[bool]:
    return (logins.c.owner == owner) & (logins.c.address == address.lower())


def _of(owner: str, kind: Kind) -> ColumnElement[bool]:
    return (logins.c.owner == owner) & (logins.c.kind == kind)
