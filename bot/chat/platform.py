"""What the core asks of an adapter, and what it offers one."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Collection, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from bot.chat.events import Attachment, Click, Command, Event, Message
from bot.chat.menu import MenuEntry
from bot.chat.places import Place
from bot.chat.views import Form, FormError, View
from integrations.wording import Text, begins_a_word, folded
from tools.workspace import ChannelInfo


class Unavailable(Exception):
    """The platform can't do this now, but may later."""

    def __init__(self, reason: str, retry_after: float | None = None) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


class Undeliverable(Exception):
    """The platform will never do this there: the place is gone or closed."""


@dataclass(frozen=True)
class Limits:
    """What a platform's messages and forms can hold, and how it reads text."""

    text: int
    """The most characters in one message."""
    card: int
    """The most characters in one card's fields."""
    inputs: int
    """The most inputs in one form."""
    input_text: int
    """The most characters in one input."""
    edit_seconds: float
    """The least time between two edits of one message."""
    signal_seconds: float
    """How long the platform's sign that Nodbot is working lasts."""
    edits_a_minute: int
    """What previews may take of the platform's rate limit, all turns together."""
    dialect: Callable[[str], str] = str
    """Rewrites Markdown as the platform reads it. Lengths count after this."""
    escape: Callable[[str], str] = str
    """Keeps plain text plain. It at most doubles the length."""


@dataclass(frozen=True)
class Profile:
    """What a platform knows about a person."""

    name: str
    member: bool
    """A full member of the team, rather than a guest, an outsider or a bot."""
    zone: str | None = None
    locale: str = ""
    email: str | None = None
    real_name: str = ""
    """Their full name, where the platform keeps one apart from the name that chat shows."""
    left: bool = False
    """The platform says that they are gone. Not being able to ask doesn't count."""


@dataclass(frozen=True)
class Users:
    """Those whom `policy.users` names."""

    people: frozenset[str]
    """Such as `slack:U024BE7LH`."""
    groups: frozenset[str]


@dataclass(frozen=True)
class ThreadMessage:
    """An earlier message in a thread. A bot's has a name and no sender."""

    key: str
    text: str | None
    """None if the platform won't show it to Nodbot."""
    at: datetime
    sender: str | None = None
    bot_name: str = ""
    files: Sequence[Attachment] = ()
    forwarded: str = ""
    """All else that a reader sees in it: forwards, pasted tables, an app's fields."""
    link: str = ""
    thread: str = ""
    """The thread that it is in, or that starts from it."""
    last_reply: datetime | None = None


class Channels:
    """A platform's channels, read when asked. Each method may raise `Unavailable`."""

    async def readable(self, person_id: str) -> list[ChannelInfo]:
        """Those that both they and Nodbot can read at this moment."""
        return []

    async def messages(
        self, channel: str, thread: str | None, since: datetime, until: datetime
    ) -> AsyncIterator[ThreadMessage]:
        """Those of a thread, or else the channel's own, the newest first."""
        for message in list[ThreadMessage]():
            yield message

    async def threads(
        self, channel: str, since: datetime, seen: Sequence[ThreadMessage]
    ) -> list[str]:
        """Those with replies since then, the latest first. `seen` was read from the channel."""
        return []

    async def members(self, channel: str) -> list[str] | None:
        """None if the platform won't list them."""
        return None

    async def groups(self) -> Mapping[str, str]:
        """The names of user groups or roles, by id."""
        return {}


def left_out(before: ThreadMessage) -> ThreadMessage:
    """The note that stands for the middle of a long thread."""
    text = "(The thread is long, and its messages between the first and the next are left out.)"
    return ThreadMessage(f"{before.key}:left-out", text, before.at, bot_name="Nodbot")


class Progress:
    """Signs of life during a turn. They may be dropped: the outbox carries what matters."""

    def text(self, piece: str) -> None:
        """The model has written this much more."""

    def start_again(self) -> None:
        """What was written so far counts no more: another model has taken over."""

    def tool(self, name: str, arguments: object) -> None:
        """A tool is starting."""

    def wait(self, reason: Text) -> None:
        """The model needs unusually long."""


class EventReceiver(Protocol):
    """Takes an adapter's events. Each call returns well within three seconds."""

    @property
    def menu(self) -> Sequence[MenuEntry]: ...

    @property
    def shortcuts(self) -> Mapping[str, Text]:
        """What every message's menu offers, by verb."""

    async def accept(self, event: Event) -> None:
        """Store an event. Acknowledge it to the platform only after this returns."""

    async def form_for(self, click: Click) -> Form | None:
        """The form to open for a click. If there is none, `accept` the click."""

    async def form_error(self, submitted: Click) -> FormError | None:
        """For a platform that can keep a form open. Others just `accept` it."""

    def receipt_for(self, command: Command) -> str:
        """What to show at once, on a platform that shows nothing of a command by itself."""

    async def suggest(self, partial: Command, option: str) -> Mapping[str, str]:
        """Labels by value, for the option of a command that is being typed."""

    async def acquaintances(self, platform: str) -> Mapping[str, str | None]:
        """Those who have spoken to Nodbot, the latest first, with their direct messages' id."""

    async def keep_direct_channel(self, person_id: str, channel: str) -> None: ...

    async def heard_until(self, platform: str) -> datetime | None:
        """Where to catch up from, on a platform that doesn't redeliver."""

    async def mark_heard(self, platform: str, until: datetime) -> None: ...


class Platform(ABC):
    """A chat service, as the core uses it. A new adapter implements this."""

    name: str
    limits: Limits | None = None
    channels: Channels = Channels()
    takes_passwords: bool = True
    """Its rules let an app ask for another service's password in a form."""
    local: bool = False
    """Its people sit at this machine, and so share its zone."""
    exclusive: bool = False
    """Only one process may be connected, and only that one can answer clicks and post."""

    @asynccontextmanager
    async def listening(self, intake: EventReceiver) -> AsyncIterator[None]:
        """Pass on what people do, for as long as the block lasts."""
        yield

    async def connected(self) -> bool:
        """Whether events arrive, and the platform still takes Nodbot's token."""
        return True

    @abstractmethod
    async def profile(self, person_id: str) -> Profile: ...

    async def members_called(self, words: str) -> list[str]:
        """The ids of the people whose names hold every word."""
        return []

    async def member_with_address(self, address: str) -> str | None:
        return None

    async def members_of(self, groups: Collection[str]) -> list[str] | None:
        """Who is in these user groups or roles. None if the platform won't list them."""
        return None

    async def in_a_group(self, person_id: str, groups: Collection[str]) -> bool:
        return person_id in (await self.members_of(groups) or ())

    async def channel_name(self, channel: str, person_id: str) -> str | None:
        """None unless both the person and Nodbot can post there."""
        return None

    async def name_of_channel(self, channel: str) -> str | None:
        """For a mention that came without the name."""
        return None

    async def has_outsiders(self, channel: str, users: Users | None) -> bool:
        """Whether anyone but bots and full members, of `users` if given, can read the channel.

        True if the platform will never say. Raises `Unavailable` if it may later.
        """
        return not self.local

    @abstractmethod
    async def post(self, place: Place, view: View, tag: str) -> str:
        """Show a view, marked so that `find` knows it. Return a reference to it."""

    async def update(self, place: Place, reference: str, view: View, tag: str) -> None:
        await self.post(place, view, tag)

    async def delete(self, place: Place, reference: str) -> None:  # noqa: B027
        """Take a post back, where that can be done."""

    async def find(
        self, place: Place, view: View, tag: str, since: datetime, others: Collection[str]
    ) -> str | None:
        """Look for a post whose outcome is unknown. It is none of the `others`."""
        return None

    async def open_thread(self, message: Message) -> Place:
        """Where an answer to the message goes."""
        return message.place

    async def earlier(self, message: Message) -> list[ThreadMessage]:
        """What was said in the thread before this message, oldest first.

        Of a long thread: the first message, `left_out`, and the latest.
        """
        return []

    async def download(self, file: Attachment) -> bytes:
        raise Undeliverable("no files here")

    async def signal(self, message: Message) -> None:  # noqa: B027
        """Show that the message is being worked on, without posting."""

    async def end_signal(self, message: Message) -> None:  # noqa: B027
        """Take that sign away, where it doesn't lapse."""

    def progress(self) -> Progress:
        return Progress()


def is_called(names: str, words: str) -> bool:
    """Whether every word begins one of a person's names."""
    known = folded(names)
    return all(begins_a_word(word, known) for word in folded(words).split())
