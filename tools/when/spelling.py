"""Spells times so that no reader has to guess."""

from datetime import date, datetime, timedelta

from integrations.wording import Text

# Not strftime's names, which follow the server's locale.
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)


def weekday_name(number: int) -> Text:
    """Monday is 0."""
    return Text(_WEEKDAYS[number], f"{'월화수목금토일'[number]}요일")


def weekday(day: date) -> Text:
    return weekday_name(day.weekday())


def spell(moment: datetime | date) -> Text:
    """Weekday, date, time and zone."""
    name = weekday(moment)
    day = Text(
        f"{name.en} {moment:%Y-%m-%d}", f"{moment.year}년 {moment.month}월 {moment.day}일 {name.ko}"
    )
    if not isinstance(moment, datetime):
        return day
    clock = f"{moment:%H:%M:%S}".removesuffix(":00")
    offset = moment.isoformat(timespec="seconds")[19:]
    zone = "UTC" if str(moment.tzinfo) in ("UTC", "Etc/UTC") else f"{moment.tzinfo}, UTC{offset}"
    return Text(f"{day.en} {clock} ({zone})", f"{day.ko} {clock} ({zone})")


def spell_range(start: datetime, end: datetime) -> Text:
    """A day and two clock times, for where the zone is named beside them."""
    day, clocks = spell(start.date()), f"{start:%H:%M}–{end:%H:%M}"
    return Text(f"{day.en} {clocks}", f"{day.ko} {clocks}")


def spell_span(span: timedelta) -> Text:
    """The span in the largest unit that it fills twice, rounded down."""
    seconds = max(1, int(span.total_seconds()))
    units = (86400, "day", "일"), (3600, "hour", "시간"), (60, "minute", "분")
    size, en, ko = next((unit for unit in units if seconds >= 2 * unit[0]), (1, "second", "초"))
    count = seconds // size
    return Text(f"{count} {en}{'' if count == 1 else 's'}", f"{count}{ko}")
