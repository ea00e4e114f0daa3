"""Changes to a document, which leave alone all that they are not about."""

from collections.abc import Mapping
from datetime import UTC, date, datetime, time, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from icalendar import Component, vCalAddress, vDDDLists, vDDDTypes, vRecur
from icalendar import Event as Part

from integrations.calendar.events import DAY, Answer, Event, Operation, Role, in_zone
from integrations.calendar.ical.document import SHOWN_AS, SIGNATURE, Document, Reader, is_onward
from integrations.calendar.ical.syntax import (
    address_of,
    dates_of,
    each_of,
    envelope,
    one_of,
    text_of,
)
from integrations.calendar.rules import (
    as_stamp,
    day_of,
    last_day_of,
    parts_of,
    starts_of,
    utc_stamp,
)
from integrations.failures import BadInput
from integrations.wording import Text

_ROLES = {"optional": {"ROLE": "OPT-PARTICIPANT"}, "room": {"CUTYPE": "ROOM"}}
_ANSWERED = "X-NODBOT-ANSWERED"
_TEXTS = {"title": "SUMMARY", "location": "LOCATION", "description": "DESCRIPTION"}
_ONWARD = Text(
    "That occurrence also sets the ones after it, so change it in your calendar app.",
    "이 회차는 이후 회차에도 영향을 주므로 캘린더 앱에서 변경해 주세요.",
)
_SEVERAL_RULES = Text(
    "That series follows several rules at once, so move it in your calendar app.",
    "반복 규칙이 여러 개인 일정이므로 캘린더 앱에서 옮겨 주세요.",
)


def new_calendar(uid: str, event: Event, op: Operation) -> Component:
    part = Part()
    part.add("UID", uid)
    part.add("SEQUENCE", 0)
    part.add("DTSTAMP", op.now.astimezone(UTC))
    for field, name in _TEXTS.items():
        _put(part, name, getattr(event, field))
    _put_times(part, event.start, event.end)
    _put(part, "RRULE", event.rrule and vRecur.from_ical(event.rrule))
    _put(part, "TRANSP", "" if event.busy else "TRANSPARENT")
    _put(part, "CLASS", "PRIVATE" if event.private else "")
    _put(part, SHOWN_AS, "OOF" if event.kind == "out_of_office" else "")
    for name, moments in (("EXDATE", event.left_out), ("RDATE", event.added)):
        _put(part, name, [in_zone(each, getattr(event.start, "tzinfo", None)) for each in moments])
    return envelope([part])


class Editor:
    """Changes one document's events."""

    def __init__(
        self,
        document: Document,
        reader: Reader,
        organizer: str,
        op: Operation,
        *,
        scheduled: bool = False,
    ) -> None:
        """`scheduled` says that the server keeps the guests' copies."""
        self._scheduled = scheduled
        self._document = document
        self._reader = reader
        self._organizer = organizer
        self._op = op

    def update(self, old: Event, new: Event) -> list[Component]:
        """Return the parts that changed. Exceptions follow a series where they didn't differ."""
        changed, part = old.differences(new), self._own_part(old)
        parts = [part] if old.series else self._document.parts
        for each in parts:
            for field, name in _TEXTS.items():
                if field in changed and str(each.get(name, "")) == getattr(old, field):
                    _put(each, name, getattr(new, field))
            if "attendees" in changed:
                gone = {a.lower() for a in old.attendees} - {a.lower() for a in new.attendees}
                kept = [address_of(guest) for guest in each_of(each, "ATTENDEE")]
                added = [address for address in new.attendees if address not in old.attendees]
                self.invite(each, [a for a in kept + added if a.lower() not in gone], new.roles)
        if changed & {"start", "end"}:
            if self._document.repeats and not old.series:
                self._move_series(part, old, new)
            else:
                zone = new.zone if isinstance(new.zone, ZoneInfo) else self._reader.zone
                _put_times(part, in_zone(new.start, zone), in_zone(new.end, zone))
            for each in parts:  # what people said was about the old time
                self._set_answers(each, "NEEDS-ACTION", mine=False)
        elif "rrule" in changed and new.rrule:
            self._change_rule(part, new.rrule)
            parts = self._document.parts
        self._revise(parts)
        return parts

    def _change_rule(self, main: Component, rule: str) -> None:
        """Set a series' rule, and drop what was changed or added after its new end."""
        document, parts = self._document, parts_of(rule)
        _put(main, "RRULE", vRecur.from_ical(rule))
        if "UNTIL" not in parts:
            return
        last = last_day_of(parts, in_zone(document.edges(main)[0], document.clock))

        def stays(value: Any) -> bool:
            return self._day_of(value, document.clock) <= last

        later = [
            p
            for p in document.parts
            if "RECURRENCE-ID" in p and not stays(one_of(p, "RECURRENCE-ID").dt)
        ]
        document.calendar.subcomponents = [
            p for p in document.calendar.subcomponents if not _among(p, later)
        ]
        added = dates_of(main, "RDATE")
        if not all(map(stays, added)):
            _put(main, "RDATE", list(filter(stays, added)))

    def _day_of(self, value: Any, clock: tzinfo) -> date:
        """The day of a date, a time, or the start of a period."""
        return day_of(self._document.aware(value[0] if isinstance(value, tuple) else value), clock)

    def restore(self, before: Document, occurrence: str) -> list[Component]:
        """Put back the occurrence with this stamp, or everything. Return the parts to announce."""
        document, main = self._document, self._document.main
        if occurrence and main:
            kept = [
                d for d in dates_of(main, "EXDATE") if as_stamp(document.aware(d)) != occurrence
            ]
            main.pop("EXDATE", None)
            if kept:
                main["EXDATE"] = self._list_like(main, kept)
            exceptions = [each for each in before.parts if before.stamp_of(each) == occurrence]
            document.calendar.subcomponents += exceptions
        for _ in range(2):  # the cancellation had the next number
            self._revise(document.parts)
        return document.parts

    def take_reply(self, reply: Component, sender: str, received: datetime) -> bool:
        """Record a guest's own answer, unless it is to an older revision, or outdated."""
        document, stamp = self._document, self._document.stamp_of(reply)
        said = [each for each in each_of(reply, "ATTENDEE") if address_of(each).lower() == sender]
        found = document.find(stamp, self._reader)
        if not (said and found and text_of(reply, "UID") == text_of(found[1], "UID")):
            return False
        if found[0].organizer or int(reply.get("SEQUENCE", 0)) < int(found[1].get("SEQUENCE", 0)):
            return False
        answer, at = str(said[0].params.get("PARTSTAT")).upper(), utc_stamp(received)
        if answer not in ("ACCEPTED", "TENTATIVE", "DECLINED"):
            return False
        changed = False
        for part in [self._own_part(found[0])] if stamp else document.parts:
            for guest in each_of(part, "ATTENDEE"):
                if address_of(guest).lower() == sender and guest.params.get(_ANSWERED, "") < at:
                    params = {**guest.params, "PARTSTAT": answer, _ANSWERED: at}
                    new, guests = vCalAddress(str(guest), params=params), each_of(part, "ATTENDEE")
                    part["ATTENDEE"] = [new if each is guest else each for each in guests]
                    changed = True
        return changed

    def cancel(self, event: Event) -> list[Component]:
        """Return the parts that were taken out."""
        document = self._document
        gone = [self._own_part(event)] if event.series else document.parts
        self._revise(gone)
        for part in gone:
            _put(part, "STATUS", "CANCELLED")
        left = [each for each in document.calendar.subcomponents if not _among(each, gone)]
        document.calendar.subcomponents = left
        if (main := document.main) and event.planned:
            main["EXDATE"] = [*each_of(main, "EXDATE"), self._list_like(main, [event.planned])]
            if not event.organizer:  # only an organiser may raise SEQUENCE
                self._revise([main])
        return gone

    def answer(self, event: Event, answer: Answer) -> list[Component]:
        parts = [self._own_part(event)] if event.series else self._document.parts
        for part in parts:
            self._set_answers(part, answer.upper(), mine=True)
            _put(part, "DTSTAMP", self._op.now.astimezone(UTC))
        return parts

    def invite(self, part: Component, addresses: list[str], roles: Mapping[str, Role]) -> None:
        known = {address_of(each).lower(): each for each in each_of(part, "ATTENDEE")}
        guests = {each.lower(): known.get(each.lower()) or self._guest(each) for each in addresses}
        for address, guest in guests.items():
            if guest.params.get("ROLE") == "OPT-PARTICIPANT":
                del guest.params["ROLE"]
            guest.params.update(_ROLES.get(roles.get(address, ""), {}))
        part.pop("ATTENDEE", None)
        if guests:
            part["ATTENDEE"] = list(guests.values())
            signed = {SIGNATURE: self._reader.signature}
            part.setdefault("ORGANIZER", vCalAddress(f"mailto:{self._organizer}", params=signed))

    def _guest(self, address: str) -> vCalAddress:
        mine = address.lower() in self._reader.addresses
        said = {"PARTSTAT": "ACCEPTED" if mine else "NEEDS-ACTION"}
        asked = {"RSVP": "FALSE" if mine else "TRUE"}
        return vCalAddress(f"mailto:{address}", params=said | asked)

    def _set_answers(self, part: Component, answer: str, *, mine: bool) -> None:
        """Set the owner's answer, or the others'. It copies, as an exception shares attendees."""
        # A teammate who answers in the organiser's own row outranks the mail that they sent before.
        at = {_ANSWERED: utc_stamp(self._op.now)} if mine else {}
        guests = [
            vCalAddress(str(each), params={**each.params, "PARTSTAT": answer, **at})
            if self._reader.is_me(each) == mine
            else each
            for each in each_of(part, "ATTENDEE")
        ]
        if guests:
            part["ATTENDEE"] = guests

    def _own_part(self, event: Event) -> Component:
        """The part that holds for this event alone. An occurrence that has none gets one."""
        document, stamp = self._document, event.id.partition("/")[2]
        found = document.find(stamp, self._reader)
        assert found
        if not stamp:
            return found[1]
        earlier = [each for each in document.parts if document.stamp_of(each) == stamp]
        if any(map(is_onward, earlier)):
            raise BadInput(_ONWARD)
        part = found[1]
        _put_times(part, event.start, event.end)
        if (main := document.main) and event.planned:
            part["RECURRENCE-ID"] = self._time_like(main, event.planned)
        others = [each for each in document.calendar.subcomponents if not _among(each, earlier)]
        document.calendar.subcomponents = [*others, part]
        return part

    def _move_series(self, main: Component, old: Event, new: Event) -> None:
        """Move a series. What was left out, added or changed moves with its occurrence."""
        if len({rule.to_ical() for rule in each_of(main, "RRULE")}) > 1:
            raise BadInput(_SEVERAL_RULES)
        document, was = self._document, self._document.clock
        clock = new.zone or was
        first, last = in_zone(new.start, clock), in_zone(new.end, clock)
        days = day_of(first) - day_of(old.start, was)
        length = _wall(last) - _wall(first)

        def moved(value: Any) -> date:
            day = self._day_of(value, was)
            timed = isinstance(first, datetime)
            return datetime.combine(day + days, _wall(first).time(), clock) if timed else day + days

        dates = {name: dates_of(main, name) for name in ("EXDATE", "RDATE")}
        vacated = self._vacated(old, dates["EXDATE"], dates["RDATE"])
        lists = {
            name: [moved(each) for each in some if each not in vacated]
            for name, some in dates.items()
        }
        exceptions = [
            (part, one_of(part, "RECURRENCE-ID"), document.edges(part)[0])
            for part in document.parts
            if "RECURRENCE-ID" in part
        ]
        if self._scheduled and new.rrule and type(first) is type(old.start):
            # Cyrus keeps a guest's copy of each exception at its old time, unless that is left out.
            vacated += [document.aware(planned.dt) for _, planned, _ in exceptions]
            taken = starts_of(new.rrule, first, max(map(day_of, [first, *vacated])) + DAY)
            lists["EXDATE"] += [each for each in vacated if each not in (*taken, *lists["RDATE"])]
        both_timed = isinstance(first, datetime) and isinstance(old.start, datetime)
        if both_timed and str(clock) == str(was):
            main["DTEND"], main["DTSTART"] = (self._time_like(main, t) for t in (last, first))
            main.pop("DURATION", None)
        else:
            _put_times(main, first, last)
        _put(main, "RRULE", new.rrule and vRecur.from_ical(new.rrule))
        for name, moments in lists.items():
            main.pop(name, None)
            if moments:
                main[name] = self._list_like(main, moments)
        for part, planned, start in exceptions:
            place = moved(planned.dt)
            part["RECURRENCE-ID"] = self._time_like(main, place)
            if "RANGE" in planned.params:
                one_of(part, "RECURRENCE-ID").params["RANGE"] = planned.params["RANGE"]
            if start == document.aware(planned.dt):
                for name, moment in (("DTSTART", place), ("DTEND", place + length)):
                    part[name] = self._time_like(main, moment)
                part.pop("DURATION", None)

    def _vacated(self, series: Event, left_out: list[date], added: list[date]) -> list[date]:
        """The left-out times that an earlier move put there. They are no occurrence's, and stay."""
        alike = [
            each
            for each in left_out
            if type(each) is type(series.start) and self._document.aware(each) == each
        ]
        if not (self._scheduled and series.rrule and alike):
            return []
        first = in_zone(series.start, self._document.clock)
        planned = starts_of(series.rrule, first, max(map(day_of, alike)) + DAY)
        return [each for each in alike if each not in (*planned, *added)]

    def _time_like(self, main: Component, moment: date) -> vDDDTypes:
        """Spelt as the series' own start is, which other programs need in order to match it."""
        start = one_of(main, "DTSTART")
        if isinstance(moment, datetime) and isinstance(start.dt, datetime):
            wall = moment.astimezone(start.dt.tzinfo or self._document.floating)
            moment = wall.replace(tzinfo=start.dt.tzinfo)
        spelt = vDDDTypes(moment)
        spelt.params = start.params.copy()
        return spelt

    def _list_like(self, main: Component, moments: list[date]) -> vDDDLists:
        listed = vDDDLists([self._time_like(main, each).dt for each in moments])
        listed.params = one_of(main, "DTSTART").params.copy()
        return listed

    def _revise(self, parts: list[Component]) -> None:
        sequence = 1 + max(int(each.get("SEQUENCE", 0)) for each in [*self._document.parts, *parts])
        for part in parts:
            _put(part, "SEQUENCE", sequence)
            _put(part, "DTSTAMP", self._op.now.astimezone(UTC))


def _put(part: Component, name: str, value: object) -> None:
    part.pop(name, None)
    if name == "DESCRIPTION":
        part.pop("X-ALT-DESC", None)  # the old text, as HTML
    if value:
        part.add(name, value)


def _put_times(part: Component, start: date, end: date) -> None:
    part.pop("DURATION", None)
    for name, moment in (("DTSTART", start), ("DTEND", end)):
        # Only UTC can name the second pass of the hour that a clock change repeats.
        _put(part, name, in_zone(moment, UTC) if getattr(moment, "fold", 0) else moment)


def _wall(moment: date) -> datetime:
    return datetime.combine(moment, moment.time() if isinstance(moment, datetime) else time())


def _among(part: Component, parts: list[Component]) -> bool:
    return any(part is each for each in parts)
