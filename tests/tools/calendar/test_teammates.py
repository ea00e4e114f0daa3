"""Meetings that are kept in a teammate's built-in calendar, or in the team's."""

from tests.fakes.radicale import PASSWORD
from tests.tools.calendar.user import ics

ANA, MIN = "ana@team.test", "min@team.test"
THURSDAY = {"start": "2027-02-11", "end": "2027-02-11"}


async def first_slot(user, whose):
    found = await user.does("find_free_slots", people=[], who=whose, **THURSDAY)
    return found["slots"][0]["start"][11:16]


async def test_an_invitation_is_on_the_guests_agenda_and_follows_the_meeting(ana):
    made = await ana.books("Sync", "2027-02-11T09:00", attendees=[ANA], who="min")
    await ana.books("Private", "2027-02-11T12:00", attendees=["diana@team.test"], who="min")
    (seen,) = await ana.events()
    assert (seen["title"], seen["organizer"], seen["answer"]) == ("Sync", MIN, "none")
    assert await first_slot(ana, "ana") == "10:00"
    card = await ana.card("create_event", title="Gym", start="2027-02-11T09:30")
    assert "Sync" in card.fields["⚠️ Clashes with"]

    assert MIN in await ana.refusal("update_event", id=seen["id"], title="Mine")
    assert "for everyone" in await ana.refusal("cancel_event", id=seen["id"])
    assert "no event" in await ana.refusal("cancel_event", id=seen["id"], who="ben")
    await ana.does("answer_invitation", id=seen["id"], answer="declined")
    assert await first_slot(ana, "ana") == "09:00"
    assert await first_slot(ana, "min") == "10:00"

    await ana.does("update_event", id=made["id"], start="2027-02-12T09:00", who="min")
    assert await ana.starts() == ["2027-02-12T09:00"]
    await ana.does("cancel_event", id=made["id"], who="min")
    assert await ana.events() == []


async def test_a_guest_sees_only_their_occurrence_and_nothing_imported(user):
    people = f"ORGANIZER:mailto:{ANA}\nATTENDEE:mailto:{MIN}"
    await user.load(ics(f"UID:1\nSUMMARY:Notes\nDTSTART:20270211T030000Z\n{people}"))
    await user.books("Weekly", "2027-02-12T10:00", repeat="weekly")
    second = (await user.events(query="weekly"))[1]
    await user.does("update_event", id=second["id"], attendees=[MIN])
    (seen,) = await user.events(who="min", end="2199-01-01")
    assert seen["start"][:10] == "2027-02-19"
    assert "no event" in await user.refusal("cancel_event", id=seen["id"].split("/")[0], who="min")


async def test_a_mailed_invitation_is_listed_once(user):
    await user.books("Pitch", "2027-02-12T10:00", attendees=[ANA], who="min")
    await user.is_invited("Pitch", MIN)
    assert await user.starts() == ["2027-02-12T10:00"]


async def test_an_address_that_was_only_typed_shows_times_alone(user, monkeypatch):
    await user.books("Offer", "2027-02-11T09:00", attendees=[ANA], location="Hall", who="min")
    typed = (await user.person()).model_copy(update={"email_verified": False})

    async def person(who):
        return typed

    monkeypatch.setattr(user, "person", person)
    (seen,) = await user.events()
    assert (seen.keys(), "Offer" in seen["title"]) == ({"id", "title", "start", "end"}, False)
    assert await user.events(query="offer") == []
    assert "can't confirm" in await user.refusal("cancel_event", id=seen["id"])


async def test_a_team_calendar_meeting_counts_for_those_in_it(user, radicale, front):
    name = (await radicale.login("")).username
    url = front.url.replace("//", f"//{name}:{PASSWORD}@") + f"/{name}/work/"
    await user.start(NODBOT_TEAM_CALENDAR_URL=url)
    await user.books("Retro", "2027-02-11T09:00", attendees=[MIN], calendar="team")
    await user.books("Release", "2027-02-11", calendar="team")
    for who in ("ana", "min"):
        assert [each["title"] for each in await user.events(who=who)] == ["Retro"]
        assert await first_slot(user, who) == "10:00"
    assert await user.events(who="ben") == []

    front.fixed = {f"/{name}/work/": 403}
    for tool, more in (("list_events", {}), ("find_free_slots", {"people": []})):
        assert "team calendar" in (await user.does(tool, **THURSDAY, **more))["note"]


async def test_results_say_whose_calendar_is_only_the_built_in_one(ana):
    await ana.books("Gym", "2027-02-11T09:00", who="min")
    note = (await ana.does("list_events", **THURSDAY)).get("note", "")
    assert ("built-in" in note and "/nod connect" in note) == (ana.kind == "builtin")
    note = (await ana.does("find_free_slots", people=["min"], **THURSDAY))["note"]
    assert ("This is Nodbot's built-in" in note) == (ana.kind == "builtin")
    assert "For Min I have only the built-in calendar" in note or ana.kind != "caldav"
