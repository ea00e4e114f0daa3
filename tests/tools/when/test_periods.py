from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest

from integrations.failures import BadInput
from tools.when.clock_ranges import find_range, read_clock
from tools.when.phrases import read_moment, read_period, read_schedule
from tools.when.schedule import Schedule

NOW = datetime(2027, 3, 17, 10, 30, tzinfo=ZoneInfo("Asia/Seoul"))  # a Wednesday


def short(edge):
    return f"{edge:%m-%d %H:%M}" if isinstance(edge, datetime) else edge and f"{edge:%m-%d}"


@pytest.mark.parametrize(
    ("phrase", "start", "end"),
    [
        ("이번주", "03-15", "03-22"),
        ("last week", "03-08", "03-15"),
        ("this month", "03-01", "04-01"),
        ("last month", "02-01", "03-01"),
        ("april", "04-01", "05-01"),
        ("이번 분기", "01-01", "04-01"),
        ("Q2", "04-01", "07-01"),
        ("this weekend", "03-20", "03-22"),
        ("next 3 days", "03-17", "03-20"),
        ("내일부터 일주일", "03-18", "03-25"),
        ("rest of the week", "03-17", "03-22"),
        ("March 22 to March 26", "03-22", "03-27"),
        ("4월 5일~9일", "04-05", "04-10"),
        ("4월 5일부터 9일까지", "04-05", "04-10"),
        ("2시~4시", "03-17 14:00", "03-17 16:00"),
        ("tomorrow 11-1pm", "03-18 11:00", "03-18 13:00"),
        ("22:00-02:00", "03-17 22:00", "03-18 02:00"),
        ("내일 오전", "03-18 00:00", "03-18 12:00"),
        ("tomorrow", "03-18", None),
        ("2027-03-20T10:00", "03-20 10:00", None),
    ],
)
def test_a_span_has_its_edges(phrase, start, end):
    period = read_period(phrase, NOW)
    assert (short(period.start), short(period.end)) == (start, end)


@pytest.mark.parametrize("phrase", ["every day 2-4pm", "monday and friday", "this week or so"])
def test_what_is_no_single_span_is_refused(phrase):
    with pytest.raises(BadInput):
        read_period(phrase, NOW)


def test_a_korean_speakers_date_has_its_month_first():
    assert read_moment("4/2", NOW, "ko") == date(2027, 4, 2)
    with pytest.raises(BadInput):
        read_moment("4/2", NOW, "en")


@pytest.mark.parametrize(
    ("zone", "day"), [("Asia/Seoul", "09-17"), ("America/New_York", "09-14"), ("UTC", "09-14")]
)
def test_business_days_are_those_of_the_persons_country(zone, day):
    now = datetime(2027, 9, 13, 10, tzinfo=ZoneInfo(zone))
    assert short(read_moment("next business day", now)) == day


def test_a_stored_rule_still_skips_holidays_and_says_so():
    stored = read_schedule("매월 첫 영업일 오전 9시", NOW).model_dump_json()
    schedule = Schedule.model_validate_json(stored)
    assert short(schedule.after(NOW.replace(month=4, day=2))) == "05-04 09:00"
    assert "공휴일(KR) 제외" in schedule.describe().ko


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *[(typed, "08:30") for typed in ("8:30", "8:30am", "8시 30분", "8시30", "8시 반", "0830")],
        *[(typed, "20:00") for typed in ("20", "8 pm", "20시", "20:", "오후 8시")],
        ("8:5", "08:05"),
        ("12am", "00:00"),
        *[(typed, None) for typed in ("24", "8:75", "soon", "")],
    ],
)
def test_a_settings_clock(typed, meant):
    clock = read_clock(typed)
    assert (clock and f"{clock:%H:%M}") == meant


@pytest.mark.parametrize(
    "typed", ["9-6", "9 - 18", "9am–6 pm", "오전 9시~오후 6시", "9시-6시", "09:00-6"]
)
def test_a_settings_range(typed):
    start, end, rest = find_range(f"mon {typed}")
    assert (start.hour, end.hour, rest.strip()) == (9, 18, "mon")
