"""The team's server, in SMTP_URL."""

import asyncio
import ssl

import pytest
from aiosmtpd.smtp import AuthResult

from tests.fakes.base import free_port
from tests.fakes.smtp import MailServer

MAIL = {"to": ["kim@example.com"], "subject": "보고서", "body": "준비됐습니다.\n.\nFrom me"}


@pytest.fixture
def environment(offline, smtp):
    return offline | smtp.settings


async def test_korean_arrives_intact(use, smtp):
    await use("send_email", **MAIL, cc="lee@example.com")
    assert smtp.recipients == [["kim@example.com", "lee@example.com"]]
    assert smtp.mails[0]["Subject"] == "보고서"
    assert smtp.mails[0].get_content().splitlines() == MAIL["body"].splitlines()


@pytest.mark.parametrize(
    "subject",
    [
        "Hi\r\nBcc: spy@example.com",
        "=?utf-8?q?Hi=0D=0ABcc:_spy@example.com?=",
        "주간 보고 " * 30,
        "long " * 40,
    ],
)
async def test_a_subject_stays_text(use, smtp, subject):
    outcome = await use("send_email", **MAIL | {"subject": subject})
    assert smtp.mails[0]["Bcc"] is None
    assert smtp.mails[0]["Subject"] == outcome.arguments["subject"]


async def test_refused_recipients_are_named(use, smtp):
    smtp.refuses = {"gone@example.com"}
    partly = await use("send_email", **MAIL, cc=["gone@example.com"])
    wholly = await use("send_email", **MAIL | {"to": ["gone@example.com"]})
    assert (partly.status, partly.result["refused"]) == ("done", ["gone@example.com"])
    assert (wholly.status, len(smtp.mails)) == ("failed", 1)


async def test_a_session_ends_with_quit(use, smtp):
    await use("send_email", **MAIL)
    assert await asyncio.wait_for(smtp.heard_quit.wait(), 10)


async def test_too_many_recipients_names_the_limit(use):
    outcome = await use("send_email", **MAIL, cc=[f"p{n}@example.com" for n in range(50)])
    assert "NODBOT_MAX_RECIPIENTS" in outcome.error


async def test_a_mail_over_the_servers_limit_names_it(use, environment):
    async with MailServer().serving(data_size_limit=100_000) as server:
        environment |= server.settings
        outcome = await use("send_email", **MAIL | {"body": "long line\n" * 20_000})
    assert (outcome.status, "takes 0.1 MB" in outcome.error) == ("failed", True)


async def test_a_server_that_is_down_is_a_plain_failure(use, environment):
    environment["SMTP_URL"] = f"smtp://127.0.0.1:{free_port()}"
    outcome = await use("send_email", **MAIL)
    assert outcome.status == "failed"
    assert "nothing was sent" in outcome.error


@pytest.mark.filterwarnings("ignore:.*(login_data|Requiring AUTH)")
@pytest.mark.parametrize("scheme", ["smtps", "smtp+starttls"])
async def test_tls_is_verified_and_the_password_is_checked(
    use, environment, certificate, request, scheme
):
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    certificate.configure_cert(tls)
    options = {"ssl": tls, "auth_require_tls": False} if scheme == "smtps" else {"tls_context": tls}

    def check(server, session, envelope, mechanism, login):
        return AuthResult(success=login.password == b"p@ss/word", handled=False)

    async with MailServer().serving(authenticator=check, **options) as server:

        async def send(password):
            environment["SMTP_URL"] = f"{scheme}://ana:{password}@127.0.0.1:{server.port}"
            return await use("send_email", **MAIL)

        assert "TLS certificate" in (await send("p%40ss%2Fword")).error
        request.getfixturevalue("trusted")
        assert "password in SMTP_URL" in (await send("wrong")).error
        assert (await send("p%40ss%2Fword")).status == "done"
        assert len(server.mails) == 1
