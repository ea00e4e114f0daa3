"""`nodbot chat`: the same core, in the terminal."""

from argparse import Namespace
from contextlib import AsyncExitStack, suppress
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler
from pathlib import Path

from rich.console import Console

from bot.app import App, only_process_for, open_app, smtp_server
from bot.config.settings import Settings, load_settings
from bot.diagnostics.logs import log_to
from bot.extensions import extended
from bot.models.catalog import configured_models, open_catalog
from bot.platforms.local import LOCAL_PERSON
from bot.platforms.terminal.chat import Chat
from bot.platforms.terminal.screen import Screen
from integrations.failures import Failure
from integrations.private_files import create_private
from integrations.wording import Text
from tools.builtin import BUILTIN

_SUGGESTIONS = Text(
    "Try:\n  Remind me in 10 minutes to stretch\n"
    "  Put lunch on my calendar tomorrow at noon\n  What is 18% of 2,450?",
    "이렇게 말해 보세요:\n  10분 뒤에 스트레칭하라고 알려줘\n"
    "  내일 정오에 점심 약속 일정 넣어줘\n  2,450의 18%는 얼마야?",
)


class _PrivateLog(RotatingFileHandler):
    def _open(self) -> TextIOWrapper:
        """It is called again each time that the log is rotated."""
        create_private(Path(self.baseFilename))
        return super()._open()


async def main(options: Namespace) -> int:
    settings = load_settings()
    screen = Screen(Console(highlight=False, markup=False, emoji=False), settings.home)
    with only_process_for(screen.name, settings):
        log = _PrivateLog(settings.home / "nodbot.log", "a", 1_000_000, 1, "utf-8")
        log_to(log, settings.secrets)
        if smtp := smtp_server(settings):
            await smtp.check()
        if any(each.vendor == "embedded" for each in configured_models(settings).values()):
            screen.console.print("Loading the embedded model…", style="dim")
        async with (
            extended(BUILTIN, settings) as tools,
            open_catalog(settings) as catalog,
            open_app(settings, [screen], catalog, tools=tools) as app,
        ):
            model = catalog.name if catalog else "no model"
            screen.console.print(f"Nodbot · {model} · /help · Ctrl-D leaves", style="bold")
            person = await app.people.get(screen.name, LOCAL_PERSON)
            with screen.working():
                await app.warm_model(person.language, screen)
            if catalog and not await app.history.last_of(LOCAL_PERSON):
                screen.console.print(_SUGGESTIONS[person.language], style="dim")
            for card in await app.actions.cards(await app.actions.waiting_for(LOCAL_PERSON)):
                screen.show(card)
            async with app.serving(), AsyncExitStack() as stack:
                if app.accounts.apps:
                    await _await_browsers(stack, app, settings)
                await Chat(screen, app.intake, app.idle).run()
    return 0


async def _await_browsers(stack: AsyncExitStack, app: App, settings: Settings) -> None:
    from bot.server import link_pages, web

    routes = link_pages.routes(app.linking, app.people, settings.tool_seconds)
    with suppress(Failure):  # `nodbot run` has the port, and takes the callback just as well
        await stack.enter_async_context(web.listen("127.0.0.1", settings.web_port, routes))
