"""A command is one function. Each platform's menu and the help all derive from that."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from bot.agent.cancellation import Cancellation
from bot.agent.history import History
from bot.approvals.gate import Batch, Gate
from bot.chat.events import Click, Event
from bot.chat.menu import MenuEntry, Option
from bot.chat.places import Place
from bot.chat.views import View
from bot.models.preferences import ModelPreferences
from bot.models.router import Router
from bot.models.spending import Spending
from bot.people.oauth_linking import OAuthLinking
from bot.people.profiles import People
from bot.queues.inbox import Inbox
from bot.schedule.nudges import Nudges
from bot.schedule.reminder_store import ReminderStore
from integrations.failures import BadInput, Failure
from integrations.llm.model import Json
from integrations.wording import Text
from tools.context import Context, Person

_MISSING = Text(
    "That needs more. For example: /nod {name} {example}",
    "내용이 더 필요합니다. 예: /nod {name} {example}",
)


@dataclass(frozen=True)
class Services:
    """What commands work with."""

    gate: Gate
    people: People
    inbox: Inbox
    history: History
    cancellation: Cancellation
    consent: OAuthLinking
    nudges: Nudges
    spending: Spending
    choices: ModelPreferences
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
        gate = self.services.gate
        outcome = await gate.call(batch, tool, arguments)
        untold = outcome.status == "failed" and "asked" not in outcome.result
        if untold and not await gate.actions.current([batch.id]):
            raise Failure(outcome.result["error"])
        result: Json = outcome.result
        return result

    async def context(self) -> Context:
        toolbox = self.services.gate.toolbox
        return await toolbox.context(self.person, self.place, self.now, self.event.key, {})

    async def offer(self, question: Text, tool: str, calls: Mapping[str, Json]) -> None:
        await (await self.context()).chat.offer(self.say(question), tool, calls)

    async def redraw(self, click: Click, view: View) -> bool:
        """Change the aside that was clicked, if the click was on one."""
        if click.source is None or click.source.home:
            return False
        outbox = self.services.gate.outbox
        await outbox.send(f"redrawn/{click.key}", self.person.id, click.source, view)
        return True

    async def redraw_or_answer(self, click: Click, view: View) -> list[View]:
        """A button's answer: the view, unless it could take the place of what was clicked."""
        return [] if await self.redraw(click, view) else [view]

    def at_link(self, link: str) -> "Request":
        place = self.event.place.model_copy(update={"link": link})
        return replace(self, event=self.event.model_copy(update={"place": place}))

    @property
    def reminders(self) -> ReminderStore:
        return self.services.gate.toolbox.reminders(self.person, self.place, self.now)


Handler = Callable[..., Awaitable[Sequence[View]]]
Suggest = Callable[[Request, str], Mapping[str, str]]


@dataclass(frozen=True)
class CommandDefinition(MenuEntry):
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
) -> Callable[[Handler], CommandDefinition]:
    """The function takes a `Request`, and each option by name."""
    return lambda handler: CommandDefinition(name, summary, options, example, handler, suggest)
