"""The buttons and messages by which people answer a question to the team."""

from bot.chat.events import Click, Message
from bot.chat.places import Place
from bot.chat.views import Button, Form, Input, Notice, View
from bot.commands.buttons import button
from bot.commands.registry import Request
from bot.queues.keys import Topic
from bot.schedule.survey_views import IN_WORDS
from bot.schedule.surveys import MAX_ANSWER
from integrations.failures import BadInput, Failure
from integrations.wording import Text

_TAKEN_BACK_KEY = "/again"

_ANSWER = Text("Your answer", "답변")
_SEND = Text("Send", "보내기")
_TOO_LONG = Text(
    "An answer may have up to {limit:,} characters.", "답변은 {limit:,}자까지 쓸 수 있습니다."
)
_TAKEN = Text(
    "I have taken that as your answer to the question.", "질문에 대한 답변으로 받았습니다."
)
_NO_ANSWER = Text("That was no answer", "답변이 아닙니다")
_TAKEN_BACK = Text(
    "It won't be passed on. I'll take it as meant for me.",
    "전달하지 않고, 저에게 하신 요청으로 처리하겠습니다.",
)
_LEFT = Text("I won't ask you this any more.", "이 질문은 더 이상 보내지 않겠습니다.")
_STOPPED = Text("Stopped. Nobody will be asked again.", "중지했습니다. 더 이상 묻지 않습니다.")
_NOT_YOURS = Text(
    "It has ended already, or someone else set it up.", "이미 끝났거나 다른 사람이 만든 질문입니다."
)


def _checked(words: str) -> str:
    if len(words) > MAX_ANSWER:
        raise BadInput(_TOO_LONG.format(limit=MAX_ANSWER))
    return words.strip()


async def take_as_answer(request: Request, message: Message, replied_to: str) -> bool:
    """Record a reply to a survey, or the first direct message after it. Return whether it was."""
    services, person = request.services, request.person
    if not message.place.is_direct or message.task is not None or not message.text.strip():
        return False
    if Topic.SURVEY.owns(replied_to):
        target: str | None = replied_to.split("/")[1]
    else:
        for_nodbot = replied_to or message.files or message.key.endswith(_TAKEN_BACK_KEY)
        text = None if for_nodbot else message.text
        target = await services.surveys.awaiting(person.id, message.key, text)
    if target is None:
        return False
    words = await services.people.spell_mentions(person.platform, message.text, for_tools=False)
    await services.surveys.say(target, person.id, _checked(words), message.key)
    undo = Button(label=request.say(_NO_ANSWER), verb="no_answer", target=target)
    told = Notice(text=request.say(_TAKEN), buttons=[undo])
    await services.outbox.send(
        Topic.COMMAND_ANSWER.key(message.key), person.id, message.place, told
    )
    return True


@button("no_answer")
async def no_answer(request: Request, click: Click) -> list[View]:
    """Take the message back, and handle it as a request."""
    services = request.services
    if typed := await services.surveys.typed_answer(click.target, click.sender):
        key, words = typed
        place = Place.direct(click.sender)
        again = Message(key=key + _TAKEN_BACK_KEY, sender=click.sender, place=place, text=words)
        await services.inbox.accept(again)
    await services.surveys.say(click.target, click.sender, None)
    return [Notice(text=request.say(_TAKEN_BACK))]


@button("pick")
async def pick(request: Request, click: Click) -> list[View]:
    await request.services.surveys.pick(click.target, click.sender)
    return []


async def _form(request: Request, click: Click) -> Form:
    words = Input(name="words", label=request.say(_ANSWER), long=True)
    return Form(title=request.say(IN_WORDS), submit=request.say(_SEND), inputs=[words])


@button("answer", form=_form)
async def answer(request: Request, click: Click) -> list[View]:
    words = _checked((click.values or {}).get("words", ""))
    await request.services.surveys.say(click.target, click.sender, words or None)
    return []


@button("leave_survey")
async def leave(request: Request, click: Click) -> list[View]:
    await request.services.surveys.leave(click.target, click.sender)
    return [Notice(text=request.say(_LEFT))]


@button("stop_survey")
async def stop(request: Request, click: Click) -> list[View]:
    if not await request.services.surveys.cancel(int(click.target.partition(".")[0]), click.sender):
        raise Failure(_NOT_YOURS)
    return [Notice(text=request.say(_STOPPED))]
