"""Converts dates of the Korean lunar calendar, which is known up to 2050."""

from datetime import date

LAST_YEAR = 2050


def solar_date(year: int, month: int, day: int, leap: bool = False) -> date | None:
    """None if the lunar year lacks the date. Day -1 is the month's last, the 29th or the 30th."""
    from korean_lunar_calendar import KoreanLunarCalendar

    calendar = KoreanLunarCalendar()
    for number in (30, 29) if day == -1 else (day,):
        # The library gives the plain month where the year has no such leap month.
        if calendar.setLunarDate(year, month, number, leap) and calendar.isIntercalation == leap:
            return date(calendar.solarYear, calendar.solarMonth, calendar.solarDay)
    return None
