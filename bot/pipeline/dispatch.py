"""Hands each stored event to the part that it is for, and turns any fault into one sentence."""

import asyncio
import logging
import time
from collections.abc import Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from difflib import get_close_matches

from bot.agent import shown
from bot.agent.edits import Edits
from bot.agent.loop import Agent
from bot.agent.preview import Preview, PreviewRateLimit
from bot.agent.turn_start import TurnStarter
from bot.agent.turns import TurnState, turn_id
from bot.approvals.mail_feeds import MailFeeds
from bot.chat.events import (
    EVENT,
    Click,
    Command,
    Event,
    FileDeleted,
    HomeOpened,
    MailPoll,
    MemberLeft,
    Message,
    MessageChanged,
    Nudge,
    Resume,
    Wake,
    ZoneChanged,
    words_of,
)
from bot.chat.places import Place
from bot.chat.platform import Platform, Unavailable, Undeliverable
from bot.chat.views import Notice, View
from bot.commands.button_router import ButtonRouter
from bot.commands.home import home_page
from bot.commands.nudges.sending import send_nudge
from bot.commands.preferences import zone_question
from bot.commands.registry import Request, Services
from bot.commands.reminders.listing import offer_to_move
from bot.commands.surveys import take_as_answer
from bot.diagnostics import metrics
from bot.diagnostics.logs import TURN
from bot.queues.keys import Topic
from bot.queues.worker import GIVE_UP_AFTER
from bot.records.departures import Departures
from bot.schedule.tasks import TaskRuns
from bot.toolbox.executor import NO_MODEL
from integrations.clock import Clock
from integrations.failures import BadInput, Failure, StoreDown
from integrations.slots import release_slot
from integrations.store.database import Record
from integrations.wording import Text, shortened
from tools.context import Person, ZoneNeeded

log = logging.getLogger(__name__)

_ONE_AT_A_TIME_FROM = 2
_MAX_CRASHES = 5
_SIGNAL_SECONDS = 3
_SET_ASIDE = Text(
    "I failed at your request again and again, so I have set it aside. Check whether it was done "
    "before you send it again.",
    "요청을 여러 번 처리하지 못해 중단했습니다. 처리 여부를 확인하신 뒤 다시 보내 주세요.",
)
_NOT_HERE = Text("Sorry, I don't work on this server.", "죄송하지만 이 서버에서는 쓸 수 없습니다.")
_WITHHELD = Text(
    "That mentions my role, so Discord hides its words from me. Mention me, and not the role.",
    "제 역할을 멘션하셔서 Discord가 내용을 보여 주지 않습니다. 역할이 아닌 저를 멘션해 주세요.",
)
_NO_SUCH_COMMAND = Text(
    "There is no command “{name}”. Did you mean /nod {nearest}?",
    "“{name}” 명령은 없습니다. /nod {nearest}을(를) 찾으시나요?",
)
_SURPRISE = Text(
    "Something went wrong on my side, and Nodbot's log has the details.",
    "처리 중 문제가 생겼으며, 자세한 내용은 Nodbot 로그에 있습니다.",
)


@dataclass(frozen=True)
class Dispatcher:
    """Handles one inbox row: a message, a command, a click or a change."""

    clock: Clock
    platforms: Mapping[str, Platform]
    rate_limits: Mapping[str, PreviewRateLimit]
    services: Services
    starter: TurnStarter
    agent: Agent | None
    buttons: ButtonRouter
    tasks: TaskRuns
    edits: Edits
    departures: Departures
    feeds: MailFeeds

    _one_suspect: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def handle(self, row: Record) -> None:
        """Handle a row. Every handler is idempotent, since a crash brings the row back."""
        event, began = EVENT.validate_python(row.event), time.monotonic()
        TURN.set(_turn_of(event))
        overdue = row.attempts > 10 and self.clock() - row.created_at > GIVE_UP_AFTER
        if row.strikes >= _MAX_CRASHES or overdue:
            return await self._set_aside(row, event)
        if row.strikes >= _ONE_AT_A_TIME_FROM:
            release_slot()  # the suspect that is running may need it
        # Suspects run one by one, so that only the one that ends the process is blamed again.
        async with self._one_suspect if row.strikes >= _ONE_AT_A_TIME_FROM else nullcontext():
            if row.strikes:
                await self.services.inbox.count_crash(row, row.strikes + 1)
            await self._handle(row, event)
        metrics.EVENTS.labels(event.kind).observe(seconds := time.monotonic() - began)
        return log.info("Handled a %s from %s in %d ms.", event.kind, event.sender, seconds * 1000)

    async def _set_aside(self, row: Record, event: Event) -> None:
        log.error("Inbox row %s failed again and again, and is set aside.", row.id)
        metrics.FAULTS.labels("set aside").inc()
        await self._tell(event, Topic.GIVEN_UP, Notice(text=f"{_SET_ASIDE.en}\n{_SET_ASIDE.ko}"))
        await self.services.inbox.set_aside(row)

    async def _handle(self, row: Record, event: Event) -> None:
        person, inbox = None, self.services.inbox
        try:
            if isinstance(event, MessageChanged | FileDeleted):
                await self.edits.apply(event)
                return await self._finish(row, event)
            if isinstance(event, MemberLeft):
                self.services.people.forget_profile(event.sender)
                await self.departures.check(event.sender)
                return await self._finish(row, event)
            if isinstance(event, MailPoll):
                await self.feeds.poll(event.sender)
                return await self._finish(row, event)
            if isinstance(event, Wake):
                await self.services.follow_ups.wake(event.action_id)
                return await self._finish(row, event)
            if isinstance(event, Message) and event.bot:
                await self.starter.overhear(self.platforms[row.platform], event, row.created_at)
                return await self._finish(row, event)
            person = await self.services.people.get(row.platform, event.sender, words_of(event))
            if isinstance(event, Message):
                if not await self.starter.wants_answer(event):
                    await self.starter.overhear(self.platforms[row.platform], event, row.created_at)
                    return await self._finish(row, event)
                place = await self.platforms[row.platform].open_thread(event)
                event = event.model_copy(update={"place": place})
            now = row.created_at.astimezone(person.zone)
            await self._route(Request(event, person, now, self.services))
        except Unavailable as error:
            log.warning("%s is unavailable (%s); trying again later", row.platform, error)
            return await inbox.postpone(row, error)
        except ZoneNeeded:
            assert person
            await self._tell(event, Topic.ZONE_QUESTION, zone_question(person))
            return await inbox.park(row)
        except Failure as failure:
            await self._refuse(event, person, failure.text)
        except StoreDown:
            raise
        except Exception:
            log.exception("Couldn't handle a %s", event.kind)
            metrics.FAULTS.labels("bug").inc()
            await self._refuse(event, person, _SURPRISE)
        return await self._finish(row, event)

    async def _finish(self, row: Record, event: Event) -> None:
        task = event.task if isinstance(event, Message) else None
        turn = await self.services.history.get(turn_id(event.key)) if task else None
        async with self.services.store.write(synced=False) as tx:
            self.services.inbox.finish(tx, row)
            if task:
                failed = turn is None or turn.failed or turn.state is TurnState.RUNNING
                await self.tasks.count(tx, task, event.key, failed=failed)

    async def _route(self, request: Request) -> None:
        event, person = request.event, request.person
        if event.foreign:
            raise Failure(_NOT_HERE)
        # Cards and reminders go to direct messages, and can be answered wherever they are.
        asks = isinstance(event, Command) or (isinstance(event, Message) and event.task is None)
        try:
            await self.services.policy.admit(person, event.place if asks else None)
        except Failure:
            if isinstance(event, HomeOpened | ZoneChanged | Nudge):
                return
            raise
        match event:
            case Click():
                await self._click(request, event)
            case Command():
                await self._answer(request, await self._run_command(request, event))
            case HomeOpened():
                await self._show_home(request, event.place)
            case ZoneChanged():
                await offer_to_move(request)
            case Nudge():
                await send_nudge(request, event)
            case Message():
                await self._message(request, event)
            case Resume():
                await self._take_turn(request, event)

    async def _message(self, request: Request, message: Message) -> None:
        if message.withheld:
            raise Failure(_WITHHELD)
        if (
            message.task
            and message.place.channel
            and not await request.platform.channel_name(message.place.channel, message.sender)
        ):
            message = message.model_copy(update={"place": Place.direct(message.sender)})
        key, view = await self.services.outbox.posted_as(message.place, message.replies_to)
        if await take_as_answer(request, message, key):
            return
        if view and not Topic.REPLY.owns(key) and (words := " ".join(shown.words_of(view).split())):
            # History holds all of it, with its source. This only says which one is meant.
            pointer = f"(In reply to your message that begins “{shortened(words, 60)}”)"
            message = message.model_copy(update={"text": f"{message.text}\n{pointer}"})
        await self._take_turn(request, message)

    async def _take_turn(self, request: Request, event: Message | Resume) -> None:
        if self.agent is None:
            raise Failure(NO_MODEL)
        platform, person = self.platforms[event.place.platform], request.person
        unwatched = isinstance(event, Message) and event.task is not None
        limit = None if unwatched else self.rate_limits.get(platform.name)
        preview = Preview(self.services.outbox, platform, limit)
        with self.services.cancellation.watching(_turn_of(event)):
            if isinstance(event, Message):
                turn = await self.starter.begin_turn(platform, event, person, request.now)
                over = asyncio.Event()
                signal = asyncio.create_task(_signal(platform, event, over))
                try:
                    await self.agent.advance(turn, preview)
                finally:
                    over.set()
                    await signal
            elif waiting := await self.services.history.resume(event.turn_id, person):
                await self.agent.advance(waiting, preview)

    async def _click(self, request: Request, click: Click) -> None:
        await self._answer(request, await self.buttons.press(request, click))
        if click.source and click.source.home:
            redraw = HomeOpened(key=f"{click.key}/home", sender=click.sender, place=click.source)
            await self.services.inbox.accept(redraw)  # it reads a calendar, which may be slow

    async def _run_command(self, request: Request, event: Command) -> Sequence[View]:
        commands = self.services.commands
        name, *words = event.text.split(maxsplit=1) or ["help"]
        if name.lower() not in commands:
            nearest = get_close_matches(name.lower()[:40], commands, 1) or ["help"]
            raise BadInput(_NO_SUCH_COMMAND.format(name=name[:40], nearest=nearest[0]))
        return await commands[name.lower()].run(request, "".join(words), event.options)

    async def _answer(self, request: Request, views: Sequence[View]) -> None:
        for number, view in enumerate(views):
            key = Topic.COMMAND_ANSWER.key(request.event.key, number)
            await self.services.outbox.send(key, request.person.id, request.place, view)

    async def _show_home(self, request: Request, place: Place) -> None:
        page = await home_page(request)
        await self.services.outbox.send(
            Topic.HOME.key(request.event.key), request.person.id, place, page
        )

    async def _refuse(self, event: Event, person: Person | None, reason: Text) -> None:
        await self._tell(
            event, Topic.REFUSAL, Notice(text=reason[person.language if person else "en"])
        )

    async def _tell(self, event: Event, topic: Topic, notice: Notice) -> None:
        if isinstance(event, MessageChanged | FileDeleted | MemberLeft | MailPoll):
            return  # nobody asked for anything
        spoken = isinstance(event, Message | Resume)
        if spoken and self.agent and (turn := await self.services.history.get(_turn_of(event))):
            await self.agent.withdraw_preview(turn)
        place = event.place if spoken else event.place.ephemeral_for(event.sender)
        await self.services.outbox.send(topic.key(event.key), event.sender, place, notice)


def _turn_of(event: Event) -> str:
    return event.turn_id if isinstance(event, Resume) else turn_id(event.key)


async def _signal(platform: Platform, message: Message, over: asyncio.Event) -> None:
    """Keep the platform's own sign of work up until the turn is over."""
    while platform.limits:
        with suppress(Unavailable, Undeliverable, TimeoutError):
            await asyncio.wait_for(platform.signal(message), _SIGNAL_SECONDS)
        with suppress(TimeoutError):
            await asyncio.wait_for(over.wait(), platform.limits.signal_seconds)
            break
    with suppress(Unavailable, Undeliverable, TimeoutError):
        await asyncio.wait_for(platform.end_signal(message), _SIGNAL_SECONDS)
