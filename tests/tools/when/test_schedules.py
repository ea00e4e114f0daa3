from datetime import UTC, datetime
from itertools import islice
from zoneinfo import ZoneInfo

import pytest

from tools.when.phrases import read_schedule
from tools.when.schedule import Schedule

NEW_YORK, SEOUL, LORD_HOWE = "America/New_York", "Asia/Seoul", "Australia/Lord_Howe"


def read(phrase, day, zone):
    now = datetime.fromisoformat(day).replace(tzinfo=ZoneInfo(zone))
    return read_schedule(phrase, now), now


def firings(phrase, day, zone, count):
    schedule, now = read(phrase, day, zone)
    return [each.isoformat(timespec="minutes") for each in islice(schedule.firings(now), count)]


def test_a_clock_time_is_in_the_persons_zone():
    schedule, _ = read("today at 5pm", "2027-02-10T08:00", "America/Los_Angeles")
    assert schedule.start == datetime(2027, 2, 11, 1, tzinfo=UTC)


def test_a_korean_date_with_unit_words():
    assert firings("2027.03.05 21시 40분", "2027-01-06", SEOUL, 2) == ["2027-03-05T21:40+09:00"]


@pytest.mark.parametrize("phrase", ["daily at 1:30am", "30 1 * * *", "매일 새벽 1시 30분"])
def test_a_doubled_hour_fires_once(phrase):
    assert firings(phrase, "2027-11-07", NEW_YORK, 2) == [
        "2027-11-07T01:30-04:00",
        "2027-11-08T01:30-05:00",
    ]


@pytest.mark.parametrize("phrase", ["daily at 2:30am", "30 2 * * *"])
def test_a_missing_hour_fires_after_the_gap(phrase):
    assert firings(phrase, "2027-03-14", NEW_YORK, 2) == [
        "2027-03-14T03:30-04:00",
        "2027-03-15T02:30-04:00",
    ]


def test_a_gap_of_half_an_hour():
    assert firings("daily at 2:15am", "2027-10-03", LORD_HOWE, 2) == [
        "2027-10-03T02:45+11:00",
        "2027-10-04T02:15+11:00",
    ]


def test_hours_are_real_hours_across_a_change():
    assert firings("every 2 hours", "2027-03-13T23:00", NEW_YORK, 2) == [
        "2027-03-14T01:00-05:00",
        "2027-03-14T04:00-04:00",
    ]


@pytest.mark.parametrize(("weekday", "day"), [(0, 10), (7, 10), (1, 11)])
def test_cron_counts_weekdays_from_sunday(weekday, day):
    assert firings(f"0 9 * * {weekday}", "2027-01-06", SEOUL, 1) == [f"2027-01-{day}T09:00+09:00"]


def test_a_short_month_uses_its_last_day_and_says_so():
    phrase = "every month on the 31st"
    days = [each[5:10] for each in firings(phrase, "2027-01-06", SEOUL, 4)]
    assert days == ["01-31", "02-28", "03-31", "04-30"]
    words = read(phrase, "2027-01-06", SEOUL)[0].describe()
    assert "a shorter month uses its last day" in words.en
    assert "없는 달에는 말일" in words.ko


def test_cron_skips_a_short_month_and_says_so():
    days = [each[5:10] for each in firings("0 9 31 * *", "2027-01-06", SEOUL, 2)]
    assert days == ["01-31", "03-31"]
    assert "is skipped" in read("0 9 31 * *", "2027-01-06", SEOUL)[0].describe().en


@pytest.mark.parametrize(
    ("cron", "words"),
    [
        ("0 9 13 * 5", "13일 또는 금요일"),
        ("0 9 * * 0,6,7", "토요일, 일요일 9시"),
        ("0 9 L * *", "말일"),
        ("0 9 * * 5#2", "둘째 금요일"),
        ("0 9 * * 5L", "마지막 금요일"),
    ],
)
def test_cron_is_put_into_korean(cron, words):
    assert read(cron, "2027-01-06", SEOUL)[0].describe().ko.startswith(words)


def test_a_moved_schedule_keeps_its_wall_clock():
    schedule, now = read("every monday at 9am for 2 weeks", "2027-01-06", SEOUL)
    assert [each.isoformat() for each in schedule.moved_to(NEW_YORK).firings(now)] == [
        "2027-01-11T09:00:00-05:00",
        "2027-01-18T09:00:00-05:00",
    ]


def test_a_schedule_survives_json_and_knows_that_its_zone_was_named():
    schedule, _ = read("every other friday at 4pm PT until march 31", "2027-01-06", SEOUL)
    assert schedule.zone_named
    assert Schedule.model_validate_json(schedule.model_dump_json()) == schedule
