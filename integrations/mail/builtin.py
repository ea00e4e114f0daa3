"""The mailbox kept in Nodbot's own store. It delivers only through the team's server."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from email.headerregistry import Address
from typing import TYPE_CHECKING, Any

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Text, func, insert, select, update

from integrations.failures import StoreDown
from integrations.mail.mailbox import (
    READ,
    Arrivals,
    Bookmarked,
    Destination,
    Details,
    Envelope,
    Folder,
    Found,
    Listed,
    NoSuchMail,
    Query,
    Stored,
)
from integrations.mail.message import Delivery, Mail
from integrations.mail.reading import details_of, details_of_parsed, parse_mail
from integrations.mail.tables import mailbox, sources, words
from integrations.store.database import Store, Transaction, derive_id
from integrations.store.fulltext.terms import terms
from integrations.wording import folded

if TYPE_CHECKING:
    from integrations.mail.smtp import SmtpServer

_NOBODY = Address("Nodbot", "nodbot", "localhost")
_MAX_THREAD = 100
_ENVELOPE = TypeAdapter(Envelope)


@dataclass(frozen=True)
class Entry:
    """A mail that is ready to be stored."""

    columns: dict[str, Any]
    source: bytes
    terms: str


def entry_for(key: object, source: bytes, folder: Folder, at: datetime) -> Entry:
    """`at` is the date of a mail that has none. It reads the whole mail, so call it in a thread."""
    parsed = parse_mail(source)
    envelope = parsed.envelope
    recipients = ", ".join(map(str, envelope.to + envelope.cc))
    columns = {
        "id": _id_for(key),
        "folder": folder,
        "unread": folder == "inbox" and "R" not in parsed.headers.text("Status"),
        "date": parsed.headers.date() or at,
        "sender": folded(str(envelope.sender)),
        "recipients": folded(recipients),
        "envelope": asdict(envelope),
        **_described(details_of_parsed(parsed, source)),
    }
    text = [envelope.subject, str(envelope.sender), recipients, *parsed.file_names, parsed.body]
    return Entry(columns, source, terms(" \n".join(text)))


async def keep(tx: Transaction, owner: str, entries: Sequence[Entry], delivered: bool) -> int:
    """Store those that the owner doesn't have yet, and say how many that was."""
    new = {entry.columns["id"]: entry for entry in entries}
    known = select(mailbox.c.id).where(mailbox.c.owner == owner, mailbox.c.id.in_(new))
    for row in await tx.rows(known):
        del new[row.id]
    if not new:
        return 0
    common = {"owner": owner, "trashed": False, "delivered": delivered}
    adding = insert(mailbox).values([entry.columns | common for entry in new.values()])
    rows = await tx.rows(adding.returning(mailbox.c.number, mailbox.c.id))
    await tx.execute(insert(sources).values([(row.number, new[row.id].source) for row in rows]))
    await words.add(tx, {row.number: new[row.id].terms for row in rows})
    return len(rows)


class BuiltinMailbox:
    """The `Mailbox` of someone who has linked none."""

    linked = False

    def __init__(self, store: Store, owner: str, team_sender: "SmtpServer | None") -> None:
        self._team_sender = team_sender
        self._sender = team_sender.sender if team_sender else _NOBODY
        self._store = store
        self._owner = owner
        self.address = self._sender.addr_spec
        self.delivers = team_sender is not None

    async def sender_name(self) -> str:
        return self._sender.display_name

    async def aliases(self) -> set[str]:
        return set()

    async def signature(self) -> str:
        return ""

    async def check(self) -> None:
        """It needs no sign-in."""

    async def search(self, query: Query) -> Found:
        column = mailbox.c
        # An expression has no index, so the search starts from the words and not from every mail.
        owner = column.owner.concat("") if query.words else column.owner
        wanted = [owner == self._owner, *([] if query.folder == "anywhere" else [~column.trashed])]
        wanted.append(words.has_all(column.number, " ".join(query.words)))
        for people, names in ((column.sender, query.sender), (column.recipients, query.recipient)):
            wanted += [people.contains(folded(name), autoescape=True) for name in names]
        if query.since:
            wanted.append(column.date >= query.since)
        if query.before:
            wanted.append(column.date < query.before)
        if query.unread is not None:
            wanted.append(column.unread == query.unread)
        everywhere = query.folder in ("all", "anywhere")
        wanted.append(column.folder != "drafts" if everywhere else column.folder == query.folder)
        wanted += [column.flags.contains(_token(each), autoescape=True) for each in query.flags]
        return Found.newest(await self._listed(wanted, query.limit + 1), query.limit)

    async def thread(self, message_id: str) -> list[Listed]:
        for mail in await self._listed([self._is(message_id)], 1):
            # Listing them gives a thread to any that have none yet.
            await self.search(Query(words=mail.envelope.subject.split()[-3:], limit=_MAX_THREAD))
            column = mailbox.c
            same = [column.owner == self._owner, column.thread == mail.details.thread]
            kept = (column.id == message_id) | (~column.trashed & (column.folder != "drafts"))
            return await self._listed([*same, kept], _MAX_THREAD)
        raise NoSuchMail

    async def arrivals(self, cursor: str | None, now: datetime) -> Arrivals:
        """Say only whether anything came, since mail comes here only by a rare import."""
        own = mailbox.c.owner == self._owner, mailbox.c.folder == "inbox"
        latest = str(await self._store.value(select(func.max(mailbox.c.number)).where(*own)))
        return Arrivals(latest, [] if latest == cursor else None)

    async def _listed(self, wanted: Sequence[ColumnElement[bool]], limit: int) -> list[Listed]:
        newest = select(mailbox).order_by(mailbox.c.date.desc(), mailbox.c.number.desc())
        return [
            Listed(
                row.id,
                "trash" if row.trashed else row.folder,
                row.date,
                row.unread,
                _ENVELOPE.validate_python(row.envelope),
                Details(**row.details) if row.details else await self._describe(row.id),
            )
            for row in await self._store.rows(newest.where(*wanted).limit(limit))
        ]

    async def _describe(self, message_id: str) -> Details:
        details = await asyncio.to_thread(details_of, (await self.read(message_id)).source)
        await self._change([message_id], **_described(details))
        return details

    async def read(self, message_id: str) -> Stored:
        whole = select(mailbox, sources.c.source).join_from(mailbox, sources)
        for row in await self._store.rows(whole.where(self._is(message_id))):
            return Stored("trash" if row.trashed else row.folder, row.date, row.source)
        raise NoSuchMail

    async def send(self, mail: Mail) -> Delivery:
        source = await asyncio.to_thread(mail.as_bytes, self._sender)
        copy = await asyncio.to_thread(entry_for, mail.id, mail.with_bcc(source), "sent", mail.date)
        delivery = Delivery(delivered=False)
        if self._team_sender:
            delivery = await self._team_sender.send(source, mail.recipients)
        try:
            async with self._store.write() as tx:
                await keep(tx, self._owner, [copy], delivery.delivered)
        except StoreDown:
            if not delivery.delivered:
                raise
            return replace(delivery, copied=False)  # it has gone, which matters more than its copy
        return delivery

    async def was_sent(self, mail_id: str) -> bool:
        gone = select(mailbox.c.id).where(self._is(_id_for(mail_id)), mailbox.c.delivered)
        return bool(await self._store.rows(gone))

    async def save_draft(self, mail: Mail) -> None:
        source = mail.with_bcc(await asyncio.to_thread(mail.as_bytes, self._sender))
        draft = await asyncio.to_thread(entry_for, mail.id, source, "drafts", mail.date)
        async with self._store.write() as tx:
            await keep(tx, self._owner, [draft], delivered=False)

    async def bookmarks(self, ids: Sequence[str], flag: str | None) -> list[Bookmarked]:
        """Each bookmark is empty: only the inbox is archived, and the trash keeps the folder."""
        has_it = mailbox.c.flags.contains(_token(flag or ""), autoescape=True)
        having = select(mailbox.c.id).where(
            self._is(*ids), ~mailbox.c.unread if flag == READ else has_it
        )
        flagged = {row.id for row in await self._store.rows(having)}
        mails = await self._listed([self._is(*ids)], len(ids))
        return [Bookmarked(mail, "", mail.id in flagged) for mail in mails]

    async def move(self, bookmarks: Mapping[str, str], to: Destination) -> list[str]:
        values = {"trashed": True} if to == "trash" else {"folder": "other"}
        return await self._change(list(bookmarks), **values)

    async def move_back(self, bookmarks: Mapping[str, str], to: Destination) -> list[str]:
        values = {"trashed": False} if to == "trash" else {"folder": "inbox"}
        return await self._change(list(bookmarks), **values)

    async def flag(self, ids: Sequence[str], flag: str, *, on: bool) -> list[str]:
        if flag == READ:
            return await self._change(ids, unread=not on)
        others = func.replace(mailbox.c.flags, _token(flag), "", type_=Text)
        return await self._change(ids, flags=others + _token(flag) if on else others)

    async def _change(self, ids: Sequence[str], **values: object) -> list[str]:
        changing = update(mailbox).where(self._is(*ids)).values(values).returning(mailbox.c.id)
        async with self._store.write() as tx:
            changed = {row.id for row in await tx.rows(changing)}
        return [each for each in ids if each not in changed]

    def _is(self, *ids: str) -> ColumnElement[bool]:
        return (mailbox.c.owner == self._owner) & mailbox.c.id.in_(ids)


def _described(details: Details) -> dict[str, Any]:
    return {"thread": details.thread, "details": asdict(details)}


def _token(flag: str) -> str:
    return f"<{folded(flag)}>"


def _id_for(key: object) -> str:
    return derive_id(key)[:16]
