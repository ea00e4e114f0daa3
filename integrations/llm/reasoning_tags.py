"""Separates an answer from the reasoning that some servers put before it, in tags."""

import re

_TAGS = ("<think>", "<thinking>", "<reasoning>", "<thought>")
_UNOPENED = re.compile(r"\A(?:(?!<think>|```).)*?^</think>\s*", re.S | re.M)


class ReasoningFilter:
    """Takes streamed text, and gives on only the answer. A tag within the answer is plain text."""

    def __init__(self) -> None:
        self._held = ""
        self._closing = ""
        """The tag that will end the reasoning that is being read."""
        self._answering = False

    def answer_in(self, piece: str) -> str:
        if self._answering:
            return piece
        self._held += piece
        while True:
            if self._closing:
                _, closed, after = self._held.partition(self._closing)
                if not closed:
                    self._held = self._held[-len(self._closing) :]
                    return ""
                self._held, self._closing = after, ""
            self._held = self._held.lstrip()
            if tag := next(filter(self._held.startswith, _TAGS), None):
                self._held, self._closing = self._held.removeprefix(tag), f"</{tag[1:]}"
            elif any(each.startswith(self._held) for each in _TAGS):
                return ""
            else:
                answer, self._held, self._answering = self._held, "", True
                return answer

    @property
    def rest(self) -> str:
        """At the stream's end: what only looked like the start of a tag."""
        return "" if self._closing else self._held


def without_unopened_reasoning(text: str) -> str:
    """Where a chat template writes `<think>` itself, only the closing tag is streamed."""
    return _UNOPENED.sub("", text) if "</think>" in text else text
