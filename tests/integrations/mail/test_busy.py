"""A busy or hung IMAP server is called busy, and holds up no other."""

import asyncio
from contextlib import ExitStack

import pytest

from integrations.failures import Failure
from integrations.mail.mailbox import Query
from tests.fakes.hung import HungServer
from tests.integrations.mail.services import imap_login
from tests.integrations.mail.test_imap import opened

NO_SMTP = "smtp://127.0.0.1:1"  # never connected to
INBOX = Query(folder="inbox")


async def test_fifteen_reads_at_once_stay_under_dovecots_limit(bare_dovecot):
    login = imap_login(bare_dovecot, NO_SMTP)
    await opened(login).search(INBOX)
    found = await asyncio.gather(*(opened(login).search(INBOX) for _ in range(15)))
    assert [each.messages for each in found] == [[]] * 15


async def test_dovecots_connection_limit_is_no_wrong_password(bare_dovecot):
    login = imap_login(bare_dovecot, NO_SMTP)
    with ExitStack() as other_programs:
        for _ in range(10):
            other_programs.enter_context(bare_dovecot.client(login.username))
        with pytest.raises(Failure, match="is busy"):
            await opened(login).search(INBOX)


@pytest.mark.parametrize(
    ("command", "answer", "told"),
    [
        (b"LOGIN", b"NO [LIMIT] Slow down", "is busy"),
        (b"LOGIN", b"NO [INUSE] Locked", "is busy"),
        (b"LOGIN", b"NO [ALERT] Too many simultaneous connections. (Failure)", "is busy"),
        (b"EXAMINE", b"NO [INUSE] Locked", "is busy"),
        (b"SEARCH", b"NO [LIMIT] Slow down", "is busy"),
        (b"LOGIN", b"NO [AUTHENTICATIONFAILED] No", "refused your user name"),
    ],
)
async def test_a_refusal_is_read_by_its_code(command, answer, told):
    async def serve(reader, writer):
        writer.write(b"* OK\r\n")
        async for line in reader:
            said = b"* CAPABILITY IMAP4rev1\r\n" if b"CAPABILITY" in line else b""
            writer.write(
                b"%s%s %s\r\n" % (said, line.split()[0], answer if command in line else b"OK .")
            )
        writer.close()

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        server.port = server.sockets[0].getsockname()[1]
        with pytest.raises(Failure, match=told):
            await opened(imap_login(server, NO_SMTP)).search(INBOX)


@pytest.mark.parametrize(("accounts", "connections"), [(1, 3), (40, 32)])
async def test_a_hung_server_gets_few_connections_and_holds_up_no_other(
    bare_dovecot, accounts, connections
):
    async with HungServer().serving() as hung:
        logins = [imap_login(hung, NO_SMTP, username=f"u{n % accounts}") for n in range(40)]
        stuck = [asyncio.create_task(opened(each, seconds=600).search(INBOX)) for each in logins]
        await hung.until(lambda: len(hung.open) == connections)
        assert (await opened(imap_login(bare_dovecot, NO_SMTP)).search(INBOX)).messages == []
        with pytest.raises(Failure, match="still busy"):
            await opened(logins[0], seconds=0.03).search(INBOX)
        assert (len(hung.open), any(each.done() for each in stuck)) == (connections, False)
    assert all(isinstance(e, Failure) for e in await asyncio.gather(*stuck, return_exceptions=True))
