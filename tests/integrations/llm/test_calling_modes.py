"""One suite for both APIs and all three ways of calling tools."""

import pytest

from integrations.llm import json_calling, react_calling
from integrations.llm.messages import AssistantMessage
from integrations.llm.model import Completion, ModelRequest
from tests.fakes.model import call, calls, uses

MAIL = {"to": ["kim@example.com"], "subject": "합계", "body": 'Line one\n"two" {}'}


@pytest.mark.parametrize("mode", ["native", "json", "react"])
@pytest.mark.parametrize("api", ["chat", "responses"])
async def test_reads_a_mended_call_a_card_a_restart_and_an_answer(team, model, smtp, api, mode):
    await team.restart(NODBOT_MODEL_API=api, NODBOT_CALLING=mode)
    model.will(
        "Hello.",
        calls(call("calculate", expression="137*45"), call("get_weather", city="Oslo")),
        uses("send_email", **MAIL | {"to": ["kim"]}),
        uses("send_email", **MAIL),
    )
    await team.dm("ana", "hello")
    await team.dm("ana", "work it out and mail it")
    assert all(each in model.prompt for each in ("6165", "humidity", "name@example.com"))
    assert ("tools" in model.requests[-1]) == (mode == "native")
    assert smtp.mails == []
    await team.restart()
    model.will("Sent: **6165**\nAction stations.")
    await team.click("ana", team.dms("ana")[-1], "Approve")
    assert len(smtp.mails) == 1
    first, _, last = (each.text for each in team.dms("ana"))
    assert (first, last) == ("Hello.", "Sent: 6165\nAction stations.")


@pytest.mark.parametrize(("lacks", "requests"), [({"tools"}, 1), ({"tools", "response_format"}, 2)])
async def test_a_model_that_refuses_a_mode_gets_the_next_from_then_on(team, model, lacks, requests):
    model.lacks = lacks
    model.will(uses("calculate", expression="6*7"), "42!", "Bye.")
    await team.dm("ana", "6 times 7")
    await team.dm("ana", "bye")
    assert [each.text for each in team.dms("ana")] == ["42!", "Bye."]
    assert model.refused == requests


class Writes:
    def __init__(self, text):
        self.text = text

    async def complete(self, request):
        for letter in self.text:
            request.on_text(letter)
        return Completion(AssistantMessage(self.text))


@pytest.mark.parametrize(
    ("mode", "written", "text", "made"),
    [
        (react_calling, "Hi there.", "Hi there.", []),
        (react_calling, "Action: None\nFinal Answer: Hi", "Hi", []),
        (
            react_calling,
            '**Action:** `a`\n**Action Input:** ```json\n{"x": 1}\n```',
            "",
            [{"x": 1}],
        ),
        (
            react_calling,
            'Action: a\nAction Input: {"x": 1}\nObservation: 2\nFinal Answer: 2',
            "",
            [{"x": 1}],
        ),
        (
            react_calling,
            "Final Answer: It said\nAction: a\nAction Input: {}",
            "It said\nAction: a\nAction Input: {}",
            [],
        ),
        (react_calling, 'Action: a\nAction Input: {"x": "cut', "", [None]),
        (react_calling, '{"name": "a", "arguments": {"x": 1}, "id": 1}', "", [{"x": 1}]),
        (
            react_calling,
            '<tool_call>[{"name":"a","parameters":{"x":1}}, {"name":"a","arguments":{}}]',
            "",
            [{"x": 1}, {}],
        ),
        (react_calling, '{"name": "Kim", "age": 3}', '{"name": "Kim", "age": 3}', []),
        (react_calling, 'Use {"name":"a","arguments":{}}', 'Use {"name":"a","arguments":{}}', []),
        (json_calling, "Plain words.", "Plain words.", []),
        (
            json_calling,
            '```json\n{"calls": [{"tool": "a", "arguments": {"x": 1, "y": null}}]}\n```',
            "",
            [{"x": 1}],
        ),
        (
            json_calling,
            '{"calls": [{"tool": "a", "arguments": "{\\"x\\": 1}"}], "answer": ""}',
            "",
            [{"x": 1}],
        ),
        (
            json_calling,
            '{"answer": "", "calls": [{"tool": "a", "arguments": {"x": 12, "y": "zz"}}]}',
            "",
            [{"x": 12, "y": "zz"}],
        ),
        (json_calling, '{"calls": [{"tool": "a", "arguments": {"x": "cut', "", [None]),
    ],
)
async def test_untidy_text(mode, written, text, made):
    early = []
    answer = await mode.complete(
        Writes(written),
        ModelRequest(
            [],
            [{"name": "a", "parameters": {}}, {"name": "b", "parameters": {}}],
            on_call=lambda _, each: early.append(each),
        ),
    )
    assert answer.message.text == text
    assert [None if each.defect else each.arguments for each in answer.message.calls] == made
    assert early == [each for each in answer.message.calls if not each.defect][: len(early)]
    assert early or mode is react_calling or not any(each is not None for each in made)
