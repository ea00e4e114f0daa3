from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from integrations.failures import BadInput
from tools.when.phrases import Ambiguous, read_moment, read_schedule
from tools.when.resolving import at_nine

NOW = datetime(2027, 3, 13, 12, 0, tzinfo=ZoneInfo("America/New_York"))  # clocks change tomorrow


@pytest.mark.parametrize(
    ("phrase", "moment"),
    [
        ("now", "2027-03-13T12:00:00-05:00"),
        ("In 1 Hour and 30 min", "2027-03-13T13:30:00-05:00"),
        ("20 minutes", "2027-03-13T12:20:00-05:00"),
        ("30분 뒤에", "2027-03-13T12:30:00-05:00"),
        ("in 1 day", "2027-03-14T12:00:00-04:00"),
        ("in 24 hours", "2027-03-14T13:00:00-04:00"),
        ("2 hours ago", "2027-03-13T10:00:00-05:00"),
        ("today at 9am", "2027-03-13T09:00:00-05:00"),
        ("어제 오후 3시", "2027-03-12T15:00:00-05:00"),
        ("3pm London", "2027-03-14T11:00:00-04:00"),
        ("2027-03-15 09:00", "2027-03-15T09:00:00-04:00"),
        ("2027-03-15T10:30", "2027-03-15T10:30:00-04:00"),
        ("2027-03-15T09:00:30", "2027-03-15T09:00:30-04:00"),
        ("2027-03-15T09:00Z", "2027-03-15T05:00:00-04:00"),
        ("2027-03-15 09:00z", "2027-03-15T05:00:00-04:00"),
        ("2027-03-15T09:00:00.123456Z", "2027-03-15T05:00:00-04:00"),
        ("20270315T090000Z", "2027-03-15T05:00:00-04:00"),
        ("2027-03-15T09:00+05:45", "2027-03-14T23:15:00-04:00"),
        ("2027-03-15 09:00-07:00", "2027-03-15T12:00:00-04:00"),
        ("2027-03-15 09:00:00 -0700", "2027-03-15T12:00:00-04:00"),
        ("2027-03-15 09:00 Asia/Seoul", "2027-03-14T20:00:00-04:00"),
        ("2027-11-07T01:30-05:00", "2027-11-07T01:30:00-05:00"),
        ("2020-01-05T08:00", "2020-01-05T08:00:00-05:00"),
        ("2027-03-15", "2027-03-15"),
        ("2027년 3월 5일", "2027-03-05"),
        ("Today", "2027-03-13"),
        ("yesterday", "2027-03-12"),
        ("this friday", "2027-03-19"),
        ("this saturday", "2027-03-13"),
        ("this coming saturday", "2027-03-20"),
        ("last friday", "2027-03-12"),
        ("by friday", "2027-03-19"),
        ("friday march 12", "2027-03-12"),
        ("이번 주 금요일", "2027-03-12"),
    ],
)
def test_one_time_is_read_past_or_to_come(phrase, moment):
    assert read_moment(phrase, NOW).isoformat() == moment


@pytest.mark.parametrize(
    ("phrase", "question"),
    [
        ("2027-03-14T02:30", "doesn't exist"),
        ("2027-02-30", "isn't a date"),
        ("2027-03-15T09:00+25:00", "isn't a date"),
        ("in 999999999 weeks", "isn't a date"),
        ("2027-03-15T09:00+05:99", "can't read"),
        ("2027-03-15 10:00-11:00", "can't read"),
        ("tomorrow 3pm dentist", "can't read"),
        ("", "can't read"),
        ("every day", "repeats"),
    ],
)
def test_what_is_unsure_is_a_question(phrase, question):
    with pytest.raises(BadInput, match=question):
        read_moment(phrase, NOW)


@pytest.mark.parametrize(
    ("phrase", "starts"),
    [
        ("2027-11-07T01:30", ["2027-11-07 05:30", "2027-11-07 06:30"]),
        ("march 12", ["2027-03-12 14:00", "2028-03-12 13:00"]),
    ],
)
def test_a_doubled_hour_and_a_date_just_passed_are_choices(phrase, starts):
    with pytest.raises(Ambiguous) as question:
        read_moment(phrase, NOW)
    assert [f"{each.schedule.start:%Y-%m-%d %H:%M}" for each in question.value.readings] == starts


def test_a_date_alone_is_at_nine():
    assert at_nine(read_moment("tomorrow", NOW), NOW).isoformat() == "2027-03-14T09:00:00-04:00"


def test_a_schedule_is_all_time():
    assert read_schedule("weekdays at 8:30am", NOW).repeats
    with pytest.raises(BadInput):
        read_schedule("weekdays at 8:30am stretch", NOW)
