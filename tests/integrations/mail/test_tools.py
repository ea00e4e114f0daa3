"""What the tools decide, whatever the back end."""

from dataclasses import replace
from email import message_from_bytes, policy
from email.headerregistry import Address

import pytest

from bot.config.settings import read_settings
from integrations.failures import BadInput
from integrations.mail.message import Attachment, Mail
from tests.fakes.caller import calling
from tests.integrations.mail.services import ANA, NOON, files_of
from tools.mail import send_email

KIM, LEE, JO = "kim@example.com", "lee@example.com", "jo@example.com"


async def test_whom_a_reply_goes_to(builtin):
    everyone = {"reply_all": True}
    cases = [
        ({"Cc": LEE}, {}, [KIM], None),
        ({"Reply_To": JO}, {}, [JO], None),
        (
            {"To": f"ANA@team.test, {LEE}", "Cc": f"{JO}, KIM@example.com"},
            everyone,
            [KIM],
            [LEE, JO],
        ),
        ({"To": "me@alias.test", "Delivered_To": "me@alias.test"}, everyone, [KIM], None),
        ({"From": ANA, "To": LEE, "Cc": JO}, everyone, [LEE], [JO]),
        ({}, {"to": JO, "cc": LEE}, [JO], [LEE]),
    ]
    for number, (headers, asked, to, cc) in enumerate(cases):
        await builtin.receive(f"case{number}", **headers)
        original = await builtin.id_of(f"case{number}")
        shown = (await builtin.call("reply_email", id=original, body="Hi", **asked)).arguments
        assert (shown["to"], shown.get("cc")) == (to, cc)
        assert builtin.outside.recipients[-1] == to + (cc or [])


async def test_a_senders_headers_stay_text_in_a_reply(builtin):
    long_id = f"<{'x' * 120}@example.com>"
    subject = "=?utf-8?q?Hi=0D=0ABcc:_spy@example.com_=E2=80=AE?="
    source = f"From: {KIM}\nCc: 김@example.com\nSubject: {subject}\nMessage-ID: {long_id}\n\nHi"
    await builtin.put(source.encode(), NOON, "inbox", True)
    original = await builtin.id_of("Hi")
    outcome = await builtin.call("reply_email", id=original, body="No.", reply_all=True)
    (reply,) = builtin.outside.mails
    assert (reply["Subject"], reply["Bcc"]) == ("Re: Hi Bcc: spy@example.com", None)
    assert dict(reply.raw_items())["In-Reply-To"] == long_id
    assert outcome.arguments["left_out"] == "김@example.com"


async def test_mail_with_no_return_address_is_a_question(builtin):
    await builtin.put(b"From: MAILER-DAEMON\nSubject: Bounce\n\nHi", NOON, "inbox", True)
    error = await builtin.call.error("reply_email", id=await builtin.id_of("Bounce"), body="Hi")
    assert "whom the reply should go to" in error


@pytest.mark.parametrize(
    "name", ["긴 이름 " * 20 + ".pdf", 'a "b"; c.txt', "x.eml", "x.tar.gz", "=?utf-8?q?=0ABcc:_x?="]
)
def test_an_attachment_arrives_byte_for_byte(name):
    mail = Mail("a1", [KIM], [], "Hi", "Hi", NOON, attachments=[Attachment(name, b"a\nb\r\n\xff")])
    source = mail.as_bytes(Address("", "ana", "team.test"))
    assert files_of(message_from_bytes(source, policy=policy.default)) == {
        name.replace("=?", "=_"): b"a\nb\r\n\xff"
    }


def test_own_mail_bears_the_authors_name():
    mail = Mail("a1", [KIM], [], "Hi", "Hi", NOON, ANA, author='김, "Ana"')
    own, team = (
        message_from_bytes(mail.as_bytes(Address("", user, "team.test")), policy=policy.default)
        for user in ("ana", "nod")
    )
    assert [each.display_name for each in own["From"].addresses] == ['김, "Ana"']
    assert (team["From"], team["Reply-To"]) == ("nod@team.test", ANA)


async def test_searching_takes_what_models_and_people_write(builtin):
    await builtin.receive("Budget 100%", unread=False)
    await builtin.receive("계약서를 보냅니다", From=f"Lee <{LEE}>")
    assert await builtin.subjects(query='from:kim subject:"budget"') == ["Budget 100%"]
    assert await builtin.subjects(query="is:unread") == ["계약서를 보냅니다"]
    assert await builtin.subjects(query="계약서가", sender=f"Ms Lee <{LEE}>") == [
        "계약서를 보냅니다"
    ]
    assert len(await builtin.found(query="*", since="1950-01-01", until="2199-12-31")) == 2
    assert await builtin.subjects(query="🎉") == await builtin.subjects(sender="%") == []
    assert (await builtin.call("search_email", since="2024-02-09", until="2024-02-01")).bad_input


async def test_a_long_mail_can_be_read_on(builtin):
    await builtin.receive(body="First half. Second half.")
    mail = await builtin.call.result("read_email", id=await builtin.id_of("Budget"), skip=12)
    assert mail["body"] == "Second half."


async def test_two_matches_are_a_question_and_none_is_no_guess(builtin):
    await builtin.receive(From=f"김민수 <{KIM}>")
    await builtin.receive(From=f"이민수 <{LEE}>")
    both = await builtin.call.error("find_person", name="민수님")
    assert [text in both for text in (KIM, LEE, "Which one")] == [True] * 3
    assert (await builtin.call.result("find_person", name="이민수"))["address"] == LEE
    for unknown in ("Park", "park@example.com", "example", "@"):
        assert "found nobody" in await builtin.call.error("find_person", name=unknown)


async def test_attachments_must_exist_and_fit(builtin):
    ctx = await builtin.context()
    ctx = replace(ctx, documents=replace(ctx.documents, largest=1_000_000))
    for name in ("a.bin", "b.bin"):
        await ctx.documents.add(name, name.encode() * 120_000, NOON)
    mail = {"to": KIM, "subject": "Hi", "body": "Hi"}
    assert len((await send_email.prepare(ctx, mail | {"attachments": "a.bin"}))["attachments"]) == 1
    for names, reason in ((["a.bin", "b.bin"], "may hold 1 MB"), (["/etc/passwd"], "No file")):
        with pytest.raises(BadInput, match=reason):
            await send_email.prepare(ctx, mail | {"attachments": names})


async def test_saved_mail_is_in_sent_and_never_counts_as_delivered(offline, clock):
    async with calling(read_settings(offline), clock, yes=True) as call:
        result = await call.result("send_email", to=KIM, subject="Hi", body="Hi")
        assert (result["delivered"], "saved, not delivered" in result["note"]) == (False, True)
        (copy,) = (await call.result("search_email", folder="sent"))["messages"]
        assert copy["sent_to"] == [KIM]
