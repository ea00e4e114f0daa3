"""A real model, on the CPU."""

import asyncio
import json

import pytest

pytestmark = [pytest.mark.embedded_model, pytest.mark.usefixtures("from_scratch")]
EMBEDDED = {
    "OPENAI_API_KEY": "",
    "OPENAI_BASE_URL": "",
    "NODBOT_LOCAL_MODEL": "HuggingFaceTB/SmolLM2-1.7B-Instruct",
}


async def test_it_calls_a_tool_and_answers_from_the_result(shell):
    ran = await shell.run("ask", "What is 389 times 27?", "--json", seconds=1500, **EMBEDDED)
    assert ran.status == 0, ran.err
    report = json.loads(ran.out)
    step = report["steps"][0]
    assert (step["tool"], step["result"]) == ("calculate", {"result": "10503"})
    assert "10503" in report["reply"].replace(",", "")


async def test_its_process_ends_when_nodbot_is_killed(shell):
    chat = await shell.start(**EMBEDDED)
    await asyncio.wait_for(chat.stdout.readuntil(b"SmolLM2"), 1500)
    chat.kill()
    # The child shares this pipe, so it closes only when both have ended.
    await asyncio.wait_for(chat.stderr.read(), 30)
    assert chat.stderr.at_eof()


async def test_a_wrong_name_is_one_line(shell):
    ran = await shell.run("ask", "hello", **EMBEDDED | {"NODBOT_LOCAL_MODEL": "no such model"})
    (line,) = ran.err.splitlines()
    assert (ran.status, line.split()[0]) == (2, "NODBOT_LOCAL_MODEL")
