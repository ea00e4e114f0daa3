"""Defines commands. Each is one function, from which the menus and the help derive."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from bot.agent.cancellation import Cancellation
from bot.agent.history import History
from bot.approvals.action_store import ActionStore
from bot.approvals.decisions import Decisions
from bot.approvals.follow_ups import FollowUpRunner
from bot.approvals.gate import Batch, Gate
from bot.approvals.policy import Policy
from bot.chat.events import Click, Event
from bot.chat.menu import MenuEntry, Option
from bot.chat.places import Place
from bot.chat.platform import Platform
from bot.chat.views import View
from bot.commands.web_linking import WebLinking
from bot.config.settings import Settings
from bot.models.preferences import ModelPreferences
from bot.models.router import Router
from bot.models.spending import Spending
from bot.people.accounts import LinkedAccounts
from bot.people.address_sharing import AddressSharing
from bot.people.profiles import People
from bot.queues.inbox import Inbox
from bot.queues.keys import Topic
from bot.queues.outbox import Outbox
from bot.schedule.nudges import Nudges
from bot.schedule.reminder_store import ReminderStore
from bot.schedule.surveys import Surveys
from bot.toolbox.choices import Choices
from bot.toolbox.executor import Toolbox
from bot.toolbox.outcome import State
from integrations.failures import BadInput, Failure
from integrations.json_data import Json
from integrations.sql.databases import Databases
from integrations.store.database import Store
from integrations.wording import Text
from tools.context import Context, Person

_MISSING = Text(
    "That needs more. For example: /nod {name} {example}",
    "내용이 더 필요합니다. 예: /nod {name} {example}",
)


@dataclass(frozen=True)
class Services:
    """The parts that commands and buttons work with."""

    settings: Settings
    store: Store
    platforms: Mapping[str, Platform]
    inbox: Inbox
    outbox: Outbox
    people: People
    accounts: LinkedAccounts
    linking: WebLinking
    sharing: AddressSharing
    policy: Policy
    gate: Gate
    actions: ActionStore
    decisions: Decisions
    follow_ups: FollowUpRunner
    toolbox: Toolbox
    choices: Choices
    databases: Databases
    history: History
    cancellation: Cancellation
    nudges: Nudges
    surveys: Surveys
    spending: Spending
    model_preferences: ModelPreferences
    router: Router | None
    commands: Mapping[str, "CommandDefinition"]


@dataclass(frozen=True)
class Request:
    """One use of a command or a button."""

    event: Event
    person: Person
    now: datetime
    """When it was typed, in the person's zone."""
    services: Services

    @property
    def place(self) -> Place:
        """Commands are answered privately."""
        return self.event.place.ephemeral_for(self.person.id)

    @property
    def platform(self) -> Platform:
        return self.services.platforms[self.event.place.platform]

    def say(self, text: Text) -> str:
        return text[self.person.language]

    async def call(self, tool: str, **arguments: object) -> Json:
        """Call a tool through the gate. One that acts shows its own card."""
        return await self.call_as(
            Batch(self.event.key, self.person, self.place, self.now), tool, arguments
        )

    async def read(self, tool: str, **arguments: object) -> Json:
        """Call a tool that changes nothing, beside the request's one `call`."""
        batch = Batch(f"{self.event.key}/read", self.person, self.place, self.now)
        return await self.call_as(batch, tool, arguments)

    async def call_as(self, batch: Batch, tool: str, arguments: Json) -> Json:
        outcome = await self.services.gate.call(batch, tool, arguments)
        untold = outcome.status is State.FAILED and not outcome.asked
        if untold and not await self.services.actions.current([batch.id]):
            raise Failure(outcome.error)
        result: Json = outcome.result_as_json()
        return result

    async def context(self) -> Context:
        toolbox = self.services.toolbox
        return await toolbox.context(self.person, self.place, self.now, self.event.key, {})

    async def show_choices(self, question: Text, tool: str, calls: Mapping[str, Json]) -> None:
        await (await self.context()).chat.show_choices(self.say(question), tool, calls)

    async def redraw(self, click: Click, view: View) -> bool:
        """Change the ephemeral message that was clicked, if the click was on one."""
        if click.source is None or click.source.home:
            return False
        outbox = self.services.outbox
        await outbox.send(Topic.REDRAWN.key(click.key), self.person.id, click.source, view)
        return True

    async def redraw_or_answer(self, click: Click, view: View) -> list[View]:
        """A button's answer: the view, unless it could take the place of what was clicked."""
        return [] if await self.redraw(click, view) else [view]

    def at_link(self, link: str) -> "Request":
        place = self.event.place.model_copy(update={"link": link})
        return replace(self, event=self.event.model_copy(update={"place": place}))

    @property
    def reminders(self) -> ReminderStore:
        return self.services.toolbox.reminders(self.person, self.place, self.now)


Handler = Callable[..., Awaitable[Sequence[View]]]
Suggest = Callable[[Request, str], Mapping[str, str]]


@dataclass(frozen=True)
class CommandDefinition(MenuEntry):
    """A command's menu entry and the function that runs it."""

    example: Text
    handler: Handler
    suggest: Suggest | None
    """Gives labels by value for what has been typed of the option that `suggests`."""

    async def run(self, request: Request, words: str, options: Mapping[str, str]) -> Sequence[View]:
        """Words typed after the name all go to the first option."""
        names = [option.name for option in self.options]
        given = options or dict(zip(names, [words], strict=False))
        values = {name: value.strip() for name, value in given.items() if value.strip()}
        if any(option.required and option.name not in values for option in self.options):
            raise BadInput(_MISSING.format(name=self.name, example=self.example))
        return await self.handler(request, **values)


_NO_EXAMPLE = Text("", "")


def command(
    name: str,
    summary: Text,
    *options: Option,
    example: Text = _NO_EXAMPLE,
    suggest: Suggest | None = None,
    rare: bool = False,
) -> Callable[[Handler], CommandDefinition]:
    """The function takes a `Request`, and each option by name."""
    return lambda handler: CommandDefinition(
        name, summary, options, rare, example, handler, suggest
    )
