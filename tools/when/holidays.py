"""Public holidays and business days, in the country that a time zone lies in."""

from collections.abc import Mapping
from datetime import date, tzinfo
from functools import cache, lru_cache
from importlib.resources import files

# Where a zone's people mostly live in one region, which has holidays beyond the country's.
_REGIONS = {
    "Europe/London": "ENG",
    "America/Toronto": "ON",
    "America/Vancouver": "BC",
    "America/Edmonton": "AB",
    "Australia/Sydney": "NSW",
    "Australia/Melbourne": "VIC",
    "Australia/Brisbane": "QLD",
    "Australia/Adelaide": "SA",
    "Australia/Perth": "WA",
}


def is_public_holiday(day: date, zone: tzinfo | str) -> bool:
    """Substitute days count. A zone with no country, such as UTC, has no holidays."""
    return day in public_holidays(day.year, str(zone))


def is_business_day(day: date, zone: tzinfo | str) -> bool:
    """Monday to Friday, unless it is a public holiday."""
    return day.weekday() < 5 and not is_public_holiday(day, zone)


def country_of(zone: tzinfo | str) -> str | None:
    """The ISO 3166 code."""
    return _countries().get(str(zone))


@lru_cache(maxsize=256)
def public_holidays(year: int, zone: str, unofficial: bool = False) -> Mapping[date, list[str]]:
    """Each holiday's English names. `unofficial` adds such days as Mother's Day."""
    country = country_of(zone)
    if not country:
        return {}
    import holidays

    try:
        calendar = holidays.country_holidays(country)
    except NotImplementedError:
        return {}
    wanted = {"public", "unofficial"} if unofficial else {"public"}
    calendar = holidays.country_holidays(
        country,
        subdiv=_REGIONS.get(zone),
        years=year,
        language="en_US",
        categories=wanted.intersection(calendar.supported_categories),
    )
    return {day: calendar.get_list(day) for day in calendar}


@cache
def _countries() -> dict[str, str]:
    def rows(name: str) -> list[list[str]]:
        text = files("tzdata").joinpath("zoneinfo", name).read_text(encoding="utf-8")
        return [line.split() for line in text.splitlines() if not line.startswith("#")]

    countries = {row[2]: row[0] for row in rows("zone.tab")}
    # Slack still sends old names, such as Asia/Calcutta.
    links = {row[2]: row[1] for row in rows("tzdata.zi") if row[0] == "L"}
    return {old: countries[new] for old, new in links.items() if new in countries} | countries
