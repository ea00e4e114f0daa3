"""Buttons that each stand for one tool call, which goes through the gate when it is chosen."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta

from pydantic_core import to_jsonable_python
from sqlalchemy import select, update

from bot.chat.events import Click
from bot.chat.places import Place
from bot.chat.views import Button, Notice
from bot.queues.keys import Topic
from bot.queues.outbox import Outbox
from integrations.clock import Clock
from integrations.failures import Failure
from integrations.json_data import Json
from integrations.store.database import Store, Transaction, derive_id
from integrations.store.tables import offers
from integrations.wording import Text

CHOOSE = "choose"
_MAX_CHOICES = 5  # one row on Discord
_LIFETIME = timedelta(days=1)

_STALE = Text(
    "Those choices are too old. Please ask again.", "오래된 선택지입니다. 다시 요청해 주세요."
)
_NOT_YOURS = Text("Only the person who asked can choose.", "요청한 사람만 선택할 수 있습니다.")
_TAKEN = Text("One of those was already chosen.", "이미 선택하셨습니다.")


@dataclass(frozen=True)
class ChosenCall:
    """The call that a person picked."""

    id: str
    tool: str
    arguments: Json
    place: Place
    notice: Notice
    """The question, with its answer in the place of its buttons."""


@dataclass(frozen=True)
class Choices:
    """Posts a question with a button for each call, and takes the answer."""

    store: Store
    clock: Clock
    outbox: Outbox

    async def put(
        self, key: str, owner: str, place: Place, text: str, tool: str, calls: Mapping[str, Json]
    ) -> None:
        """`calls` holds the tool's arguments by the button's label."""
        async with self.store.write() as tx:
            await self.put_in(tx, key, owner, place, text, tool, calls)

    async def put_in(
        self,
        tx: Transaction,
        key: str,
        owner: str,
        place: Place,
        text: str,
        tool: str,
        calls: Mapping[str, Json],
    ) -> None:
        choices = to_jsonable_python(list(calls.items())[:_MAX_CHOICES])
        offer_id = derive_id(key, tool, choices)
        buttons = [
            Button(label=label, verb=CHOOSE, target=f"{offer_id}.{number}")
            for number, (label, _) in enumerate(choices)
        ]
        asked = {"owner": owner, "text": text, "tool": tool, "choices": choices}
        where = {"place": place.model_dump(mode="json"), "made_at": self.clock()}
        if await tx.insert_new(offers, id=offer_id, **asked, **where):
            notice = Notice(text=text, buttons=buttons)
            self.outbox.put(tx, Topic.CHOICES.key(offer_id), owner, place, notice)

    async def take(self, click: Click) -> ChosenCall:
        """The first click wins, and can be handled again after a crash."""
        offer_id, _, number = click.target.partition(".")
        this = offers.c.id == offer_id
        async with self.store.write() as tx:
            offer = next(iter(await tx.rows(select(offers).where(this).with_for_update())), None)
            if offer is None or self.clock() - offer.made_at > _LIFETIME:
                raise Failure(_STALE)
            if offer.owner != click.sender:
                raise Failure(_NOT_YOURS)
            if offer.decision not in (None, click.key):
                raise Failure(_TAKEN)
            await tx.execute(update(offers).where(this).values(decision=click.key))
            label, arguments = offer.choices[int(number)]
            place = Place.model_validate(offer.place)
            notice = Notice(text=f"{offer.text}\n→ {label}")
            self.outbox.put(tx, Topic.CHOICES.key(offer_id), offer.owner, place, notice)
        # An ephemeral message's own handle may have lapsed, and the click brings a fresh one.
        place = click.place.ephemeral_for(click.sender) if place.ephemeral else place
        return ChosenCall(offer_id, offer.tool, arguments, place, notice)
