"""Reads dates as people write them in cells."""

import re
from datetime import datetime
from typing import Literal

Order = Literal["dmy", "mdy", "ymd"]
ORDERS: tuple[Order, ...] = ("dmy", "mdy", "ymd")

_MONTHS = [
    *("january", "february", "march", "april", "may", "june", "july", "august"),
    *("september", "october", "november", "december"),
]
_TIME = (
    r"(?:[T,\s]+(?P<korean>오전|오후)?\s?(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))?"
    r"\s?(?P<half>[AaPp][Mm])?)?"
)
_YEAR = r"(?P<year>\d{4}|\d\d)"
_FORMS = [
    re.compile(form + _TIME)
    for form in (
        r"(?P<year>\d{4})[-/.년]\s?(?P<month>\d\d?)[-/.월]\s?(?P<day>\d\d?)[.일]?",
        r"(?P<day>\d\d?)\.\s?(?P<month>\d\d?)\.\s?(?P<year>\d{4})",
        rf"(?P<day>\d\d?)[-\s](?P<month>[A-Za-z]{{3,9}})\.?[-,\s]+{_YEAR}",
        rf"(?P<month>[A-Za-z]{{3,9}})\.?\s(?P<day>\d\d?),?\s{_YEAR}",
        rf"(?P<first>\d\d?)/(?P<other>\d\d?)/{_YEAR}",
        r"(?P<first>\d\d?)-(?P<other>\d\d?)-(?P<year>\d{4})",
        r"(?P<first>\d\d)(?P<mark>[-.])(?P<other>\d\d)(?P=mark)(?P<year>\d\d)\.?",
    )
]


def read_date(text: str, order: Order) -> str | None:
    """Give `2026-03-04` or `2026-03-04 15:00:00`. `order` settles only forms like 3/4/26."""
    found = next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)
    if not found:
        return None
    part = found.groupdict()
    if "first" in part:
        pair = part["first"], part["other"]
        if order == "ymd":
            if len(pair[0]) != 2 or len(part["year"]) != 2:
                return None
            part["year"], part["month"], part["day"] = *pair, part["year"]
        else:
            part["day"], part["month"] = pair if order == "dmy" else pair[::-1]
    named = (n for n, month in enumerate(_MONTHS, 1) if month.startswith(part["month"].lower()))
    month = int(part["month"]) if part["month"].isdigit() else next(named, 0)
    year, hour = int(part["year"]), int(part["hour"] or 0)
    if len(part["year"]) == 2:
        year += 2000 if year < 50 else 1900
    if half := part["half"] or part["korean"]:
        hour = hour % 12 + (12 if half.lower() in ("pm", "오후") else 0)
    clock = hour, int(part["minute"] or 0), int(part["second"] or 0)
    try:
        moment = datetime(year, month, int(part["day"]), *clock)  # noqa: DTZ001 (cells have no zone)
    except ValueError:
        return None
    return moment.isoformat(" ") if any(clock) else moment.date().isoformat()


def is_date(text: str) -> bool:
    return any(read_date(text, order) for order in ORDERS)


def read_month(text: str) -> str | None:
    """Give `2026-10` for `2026.10`, which as a number would be the same as 2026.1."""
    found = re.fullmatch(r"((?:19|20)\d\d)\.\s?(0?[1-9]|1[0-2])\.?", text)
    return f"{found[1]}-{found[2]:0>2}" if found else None
