"""Defines buttons. Each is one function, with its form if it opens one."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from bot.chat.events import Click
from bot.chat.views import Form, View
from bot.commands.registry import Request
from integrations.wording import Text

Press = Callable[[Request, Click], Awaitable[Sequence[View]]]
Ask = Callable[[Request, Click], Awaitable[Form]]
Check = Callable[[Request, Click], Awaitable[object]]


@dataclass(frozen=True)
class ButtonHandler:
    """What a button does, and the form that it opens first, if any."""

    name: str
    press: Press
    """Gives what the clicker alone is then shown. After a crash it runs again."""
    form: Ask | None = None
    check: Check | None = None
    """Runs while the form is open. It gives a `FormError`, or raises about the first input."""
    reopens: bool = True
    """If `press` refuses what was typed, a button opens the form again with it."""
    secret: bool = False
    """What is typed is encrypted before it is stored."""
    shortcut: Text | None = None
    """Its name in every message's menu. The click's target is then the message's link."""


def button(
    name: str,
    *,
    form: Ask | None = None,
    check: Check | None = None,
    reopens: bool = True,
    secret: bool = False,
    shortcut: Text | None = None,
) -> Callable[[Press], ButtonHandler]:
    return lambda press: ButtonHandler(name, press, form, check, reopens, secret, shortcut)
