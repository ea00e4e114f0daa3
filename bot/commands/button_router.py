"""Takes a click to its function, and keeps what was typed when a form is refused."""

from collections.abc import Sequence
from contextlib import suppress

from cachetools import TTLCache
from pydantic import TypeAdapter

from bot.chat.events import Click
from bot.chat.views import PASSWORD, Button, Form, FormError, Notice, View
from bot.commands.buttons import ButtonHandler
from bot.commands.registry import Request
from integrations.accounts.vault import Vault
from integrations.failures import Failure
from integrations.wording import Text
from tools.context import Choose, ZoneNeeded

_VALUES = TypeAdapter(dict[str, str])
_NOT_OPENED = Text("The form didn't open in time.", "입력 창이 제때 열리지 않았습니다.")
_AGAIN = Text("Edit", "수정")


class ButtonRouter:
    def __init__(self, verbs: Sequence[ButtonHandler], vault: Vault) -> None:
        self.verbs = {verb.name: verb for verb in verbs}
        self._vault = vault
        self._refused: TTLCache[tuple[str, str, str], dict[str, str]] = TTLCache(1000, 3600)

    async def form_for(self, request: Request, click: Click) -> Form | None:
        ask = self.verbs[click.verb].form
        if ask is None:
            return None
        form, typed = await ask(request, click), self._refused.pop(_slot(click), {})
        inputs = [
            each.model_copy(update={"value": typed.get(each.name, each.value)})
            for each in form.inputs
        ]
        return form.model_copy(update={"inputs": inputs})

    async def form_error(self, request: Request, click: Click) -> FormError | None:
        """A question with buttons is no objection: it is asked once the form has closed."""
        check = self.verbs[click.verb].check
        try:
            with suppress(Choose, ZoneNeeded):
                if check:
                    await check(request, click)
        except Failure as failure:
            return FormError(input=next(iter(click.values or [""])), text=request.say(failure.text))
        return None

    def storable(self, click: Click) -> Click:
        verb = self.verbs.get(click.verb)
        if not (verb and verb.secret and click.values):
            return click
        try:
            sealed = self._vault.seal(_VALUES.dump_json(click.values))
        except Failure:  # with no key; opening the form again says so
            return click.model_copy(update={"values": None})
        return click.model_copy(update={"values": {"sealed": sealed.decode()}})

    async def press(self, request: Request, click: Click) -> Sequence[View]:
        verb = self.verbs[click.verb]
        if verb.secret and click.values:
            opened = _VALUES.validate_json(self._vault.unseal(click.values["sealed"].encode()))
            click = click.model_copy(update={"values": opened})
        if verb.form and click.values is None:
            await verb.form(request, click)  # it didn't open, and this raises why
            return [_reopener(request, click, request.say(_NOT_OPENED))]
        try:
            return await verb.press(request, click)
        except Failure as failure:
            if click.values is None:
                raise
            self._refused[_slot(click)] = {k: v for k, v in click.values.items() if k != PASSWORD}
            return [_reopener(request, click, request.say(failure.text))]


def _slot(click: Click) -> tuple[str, str, str]:
    return click.sender, click.verb, click.target


def _reopener(request: Request, click: Click, text: str) -> Notice:
    again = Button(label=request.say(_AGAIN), verb=click.verb, target=click.target)
    return Notice(text=text, buttons=[again])
