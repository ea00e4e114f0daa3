"""The conversation in the terminal: lines become messages, commands and clicks."""

import asyncio
import re
import signal
import sys
import uuid
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from bot.chat.events import Click, Command, Event, Message
from bot.chat.places import Place
from bot.chat.platform import EventReceiver
from bot.chat.views import PASSWORD, Button, Card, Form, Notice
from bot.platforms.local import LOCAL_PERSON
from bot.platforms.terminal.answers import button_for
from bot.platforms.terminal.keyboard import Keyboard, Pipe
from bot.platforms.terminal.screen import KEYS, Screen, label_of

_PROMPT = "› "
_TOO_EARLY = "That was begun before the card appeared, so it answers nothing."
_CHANGED = "The cards changed while you typed, so that answers nothing."
_COMMAND = re.compile(r"/(?:nod\b)?\s*([a-z0-9-]+(?:\s.*)?|)", re.I | re.S)


class Chat:
    """Reads lines from the terminal, and sends each on as an event."""

    def __init__(
        self, screen: Screen, intake: EventReceiver, idle: Callable[[], Awaitable[None]]
    ) -> None:
        self._screen = screen
        self._intake = intake
        self._idle = idle
        self._input = Keyboard() if sys.stdin.isatty() else Pipe()
        self._put_off: list[Card] = []

    async def run(self) -> None:
        with suppress(EOFError, KeyboardInterrupt):
            await self._settle()
            while True:
                line = (await self._offer_cards() or await self._input.line(_PROMPT)).strip()
                command = _COMMAND.fullmatch(line)
                if line.lower() in ("/quit", "/exit"):
                    return
                if command and (button := self._screen.typed_buttons.get(command[1].lower())):
                    await self._press(button)
                elif command:
                    self._screen.forget_cards()
                    if command[1].lower() == "pending":
                        self._put_off.clear()
                    await self._send(Command(text=command[1], **_envelope()))
                elif line:
                    await self._send(Message(text=line, **_envelope()))
                else:
                    self._put_off.clear()

    async def _offer_cards(self) -> str:
        """Ask about each open card. A line that is no answer puts them off, and is returned."""
        cards = self._screen.open_cards
        while card := next((c for c in cards.values() if c not in self._put_off), None):
            self._put_off = [*(each for each in self._put_off if each.id in cards), card]
            buttons = {KEYS[each.verb]: each for each in card.buttons if each.verb in KEYS}
            if not buttons or "stop_waiting" in (each.verb for each in card.buttons):
                continue
            shown, question = dict(cards), self._screen.question(card, buttons)
            typed = await self._input.at_card(f"{question}\n{_PROMPT}")
            button = button_for(typed.line, buttons)
            if button and (typed.early or cards != shown):
                self._screen.show(Notice(text=_TOO_EARLY if typed.early else _CHANGED))
                self._put_off.remove(card)
            elif button:
                await self._press(button)
            elif typed.line.strip():
                self._put_off = list(cards.values())
                return typed.line
        return ""

    async def _press(self, button: Button) -> None:
        click = Click(verb=button.verb, target=button.target, **_envelope())
        if form := await self._intake.form_for(click):
            try:
                click = await self._fill(form, click)
            except KeyboardInterrupt:  # it leaves the form, and the card is offered again
                self._put_off = [card for card in self._put_off if button not in card.buttons]
                return
        await self._send(click)

    async def _fill(self, form: Form, click: Click) -> Click:
        values, asked = {each.name: each.value for each in form.inputs}, form.inputs
        self._screen.introduce(form)
        while True:
            for each in asked:
                values[each.name] = await self._input.revise(
                    label_of(each), values[each.name], secret=each.name == PASSWORD
                )
            click = click.model_copy(update={"values": values})
            if not (form_error := await self._intake.form_error(click)):
                return click
            self._screen.show(Notice(text=form_error.text))
            asked = [each for each in form.inputs if each.name == form_error.input] or form.inputs

    async def _send(self, event: Event) -> None:
        await self._intake.accept(event)
        await self._settle()

    async def _settle(self) -> None:
        """Ctrl-C stops the answer, and not the program."""
        loop = asyncio.get_running_loop()

        def stop(*_: object) -> None:
            accepting = self._intake.accept(Command(text="stop", **_envelope()))
            asyncio.run_coroutine_threadsafe(accepting, loop)

        usual = signal.signal(signal.SIGINT, stop)
        try:
            with self._screen.working():
                await self._idle()
        finally:
            signal.signal(signal.SIGINT, usual)


def _envelope() -> dict[str, Any]:
    place = Place.direct(LOCAL_PERSON)
    return {"key": f"terminal:{uuid.uuid4().hex}", "sender": LOCAL_PERSON, "place": place}
