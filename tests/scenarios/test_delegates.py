"""Managing a teammate's calendar, and going away."""

import pytest

from integrations.calendar.importing import import_calendar
from integrations.store import tables
from tests.fakes.model import call, calls, uses
from tests.tools.calendar.user import ics

DAY = "DTSTART:20270211T0{}0000Z\nDURATION:PT1H"
MEETING = {"title": "Board", "start": "2027-02-12T14:00"}


async def load(team, who, *events):
    person = await team.person(who)
    await import_calendar(team.app.store, person.id, person.zone, ics(*events).encode())


@pytest.fixture
async def boss(team):
    """Min, who lets Ana manage her calendar."""
    private = f"UID:b\nSUMMARY:Clinic\nCLASS:PRIVATE\nLOCATION:Ward 3\n{DAY.format(5)}"
    await load(team, "min", f"UID:a\nSUMMARY:Review\n{DAY.format(2)}", private)
    await team.command("min", "delegate Ana")
    return team.chat.id_of("min")


async def test_a_delegate_sees_all_but_what_is_private(team, model, boss):
    assert "manage their calendar" in team.dms("ana")[0].text
    seen = (await team.read("ana", "list_events", start="2027-02-11", owner=boss))["events"]
    assert ([each["title"] for each in seen], "Ward" in str(seen)) == (["Review", "Busy"], False)
    assert not (
        await team.read("ana", "list_events", start="2027-02-11", owner=boss, query="clinic")
    )["events"]
    model.will(uses("cancel_event", id=seen[1]["id"], owner=boss), "No.")
    await team.dm("ana", "cancel it")
    assert "private" in model.results[-1]["error"]
    model.will(uses("list_events", start="2027-02-11", owner=boss), "No.")
    await team.dm("ben", "what is on Min's calendar?")
    assert "/nod delegate" in model.results[-1]["error"]


async def test_the_card_the_audit_and_a_note_name_both(team, model, smtp, boss):
    model.will(uses("create_event", **MEETING, attendees=["kim@example.com"], owner="Min"), "Done.")
    await team.dm("ana", "book the board with kim@example.com for Min")
    card = team.dms("ana")[-1]
    assert ("Acting for Min: Ana" in card.text, boss in card.text) == (True, False)
    await team.click("ana", card, "Approve")
    assert (len(await team.events("min")), await team.events("ana")) == (3, [])
    assert all(name in team.dms("min")[-1].text for name in ("Ana", "Min", "Board"))
    shown = next(row for row in await team.rows(tables.audit) if row.shown)
    assert (shown.asker_name, "Min" in str(shown.shown)) == ("Ana", True)
    assert "for Min" in smtp.mails[0].get_body(["plain"]).get_content()
    assert (await team.read("min", "search_email", folder="sent"))["messages"] == []


async def test_withdrawing_ends_access_at_once(team, model, boss):
    model.will(uses("create_event", **MEETING, owner=boss), "Booked.")
    await team.dm("ana", "book it for Min")
    await team.click("ana", team.dms("ana")[-1], "Approve")
    booked = team.dms("ana")[-2]
    model.will(uses("create_event", **MEETING | {"title": "Second"}, owner=boss), "Min said no.")
    await team.dm("ana", "and another")
    waiting = team.dms("ana")[-1]
    await team.command("min", "delegate")
    listing = team.asides("min")[-1]
    await team.click("min", listing, listing.buttons[0])
    assert "Denied by Min" in team.dms("ana")[-2].text
    await team.click("ana", waiting, "Approve")
    await team.click("ana", booked, "Undo")
    assert [each["title"] for each in await team.events("min")] == ["Review", "Clinic", "Board"]


@pytest.mark.parametrize("chat", ["slack"], indirect=True)  # where Ana's address is known
async def test_time_away_offers_to_decline_on_the_same_card(team, model, smtp):
    invited = "ORGANIZER:mailto:kim@example.com\nATTENDEE:mailto:ana@team.test"
    await load(
        team, "ana", *(f"UID:{n}\nSUMMARY:Meeting {n}\n{DAY.format(n)}\n{invited}" for n in (1, 2))
    )
    model.will(uses("set_out_of_office", start="2027-02-11", end="2027-02-12"), "Enjoy.")
    await team.dm("ana", "I'm off tomorrow")
    (card,) = team.dms("ana")
    assert all(part in card.text for part in ("1. Out of office", "Meeting 1", "Meeting 2"))
    await team.click("ana", card, "Edit")
    await team.click("ana", team.asides("ana")[-1], "Leave out 3")
    await team.click("ana", team.dms("ana")[0], "Approve")
    assert [each.get("answer") for each in await team.events("ana")] == [None, "declined", "none"]
    assert [mail["Subject"] for mail in smtp.mails] == ["Declined: Meeting 1"]


async def test_naming_a_delegate_again_does_not_meet_the_limit(team, monkeypatch):
    monkeypatch.setattr("bot.commands.delegates._MAX_DELEGATES", 1)
    for _ in range(2):
        await team.command("ana", "delegate Ben")
        assert team.asides("ana")[-1].text.endswith("your mail: Ben.")
    await team.command("ana", "delegate Min")
    assert "Withdraw one first" in team.asides("ana")[-1].text


@pytest.mark.parametrize("chat", ["slack"], indirect=True)  # Discord gives Ana no address
async def test_an_invitation_that_the_model_declines_is_not_declined_twice(team, model):
    invited = "ORGANIZER:mailto:kim@example.com\nATTENDEE:mailto:ana@team.test"
    await load(team, "ana", f"UID:1\nSUMMARY:Review\n{DAY.format(1)}\n{invited}")
    (review,) = await team.events("ana")
    decline = call("answer_invitation", id=review["id"], answer="declined", note="Away")
    model.will(calls(call("set_out_of_office", start="2027-02-11"), decline))
    await team.dm("ana", "I'm off tomorrow, so tell Kim")
    assert team.dms("ana")[0].text.count("Answer invitation") == 1
