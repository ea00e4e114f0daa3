"""The menu as `/nod`, a native command group."""

import inspect
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

import discord
from discord import app_commands
from discord.app_commands import Choice, locale_str

from bot.chat.menu import MenuEntry
from integrations.wording import Text

Run = Callable[[discord.Interaction, str, dict[str, str]], Awaitable[None]]
Press = Callable[[discord.Interaction, str, discord.Message], Awaitable[None]]
Suggest = Callable[[discord.Interaction, str, str, str], Awaitable[Mapping[str, str]]]

_MORE = Text("Records, costs and rarer settings", "기록, 비용, 기타 설정")
_SUMMARY = Text("Ask Nodbot", "Nodbot에게 요청하기")


class Korean(app_commands.Translator):
    """Gives Discord the Korean names of the commands."""

    async def translate(
        self, string: locale_str, locale: discord.Locale, context: object
    ) -> str | None:
        return string.extras.get("ko") if locale is discord.Locale.korean else None


def group(menu: Sequence[MenuEntry], run: Run, suggest: Suggest) -> app_commands.Group:
    nod = app_commands.Group(name="nod", description=_both(_SUMMARY))
    more = app_commands.Group(name="more", description=_both(_MORE), parent=nod)
    for entry in menu:  # a group holds 25
        (more if entry.rare else nod).add_command(_command(entry, run, suggest))
    return nod


def digest(entry: MenuEntry) -> str:
    return repr((entry.name, entry.summary, entry.options, entry.rare))


def shortcut(verb: str, name: Text, press: Press) -> app_commands.ContextMenu:
    async def callback(interaction: discord.Interaction, said: discord.Message) -> None:
        await press(interaction, verb, said)

    return app_commands.ContextMenu(name=_both(name), callback=callback)


def _command(entry: MenuEntry, run: Run, suggest: Suggest) -> app_commands.Command[Any, ..., None]:
    async def callback(interaction: discord.Interaction, **options: str) -> None:
        await run(interaction, entry.name, options)

    def completer(option: str) -> Callable[[discord.Interaction, str], Any]:
        async def complete(interaction: discord.Interaction, typed: str) -> list[Choice[str]]:
            return _choices(await suggest(interaction, entry.name, option, typed))

        return complete

    # discord.py reads a command's options from its function's signature.
    keyword, empty = inspect.Parameter.KEYWORD_ONLY, inspect.Parameter.empty
    first, _ = inspect.signature(callback).parameters.values()
    parameters = [
        inspect.Parameter(
            each.name, keyword, annotation=str, default=empty if each.required else ""
        )
        for each in entry.options
    ]
    vars(callback)["__signature__"] = inspect.Signature([first, *parameters])
    for each in entry.options:
        app_commands.describe(**{each.name: _both(each.description)})(callback)
        if each.choices:
            app_commands.choices(**{each.name: _choices(each.choices)})(callback)
        if each.suggests:
            app_commands.autocomplete(**{each.name: completer(each.name)})(callback)
    return app_commands.Command(
        name=entry.name, description=_both(entry.summary), callback=callback
    )


def _both(text: Text) -> locale_str:
    return locale_str(text.en, ko=text.ko)


def _choices(labels: Mapping[str, str]) -> list[Choice[str]]:
    fitting = [(value, label) for value, label in labels.items() if 0 < len(value) <= 100]
    return [Choice(name=label[:100], value=value) for value, label in fitting[:25]]
