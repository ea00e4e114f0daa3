"""A card whose time has passed since it was shown doesn't run."""

import pytest

from tests.fakes.model import uses

MEETING = {"title": "Sync", "start": "2027-02-10T11:00", "attendees": ["kim@example.com"]}


async def test_a_meeting_that_has_ended_is_not_booked(team, model, smtp):
    model.will(uses("create_event", **MEETING))
    await team.dm("ana", "book a sync at 11")
    (card,) = team.dms("ana")
    team.clock.advance(hours=2, minutes=1)
    await team.click("ana", card, "Approve")
    assert "time has passed" in team.dms("ana")[0].text
    assert (await team.events("ana"), smtp.mails) == ([], [])


@pytest.mark.parametrize(
    ("change", "hours"),
    [
        ({}, 1.5),
        ({"repeat": "weekly"}, 5),
        ({"start": "2027-02-10"}, 13),
        ({"start": "2027-02-09"}, 5),
    ],
    ids=["under way", "a series", "all day", "already past when shown"],
)
async def test_what_is_not_newly_over_is_booked(team, model, change, hours):
    model.will(uses("create_event", **MEETING | change), "Booked.")
    await team.dm("ana", "book it, yesterday")
    await team.wait(hours=hours)
    await team.click("ana", team.dms("ana")[0], "Approve")
    assert await team.events("ana")


async def test_a_teammates_reminder_lapses_with_its_time(team, model):
    model.will(uses("set_reminder", when="in 1 hour", text="call", to=team.chat.id_of("ben")))
    await team.dm("ana", "remind Ben in an hour")
    await team.wait(minutes=61)
    card, _ = team.dms("ana")
    assert ("time has passed" in card.text, card.buttons, team.dms("ben")) == (True, [], [])
