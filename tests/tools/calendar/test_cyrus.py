"""Two people on a CalDAV server that schedules."""

import pytest

from tests.fakes.cyrus import Cyrus

ANA, MIN = "ana@team.test", "min@team.test"
WEEKS = "2027-03-01", "2027-03-23"


@pytest.fixture
async def pair(user):
    with Cyrus("ana", "min").serving() as cyrus:
        for who in cyrus.users:
            await user.link(who, cyrus.login(who))
        yield user


async def test_they_invite_answer_move_split_and_see_each_others_free_time(pair):
    async def starts_of(who):
        return [each[8:] for each in await pair.starts(*WEEKS, who=who)]

    await pair.books("Sync", "2027-03-01T10:00", attendees=[MIN], repeat="weekly")
    second = (await pair.events(*WEEKS, who="min"))[1]
    assert (second["organizer"], second["answer"]) == (ANA, "none")
    await pair.does("answer_invitation", who="min", id=second["id"], answer="accepted")
    mine = await pair.events(*WEEKS)
    assert [each["answers"][MIN] for each in mine] == ["none", "accepted", "none", "none"]

    await pair.does("update_event", id=mine[0]["id"], start="2027-03-01T14:00", series=True)
    moved = ["01T14:00", "08T14:00", "15T14:00", "22T14:00"]
    assert await starts_of("ana") == await starts_of("min") == moved

    # An occurrence with a place of its own stays one, on both sides.
    await pair.does("update_event", id=(await pair.events(*WEEKS))[1]["id"], location="Annex")
    await pair.does(
        "update_event",
        id=(await pair.events(*WEEKS))[0]["id"],
        start="2027-03-01T15:00",
        series=True,
    )
    moved = [each.replace("T14", "T15") for each in moved]
    assert await starts_of("ana") == await starts_of("min") == moved
    assert (await pair.events(*WEEKS, who="min"))[1]["location"] == "Annex"

    third = (await pair.events(*WEEKS))[2]
    await pair.does("update_event", id=third["id"], start="2027-03-16T11:00", following=True)
    assert await starts_of("ana") == await starts_of("min") == [*moved[:2], "16T11:00"]

    lunch = await pair.books("Lunch", "2027-03-03T12:00", who="min")
    await pair.app.accounts.vault.remove("slack:min", "caldav")  # so only the server can say
    found = await pair.does(
        "find_free_slots", people=[MIN], start=lunch["start"], end="2027-03-03T14:00", minutes=60
    )
    assert ([each["start"][11:16] for each in found["slots"]], "unseen" in found) == (
        ["13:00"],
        False,
    )
    assert pair.smtp.mails == []
