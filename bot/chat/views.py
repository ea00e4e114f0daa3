"""What Nodbot shows, in no platform's terms. Only a `Reply` holds markup."""

from base64 import b64decode, b64encode
from datetime import date, datetime
from typing import Annotated, Literal

import pydantic
from pydantic import AwareDatetime, BaseModel, BeforeValidator, PlainSerializer, TypeAdapter

from integrations.wording import Language


def _from_base64(content: str | bytes) -> bytes:
    return b64decode(content) if isinstance(content, str) else content


def _to_base64(content: bytes) -> str:
    return b64encode(content).decode()


class Button(BaseModel, frozen=True):
    """A button. Its click names `verb`, which picks the handler, and `target`."""

    label: str
    verb: str
    target: str
    style: Literal["primary", "danger"] | None = None
    row: int | None = None
    """Buttons of one row stand together: at most five, in at most five rows."""


class Reply(BaseModel, frozen=True):
    """The model's answer, in Markdown."""

    kind: Literal["reply"] = "reply"
    markdown: str
    status: str = ""
    """A short line under it."""
    buttons: list[Button] = []

    @property
    def is_preview(self) -> bool:
        """It is still being written."""
        return any(button.verb == "stop" for button in self.buttons)


class Link(BaseModel, frozen=True):
    """A web address with a label."""

    label: str
    url: str


SPAN = "{span}"


class Overdue(BaseModel, frozen=True):
    """What a notice says instead, if the platform doesn't take it in time."""

    after: datetime
    text: str
    due_at: datetime | None = None
    """If set, the time from this to the delivery takes the place of `SPAN` in the text."""
    language: Language = "en"


class Notice(BaseModel, frozen=True):
    """Nodbot's own words, as plain text."""

    kind: Literal["notice"] = "notice"
    text: str
    mention: str | None = None
    """The one person to notify. Nothing in a text ever notifies anyone."""
    link: Link | None = None
    overdue: Overdue | None = None
    untrusted: bool = False
    """It quotes words that could hold planted instructions, in case a model reads it."""
    buttons: list[Button] = []


class Field(BaseModel, frozen=True):
    """One labelled value on a card."""

    label: str
    value: str
    long: bool = False
    """Set apart under its label, like the body of a mail."""
    heading: bool = False
    """It begins one of a card's several items. Its value says how that item stands."""


class Card(BaseModel, frozen=True):
    """One action or a proposal of several, as people see it, with its state and buttons."""

    kind: Literal["card"] = "card"
    id: str
    """Stays the same as the card changes."""
    title: str
    fields: list[Field]
    status: str
    buttons: list[Button] = []

    @property
    def details(self) -> str:
        lines = (f"\n{f.label}" if f.heading else f"{f.label}: {f.value}" for f in self.fields)
        return "\n".join(lines).lstrip()


class File(BaseModel, frozen=True):
    """A file to post."""

    kind: Literal["file"] = "file"
    name: str
    content: Annotated[bytes, BeforeValidator(_from_base64), PlainSerializer(_to_base64)]


class Home(BaseModel, frozen=True):
    """A person's own page in the app."""

    kind: Literal["home"] = "home"
    sections: dict[str, list[Notice | Card]]
    """By heading."""


View = Reply | Notice | Card | File | Home
VIEW: TypeAdapter[View] = TypeAdapter(Annotated[View, pydantic.Field(discriminator="kind")])


PASSWORD = "password"  # noqa: S105
"""An input of this name is never shown again, and is masked where a platform can do that."""


class Input(BaseModel, frozen=True):
    """One field of a form."""

    name: str
    label: str
    value: str = ""
    long: bool = False
    required: bool = True
    choices: dict[str, str] = {}
    """Labels by value. Without them, the input is free text."""
    moment: AwareDatetime | date | None = None
    """What `value` spells, for a platform that has a picker. A picked one comes back as ISO."""
    people: bool = False
    """It picks teammates, and comes back as their ids. A platform with no picker leaves it out."""


class Form(BaseModel, frozen=True):
    """A button's answer, shown at once. Submitting it is that click again, with values."""

    title: str
    submit: str
    inputs: list[Input]
    note: str = ""


class FormError(BaseModel, frozen=True):
    """Why a form can't be taken, and the input to blame."""

    input: str
    text: str
