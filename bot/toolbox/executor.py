"""Runs the tool calls that have passed the gate."""

import asyncio
import json
import logging
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, tzinfo
from functools import partial

from bot.chat.places import Place
from bot.chat.views import File
from bot.config.settings import Settings
from bot.diagnostics import metrics
from bot.people.accounts import LinkedAccounts
from bot.people.profiles import People
from bot.queues.keys import Topic
from bot.queues.outbox import Outbox
from bot.schedule.reminder_store import ReminderStore
from bot.schedule.surveys import Surveys
from bot.toolbox.choices import Choices
from bot.toolbox.directory import TeamDirectory
from bot.toolbox.notes import NoteStore
from bot.toolbox.outcome import Outcome, State
from bot.toolbox.workspace import TeamWorkspace
from integrations.documents.library import TEAM, Library
from integrations.failures import BadInput, Failure, StoreDown, Unconfirmed
from integrations.json_data import Json
from integrations.lookup.services import Lookups
from integrations.sql.databases import Databases
from integrations.store.database import Store
from integrations.wording import Text
from tools import Context, Effect
from tools.context import Person, QuotesOutsider
from tools.registry import Tool
from tools.waits import FollowUps

log = logging.getLogger(__name__)

NO_MODEL = Text(
    "I have no model to think with: set OPENAI_API_KEY, or install Nodbot with its `local` extra.",
    "사용할 모델이 없습니다. OPENAI_API_KEY를 설정하거나 Nodbot을 `local` 옵션과 함께 설치하세요.",
)
_SKIPPED = Text(
    "It had to come after {tool}, which was not done.",
    "먼저 실행할 {tool}이(가) 완료되지 않았습니다.",
)
_UNKNOWN = Text(
    "There is no tool called {name}. There are: {names}.",
    "{name} 도구는 없습니다. 사용할 수 있는 도구: {names}.",
)
_SLOW = Text(
    "{tool} took more than {seconds:g} seconds (NODBOT_TOOL_SECONDS) and was stopped.",
    "{tool} 실행이 {seconds:g}초(NODBOT_TOOL_SECONDS)를 넘어 중단했습니다.",
)
_BROKE = Text(
    "{tool} ran into an unexpected error, which is in Nodbot's log.",
    "{tool} 실행 중 예상하지 못한 오류가 났으며, 내용은 Nodbot 로그에 있습니다.",
)


def skipped(tool: str, arguments: Json, needed: str, person: Person) -> Outcome:
    """The outcome of a call that waited for one that was not done."""
    error = _SKIPPED.format(tool=needed)[person.language]
    return Outcome(tool, arguments, State.SKIPPED, error=error)


@dataclass(frozen=True)
class _Chat:
    outbox: Outbox
    choices: Choices
    key: str
    owner: str
    place: Place

    @property
    def private(self) -> bool:
        return self.place.reader is not None

    async def show_file(self, name: str, content: bytes) -> None:
        file = File(name=name, content=content)
        await self.outbox.send(Topic.FILE.key(self.key, name), self.owner, self.place, file)

    async def show_choices(self, question: str, tool: str, calls: Mapping[str, Json]) -> None:
        await self.choices.put(self.key, self.owner, self.place, question, tool, calls)


@dataclass(frozen=True)
class Toolbox:
    """Gives a tool its context, and runs it within the time limit."""

    tools: Mapping[str, Tool]
    settings: Settings
    store: Store
    people: People
    outbox: Outbox
    choices: Choices
    surveys: Surveys
    accounts: LinkedAccounts
    lookups: Lookups
    databases: Databases
    follow_ups: Callable[[Person], FollowUps]
    complete_once: Callable[[Person, str, str], Awaitable[str]] | None
    usual_ms: dict[str, float] = field(default_factory=dict)
    """How long each tool has been taking."""

    def get(self, name: str) -> Tool:
        if name not in self.tools:
            raise BadInput(_UNKNOWN.format(name=name[:64], names=", ".join(self.tools)))
        return self.tools[name]

    async def context(
        self, person: Person, place: Place, now: datetime, key: str, arguments: Json
    ) -> Context:
        named = await self.people.named_in(place.platform, json.dumps(arguments))
        return Context(
            asker=person,
            now=now.astimezone(person.zone),
            key=key,
            accounts=self.accounts,
            directory=TeamDirectory(self.people, person.id, place),
            chat=_Chat(self.outbox, self.choices, key, person.id, place),
            workspace=TeamWorkspace(
                self.store, self.settings, self.people, self.outbox, self.surveys, person, place
            ),
            reminders=self.reminders(person, place, now),
            follow_ups=self.follow_ups(person),
            notes=NoteStore(self.store, person.id, place),
            lookups=self.lookups,
            documents=self.library(place, person.zone),
            databases=self.databases,
            ask_model=partial(self._ask_model, person),
            max_recipients=self.settings.max_recipients,
            mentioned={each.id: each for each in named},
        )

    def reminders(self, person: Person, place: Place, now: datetime) -> ReminderStore:
        return ReminderStore(self.store, person, place, now, self.settings.max_reminders)

    def library(self, place: Place, zone: tzinfo = UTC) -> Library:
        scopes = [*place.rooms, TEAM]
        return Library(self.store, scopes, self.settings.largest_file, place.asked_in, zone)

    async def run(self, ctx: Context, name: str, arguments: Json) -> Outcome:
        """Run a call that has passed the gate. Whatever goes wrong becomes its outcome."""
        started, tool = time.monotonic(), self.tools.get(name)
        try:
            async with asyncio.timeout(self.settings.tool_seconds):
                outcome = Outcome(
                    name, arguments, State.DONE, await self.get(name).run(ctx, arguments)
                )
        except StoreDown:
            raise
        except Exception as error:
            outcome = self.failed(ctx, name, arguments, error)
            # Only a tool's own `Failure` promises that nothing changed.
            acts = tool is not None and tool.effect is not Effect.READ
            if isinstance(error, Unconfirmed) or (acts and not isinstance(error, Failure)):
                outcome = replace(outcome, status=State.UNKNOWN)
        ms = round((time.monotonic() - started) * 1000)
        metrics.TOOL_CALLS.labels(name if tool else "", outcome.status).observe(ms / 1000)
        if outcome.status is State.DONE:
            self.usual_ms[name] = 0.7 * self.usual_ms.get(name, ms) + 0.3 * ms
        return replace(outcome, ms=ms)

    async def confirmed(self, ctx: Context, unknown: Outcome) -> Outcome:
        """Ask the service whether it happened. If it can't say so, the outcome stays unknown."""
        tool = self.tools.get(unknown.tool)
        if tool and tool.confirm:
            with suppress(Failure, TimeoutError):
                async with asyncio.timeout(self.settings.tool_seconds):
                    result = await tool.confirm(ctx, tool.validate(ctx, unknown.arguments))
                if result is not None:
                    return replace(unknown, status=State.DONE, result=result, error="")
        return unknown

    async def _ask_model(self, person: Person, instructions: str, text: str) -> str:
        if self.complete_once is None:
            raise Failure(NO_MODEL)
        return await self.complete_once(person, instructions, text)

    def failed(self, ctx: Context, name: str, arguments: Json, error: Exception) -> Outcome:
        """The outcome of a call that raised. Only a `Failure`'s own words are shown."""
        if isinstance(error, Failure):
            text = error.text
        elif isinstance(error, TimeoutError):
            text = _SLOW.format(tool=name, seconds=self.settings.tool_seconds)
        else:
            log.error("The tool %s failed", name, exc_info=error)
            text = _BROKE.format(tool=name)
        return Outcome(
            name,
            arguments,
            State.FAILED,
            error=ctx.say(text),
            bad_input=isinstance(error, BadInput),
            quotes_outsider=isinstance(error, QuotesOutsider),
        )
