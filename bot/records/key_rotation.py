"""Encrypts every stored secret again, under the first key."""

from dataclasses import dataclass

from sqlalchemy import Table, select, update

from integrations.accounts.vault import Vault
from integrations.json_data import Json
from integrations.store.database import Record, Store
from integrations.store.paging import pages
from integrations.store.tables import consents, inbox, logins


@dataclass(frozen=True)
class Rotated:
    """How many secrets were encrypted again, and which no key opens."""

    logins: int
    consents: int
    forms: int
    """Sign-in forms that were submitted and have yet to be handled."""
    unreadable: list[Json]


async def rotate(store: Store, vault: Vault) -> Rotated:
    """What no key opens is left as it is, since its key may yet be found."""
    lost: list[Json] = []
    return Rotated(
        await _rows(store, vault, logins, lost),
        await _rows(store, vault, consents, lost),
        await _forms(store, vault, lost),
        lost,
    )


async def _rows(store: Store, vault: Vault, table: Table, lost: list[Json]) -> int:
    done = 0
    async for page in pages(store, select(table), *table.primary_key):
        async with store.write() as tx:
            for seen in page:
                # Read again under a lock, or a token that was renewed meanwhile would be lost.
                this = [column == getattr(seen, column.name) for column in table.primary_key]
                for row in await tx.rows(select(table).where(*this).with_for_update()):
                    if sealed := vault.reseal(row.sealed):
                        done += await tx.execute(update(table).where(*this).values(sealed=sealed))
                    else:
                        lost.append({"owner": row.owner, "what": _described(table, row)})
    return done


def _described(table: Table, row: Record) -> str:
    return f"{row.kind} {row.purpose} {row.address}".strip() if table is logins else "consent"


async def _forms(store: Store, vault: Vault, lost: list[Json]) -> int:
    unhandled = inbox.c.event[("values", "sealed")].as_string().is_not(None)
    done = 0
    async for page in pages(store, select(inbox).where(unhandled), inbox.c.id):
        for row in page:
            if sealed := vault.reseal(row.event["values"]["sealed"].encode()):
                event = row.event | {"values": {"sealed": sealed.decode()}}
                this = update(inbox).where(inbox.c.id == row.id, unhandled)
                async with store.write() as tx:
                    done += await tx.execute(this.values(event=event))
            else:
                lost.append({"owner": row.sender, "what": "sign-in form"})
    return done
