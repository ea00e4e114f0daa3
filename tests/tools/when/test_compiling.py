import asyncio

import pytest

from tools import Context, tool
from tools.reminders.timing import When
from tools.when.parts import Parts
from tools.when.pieces import Grammar


@tool(category="test")
async def wake(ctx: Context, when: When | None = None, text: str = "") -> None:
    """Takes a time, or doesn't."""


@pytest.fixture
def untried(monkeypatch):
    grammar = Grammar("")
    for word in ("one", "two", "three"):
        grammar.fixed(word, Parts())
    monkeypatch.setattr("tools.when.compiling.grammars_for", lambda _: [grammar])
    return grammar


async def test_other_work_runs_between_the_forms_of_a_first_time(untried):
    loop, compiled = asyncio.get_running_loop(), []

    def look():
        compiled.append(sum("pattern" in vars(form) for form in untried.forms))
        if len(compiled) < 3:
            loop.call_soon(look)

    loop.call_soon(look)
    await wake.get_ready_for({"when": "tomorrow"})
    assert compiled == [1, 2, 3]


async def test_a_call_without_a_time_compiles_nothing(untried):
    await wake.get_ready_for({"text": "tomorrow"})
    assert len(list(untried.compile_one_by_one())) == 3
