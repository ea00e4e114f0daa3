"""What people do, in no platform's terms."""

from datetime import datetime
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from pydantic import BaseModel, Field, TypeAdapter

from bot.chat.places import Place


class _Event(BaseModel, frozen=True):
    key: str
    """The same on every delivery of this event."""
    sender: str
    place: Place
    foreign: bool = False
    """It happened on a server that is not the team's."""


class Attachment(BaseModel, frozen=True):
    """A file that came with a message, yet to be downloaded."""

    name: str
    size: int
    url: str
    id: str = ""
    """The platform's name and its own id for the file, such as `slack:F024BE7LH`."""
    voice: bool = False
    """Its sender recorded it in the chat."""


class Message(_Event, frozen=True):
    """Something that a person wrote."""

    kind: Literal["message"] = "message"
    text: str
    """Without the mention of Nodbot. Other people appear as `<@slack:U024BE7LH>`, and channels
    as `<#slack:C024BE7LR|general>`."""
    forwarded: str = ""
    """Text that came with it and that the sender didn't write."""
    reference: str = ""
    """The platform's own id for it."""
    replies_to: str = ""
    """In direct messages, the reference of the message that it answers."""
    bot: str = ""
    """The name of the app that posted it. Its sender is then "", and it gets no answer."""
    withheld: bool = False
    """The platform doesn't let Nodbot see its words."""
    mentioned: bool = False
    files: list[Attachment] = []
    follows: bool = False
    """Other messages come before it in its thread, or it replies to one."""
    sent_at: datetime | None = None
    """Set if it was sent while Nodbot was away."""
    task: int | None = None
    """The scheduled task that sent it for its owner, or 0 if a watch did."""
    tools: list[str] | None = None
    """The only tools and categories that may be used for it."""

    @property
    def addressed(self) -> bool:
        return not self.bot and (self.mentioned or self.place.reader is not None)


class MessageChanged(_Event, frozen=True):
    """A message was edited or deleted. Its sender may be "", and its place only the platform."""

    kind: Literal["message_changed"] = "message_changed"
    message_key: str
    text: str | None
    """What it says now, in the form of `Message.text`. None if it was deleted."""
    forwarded: str = ""
    files: list[Attachment] = []
    """Those that it still has."""
    queued: bool = False
    """This is the copy that waits until no turn is running in the message's conversation."""


class FileDeleted(_Event, frozen=True):
    """An attached file was deleted. The sender may be "", and the place only the platform."""

    kind: Literal["file_deleted"] = "file_deleted"
    attachment_id: str


class Command(_Event, frozen=True):
    """A use of `/nod`."""

    kind: Literal["command"] = "command"
    text: str
    """What follows `/nod`."""
    options: dict[str, str] = {}
    """From a platform that has a field for each. The text is then the command's name alone."""


class Click(_Event, frozen=True):
    """A press of a button, or the submission of the form that it opened."""

    kind: Literal["click"] = "click"
    verb: str
    target: str
    values: dict[str, str] | None = None
    """What was typed, if the button opened a form."""
    source: Place | None = None
    """Where the button was, if only a click can redraw that: an ephemeral message or Home."""
    quoted: str = Field(default="", exclude=True)
    """The text of the message in whose menu it was. Only the form gets to see it."""


class HomeOpened(_Event, frozen=True):
    """Someone opened their home page."""

    kind: Literal["visit"] = "visit"


class ZoneChanged(_Event, frozen=True):
    """Someone's profile has changed, and perhaps its zone."""

    kind: Literal["move"] = "move"
    zone: ZoneInfo


class MemberLeft(_Event, frozen=True):
    """Someone has left the workspace or a server, or was deactivated."""

    kind: Literal["left"] = "left"


class Nudge(_Event, frozen=True):
    """Nodbot's note to itself to look at someone's calendar."""

    kind: Literal["nudge"] = "nudge"
    topic: str


class Resume(_Event, frozen=True):
    """Nodbot's note to itself that a turn's cards may all be settled."""

    kind: Literal["resume"] = "resume"
    turn_id: str


class Wake(_Event, frozen=True):
    """Nodbot's note to itself to look at one follow-up."""

    kind: Literal["wake"] = "wake"
    action_id: str


class MailPoll(_Event, frozen=True):
    """Nodbot's note to itself to ask someone's mailbox what has come."""

    kind: Literal["poll"] = "poll"


Event = (
    Message
    | MessageChanged
    | FileDeleted
    | Command
    | Click
    | HomeOpened
    | ZoneChanged
    | MemberLeft
    | Nudge
    | Resume
    | Wake
    | MailPoll
)
EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="kind")])


def words_of(event: Event) -> str:
    """What the person typed, which shows their language."""
    match event:
        case Message():
            return event.text
        case Command():
            return " ".join([event.text, *event.options.values()])
        case Click():
            return " ".join((event.values or {}).values())
    return ""
