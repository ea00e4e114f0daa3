"""Commands about the conversation itself."""

from collections.abc import Sequence

from bot.agent.turns import Step, Turn, TurnState, posted_in
from bot.approvals.action import Action
from bot.approvals.cards import LABELS
from bot.approvals.gate import Batch
from bot.chat.audience import ANYONE
from bot.chat.events import Click, Message
from bot.chat.menu import Option
from bot.chat.views import Button, Card, Notice, Reply, View
from bot.commands.buttons import button
from bot.commands.registry import Request, command
from bot.queues.keys import Topic
from bot.toolbox.choices import CHOOSE
from bot.toolbox.outcome import State
from integrations.failures import Failure
from integrations.llm.messages import AssistantMessage, Source, ToolCall, UserMessage
from integrations.wording import Text, shortened

_MAX_NAMED = 25
_MAX_CARDS = 4  # Slack takes five answers to one command

_INTRODUCTION = Text(
    "Mention me or message me, in English or Korean. I catch you up on channels, sort and answer "
    "mail, find times, ask the team, set reminders and read files. I can also send later, chase a "
    "reply and book a guest's pick. Nothing is sent or booked until you approve its card.",
    "저를 멘션하거나 메시지를 보내 주세요. 채널 요약, 메일 정리와 답장, 회의 시간 찾기, 팀에 "
    "질문하기, 알림, 파일 읽기를 할 수 있고, 예약 발송과 답장 재촉도 맡기실 수 있습니다. 카드에서 "
    "승인하시기 전에는 아무것도 보내거나 예약하지 않습니다.",
)
_NOTHING_PENDING = Text("Nothing is waiting for you.", "승인을 기다리는 요청이 없습니다.")
_MORE_PENDING = Text(
    "{count} more are waiting. Settle these, then ask again.",
    "{count}건이 더 있습니다. 위 카드를 처리한 뒤 다시 확인해 주세요.",
)
_STOPPED = Text("Stopping.", "중지합니다.")
_NOTHING_TO_STOP = Text("Nothing of yours is under way.", "진행 중인 요청이 없습니다.")
_NOT_YOURS = Text("Only the person who asked can share that.", "요청한 사람만 공유할 수 있습니다.")
_SHARED = Text("Shared in the channel.", "채널에 공유했습니다.")
_SHARED_BY = Text("Shared by {name}", "{name} 님이 공유했습니다")
_QUOTE = "(They shared this private answer of yours with the channel.)"
_THREAD_FORGOTTEN = Text(
    "I'll start afresh in this thread. Cards and reminders stay.",
    "이 스레드의 대화를 새로 시작합니다. 카드와 알림은 그대로입니다.",
)
_FORGOTTEN = Text(
    "I'll start afresh in our private conversation. Cards and reminders stay.",
    "개인 대화를 새로 시작합니다. 카드와 알림은 그대로입니다.",
)


@command("help", Text("Show what I can do", "사용법 보기"))
async def show_help(request: Request) -> list[View]:
    lines = []
    for each in request.services.commands.values():
        usage = f"/nod {each.name} {request.say(each.example)}".strip()
        lines.append(f"- `{usage}`: {request.say(each.summary)}")
    return [Reply(markdown="\n".join([request.say(_INTRODUCTION), "", *lines]))]


@command(
    "ask",
    Text("Ask me something privately", "나만 보이게 질문하기"),
    Option("question", Text("What to ask", "질문 내용")),
    example=Text("what is on tomorrow?", "내일 일정이 뭐야?"),
)
async def ask(request: Request, question: str) -> list[View]:
    key, sender = f"{request.event.key}/ask", request.person.id
    message = Message(key=key, sender=sender, place=request.place, text=question)
    await request.services.inbox.accept(message)
    return []


async def waiting_cards(request: Request) -> list[Card | Notice]:
    actions = request.services.actions
    waiting = await actions.waiting_for(request.person.id)
    by_card = list({each.card: each for each in waiting}.values())
    cards, rest = await actions.cards(by_card[:_MAX_CARDS]), by_card[_MAX_CARDS:]
    if rest:
        return [*cards, _overview(request, rest)]
    return [*cards] or [Notice(text=request.say(_NOTHING_PENDING))]


def _overview(request: Request, rest: Sequence[Action]) -> Notice:
    """List the actions whose cards don't fit, with a Cancel button for each follow-up."""
    follow_ups = [each for each in rest if each.state is State.WAITING][:_MAX_NAMED]
    lines, buttons = [request.say(_MORE_PENDING.format(count=len(rest)))], []
    for number, each in enumerate(follow_ups, 1):
        what = " · ".join(shortened(" ".join(field.value.split()), 40) for field in each.fields[:2])
        lines.append(f"{number}. {each.title} · {what} · {each.outcome.note}")
        label = f"{request.say(LABELS['stop_waiting'])} {number}"
        buttons.append(
            Button(label=label, verb="stop_waiting", target=each.id, row=(number - 1) // 5)
        )
    return Notice(text="\n".join(lines), buttons=buttons)


@command("pending", Text("Show what waits for you", "대기 중인 요청 보기"))
async def pending(request: Request) -> list[Card | Notice]:
    """Show what closed direct messages have held back, or else the waiting cards."""
    outbox = request.services.outbox
    held_back = await outbox.redirect_failed(request.person.id, request.place)
    return [] if held_back else await waiting_cards(request)


@command("stop", Text("Stop the answer that I am working on", "진행 중인 답변 중지"))
async def stop(request: Request) -> list[View]:
    stopped = await request.services.cancellation.stop(request.person.id)
    return [Notice(text=request.say(_STOPPED if stopped else _NOTHING_TO_STOP))]


@button("stop")
async def stop_turn(request: Request, click: Click) -> list[View]:
    stopped = await request.services.cancellation.stop(request.person.id, click.target)
    return [] if stopped else [Notice(text=request.say(_NOTHING_TO_STOP))]


@button(CHOOSE)
async def choose(request: Request, click: Click) -> list[View]:
    chosen = await request.services.choices.take(click)
    await request.redraw(click, chosen.notice)
    services, person, place = request.services, request.person, chosen.place
    # As a turn, so that the model knows of the call, and can correct its card.
    said = Step(
        UserMessage.of(f"(They pressed a button.) {chosen.notice.text}", Source.MEMBER),
        posted_in(place),
    )
    turn = Turn(
        chosen.id, place.conversation, person, place, TurnState.OVERHEARD, request.now, [said]
    )
    async with services.store.write() as tx:
        services.history.begin(tx, turn)
    batch = Batch(turn.batch(1), person, place, request.now, turn.id if services.router else None)
    await request.call_as(batch, chosen.tool, chosen.arguments)
    for action in await services.actions.current([batch.id]) if services.router else ():
        call = AssistantMessage(
            "", [ToolCall(chosen.tool, chosen.arguments, id=f"call_{chosen.id}")]
        )
        step = Step(call, await services.gate.readers_of(action.place))
        async with services.store.write() as tx:
            services.history.extend(tx, turn, step, turn.state, held=[0])
    return []


@button("share")
async def share(request: Request, click: Click) -> list[View]:
    """Post a private answer, as it was shown, where its question was asked."""
    services, person = request.services, request.person
    turn_id, _, number = click.target.partition(".")
    turn, outbox = await services.history.get(turn_id), services.outbox
    if turn is None or turn.person.id != person.id or turn.place.via is None:
        raise Failure(_NOT_YOURS)
    key, channel = turn.reply_key(int(number)), turn.place.via.shared
    async with services.store.write() as tx:
        answer = await outbox.view(tx, key)
        if not (isinstance(answer, Reply) and answer.buttons):
            return []  # it has been shared already
        own = Reply(markdown=answer.markdown, status=request.say(_SHARED))
        by = request.say(_SHARED_BY.format(name=person.name))
        copy = Reply(markdown=answer.markdown, status=by)
        outbox.put(tx, key, person.id, turn.place, own)
        outbox.put(tx, Topic.SHARED_REPLY.key(key), person.id, channel, copy)
        # It joins the channel's history, so that others can ask about it.
        said = Step(UserMessage.of(f"{_QUOTE}\n{answer.markdown}", Source.OUTSIDE), ANYONE)
        shared_id = f"shared/{click.target}"
        earlier = Turn(
            shared_id, turn.origin, person, channel, TurnState.SHARED, request.now, [said]
        )
        services.history.begin(tx, earlier)
    return []


@command("reset", Text("Forget this conversation", "대화 새로 시작"))
async def reset(request: Request) -> list[View]:
    history, thread = request.services.history, request.place.shared
    in_thread = await history.writers(thread.conversation)
    place = thread if in_thread else request.place
    await history.reset(place.conversation, request.now)
    return [Notice(text=request.say(_THREAD_FORGOTTEN if in_thread else _FORGOTTEN))]
