"""What a model of a few billion parameters needs in order to be useful."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from integrations.failures import Failure
from integrations.json_data import Json
from integrations.llm.calling import CallingMode
from integrations.llm.messages import ModelMessage, SystemMessage, ToolResult, UserMessage
from integrations.llm.model import Completion, Model, ModelRequest
from tools.registry import Tool

CALLING_MODE: CallingMode = "native"
OPTIONS = {"temperature": 0, "max_tokens": 700, "chat_template_kwargs": {"enable_thinking": False}}

# Few and fixed: the server reuses its reading of a prompt only up to the first change.
# A small model goes by the words that a request and a description share, so each has its Korean.
# It fills in every parameter that it is shown, and gets dates wrong. So it is shown these alone,
# and asked for the person's words, which the tools can read.
TOOLS: dict[str, tuple[str, dict[str, str]]] = {
    "calculate": ("Calculate a math expression (계산).", {"expression": "In digits and signs"}),
    "get_exchange_rate": (
        "Convert money between currencies (환율).",
        {"from_currency": "ISO code", "to_currency": "", "amount": ""},
    ),
    "get_weather": (
        "Get the weather or forecast for a city (날씨).",
        {"city": "", "days": "Of forecast"},
    ),
    "send_email": (
        "Send an email (메일 보내기).",
        {"to": "Email addresses", "subject": "", "body": ""},
    ),
    "search_email": (
        "Search the inbox for email that was received (받은 메일 찾기).",
        {"query": "A name or a word"},
    ),
    "create_event": (
        "Put an event on the calendar, or book a meeting (일정 추가, 회의 잡기).",
        {
            "title": "",
            "start": "Day and time, in the user's own words",
            "end": "Only if the user gave one",
            "attendees": "Only addresses that the user gave",
        },
    ),
    "list_events": (
        "Show what is on the calendar on a day (일정 보기).",
        {"start": "The user's word for the day: today, tomorrow, Friday", "end": "The same word"},
    ),
    "set_reminder": (
        "Remind the user of something later (알림, ~하라고 알려줘).",
        {"when": "In the user's own words", "text": "What to remind them of"},
    ),
    "list_reminders": ("Show the list of existing reminders (알림 목록).", {}),
    "cancel_reminder": ("Cancel a reminder (알림 취소).", {"id": "From list_reminders"}),
}
INSTRUCTIONS = (
    "You are Nodbot, a helpful assistant in chat. Answer briefly, in the user's language."
)
# Left to itself, a small model calls some tool even for "thanks". This one catches those.
_REPLY = {
    "name": "reply",
    "description": "Greetings, thanks, small talk and general knowledge (인사, 감사, 잡담).",
    "parameters": {
        "type": "object",
        "properties": {"text": {"type": "string"}},
        "required": ["text"],
    },
}
_CALL_TAG = "<tool_call>"


class SmallModel:
    """Wraps a small model so that it calls only real tools."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.vendor = model.vendor

    async def complete(self, request: ModelRequest) -> Completion:
        first = await self._model.complete(
            replace(
                request, tools=[_REPLY, *request.tools], on_text=_unless_a_call(request.on_text)
            )
        )
        real, said = {tool["name"] for tool in request.tools}, first.message
        if kept := [call for call in said.calls if call.name in real]:
            return replace(first, message=replace(said, calls=kept))
        # A call of a tool that it made up, such as `say_hello`, comes through as text.
        if not said.calls and not said.text.startswith(_CALL_TAG):
            return first
        second = await self._model.complete(
            ModelRequest(_without_calls(request.messages), on_text=request.on_text)
        )
        return replace(second, usage=first.usage + second.usage)


def _without_calls(messages: Sequence[ModelMessage]) -> list[ModelMessage]:
    """Earlier calls would be imitated, even with no tool on offer. The latest results stay."""
    asked = max(number for number, each in enumerate(messages) if isinstance(each, UserMessage))
    spoken = [
        m for m in messages[:asked] if not isinstance(m, ToolResult) and not getattr(m, "calls", ())
    ]
    return [*spoken, *messages[asked:]]


def _unless_a_call(on_text: Callable[[str], None]) -> Callable[[str], None]:
    held = ""

    def pass_on(piece: str) -> None:
        nonlocal held
        held += piece
        if not _CALL_TAG.startswith(held.lstrip()[: len(_CALL_TAG)]):
            on_text(held)
            held = ""

    return pass_on


def tool_schema(tool: Tool, *, brief: bool) -> Json:
    schema = tool.schema
    description, kept = TOOLS.get(tool.name, ("", {}))
    if brief and description and kept.keys() <= tool.parameters.keys():
        shown = {name: _plain(tool.parameters[name], hint) for name, hint in kept.items()}
        parameters = schema["parameters"] | {"properties": shown}
        schema = schema | {"description": description, "parameters": parameters}
    return schema


def _plain(shape: Json, hint: str) -> Json:
    kind: Json = {key: shape[key] for key in ("type", "items") if key in shape}
    return kind | {"description": hint} if hint else kind


async def warm(model: Model, schemas: Sequence[Json]) -> None:
    hello: list[ModelMessage] = [SystemMessage(INSTRUCTIONS), UserMessage.of("Hi")]
    with suppress(Failure):
        await model.complete(ModelRequest(hello, schemas))
