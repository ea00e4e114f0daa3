"""Which model answers a person, or a channel."""

from bot.chat.menu import Option
from bot.chat.views import Notice
from bot.commands.registry import Request, command
from bot.toolbox.executor import NO_MODEL
from integrations.failures import BadInput, Failure
from integrations.wording import Text

_AUTOMATIC = ("auto", "자동")
_FOR_THE_CHANNEL = ("channel", "here", "채널")

_MODELS = Text(
    "Models: {names}\nYours: {own}\nThis channel's: {channel}\n"
    "Choose with /nod model NAME, /nod model NAME channel, or /nod model auto.",
    "모델: {names}\n내 설정: {own}\n이 채널 설정: {channel}\n"
    "/nod model 이름, /nod model 이름 channel, /nod model auto로 바꿀 수 있습니다.",
)
_RESTING = Text("{name} (resting after a failure)", "{name} (오류로 잠시 쉬는 중)")
_NO_CHANNEL = Text(
    "Choose a channel's model in that channel. For your own, leave “channel” out.",
    "채널의 모델은 그 채널에서 바꿔 주세요. 내 모델을 바꾸려면 channel을 빼 주세요.",
)
_NO_SUCH = Text(
    "There is no model “{name}”. There are: {names}.", "“{name}” 모델은 없습니다: {names}."
)


def _suggest_models(request: Request, typed: str) -> dict[str, str]:
    router = request.services.router
    names = [*(router.models if router else ()), "auto"]
    return {name: name for name in names if typed.lower() in name.lower()}


@command(
    "model",
    Text("Show or choose the model", "모델 보기와 바꾸기"),
    Option(
        "name",
        Text(
            "A model or auto; add “channel” for everyone here",
            "모델 이름이나 auto (채널 전체는 뒤에 channel)",
        ),
        required=False,
        suggests=True,
    ),
    suggest=_suggest_models,
)
async def model(request: Request, name: str = "") -> list[Notice]:
    router, choices = request.services.router, request.services.model_preferences
    if router is None:
        raise Failure(NO_MODEL)
    known = {each.casefold(): each for each in router.models}
    words = name.casefold().split()
    if wanted := " ".join(word for word in words if word not in _FOR_THE_CHANNEL):
        if wanted not in (*known, *_AUTOMATIC):
            raise BadInput(_NO_SUCH.format(name=wanted[:60], names=", ".join(known.values())))
        for_all = any(word in _FOR_THE_CHANNEL for word in words)
        if not (scope := request.place.channel_room if for_all else request.person.id):
            raise BadInput(_NO_CHANNEL)
        await choices.choose(scope, known.get(wanted))
    own, shared = await choices.of(request.person.id, request.place)
    names = [
        request.say(_RESTING.format(name=n)) if router.is_cooling_down(n) else n
        for n in known.values()
    ]
    shown = _MODELS.format(names=", ".join(names), own=own or "auto", channel=shared or "auto")
    return [Notice(text=request.say(shown))]
