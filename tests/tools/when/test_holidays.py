from datetime import date
from zoneinfo import ZoneInfo

import pytest

from tools.when.holidays import country_of, is_business_day, is_public_holiday


@pytest.mark.parametrize(
    ("zone", "country"),
    [
        ("Asia/Seoul", "KR"),
        ("Europe/Oslo", "NO"),
        ("Asia/Calcutta", "IN"),
        ("US/Eastern", "US"),
        ("UTC", None),
        ("Etc/GMT-9", None),
    ],
)
def test_a_zone_gives_its_country(zone, country):
    assert country_of(ZoneInfo(zone)) == country


@pytest.mark.parametrize(
    ("day", "zone", "expected"),
    [
        ("2027-09-15", "Asia/Seoul", True),
        ("2027-08-16", "Asia/Seoul", True),  # a substitute day
        ("2027-09-15", "America/New_York", False),
        ("2027-11-25", "America/New_York", True),
        ("2027-03-17", "America/New_York", False),  # Saint Patrick's Day is worked
        ("2027-08-30", "Europe/London", True),
        ("2027-12-25", "UTC", False),
        ("2200-06-02", "Asia/Seoul", False),
    ],
)
def test_holidays_are_those_of_the_zones_country(day, zone, expected):
    assert is_public_holiday(date.fromisoformat(day), ZoneInfo(zone)) is expected


def test_neither_a_weekend_nor_a_holiday_is_a_business_day():
    days = [day for day in range(13, 20) if is_business_day(date(2027, 9, day), "Asia/Seoul")]
    assert days == [13, 17]
