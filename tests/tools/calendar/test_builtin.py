from datetime import UTC, date, datetime, timedelta

import pytest
from sqlalchemy import insert, select

from integrations.calendar.rules import moved_rule
from integrations.calendar.tables import events
from integrations.failures import BadInput
from tests.tools.calendar.user import ics


async def fill(user, count):
    """Five events a day from 2024, as copies of one imported row."""
    await user.load(ics("UID:1\nSUMMARY:Work\nDTSTART:20231231T000000Z\nDURATION:PT1H"))
    (first,) = await user.app.store.rows(select(events))

    def copy(number):
        later = timedelta(days=1 + number // 5, hours=number % 5)
        start, end = first.starts_at + later, first.ends_at + later
        source = first.source.replace("20231231T000000Z", f"{start:%Y%m%dT%H%M%SZ}")
        own = {"id": str(number), "starts_at": start, "ends_at": end, "source": source}
        return first._asdict() | own

    async with user.app.store.write() as tx:
        await tx.execute_each(insert(events), [copy(n) for n in range(count)])


async def test_an_agenda_over_ten_thousand_events_reads_only_what_it_needs(user, monkeypatch):
    await fill(user, 10_000)
    await user.books("Standup", "2024-01-04T08:00", repeat="weekly")
    await user.books("Over", "2024-01-04T08:00", repeat="daily", until="2024-03-01")
    store, read, steps = user.app.store, [], []
    real = store.rows

    async def counted(statement, **values):
        rows = await real(statement, **values)
        read.extend(row for row in rows if "source" in row._fields)
        return rows

    # SQLite's own instructions, which also show rows that it looked at and passed over.
    for reader in store.readers:
        await reader.set_progress_handler(lambda: steps.append(1), 100)

    monkeypatch.setattr(store, "rows", counted)
    assert len(await user.events("2027-02-11", "2027-02-11")) == len(read) == 6
    assert 0 < len(steps) * 100 < 2000

    read.clear()
    assert len(await user.events("2025-01-01", "2030-01-01", limit=250)) == 250
    assert len(read) <= 401
    read.clear()
    assert len(await user.events("2024-01-01", "2030-01-01", query="over")) == 58
    assert len(read) == 1


async def test_nobody_reaches_another_persons_event_by_its_id(user):
    made = await user.books("Clinic", "2027-02-11T14:00")
    assert "no event with that id" in await user.refusal("cancel_event", who="ben", id=made["id"])
    assert await user.events(who="ben") == []


async def test_arguments_that_do_not_fit_are_refused(user):
    for arguments, reason in (
        ({"end": "2027-02-13T13:00"}, "after the start"),
        ({"end": "2027-02-14"}, "both as dates"),
        ({"repeat": "weekdays"}, "weekend"),
        ({"until": "2027-03-01"}, "needs “repeat”"),
        ({"repeat": "daily", "until": "2027-02-12"}, "before the start"),
    ):
        call = {"title": "Sync", "start": "2027-02-13T14:00"} | arguments
        assert reason in await user.refusal("create_event", **call)


async def test_an_event_of_no_length_moves_as_one(user):
    await user.load(ics("UID:1\nSUMMARY:Deadline\nDTSTART:20270211T050000Z"))
    (event,) = await user.events("2027-02-11T14:00", "2027-02-11T15:00")
    moved = await user.does("update_event", id=event["id"], start="2027-02-12T09:00")
    assert moved["start"] == moved["end"] == "2027-02-12T09:00:00+09:00"
    assert await user.events() == [moved]


async def test_the_repeated_hour_of_a_clock_change_is_kept_apart(user):
    await user.move_to("America/New_York")
    for offset in ("-04:00", "-05:00"):
        await user.books("Night", f"2027-11-07T01:30{offset}")
    listed = await user.events("2027-11-07", "2027-11-07")
    assert [(each["start"][11:], each["end"][11:]) for each in listed] == [
        ("01:30:00-04:00", "01:30:00-05:00"),
        ("01:30:00-05:00", "02:30:00-05:00"),
    ]


async def test_a_long_description_is_whole_only_when_its_event_is_alone(user):
    for title in ("One", "Two"):
        await user.books(title, "2027-02-11", description="x" * 999)
    assert all("(cut;" in each["description"] for each in await user.events())
    assert (await user.events(query="two"))[0]["description"] == "x" * 999


def test_a_rule_follows_its_series_to_another_day_or_says_that_it_cannot():
    tuesday, thursday = date(2027, 2, 9), date(2027, 2, 18)
    for rule, moved in {
        "FREQ=WEEKLY;BYDAY=TU": "FREQ=WEEKLY;BYDAY=TH",
        "FREQ=MONTHLY;BYDAY=2TU": "FREQ=MONTHLY;BYDAY=3TH",
        "FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=9": "FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=18",
        "FREQ=DAILY;UNTIL=20270301": "FREQ=DAILY;UNTIL=20270310",
    }.items():
        assert moved_rule(rule, tuesday, thursday) == moved
    with pytest.raises(BadInput, match="Move one occurrence"):
        moved_rule("FREQ=WEEKLY;BYDAY=TU,TH", tuesday, thursday)

    nine = datetime(2027, 2, 9, 9, tzinfo=UTC)
    later = moved_rule("FREQ=DAILY;UNTIL=20270301T085959Z", nine, nine.replace(hour=7))
    assert later == "FREQ=DAILY;UNTIL=20270228T235959Z"
