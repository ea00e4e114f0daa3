"""Any answer arrives whole, within the platform's limits, with balanced fences and no mass ping.

The rigs refuse an oversized message and record any live mass mention as a fault.
"""

import random

import pytest

from tests.fakes.answers import WORD, answer
from tests.fakes.model import uses


@pytest.mark.parametrize(("seed", "length"), [(1, 3000), (2, 20_000), (3, 100_000)])
async def test_an_answer_arrives_whole(team, model, seed, length):
    text = answer(random.Random(seed), length)
    model.will(text)
    await team.dm("ana", "go")
    in_a_file = "".join(content.decode() for _, content in team.chat.files)
    assert bool(in_a_file) == (length > 3000)
    assert WORD.findall(in_a_file or "".join(m.text for m in team.dms("ana"))) == WORD.findall(text)


async def test_a_model_that_loops_gives_one_message_and_one_file(team, model):
    model.will("```\n" + "Again and again.\n" * 15_000)
    await team.dm("ana", "go")
    (opening, _), ((name, content),) = team.dms("ana"), team.chat.files
    assert "Again and again." in opening.text
    assert opening.text.endswith("cut this answer off.)")
    assert (name, len(content) // 1000) == ("answer.md", 128)


async def test_a_long_private_answer_is_shared_with_its_file(team, model):
    model.will(uses("list_events", start="today"), text := "Busy. " * 4000 + "Done.")
    thread = await team.mention("ana", "my day?")
    opening, _ = team.dms("ana")
    await team.click("ana", opening, "Share")
    assert team.chat.files == [("answer.md", text.encode())] * 2
    assert team.thread(thread)[-2].text.endswith("answer.md\nShared by Ana")
