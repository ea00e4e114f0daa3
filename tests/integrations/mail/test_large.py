"""A search of a large mailbox fetches one page of headers, and no bodies."""

import imaplib
from datetime import timedelta

import pytest
from sqlalchemy import text

from bot.platforms.local import LOCAL_PERSON
from tests.integrations.mail.services import ANA, NOON

pytestmark = pytest.mark.filterwarnings("ignore:.*(login_data|Requiring AUTH)")

MAILS = 50_000
NEWEST = [f"Report {number}" for number in range(MAILS, MAILS - 20, -1)]


def mails():
    """A hundred pages of them, which a server indexes in a moment."""
    for number in range(MAILS - 2000, MAILS + 1):
        source = b"From: kim@example.com\nSubject: Report %d\n\nThe body.\n" % number
        yield source, NOON + timedelta(seconds=number)


async def test_the_built_in_mailbox_walks_an_index_and_stops(builtin):
    store, steps, statements = builtin.call.app.store, [], []
    filling = f"""
        WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {MAILS})
        INSERT INTO mailbox (number, id, owner, folder, trashed, unread, delivered, date,
            sender, recipients, details, envelope)
        SELECT i, i, :owner, 'inbox', 0, 1, 1, datetime(1700000000 + i, 'unixepoch'), 'kim', '',
            '{{"thread": "t"}}',
            json_set('{{"sender": {{}}, "to": [], "cc": []}}', '$.subject', 'Report ' || i) FROM n
    """
    async with store.write() as tx:
        await tx.execute(text(filling).bindparams(owner=LOCAL_PERSON))
        await tx.execute(text("INSERT INTO mailbox_fts(rowid, terms) SELECT id, id FROM mailbox"))

    for reader in store.readers:
        await reader.set_trace_callback(statements.append)
        await reader.set_progress_handler(lambda: steps.append(100), 100)

    assert await builtin.subjects() == await builtin.subjects(sender="kim") == NEWEST
    assert await builtin.subjects(query="1234") == ["Report 1234"]
    assert await builtin.subjects(folder="sent") == []
    assert 0 < sum(steps) < MAILS / 10  # of SQLite's machine, which takes several for each row
    assert not any("mailbox_sources" in statement for statement in statements)


@pytest.mark.parametrize("service", ["bare imap"], indirect=True)
async def test_imap_fetches_one_page(service, bare_dovecot, monkeypatch):
    mbox = (b"From kim %s\n%s\n" % (date.ctime().encode(), source) for source, date in mails())
    bare_dovecot.write(f"mail/{service.login.username}/inbox", b"".join(mbox))
    fetched, read = [], imaplib.IMAP4.read

    def spy(client, size):
        fetched.append(read(client, size))
        return fetched[-1]

    monkeypatch.setattr(imaplib.IMAP4, "read", spy)
    assert await service.subjects(sender="kim") == NEWEST
    assert (len(fetched), sum(b"The body" in each for each in fetched)) == (21 + 20, 20)


@pytest.mark.parametrize("service", ["google", "microsoft"], indirect=True)
async def test_a_hosted_service_is_asked_for_one_page(service):
    for source, date in mails():
        service.outside.put(ANA, source, date)
    assert await service.subjects(query="report") == NEWEST
    asked = [url for _, url in service.outside.provider.requests]
    (listing,) = [url for url in asked if url.name == "messages"]
    assert int(listing.query.get("maxResults") or listing.query["$top"]) <= 25
    assert len(asked) <= 21
    assert not any(url.name == "$value" or url.query.get("format") == "raw" for url in asked)
