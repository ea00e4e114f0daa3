"""The ways that a `.env` fails to reach Nodbot, and what `nodbot doctor` says of each."""

import os
import shutil
from pathlib import Path

import pytest

from bot.cli import doctor
from bot.cli.dotenv_faults import dotenv_faults
from integrations.failures import BadInput
from tests.fakes.model import uses
from tests.paths import PROJECT

EXAMPLE = PROJECT / ".env.example"
LINE = "DISCORD_TOKEN=secret-secret-secret-secret"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (folder := tmp_path / "bot").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setattr(os, "environ", {})


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        *((name, LINE, f"is in {name},") for name in (".env.txt", "env", "my.env", "../.env")),
        (".env.example", LINE, "is in .env.example"),
        (".env", f"# Discord\r\n\r\nset {LINE}", "Line 3 of .env is ignored. Write it as DISCORD_"),
        (".env", f"$env:{LINE}", "Line 1"),
        (".env", f"\u200b{LINE}", "Line 1"),
        (".env", "DISCORD_TOKEN: secret", "Line 1"),
        (".env", 'DISCORD_TOKEN="secret', "Line 1"),
        (".env", f"# {LINE}", "behind a #"),
        (".env", f"{LINE}\nDISCORD_TOKEN=", "a later line"),
    ],
)
def test_the_cause_is_named_and_the_value_is_not(name, text, cause):
    Path(name).write_text(text)
    (fault,) = dotenv_faults()
    assert cause in fault
    assert "secret" not in fault


def test_an_empty_variable_that_hides_a_line_is_named():
    Path(".env").write_text(LINE)
    os.environ["DISCORD_TOKEN"] = ""
    assert "in the environment" in next(dotenv_faults())


def test_utf_16_is_named_even_with_no_mark():
    Path(".env").write_text(LINE, "utf-16-le")
    with pytest.raises(BadInput, match="UTF-8"):
        list(dotenv_faults())


def test_a_sound_folder_has_no_faults():
    shutil.copy(EXAMPLE, ".env.example")
    assert list(dotenv_faults()) == []
    Path(".env").write_text(f"{EXAMPLE.read_text()}\nexport {LINE}\nOTHER_PORT=1\nX=PORT\n")
    Path(".env.old").write_text("SLACK_BOT_TOKEN=xoxb-1")
    assert list(dotenv_faults()) == []


async def test_doctor_fails_and_says_that_no_platform_is_set(
    environment, model, monkeypatch, capsys, tmp_path
):
    os.environ.update(environment)
    monkeypatch.setattr("bot.cli.startup.log_to", lambda *_: None)
    model.will(uses("calculate", expression="389 * 27"), "OK")
    (tmp_path / "bot" / ".env.txt").write_text(LINE)
    assert await doctor.main(None) == 1
    first, *_, last = capsys.readouterr().out.splitlines()
    assert first.startswith("FAIL DISCORD_TOKEN is in .env.txt")
    assert last.startswith("warn No platform is set")
