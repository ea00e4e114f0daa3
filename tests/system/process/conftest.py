"""These tests run `nodbot` as a process, on the real clock.

Importing is most of what a start costs, so it is forked unless a test names a `program`.
"""

import asyncio
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from integrations.clock import system_clock
from tests.fakes.forking import Forked

NODBOT = Path(sys.executable).with_name("nodbot")
_INHERITED = ("PATH", "HOME", "HF_", "XDG_", "SSL_", "REQUESTS_CA", "UV", "SYSTEMROOT")


@dataclass
class Ran:
    status: int
    out: str
    err: str


class Shell:
    def __init__(self, folder, environment):
        self.folder = folder
        self.program = None
        inherited = {k: v for k, v in os.environ.items() if k.startswith(_INHERITED)}
        self.environment = inherited | {"TZ": "UTC", "COLUMNS": "120"} | environment
        self.started = []

    async def start(self, *arguments, program=None, **settings):
        environment, program = self.environment | settings, program or self.program
        if program:
            pipes = dict.fromkeys(["stdin", "stdout", "stderr"], asyncio.subprocess.PIPE)
            process = await asyncio.create_subprocess_exec(
                program, *arguments, cwd=self.folder, env=environment, **pipes
            )
        else:
            process = await Forked().start(arguments, self.folder, environment)
        self.started.append(process)
        return process

    async def run(self, *arguments, typed="", seconds=60, **options):
        process = await self.start(*arguments, **options)
        out, err = await asyncio.wait_for(process.communicate(typed.encode()), seconds)
        return Ran(process.returncode, out.decode(), err.decode())


@pytest.fixture
def clock():
    return system_clock


@pytest.fixture
def from_scratch(shell):
    shell.program = NODBOT


@pytest.fixture
async def shell(tmp_path, environment):
    shell = Shell(tmp_path, environment)
    yield shell
    for process in shell.started:
        if process.returncode is None:
            process.kill()
        await process.communicate()
