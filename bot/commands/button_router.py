"""Takes a click to its handler, and keeps what was typed when a form is refused."""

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
_UNKNOWN = Text(
    "That button no longer works, so nothing was done. Please ask again.",
    "더 이상 쓸 수 없는 버튼이어서 실행하지 않았습니다. 다시 요청해 주세요.",
)
_AGAIN = Text("Edit", "수정")


class ButtonRouter:
    """Takes every click to the handler of its verb."""

    def __init__(self, handlers: Sequence[ButtonHandler], vault: Vault) -> None:
        self.handlers = {handler.name: handler for handler in handlers}
        if len(self.handlers) < len(handlers):
            raise ValueError("Two buttons have one name.")
        self._vault = vault
        self._refused: TTLCache[tuple[str, str, str], dict[str, str]] = TTLCache(1000, 3600)

    def opens_a_form(self, click: Click) -> bool:
        return click.verb in self.handlers and self.handlers[click.verb].form is not None

    async def form_for(self, request: Request, click: Click) -> Form:
        ask = self.handlers[click.verb].form
        assert ask
        form, typed = await ask(request, click), self._refused.pop(_form_key(click), {})
        inputs = [
            each.model_copy(update={"value": typed.get(each.name, each.value)})
            for each in form.inputs
        ]
        return form.model_copy(update={"inputs": inputs})

    async def form_error(self, request: Request, click: Click) -> FormError | None:
        """What is wrong with an open form. A question with buttons waits until it has closed."""
        check = self.handlers[click.verb].check if click.verb in self.handlers else None
        try:
            with suppress(Choose, ZoneNeeded):
                if check and isinstance(found := await check(request, click), FormError):
                    return found
        except Failure as failure:
            if not self.handlers[click.verb].reopens:
                raise
            return FormError(input=next(iter(click.values or [""])), text=request.say(failure.text))
        return None

    def storable(self, click: Click) -> Click:
        handler = self.handlers.get(click.verb)
        if not (handler and handler.secret and click.values):
            return click
        try:
            sealed = self._vault.seal(_VALUES.dump_json(click.values))
        except Failure:  # with no key; opening the form again says so
            return click.model_copy(update={"values": None})
        return click.model_copy(update={"values": {"sealed": sealed.decode()}})

    async def press(self, request: Request, click: Click) -> Sequence[View]:
        if (handler := self.handlers.get(click.verb)) is None:
            raise Failure(_UNKNOWN)
        if handler.secret and click.values:
            opened = _VALUES.validate_json(self._vault.unseal(click.values["sealed"].encode()))
            click = click.model_copy(update={"values": opened})
        if handler.form and click.values is None:
            await handler.form(request, click)  # it didn't open, and this raises why
            return [_reopener(request, click, request.say(_NOT_OPENED))]
        try:
            return await handler.press(request, click)
        except Failure as failure:
            if click.values is None or not handler.reopens:
                raise
            self._refused[_form_key(click)] = {
                k: v for k, v in click.values.items() if k != PASSWORD
            }
            return [_reopener(request, click, request.say(failure.text))]


def _form_key(click: Click) -> tuple[str, str, str]:
    return click.sender, click.verb, click.target


def _reopener(request: Request, click: Click, text: str) -> Notice:
    again = Button(label=request.say(_AGAIN), verb=click.verb, target=click.target)
    return Notice(text=text, buttons=[again])
