"""Finding a time in a channel, with nobody's titles in it."""

from tests.fakes.google_calendar import FakeGoogleCalendar
from tests.fakes.model import uses


async def book(team, model, who, title, start):
    model.will(uses("create_event", title=title, start=start))
    await team.dm(who, "book it")
    model.will("Booked.")
    await team.click(who, team.dms(who)[-1], "Approve")


async def test_a_slot_is_a_button_that_leads_to_a_card_and_an_invitation(team, model, clock, smtp):
    async with FakeGoogleCalendar(clock).serving() as google:
        await team.restart(**google.settings)
        ben = await team.person("ben")
        await team.app.accounts.vault.put(ben.id, google.login("ben@team.test"))
        await team.app.accounts.vault.share(ben.id, "ben@team.test", shared=True)
        await book(team, model, "ben", "Therapy", "2027-02-10T16:00")

        day = {"start": "2027-02-11", "end": "2027-02-11"}
        model.will(uses("find_free_slots", people=[ben.id], title="Plan", **day), "Pick one.")
        thread = await team.mention("ana", "find a time with Ben tomorrow")
        (offer,) = [each for each in team.thread(thread) if each.buttons]
        assert offer.buttons == ["Thursday 2027-02-11 10:00–10:30"]
        assert "couldn't see the calendar of Ana" in offer.text
        assert "Therapy" not in model.prompt

    await team.click("ana", offer, offer.buttons[0])
    card = team.thread(thread)[-1]
    assert "ben@team.test" in card.text
    assert smtp.mails == []
    await team.click("ana", card, "Approve")
    assert [each["start"] for each in await team.events("ana")] == ["2027-02-11T10:00:00+09:00"]
    assert smtp.recipients == [["ben@team.test"]]


async def test_a_clash_is_only_busy_in_a_channel_and_named_in_private(team, model):
    await book(team, model, "ana", "Dentist", "2027-02-11T14:00")
    meeting = uses("create_event", title="Sync", start="2027-02-11T14:30")
    model.will(meeting)
    (card,) = team.thread(await team.mention("ana", "book a sync"))
    assert "Clashes with: busy" in card.text
    assert "Dentist" not in card.text

    model.will(meeting)
    await team.dm("ana", "book a sync")
    assert "Clashes with: Dentist, Thursday 2027-02-11 14:00" in team.dms("ana")[-1].text


async def test_an_undo_that_a_guest_could_not_be_told_of_says_so(team, model, smtp):
    guests = ["kim@example.com"]
    model.will(uses("create_event", title="Sync", start="2027-02-11T14:00", attendees=guests))
    thread = await team.mention("ana", "book a sync")
    model.will("Booked.")
    await team.click("ana", team.thread(thread)[0], "Approve")
    assert "Mailed to kim@example.com" in team.thread(thread)[0].text
    smtp.refuses = set(guests)
    await team.click("ana", team.thread(thread)[0], "Undo")
    assert await team.events("ana") == []
    assert "Not mailed to kim@example.com" in team.thread(thread)[-1].text
