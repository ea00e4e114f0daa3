"""All that takes a person's time: their own calendar, and meetings that are kept elsewhere."""

import asyncio
from collections.abc import Awaitable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TypeVar

from integrations.calendar.events import Event, Listing, earliest
from integrations.failures import Failure
from integrations.wording import Text
from tools.calendar.common import BUILT_IN, INVITED, TEAM
from tools.context import Accounts, Person

T = TypeVar("T")

_TEAM_TIMEOUT_SECONDS = 6

_UNREADABLE = Text(
    "I couldn't read {count} of the events in or near that time, so it may be busier than it "
    "looks. Check in your calendar app.",
    "그 무렵의 일정 {count}건을 읽지 못해, 보이는 것보다 일정이 더 있을 수 있습니다. "
    "캘린더 앱에서 확인해 주세요.",
)
_CUT_OFF = Text(
    "Only part of the calendar could be read, so there may be more. Check in your calendar app.",
    "캘린더의 일부만 읽을 수 있어 일정이 더 있을 수 있습니다. 캘린더 앱에서 확인해 주세요.",
)
TEAM_UNSEEN = Text(
    "I couldn't read the team calendar, so its meetings are missing.",
    "팀 캘린더를 읽지 못해 그곳의 회의는 빠져 있습니다.",
)
_BUILT_IN = Text(
    "This is Nodbot's built-in calendar, not your usual one. Link yours with /nod connect.",
    "평소 쓰시는 캘린더가 아닌 Nodbot 내장 캘린더입니다. /nod connect로 내 캘린더를 연결해 주세요.",
)
_BUILT_IN_BRIEFLY = Text(
    "Built-in calendar (/nod connect links yours).", "내장 캘린더입니다(연결: /nod connect)."
)
_WITHHELD = Text("A teammate's invitation (see your mail)", "동료의 초대 (메일을 확인해 주세요)")


@dataclass(frozen=True)
class Agenda(Listing):
    """One person's events from every source. Each id carries the prefix of its source."""

    linked: bool = True
    """Their own calendar is at a service, and not the built-in one."""
    team_unseen: bool = False

    def warnings(self) -> list[Text]:
        return warnings_about(self) + ([TEAM_UNSEEN] if self.team_unseen else [])


def warnings_about(listing: Listing) -> list[Text]:
    """Sentences about what is missing from it."""
    unreadable = [_UNREADABLE.format(count=listing.unreadable)] if listing.unreadable else []
    return unreadable + ([_CUT_OFF] if listing.cut_off else [])


def built_in_note(person: Person) -> Text:
    return _BUILT_IN_BRIEFLY if person.platform == "terminal" else _BUILT_IN


async def read_agenda(
    accounts: Accounts, person: Person, start: datetime, end: datetime, query: str, limit: int
) -> Agenda:
    """The first `limit` occurrences. Raise a `Failure` if their own calendar can't be read."""
    asked = start, end, query, limit
    calendar, team = await accounts.calendar(person), accounts.team_calendar(person)

    async def team_meetings() -> Listing:
        return await team.meetings_between(*asked) if team else Listing([])

    own, meetings = await asyncio.gather(
        calendar.between(*asked), unless_down(team_meetings(), _TEAM_TIMEOUT_SECONDS)
    )
    sources = {"": own, TEAM: meetings or Listing([])}
    if calendar.linked:
        sources[BUILT_IN] = await accounts.former_calendar(person).between(*asked)
    # A search by words would give away what is withheld.
    if (invited := accounts.invited_calendar(person)) and (person.email_verified or not query):
        sources[INVITED] = await invited.between(*asked)

    events: list[Event] = []
    for prefix, listing in sources.items():
        # A mailed invitation also lands in their own calendar.
        known = set(map(_duplicate_key, events))
        for event in (each for each in listing.events if _duplicate_key(each) not in known):
            if prefix == INVITED and not person.email_verified:
                # Anyone can type any address into a server login, so it proves nothing.
                event = replace(event.times_only(_WITHHELD[person.language]), series=None)
            series = event.series and prefix + event.series
            events.append(replace(event, id=prefix + event.id, series=series))
    return Agenda(
        earliest(events, start.tzinfo, limit),
        unreadable=sum(each.unreadable for each in sources.values()),
        cut_off=any(each.cut_off for each in sources.values()),
        only_main=own.only_main,
        linked=calendar.linked,
        team_unseen=meetings is None,
    )


async def unless_down(reading: Awaitable[T], seconds: float) -> T | None:
    """The result of reading a calendar, or None if that fails or takes too long."""
    try:
        async with asyncio.timeout(seconds):
            return await reading
    except (Failure, TimeoutError):
        return None


def _duplicate_key(event: Event) -> tuple[object, ...]:
    essentials = event.essentials()
    return " ".join(event.title.split()), essentials["start"], essentials["end"]
