"""Gmail and Graph, against fakes."""

import random

import pytest
from aiohttp import web

from integrations.failures import Failure
from integrations.mail.message import Attachment, Mail
from tests.integrations.mail import services
from tests.integrations.mail.services import ANA, NOON, files_of
from tools.mail import forward_email

HI = {"to": ["kim@example.com"], "subject": "Hi", "body": "Hi"}
only_google = pytest.mark.parametrize("service", ["google"], indirect=True)
only_microsoft = pytest.mark.parametrize("service", ["microsoft"], indirect=True)
both = pytest.mark.parametrize("service", ["google", "microsoft"], indirect=True)


def with_files(**sizes):
    files = [Attachment(name, random.Random(1).randbytes(size)) for name, size in sizes.items()]
    return Mail("a1", ["kim@example.com"], [], "Photos", "Here.", NOON, attachments=files)


@both
async def test_throttling_and_expiry_are_ridden_out_and_revocation_is_named(service, clock):
    provider = service.outside.provider
    await service.receive()
    provider.upsets.append(web.Response(status=429, headers={"Retry-After": "0"}))
    assert await service.subjects() == ["Budget"]
    clock.advance(hours=2)
    assert await service.subjects() == ["Budget"]
    provider.expire_early()
    await service.mailbox.send(with_files())
    assert len(service.outside.mails) == 1
    provider.revoke()
    assert "/nod connect" in await service.call.error("search_email")


@only_microsoft
async def test_a_busy_sign_in_service_is_not_taken_for_revocation(service, clock):
    service.outside.provider.too_busy_for_tokens = True
    clock.advance(hours=2)
    assert "try again later" in await service.call.error("search_email")


@both
async def test_junk_drafts_and_other_peoples_mail_stay_out(service):
    for folder in ("junk", "drafts"):
        await service.receive(folder=folder)
    bens = service.outside.put("ben@team.test", services.letter(), NOON)
    assert await service.subjects(query="budget") == []
    assert "no mail with that id" in await service.call.error("read_email", id=bens.id)


@both
async def test_a_failure_that_left_no_trace_stays_unknown(service):
    service.upset_writes(web.Response(status=502))
    assert (await service.call("send_email", **HI)).status == "unknown"
    assert [method for method, _ in service.outside.provider.requests].count("POST") == 1


@only_microsoft
async def test_a_forward_stops_if_its_files_changed_after_the_card(service):
    await service.receive(files={"plan.pdf": b"old"})
    ctx = await service.context()
    shown = await forward_email.prepare(ctx, {"id": await service.id_of("Budget"), "to": HI["to"]})
    service.outside.boxes[ANA][shown["id"]].source = services.letter(files={"pay.pdf": b"new"})
    with pytest.raises(Failure, match="have changed"):
        await forward_email.run(ctx, shown)
    assert service.outside.mails == []


@only_google
async def test_gmail_confirms_a_mail_whose_id_it_replaced(service):
    service.outside.replaces_message_ids = True
    service.lose_the_answer_to_sending()
    assert (await service.call("send_email", **HI)).status == "done"
    assert len(service.outside.mails) == 1


@only_google
async def test_a_gmail_reply_joins_the_conversation(service):
    await service.receive()
    await service.call.result("reply_email", id=await service.id_of("Budget"), body="Yes.")
    original, reply = service.outside.boxes[ANA].values()
    assert reply.thread == original.thread


@only_microsoft
async def test_graph_takes_large_files_in_pieces(service):
    mail = with_files(small=1000, large=3_300_000)
    await service.mailbox.send(mail)
    (sent,) = service.outside.mails
    assert files_of(sent) == {each.name: each.content for each in mail.attachments}
    assert await service.mailbox.was_sent(mail.id)


@only_microsoft
async def test_a_failed_upload_sends_nothing_and_leaves_no_draft(service):
    service.outside.provider.upsets.extend([None, web.Response(status=500)])
    with pytest.raises(Failure, match="nothing was sent"):
        await service.mailbox.send(with_files(large=2_300_000))
    assert (service.outside.mails, service.outside.boxes[ANA]) == ([], {})


@only_microsoft
async def test_an_account_without_a_mailbox_is_named(service):
    error = {"error": {"code": "MailboxNotEnabledForRESTAPI"}}
    service.outside.provider.upsets.append(web.json_response(error, status=404))
    with pytest.raises(Failure, match="no mailbox"):
        await service.mailbox.check()
