import json

import pytest

from tests.bot.records.lives import MAIL
from tests.fakes import vendors
from tests.fakes.model import Refusal, Stream, call, calls, uses


def words_of(example):
    return json.dumps(example["messages"][1:], ensure_ascii=False)


async def test_an_edit_stands_in_the_call_with_no_vendors_field(team, model, nodbot):
    thinking = [{"reasoning_content": "hmm"}, *uses("send_email", **MAIL).deltas]
    model.will(Stream(thinking, "tool_calls"), "Sent.")
    thread = await team.mention("ana", "mail it")
    form = await team.click("ana", team.thread(thread)[0], "Edit")
    await team.submit("ana", form, Subject="4분기 보고")
    await team.click("ana", team.thread(thread)[0], "Approve")

    (example,) = (await nodbot("export", "--training")).lines
    system, asked, called, result, answer = example["messages"]
    assert [system, asked] == model.requests[0]["messages"]
    assert example["tools"] == model.requests[0]["tools"]
    assert set(called) == {"role", "content", "tool_calls"}
    arguments = json.loads(called["tool_calls"][0]["function"]["arguments"])
    assert arguments == MAIL | {"subject": "4분기 보고"}
    assert "asker_changed" not in result["content"]
    assert answer == {"role": "assistant", "content": "Sent."}
    assert (
        vendors.fault_in_chat(example | {"model": "gpt", "messages": example["messages"][:-1]})
        is None
    )


async def test_denied_undone_expired_waiting_and_failed_work_teaches_nothing(team, model, nodbot):
    model.will(uses("send_email", **MAIL), "Not sent.")
    await team.click("ana", team.thread(await team.mention("ana", "denied"))[0], "Deny")
    model.will(uses("set_reminder", when="in 3 days", text="stretch"), "Set.")
    await team.click("ana", team.thread(await team.mention("ana", "undone"))[0], "Undo")
    model.will(uses("send_email", **MAIL))
    await team.mention("ana", "expired")
    await team.wait(days=2)
    model.will(uses("send_email", **MAIL), Refusal(400))
    await team.mention("ana", "waiting")
    await team.mention("ana", "unanswered")
    model.will(calls(call("calculate", expression="1/0"), call("calculate", expression="1")), "No.")
    await team.mention("ana", "failed")
    printed = await nodbot("export", "--training", "--private")
    assert printed.lines == []
    assert "No turn qualifies" in printed.err


async def test_a_correction_follows_the_words_that_it_corrects(team, model, nodbot):
    model.will("Hello.", uses("send_email", **MAIL))
    thread = await team.mention("ana", "hello")
    await team.mention("ana", "mail the report", thread)
    (waiting,) = await team.app.actions.waiting_for("slack:UANA")
    model.will(uses("send_email", **MAIL | {"subject": "Q4", "replaces": waiting.id}), "Sent.")
    await team.mention("ana", "call it Q4", thread)
    await team.click("ana", team.thread(thread)[-1], "Approve")
    _, example = (await nodbot("export", "--training")).lines
    roles = [(each["role"], each.get("weight")) for each in example["messages"][1:6]]
    assert roles == [("user", None), ("assistant", 0), *[("user", None)] * 2, ("assistant", None)]
    assert "mail the report" in words_of(example)
    assert "Report" not in words_of(example)
    assert "replaces" not in words_of(example)


async def test_private_turns_are_left_out_unless_asked_for(team, model, nodbot):
    model.will("Direct.", "Aside.", uses("list_reminders"), "Moved.", "Public.")
    await team.dm("ana", "secret one")
    await team.command("ana", "ask secret two")
    thread = await team.mention("ana", "secret three")
    await team.mention("ben", "in the open", thread)
    (public,) = (await nodbot("export", "--training")).lines
    assert "secret" not in words_of(public)

    every = (await nodbot("export", "--training", "--private")).lines
    answers = [each["messages"][-1]["content"] for each in every]
    assert answers == ["Direct.", "Aside.", "Moved.", "Public."]
    assert "Moved." not in words_of(every[-1])
    bens = await nodbot("export", "--training", "--private", "--person", "slack:UBEN")
    assert bens.lines == [public]


class TestOnDiscord:
    @pytest.fixture
    def chat(self, discord):
        return discord

    async def test_nothing_said_there_is_exported(self, team, model, nodbot):
        model.will("Hello.", "Hello.")
        await team.mention("ana", "hi")
        await team.dm("ana", "hi")
        for more in ((), ("--private",), ("--private", "--person", team.chat.id_of("ana"))):
            printed = await nodbot("export", "--training", *more)
            assert (printed.out, "Discord" in printed.err) == (b"", True)
