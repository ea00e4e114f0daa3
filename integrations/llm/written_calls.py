"""Native calling, with the calls that a model or its server left in the text made real."""

import json
import re
from collections.abc import Callable, Collection
from dataclasses import replace

from integrations.json_data import Json
from integrations.llm.model import Completion, Model, ModelRequest
from integrations.llm.text_calling import WrittenCall, completion_of

_MARKS = ("<tool_call>", "<function=", "<|python_tag|>", "[TOOL_CALLS]")
_BARE_OPENINGS = ("{", "[{", "[\n", "[ {", "```json", "```\n{")
_MARK = re.compile("|".join(map(re.escape, _MARKS)))
_AS_JSON = r'{\s*(?:"type"\s*:\s*"function"\s*,\s*)?"name"\s*:\s*"(?P<name>[\w.-]+)"\s*'
_CALL = re.compile(
    rf'{_AS_JSON}(?:,\s*"(?:arguments|parameters)["\s]*[:>=]\s*|(?=}}))'
    r"|<function=(?P<function>[\w.-]+)>\s*"
)
_BEGINS_BARE = re.compile(rf"[\s\[]*(?:```(?:json)?[\s\[]*)?{_AS_JSON}")
_PARAMETER = re.compile(r"<parameter=([\w-]+)>\n?(.*?)\n?</parameter>", re.S)


async def complete(model: Model, request: ModelRequest) -> Completion:
    held = _HeldText(request.on_text)
    answer = await model.complete(replace(request, on_text=held.add))
    text, calls = read(answer.message.text, [each["name"] for each in request.tools])
    if not calls:
        held.release()
        return answer
    if answer.message.calls:  # the server has read them, and left their markup in too
        return replace(answer, message=replace(answer.message, text=text))
    return completion_of(answer, text, calls)


def read(text: str, tools: Collection[str]) -> tuple[str, list[WrittenCall]]:
    """The words before the first call, and the calls. Code and other JSON stay text."""
    bare, mark = _BEGINS_BARE.match(text), _MARK.search(text)
    if bare and bare["name"].removeprefix("functions.") in tools:
        begins = 0
    elif mark and not text.count("`", 0, mark.start()) % 2:
        begins = mark.start()
    else:
        return text, []
    calls, at = [], begins
    while found := _CALL.search(text, at):
        arguments, at = _arguments(text, found.end())
        calls.append((found["name"] or found["function"], arguments))
    return (text[:begins].strip(), calls) if calls else (text, [])


def _arguments(text: str, at: int) -> tuple[str, int]:
    """As JSON, and where they end. Ones that can't be read make a call with a defect."""
    if text.startswith(("}", "</function>"), at):
        return "", at
    if text.startswith("<parameter=", at):
        inside = text[at:].partition("</function>")[0]
        given: Json = dict(_PARAMETER.findall(inside))
        return json.dumps(given) if given else "{", at + len(inside)
    try:
        end = json.JSONDecoder(strict=False).raw_decode(text, at)[1]
    except (ValueError, RecursionError):
        return "{", at
    return text[at:end], end


class _HeldText:
    """Passes streamed text on, up to the first thing that may be a call."""

    def __init__(self, on_text: Callable[[str], None]) -> None:
        self._on_text = on_text
        self._held = ""
        self._began = self._stopped = False

    def add(self, piece: str) -> None:
        self._held = held = self._held + piece
        if self._stopped:
            return
        if not self._began and any(each.startswith(held[: len(each)]) for each in _BARE_OPENINGS):
            self._stopped = held.startswith(_BARE_OPENINGS)
            return
        mark = _MARK.search(held)
        self._began, self._stopped = True, bool(mark)
        last = max(held.rfind("<"), held.rfind("["))
        unsure = last >= 0 and any(each.startswith(held[last:]) for each in _MARKS)
        sure = mark.start() if mark else last if unsure else len(held)
        self._held = held[sure:]
        if sure:
            self._on_text(held[:sure])

    def release(self) -> None:
        if self._held:
            self._on_text(self._held)
