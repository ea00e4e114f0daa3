"""The shapes that vendors stream, and the mistakes that models make."""

import json

import pytest

from bot.agent.context_window import fit
from integrations.llm.messages import AssistantMessage, ToolCall, ToolResult, UserMessage
from integrations.store import tables
from tests.fakes.model import Stream, call, calls, uses
from tools import Context, Effect, tool


def fragment(arguments, name="get_weather", **fields):
    function = {"arguments": arguments} | ({"name": name} if name else {})
    return {"tool_calls": [fields | {"function": function}]}


def stored_calls(model):
    return [c for m in model.requests[-1]["messages"] for c in m.get("tool_calls", ())]


SEOUL, OSLO = '{"city":"Seoul"}', '{"city":"Oslo"}'
SHAPES = {
    "no index": [fragment(SEOUL, id="a"), fragment(OSLO, id="b")],
    "all index 0": [fragment(SEOUL, id="a", index=0), fragment(OSLO, id="b", index=0)],
    "no ids": [fragment(SEOUL), fragment(OSLO)],
    "one id for both": [fragment(SEOUL, id="a", index=0), fragment(OSLO, id="a", index=1)],
    "interleaved": [
        fragment(SEOUL[:5], id="a", index=0),
        fragment(OSLO[:5], id="b", index=1),
        fragment(SEOUL[5:], None, index=0),
        fragment(OSLO[5:], None, index=1),
    ],
    "name and id on every piece": [
        fragment(SEOUL[:5], id="a", index=0),
        fragment(SEOUL[5:], id="a", index=0),
        fragment(OSLO, id="b", index=1),
    ],
    "objects, not strings": [
        fragment({"city": "Seoul"}, id="a"),
        fragment({"city": "Oslo"}, id="b"),
    ],
    "encoded twice": [fragment(json.dumps(SEOUL), id="a"), fragment(json.dumps(OSLO), id="b")],
}


@pytest.mark.parametrize("shape", SHAPES)
async def test_two_calls_stay_two_calls(team, model, shape):
    model.will(Stream(SHAPES[shape], finish="stop"), "Cold in both.")
    await team.dm("ana", "weather?")
    assert [result["place"].split(",")[0] for result in model.results] == ["Seoul", "Oslo"]
    assert len({each["id"] for each in stored_calls(model)}) == 2


@pytest.mark.parametrize("arguments", ["", " ", "null", None])
async def test_no_arguments_mean_an_empty_object(team, model, arguments):
    model.will(Stream([fragment(arguments, "list_reminders", id="a", index=0)]), "None.")
    await team.dm("ana", "reminders?")
    assert model.results == [{"reminders": []}]
    assert stored_calls(model)[0]["function"]["arguments"] == "{}"


@pytest.mark.parametrize("finish", ["length", "tool_calls"])
async def test_arguments_that_were_cut_off_never_run(team, model, finish):
    cut = '{"to":["kim@example.com"],"body":"Hello, the pl'
    model.will(Stream([fragment(cut, "send_email", id="a", index=0)], finish), "Sorry.", "Hello.")
    await team.dm("ana", "mail kim")
    assert model.results[0]["status"] == "failed"
    assert await team.rows(tables.actions) == []
    await team.dm("ana", "hello")
    assert team.dms("ana")[-1].text == "Hello."


async def test_an_answer_that_was_cut_off_says_so(team, model):
    model.will(Stream([{"content": "It begins"}], "length"))
    await team.dm("ana", "go")
    assert "cut this answer off" in team.dms("ana")[0].text


@pytest.mark.parametrize(
    "attendees", ['["ana@example.com","ben@example.com"]', "ana@example.com, Ben <ben@example.com>"]
)
async def test_a_list_sent_as_a_string_is_still_a_list(team, model, attendees):
    model.will(uses("create_event", title="Sync", start="2027-02-11T14:00", attendees=attendees))
    await team.dm("ana", "book it")
    (card,) = team.dms("ana")
    assert "ana@example.com, ben@example.com" in card.text
    model.will("Booked.")
    await team.click("ana", card, "Approve")
    assert (await team.events("ana"))[0]["attendees"] == ["ana@example.com", "ben@example.com"]


async def test_any_tools_list_or_object_may_come_as_a_string(team, model):
    @tool(category="test", effect=Effect.READ)
    async def echo(ctx: Context, numbers: list[int], names: dict[str, int], text: str) -> list:
        """Echo."""
        return [numbers, names, text]

    await team.restart(echo)
    model.will(uses("echo", numbers="[1, 2]", names='{"a": 1}', text="[3]"), "Done.")
    await team.dm("ana", "go")
    assert model.results == [[[1, 2], {"a": 1}, "[3]"]]


@pytest.mark.parametrize(
    ("bad", "hint"),
    [
        (call("get wether!", city="Seoul"), "get_weather"),
        (call("get_weather", town="Seoul"), "city"),
        (call("send_email", to=["kim"], subject="Hi", body="Hi"), "name@example.com"),
        (call("create_event", title="Sync", start="soonish"), "can't read the time"),
        (("calculate", "[1, 2]"), "JSON object"),
    ],
)
async def test_a_bad_call_goes_back_as_an_error_that_can_be_mended(team, model, bad, hint):
    model.will(calls(bad, call("calculate", expression="2+2")), "Mended.")
    await team.dm("ana", "go")
    assert hint in model.results[0]["error"]
    assert model.results[1] == {"result": "4"}


async def test_vendor_fields_return_to_their_vendor_alone(team, model):
    signature = {"google": {"thought_signature": "sig1"}}
    mail = json.dumps({"to": ["kim@example.com"], "subject": "Hi", "body": "Hi"})
    thinking = [{"reasoning_content": "check "}, {"reasoning_content": "the calendar"}]
    model.will(Stream([*thinking, fragment(mail, "send_email", id="a", extra_content=signature)]))
    await team.dm("ana", "mail kim")
    await team.restart()
    model.will("Sent.", "Hello.")
    await team.click("ana", team.dms("ana")[0], "Approve")
    replayed = model.requests[-1]["messages"][2]
    assert replayed["reasoning_content"] == "check the calendar"
    assert replayed["tool_calls"][0]["extra_content"] == signature

    await team.restart(NODBOT_MODEL="another")
    await team.dm("ana", "hello")
    assert "sig1" not in model.prompt
    assert "reasoning_content" not in model.prompt


def test_history_is_trimmed_by_whole_turns():
    def turn(number):
        made = [ToolCall("look", {}, id=each) for each in "ab"]
        results = [ToolResult(each, "4" * 300) for each in made]
        return [UserMessage.of(f"question {number}"), AssistantMessage("", made), *results]

    messages = fit([turn(number) for number in range(20)], turn(20), 2500)
    assert 4 < len(messages) < 80
    assert list(map(type, messages)) == list(map(type, turn(0))) * (len(messages) // 4)
    assert messages[-4:] == turn(20)


@pytest.mark.parametrize("most_characters", [200_000, 45_000])
async def test_large_results_share_one_budget_and_stay_stored(team, model, most_characters):
    @tool(category="test", effect=Effect.READ)
    async def read(ctx: Context, size: int) -> str:
        """Read."""
        return "x" * size

    await team.restart(read)
    model.most_characters = most_characters
    sizes = [50, 40_000, 150_000, 140_000]
    model.will("Noted.", calls(*(call("read", size=size) for size in sizes)), "Read them.")
    await team.dm("ana", "my word is quince")
    await team.dm("ana", "read")
    small, _, *large = (m["content"] for m in model.requests[-1]["messages"] if m["role"] == "tool")
    assert json.loads(small) == "x" * 50
    assert all("shortened" in result for result in large)
    assert "quince" in model.prompt
    assert team.dms("ana")[-1].text == "Read them."
    (stored,) = (row.outcomes for row in await team.rows(tables.history) if row.outcomes)
    assert [len(outcome["result"]) for outcome in stored] == sizes


async def test_a_message_that_can_never_fit_says_so(team, model):
    model.most_characters = 30_000
    await team.dm("ana", "x" * 35_000)
    assert "more than the model can read" in team.dms("ana")[0].text
    model.will("Hello.")
    await team.dm("ana", "hello")
    assert team.dms("ana")[-1].text == "Hello."


async def test_instructions_and_tools_are_the_same_for_everyone(team, model):
    model.will("a", "b")
    await team.dm("ana", "hello")
    await team.wait(hours=5)
    await team.dm("min", "안녕")
    first, second = ((request["messages"][0], request["tools"]) for request in model.requests)
    assert first == second
