"""The one place that wires the parts together."""

from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from bot.agent.cancellation import Cancellation
from bot.agent.edits import Edits
from bot.agent.history import History
from bot.agent.loop import Agent
from bot.agent.preview import PreviewRateLimit
from bot.agent.requests import RequestBuilder
from bot.agent.turn_start import TurnStarter
from bot.approvals.actions import Actions
from bot.approvals.decisions import Decisions
from bot.approvals.expiry import Expiry
from bot.approvals.gate import Gate
from bot.approvals.policy import Policy
from bot.approvals.runner import Runner
from bot.chat.platform import Platform
from bot.commands.builtin import BUTTONS, COMMANDS
from bot.commands.button_router import ButtonRouter
from bot.commands.registry import Services
from bot.config.settings import Settings
from bot.models.catalog import ModelCatalog
from bot.models.preferences import ModelPreferences
from bot.models.router import Router
from bot.models.spending import Spending
from bot.people.accounts import LinkedAccounts
from bot.people.address_sharing import AddressSharing
from bot.people.oauth_linking import OAuthLinking
from bot.people.profiles import People
from bot.pipeline.delivery import OutboxSender
from bot.pipeline.dispatch import Dispatcher
from bot.pipeline.intake import Intake
from bot.pipeline.leader_election import LeaderElection
from bot.queues.inbox import BACKGROUND, IN_BACKGROUND, QUICK, TURNS, Inbox
from bot.queues.outbox import Outbox
from bot.queues.worker import Queue, QueueWorker
from bot.records.departures import Departures
from bot.records.retention import sweep
from bot.schedule.firing import DueReminders
from bot.schedule.nudges import Nudges
from bot.schedule.scheduler import Scheduler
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
from integrations.store.database import open_store
from tools.builtin import BUILTIN
from tools.registry import Tool, in_a_possible_order

if TYPE_CHECKING:
    from integrations.mail.smtp import SmtpServer


class App:
    def __init__(
        self,
        toolbox: Toolbox,
        served: Mapping[str, Platform],
        spending: Spending,
        router: Router | None,
        clock: Clock,
        yes: bool,
    ) -> None:
        settings, store, people = toolbox.settings, toolbox.store, toolbox.people
        self.store, self.people, self.accounts = store, people, toolbox.accounts
        self.clock = clock
        self.inbox = Inbox(store, clock)
        self.outbox = toolbox.offers.outbox
        self.actions = Actions(store, clock, self.inbox, self.outbox)
        self.history = History(store, self.actions)
        policy = Policy(settings, people, self.inbox)
        runner = Runner(store, clock, toolbox, self.actions, policy, served)
        self.gate = Gate(store, clock, toolbox, self.outbox, self.actions, runner, policy, yes)
        cancellation, decisions = (
            Cancellation(store),
            Decisions(store, clock, self.actions, self.gate),
        )
        sharing = AddressSharing(people, self.accounts.vault)
        self.consent = OAuthLinking(store, clock, self.outbox, self.accounts, sharing)
        choices = ModelPreferences(store)
        nudges = Nudges(store, self.inbox, list(served))
        services = Services(
            self.gate,
            people,
            self.inbox,
            self.history,
            cancellation,
            self.consent,
            nudges,
            spending,
            choices,
            router,
            COMMANDS,
        )
        buttons, tasks = (
            ButtonRouter(BUTTONS, self.accounts.vault),
            TaskRuns(store, self.inbox, self.outbox),
        )
        self.intake = Intake(store, clock, served, services, decisions, buttons)
        agent = (
            Agent(
                store,
                clock,
                self.history,
                self.gate,
                self.outbox,
                cancellation,
                RequestBuilder(store, self.history, router, choices, settings.config),
                settings.max_steps,
            )
            if router
            else None
        )
        starter = TurnStarter(store, self.history, toolbox, self.outbox, policy)
        self.departures = Departures(store, people, self.actions, self.accounts)
        dispatcher = Dispatcher(
            served,
            {
                name: PreviewRateLimit(each.limits, clock)
                for name, each in served.items()
                if each.limits
            },
            services,
            self.outbox,
            starter,
            agent,
            decisions,
            buttons,
            tasks,
            Edits(store, self.inbox, self.history, starter, self.actions, cancellation),
            self.departures,
        )
        sender_of_posts = OutboxSender(store, clock, served, self.outbox, people, self.departures)
        timed = (
            DueReminders(self.outbox, tasks, list(served), clock()),
            Expiry(self.actions, list(served)),
            nudges,
        )
        self.scheduler = Scheduler(store, clock, timed)

        self.election = LeaderElection(store, served)
        inbox, outbox, attended = tables.inbox, tables.outbox, self.election.attended
        sender, slow, handle = inbox.c.sender, inbox.c.needs_model, dispatcher.handle
        unasked = outbox.c.key.startswith("nudge/") | outbox.c.key.startswith("home/")
        queues = (
            Queue(inbox, sender, served, handle, settings.max_conversations, TURNS, slow),
            Queue(inbox, sender, attended, handle, 100, QUICK, ~slow & ~IN_BACKGROUND),
            Queue(inbox, sender, attended, handle, 10, BACKGROUND, IN_BACKGROUND, background=True),
            Queue(outbox, outbox.c.owner, attended, sender_of_posts.deliver, 50, last=unasked),
        )
        lanes = (QueueWorker(store, clock, each) for each in queues)
        self._turns, self._quick, self._background, self._posts = lanes
        self._served = served
        self._settings = settings

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[None]:
        """Stopping lets a mail that is under way finish. A turn goes on at the next start."""
        grace, days = self._settings.drain_seconds, self._settings.retention_days
        await self.inbox.suspect_unfinished(list(self._served))
        await self.outbox.suspect_unfinished(list(self._served))
        async with AsyncExitStack() as stack:
            enter = stack.enter_async_context
            await enter(self._posts.running(grace * 0.2))
            await enter(self._quick.running(grace * 0.6))
            await enter(self._turns.running(grace * 0.1))
            await enter(self._background.running(0))
            hourly = lambda: sweep(self.store, self.clock(), days), self.departures.check_everyone
            await enter(self.scheduler.running(*hourly))
            for platform in self._served.values():
                await enter(self.election.listening(platform, self.intake))
            yield

    async def idle(self) -> None:
        """Do all that is due, and return when there is no more."""
        await self.scheduler.fire_due()
        queues = self._quick, self._background, self._turns, self._posts
        while any([await lanes.drain() for lanes in queues]):
            pass


@asynccontextmanager
async def open_app(
    settings: Settings,
    platforms: Sequence[Platform],
    catalog: ModelCatalog | None,
    *,
    clock: Clock = system_clock,
    tools: Mapping[str, Tool] = BUILTIN,
    yes: bool = False,
) -> AsyncIterator[App]:
    _make_home(settings)
    config, served = settings.config, {platform.name: platform for platform in platforms}
    own_store = f"sqlite:///{url}" if isinstance(url := settings.store_url, Path) else url
    databases = Databases(config.databases, config.folder, own_store, settings.tool_seconds)
    async with AsyncExitStack() as stack:
        stack.push_async_callback((http := Http(clock)).close)
        stack.push_async_callback(databases.close)
        store = await stack.enter_async_context(open_store(url))
        outbox = Outbox(store, clock)
        spending = Spending(store, clock, outbox, config.caps, settings.tz)
        router = Router(catalog, config.routing, spending, clock) if catalog else None
        toolbox = Toolbox(
            in_a_possible_order(dict(catalog.toolset.tools if catalog else tools)),
            settings,
            store,
            People(store, served, clock, settings.tz),
            Choices(store, clock, outbox),
            LinkedAccounts(settings, store, http, smtp_server(settings), clock),
            Lookups(http, settings, _contact(settings)),
            databases,
            router.complete_once if router else None,
        )
        yield App(toolbox, served, spending, router, clock, yes)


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
