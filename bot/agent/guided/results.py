"""Puts a call's outcome into words, with no model, so that nothing in them is made up."""

from collections.abc import Iterator

from bot.toolbox.outcome import Outcome, State
from integrations.wording import Language, Text, shortened
from tools import Effect
from tools.registry import Tool

_MAX_CHARACTERS = 3000
_DONE = Text("{title}: done.", "{title}: 완료했습니다.")
_NOT_DONE = Text("All right, I haven't done it.", "알겠습니다. 실행하지 않았습니다.")
_PICK = Text("Pick the one that you mean.", "원하시는 것을 골라 주세요.")


def in_words(outcome: Outcome, tool: Tool | None, language: Language) -> str:
    if outcome.asked:
        return _PICK[language]
    if outcome.status is not State.DONE or tool is None:
        return outcome.error or _NOT_DONE[language]
    if tool.show:
        return shortened(tool.show(language, outcome.arguments, outcome.result), _MAX_CHARACTERS)
    if tool.effect is not Effect.READ:
        return outcome.note or _DONE.format(title=tool.title)[language]
    return shortened("\n".join(_lines(outcome.result)), _MAX_CHARACTERS) or "–"


def _lines(value: object, label: str = "") -> Iterator[str]:
    """Any result, as a line for each value."""
    if isinstance(value, dict):
        for name, each in value.items():
            yield from _lines(each, f"{name.replace('_', ' ')}: ") if name != "untrusted" else ()
    elif isinstance(value, list):
        yield from (f"• {', '.join(_lines(each))}" for each in value)
    elif value is not None:
        yield f"{label}{value}"
