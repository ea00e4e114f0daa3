import json
from datetime import UTC, datetime

import pytest

from integrations.failures import BadInput
from tests.paths import SHARED
from tests.tools.calendar.user import ics

PUBLIC = SHARED / "data" / "ics"
LUNCH = "UID:1\nSUMMARY:점심 회식 장소 예약\nDTSTART:20270211T030000Z\nDTEND:20270211T040000Z"
NEW_YORK = ";TZID=America/New_York:"
WEEKLY = (
    f"UID:s\nSUMMARY:Standup\nDTSTART{NEW_YORK}20270104T100000\nDURATION:PT1H\nRRULE:FREQ=WEEKLY"
)
MOVED = (
    f"UID:s\nSUMMARY:Standup\nRECURRENCE-ID{NEW_YORK}20270315T100000\n"
    f"DTSTART{NEW_YORK}20270316T140000\nDURATION:PT1H"
)


def public_cases():
    if not PUBLIC.is_dir():
        return [pytest.param(None, marks=pytest.mark.skip(reason=f"{PUBLIC} is absent"))]
    lines = (PUBLIC / "expected.jsonl").read_text(encoding="utf-8").splitlines()
    return [[json.loads(line) for line in lines]]


@pytest.mark.parametrize("cases", public_cases())
async def test_the_public_calendars_list_their_occurrences(user, cases):
    for number, case in enumerate(cases):
        who = f"importer{number}"
        await user.load((PUBLIC / case["file"]).read_bytes(), who)
        listed = await user.events(**case["window"], limit=10_000, who=who)
        got = [
            [e["title"], *(e[k].replace("+00:00", "Z") for k in ("start", "end"))] for e in listed
        ]
        expected = [[each["summary"], each["start"], each["end"]] for each in case["occurrences"]]
        assert sorted(got) == sorted(expected), case["file"]
        assert len({each["id"] for each in listed}) == len(listed), case["file"]


async def test_a_moved_occurrence_is_listed_where_it_went_and_stays_there(user):
    assert await user.load(ics(MOVED, WEEKLY)) == 1
    await user.move_to("UTC")
    span = "2027-03-08", "2027-03-23"
    assert await user.starts(*span) == ["2027-03-08T15:00", "2027-03-16T18:00", "2027-03-22T14:00"]
    last = (await user.events(*span))[-1]["id"]
    await user.does("update_event", id=last, series=True, start="2027-03-22T15:00")
    assert await user.starts(*span) == ["2027-03-08T16:00", "2027-03-16T18:00", "2027-03-22T15:00"]


async def test_importing_again_doubles_nothing_and_only_a_later_edition_wins(user):
    nameless = "SUMMARY:No id\nDTSTART:20270301T000000Z"
    assert await user.load(ics(LUNCH, nameless)) == 2
    assert await user.load(ics(LUNCH, nameless + "\nDTSTAMP:20270101T000000Z")) == 0
    assert await user.load(ics(LUNCH.replace("0211", "0212") + "\nSEQUENCE:1")) == 0
    assert await user.load(ics(LUNCH)) == 0
    assert await user.starts() == ["2027-02-12T12:00", "2027-03-01T09:00"]
    assert await user.load(ics(LUNCH), "ben") == 1


async def test_a_file_reads_the_same_however_it_was_saved(user):
    text = ics(LUNCH)
    folded_in_a_syllable = text.encode().replace("회".encode(), b"\xed\r\n \x9a\x8c")
    saved = [text.encode(name) for name in ("utf-8-sig", "utf-16", "cp949")]
    saved += [
        text.replace("\r\n", ending) for ending in ("\n", "\r", "\r\r\n", "\r\n\r\n", " \r\n")
    ]
    saved += [folded_in_a_syllable, f"\n\n{text}\x1a", ics() + text]
    for number, content in enumerate(saved):
        assert await user.load(content, f"importer{number}") == 1, content
        (event,) = await user.events(who=f"importer{number}")
        assert (event["title"].strip(), event["end"][11:16]) == ("점심 회식 장소 예약", "04:00")


async def test_times_are_in_the_zone_that_their_own_file_means(user):
    def custom(uid, offset):
        rule = f"DTSTART:16010101T000000\nTZOFFSETFROM:{offset}\nTZOFFSETTO:{offset}"
        zone = f"BEGIN:VTIMEZONE\nTZID:Mine\nBEGIN:STANDARD\n{rule}\nEND:STANDARD\nEND:VTIMEZONE\n"
        return ics(f"UID:{uid}\nDTSTART;TZID=Mine:2027020{uid}T120000", head=zone)

    await user.load(custom(1, "+0100"))
    await user.load(custom(2, "+0500"))
    await user.load(ics("UID:3\nDTSTART;TZID=Pacific Standard Time:20270203T120000"))
    await user.load(ics("UID:4\nDTSTART:20270204T120000"))
    await user.load(ics("UID:5\nDTSTART:20270205T120000", head="X-WR-TIMEZONE:Europe/Athens\n"))
    await user.move_to("UTC")
    assert [each[11:13] for each in await user.starts()] == ["11", "07", "20", "03", "10"]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "no BEGIN:VCALENDAR"),
        (b"\x89PNG\r\n\x1a\n\0\0\xff", "no BEGIN:VCALENDAR|encoding"),
        (ics(LUNCH)[:-30], "cut short"),
        (ics(LUNCH, "UID:2\nSUMMARY:Odd"), "“Odd”.*DTSTART"),
        (ics(LUNCH, "UID:2\nSUMMARY:Odd\nDTSTART:20270231T100000Z"), "“Odd”.*DTSTART"),
        (ics("UID:2\nDTSTART;TZID=Mars:20270211T100000"), "Mars, is neither known nor defined"),
        (ics(f"{LUNCH}\nRRULE:FREQ=SECONDLY"), "too often"),
        (ics(f"{LUNCH}\nRRULE:FREQ=DAILY;INTERVAL=0"), "too often"),
        (ics(f"{LUNCH}\nRRULE:FREQ=SOMETIMES"), "RRULE"),
        (ics(f"{LUNCH}\nRRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30"), "never comes"),
    ],
    ids=lambda value: value[-25:] if isinstance(value, str) else "",
)
async def test_a_bad_file_says_what_is_wrong_and_adds_nothing(user, content, reason):
    with pytest.raises(BadInput, match=reason):
        await user.load(content)
    assert await user.events() == []


async def test_an_endless_series_costs_only_what_is_asked_for(user):
    await user.load(ics(WEEKLY))
    forever = datetime(1900, 1, 1, tzinfo=UTC), datetime(9999, 12, 31, tzinfo=UTC)
    assert len((await (await user.calendar()).between(*forever, "", 3)).events) == 3
    assert (await (await user.calendar()).between(*forever, "lunch", 3)).events == []


async def test_an_edit_brings_no_earlier_edition_back(user):
    series = "UID:s\nDTSTART:20270301T000000Z\nRRULE:FREQ=WEEKLY;COUNT="
    lapsed = f"{series}9\nRECURRENCE-ID:20270405T000000Z\nSEQUENCE:1".replace("0301", "0406")
    editions = f"{series}9\nSEQUENCE:1", lapsed, f"{series}2\nSEQUENCE:2"
    await user.load(ics(LUNCH, f"{LUNCH}\nSEQUENCE:1", *editions))
    lunch, first, _ = await user.events()
    await user.does("update_event", id=lunch["id"], start="2027-02-12T12:00")
    await user.does("update_event", id=first["id"], series=True, start="2027-03-01T10:00")
    assert await user.starts() == ["2027-02-12T12:00", "2027-03-01T10:00", "2027-03-08T10:00"]
