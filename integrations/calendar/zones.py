"""Time zones by the names that calendars give them."""

import re
from datetime import datetime, timedelta, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON
from tzlocal.windows_tz import tz_win, win_tz

_LABEL = re.compile(r"\(?(?:GMT|UTC) ?([+-])(\d\d?)(?:[:.]?(\d\d))?\)? *(.*)", re.I)


def zone_called(name: str) -> ZoneInfo | None:
    """By its IANA or its Windows name, or by a label such as "(UTC+09:00) Seoul"."""
    key = name if is_standard(name) else WINDOWS_TO_OLSON.get(name) or win_tz.get(name, "")
    if not key and name:
        key = _keys_by_lower_case().get(name.strip().lower().replace(" ", "_")) or _labelled(name)
    return ZoneInfo(key) if is_standard(key) else None


def _labelled(label: str) -> str:
    """A place decides, since its clocks may change. An offset alone is a fixed one."""
    if not (found := _LABEL.fullmatch(label.strip())):
        return ""
    sign, hours, minutes, places = found.groups("0")
    offset = int(f"{sign}1") * timedelta(hours=int(hours), minutes=int(minutes))
    if not places:
        return "" if int(minutes) else f"Etc/GMT{-offset // timedelta(hours=1):+}"
    windows = places.partition(" (")[0].replace(" Time", " Standard Time")
    cities = tuple(f"/{each.strip().replace(' ', '_')}" for each in places.split(","))
    named = [win_tz.get(windows, ""), *sorted(k for k in _standard_zones() if k.endswith(cities))]
    return next((key for key in filter(is_standard, named) if offset in _offsets(key)), "")


def _offsets(key: str) -> list[timedelta | None]:
    return [datetime(2025, month, 1, tzinfo=ZoneInfo(key)).utcoffset() for month in (1, 7)]


@cache
def _keys_by_lower_case() -> dict[str, str]:
    return {key.lower(): key for key in _standard_zones()}


def windows_name(zone: tzinfo | None) -> str:
    """Microsoft Graph promises to take these, and only a hundred of the IANA names."""
    return tz_win.get(str(zone), str(zone))


def is_standard(name: str) -> bool:
    return name in _standard_zones()


@cache
def _standard_zones() -> set[str]:
    return available_timezones()
