"""Triage, threads, attachments, tidy-ups and drafts, alike on every back end."""

from datetime import timedelta

import pytest

from tests.fakes.smtp import MailServer
from tests.integrations.mail.services import ANA, NOON, files_of
from tools.mail import organize_email

pytestmark = pytest.mark.filterwarnings("ignore:.*(login_data|Requiring AUTH)")

HOUR = timedelta(hours=1)
LIST = {"List_Unsubscribe": "<https://shop.example/stop>", "From": "Shop <news@shop.example>"}
SINCE = {"since": "2024-01-01"}
CSV = "품목,금액\n책상,1200\n의자,300\n".encode()


def answer_to(first, number):
    return {"References": first, "In_Reply_To": first, "Message_ID": f"<{number}.{first[1:]}"}


async def by_subject(service, **filters):
    return {each["subject"]: each for each in await service.found(folder="all", **filters)}


async def test_a_result_says_enough_to_sort_it(service):
    big = {"big.bin": bytes(60_000), '견적서 "최종".pdf': b"%PDF"}
    await service.receive("Quote", body="Here it is & more.", files=big, Message_ID="<q@x.com>")
    await service.receive(
        "Re: Quote", body="Any news?", date=NOON + HOUR, **answer_to("<q@x.com>", 1)
    )
    await service.receive("Sale", body="<p>Half <b>price</b></p>", html=True, **LIST)
    quote, again, sale = map((await by_subject(service)).get, ("Quote", "Re: Quote", "Sale"))
    assert (quote["snippet"], sale["snippet"]) == ("Here it is & more.", "Half price")
    assert [name[:3] for name in quote["attachments"]] == ["big", "견적서"]
    assert quote["thread"] == again["thread"] != sale["thread"]
    assert (sale["bulk"], "bulk" in quote, "attachments" in sale) == (True, False, False)
    assert ("link" in quote) == (service.login is not None and service.login.kind != "imap")


async def test_a_services_operators_are_understood_or_named(service, clock):
    clock.advance(seconds=(NOON + HOUR - clock()).total_seconds())
    await service.receive("Invoice 1", date=NOON - 240 * HOUR, files={"a.pdf": b"%PDF"})
    await service.receive("Receipt", date=NOON - HOUR, From="Lee <lee@example.com>")
    await service.receive("Invoice 2")
    for query, wanted in {
        "invoice newer_than:7d": ["Invoice 2"],
        "older_than:1w": ["Invoice 1"],
        "after:2024/02/08": ["Invoice 2", "Receipt"],
        "invoice before:2024-02-01": ["Invoice 1"],
        "invoice OR receipt": ["Invoice 2", "Receipt", "Invoice 1"],
        "(from:lee OR from:nobody) receipt": ["Receipt"],
        "has:attachment": ["Invoice 1"],
    }.items():
        assert await service.subjects(query=query) == wanted, query
    found = await service.call.result("search_email", query="receipt -spam larger:5M")
    assert len(found["messages"]) == 1
    assert "didn't understand -spam larger:5M" in found["note"]


@pytest.mark.parametrize(
    ("query", "subjects", "left_out"),
    [
        ("label:tax OR label:legal", ["Invoice", "Receipt"], "label:tax label:legal"),
        ("receipt OR is:starred", ["Receipt"], "is:starred"),
        ("receipt has:attachment OR invoice", [], "has:attachment"),
    ],
)
async def test_a_filter_beside_or_is_named_and_not_required(builtin, query, subjects, left_out):
    await builtin.receive("Receipt", date=NOON - HOUR)
    await builtin.receive("Invoice")
    found = await builtin.call.result("search_email", query=query)
    assert [each["subject"] for each in found["messages"]] == subjects
    assert f"didn't understand {left_out}," in found["note"]


async def test_awaiting_finds_who_owes_an_answer(service):
    mine = {"folder": "sent", "From": ANA, "To": "kim@example.com", "unread": False}
    later = {"date": NOON + HOUR}
    await service.receive("I owe")
    await service.receive("Sale", **LIST)
    await service.receive("Copied", To="ben@team.test", Cc=ANA)
    await service.receive("Answered", Message_ID="<a@x.com>")
    await service.receive("Re: Answered", **mine | later, **answer_to("<a@x.com>", 1))
    await service.receive("Asked", **mine, Message_ID="<b@x.com>")
    away = {"Auto_Submitted": "auto-replied", **later}
    await service.receive("Away: Asked", **away, **answer_to("<b@x.com>", 1))
    await service.receive("Settled", **mine, Message_ID="<c@x.com>")
    await service.receive("Re: Settled", folder="Archive", **later, **answer_to("<c@x.com>", 1))
    await service.receive("To myself", **mine | {"To": ANA})
    assert await service.subjects(awaiting="me", **SINCE) == ["I owe"]
    assert await service.subjects(awaiting="them", **SINCE) == ["Re: Answered", "Asked"]


async def test_an_answer_beyond_the_newest_mail_still_counts(service, monkeypatch):
    monkeypatch.setattr("tools.mail.awaiting._MAX_ANSWERS", 1)
    for name in ("a", "b"):
        await service.receive(
            name, folder="sent", From=ANA, To="k@x.com", Message_ID=f"<{name}@x.com>"
        )
    await service.receive("Re: a", date=NOON + HOUR, **answer_to("<a@x.com>", 1))
    await service.receive("Other", date=NOON + 2 * HOUR)
    assert await service.subjects(awaiting="them", **SINCE) == ["b"]


async def test_a_thread_is_read_once_through(service):
    await service.receive("Lease", body="The rent is 900 a month.", Message_ID="<l@x.com>")
    second = "Too much.\n\nOn Friday, Kim wrote:\n> The rent is 900\n> a month.\n> Never sent here."
    third = "850 then.\n\nFrom: Lee\nSent: Friday\nSubject: Lease\n\nToo much.\n"
    for number, body in enumerate((second, third), 1):
        more = {"date": NOON + number * HOUR, "folder": "Archive" if number == 1 else "inbox"}
        await service.receive("Re: Lease", body=body, **more, **answer_to("<l@x.com>", number))
    await service.receive("Lease", body="Another matter.", date=NOON - HOUR)
    newest = (await service.found())[0]
    thread = await service.call.result("read_email", id=newest["id"], thread=newest["thread"])
    bodies = [each["body"] for each in thread["messages"]]
    assert bodies == ["The rent is 900 a month.", "Too much.\n\n> Never sent here.", "850 then."]


async def test_a_snippet_holds_the_words_on_both_sides_of_a_quote(builtin):
    await builtin.receive(body="Hi,\nOn Monday, Ana wrote:\n> Which day?\nFriday.")
    assert (await builtin.found())[0]["snippet"] == "Hi, Friday."


async def test_an_answer_below_its_quote_is_kept(builtin):
    await builtin.receive("Lunch", body="Tuesday or Wednesday?", Message_ID="<l@x.com>")
    answer = "On Friday, Ana wrote:\n> Tuesday or Wednesday?\n\nWednesday"
    await builtin.receive("Re: Lunch", body=answer, date=NOON + HOUR, **answer_to("<l@x.com>", 1))
    newest = (await builtin.found())[0]
    thread = await builtin.call.result("read_email", id=newest["id"], thread=True)
    assert [each["body"] for each in thread["messages"]] == ["Tuesday or Wednesday?", "Wednesday"]


async def test_an_attachment_is_read_queried_and_sent_on(service):
    await service.receive(files={"견적.csv": CSV, "logo.bin": b"\0\1"})
    mail = await service.id_of("Budget")
    assert (
        "책상" in (await service.call.result("read_email", id=mail, attachment="견적.CSV"))["text"]
    )
    total = await service.call.result(
        "query_database", sql='SELECT sum("금액") FROM "견적"', database="견적.csv"
    )
    assert total["rows"] == [[1500]]
    assert "note" in await service.call.result("read_email", id=mail, attachment="logo")
    both = ["견적.csv", "logo.bin"]
    await service.call.result("send_email", to="lee@x.com", subject="S", body="B", attachments=both)
    assert files_of(service.outside.mails[0]) == {"견적.csv": CSV, "logo.bin": b"\0\1"}
    assert "It has: 견적.csv, logo.bin" in await service.call.error(
        "read_email", id=mail, attachment="x.pdf"
    )


@pytest.mark.parametrize(
    ("action", "query", "before", "after"),
    [
        ("archive", "in:inbox", "abc", "c"),
        ("trash", "in:anywhere", "abcd", "c"),
        ("mark_read", "is:unread in:anywhere", "acd", "c"),
        ("mark_unread", "is:read in:anywhere", "b", ""),
        ("star", "is:starred", "", "abd"),
        ("label", 'label:"세금 2024"', "", "abd"),
    ],
)
async def test_a_tidy_up_acts_once_and_is_undone_exactly(service, action, query, before, after):
    async def matching():
        return "".join(sorted(await service.subjects(query=query)))

    for subject in "abcd":
        await service.receive(
            subject, unread=subject != "b", folder="Archive" if subject == "d" else "inbox"
        )
    ids = [mail["id"] for subject, mail in (await by_subject(service)).items() if subject != "c"]
    ctx = await service.context()
    given = {"ids": [*ids, "gone"], "action": action, "label": "세금 2024"}
    arguments = await organize_email.prepare(ctx, given)
    assert await matching() == before
    result, again = [await organize_email.run(ctx, arguments) for _ in range(2)]
    assert (await matching(), result) == (after, again)
    for _ in range(2):
        await organize_email.undo(ctx, result)
        assert await matching() == before
    assert sorted(await service.subjects()) == ["a", "b", "c"]


async def test_a_mail_that_went_meanwhile_is_reported(service):
    for subject in "ab":
        await service.receive(subject)
    ctx, ids = await service.context(), [each["id"] for each in await service.found()]
    arguments = await organize_email.prepare(ctx, {"ids": ids, "action": "archive"})
    await service.call.result("delete_email", id=ids[0])
    result = await organize_email.run(ctx, arguments)
    assert len(await service.subjects(folder="all")) == 1
    keeps_ids = service.login is None or service.login.kind == "google"
    assert result.get("unchanged") == (None if keeps_ids else ids[:1])


async def test_a_blind_copy_is_delivered_and_unseen(service):
    await service.call.result(
        "send_email", to="kim@example.com", bcc="Okafor, Ada <ada@x.net>", subject="S", body="B"
    )
    (mail,) = service.outside.mails
    if isinstance(service.outside, MailServer):
        assert "Bcc" not in mail
        assert service.outside.recipients == [["kim@example.com", "ada@x.net"]]
    (sent,) = await service.found(folder="sent")
    assert (await service.call.result("read_email", id=sent["id"]))["bcc"] == ["ada@x.net"]


async def test_a_draft_is_signed_quotes_the_original_and_goes_nowhere(service):
    ctx = await service.context()
    await service.call.app.accounts.choose_signature(ctx.asker, "Ana Silva\nDesign")
    await service.receive(body="Can you come?\n\nOn Monday, Ana wrote:\n> Old words")
    mail = await service.id_of("Budget")
    await service.call.result("reply_email", id=mail, body="Yes.", draft=True)
    (draft,) = await service.found(folder="drafts")
    assert (await service.call.result("read_email", id=draft["id"]))["body"] == (
        "Yes.\n\n-- \nAna Silva\nDesign\n\n"
        "On 2024-02-09 12:00, Kim Minsu <kim@example.com> wrote:\n> Can you come?"
    )
    assert (service.outside.mails, await service.subjects(folder="all")) == ([], ["Budget"])
    assert len((await service.call.result("read_email", id=mail, thread=True))["messages"]) == 1


async def test_reply_to_all_copies_none_of_ones_own_addresses(service):
    hosted = service.login and service.login.kind != "imap"
    own = ["ANA+shop@team.test", "me@old.example", *(["desk@team.test"] if hosted else [])]
    await service.receive(Cc=", ".join([*own, "lee@example.com"]), X_Original_To="me@old.example")
    await service.call.result(
        "reply_email", id=await service.id_of("Budget"), body="B", reply_all=True
    )
    assert service.outside.mails[0]["Cc"] == "lee@example.com"
