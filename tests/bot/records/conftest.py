import json
import os
from dataclasses import dataclass
from importlib import import_module

import pytest

from bot.cli.main import _parser


@dataclass
class Printed:
    out: bytes
    err: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.decode().splitlines()]


@pytest.fixture
def nodbot(environment, tmp_path, monkeypatch, capsysbinary):
    """Run a command in this process, beside the team's bot. A refusal is raised."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("bot.cli.startup.log_to", lambda *_: None)

    async def run(*words, **settings):
        options = _parser().parse_args(map(str, words))
        with monkeypatch.context() as patch:
            patch.setattr(os, "environ", environment | settings)
            assert await import_module(f"bot.cli.{options.module}").main(options) == 0
        out, err = capsysbinary.readouterr()
        return Printed(out, err.decode())

    return run
