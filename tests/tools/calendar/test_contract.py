"""What holds on every back end. It is Wednesday 2027-02-10, and Ana is in Seoul."""

from dataclasses import replace

import pytest

from integrations.calendar.events import Changed, Operation
from integrations.failures import BadInput, Failure

KIM, LEE = "kim@example.com", "lee@example.com"


async def test_an_event_reads_back_as_it_was_written_and_is_found_by_its_words(ana):
    texts = {"title": "주간회의; a, b \\ <c>", "location": "3F", "description": "One\nEND:VEVENT"}
    made = await ana.does("create_event", start="2027-02-11T14:00", **texts)
    await ana.books("Lunch", "2027-02-11T12:00")
    span = {"start": "2027-02-11T14:00:00+09:00", "end": "2027-02-11T15:00:00+09:00"}
    assert await ana.events(query="회의 3f") == [made] == [{"id": made["id"]} | span | texts]
    assert await ana.starts("2027-02-11T13:00", "2027-02-11T14:00") == []
    assert await ana.starts("2027-02-11T12:59", "2027-02-11T14:01") == [
        "2027-02-11T12:00",
        "2027-02-11T14:00",
    ]


async def test_an_all_day_event_keeps_its_date_in_every_zone(ana):
    await ana.books("Offsite", "2027-05-12", end="2027-05-13")
    await ana.move_to("America/Los_Angeles")
    for day, expected in (("11", []), ("12", ["2027-05-12"]), ("13", [])):
        assert await ana.starts(f"2027-05-{day}", f"2027-05-{day}") == expected
    assert await ana.starts("2027-05-12T22:00", "2027-05-12T23:00") == ["2027-05-12"]


async def test_a_series_keeps_its_clock_time_and_a_moved_occurrence_its_id(ana):
    await ana.move_to("America/New_York")
    await ana.books("Standup", "2027-01-04T10:00", repeat="weekly")
    before = await ana.events("2027-03-08", "2027-03-23")
    await ana.does("update_event", id=before[1]["id"], start="2027-03-16T14:00")
    await ana.move_to("UTC")
    after = await ana.events("2027-03-08", "2027-03-23")
    assert [each["start"] for each in after] == [
        "2027-03-08T15:00:00+00:00",
        "2027-03-16T18:00:00+00:00",
        "2027-03-22T14:00:00+00:00",
    ]
    assert [each["id"] for each in after] == [each["id"] for each in before]
    assert len({each["id"] for each in after}) == 3

    late = {"id": before[1]["id"], "start": "2027-04-28T09:00", "title": "Late"}
    if ana.kind == "microsoft":
        assert "Choose a day between them" in await ana.refusal("update_event", **late)
    else:
        await ana.does("update_event", **late)
        assert [each["title"] for each in await ana.events("2027-04-28", "2027-04-28")] == ["Late"]
    await ana.does("cancel_event", id=before[1]["id"])
    assert await ana.starts("2027-03-09", "2027-03-22") == []
    assert await ana.starts("2027-04-28", "2027-04-28") == []


async def test_each_kind_of_repeat_falls_on_its_days(ana):
    kinds = {
        "daily": ("2027-02-11", "2027-02-13", "02-11 02-12 02-13"),
        "weekdays": ("2027-02-11T08:00", "2027-02-15", "02-11 02-12 02-15"),
        "biweekly": ("2027-02-14T23:30", "2027-03-14", "02-14 02-28 03-14"),
        "monthly": ("2027-01-31", "2027-04-30", "01-31 02-28 03-31 04-30"),
        "yearly": ("2024-02-29T10:00", None, "02-28"),
    }
    for repeat, (start, until, _) in kinds.items():
        await ana.books(repeat, start, repeat=repeat, until=until)
    listed = await ana.events()
    for repeat, (*_, days) in kinds.items():
        assert [each["start"][5:10] for each in listed if each["title"] == repeat] == days.split()


async def test_a_long_list_comes_in_order_and_says_when_there_is_more(ana):
    await ana.books("Walk", "2027-02-01T07:00", repeat="daily")
    await ana.books("Off", "2027-02-10")
    assert len(await ana.events("2027-02-01", "2027-03-01")) == 29
    some = await ana.does("list_events", start="2027-02-01", end="2028-01-01", limit=11)
    assert [each["title"] for each in some["events"]] == ["Walk"] * 9 + ["Off", "Walk"]
    assert some["more"]


async def test_a_series_moves_and_ends_through_any_of_its_occurrences(ana):
    await ana.move_to("America/New_York")
    await ana.books("Sync", "2027-03-01T10:00", repeat="weekly", until="2027-03-22")
    third = (await ana.events())[2]["id"]
    card = await ana.card("update_event", id=third, series=True, start="2027-03-16T11:30")
    assert card.fields["Whole series"] == "yes"
    assert card.fields["Start (after)"].startswith("Tuesday 2027-03-02 11:30")
    assert (await card.approve()).status == (await card.approve()).status == "done"
    assert await ana.starts() == [f"2027-03-{day:02}T11:30" for day in (2, 9, 16, 23)]

    first, second, *_ = await ana.events()
    await ana.does("cancel_event", id=first["id"])
    await ana.does("update_event", id=second["id"], series=True, title="Weekly")
    assert [each["title"] for each in await ana.events()] == ["Weekly"] * 3
    await ana.does("cancel_event", id=second["id"], series=True)
    assert await ana.events() == []


async def test_an_event_turns_into_a_whole_day_and_back(ana):
    made = await ana.books("Move", "2027-02-11T14:00", location="Home")
    await ana.does("update_event", id=made["id"], start="2027-02-12")
    assert await ana.events() == [made | {"start": "2027-02-12", "end": "2027-02-13"}]
    await ana.does("update_event", id=made["id"], start="2027-02-11T14:00")
    assert await ana.events() == [made]
    await ana.does("update_event", id=made["id"], location="-")
    assert "location" not in (await ana.events())[0]


async def test_a_whole_day_series_loses_a_day_and_takes_a_time(ana):
    await ana.books("Bins", "2027-03-01", repeat="weekly", until="2027-03-15")
    first, *_ = await ana.events()
    await ana.does("update_event", id=first["id"], series=True, start="2027-03-02")
    first, second, _ = await ana.events()
    await ana.does("cancel_event", id=second["id"])
    assert await ana.starts() == ["2027-03-02", "2027-03-16"]
    await ana.does("update_event", id=first["id"], series=True, start="2027-03-02T07:00")
    first, *_, last = await ana.starts()
    assert (first, last) == ("2027-03-02T07:00", "2027-03-16T07:00")


async def test_all_time_can_be_asked_for(ana):
    await ana.books("Sync", "2027-02-11T14:00")
    always = {"start": "1901-01-01", "end": "2199-12-31"}
    if ana.kind == "microsoft":
        assert "five years" in await ana.refusal("list_events", **always)
    else:
        assert len(await ana.events(**always)) == 1


async def test_guests_hear_of_each_step_once(ana):
    made = await ana.books("Review", "2027-02-11T14:00", attendees=[KIM])
    assert made["notified"] is True
    assert ana.told() == [("REQUEST", KIM)]
    await ana.does("update_event", id=made["id"], start="2027-02-11T15:00")
    assert ana.told() == [("REQUEST", KIM)]
    await ana.does("update_event", id=made["id"], attendees=[LEE])
    assert ana.told() == [("CANCEL", KIM), ("REQUEST", LEE)]
    card = await ana.card("cancel_event", id=made["id"])
    assert (card.fields["Title"], card.fields["Attendees"]) == ("Review", LEE)
    assert (await card.approve()).result["notified"] is True
    assert (await card.approve()).status == "done"
    assert (ana.told(), await ana.events()) == ([("CANCEL", LEE)], [])


async def test_undo_removes_an_event_unless_it_has_changed(ana):
    card = await ana.card("create_event", title="Oops", start="2027-02-11T14:00", attendees=[KIM])
    made = await card.approve()
    await ana.does("update_event", id=made.result["id"], title="Kept")
    with pytest.raises(Failure, match="changed since"):
        await card.undo(made)
    await ana.does("update_event", id=made.result["id"], title="Oops")
    ana.told()
    await card.undo(made)
    await card.undo(made)
    assert (ana.told(), await ana.events()) == ([("CANCEL", KIM)], [])


async def test_an_invitation_is_answered_but_not_changed(ana):
    await ana.is_invited("Pitch", KIM, weekly=True)
    first, second = await ana.events(end="2027-02-20")
    assert (first["organizer"], first["answer"]) == (KIM, "none")
    assert "Only its organiser" in await ana.refusal("update_event", id=first["id"], title="Mine")

    card = await ana.card("answer_invitation", id=first["id"], answer="accepted", series=True)
    assert (await card.approve()).result["notified"] is True
    await card.approve()
    assert ana.told() == [("REPLY", KIM)]
    await ana.does("answer_invitation", id=second["id"], answer="declined")
    assert ana.told() == [("REPLY", KIM)]
    going = [each for each in await ana.events(end="2027-02-27") if not each.get("free")]
    assert [(each["start"][5:10], each["answer"]) for each in going] == [
        ("02-12", "accepted"),
        ("02-26", "accepted"),
    ]

    await ana.does("cancel_event", id=first["id"], series=True)
    assert (ana.told(), await ana.events()) == ([], [])


async def test_what_changed_since_its_card_is_left_alone(ana):
    made = await ana.books("Sync", "2027-02-11T14:00")
    change = await ana.card("update_event", id=made["id"], start="2027-02-11T16:00")
    cancel = await ana.card("cancel_event", id=made["id"])
    calendar = await ana.calendar()
    read_before = [await calendar.get(made["id"]) for _ in range(2)]
    await ana.does("update_event", id=made["id"], location="Elsewhere")
    for card in (change, cancel):
        assert "has changed since the card" in (await card.approve()).error

    # A change that slips in between the last look and the write is caught too.
    act = Operation("late", ana.clock(), ana.address)
    with pytest.raises(Changed):
        await calendar.update(read_before[0], replace(read_before[0], title="Late"), act)
    with pytest.raises(Changed):
        await calendar.cancel(read_before[1], act)
    assert await ana.events() == [made | {"location": "Elsewhere"}]


async def test_a_card_warns_of_clashes_but_not_with_the_event_itself(ana):
    made = await ana.books("Dentist", "2027-02-25T14:00")
    series = {"title": "Sync", "start": "2027-02-11T14:30"}
    assert "⚠️ Clashes with" not in (await ana.card("create_event", **series)).fields
    card = await ana.card("create_event", **series, repeat="weekly")
    assert card.fields["⚠️ Clashes with"].startswith("Dentist, Thursday 2027-02-25 14:00")
    card = await ana.card("update_event", id=made["id"], start="2027-02-25T14:30")
    assert "⚠️ Clashes with" not in card.fields


async def test_a_video_link_is_made_where_the_service_can(ana):
    call = {"title": "Call", "start": "2027-02-11T14:00", "video": True}
    host = {"google": "meet.google.com", "microsoft": "teams.microsoft.com"}.get(ana.kind)
    if host is None:
        assert "link of your own" in await ana.refusal("create_event", **call)
        call |= {"video": None, "location": "Room 1 (https://us02web.zoom.us/j/12?pwd=a.1)."}
    else:
        assert host in (await ana.does("create_event", **call))["link"]
        call["start"] = "2027-02-10T14:00"
    await ana.does("create_event", **call)
    link = (await ana.events())[0]["link"]
    assert host in link if host else link == "https://us02web.zoom.us/j/12?pwd=a.1"


async def test_an_id_that_names_nothing_is_bad_input(ana):
    real = (await ana.books("Sync", "2027-02-11T14:00"))["id"]
    odd = ["nope", "..", f"{real}/x", f"{real}/20270211", f"{real}?a=b", real[:7] + "..%2Fwork"]
    for event_id in odd:
        with pytest.raises(BadInput, match="no event with that id"):
            await ana.card("cancel_event", id=event_id)
