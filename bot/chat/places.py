"""Where something is said, and who can see it there."""

from pydantic import BaseModel


class Place(BaseModel, frozen=True):
    platform: str
    channel: str | None = None
    """None means the reader's direct messages, wherever the platform keeps them."""
    thread: str | None = None
    reader: str | None = None
    """The one person who sees this place. None if it is shared."""
    fleeting: bool = False
    """An aside that only the reader sees, and that the platform soon forgets."""
    in_dms: bool = False
    """The aside is in the reader's direct messages."""
    token: str | None = None
    """The platform's handle for answering a command or click."""
    overwrites: bool = False
    """What is shown here takes the place of the aside that was clicked."""
    home: bool = False
    """The reader's own page in the app."""
    link: str | None = None
    """The web address of the message or channel that the request came from."""
    via: "Place | None" = None
    """Where the reader came from, in case their direct messages are closed."""

    @staticmethod
    def direct(person_id: str, via: "Place | None" = None) -> "Place":
        return Place(platform=person_id.partition(":")[0], reader=person_id, via=via)

    @property
    def conversation(self) -> str:
        """Places with the same conversation share a memory and take turns."""
        return f"{self.platform}/{self.reader or f'{self.channel}/{self.thread}'}"

    @property
    def asked_in(self) -> str:
        """The conversation that the request came from, wherever its answer goes."""
        origin = self.via or self
        in_a_channel = origin.fleeting and origin.channel and not origin.in_dms
        return (origin.shared if in_a_channel else origin).conversation

    @property
    def source_link(self) -> str | None:
        return self.via.link if self.via else self.link

    @property
    def is_direct(self) -> bool:
        """The request was made in direct messages."""
        return self.reader is not None and not self.fleeting and self.via is None

    @property
    def rooms(self) -> list[str]:
        """Whose files and notes can be seen here, nearest first: the reader's, the channel's."""
        return [room for room in (self.reader, self.channel_room) if room]

    @property
    def channel_room(self) -> str | None:
        in_a_channel = self.channel and (not self.reader or (self.fleeting and not self.in_dms))
        around = self if in_a_channel else self.via
        return f"{around.platform}/{around.channel}" if around else None

    @property
    def persistent(self) -> "Place":
        """Where to put what must still be there tomorrow."""
        if not (self.fleeting and self.reader):
            return self
        return Place.direct(self.reader, via=self if self.channel else None)

    @property
    def shared(self) -> "Place":
        """The channel or thread around an aside."""
        return Place(platform=self.platform, channel=self.channel, thread=self.thread)

    def ephemeral_for(self, person_id: str) -> "Place":
        """Here, but for one person's eyes."""
        if self.reader:
            return self
        return self.model_copy(update={"reader": person_id, "fleeting": True})
