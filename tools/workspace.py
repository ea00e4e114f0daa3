"""The team's chat, as a tool may use it for the asker."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Protocol

from tools.when.schedule import Schedule

if TYPE_CHECKING:
    from tools.context import Channel, Person


@dataclass(frozen=True)
class ChannelInfo:
    """A channel that both a person and Nodbot can read."""

    id: str
    """As its platform knows it."""
    name: str
    public: bool
    """Every member of its workspace or server can read it."""
    topic: str = ""
    server: str = ""


@dataclass(frozen=True)
class ChatMessage:
    """Something that was said in a channel."""

    author: str
    at: datetime
    text: str
    link: str
    thread: str
    """The thread that it is in, or that starts from it."""
    mentions_asker: bool


@dataclass
class Excerpt:
    """What could be read of a channel, and what could not."""

    messages: list[ChatMessage] = field(default_factory=list)
    """The oldest first."""
    back_to: datetime | None = None
    """Set if the reading stopped here, short of where it should have."""
    unread_threads: int = 0
    hidden: int = 0
    """The messages whose words the platform doesn't show to Nodbot."""
    refused: bool = False
    """The platform stopped answering, as at its rate limit."""


@dataclass(frozen=True)
class Survey:
    """One question for several people."""

    question: str
    people: Sequence[Person]
    choices: Sequence[str]
    times: Sequence[datetime]
    """The choices of a meeting poll."""
    minutes: int
    title: str
    """With `minutes`, the meeting that a poll is for."""
    open_for: timedelta
    repeat: Schedule | None


class Workspace(Protocol):
    """Reads only what the asker can read, and posts only in their name."""

    async def channels(self) -> list[ChannelInfo]: ...

    @property
    def here(self) -> str | None:
        """The id of the channel that the request came from."""

    async def may_show(self, channel: ChannelInfo) -> bool:
        """Whether all who read the answer can read that channel too."""

    async def read(
        self, channel: ChannelInfo, since: datetime, until: datetime, limit: int, thread: str = ""
    ) -> Excerpt:
        """Up to `limit` of the latest messages, with their threads."""

    async def members(self, channel: ChannelInfo) -> list[Person] | None:
        """None if the platform won't list them."""

    async def group(self, name: str) -> list[Person] | None:
        """The members of a user group or role. None if there is no such one."""

    async def has_outsiders(self, channel: Channel) -> bool: ...

    async def post(self, key: str, to: Person | Channel, text: str) -> None:
        """Posting with the same key again changes nothing."""

    async def tell(self, key: str, to: Person, text: str) -> None:
        """A direct message in Nodbot's own words. The same key again changes nothing."""

    async def take_back(self, key: str) -> None: ...

    async def ask(self, key: str, survey: Survey) -> int:
        """Return its number. Asking with the same key again changes nothing."""

    async def stop_asking(self, number: int) -> None: ...
