import json
from datetime import UTC, datetime, time, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

from hypothesis import given
from hypothesis import strategies as st

from tests.tools.calendar.user import ics
from tools.calendar.free_time import best_slots, gaps, working
from tools.context import Hours, Person

THURSDAY = {"start": "2027-02-11", "end": "2027-02-11"}


def clocks(found):
    return [each["start"][5:16] for each in found["slots"]]


async def test_a_time_is_found_across_back_ends_and_zones(ana, radicale, google):
    """Seoul and Los Angeles share 09:00 to 11:00, Seoul time, from Tuesday to Friday."""
    await ana.link("ben", google.login("ben@team.test"))
    await ana.link("min", await radicale.login("min@team.test"))
    await ana.books("Secret one", "2027-02-11T09:00", end="2027-02-11T09:40")
    await ana.books("Secret two", "2027-02-11T16:00", who="ben")
    await ana.books("Secret three", "2027-02-17T09:00", end="2027-02-17T09:15", who="min")
    people = ["slack:ben", "Min <min@team.test>", "ben", "ana@team.test"]
    found = await ana.does(
        "find_free_slots", people=people, start="2027-02-11", end="2027-02-18", minutes=60
    )
    assert clocks(found) == ["02-11T09:45", "02-12T10:00", "02-17T09:15"]
    assert ("note" in found, "busy" in str(found["people"])) == (ana.kind == "builtin", False)
    assert "Secret" not in json.dumps(found)


async def test_the_askers_service_is_asked_about_those_with_nothing_linked(ana):
    await ana.books("Lunch", "2027-02-11T12:00")
    if hosted := ana.kind in ("google", "microsoft"):
        start = datetime(2027, 2, 11, tzinfo=UTC)
        end = start + timedelta(hours=8)
        ana.service.receive("min@team.test", "Secret", start, end, "x@example.com", False)
    found = await ana.does("find_free_slots", people="min@team.test; kim@example.com", **THURSDAY)
    assert found["unseen"] == ([] if hosted else ["Min"]) + ["kim@example.com"]
    assert clocks(found)[0] == ("02-11T17:00" if hosted else "02-11T09:00")
    assert "time zone of kim@example.com" in found["note"]


async def test_a_calendar_that_fails_is_unseen_and_its_reason_is_not_told(user, google):
    await user.link("min", google.login("min@team.test"))
    google.revoke()
    found = await user.does("find_free_slots", people=["slack:min"], **THURSDAY)
    assert found["unseen"] == ["Ana", "Min"]
    assert "sign-in" not in found["note"]


async def test_free_declined_and_past_time_are_counted_rightly(user):
    declined = "ORGANIZER:mailto:k@example.com\nATTENDEE;PARTSTAT=DECLINED:mailto:ana@team.test"
    day = "DTSTART;VALUE=DATE:20270210"
    await user.load(ics(f"UID:1\n{day}\nTRANSP:TRANSPARENT", f"UID:2\n{day}\n{declined}"))
    user.clock.advance(minutes=1)
    found = await user.does("find_free_slots", people=[], start="2027-02-10", end="2027-02-10")
    assert clocks(found)[0] == "02-10T10:15"


async def test_when_there_is_no_time_it_says_why(user):
    await user.books("Off", "2027-02-11")
    taken = await user.does("find_free_slots", people=[], **THURSDAY)
    apart = await user.does("find_free_slots", people=["ben"], minutes=180, **THURSDAY)
    assert (taken["slots"], taken["note"][:15]) == ([], "Someone is busy")
    assert (apart["slots"], apart["note"][:19]) == ([], "Their working hours")
    for call, reason in (
        (THURSDAY | {"people": ["n"]}, "can't tell who"),
        ({"people": [], "start": "2027-02-01", "end": "2027-02-02"}, "still to come"),
        ({"people": [], "start": "2027-02-11", "end": "2027-04-14"}, "less than 62 days"),
    ):
        assert reason in await user.refusal("find_free_slots", **call)


async def test_each_persons_public_holidays_are_skipped(user):
    """1 March is a holiday in Korea. Seoul's 16 February is Presidents' Day in Los Angeles."""
    found = await user.does("find_free_slots", people=[], start="2027-03-01", end="2027-03-03")
    assert {each[:5] for each in clocks(found)} == {"03-02"}
    found = await user.does("find_free_slots", people=["ben"], start="2027-02-16", end="2027-02-18")
    assert {each[:5] for each in clocks(found)} == {"02-17"}


def test_a_night_shift_runs_into_the_next_day_and_through_a_clock_change():
    hours = Hours(start=time(22), end=time(6), weekdays=(5,))
    nurse = Person(
        id="x:1", name="N", zone=ZoneInfo("America/New_York"), language="en", hours=hours
    )
    sunday = datetime(2027, 3, 14, 6, tzinfo=UTC)
    shift = sunday.replace(hour=3), sunday.replace(hour=10)
    assert working(nurse, sunday, sunday + timedelta(hours=12)) == [shift]


@given(st.lists(st.tuples(st.integers(-99, 3000), st.integers(0, 400))), st.integers(5, 200))
def test_slots_begin_at_the_first_free_time_and_touch_nothing(taken, minutes):
    start, minute = datetime(2027, 2, 11, tzinfo=UTC), timedelta(minutes=1)
    busy = [(start + at * minute, start + (at + length) * minute) for at, length in taken]
    end = start + timedelta(days=2)
    slots = best_slots(gaps(busy, start, end), minutes * minute, UTC, 5)
    on_quarters = (start + at * minute for at in range(0, 2881 - minutes, 15))
    fitting = [
        a for a in on_quarters if not any(max(a, c) < min(a + minutes * minute, d) for c, d in busy)
    ]
    assert [a for a, _ in slots[:1]] == fitting[:1]
    assert {a.date() for a, _ in slots} <= {a.date() for a in fitting}
    assert all(b - a == minutes * minute for a, b in slots)
    if not any(length for _, length in taken):
        assert [a.day for a, _ in slots] == [11, 11, 11, 12, 12]
    assert all(start <= a and b <= end and a.minute % 15 == 0 for a, b in slots)
    assert not any(max(a, c) < min(b, d) for a, b in slots for c, d in busy)
    assert all(one[1] <= other[0] for one, other in pairwise(slots))
