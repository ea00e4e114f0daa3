"""Loads an .ics file into someone's built-in calendar."""

import asyncio
import re
from collections import defaultdict
from typing import Any
from zoneinfo import ZoneInfo

import recurring_ical_events
from icalendar import Component
from sqlalchemy import select, update

from integrations.calendar.builtin import name_for, row_for
from integrations.calendar.ical.document import Document
from integrations.calendar.ical.syntax import (
    FAULTS,
    PROSE,
    check_times,
    each_of,
    envelope,
    one_of,
    parse,
    text_of,
    zones_named,
)
from integrations.calendar.tables import events
from integrations.calendar.zones import is_standard, zone_called
from integrations.clock import system_clock
from integrations.documents.formats import decode
from integrations.failures import BadInput
from integrations.store.database import Store, derive_id
from integrations.wording import Text

_AT_ONCE = 500
_NOT_A_CALENDAR = Text(
    "It isn't an iCalendar file: it has no BEGIN:VCALENDAR line. Export it again as .ics.",
    "BEGIN:VCALENDAR 줄이 없어 iCalendar 파일이 아닙니다. .ics로 다시 내보내 주세요.",
)
_CUT_SHORT = Text(
    "The calendar is cut short: it has no END:VCALENDAR line. Export it again.",
    "END:VCALENDAR 줄이 없어 파일이 중간에 잘린 것으로 보입니다. 다시 내보내 주세요.",
)
_BROKEN = Text(
    "The calendar can't be read ({reason}). Export it again.",
    "캘린더를 읽을 수 없습니다({reason}). 다시 내보내 주세요.",
)
_BAD_EVENT = Text(
    "The event “{title}” can't be read ({reason}), so nothing was imported. Mend or remove it.",
    "“{title}” 일정을 읽을 수 없어({reason}) 아무것도 가져오지 않았습니다. 고치거나 지워 주세요.",
)


async def import_calendar(store: Store, owner: str, zone: ZoneInfo, content: bytes) -> int:
    """Return how many events or series were added. A later edition of one takes its place.

    `zone` is for times that name none.
    """
    rows, added = await asyncio.to_thread(_rows_in, content, zone), 0
    for position in range(0, len(rows), _AT_ONCE):  # so that other writers get their turns
        batch = {row["id"]: row for row in rows[position : position + _AT_ONCE]}
        these = events.c.owner == owner, events.c.id.in_(batch)
        async with store.write() as tx:
            for old in await tx.rows(select(events.c.id, events.c.source).where(*these)):
                row = batch.pop(old.id)
                differs = row["source"] != old.source
                if differs and await asyncio.to_thread(_is_later, row["source"], old.source):
                    this = update(events).where(events.c.owner == owner, events.c.id == old.id)
                    await tx.execute(this.values(revision=events.c.revision + 1, **row))
            for row in batch.values():
                added += await tx.insert_new(events, owner=owner, revision=1, **row)
    return added


def _rows_in(content: bytes, zone: ZoneInfo) -> list[dict[str, Any]]:
    rows = {}
    for calendar in _calendars_in(content):
        by_uid = defaultdict(list)
        for part in calendar.walk("VEVENT"):
            if not text_of(part, "UID"):
                part.pop("UID", None)
                told = [
                    one_of(part, name).to_ical() for name in ("SUMMARY", "DTSTART") if name in part
                ]
                part.add("UID", derive_id(told, text_of(part, "LOCATION")))
            by_uid[text_of(part, "UID")].append(part)
        definitions = {text_of(each, "TZID"): each for each in calendar.walk("VTIMEZONE")}
        for uid, parts in by_uid.items():
            try:
                rows[uid] = _row(uid, parts, calendar, definitions, zone)
            except FAULTS as error:
                title, reason = text_of(parts[0], "SUMMARY") or uid, str(error)[:200]
                raise BadInput(_BAD_EVENT.format(title=title[:100], reason=reason)) from error
    return list(rows.values())


def _calendars_in(content: bytes) -> list[Component]:
    # Long lines are folded by bytes, often in the middle of a character.
    text = decode(".ics", re.sub(rb"\r?\n[ \t]", b"", content))
    lines = re.split(r"\n+", re.sub(r"\n[ \t]|[\0\ufeff]", "", text))
    text = "\n".join(line if line.startswith(PROSE) else line.rstrip() for line in lines)
    begins = re.search("(?i)BEGIN:VCALENDAR", text)
    if not begins:
        raise BadInput(_NOT_A_CALENDAR)
    ends = list(re.finditer("(?im)^END:VCALENDAR", text))
    if len(ends) < len(re.findall("(?im)^BEGIN:VCALENDAR", text[begins.start() :])):
        raise BadInput(_CUT_SHORT)
    try:
        return parse(text[begins.start() : ends[-1].end()])
    except FAULTS as error:
        raise BadInput(_BROKEN.format(reason=str(error)[:200])) from error


def _row(
    uid: str,
    parts: list[Component],
    calendar: Component,
    definitions: dict[str, Component],
    zone: ZoneInfo,
) -> dict[str, Any]:
    own, stated = envelope(parts), zone_called(text_of(calendar, "X-WR-TIMEZONE"))
    if stated:
        own.add("X-WR-TIMEZONE", stated.key)
    custom = sorted(name for name in zones_named(own) & definitions.keys() if not is_standard(name))
    own.subcomponents[:0] = [definitions[name] for name in custom]
    check_times(own)
    document = Document(name_for(uid), own, zone)
    document.check_reach(system_clock())
    recurring_ical_events.of(own)  # which reads its rules
    return row_for(document)


def _is_later(source: str, other: str) -> bool:
    return _edition(source) > _edition(other)


def _edition(source: str) -> tuple[int, bytes]:
    parts = parse(source)[0].walk("VEVENT")
    stamps = [
        s.to_ical() for p in parts for n in ("LAST-MODIFIED", "DTSTAMP") for s in each_of(p, n)
    ]
    return max(int(part.get("SEQUENCE", 0)) for part in parts), max(stamps, default=b"")
