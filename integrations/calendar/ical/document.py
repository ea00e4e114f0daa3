"""One event, or one series with its exceptions, and the occurrences that it stands for."""

import logging
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import Any

import recurring_ical_events
from icalendar import Component

from integrations.calendar.events import (
    DAY,
    MARGIN,
    Answer,
    AnswerStatus,
    Event,
    Listing,
    Role,
    earliest,
    in_zone,
    instant,
    link_in,
)
from integrations.calendar.ical.expansion_limits import check_reach, check_rules, per_day
from integrations.calendar.ical.syntax import FAULTS, address_of, each_of, one_of, rules_of, text_of
from integrations.calendar.rules import as_stamp, day_of, parts_of, rule_of
from integrations.calendar.zones import zone_called
from integrations.store.database import derive_id

log = logging.getLogger(__name__)

SIGNATURE = "X-NODBOT-OWNER"
"""On an organiser that Nodbot wrote. It stays true when its owner's address changes."""
SHOWN_AS = "X-MICROSOFT-CDO-BUSYSTATUS"
END_OF_TIME = datetime(9000, 1, 1, tzinfo=UTC)

_ANSWERS: dict[str, Answer] = {
    "ACCEPTED": "accepted",
    "TENTATIVE": "tentative",
    "DECLINED": "declined",
}
_LINKS = ("CONFERENCE", "X-GOOGLE-CONFERENCE", "X-MICROSOFT-SKYPETEAMSMEETINGURL")
_OF_A_SERIES = ("RRULE", "RDATE", "EXDATE", "RECURRENCE-ID")
_EVENTS_A_STEP = 500


@dataclass(frozen=True)
class Reader:
    """The person for whom a document is read: their zone, and how its events name them."""

    zone: tzinfo
    addresses: Collection[str] = ()
    """In lower case."""
    signature: str = ""
    only_meetings: bool = False
    """Only the events that they organise or are invited to are read."""

    def sees(self, part: Component) -> bool:
        people = (*each_of(part, "ORGANIZER"), *each_of(part, "ATTENDEE"))
        return not self.only_meetings or any(map(self.is_me, people))

    def is_me(self, person: Any) -> bool:
        signed = person.params.get(SIGNATURE) == self.signature
        return signed or address_of(person).lower() in self.addresses


class Document:
    """An iCalendar object that holds one event, or one series with its exceptions."""

    def __init__(self, name: str, calendar: Component, floating: tzinfo, tag: str = "") -> None:
        """`floating` is for times that name no zone. `tag` is the version that was read."""
        self.name = name
        self.calendar = calendar
        self.tag = tag
        self._stated = zone_called(text_of(calendar, "X-WR-TIMEZONE"))
        self.floating = self._stated or floating
        for part in self.parts:
            if rules := rules_of(part):
                first, last = self.edges(part)
                check_rules(rules, first, instant(last, UTC) - instant(first, UTC))

    def check_reach(self, end: date) -> None:
        """Raise ValueError if expanding it as far as `end` would take too long."""
        for part in self.parts:
            check_reach(rules_of(part), one_of(part, "DTSTART").dt, end)

    @property
    def parts(self) -> list[Component]:
        return self.calendar.walk("VEVENT")

    @property
    def main(self) -> Component | None:
        """The event or series itself. Someone who is invited to single occurrences has none."""
        whole = (part for part in self.parts if "RECURRENCE-ID" not in part)
        return max(whole, key=lambda part: part.get("SEQUENCE", -1), default=None)

    @property
    def repeats(self) -> bool:
        return any(part.get(name) for part in self.parts for name in _OF_A_SERIES)

    @property
    def clock(self) -> tzinfo:
        """The zone that it repeats in."""
        zone = getattr(one_of(self.main or self.parts[0], "DTSTART").dt, "tzinfo", None)
        return self.floating if zone is None or (self._stated and str(zone) == "UTC") else zone

    def aware(self, moment: date) -> date:
        if isinstance(moment, datetime) and moment.tzinfo is None:
            return moment.replace(tzinfo=self.floating)
        return moment

    def between(
        self, start: datetime, end: datetime, query: str, limit: int, reader: Reader
    ) -> list[Event]:
        """The first occurrences in the span. Widening steps keep an endless series cheap."""
        wanted = [part for part in self.parts if self._is_wanted(part, query, reader)]
        if not wanted:
            return []
        if not self.repeats:
            single = self._whole(reader)
            return [single[0]] if single and single[0].overlaps(start, end) else []
        if all("RECURRENCE-ID" in part and not is_onward(part) for part in wanted):
            # Only exceptions are wanted, so nothing comes after the last of them.
            end = min(end, max(instant(self.edges(part)[1], UTC) for part in wanted) + MARGIN)
        found: dict[tuple[str, date], Event] = {}
        expansion = recurring_ical_events.of(self.calendar)
        begins = max(
            start.astimezone(UTC), min(instant(self.edges(part)[0], UTC) for part in self.parts)
        )
        rate = max(per_day(rules_of(part)) for part in self.parts)
        ahead = DAY * min(32, _EVENTS_A_STEP / max(rate, 1))
        reached, end = start, min(end, END_OF_TIME)
        while reached < end and len(found) < limit:
            first, reached, ahead = reached, begins + min(ahead, end - begins), ahead * 2
            for event, part in self._occurrences(expansion, first, reached, reader):
                if event.overlaps(start, reached) and self._is_wanted(part, query, reader):
                    found[event.id, event.start] = event
        return earliest(list(found.values()), start.tzinfo, limit)

    def _is_wanted(self, part: Component, query: str, reader: Reader) -> bool:
        if is_cancelled(part) or not reader.sees(part):
            return False
        return not query or self._details(part, reader).matches(query)

    def find(self, stamp: str, reader: Reader) -> tuple[Event, Component] | None:
        """The occurrence with this stamp or, with none, the event or series itself."""
        if not stamp:
            return self._whole(reader)
        if not self.repeats:
            return None
        try:
            planned = instant(self.aware(datetime.fromisoformat(stamp)), UTC)
        except (ValueError, OverflowError):
            return None
        shifts = {timedelta(0)}
        for part in self.parts:
            if self.stamp_of(part) == stamp or is_onward(part):
                moved, was = (
                    self.aware(one_of(part, name).dt) for name in ("DTSTART", "RECURRENCE-ID")
                )
                shifts.add(instant(moved, UTC) - instant(was, UTC))
        expansion = recurring_ical_events.of(self.calendar)
        for near in (planned + shift for shift in shifts):
            for event, part in self._occurrences(expansion, near, near + DAY, reader):
                if event.id == f"{self.name}/{stamp}":
                    return replace(event, stored=self), part
        return None

    def stamp_of(self, part: Component) -> str:
        """Names an occurrence by where it was planned, however its file spells that."""
        if "RECURRENCE-ID" not in part:
            return ""
        return as_stamp(self._planned(part))

    def _planned(self, part: Component) -> date:
        planned: date = one_of(part, "RECURRENCE-ID").dt
        main = self.main
        if main and not isinstance(one_of(main, "DTSTART").dt, datetime):
            return day_of(planned)
        if isinstance(planned, datetime) and planned.tzinfo is None:
            return planned.replace(tzinfo=self.clock)
        return planned

    def _whole(self, reader: Reader) -> tuple[Event, Component] | None:
        main = self.main
        if main is None or is_cancelled(main) or not reader.sees(main):
            return None
        start, end = (in_zone(each, reader.zone) for each in self.edges(main))
        rules = rules_of(main)
        rule = rule_of(parts_of(rules[0])) if rules else None
        event = replace(self._details(main, reader), start=start, end=end, rrule=rule)
        return replace(event, zone=self.clock, stored=self), main

    def edges(self, part: Component) -> tuple[date, date]:
        first, last = map(self.aware, recurring_ical_events.EventAdapter(part).span)
        return first, last

    def _occurrences(
        self, expansion: Any, start: datetime, end: datetime, reader: Reader
    ) -> Iterator[tuple[Event, Component]]:
        self.check_reach(end)
        for part in expansion.between(start - MARGIN, end + MARGIN):
            if is_cancelled(part) or not reader.sees(part):
                continue
            first, last = (in_zone(each, reader.zone) for each in self.edges(part))
            event = replace(self._details(part, reader), start=first, end=last)
            own_id, planned = f"{self.name}/{self.stamp_of(part)}", self._planned(part)
            event = replace(event, id=own_id, series=self.name, planned=planned, zone=self.clock)
            yield event, part

    def _details(self, part: Component, reader: Reader) -> Event:
        """All but its times."""
        guests, hosts = each_of(part, "ATTENDEE"), each_of(part, "ORGANIZER")
        host = address_of(hosts[0]) if hosts and guests and not reader.is_me(hosts[0]) else ""
        said = [str(each.params.get("PARTSTAT")).upper() for each in guests if reader.is_me(each)]
        answer: AnswerStatus | None = None
        if said and host:
            answer = _ANSWERS.get(said[0], "none")
        location, description = text_of(part, "LOCATION"), text_of(part, "DESCRIPTION")
        links = [link for name in _LINKS for link in map(str, each_of(part, name))]
        stated = next((link for link in links if link.startswith("https://")), "")
        return Event(
            id=self.name,
            title=text_of(part, "SUMMARY"),
            start=date.min,
            end=date.min,
            attendees=[address_of(each) for each in guests],
            location=location,
            description=description,
            link=stated or link_in(text_of(part, "URL"), location, description),
            busy=text_of(part, "TRANSP").upper() != "TRANSPARENT" and "DECLINED" not in said,
            organizer=host,
            answer=answer,
            roles={address_of(e).lower(): role for e in guests if (role := _role_of(e))},
            answers={
                address_of(each): _ANSWERS.get(str(each.params.get("PARTSTAT")).upper(), "none")
                for each in guests
            },
            private=any(
                text_of(p, "CLASS").upper() not in ("", "PUBLIC") for p in (part, self.main or part)
            ),
            kind="out_of_office" if text_of(part, SHOWN_AS).upper() == "OOF" else "",
        )


def _role_of(guest: Any) -> Role | None:
    if str(guest.params.get("CUTYPE")).upper() in ("ROOM", "RESOURCE"):
        return "room"
    return "optional" if str(guest.params.get("ROLE")).upper() == "OPT-PARTICIPANT" else None


def expand(
    documents: Iterable[Callable[[], Document | None]],
    start: datetime,
    end: datetime,
    query: str,
    limit: int,
    reader: Reader,
) -> Listing:
    """Parse and expand each. One that can't be read is counted, and doesn't hide the rest."""
    found: list[Event] = []
    unreadable = 0
    for parsed in documents:
        try:
            if document := parsed():
                found += document.between(start, end, query, limit, reader)
        except FAULTS as error:
            log.warning("An event couldn't be read: %s", type(error).__name__)
            unreadable += 1
    return Listing(earliest(found, start.tzinfo, limit), unreadable)


def signature_of(owner: str) -> str:
    return derive_id(owner)[:12]


def is_onward(part: Component) -> bool:
    """An exception that also holds for all later occurrences."""
    return "RECURRENCE-ID" in part and "RANGE" in one_of(part, "RECURRENCE-ID").params


def is_cancelled(part: Component) -> bool:
    return text_of(part, "STATUS").upper() == "CANCELLED"
