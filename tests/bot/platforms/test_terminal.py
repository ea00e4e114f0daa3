"""The terminal's chat at a keyboard, where a card is answered by a whole line."""

import asyncio
import io
from contextlib import asynccontextmanager

import pytest
from prompt_toolkit import PromptSession
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput
from rich.console import Console

from bot.app import open_app
from bot.chat.views import Button, Card, Field
from bot.commands.builtin import COMMANDS
from bot.config.settings import read_settings
from bot.models.catalog import open_catalog
from bot.platforms.terminal.chat import Chat
from bot.platforms.terminal.screen import Screen
from tests.fakes.model import uses

MAIL = {"to": ["kim@example.com"], "subject": "Lunch", "body": "At noon?"}
CTRL_C, CTRL_D, ALT_ENTER = "\x03", "\x04", "\x1b\r"


@pytest.fixture
def chat_with(environment, clock, monkeypatch):
    """Type each string at a prompt of its own, and then leave."""
    monkeypatch.setattr("sys.stdin.isatty", lambda: True, raising=False)
    settings = read_settings(environment)
    screen = Screen(Console(file=io.StringIO()), settings.home)

    async def run(*typed):
        async with (
            _typist([*typed, CTRL_D], monkeypatch),
            open_catalog(settings) as catalog,
            open_app(settings, [screen], catalog, clock=clock) as app,
            asyncio.timeout(60),
        ):
            await Chat(screen, app.intake, app.idle).run()

    return run


@asynccontextmanager
async def _typist(strings, monkeypatch):

    prompt = PromptSession.prompt_async
    with create_pipe_input() as keys, create_app_session(keys, DummyOutput()):

        def once_shown(session, *arguments, **options):
            return prompt(
                session, *arguments, pre_run=lambda: keys.send_text(strings.pop(0)), **options
            )

        monkeypatch.setattr(PromptSession, "prompt_async", once_shown)
        yield
    assert not strings


@pytest.mark.parametrize("line", ["you have the wrong Kim", "actually, don't", "yes but", "네?"])
async def test_anything_but_an_answer_is_a_message(chat_with, model, smtp, line):
    model.will(uses("send_email", **MAIL), "Which one?")
    await chat_with("mail kim\r", f"{line}\r")
    assert line in model.prompt
    assert smtp.mails == []


@pytest.mark.parametrize(("line", "sent"), [(" Yes. ", 1), ("네", 1), ("ㅛ", 1), ("아니요", 0)])
async def test_a_whole_line_answers_in_either_language(chat_with, model, smtp, line, sent):
    model.will(uses("send_email", **MAIL), "Very well.")
    await chat_with("mail kim\r", f"{line}\r")
    assert (len(model.results), len(smtp.mails)) == (1, sent)


@pytest.mark.parametrize(("ahead", "then"), [("y\ryes\r", []), ("y", ["\r"]), ("ye", ["s\r"])])
async def test_what_was_typed_ahead_answers_nothing(chat_with, model, smtp, ahead, then):
    model.will(uses("send_email", **MAIL), "Not sent.")
    await chat_with(f"mail kim\r{ahead}", *then, "n\r")
    assert (len(model.requests), smtp.mails) == (2, [])


@pytest.mark.parametrize(("ahead", "then"), [("on Frida", ["y\r"]), ("on Friday\ry\r", [])])
async def test_a_message_typed_ahead_is_kept_whole(chat_with, model, smtp, ahead, then):
    model.will(uses("send_email", **MAIL), "Which Friday?", *["Pardon?"] * (not then))
    await chat_with(f"mail kim\r{ahead}", *then)
    assert "on Friday" in model.prompt
    assert smtp.mails == []


async def test_ctrl_c_leaves_a_form_and_alt_enter_breaks_a_line(chat_with, model, smtp):
    model.will(uses("send_email", **MAIL), "Sent.")
    abandoned, edited = ("e\r", CTRL_C), ("e\r", "\r", "\r", "\r", f"{ALT_ENTER}Ana\r", *["\r"] * 6)
    await chat_with("mail kim\r", *abandoned, *edited, "y\r")
    assert model.results[0]["asker_changed_arguments_to"] == {"body": "At noon?\nAna"}
    assert len(smtp.mails) == 1


async def test_pending_brings_back_a_card_that_was_put_off(chat_with, model, smtp):
    model.will(uses("send_email", **MAIL), "Sent.")
    await chat_with("mail kim\r", "\r", "/pending\r", "y\r")
    assert len(smtp.mails) == 1


async def test_a_reminders_time_is_changed_from_its_receipt(chat_with, model):
    model.will(uses("list_reminders"), "Here.")
    changed = ("/change\r", "\x15tomorrow 4pm\r", "\r")
    await chat_with("/remind tomorrow 3pm tea\r", *changed, "my reminders?\r")
    assert [each["when"][:16] for each in model.results[0]["reminders"]] == ["2027-02-11T16:00"]


async def test_every_command_is_taken_for_one(chat_with, model):
    await chat_with(*(f"/{name}\r" for name in COMMANDS if name != "usage"))
    assert model.requests == []


def test_a_cards_keys_fit_the_screen_and_name_it_once_it_is_not_the_last(tmp_path):
    screen = Screen(Console(file=io.StringIO(), width=30), tmp_path)
    keys = {"y": Button(label="Approve", verb="approve", target="1")}
    keys["w"] = Button(label="Deny with reason", verb="explain", target="1")
    field = Field(label="To", value="kim\x1b")
    card = Card(id="1", title="Mail", fields=[field], status="", buttons=[*keys.values()])
    screen.show(card)
    choices = "[y] Approve   \n[w] Deny with reason   \n[Enter] Later   "
    assert screen.question(card, keys) == choices
    assert screen.question(card, keys) == f"Mail · kim\n{choices}"
