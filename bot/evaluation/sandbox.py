"""A whole Nodbot on a temporary store, with a fixed clock and none of the operator's services."""

import asyncio
import shutil
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bot.agent.turns import Step, Turn, TurnState, turn_id
from bot.app import App, open_app
from bot.approvals.gate import Batch
from bot.chat.audience import Audience
from bot.chat.events import Message
from bot.chat.places import Place
from bot.chat.platform import Platform, Profile
from bot.chat.views import Notice, View
from bot.config.settings import Settings
from bot.evaluation.cases import Case, World
from bot.evaluation.seeding import seed
from bot.evaluation.state import Inventory
from bot.models.catalog import ModelCatalog
from bot.toolbox.outcome import Outcome
from integrations.json_data import Json
from integrations.llm.messages import AssistantMessage, Source, UserMessage
from integrations.lookup.services import LookupSettings
from tools.builtin import BUILTIN
from tools.context import Person
from tools.registry import Tool

# What shapes a turn. The lookup services come along, though no tool that uses one can run.
_KEPT = {"max_steps", "tool_seconds", "max_recipients", *LookupSettings.model_fields}
_ASKER = "slack:U0"
_PLACE = Place.direct(_ASKER)


def settings_within(operators: Settings) -> Settings:
    """Everything else is left at its default: no SMTP, account, database or server."""
    kept = {name: getattr(operators, name) for name in _KEPT}
    # With any key, share prices are offered, so that every team's model sees the same tools.
    kept["finnhub_key"] = operators.finnhub_key or "unused"
    return Settings.model_validate({"NODBOT_TZ": "UTC"}).model_copy(update=kept)


class _Office(Platform):
    """The world's people. Nothing is connected: tools know a colleague only by such an id."""

    name = "slack"

    def __init__(self, world: World) -> None:
        self.notices: list[str] = []
        self._profiles = {
            f"slack:U{number}": Profile(
                each.display_name or each.username, True, world.zone.key, email=each.addr_spec
            )
            for number, each in enumerate([world.me, *world.people])
        }

    async def profile(self, person_id: str) -> Profile:
        return self._profiles.get(person_id, Profile("nobody", member=False))

    async def members_called(self, words: str) -> list[str]:
        wanted = words.casefold().split()
        names = {key: each.name.casefold() for key, each in self._profiles.items()}
        return [key for key, name in names.items() if all(word in name for word in wanted)]

    async def member_with_address(self, address: str) -> str | None:
        return next((k for k, p in self._profiles.items() if p.email == address.lower()), None)

    async def post(self, place: Place, view: View, tag: str) -> str:
        if isinstance(view, Notice):
            self.notices.append(view.text)
        return tag


@dataclass(frozen=True)
class Sandbox:
    """One case's own copy of the world. Every card is approved in advance."""

    app: App
    asker: Person
    office: _Office
    template: "SandboxTemplate"

    async def call(self, key: str, tool: str, arguments: Json) -> Outcome:
        batch = Batch(key, self.asker, _PLACE, self.template.now)
        return await self.app.gate.call(batch, tool, arguments)

    async def ask(self, case: Case) -> Turn | None:
        history, now = self.app.history, self.template.now
        async with self.app.store.write() as tx:
            for number, (request, answer) in enumerate(case.earlier):
                person = self.asker.model_copy(update={"language": case.language[:2].lower()})
                said = [Step(UserMessage.of(request, Source.MEMBER), Audience(_ASKER))]
                turn = Turn(
                    f"{number}", _PLACE.conversation, person, _PLACE, TurnState.DONE, now, said
                )
                history.begin(tx, turn)
                answered = Step(AssistantMessage(answer), Audience(_ASKER))
                history.extend(tx, turn, answered, TurnState.DONE)
        await self.app.inbox.accept(Message(key="case", sender=_ASKER, place=_PLACE, text=case.ask))
        await self.app.idle()
        return await history.get(turn_id("case"))

    async def changes(self) -> list[Json]:
        return await self.template.inventory.changes(self.app, self.asker)


class SandboxTemplate:
    """A world, stored once and copied for each case."""

    inventory: Inventory

    def __init__(self, world: World, settings: Settings, folder: Path) -> None:
        self.world = world
        self.now = world.local(world.now)
        self._settings = settings
        self._original = folder
        self._ids: dict[str, object] = {}

    @classmethod
    @asynccontextmanager
    async def of(cls, world: World, settings: Settings) -> AsyncIterator["SandboxTemplate"]:
        with TemporaryDirectory(prefix="nodbot-eval-") as folder:
            template = cls(world, settings, Path(folder))
            async with template._opened(template._original, None, BUILTIN) as box:
                template._ids = await seed(box.app, box.asker, world)
                await box.app.idle()
                template.inventory = Inventory(world, template._ids)
                await template.inventory.begin(box.app, box.asker)
            yield template

    def with_ids(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self.with_ids(each) for name, each in value.items()}
        if isinstance(value, list):
            return list(map(self.with_ids, value))
        named = isinstance(value, str) and value.startswith("$")
        return self._ids.get(value[1:], value) if named else value

    @asynccontextmanager
    async def sandbox(
        self, tools: Mapping[str, Tool], catalog: ModelCatalog | None = None
    ) -> AsyncIterator[Sandbox]:
        with TemporaryDirectory(prefix="nodbot-eval-") as home:
            await asyncio.to_thread(shutil.copytree, self._original, home, dirs_exist_ok=True)
            async with self._opened(Path(home), catalog, tools) as box:
                yield box

    @asynccontextmanager
    async def _opened(
        self, home: Path, catalog: ModelCatalog | None, tools: Mapping[str, Tool]
    ) -> AsyncIterator[Sandbox]:
        office = _Office(self.world)
        settings = self._settings.model_copy(update={"home": home, "tz": self.world.zone})
        async with open_app(
            settings, [office], catalog, clock=lambda: self.now, tools=tools, yes=True
        ) as app:
            yield Sandbox(app, await app.people.get(office.name, _ASKER), office, self)
