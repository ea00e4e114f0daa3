"""Where something is said, and who can see it there."""

from enum import StrEnum

from pydantic import BaseModel, model_validator

from tools.context import Channel, Person, PersonId


class PlaceKind(StrEnum):
    """How a platform shows what is put in a place."""

    CONVERSATION = "conversation"
    """As messages in a channel, a thread or direct messages."""
    EPHEMERAL = "ephemeral"
    """In a channel, to the reader alone, and only for a while."""
    EPHEMERAL_IN_DMS = "ephemeral in dms"
    HOME = "home"
    """As the reader's own page in the app."""


class Place(BaseModel, frozen=True):
    """Where a request was made, or where something is to be shown."""

    platform: str
    kind: PlaceKind = PlaceKind.CONVERSATION
    channel: str | None = None
    """None means the reader's direct messages, wherever the platform keeps them."""
    thread: str | None = None
    reader: str | None = None
    """The one person who sees this place. None if it is shared."""
    token: str | None = None
    """The platform's handle for answering a command or click."""
    overwrites: bool = False
    """What is shown here takes the place of the ephemeral message that was clicked."""
    link: str | None = None
    """The web address of the message or channel that the request came from."""
    via: "Place | None" = None
    """Where the reader came from, in case their direct messages are closed."""

    @model_validator(mode="before")
    @classmethod
    def _from_stored_flags(cls, given: object) -> object:
        """Places that format 0004 stored have flags where the kind now is."""
        match given:
            case {"fleeting": True, "in_dms": True, **rest}:
                return rest | {"kind": PlaceKind.EPHEMERAL_IN_DMS}
            case {"fleeting": True, **rest}:
                return rest | {"kind": PlaceKind.EPHEMERAL}
            case {"home": True, **rest}:
                return rest | {"kind": PlaceKind.HOME}
        return given

    @property
    def ephemeral(self) -> bool:
        return self.kind in (PlaceKind.EPHEMERAL, PlaceKind.EPHEMERAL_IN_DMS)

    @property
    def home(self) -> bool:
        return self.kind is PlaceKind.HOME

    @staticmethod
    def direct(person_id: str, via: "Place | None" = None) -> "Place":
        return Place(platform=PersonId(person_id).platform, reader=person_id, via=via)

    @staticmethod
    def of(receiver: Person | Channel) -> "Place":
        """A person's direct messages, or a channel itself."""
        if isinstance(receiver, Person):
            return Place.direct(receiver.id)
        platform, _, channel = receiver.id.partition(":#")
        return Place(platform=platform, channel=channel)

    @property
    def conversation(self) -> str:
        """Places with the same conversation share a memory and take turns."""
        return f"{self.platform}/{self.reader or f'{self.channel}/{self.thread}'}"

    @property
    def asked_in(self) -> str:
        """The conversation that the request came from, wherever its answer goes."""
        origin = self.via or self
        in_a_channel = origin.kind is PlaceKind.EPHEMERAL and origin.channel
        return (origin.shared if in_a_channel else origin).conversation

    @property
    def source_link(self) -> str | None:
        return self.via.link if self.via else self.link

    @property
    def is_direct(self) -> bool:
        """The request was made in direct messages."""
        return self.reader is not None and not self.ephemeral and self.via is None

    @property
    def rooms(self) -> list[str]:
        """Whose files and notes can be seen here, nearest first: the reader's, the channel's."""
        return [room for room in (self.reader, self.channel_room) if room]

    @property
    def channel_room(self) -> str | None:
        in_a_channel = self.channel and (not self.reader or self.kind is PlaceKind.EPHEMERAL)
        around = self if in_a_channel else self.via
        return f"{around.platform}/{around.channel}" if around else None

    @property
    def persistent(self) -> "Place":
        """Where to put what must still be there tomorrow."""
        if not (self.ephemeral and self.reader):
            return self
        return Place.direct(self.reader, via=self if self.channel else None)

    @property
    def shared(self) -> "Place":
        """The channel or thread around an ephemeral message."""
        return Place(platform=self.platform, channel=self.channel, thread=self.thread)

    def ephemeral_for(self, person_id: str) -> "Place":
        """Here, but for one person's eyes."""
        if self.reader:
            return self
        return self.model_copy(update={"reader": person_id, "kind": PlaceKind.EPHEMERAL})
