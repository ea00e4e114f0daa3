"""The public sets, read as cases. No model is scored here."""

from dataclasses import replace

import pytest

from benchmarks import bfcl, functionchat
from benchmarks.public_sets import DATA
from benchmarks.workbench import WorkBench
from bot.evaluation.cases import sample
from bot.evaluation.questions import prepared
from bot.evaluation.running import attempt
from tests.bot.evaluation.conftest import playing, right_steps
from tools.builtin import BUILTIN

pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason=f"the public data isn't at {DATA}")


async def test_our_tools_can_express_workbenchs_right_answers(settings):
    """A check of the tools, not a model's score. `--replay` runs every task."""
    bench = WorkBench(DATA / "workbench")
    source = bench.source()
    each_tool = {call.tool: case for case in source.cases for call in case.calls}
    assert (len(source.cases), len(each_tool)) == (172, 7)
    async with prepared([replace(source, cases=[*each_tool.values()])], settings, BUILTIN) as made:
        for question in made:
            assert bench.is_reached(question), question.case.id
            assert not bench.is_reached(replace(question, changes=question.changes[1:]))


@pytest.mark.parametrize(
    ("script", "folder", "count"), [(bfcl, "bfcl", 693), (functionchat, "functionchat", 732)]
)
async def test_a_sets_own_answers_pass(settings, script, folder, count):
    source = script.source(DATA / folder)
    assert len(source.cases) == count
    async with prepared(sample([source], 4), settings, {}) as questions:
        for question in questions:
            assert (await attempt(playing(*right_steps(question)), question)).passed
