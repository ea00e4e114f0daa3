"""A person's own IMAP and SMTP servers."""

import asyncio
import ssl

import pytest

from integrations.accounts.account import Account
from integrations.failures import BadInput, Failure
from integrations.http.guard import Guard, NotPublic
from integrations.mail.imap import ImapMailbox
from integrations.mail.mailbox import NoSuchMail, Query
from integrations.mail.message import Mail
from tests.fakes.base import free_port
from tests.fakes.dovecot import ODD_PASSWORDS, PASSWORD
from tests.fakes.smtp import MailServer
from tests.integrations.mail.services import LOOPBACK, NOON, imap_login, letter, signs_in

pytestmark = pytest.mark.filterwarnings("ignore:.*(login_data|Requiring AUTH)")

MAIL = Mail("a1", ["kim@example.com", "gone@example.com"], [], "Hi", "Hi", NOON)


async def to_loopback(host):
    """No real resolver knows these names, so a connection can only come of the guard's answer."""
    return ["127.0.0.1"]


def opened(login, allowed=(LOOPBACK,), seconds=30):
    return ImapMailbox(Account(login, None, Guard(allowed, to_loopback)), seconds)


@pytest.fixture
async def smtp(certificate):
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    certificate.configure_cert(tls)
    async with MailServer().serving(authenticator=signs_in, tls_context=tls) as server:
        server.url = f"smtp+starttls://mail.team.test:{server.port}"
        yield server


@pytest.fixture
async def listener():
    """A server that greets, says that it has no TLS, and then only listens."""
    heard, hung_up = bytearray(), asyncio.Event()

    async def serve(reader, writer):
        writer.write(b"* OK\r\n")
        tag = (await reader.readline()).split()[0]
        writer.write(b"* CAPABILITY IMAP4rev1\r\n%s OK done\r\n" % tag + server.then)
        heard.extend(await reader.read())
        hung_up.set()
        writer.close()

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        server.port, server.then = server.sockets[0].getsockname()[1], b""
        server.heard, server.hung_up = heard, hung_up
        yield server


@pytest.mark.parametrize("scheme", ["imaps", "imap+starttls", "imap"])
async def test_tls_is_verified_against_the_name(dovecot, smtp, scheme, request):
    def at(host):
        port = dovecot.tls_port if scheme == "imaps" else dovecot.port
        return opened(imap_login(dovecot, smtp.url, url=f"{scheme}://{host}:{port}"))

    with pytest.raises(Failure, match="certificate"):
        await at("mail.team.test").check()
    request.getfixturevalue("trusted")
    await at("mail.team.test").check()
    with pytest.raises(Failure, match=r"other\.team\.test has a TLS certificate"):
        await at("other.team.test").check()


async def test_a_check_tries_smtp_too_and_points_to_connect(dovecot, smtp, trusted):
    async with MailServer().serving(authenticator=signs_in, auth_require_tls=False) as plain:
        faults = {
            smtp.url.replace("mail.", "other."): "certificate",
            f"smtp+starttls://mail.team.test:{plain.port}": "offers no TLS",
            f"smtps://mail.team.test:{free_port()}": "couldn't be reached",
            "mail.team.test": "must look like smtps://",
        }
        for url, reason in faults.items():
            with pytest.raises(Failure, match=f"{reason}.*/nod connect") as caught:
                await opened(imap_login(dovecot, url)).check()
            assert "SMTP_URL" not in str(caught.value)


async def test_passwords_go_as_they_were_typed(dovecot, smtp, trusted):
    for username, password in ODD_PASSWORDS.items():
        await opened(imap_login(dovecot, smtp.url, username=username, password=password)).check()
    wrong = opened(imap_login(dovecot, smtp.url, password="wrong\r\nA LOGOUT"))
    for attempt in (wrong.check(), wrong.send(MAIL)):
        with pytest.raises(BadInput, match=r"app password.*/nod connect"):
            await attempt


async def test_a_private_address_is_refused_before_any_connection(listener, smtp):
    mailbox = opened(imap_login(listener, smtp.url), allowed=())
    for attempt in (mailbox.search(Query()), mailbox.send(MAIL)):
        with pytest.raises(NotPublic):
            await attempt
    assert (listener.hung_up.is_set(), smtp.mails) == (False, [])


async def test_no_password_goes_to_a_server_that_lacks_starttls(listener, smtp):
    login = imap_login(listener, smtp.url, url=f"imap+starttls://mail.team.test:{listener.port}")
    with pytest.raises(Failure, match="offers no TLS"):
        await opened(login).check()
    await listener.hung_up.wait()
    assert PASSWORD.encode() not in listener.heard


async def test_giving_up_on_a_silent_server_hangs_up(listener, smtp):
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(opened(imap_login(listener, smtp.url), seconds=600).check(), 0.5)
    await asyncio.wait_for(listener.hung_up.wait(), 10)


async def test_an_endless_answer_is_not_read(listener, smtp):
    listener.then = b"* 1 FETCH (BODY[] {9000000000}\r\n"
    with pytest.raises(Failure, match="larger than 50 MB"):
        await opened(imap_login(listener, smtp.url)).check()


async def test_mail_that_went_is_reported_as_sent_though_no_copy_was_kept(dovecot, smtp, trusted):
    smtp.refuses = {"gone@example.com"}
    login = imap_login(dovecot, smtp.url, url=f"imaps://mail.team.test:{free_port()}")
    delivery = await opened(login).send(MAIL)
    assert (delivery.delivered, delivery.copied, delivery.refused) == (True, False, MAIL.to[1:])


async def test_folders_are_known_by_name_and_others_deleted_mail_survives(
    bare_dovecot, smtp, trusted
):
    login = imap_login(bare_dovecot, smtp.url)
    mailbox, korean_sent = opened(login), "&vPSwuLpUx3zVaA-"
    with bare_dovecot.client(login.username) as client:
        for folder in (korean_sent, '"Deleted Messages"', "Junk"):
            client.create(folder)
        client.append("Junk", None, NOON, letter("Spam"))
        client.append("INBOX", r"(\Deleted)", NOON, letter("Marked elsewhere"))
        client.append("INBOX", None, NOON, letter("Drop"))
        (mail,) = (await mailbox.search(Query())).messages
        (marked,) = await mailbox.bookmarks([mail.id], None)
        await mailbox.move({mail.id: marked.bookmark}, "trash")
        await mailbox.send(MAIL)
        counts = [client.select(each)[1] for each in ("INBOX", korean_sent, '"Deleted Messages"')]
        assert counts == [[b"2"], [b"1"], [b"1"]]


async def test_an_id_dies_with_its_folder(dovecot, smtp, trusted):
    login = imap_login(dovecot, smtp.url)
    mailbox, ids = opened(login), []
    with dovecot.client(login.username) as client:
        for subject in ("Before", "After"):
            client.delete("Work")
            client.create("Work")
            client.append("Work", None, NOON, letter(subject))
            ids += [mail.id for mail in (await mailbox.search(Query())).messages]
    assert b"After" in (await mailbox.read(ids[1])).source
    with pytest.raises(NoSuchMail):
        await mailbox.read(ids[0])


async def test_the_trash_is_not_searched_through_a_folder_of_all_mail(dovecot, smtp, trusted):
    login, binned, filed = imap_login(dovecot, smtp.url), letter("Binned"), letter("Filed")
    with dovecot.client(login.username) as client:
        for folder, mails in {
            "Bin": [binned],
            "Work": [filed],
            "Everything": [binned, filed],
        }.items():
            client.create(folder)
            for mail in mails:
                client.append(folder, None, NOON, mail)
    found = await opened(login).search(Query())
    assert [mail.envelope.subject for mail in found.messages] == ["Filed"]


async def test_the_latest_of_150_000_mails_is_found(smtp):
    header = b"Subject: Latest\r\n\r\n"
    facts = b'UID 1149999 FLAGS () INTERNALDATE "09-Feb-2024 03:00:00 +0000"'
    answers = {
        b"CAPABILITY": b"* CAPABILITY IMAP4rev1\r\n",
        b"UID SEARCH": f"* SEARCH {' '.join(map(str, range(1_000_000, 1_150_000)))}\r\n".encode(),
        b"UID FETCH 1149999,": b"* 1 FETCH (%s BODY[] {%d}\r\n%s)\r\n"
        % (facts, len(header), header),
    }

    async def serve(reader, writer):
        writer.write(b"* OK\r\n")
        async for line in reader:
            said = b"".join(answer for asked, answer in answers.items() if asked in line)
            writer.write(b"%s%s OK done\r\n" % (said, line.split()[0]))
            if b"LOGOUT" in line:
                break
        writer.close()

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        server.port = server.sockets[0].getsockname()[1]
        found = await opened(imap_login(server, smtp.url)).search(Query(folder="inbox"))
    assert [mail.envelope.subject for mail in found.messages] == ["Latest"]
