"""Advances a turn: ask the model, pass its calls to the gate, and again, until it answers.

Each step is stored with its actions and its text in one transaction. So `advance` can be called
at any time, after any crash, and it goes on from the last stored step.
"""

from dataclasses import dataclass, replace

from bot.agent.cancellation import Cancellation, Stopped
from bot.agent.history import History
from bot.agent.pictures import PICTURE
from bot.agent.preview import Preview
from bot.agent.requests import RequestBuilder, StepContext
from bot.agent.summaries import Summariser
from bot.agent.turns import Step, Turn, TurnState, posted_in
from bot.approvals.call_plan import CallPlan
from bot.approvals.gate import Batch, Draft, Gate
from bot.approvals.runner import Runner
from bot.chat.audience import Audience
from bot.chat.markdown import escaped, with_visible_links
from bot.chat.places import Place
from bot.chat.platform import Unavailable
from bot.chat.views import Button, Notice, Reply
from bot.models.spending import Spending
from bot.queues.outbox import Outbox
from bot.schedule.firing import STOP, Firing
from bot.schedule.tasks import NOTHING
from bot.toolbox.executor import Toolbox
from bot.toolbox.outcome import UNSETTLED, Outcome, State
from integrations.clock import Clock
from integrations.failures import Failure, StoreDown
from integrations.llm.messages import AssistantMessage, UserMessage
from integrations.llm.model import Completion, ModelFailure
from integrations.store.database import Store, Transaction
from integrations.wording import Text, well_formed

_MOVED = Text(
    "That is private, so I'm answering in our direct messages.",
    "개인 정보가 있어 다이렉트 메시지로 답변드립니다.",
)
_OUT_OF_STEPS = Text(
    "I stopped before finishing, at the limit of {limit} steps for one request "
    "(NODBOT_MAX_STEPS). What ran: {tools}. Say “continue” and I'll go on.",
    "요청당 한도인 {limit}단계(NODBOT_MAX_STEPS)에 이르러 끝내지 못하고 멈췄습니다. "
    "실행한 도구: {tools}. “계속”이라고 하시면 이어서 하겠습니다.",
)
_NO_ANSWER = Text(
    "The model gave no answer, so please try again or put it another way.",
    "모델이 답을 하지 않았으니 다시 시도하거나 다르게 표현해 주세요.",
)
_SO_FAR = Text(
    "{done}\n\nThe model gave no answer after that. If anything is left, say “continue”.",
    "{done}\n\n그 뒤로는 모델이 답하지 않았습니다. 남은 일이 있으면 “계속”이라고 말씀해 주세요.",
)
_DONE = Text("Done.", "완료했습니다.")
_NOT_KEPT = {"removed": "Chat messages aren't kept. Read again if you need them."}
_NO_VISION = Text("(This model can't see pictures.)", "(이 모델은 그림을 볼 수 없습니다.)")
_SHARE = Text("Share", "채널에 공유")
_OUTSIDERS_READ = Text(
    "⚠️ People outside the team can read that channel.", "⚠️ 그 채널은 팀 외부인도 볼 수 있습니다."
)
_STOPPED = Text("{text}\n\n⏹ Stopped.", "{text}\n\n⏹ 중지했습니다.")
_OF_A_TASK = Text("⏰ Scheduled task #{id}", "⏰ {id}번 예약 작업")
_CUT_OFF = Text(
    "(The model's output limit cut this answer off.)", "(모델의 출력 한도 때문에 답이 잘렸습니다.)"
)


@dataclass(frozen=True)
class Agent:
    """Takes a turn through its steps, until the model answers or a card has to wait."""

    store: Store
    clock: Clock
    history: History
    gate: Gate
    runner: Runner
    toolbox: Toolbox
    outbox: Outbox
    cancellation: Cancellation
    requests: RequestBuilder
    summariser: Summariser
    spending: Spending
    max_steps: int

    async def advance(self, turn: Turn, preview: Preview) -> None:
        context = None
        async with preview.running():
            while (turn := await self._settled(turn)).state is TurnState.RUNNING:
                try:
                    turn, readers = await self._moved_if_needed(turn, preview)
                    context = await self.requests.context(turn, readers, context)
                    preview.follow(turn, self._reply_key(turn), context.taint.untrusted)
                    turn = await self._take_step(context, preview)
                except Stopped:
                    stopped = _STOPPED.format(text=preview.written)
                    turn = await self._end(turn, preview, stopped, TurnState.DONE)
                except Failure as failure:
                    turn = await self._end(turn, preview, *self._explained(turn, failure))
                except StoreDown:
                    raise  # the step may have been stored, and then its key holds the answer
                except Exception:
                    async with preview.settling():
                        await self.withdraw_preview(turn)
                    raise
                else:
                    if turn.state is TurnState.DONE:
                        await self.summariser.summarise(turn, context)
        if turn.state in (TurnState.DONE, TurnState.FAILED):
            await self._drop_transient_results(turn)

    async def _drop_transient_results(self, turn: Turn) -> None:
        """Remove what was read from the chat, so that history is no archive of it."""
        tools, changed = self.toolbox.tools, dict[int, Step]()
        for number, step in enumerate(turn.steps):
            outcomes = [
                replace(o, result=_NOT_KEPT)
                if o.result and o.tool in tools and tools[o.tool].transient
                else o
                for o in step.outcomes
            ]
            if outcomes != list(step.outcomes):
                changed[number] = replace(step, outcomes=outcomes)
        if changed:
            await self.history.rewrite(turn, changed)

    async def withdraw_preview(self, turn: Turn) -> None:
        """Take back what shows that the turn's next step is under way."""
        async with self.store.write() as tx:
            self.outbox.withdraw(tx, self._reply_key(turn))

    async def _moved_if_needed(self, turn: Turn, preview: Preview) -> tuple[Turn, Audience]:
        """The turn and its readers. It moves if an outsider has come since its last step."""
        readers = await self.gate.readers_of(turn.place)
        if all(step.audience.covers(readers) for step in turn.steps):
            return turn, readers
        moved = replace(turn, place=Place.direct(turn.person.id, via=turn.place))
        async with preview.settling(), self.store.write() as tx:
            self.history.save(tx, moved)
            self._say_it_moved(tx, turn)
        return moved, Audience(turn.person.id)

    def _say_it_moved(self, tx: Transaction, turn: Turn) -> None:
        pointer = Notice(text=_MOVED[turn.person.language])
        self.outbox.put(tx, self._reply_key(turn), turn.person.id, turn.place, pointer)

    async def _end(self, turn: Turn, preview: Preview, last_words: Text, state: TurnState) -> Turn:
        """End with Nodbot's own sentence, which is remembered so that the model knows of it."""
        text = well_formed(last_words[turn.person.language]).strip()
        step = Step(AssistantMessage(text), posted_in(turn.place))
        async with preview.settling(), self.store.write() as tx:
            ended = self.history.extend(tx, turn, step, state)
            key = self._reply_key(turn)
            self.outbox.put(tx, key, turn.person.id, turn.place, Reply(markdown=text))
        return ended

    def _explained(self, turn: Turn, failure: Failure) -> tuple[Text, TurnState]:
        """The words and state that end a failed turn. After a change, they don't invite a retry."""
        if not (isinstance(failure, ModelFailure) and (changes := self._changes(turn))):
            return failure.text, TurnState.FAILED
        tools, language = self.toolbox.tools, turn.person.language
        lines = (
            f"- {tools[o.tool].title[language]}: {escaped(o.note) or _DONE[language]}"
            for o in changes
        )
        return _SO_FAR.format(done="\n".join(lines)), TurnState.DONE

    def _changes(self, turn: Turn) -> list[Outcome]:
        outcomes = (outcome for step in turn.steps for outcome in step.outcomes)
        begun = (each for each in outcomes if each.status in (State.DONE, State.WAITING))
        return [each for each in begun if self.gate.shows_a_card(each.tool)]

    async def _settled(self, turn: Turn) -> Turn:
        """Run what the last step left to run. The turn is running if the model is needed next."""
        if turn.state not in (TurnState.RUNNING, TurnState.WAITING):
            return turn
        if _unsettled(turn):
            await self.runner.run(turn.batch(len(turn.steps) - 1))
            turn = await self.history.get(turn.id) or turn
        outcomes = turn.steps[-1].outcomes
        running = any(outcome.status is State.RUNNING for outcome in outcomes)
        if running and not await self.runner.will_wake_turn(turn.batch(len(turn.steps) - 1)):
            raise Unavailable("another process is finishing this step", 1)
        cards = {outcome.status for outcome in outcomes if outcome.gated}
        if _unsettled(turn):
            turn = replace(turn, state=TurnState.WAITING, place=turn.place.persistent)
        elif cards and cards <= {State.EXPIRED, State.SUPERSEDED, State.WITHDRAWN}:
            # The person has moved on, and the cards say what became of each call.
            turn = replace(turn, state=TurnState.DONE)
        else:
            return replace(turn, state=TurnState.RUNNING)
        async with self.store.write() as tx:
            self.history.save(tx, turn)
        return turn

    async def _take_step(self, context: StepContext, preview: Preview) -> Turn:
        turn = began = context.turn
        if len(turn.steps) > self.max_steps:
            raise Failure(self._out_of_steps(turn))
        plan = CallPlan(self.gate, self.toolbox, self._batch(context), context.readers)
        async with self.cancellation.stoppable(turn), plan:
            completion, vendor = await self.requests.ask(context, preview, plan.start)
            if _is_empty(completion) and self._changes(turn):
                spent = completion.usage
                completion, vendor = await self.requests.ask(context, preview, plan.start)
                completion = replace(completion, usage=spent + completion.usage)
            if turn.task is not None and completion.message.text.strip(" \n.*`") in ("", NOTHING):
                completion = replace(completion, message=replace(completion.message, text=""))
            elif _is_empty(completion):
                async with self.store.write(synced=False) as tx:
                    await self.spending.enter(tx, turn.person, completion.usage)
                raise ModelFailure(_NO_ANSWER)
            for call in completion.message.calls:
                preview.tool(call.name, call.arguments)
            preview.expect(plan.seconds_for(completion.message.calls))
            screened = await plan.finish(completion.message.calls)

        turn, batch = replace(turn, place=plan.batch.place), plan.batch
        outcomes = [each for each in screened if isinstance(each, Outcome)]
        held = [position for position, each in enumerate(screened) if isinstance(each, Draft)]
        # Calls and results aren't in the chat, so they stay with those who read there now.
        audience = context.readers if screened and not turn.place.reader else posted_in(turn.place)
        said = completion.message if not _is_empty(completion) else AssistantMessage(NOTHING)
        step = Step(said, audience, outcomes, vendor, completion.usage)
        text, key = completion.message.text, self._reply_key(turn)
        if context.taint.untrusted:
            text = with_visible_links(text)
        if completion.cut_off and not completion.message.calls:
            text += f"\n\n{_CUT_OFF[turn.person.language]}"
        if completion.missed_pictures and not screened and PICTURE.search(turn.request.text):
            text += f"\n\n{_NO_VISION[turn.person.language]}"
        person, state = turn.person, TurnState.RUNNING if screened else TurnState.DONE
        visible = bool(text or held) or turn.place != began.place
        reply = Reply(markdown=text) if screened else await self._answer(turn, text)
        async with preview.settling(), self.store.write(synced=visible) as tx:
            stored = self.history.extend(tx, turn, step, state, held)
            if turn.place != began.place:
                self._say_it_moved(tx, began)
            if text:
                self.outbox.put(tx, key, person.id, turn.place, reply)
            elif held or self._acts(completion.message):
                self.outbox.withdraw(tx, key)
            await self.gate.hold(tx, batch, screened)
            await self.spending.enter(tx, person, completion.usage)
        return (held and await self.history.get(turn.id)) or stored

    def _batch(self, context: StepContext) -> Batch:
        turn = context.turn
        return Batch(
            turn.batch(len(turn.steps)),
            turn.person,
            turn.place,
            # "In ten minutes" counts from when it was said, however long the message waited.
            turn.asked_at if len(turn.steps) == 1 else self.clock(),
            turn.id,
            turn.task is not None,
            context.taint,
            context.allowed,
            [
                call
                for step in turn.steps
                for call, outcome in step.calls
                if outcome.status is State.DONE and self.gate.shows_a_card(outcome.tool)
            ],
        )

    async def _answer(self, turn: Turn, text: str) -> Reply:
        """A turn's final reply, with Stop for a task, or Share if it moved out of a channel."""
        via, language = turn.place.via, turn.person.language
        if turn.task and via is None:
            stop = Button(label=STOP[language], verb="mute", target=str(Firing(turn.task, 0)))
            status = _OF_A_TASK.format(id=turn.task)[language]
            return Reply(markdown=text, status=status, buttons=[stop])
        if via is None or via.ephemeral:
            return Reply(markdown=text)
        target = f"{turn.id}.{self._steps_shown(turn)}"
        outsiders = (await self.gate.readers_of(via)).outsiders
        return Reply(
            markdown=text,
            status=_OUTSIDERS_READ[language] if outsiders else "",
            buttons=[Button(label=_SHARE[language], verb="share", target=target)],
        )

    def _reply_key(self, turn: Turn) -> str:
        return turn.reply_key(self._steps_shown(turn))

    def _steps_shown(self, turn: Turn) -> int:
        """How many steps have shown something. The others share the next one's message."""
        return sum(
            bool(s.message.text) or self._acts(s.message) or any(o.gated for o in s.outcomes)
            for s in turn.steps
        )

    def _acts(self, message: UserMessage | AssistantMessage) -> bool:
        calls = message.calls if isinstance(message, AssistantMessage) else ()
        return any(self.gate.shows_a_card(call.name) for call in calls)

    def _out_of_steps(self, turn: Turn) -> Text:
        ran = [o.tool for step in turn.steps for o in step.outcomes if o.status is State.DONE]
        return _OUT_OF_STEPS.format(
            limit=self.max_steps, tools=", ".join(dict.fromkeys(ran)) or "-"
        )


def _is_empty(completion: Completion) -> bool:
    return not (completion.message.calls or completion.message.text)


def _unsettled(turn: Turn) -> bool:
    return any(outcome.status in UNSETTLED for outcome in turn.steps[-1].outcomes)
