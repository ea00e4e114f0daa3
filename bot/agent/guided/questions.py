"""Puts narrow questions to the model. All begin with the same examples, which its server caches."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from zlib import crc32

from pydantic_core import from_json

from bot.agent.guided import small_talk
from bot.agent.guided.phrasing import Phrasing
from bot.agent.guided.words import abridged, language_of
from integrations.json_data import Json
from integrations.llm.messages import AssistantMessage, ModelMessage, SystemMessage, UserMessage
from integrations.llm.model import Model, ModelRequest, Usage
from integrations.wording import Language, Text
from tools.examples.markup import Example

_INSTRUCTIONS = (
    "You are Nodbot, an assistant. Answer each request with JSON: the tool that does it, and that "
    'tool\'s arguments. Use "chat" for small talk and general knowledge, and "cannot" for an '
    "action that no tool does."
)
_EXAMPLES_A_TOOL = {"en": 2, "ko": 1}  # Korean takes three times the tokens
_MAX_PREFIX_CHARACTERS = 9000


def prefix_for(phrasings: Mapping[str, Phrasing], language: Language) -> list[ModelMessage]:
    """Each tool's first examples, and those in which the model has to write a value."""
    rounds: list[tuple[int, str, Json]] = []
    for name, phrasing in phrasings.items():
        own = [e for e in phrasing.tool.worked_examples if language_of(e.text) == language]
        for number, example in enumerate(own or phrasing.tool.worked_examples):
            arguments = _shown(phrasing, example)
            written = any(
                mark.value for mark in example.marks if mark.name == phrasing.sum_parameter
            )
            if number < _EXAMPLES_A_TOOL[language] or written:
                rounds.append((number, example.text, {"tool": name} | arguments))
        if not phrasing.tool.examples:
            rounds.append((0, phrasing.tool.schema["description"][:120], {"tool": name}))
    replies = [each for each in small_talk.REPLIES.items() if language_of(each[0]) == language]
    for number, (request, reply) in enumerate(replies):
        rounds.append((number % 2, request, {"tool": small_talk.CHAT, "reply": reply}))
    refused = [e for e in small_talk.EXAMPLES[small_talk.CANNOT] if language_of(e) == language]
    rounds += [(n, each, {"tool": small_talk.CANNOT}) for n, each in enumerate(refused[:2])]
    messages: list[ModelMessage] = []
    size = 0
    # A model leans to what it read last, so no kind of example may stand together.
    for _, request, answer in sorted(
        rounds, key=lambda each: (each[0] > 0, crc32(each[1].encode()))
    ):
        written_out = json.dumps(answer, ensure_ascii=False)
        if (size := size + len(request) + len(written_out)) < _MAX_PREFIX_CHARACTERS:
            messages += [UserMessage.of(request), AssistantMessage(written_out)]
    return [SystemMessage(_INSTRUCTIONS), *messages]


def _shown(phrasing: Phrasing, example: Example) -> Json:
    """The arguments that the model may be asked for. Code finds the others."""
    asked = (phrasing.main_text, phrasing.sum_parameter)
    return {mark.name: mark.value or mark.words for mark in example.marks if mark.name in asked}


@dataclass
class Questioner:
    """Asks one step's questions, and adds up what they take."""

    model: Model
    prefix: Sequence[ModelMessage]
    on_wait: Callable[[Text], None]
    usage: Usage = field(default_factory=Usage)

    async def choose(self, request: str, tools: Sequence[str]) -> str:
        answer = await self._ask(request, {"tool": {"type": "string", "enum": list(tools)}})
        return str(answer["tool"]) if answer.get("tool") in tools else tools[0]

    async def fill(self, request: str, tool: str, shapes: Json) -> Json:
        """Ask for arguments. Any outside their choices are dropped: a server may ignore schemas."""
        answer = await self._ask(request, {"tool": {"type": "string", "enum": [tool]}} | shapes)
        return {
            name: answer[name]
            for name, shape in shapes.items()
            if name in answer and answer[name] in shape.get("enum", [answer[name]])
        }

    async def _ask(self, request: str, shapes: Json) -> Json:
        schema = {"type": "object", "properties": shapes, "required": list(shapes)}
        answer = await self.model.complete(
            ModelRequest(
                [*self.prefix, UserMessage.of(abridged(request))],
                response_schema=schema | {"additionalProperties": False},
                prefix=len(self.prefix),
                on_wait=self.on_wait,
            )
        )
        self.usage += answer.usage
        try:
            given = from_json(answer.message.text)
        except ValueError:
            return {}
        return given if isinstance(given, dict) else {}
