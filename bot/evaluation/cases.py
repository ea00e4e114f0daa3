"""A file of cases: a small world, requests made in it, and the calls that answer them."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from email.headerregistry import Address
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    PositiveInt,
    StringConstraints,
    model_validator,
)

from bot.evaluation import patterns
from integrations.accounts.login import Purpose
from integrations.failures import BadInput
from integrations.json_data import Json
from integrations.mail.message import parse_address
from tools.when.zones import read_zone


def _read_with(read: Any) -> PlainValidator:
    def validate(value: object) -> Any:
        try:
            return read(str(value))
        except BadInput as error:
            raise ValueError(str(error).rstrip(".")) from error

    return PlainValidator(validate)


def _moment(text: str) -> datetime | date:
    try:
        moment = (datetime if ":" in text else date).fromisoformat(text.strip().upper())
    except ValueError:
        moment = date.min
    if not 1900 <= moment.year <= 2200:
        raise BadInput(f"“{text}” isn't an ISO time, such as 2027-03-10T09:00")
    return moment


_Listed = BeforeValidator(lambda v: v if isinstance(v, list) else [] if v is None else [v])
_Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_Contact = Annotated[Address, _read_with(parse_address)]
_Moment = Annotated[datetime | date, _read_with(_moment)]
Row = Annotated[dict[_Words, int | float | str], Field(min_length=1)]


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


class SeedEvent(_Strict):
    """An event that is in the calendar when a case starts."""

    title: _Words
    start: _Moment
    minutes: Annotated[int, Field(ge=0, le=525_600)] = 60
    attendees: Annotated[list[_Contact], _Listed] = []
    location: str = ""
    organizer: _Contact | None = None
    """Makes it an invitation to the asker."""
    repeat: Literal["daily", "weekly"] | None = None
    """`$name 2027-03-15` then stands for one of its first occurrences."""
    owner: _Contact | None = None
    """Puts it in the calendar of this colleague, whose delegate the asker is."""


class SeedMail(_Strict):
    """A mail that is in the mailbox when a case starts."""

    sender: _Contact
    subject: Annotated[str, AfterValidator(lambda text: " ".join(text.split()))]
    date: _Moment
    body: str = ""
    to: _Contact | None = None
    """The asker, unless this says otherwise. A mail from the asker is in Sent."""
    answers: str | None = None
    """The name of the mail that it replies to."""
    attachments: dict[_Words, str] = {}


class SeedMessage(_Strict):
    """A message that is in a channel when a case starts."""

    channel: _Words
    sender: _Contact
    at: _Moment
    text: _Words
    answers: str | None = None
    """The name of the message whose thread it is in."""


class SeedReminder(_Strict):
    """A reminder that is set when a case starts."""

    when: _Words
    text: _Words


class Call(_Strict):
    """A tool call that a case expects, or that waits in its world."""

    tool: str
    arguments: Annotated[Json, AfterValidator(patterns.check)]

    @model_validator(mode="before")
    @classmethod
    def _as_written(cls, given: Any) -> Any:
        given = {given: {}} if isinstance(given, str) else given
        if isinstance(given, dict) and len(given) == 1:
            ((tool, arguments),) = given.items()
            if isinstance(arguments or {}, dict):
                return {"tool": tool, "arguments": arguments or {}}
        raise ValueError("a call is one tool with its arguments: calculate: {expression: 2+2}")


class World(_Strict):
    """What each case starts from. `$name` in a call stands for the id of what has that name."""

    now: _Moment = _moment("2027-03-10T09:00")
    zone: Annotated[ZoneInfo, _read_with(read_zone)] = ZoneInfo("UTC")
    me: _Contact = parse_address("Sam <sam@example.com>")
    people: Annotated[list[_Contact], _Listed] = []
    events: dict[str, SeedEvent] = {}
    mail: dict[str, SeedMail] = {}
    reminders: dict[str, SeedReminder] = {}
    notes: dict[str, _Words] = {}
    files: dict[str, str] = {}
    """The team's."""
    own_files: dict[str, str] = {}
    channels: dict[_Words, Annotated[list[_Contact], _Listed]] = {}
    """Who is in each, beside the asker."""
    chat: dict[str, SeedMessage] = {}
    waiting: dict[str, Call] = {}
    """Follow-ups that the asker has approved."""
    tables: dict[_Words, Annotated[list[Row], Field(min_length=1)]] = {}
    """The rows of the team's database."""

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        names = [*self.events, *self.mail, *self.reminders, *self.notes, *self.chat, *self.waiting]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(f"two things in it are called “{twice}”")
        return self

    @model_validator(mode="after")
    def _complete(self) -> Self:
        said = self.chat.values()
        people = [each.owner for each in self.events.values() if each.owner]
        people += [each.sender for each in said]
        people += [each for members in self.channels.values() for each in members]
        known = {each.addr_spec for each in (self.me, *self.people)}
        unknown = {
            "people": {each.addr_spec for each in people} - known,
            "channels": {each.channel for each in said} - self.channels.keys(),
            "chat": {each.answers for each in said if each.answers} - self.chat.keys(),
            "mail": {m.answers for m in self.mail.values() if m.answers} - self.mail.keys(),
        }
        for key, names in unknown.items():
            if names:
                raise ValueError(f"“{min(names)}” is named in it, but isn't under `{key}`")
        return self

    def local(self, moment: datetime | date) -> datetime:
        exact = datetime.fromisoformat(moment.isoformat())
        return exact.astimezone(self.zone) if exact.tzinfo else exact.replace(tzinfo=self.zone)


class Declared(_Strict):
    """A tool that is known only by its schema."""

    name: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")]
    description: str = ""
    parameters: Json = {}

    @model_validator(mode="after")
    def _has_properties(self) -> Self:
        shapes = self.parameters.get("properties", {})
        if not (isinstance(shapes, dict) and all(isinstance(s, dict) for s in shapes.values())):
            raise ValueError("`properties` must give each parameter's JSON schema by name")
        return self


class Case(_Strict):
    """One request, and what counts as answering it."""

    id: _Words
    ask: _Words
    earlier: list[tuple[_Words, _Words]] = []
    """Requests and their answers, before this one."""
    first: Annotated[list[Call], _Listed] = []
    """Reads that find what `calls` need. A model may find it another way."""
    calls: Annotated[list[Call], _Listed]
    linked: Annotated[list[Purpose], _Listed] = []
    """The accounts that the asker has linked. Chases and offers need `mail`."""
    may_read: bool = False
    """Any read in the sandbox is free, as when what to do depends on what is there."""
    says: Annotated[list[_Words], _Listed] = []
    tools: list[Declared] | None = None
    """Offered in place of Nodbot's own."""
    steps: PositiveInt | None = None
    """The turn is ended after this many answers of the model."""
    group: str = ""

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.first and not self.calls:
            raise ValueError("`first` leads to `calls`, which is empty")
        return self

    @property
    def kind(self) -> str:
        if self.first or not self.calls:
            return "multi-step" if self.first else "no-tool"
        return "parallel" if self.calls[1:] else "single"

    @property
    def language(self) -> str:
        return "Korean" if re.search("[가-힣]", self.ask) else "English"

    @property
    def stratum(self) -> str:
        return self.group or self.kind


class Suite(_Strict):
    """The content of a file of cases."""

    world: World = World()
    cases: Annotated[list[Case], Field(min_length=1)]

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        seen = set()
        for case in self.cases:
            if case.id in seen:
                raise ValueError(f"two cases have the id “{case.id}”")
            seen.add(case.id)
        return self


@dataclass(frozen=True)
class CaseFile:
    """A named file of cases, with its world."""

    name: str
    """For error messages."""
    world: World
    cases: Sequence[Case]


def sample(sources: Sequence[CaseFile], size: int | None) -> list[CaseFile]:
    """Choose cases, always the same, so that each group, language and tool keeps its share."""
    ordered = sorted(
        (
            (case.stratum, case.language, [call.tool for call in case.calls if not case.tools]),
            hashlib.sha256(case.id.encode()).digest(),
            (number, case.id),
        )
        for number, source in enumerate(sources)
        for case in source.cases
    )
    size = min(size or len(ordered), len(ordered))
    chosen = {ordered[(2 * at + 1) * len(ordered) // (2 * size)][-1] for at in range(size)}
    narrowed = [
        CaseFile(source.name, source.world, [c for c in source.cases if (number, c.id) in chosen])
        for number, source in enumerate(sources)
    ]
    return [source for source in narrowed if source.cases]
