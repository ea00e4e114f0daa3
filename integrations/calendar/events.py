"""What every calendar offers."""

import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Literal, Protocol

from integrations.calendar.notifications import Notification, NotificationResult
from integrations.failures import Failure
from integrations.mail.message import Delivery
from integrations.wording import Text, folded

Answer = Literal["accepted", "tentative", "declined"]
AnswerStatus = Answer | Literal["none"]
Role = Literal["optional", "room"]
Kind = Literal["", "out_of_office", "focus_time", "birthday"]
Span = tuple[datetime, datetime]
Send = Callable[[Notification], Awaitable[Delivery]]

DAY = timedelta(days=1)
MARGIN = timedelta(hours=26)
"""How far apart two zones can be, and so the beginnings of one all-day event."""

_MEETING_LINK = re.compile(
    r"https://(?:[\w-]+\.)*(?:meet\.google\.com|teams\.(?:microsoft|live)\.com|zoom\.us|webex\.com"
    r"|meet\.jit\.si|whereby\.com|whale\.naver\.com)/[!#-'*-;=?-Z^-~]*[\w/=]",
    re.A,
)
_CHANGED = Text(
    "That event has changed since the card was shown, so I left it alone. Ask again to see it.",
    "카드를 보여 드린 뒤 일정이 바뀌어 그대로 두었습니다. 다시 요청해 주세요.",
)


class Changed(Failure):
    """The event is no longer as its card showed it."""

    def __init__(self) -> None:
        super().__init__(_CHANGED)


@dataclass(frozen=True)
class Event:
    """An event, a series, or one occurrence. All-day events hold dates; `end` is exclusive."""

    id: str
    """An occurrence has its own, and keeps it when it moves."""
    title: str
    start: datetime | date
    end: datetime | date
    attendees: list[str] = field(default_factory=list)
    """All who are invited, rooms included."""
    location: str = ""
    description: str = ""
    link: str = ""
    """Where to join it."""
    link_needs_description: bool = False
    """The service drops or replaces the link if the description is rewritten."""
    busy: bool = True
    """False if it is declined, or marked as free time."""
    organizer: str = ""
    """Whose meeting it is, if not the owner's."""
    answer: AnswerStatus | None = None
    """What the owner has said to it, if they are invited."""
    rrule: str | None = None
    """Only a series has one. Its `start` and `end` are those of its first occurrence."""
    zone: tzinfo | None = field(default=None, compare=False)
    """Its own clock, which a series repeats on."""
    series: str | None = None
    """The id of an occurrence's series."""
    planned: datetime | date | None = None
    """Where its series would have put an occurrence."""
    roles: Mapping[str, Role] = field(default_factory=dict)
    """Of the attendees who aren't simply guests, by address in lower case."""
    answers: Mapping[str, AnswerStatus] = field(default_factory=dict, compare=False)
    """What the attendees have said, by address."""
    private: bool = False
    kind: Kind = ""
    open_to_guests: bool = False
    """Its organiser lets guests change it."""
    left_out: Sequence[date] = ()
    """Of a new series: where its rule has an occurrence, and it has none."""
    added: Sequence[date] = ()
    """Of a new series: the occurrences that its rule doesn't give."""
    stored: object = field(default=None, compare=False, repr=False)
    """The back end's own record, from `get`. A write fails if that is no longer current."""

    def span(self, zone: tzinfo | None) -> Span:
        start, end = instant(self.start, zone), instant(self.end, zone)
        # Some feeds end a one-day event on its own date.
        return start, end if isinstance(self.start, datetime) else max(end, start + DAY / 2)

    def overlaps(self, start: datetime, end: datetime) -> bool:
        """A day begins in the zone of `start`. An event of no length counts where it begins."""
        first, last = self.span(start.tzinfo)
        return first < end and (last > start or first >= start)

    def matches(self, query: str) -> bool:
        text = folded(self.title, self.location, self.description, self.organizer, *self.attendees)
        return all(word in text for word in folded(query).split())

    def essentials(self) -> dict[str, object]:
        """What a card shows of it, in a form that no service's spelling or zone alters."""
        start, end = (
            instant(each, UTC).isoformat() if isinstance(each, datetime) else str(each)
            for each in (self.start, self.end)
        )
        texts = {name: getattr(self, name).split() for name in ("title", "location", "description")}
        guests = sorted(address.lower() for address in self.attendees)
        return texts | {"start": start, "end": end, "attendees": guests, "rrule": self.rrule}

    def differences(self, other: "Event") -> set[str]:
        theirs = other.essentials()
        changed = {name for name, value in self.essentials().items() if theirs[name] != value}
        if self.roles != other.roles:
            changed.add("attendees")
        rezoned = self.zone and other.zone and str(self.zone) != str(other.zone)
        if rezoned and isinstance(other.start, datetime):
            changed.add("start")
        return changed

    def times_only(self, title: str) -> "Event":
        return Event(self.id, title, self.start, self.end, busy=self.busy, series=self.series)

    def having(self, role: Role) -> list[str]:
        return [each for each in self.attendees if self.roles.get(each.lower()) == role]


@dataclass(frozen=True)
class Listing:
    """The events found in a span, and what is known to be missing from them."""

    events: list[Event]
    unreadable: int = 0
    """How many events or series in or near the span couldn't be read."""
    cut_off: bool = False
    """Part of the calendar went unread, at a limit other than the caller's own."""
    only_main: bool = False
    """The service wasn't allowed to list the person's other calendars."""


@dataclass(frozen=True)
class Operation:
    """One approved write. The key is the same whenever it is repeated."""

    key: str
    now: datetime
    sender: str
    """The organiser of an invitation, if the calendar knows no address of its owner's."""
    note: str = ""
    """For those who are told of a cancellation or an answer."""


@dataclass(frozen=True)
class Reply:
    """iCalendar text that came in a mail."""

    sender: str
    received: datetime
    text: str


class Calendar(Protocol):
    """One person's events, wherever they are kept."""

    linked: bool
    """It is at a service, and not the built-in one."""
    makes_links: bool

    def check_series(self, event: Event) -> None:
        """Raise `BadInput` if it can't hold a series that repeats like this."""

    async def check(self) -> None:
        """Sign in, and raise a `Failure` that says why if that can't be done."""

    async def between(self, start: datetime, end: datetime, query: str, limit: int) -> Listing:
        """The first `limit` occurrences that overlap the span, in the calendar's zone."""

    async def get(self, event_id: str) -> Event | None: ...

    async def create(self, event: Event, op: Operation, *, with_link: bool = False) -> Event:
        """Add an event. Its id comes from the operation's key, so a repeat gives the same event.

        If it has another event's id, it goes into the calendar that holds that one.
        """

    async def update(self, old: Event, new: Event, op: Operation) -> None:
        """Change an event. Here and below it comes from `get`. Raise `Changed` if it is stale."""

    async def cancel(self, event: Event, op: Operation) -> str | None:
        """Cancel an event, and return what `restore` takes, if it can be restored.

        Someone else's meeting only leaves this calendar.
        """

    async def restore(self, cancelled: str, op: Operation) -> None:
        """Bring a cancelled event back, and invite its guests again. Twice acts once."""

    async def reads_replies(self) -> bool:
        """Whether Nodbot mails its invitations, so that the answers come as mail."""

    async def take_reply(self, event_id: str, reply: Reply) -> bool:
        """Record a guest's answer to the event, if that is what it is. Say whether it was news."""

    async def answer(self, event: Event, answer: Answer, op: Operation) -> None: ...

    async def post(self, op: Operation, send: Send) -> list[NotificationResult] | None:
        """Mail the news of a write, at most once. None if the service tells people itself."""

    async def in_use(self) -> bool:
        """Whether its owner uses it, so that an empty span means that they are free."""

    async def busy_of(
        self, addresses: Sequence[str], start: datetime, end: datetime
    ) -> dict[str, list[Span]]:
        """When other people are busy. Those whom the service can't see are left out."""


class TeamCalendar(Calendar, Protocol):
    """The calendar that the whole team shares, as one member sees it."""

    async def meetings_between(
        self, start: datetime, end: datetime, query: str, limit: int
    ) -> Listing:
        """As `between`, but only what this member organises or is invited to."""


def instant(moment: datetime | date, zone: tzinfo | None) -> datetime:
    """The moment in UTC, where comparisons hold across clock changes. A day begins in `zone`."""
    aware = moment if isinstance(moment, datetime) else datetime.combine(moment, time(), zone)
    return aware.astimezone(UTC)


def in_zone(moment: datetime | date, zone: tzinfo | None) -> datetime | date:
    return moment.astimezone(zone) if isinstance(moment, datetime) else moment


def from_iso(text: str) -> datetime | date:
    return datetime.fromisoformat(text) if "T" in text else date.fromisoformat(text)


def earliest(events: Sequence[Event], zone: tzinfo | None, limit: int) -> list[Event]:
    return sorted(events, key=lambda event: (*event.span(zone), event.title, event.id))[:limit]


def link_in(*texts: str) -> str:
    found = _MEETING_LINK.search(" ".join(texts))
    return found[0] if found else ""


def merged(listings: Sequence[Listing], zone: tzinfo | None, limit: int) -> Listing:
    return Listing(earliest([event for each in listings for event in each.events], zone, limit))
