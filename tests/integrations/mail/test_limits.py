"""Gmail's quota, and a service that fails now and then."""

from datetime import timedelta

import pytest
from aiohttp import web

from tests.integrations.mail import services
from tests.integrations.mail.services import NOON


@pytest.fixture
async def gmail(offline, clock):
    async with services.hosted(offline, clock, "google") as service:
        yield service


@pytest.fixture
def no_pauses(monkeypatch):
    monkeypatch.setattr("integrations.accounts.account._FIRST_PAUSE_SECONDS", 0)


async def fill(service, *words):
    for number, word in enumerate(each for each in words for _ in range(100)):
        await service.receive(f"{word} {number}", date=NOON - timedelta(minutes=number))


async def test_three_searches_and_a_tidy_up_of_200_stay_inside_the_quota(gmail):
    await fill(gmail, "news", "offer")
    queries = "news", "offer", "is:unread"
    ids = {each["id"] for query in queries for each in await gmail.found(query=query, limit=100)}
    done = await gmail.call.result("organize_email", ids=list(ids), action="mark_read")
    assert (done["changed"], gmail.outside.over_quota) == (200, 0)
    assert not any("unread" in each for each in await gmail.found(limit=100))
    too_many = [*ids, "one more"]
    assert "up to 200" in await gmail.call.error("organize_email", ids=too_many, action="star")


async def test_past_the_quota_a_search_gives_what_it_can_and_says_so(gmail, clock):
    await fill(gmail, "news", "offer", "bill")
    for query in ("news", "offer", "bill"):
        last = await gmail.call.result("search_email", query=query, limit=100)
    assert (len(last["messages"]), "31 more match" in last["note"]) == (69, True)
    await gmail.call.result(
        "organize_email", ids=[e["id"] for e in last["messages"]], action="archive"
    )
    clock.advance(minutes=1)
    assert (len(await gmail.found(query="bill", limit=100)), gmail.outside.over_quota) == (100, 0)


@pytest.mark.parametrize("status", [500, 502, 504])
async def test_a_read_is_tried_again_and_its_reason_logged(gmail, no_pauses, caplog, status):
    await gmail.receive()
    error = {"error": {"errors": [{"reason": "backendError"}], "message": "for ana@team.test"}}
    gmail.outside.provider.upsets += [None, web.json_response(error, status=status)]
    assert await gmail.subjects() == ["Budget"]
    assert f"HTTP {status} to GET /gmail/v1/users/me/messages/… backendError" in caplog.text
    assert "ana@" not in caplog.text


async def test_one_mail_that_keeps_failing_costs_only_itself(gmail):
    for subject in "ab":
        await gmail.receive(subject)
    gmail.outside.provider.upsets += [None, web.Response(status=400)]
    found = await gmail.call.result("search_email")
    assert (len(found["messages"]), "1 more match" in found["note"]) == (1, True)


async def test_gmails_own_signature_is_used_until_another_is_chosen(gmail):
    gmail.outside.signature = "<div>Ana Silva<br><b>Design</b></div>"
    mail = {"to": "kim@example.com", "subject": "S"}
    await gmail.call.result("send_email", **mail, body="Hi")
    await gmail.call.result("send_email", **mail, body="Hi\nAna Silva\nDesign")
    await gmail.call.app.accounts.choose_signature((await gmail.context()).asker, "")
    await gmail.call.result("send_email", **mail, body="Hi")
    assert [each.get_content().split() for each in gmail.outside.mails] == [
        ["Hi", "--", "Ana", "Silva", "Design"],
        ["Hi", "Ana", "Silva", "Design"],
        ["Hi"],
    ]
