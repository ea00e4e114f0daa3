"""`nodbot init`: ask for what Nodbot needs, and write each answer to `.env`."""

import base64
import getpass
import signal
import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from dotenv import set_key

from bot.config.environment import read_dotenv
from bot.config.settings import read_settings
from integrations.failures import BadInput, Failure

_ENV = Path(".env")
_SLACK = """
Slack
1. Open this link, choose the workspace and create the app:
{link}
2. Under OAuth & Permissions, install it and copy the bot token."""
_DISCORD = """
Discord
1. Create an app at https://discord.com/developers/applications
2. On its Bot page, reset the token and copy it. There, turn on Message Content Intent and
   Server Members Intent if you can: without them Nodbot can't read channels or list members."""


async def main(options: Namespace) -> int:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # asyncio's would wait for Enter
    print("Answers go to .env in this folder. Enter keeps what is there.")
    again = any(read_dotenv().values())
    try:
        places = "slack", "discord", "both", "terminal"
        where = _choose("Where will people use Nodbot?", places, _saved_place())
        if where in ("slack", "both"):
            _slack()
        if where in ("discord", "both"):
            _discord()
        _model(again=again)
        print("\nMail (optional). Without a server, mail is saved and not delivered.")
        if _ask("MAIL_FROM", "the address to send from", optional=True):
            _ask("SMTP_URL", "such as smtps://user:password@host", secret=True, optional=True)
    except EOFError:
        raise BadInput("The answers ended early. Those given so far are in .env.") from None
    start = "nodbot" if where == "terminal" else "nodbot run"
    print(f"\nDone. Check it with `nodbot doctor`, then start it with `{start}`.")
    return 0


def _saved_place() -> str:
    saved = read_dotenv()
    if saved.get("DISCORD_TOKEN"):
        return "both" if saved.get("SLACK_BOT_TOKEN") else "discord"
    set_up = any(map(saved.get, ("OPENAI_API_KEY", "OPENAI_BASE_URL", "MAIL_FROM")))
    return "terminal" if set_up and not saved.get("SLACK_BOT_TOKEN") else "slack"


def _slack() -> None:
    from bot.platforms.slack.setup import manifest_link

    question, url = "How should Slack reach it? A socket needs no public address.", ""
    saved = read_dotenv()
    by_http = saved.get("SLACK_SIGNING_SECRET") and not saved.get("SLACK_APP_TOKEN")
    if _choose(question, ("socket", "http"), "http" if by_http else "socket") == "http":
        url = _ask("NODBOT_PUBLIC_URL", "such as https://nodbot.example.com")
    print(_SLACK.format(link=manifest_link(url)))
    _ask("SLACK_BOT_TOKEN", "xoxb-…", secret=True, prefix="xoxb-")
    if url:
        print("3. Under Basic Information, copy the signing secret.")
        _ask("SLACK_SIGNING_SECRET", "letters and digits", secret=True)
        _save("SLACK_APP_TOKEN", "")
    else:
        print("3. Under Basic Information, make an app-level token with connections:write.")
        _ask("SLACK_APP_TOKEN", "xapp-…", secret=True, prefix="xapp-")


def _discord() -> None:
    from bot.platforms.discord.setup import invite_link

    print(_DISCORD)
    while not (
        application := _application_in(_ask("DISCORD_TOKEN", "from the Bot page", secret=True))
    ):
        print("That is no bot token, which has three parts joined by dots.")
    print(f"3. Invite it to each server:\n{invite_link(application)}")
    print("4. With Developer Mode on, right-click each server and copy its id.")
    _ask("DISCORD_GUILDS", "ids, parted by commas")


def _application_in(token: str) -> int | None:
    """Read the application's id from the start of a bot token. None if it isn't one."""
    try:
        head, _, _ = token.split(".")
        return int(base64.urlsafe_b64decode(head + "=="))
    except ValueError:
        return None


def _model(*, again: bool) -> None:
    """Ask for the model. A key that was given for one server is never kept for another."""
    question = "\nWhich model? Other is any OpenAI-compatible server."
    before = read_dotenv().get("OPENAI_BASE_URL", "")
    usual = "embedded" if again and not read_dotenv().get("OPENAI_API_KEY") else "openai"
    kind = _choose(question, ("openai", "other", "embedded"), "other" if before else usual)
    url = _ask("OPENAI_BASE_URL", "such as http://localhost:11434/v1") if kind == "other" else ""
    if kind == "embedded" or url != before:
        _save("OPENAI_API_KEY", "")
        _save("NODBOT_MODEL", "")
        _save("OPENAI_BASE_URL", url)
    if kind == "other":
        _ask("NODBOT_MODEL", "its name there")
        _ask("OPENAI_API_KEY", "if it needs one", secret=True, optional=True)
    elif kind == "openai":
        _ask("OPENAI_API_KEY", "sk-…", secret=True)


def _choose(question: str, choices: Sequence[str], default: str) -> str:
    menu = "  ".join(f"{number}) {choice}" for number, choice in enumerate(choices, start=1))
    while True:
        answer = input(f"{question}\n{menu} [{default}]: ").strip().lower() or default
        for number, choice in enumerate(choices, start=1):
            if answer == str(number) or choice.startswith(answer):
                return choice
        print(f"Type a number from 1 to {len(choices)}.")


def _ask(
    name: str, hint: str, *, secret: bool = False, optional: bool = False, prefix: str = ""
) -> str:
    saved = read_dotenv()
    known = saved.get(name, "")
    prompt = f"{name} ({hint})" + (f" [{'set' if secret else known}]: " if known else ": ")
    read = getpass.getpass if secret and sys.stdin.isatty() else input
    while True:
        value = read(prompt).strip().strip("\"'") or known
        try:
            if not value and not optional:
                raise BadInput(f"{name} is needed.")
            if not value.startswith(prefix):
                raise BadInput(f"{name} begins with {prefix}")
            # Some settings are valid only beside one of these.
            partners = ("OPENAI_BASE_URL", "MAIL_FROM")
            read_settings({each: saved.get(each, "") for each in partners} | {name: value})
        except BadInput as error:
            print(error)
        else:
            _save(name, value)
            return value


def _save(name: str, value: str) -> None:
    if value != read_dotenv().get(name, ""):
        try:
            _ENV.touch(mode=0o600)
            set_key(_ENV, name, value, quote_mode="auto")
        except OSError as error:
            raise Failure(f".env can't be written ({error.strerror}). Check the folder.") from error
