"""What a tool is given: who asks, when, and their own services."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime, time
from typing import TYPE_CHECKING, Protocol, Self
from zoneinfo import ZoneInfo

from pydantic import BaseModel
from pydantic_core import CoreSchema, core_schema

from integrations.failures import BadInput
from integrations.json_data import Json
from integrations.wording import Language, Text
from tools.when.schedule import Schedule

if TYPE_CHECKING:  # `nodbot when` imports this, and must start quickly
    from integrations.calendar.copying import FormerCalendar
    from integrations.calendar.events import Calendar, TeamCalendar
    from integrations.documents.library import Library
    from integrations.lookup.services import Lookups
    from integrations.mail.auto_replies import AutoReply
    from integrations.mail.mailbox import Mailbox
    from integrations.sql.databases import Databases
    from tools.waits import FollowUps, Wait
    from tools.workspace import Workspace


class PersonId(str):
    """A platform's name and its own id for someone, such as `slack:U024BE7LH`."""

    @property
    def platform(self) -> str:
        return self.partition(":")[0]

    @property
    def local(self) -> str:
        """The id as the platform knows it."""
        return self.partition(":")[2]

    @classmethod
    def all_in(cls, text: str, platform: str) -> list[Self]:
        """The ids of one platform's people that a text holds."""
        return [cls(each) for each in re.findall(rf"\b{re.escape(platform)}:\w+", text)]

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> CoreSchema:
        return core_schema.no_info_after_validator_function(cls, core_schema.str_schema())


class ZoneNeeded(Exception):
    """A time depends on the asker's zone. They are asked for it, and the request is run again."""


class Choose(BadInput):
    """The arguments could mean several things. The asker gets a button for each."""

    def __init__(self, question: Text, choices: Mapping[str, Json]) -> None:
        """`choices` holds, by label, the arguments that would settle it."""
        super().__init__(question)
        self.choices = choices


class QuotesOutsider(BadInput):
    """An error that quotes outside text, so it is treated as an untrusted result."""


class Hours(BaseModel, frozen=True):
    """When someone works, on their own clock. An end before the start is on the next day."""

    start: time = time(9)
    end: time = time(18)
    weekdays: tuple[int, ...] = (0, 1, 2, 3, 4)
    """Monday is 0."""


class Person(BaseModel, frozen=True):
    """Someone whom Nodbot works for or with."""

    id: PersonId
    name: str
    zone: ZoneInfo
    language: Language
    email: str | None = None
    """The address that colleagues see: the platform's, or else a linked one that they share."""
    email_verified: bool = False
    """Their platform or Google vouches for `email`. Else they only typed it."""
    linked_addresses: tuple[str, ...] = ()
    """Of their linked accounts, the mailbox's first. They may be private, so never show them."""
    mailbox: str | None = None
    """The linked mailbox's address, or "" for the built-in one. None if it wasn't recorded."""
    linked: Mapping[str, str] = {}
    """The kind of account that they have linked for their `mail`, and for their `calendar`."""
    real_name: str = ""
    """The name to sign mail with. `name` may be a nickname."""
    zone_known: bool = True
    """If not, `zone` is only the team's default."""
    hours: Hours = Hours()

    @property
    def platform(self) -> str:
        return self.id.platform

    @property
    def own_addresses(self) -> list[str]:
        """All by which their own calendar and mailbox know them, in lower case."""
        known = (*self.linked_addresses, (self.email or "").lower())
        return list(dict.fromkeys(filter(None, known)))


@dataclass(frozen=True)
class Channel:
    """A channel in which the asker and Nodbot can both post."""

    id: str
    """Such as `slack:#C024BE7LR`."""
    name: str


@dataclass(frozen=True)
class Reminder:
    """A reminder or a scheduled task."""

    id: int
    text: str
    schedule: Schedule
    due: datetime
    state: str
    """`waiting`, `paused`, `cancelled`, or `fired` for the last time."""
    task: bool
    to: str | None
    """The name of the other person or the channel that it is for."""
    set_by: str | None
    """The name of the other person who set it."""
    done_at: datetime | None = None
    """When its reader last said that it was done."""


class Reminders(Protocol):
    """The reminders that the asker has set or is to get."""

    async def add(
        self,
        key: str,
        text: str,
        schedule: Schedule,
        *,
        to: Person | Channel | None = None,
        task: bool = False,
    ) -> Reminder:
        """Adding the same key again changes nothing."""

    async def open(self) -> list[Reminder]:
        """Those waiting or paused, soonest first."""

    async def delivered(self) -> list[Reminder]:
        """Those that the asker set for others, and that came for the last time in the last week."""

    async def get(self, reminder_id: int) -> Reminder | None: ...

    async def change(
        self,
        reminder_id: int,
        *,
        text: str | None = None,
        schedule: Schedule | None = None,
        state: str | None = None,
    ) -> Reminder | None:
        """Return it as it then is, or None if it has fired for the last time."""


@dataclass(frozen=True)
class Note:
    """Something that Nodbot was asked to remember."""

    id: int
    text: str
    for_channel: bool
    own: bool
    """The asker wrote it."""


class Notes(Protocol):
    """The notes of the asker and of their channel."""

    async def visible(self) -> list[Note]: ...

    def check_scope(self, *, for_channel: bool) -> str:
        """Raise if there is no channel to keep a note for."""

    async def add(self, key: str, text: str, *, for_channel: bool) -> Note: ...

    async def keep(self, note_id: int, *, kept: bool) -> None: ...


class Accounts(Protocol):
    """Opens people's calendars and mailboxes.

    Act only through the asker's own, or a calendar that was delegated to them. Of anyone else's
    calendar, read only free and busy.
    """

    async def calendar(self, person: Person, zone: ZoneInfo | None = None) -> Calendar: ...

    def team_calendar(self, person: Person) -> TeamCalendar | None: ...

    def former_calendar(self, person: Person) -> FormerCalendar:
        """Their built-in calendar, for when they have linked another."""

    def invited_calendar(self, person: Person) -> Calendar | None:
        """Teammates' built-in meetings to which their `email` is invited."""

    async def mailbox(self, person: Person) -> Mailbox: ...

    async def auto_reply(self, person: Person) -> AutoReply | None: ...

    async def is_delegate(self, delegate: Person, owner: Person) -> bool: ...

    async def signature(self, person: Person) -> str:
        """What goes under their mail, or "" for nothing."""


class Directory(Protocol):
    """The members of the asker's team."""

    async def named(self, words: str) -> list[Person]:
        """Those whose names hold every word."""

    async def with_address(self, address: str) -> Person | None: ...

    async def member(self, person_id: str) -> Person | None: ...

    async def channel(self, channel_id: str | None) -> Channel | None:
        """One where the asker and Nodbot can both post. With no id, the one they are asking in."""


class Chat(Protocol):
    """Where the request was made. Showing the same thing again changes nothing."""

    @property
    def private(self) -> bool:
        """Only the asker can see it."""

    async def show_file(self, name: str, content: bytes) -> None: ...

    async def show_choices(self, question: str, tool: str, calls: Mapping[str, Json]) -> None:
        """Up to five buttons, with the arguments by label. A chosen call meets the gate."""


class AskModel(Protocol):
    """Puts one question to the model."""

    async def __call__(self, instructions: str, text: str) -> str:
        """One answer from the model, with no tools and no history."""


@dataclass(frozen=True)
class Context:
    """A tool's first argument: who asks, when, and the services that it may use."""

    asker: Person
    now: datetime
    """In the asker's zone."""
    key: str
    """The same whenever this call is repeated. Give it to services that take an idempotency key."""
    accounts: Accounts
    directory: Directory
    chat: Chat
    workspace: Workspace
    reminders: Reminders
    follow_ups: FollowUps
    notes: Notes
    lookups: Lookups
    documents: Library
    databases: Databases
    ask_model: AskModel
    max_recipients: int
    mentioned: Mapping[str, Person]
    """The people whom the arguments name by id."""
    in_task: bool = False
    """A scheduled task is calling, with nobody watching."""
    said: str | None = None
    """What people have typed in the conversation, where a model wrote the arguments."""
    changing: Collection[object] = ()
    """The ids of the things that the calls on its card would change."""
    began: datetime | None = None
    """When this run of the call began, which is before `now` if a crash cut it short."""
    wait: Wait | None = None
    """Where the call stands, if it is a follow-up that has begun to wait."""
    owner: Person | None = None
    """Whose calendar the call is about, if the asker is their delegate."""

    @property
    def calendar_owner(self) -> Person:
        """The person whose calendar the call is about, with the asker's time zone."""
        return self.owner.model_copy(update={"zone": self.asker.zone}) if self.owner else self.asker

    def mentioned_in(self, text: str) -> list[Person]:
        """The people whom one argument names by id."""
        ids = PersonId.all_in(text, self.asker.platform)
        return [self.mentioned[each] for each in ids if each in self.mentioned]

    def say(self, text: Text) -> str:
        return text[self.asker.language]
