"""A whole Nodbot on a temporary store, with a fixed clock and none of the operator's services."""

import asyncio
import shutil
from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from bot.agent.toolset import Toolset
from bot.agent.turns import Step, Turn, TurnState, turn_id
from bot.app import App, open_app
from bot.approvals.gate import Batch
from bot.chat.audience import Audience
from bot.chat.events import Message
from bot.chat.places import Place
from bot.config.settings import Settings
from bot.config.toml_file import Config
from bot.evaluation import database
from bot.evaluation.cases import Case, World
from bot.evaluation.linking import SandboxAccounts, link
from bot.evaluation.office import ASKER, Office
from bot.evaluation.seeding import seed
from bot.evaluation.state import Inventory
from bot.evaluation.unrun_tools import confined
from bot.models.catalog import ModelCatalog
from bot.toolbox.outcome import Outcome, State
from integrations.accounts.login import Purpose
from integrations.json_data import Json
from integrations.llm.messages import AssistantMessage, Source, UserMessage
from integrations.lookup.services import LookupSettings
from integrations.sql.databases import DatabaseEntry
from tools.builtin import BUILTIN
from tools.context import Person
from tools.registry import Tool

# What shapes a turn. The lookup services come along, though no tool that uses one can run.
_KEPT = {"max_steps", "tool_seconds", "max_recipients", *LookupSettings.model_fields}
ACCEPTED = (State.DONE, State.WAITING)
"""The states of a call that has run, or that waits for its trigger."""
_PLACE = Place.direct(ASKER)


def settings_within(operators: Settings) -> Settings:
    """Keep what shapes a turn, and none of the operator's accounts, databases or servers."""
    kept = {name: getattr(operators, name) for name in _KEPT}
    # With any key, share prices are offered, so that every team's model sees the same tools.
    kept["finnhub_key"] = operators.finnhub_key or "unused"
    return Settings.model_validate({"NODBOT_TZ": "UTC"}).model_copy(update=kept)


@dataclass(frozen=True)
class Sandbox:
    """One case's own copy of the world. Every card is approved in advance."""

    app: App
    asker: Person
    office: Office
    template: "SandboxTemplate"

    def in_language_of(self, case: Case) -> Self:
        """Have the asker speak a case's language, in which tools write such things as titles."""
        language = "ko" if case.language == "Korean" else "en"
        return replace(self, asker=self.asker.model_copy(update={"language": language}))

    async def call(self, key: str, tool: str, arguments: Json) -> Outcome:
        batch = Batch(key, self.asker, _PLACE, self.template.now)
        return await self.app.gate.call(batch, tool, arguments)

    async def ask(self, case: Case) -> Turn | None:
        history, now = self.app.history, self.template.now
        person = self.in_language_of(case).asker
        async with self.app.store.write() as tx:
            for number, (request, answer) in enumerate(case.earlier):
                said = [Step(UserMessage.of(request, Source.MEMBER), Audience(ASKER))]
                turn = Turn(
                    f"{number}", _PLACE.conversation, person, _PLACE, TurnState.DONE, now, said
                )
                history.begin(tx, turn)
                answered = Step(AssistantMessage(answer), Audience(ASKER))
                history.extend(tx, turn, answered, TurnState.DONE)
        await self.app.inbox.accept(Message(key="case", sender=ASKER, place=_PLACE, text=case.ask))
        await self.app.idle()
        return await history.get(turn_id("case"))

    async def with_result(self, key: str, outcome: Outcome) -> Outcome:
        """Run a read of the chat again, since a turn that has ended no longer holds its result."""
        tool = self.app.toolbox.tools.get(outcome.tool)
        if tool and tool.transient and outcome.status is State.DONE:
            return await self.call(key, outcome.tool, outcome.arguments)
        return outcome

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
            async with template._opened(template._original, None, confined(BUILTIN)) as box:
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

    def toolset(self, tools: Mapping[str, Tool]) -> Toolset:
        return Toolset(tools, self._settings_in(self._original))

    def _settings_in(self, home: Path) -> Settings:
        entry = DatabaseEntry(url=f"sqlite:///{home / database.FILE}")
        config = Config(databases={"team": entry} if self.world.tables else {})
        own = {"home": home, "tz": self.world.zone, "config": config}
        return self._settings.model_copy(update=own)

    @asynccontextmanager
    async def sandbox(
        self,
        tools: Mapping[str, Tool],
        catalog: ModelCatalog | None = None,
        linked: Collection[Purpose] = (),
    ) -> AsyncIterator[Sandbox]:
        with TemporaryDirectory(prefix="nodbot-eval-") as home:
            await asyncio.to_thread(shutil.copytree, self._original, home, dirs_exist_ok=True)
            async with self._opened(Path(home), catalog, tools) as box:
                if linked:
                    await link(box.app.accounts, box.asker, linked)
                    box = replace(box, asker=await box.app.people.get(Office.name, ASKER))
                yield box

    @asynccontextmanager
    async def _opened(
        self, home: Path, catalog: ModelCatalog | None, tools: Mapping[str, Tool]
    ) -> AsyncIterator[Sandbox]:
        office = Office(self.world)
        async with open_app(
            self._settings_in(home),
            [office],
            catalog,
            clock=lambda: self.now,
            tools=tools,
            yes=True,
            accounts=SandboxAccounts,
        ) as app:
            yield Sandbox(app, await app.people.get(office.name, ASKER), office, self)
