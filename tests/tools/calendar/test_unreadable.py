"""What a CalDAV server holds but Nodbot can't read, or shouldn't count, never passes for free."""

import pytest

from integrations.calendar.zones import zone_called
from integrations.failures import BadInput
from tests.fakes.caldav_home import CalDavHome
from tests.tools.calendar.user import ics

MONDAY = "UID:1\nSUMMARY:Gym\nDTSTART;TZID=Asia/Seoul:20270215T090000\nDURATION:PT1H\n"
WEEK = {"start": "2027-02-15", "end": "2027-02-20"}
SIXTY = ",".join(map(str, range(60)))
HOURS = ",".join(map(str, range(24)))
EVERY_SECOND = f"BYHOUR={HOURS};BYMINUTE={SIXTY};BYSECOND={SIXTY}"
RESTLESS_ZONE = (
    "BEGIN:VTIMEZONE\nTZID:Odd\nBEGIN:STANDARD\nDTSTART:19700101T000000\nRRULE:FREQ=SECONDLY\n"
    "TZOFFSETFROM:+0100\nTZOFFSETTO:+0100\nEND:STANDARD\nEND:VTIMEZONE\n"
)
RUNAWAYS = [
    ics(f"{MONDAY}RRULE:FREQ=DAILY;{EVERY_SECOND}"),
    ics(f"{MONDAY}RRULE:FREQ=YEARLY;{EVERY_SECOND}"),
    ics(f"{MONDAY}RRULE:FREQ=HOURLY;BYMINUTE={SIXTY}"),
    ics(f"{MONDAY}RRULE:FREQ=SECONDLY;COUNT=40000"),
    ics(f"{MONDAY}RRULE:FREQ=MINUTELY;COUNT=2;BYSETPOS=2"),
    ics(f"{MONDAY}RRULE:FREQ=HOURLY;BYMONTH=2;BYMONTHDAY=31"),
    ics(MONDAY + "".join(f"RRULE:FREQ=DAILY;INTERVAL={n}\n" for n in range(1, 50))),
    ics(MONDAY.replace("2027", "1027") + "RRULE:FREQ=HOURLY"),
    ics(MONDAY.replace("PT1H", "P9000D") + "RRULE:FREQ=HOURLY"),
    ics(MONDAY.replace("Asia/Seoul", "Odd"), head=RESTLESS_ZONE),
]


@pytest.fixture
async def home(user):
    async with CalDavHome().serving() as server:
        await user.link("ana", server.login)
        yield server


async def test_an_event_is_read_where_its_meaning_is_plain(user, home):
    for lines, days in (
        ("RRULE:FREQ=WEEKLY;BYDAY=MO, TU", ["15", "16"]),
        ("RRULE:FREQ=WEEKLY;BYDAY=MO,WE,;X-NAME=1;", ["15", "17"]),
        ("RRULE:FREQ=DAILY;COUNT=2\nEXDATE:", ["15", "16"]),
        ("RRULE:FREQ=DAILY;COUNT=3\nEXDATE;TZID=Asia/Seoul:20270216T090000, ", ["15", "17"]),
        ("RRULE:RSCALE=GREGORIAN;FREQ=WEEKLY;BYDAY=MO,FR;SKIP=OMIT", ["15", "19"]),
    ):
        home.events["work"] = [ics(MONDAY + lines)]
        listed = await user.does("list_events", **WEEK)
        assert [each["start"][8:13] for each in listed["events"]] == [f"{d}T09" for d in days]
        assert "note" not in listed

    month_end = MONDAY.replace("0215", "0131") + "RRULE:RSCALE=GREGORIAN;FREQ=MONTHLY;SKIP=BACKWARD"
    home.events["work"] = [ics(month_end)]
    assert await user.starts("2027-02-01", "2027-04-01") == ["2027-02-28T09:00", "2027-03-31T09:00"]


@pytest.mark.parametrize(
    ("label", "key"),
    [
        ("asia/seoul", "Asia/Seoul"),
        ("GMT+0900", "Etc/GMT-9"),
        ("(UTC+01:00) Amsterdam, Berlin, Bern", "Europe/Amsterdam"),
        ("(GMT-05:00) Eastern Time (US & Canada)", "America/New_York"),
        ("(UTC-05:00) Somewhere", "None"),
    ],
)
def test_a_zone_is_known_by_its_label(label, key):
    assert str(zone_called(label)) == key


async def test_an_unreadable_event_is_reported_and_hides_no_other(user, home):
    lunch = ics("UID:2\nSUMMARY:Lunch\nDTSTART:20270215T030000Z\nDURATION:PT1H")
    odd = [
        ics(MONDAY.replace("Asia/Seoul", "Mars")),
        ics(f"{MONDAY}RRULE:RSCALE=DANGI;FREQ=YEARLY"),
        ics(f"{MONDAY}RRULE:FREQ=DAILY\nEXDATE:soon"),
        "",
        *RUNAWAYS,
    ]
    home.events["work"] = [lunch, *odd]
    listed = await user.does("list_events", **WEEK)
    assert [each["title"] for each in listed["events"]] == ["Lunch"]
    assert (listed["incomplete"], f"couldn't read {len(odd)} of" in listed["note"]) == (True, True)

    found = await user.does("find_free_slots", who="min", people=["ana"], **WEEK)
    assert "couldn't read every event of Ana" in found["note"]
    card = await user.card("create_event", title="Sync", start="2027-02-15T12:30")
    assert "Lunch" in card.fields["⚠️ Clashes with"]
    assert "couldn't read" in card.fields["⚠️ Clashes not checked"]


async def test_a_runaway_rule_in_a_file_is_refused(user):
    for content in RUNAWAYS:
        with pytest.raises(BadInput, match=r"too often|never comes"):
            await user.load(content)


async def test_an_answer_that_was_cut_off_says_so(user, home):
    home.truncates = True
    assert "Only part of the calendar" in (await user.does("list_events", **WEEK))["note"]
    home.truncates, home.events = False, {f"c{n}": [] for n in range(21)}
    await user.link("ana", home.login)
    assert "Only part of the calendar" in (await user.does("list_events", **WEEK))["note"]


async def test_a_colleagues_shared_calendar_is_not_ones_own(user, home):
    home.events = {n: [ics(MONDAY.replace("Gym", n))] for n in ("ben.Default", "hobbies", "work")}
    home.owners, home.transparent = {"ben.Default": "ben"}, {"hobbies"}
    await user.link("ana", home.login)
    listed = [(each["title"], "free" in each) for each in await user.events(**WEEK)]
    assert listed == [("hobbies", True), ("work", False)]
