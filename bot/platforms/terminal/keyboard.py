"""Reads lines, from a person or from a pipe."""

import asyncio
import re
import sys
import threading
from collections import deque
from dataclasses import dataclass

from prompt_toolkit import PromptSession
from prompt_toolkit.input.typeahead import get_typeahead
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.patch_stdout import patch_stdout

from integrations.wording import well_formed

_MAX_LINE = 1_000_000
_NEW_LINE = KeyBindings()


@_NEW_LINE.add("escape", "enter")
def _break_line(event: KeyPressEvent) -> None:
    event.current_buffer.newline(copy_margin=False)


@dataclass(frozen=True)
class Typed:
    """A line that was read at a card."""

    line: str
    early: bool = False
    """It was begun before the card appeared."""


class Keyboard:
    """What arrives while it waits, such as a reminder, is printed above the line being typed."""

    def __init__(self) -> None:
        self._lines: PromptSession[str] = PromptSession(key_bindings=_NEW_LINE)
        self._early: deque[str] = deque()
        self._begun = ""

    async def line(self, prompt: str) -> str:
        if self._early:
            print(prompt + self._early[0], flush=True)
            return self._early.popleft()
        begun, self._begun = self._begun, ""
        with patch_stdout(raw=True):
            return well_formed(await self._lines.prompt_async(prompt, default=begun))

    async def revise(self, prompt: str, text: str, *, secret: bool) -> str:
        session = PromptSession[str](is_password=secret, key_bindings=_NEW_LINE)
        with patch_stdout(raw=True):
            return well_formed(await session.prompt_async(prompt, default=text))

    async def at_card(self, prompt: str) -> Typed:
        """What was typed ahead is kept, or the end of "Frida" and "y" would be a line by itself."""
        *whole, self._begun = re.split(r"[\r\n]", self._begun + self._typed_ahead())
        self._early.extend(filter(str.strip, whole))
        early = bool(self._early or self._begun)
        return Typed(await self.line(prompt), early)

    def _typed_ahead(self) -> str:
        source = self._lines.input
        keys, text = get_typeahead(source), ""
        with source.raw_mode():
            while len(keys) < _MAX_LINE and not source.closed and (more := source.read_keys()):
                keys += more
        for each in keys:
            if each.key == Keys.Backspace:
                text = text[:-1]
            elif each.key in (Keys.Enter, Keys.ControlJ, Keys.BracketedPaste) or len(each.key) == 1:
                text += each.data
        return well_formed(text)


class Pipe:
    """Standard input when it is no terminal. A script writes a card's answer in advance."""

    async def line(self, prompt: str, *, secret: bool = False) -> str:
        line = await _read_line()
        print(prompt if secret else prompt + line, flush=True)
        return line

    async def revise(self, prompt: str, text: str, *, secret: bool) -> str:
        """An empty line keeps the text."""
        return await self.line(prompt, secret=secret) or text

    async def at_card(self, prompt: str) -> Typed:
        return Typed(await self.line(prompt))


async def _read_line() -> str:
    # A daemon thread, because the loop's own pool would keep the process alive until a line came.
    loop = asyncio.get_running_loop()
    arrived = asyncio.Queue[bytes](1)
    source = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)

    def read() -> None:
        loop.call_soon_threadsafe(arrived.put_nowait, source.readline(_MAX_LINE))

    threading.Thread(target=read, daemon=True).start()
    if not (line := await arrived.get()):
        raise EOFError
    return line.decode("utf-8-sig", "replace").rstrip("\r\n")
