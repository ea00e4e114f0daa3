"""From the built-in calendar into one that is linked later."""

from unittest.mock import AsyncMock

import pytest

from tests.tools.calendar.user import ics

KIM = "kim@example.com"
pytestmark = pytest.mark.parametrize("ana", ["caldav", "google", "microsoft"], indirect=True)


@pytest.fixture
async def unlinked(ana):
    await ana.app.accounts.vault.remove((await ana.person()).id, ana.login.kind)
    return ana


def times(events):
    return [(each["title"], each["start"], each["end"], "free" in each) for each in events]


async def test_what_is_to_come_is_copied_once_and_nobody_is_invited_again(unlinked):
    ana = unlinked
    await ana.books("Past", "2027-02-01T10:00")
    await ana.books("Sync", "2027-02-11T14:00", attendees=[KIM])
    await ana.books("Gym", "2027-02-12T07:00", repeat="weekly", until="2027-03-05")
    await ana.load(ics("UID:1\nSUMMARY:Fair\nDTSTART;VALUE=DATE:20270220\nTRANSP:TRANSPARENT"))
    odd = "UID:2\nSUMMARY:Pay\nDTSTART:20270301T000000Z\nRRULE:FREQ=MONTHLY;BYMONTHDAY=1,15;COUNT=2"
    await ana.load(ics(odd))
    _, second, third, _ = await ana.events(query="gym")
    await ana.does("cancel_event", id=second["id"])
    await ana.does("update_event", id=third["id"], start="2027-02-26T19:00")
    before = times(await ana.events())
    ana.smtp.mails, ana.smtp.recipients = [], []

    await ana.link("ana", ana.login)
    assert times(await ana.events()) == before
    card, twin = await ana.card("copy_events"), await ana.card("copy_events")
    listed = card.fields["From the built-in calendar"].splitlines()
    assert sorted(line.partition(",")[0] for line in listed) == ["Fair", "Gym", "Sync"]
    for each in (card, card, twin):
        assert (await each.approve()).result["copied"] == 3
    after = await ana.events()
    assert (times(after), ana.told()) == (before, [])
    assert {each["title"] for each in after if each["id"].startswith("builtin:")} == {"Past", "Pay"}
    assert "Nothing" in await ana.refusal("copy_events")


async def test_guests_hear_when_a_copied_meeting_moves_or_is_cancelled(unlinked, monkeypatch):
    ana = unlinked
    built_in = await ana.app.accounts.mailbox(await ana.person())
    monkeypatch.setattr(type(ana.app.accounts), "mailbox", AsyncMock(return_value=built_in))
    await ana.books("Sync", "2027-02-11T14:00", attendees=["min@team.test"], repeat="weekly")
    await ana.link("ana", ana.login)
    await ana.does("copy_events")
    first, second = await ana.events(end="2027-02-20")
    card = await ana.card("update_event", id=first["id"], start="2027-02-11T16:00")
    assert card.fields["Attendees"] == "min@team.test"
    assert (await card.approve()).result["notified"] is True
    await ana.does("cancel_event", id=second["id"])
    for who in ("ana", "min"):
        assert await ana.starts(end="2027-02-20", who=who) == ["2027-02-11T16:00"]
    methods = [mail.get_body(["calendar"]).get_param("method") for mail in ana.smtp.mails]
    assert methods == ["REQUEST", "REQUEST", "CANCEL"]


async def test_a_copied_series_is_not_split_behind_its_guests_backs(unlinked):
    ana = unlinked
    await ana.books("Sync", "2027-02-11T14:00", attendees=["min@team.test"], repeat="weekly")
    await ana.link("ana", ana.login)
    await ana.does("copy_events")
    _, second = await ana.events(end="2027-02-20")
    for tool, change in (("cancel_event", {}), ("update_event", {"title": "New"})):
        assert "guests" in await ana.refusal(tool, id=second["id"], following=True, **change)
    for who in ("ana", "min"):
        assert len(await ana.starts(end="2027-02-20", who=who)) == 2
