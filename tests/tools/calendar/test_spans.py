"""The span that a listing or a search for free time covers."""

import pytest


@pytest.mark.parametrize(
    ("asked", "titles"),
    [
        ({"start": "이번주"}, ["Early", "Late"]),
        ({"start": "this week", "end": "this week"}, ["Early", "Late"]),
        ({"start": "this week", "end": "next week"}, ["Early", "Late", "Next"]),
        ({"start": "2027-02-11"}, ["Early", "Late"]),
        ({"start": "2027-02-11T12:00"}, ["Late"]),
        ({"start": "2월 11일 2시~4시"}, ["Late"]),
        # An offset is no range of clock times.
        ({"start": "2027-02-11T00:30-05:00", "end": "2027-02-15T03:00:00-05:00"}, ["Late", "Next"]),
        ({"start": "2027-02-10 18:00-05:00", "end": "2027-02-11T03:00:00.000Z"}, ["Early"]),
    ],
)
async def test_a_listing_covers_what_its_words_name(user, asked, titles):
    await user.books("Early", "2027-02-11T09:00")
    await user.books("Late", "2027-02-11T14:00")
    await user.books("Next", "2027-02-15T09:00")
    listed = await user.does("list_events", **asked)
    assert [each["title"] for each in listed["events"]] == titles


async def test_free_time_is_sought_within_a_span(user):
    found = await user.does("find_free_slots", people=[], start="next week")
    assert found["slots"]
    assert all("2027-02-15" <= each["start"] < "2027-02-20" for each in found["slots"])
