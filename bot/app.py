"""The one place that wires the parts together."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from bot.agent.cancellation import Cancellation
from bot.agent.edits import Edits
from bot.agent.guided.guide import Guide
from bot.agent.history import History
from bot.agent.loop import Agent
from bot.agent.preview import PreviewRateLimit
from bot.agent.requests import RequestBuilder
from bot.agent.shown import ShownLog
from bot.agent.summaries import Summariser
from bot.agent.toolset import Toolset
from bot.agent.turn_start import TurnStarter
from bot.approvals.action_store import ActionStore
from bot.approvals.decisions import Decisions
from bot.approvals.expiry import Expiry
from bot.approvals.follow_ups import DueFollowUps, FollowUpRunner
from bot.approvals.gate import Gate
from bot.approvals.mail_feeds import MailFeeds
from bot.approvals.own_follow_ups import OwnFollowUps
from bot.approvals.policy import Policy
from bot.approvals.runner import Runner
from bot.chat.platform import Platform, Progress
from bot.commands.builtin import BUTTONS, COMMANDS
from bot.commands.button_router import ButtonRouter
from bot.commands.registry import Services
from bot.commands.web_linking import WebLinking
from bot.config.settings import Settings
from bot.models.catalog import ModelCatalog
from bot.models.preferences import ModelPreferences
from bot.models.router import Router
from bot.models.spending import Spending
from bot.people.accounts import LinkedAccounts
from bot.people.address_sharing import AddressSharing
from bot.people.profiles import People
from bot.pipeline.delivery import OutboxSender
from bot.pipeline.dispatch import Dispatcher
from bot.pipeline.intake import Intake
from bot.pipeline.leader_election import LeaderElection
from bot.queues.inbox import BACKGROUND, IN_BACKGROUND, QUICK, TURNS, Inbox
from bot.queues.keys import Topic
from bot.queues.outbox import Outbox
from bot.queues.worker import Queue, QueueWorker
from bot.records.departures import Departures
from bot.records.retention import sweep
from bot.schedule.firing import DueReminders
from bot.schedule.nudges import Nudges
from bot.schedule.scheduler import Scheduler
from bot.schedule.surveys import Surveys
from bot.schedule.tasks import TaskRuns
from bot.toolbox.choices import Choices
from bot.toolbox.executor import Toolbox
from integrations.clock import Clock, system_clock
from integrations.failures import Failure
from integrations.http.client import Http
from integrations.lookup.services import Lookups
from integrations.mail.message import parse_address
from integrations.sql.databases import Databases
from integrations.store import tables
from integrations.store.database import Store
from integrations.store.opening import open_store
from integrations.wording import Language
from tools.builtin import BUILTIN
from tools.registry import Tool, without_cycles
from tools.when.grammar import compile_grammars

if TYPE_CHECKING:
    from integrations.mail.smtp import SmtpServer


class App:
    """Every part of a running Nodbot, each handed the others that it uses."""

    def __init__(
        self,
        settings: Settings,
        store: Store,
        clock: Clock,
        platforms: Mapping[str, Platform],
        catalog: ModelCatalog | None,
        tools: Mapping[str, Tool],
        http: Http,
        databases: Databases,
        *,
        yes: bool,
        accounts: type[LinkedAccounts],
    ) -> None:
        self.settings, self.store, self.clock = settings, store, clock
        self._platforms, self._catalog, names = platforms, catalog, list(platforms)
        self.inbox, self.outbox = inbox, outbox = Inbox(store, clock), Outbox(store, clock)

        self.people = people = People(store, platforms, clock, settings.tz)
        self.accounts = accounts(settings, store, http, smtp_server(settings), clock)
        self.choices = Choices(store, clock, outbox)
        surveys = Surveys(store, clock, outbox, self.choices, names)
        sharing = AddressSharing(people, self.accounts.vault)
        self.linking = WebLinking(store, clock, outbox, self.accounts, sharing, self.choices)

        spending = Spending(store, clock, outbox, settings.config.caps, settings.tz)
        router = (
            Router(store, catalog, settings.config.routing, spending, clock) if catalog else None
        )
        self.actions = actions = ActionStore(store, clock, inbox, outbox)
        self._toolset = Toolset(tools, settings)
        self._guide = Guide(self._toolset.offered)
        self.lookups, self.databases = Lookups(http, settings, _contact(settings)), databases
        self.toolbox = toolbox = Toolbox(
            without_cycles(dict(self._toolset.tools if catalog else tools)),
            settings,
            store,
            people,
            outbox,
            self.choices,
            surveys,
            self.accounts,
            self.lookups,
            databases,
            partial(OwnFollowUps, store, actions, inbox),
            router.complete_once if router else None,
        )

        self.policy = policy = Policy(settings, people, inbox)
        self.runner = runner = Runner(store, clock, toolbox, actions, policy, platforms)
        self.gate = gate = Gate(
            store, clock, settings, toolbox, outbox, actions, runner, policy, yes
        )
        self.history = History(store, actions)
        follow_ups = FollowUpRunner(store, clock, actions, runner, gate, toolbox)
        feeds = MailFeeds(store, clock, inbox, actions, toolbox, names)
        self.departures = Departures(store, people, actions, self.accounts, surveys, follow_ups)

        self.services = services = Services(
            settings=settings,
            store=store,
            platforms=platforms,
            inbox=inbox,
            outbox=outbox,
            people=people,
            accounts=self.accounts,
            linking=self.linking,
            sharing=sharing,
            policy=policy,
            gate=gate,
            actions=actions,
            decisions=Decisions(
                store, clock, actions, gate, policy, runner, toolbox, settings.tool_seconds
            ),
            follow_ups=follow_ups,
            toolbox=toolbox,
            choices=self.choices,
            databases=databases,
            history=self.history,
            cancellation=Cancellation(store),
            nudges=Nudges(store, inbox, names),
            surveys=surveys,
            spending=spending,
            model_preferences=ModelPreferences(store),
            router=router,
            commands=COMMANDS,
        )
        buttons, tasks = ButtonRouter(BUTTONS, self.accounts.vault), TaskRuns(store, inbox, outbox)
        self.intake = Intake(store, clock, services, buttons)
        starter = TurnStarter(
            store,
            settings,
            people,
            self.history,
            toolbox,
            outbox,
            policy,
            catalog.transcribe if catalog else None,
        )
        dispatcher = Dispatcher(
            clock,
            platforms,
            {name: PreviewRateLimit(p.limits, clock) for name, p in platforms.items() if p.limits},
            services,
            starter,
            self._agent(router) if router else None,
            buttons,
            tasks,
            Edits(
                store, inbox, self.history, starter, actions, services.cancellation, surveys, people
            ),
            self.departures,
            feeds,
        )
        due = DueReminders(outbox, tasks, names, clock()), Expiry(actions, names), services.nudges
        self.scheduler = Scheduler(
            store, clock, (*due, surveys, feeds, DueFollowUps(actions, names))
        )
        self.election = LeaderElection(store, platforms)
        shown = ShownLog(store, self.history, people)
        sender = OutboxSender(store, clock, platforms, outbox, people, self.departures, shown)
        workers = (QueueWorker(store, clock, each) for each in self._queues(dispatcher, sender))
        self._turns, self._quick, self._background, self._posts = workers

    def _agent(self, router: Router) -> Agent:
        preferences, config = self.services.model_preferences, self.settings.config
        return Agent(
            self.store,
            self.clock,
            self.history,
            self.gate,
            self.runner,
            self.toolbox,
            self.outbox,
            self.services.cancellation,
            RequestBuilder(
                self.store,
                self.history,
                self._toolset,
                router,
                preferences,
                config,
                self._guide,
                self.toolbox,
            ),
            Summariser(self.history, router, self._toolset.tools),
            self.services.spending,
            self.settings.max_steps,
        )

    def _queues(self, dispatcher: Dispatcher, sender: OutboxSender) -> list[Queue]:
        """Turns, clicks and commands, background work, and posts. None waits behind another."""
        inbox, outbox, attended = tables.inbox, tables.outbox, self.election.attended
        who, slow, handle = inbox.c.sender, inbox.c.needs_model, dispatcher.handle
        unasked = Topic.NUDGE.rows | Topic.HOME.rows
        return [
            Queue(
                inbox, who, self._platforms, handle, self.settings.max_conversations, TURNS, slow
            ),
            Queue(inbox, who, attended, handle, 100, QUICK, ~slow & ~IN_BACKGROUND),
            Queue(inbox, who, attended, handle, 10, BACKGROUND, IN_BACKGROUND, background=True),
            Queue(outbox, outbox.c.owner, attended, sender.deliver, 50, last=unasked),
        ]

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[None]:
        """Stopping lets a mail that is under way finish. A turn goes on at the next start."""
        grace, days = self.settings.drain_seconds, self.settings.retention_days
        await self.inbox.suspect_unfinished(list(self._platforms))
        await self.outbox.suspect_unfinished(list(self._platforms))
        async with AsyncExitStack() as stack:
            enter = stack.enter_async_context
            stack.callback(asyncio.create_task(self._warm_up()).cancel)
            await enter(self._posts.running(grace * 0.2))
            await enter(self._quick.running(grace * 0.6))
            await enter(self._turns.running(grace * 0.1))
            await enter(self._background.running(0))
            hourly = lambda: sweep(self.store, self.clock(), days), self.departures.check_everyone
            await enter(self.scheduler.running(*hourly))
            for platform in self._platforms.values():
                await enter(self.election.listening(platform, self.intake))
            yield

    async def _warm_up(self) -> None:
        await asyncio.to_thread(compile_grammars)

    async def warm_model(self, language: Language, progress: Progress) -> None:
        """Have the embedded model read its examples, so that the first request needn't wait."""
        for each in self._catalog.models.values() if self._catalog else ():
            if each.entry.vendor == "embedded" and each.entry.calling == "guided":
                with suppress(Failure):
                    await self._guide.warm(each.model, language, progress)

    async def idle(self) -> None:
        """Do all that is due, and return when there is no more."""
        await self.scheduler.fire_due()
        workers = self._quick, self._background, self._turns, self._posts
        while any([await worker.drain() for worker in workers]):
            await self.scheduler.fire_due()


@asynccontextmanager
async def open_app(
    settings: Settings,
    platforms: Sequence[Platform],
    catalog: ModelCatalog | None,
    *,
    clock: Clock = system_clock,
    tools: Mapping[str, Tool] = BUILTIN,
    yes: bool = False,
    accounts: type[LinkedAccounts] = LinkedAccounts,
) -> AsyncIterator[App]:
    _make_home(settings)
    config, served = settings.config, {platform.name: platform for platform in platforms}
    own_store = f"sqlite:///{url}" if isinstance(url := settings.store_url, Path) else url
    databases = Databases(config.databases, config.folder, own_store, settings.tool_seconds)
    async with AsyncExitStack() as stack:
        stack.push_async_callback((http := Http(clock)).close)
        stack.push_async_callback(databases.close)
        store = await stack.enter_async_context(open_store(url))
        yield App(
            settings,
            store,
            clock,
            served,
            catalog,
            tools,
            http,
            databases,
            yes=yes,
            accounts=accounts,
        )


def _contact(settings: Settings) -> str:
    """How a public service can reach the operator."""
    return (
        parse_address(settings.mail_from).addr_spec if settings.mail_from else settings.public_url
    )


def smtp_server(settings: Settings) -> "SmtpServer | None":
    if not settings.smtp_url:
        return None
    from integrations.mail.servers import team_server
    from integrations.mail.smtp import SmtpServer

    server = team_server(settings.smtp_url, settings.allowed_networks)
    return SmtpServer(server, parse_address(settings.mail_from), settings.tool_seconds)


@contextmanager
def only_process_for(platform: str, settings: Settings) -> Iterator[None]:
    """On SQLite a process takes back its platform's unfinished work, so there can be only one."""
    _make_home(settings)
    if isinstance(settings.store_url, str):
        yield
        return
    lock = FileLock(f"{settings.store_url}.{platform}.lock")
    try:
        lock.acquire(timeout=1)
    except Timeout:
        raise Failure(
            f"Another Nodbot is serving {platform} from {settings.store_url}. "
            "Stop it, or set DATABASE_URL to PostgreSQL, which several can share."
        ) from None
    try:
        yield
    finally:
        lock.release()


def _make_home(settings: Settings) -> None:
    for folder in (
        settings.home,
        url.parent if isinstance(url := settings.store_url, Path) else settings.home,
    ):
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise Failure(
                f"Can't use the folder {folder} ({error.strerror}). Check NODBOT_HOME."
            ) from error
