"""Calls tools through the gate of one open app, with no chat and no model."""

from contextlib import asynccontextmanager
from itertools import count

from bot.app import open_app
from bot.approvals.gate import Batch
from bot.platforms.local import LOCAL_PERSON, Script
from tools.builtin import BUILTIN

_batches = count()


class Caller:
    def __init__(self, app, script, clock):
        self.app, self._script, self._clock = app, script, clock

    async def __call__(self, tool, /, **arguments):
        person = await self.app.people.get(self._script.name, LOCAL_PERSON)
        batch = Batch(f"call-{next(_batches)}", person, self._script.place, self._clock())
        return await self.app.gate.call(batch, tool, arguments)

    async def result(self, tool, /, **arguments):
        outcome = await self(tool, **arguments)
        assert outcome.status == "done", outcome
        return outcome.result

    async def error(self, tool, /, **arguments):
        outcome = await self(tool, **arguments)
        assert outcome.status == "failed", outcome
        return outcome.error


@asynccontextmanager
async def calling(settings, clock, tools=BUILTIN, yes=False):
    script, terminal = Script(settings.home), Script(settings.home)
    terminal.name = "terminal"  # where a script's follow-ups go on
    async with open_app(
        settings, [script, terminal], None, clock=clock, tools=tools, yes=yes
    ) as app:
        yield Caller(app, script, clock)
