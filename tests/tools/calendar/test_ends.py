"""An end that is given as a phrase. It is Wednesday 2027-02-10, 10:00 in Seoul."""

import pytest


async def test_an_end_counts_from_the_start(user):
    for start, end, expected in (
        ("2027-02-19T11:00", "2 hours", "02-19T13:00"),
        ("2027-02-19T11:00", "for 90 minutes", "02-19T12:30"),
        ("2027-02-19T11:00", "2시간 동안", "02-19T13:00"),
        ("2027-02-19T11:00", "오후 4시", "02-19T16:00"),
        ("2027-02-19T11:00", "4시까지", "02-19T16:00"),
        ("2027-02-19T22:00", "1am", "02-20T01:00"),
        ("2027-02-26T11:00", "Friday 4pm", "02-26T16:00"),
        ("tomorrow 2pm", "tomorrow 4pm", "02-11T16:00"),
        ("2027-02-09T11:00", "today 4pm", "02-10T16:00"),
        ("in 1 hour", "in 3 hours", "02-10T13:00"),
        ("2027-02-19", "3 days", "02-22"),
    ):
        made = await user.books("Sync", start, end=end)
        assert made["end"][5:16] == expected, (start, end)


@pytest.mark.parametrize(("end", "reason"), [("1pm", "after the start"), ("blue", "blue")])
async def test_an_end_that_makes_no_sense_is_refused(user, end, reason):
    call = {"title": "Sync", "start": "2027-02-19T14:00", "end": end}
    assert reason in await user.refusal("create_event", **call)


async def test_a_new_end_counts_from_the_stored_or_the_new_start(user):
    event = (await user.books("Sync", "2027-02-19T11:00"))["id"]
    for change, expected in (
        ({"end": "2 hours"}, "02-19T13:00"),
        ({"end": "오후 4시"}, "02-19T16:00"),
        ({"start": "2027-02-22T09:00", "end": "30분"}, "02-22T09:30"),
    ):
        assert (await user.does("update_event", id=event, **change))["end"][5:16] == expected
