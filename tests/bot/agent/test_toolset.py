"""What the model is offered: narrowed, loaded on demand, handed over, and summarised."""

import json

from bot.approvals.gate import tool_schema
from tests.fakes.model import uses
from tools import Context, Effect, tool
from tools.builtin import BUILTIN

SPECIALIST = """
[specialists.analyst]
description = "Sums and data"
instructions = "You love numbers."
tools = ["calculate", "mail"]
model = "deep"
"""


def offered(model, number=-1):
    return [each["function"]["name"] for each in model.requests[number]["tools"]]


def test_schemas_average_under_520_bytes():
    sizes = [len(json.dumps(tool_schema(each), separators=(",", ":"))) for each in BUILTIN.values()]
    assert sum(sizes) / len(sizes) < 520


async def test_a_channels_tools_bind_the_model_and_its_specialists(team, model, configure):
    await configure(
        toml=SPECIALIST + '[channels.C1]\ntools = ["calculate", "get_weather"]', main="", deep=""
    )
    mail = uses("send_email", to=["a@example.com"], subject="Hi", body="Hi")
    model.will(mail, uses("hand_off", to="analyst"), mail, "I can't.")
    thread = await team.mention("ana", "mail it")
    assert offered(model, 0) == ["calculate", "get_weather", "hand_off"]
    assert offered(model) == ["calculate", "hand_back"]
    assert [model.results[n]["error"] for n in (0, 2)] == ["send_email isn't available here."] * 2
    model.will(uses("hand_back"), "Back.")
    await team.say("ana", "and the weather?", thread)
    assert [each["model"] for each in model.requests] == ["main"] * 2 + ["deep"] * 3 + ["main"]
    loves = ["love numbers" in each["messages"][0]["content"] for each in model.requests]
    assert loves == [False, False, True, True, True, False]
    await team.command("ana", "usage")
    assert "deep: 300 tokens in" in team.asides("ana")[0].text


async def test_no_category_escapes_a_channels_tools(team, model, configure):
    @tool(category="agent", effect=Effect.READ)
    async def peek(ctx: Context):
        """Look."""

    await configure(toml='[channels.C1]\ntools = ["calculate"]')
    await team.restart(peek)
    model.will(uses("peek"), "I can't.")
    await team.mention("ana", "peek")
    assert model.results[0]["error"] == "peek isn't available here."


async def test_past_fifty_tools_those_not_built_in_are_loaded_by_category(team, model):
    def extra(number):
        async def lookup(ctx: Context):
            """Look."""
            return number

        lookup.__name__ = f"crm_{number}"
        return tool(category="crm", effect=Effect.READ)(lookup)

    await team.restart(*map(extra, range(20)))
    model.will(uses("more_tools", category="crm"), uses("crm_7"), "Seven.")
    await team.dm("ana", "look in the crm")
    core = offered(model, 0)
    assert ("more_tools" in core, "remember" in core, "crm_7" in core) == (True, True, False)
    assert offered(model) == [*core, *(f"crm_{number}" for number in range(20))]
    assert model.results[-1] == 7


async def test_old_turns_are_summarised_without_what_was_private(team, model):
    await team.command("ana", "remind in 1 hour call the clinic")
    await team.restart(NODBOT_CONTEXT_TOKENS="16000")
    model.will(uses("list_reminders"), "The clinic.")
    thread = await team.mention("ana", "my word is quince; what are my reminders?")

    def answer(request):
        if "tools" not in request:
            assert "clinic" not in str(request)
            return "Her word is quince." if "quince" in str(request) else "Lost."
        model.will(answer)
        return "long " * 900

    model.will(answer)
    for number in range(7):
        await team.mention("ana", f"question {number}", thread)
        model.script.clear()
        model.will(answer)
    model.script.clear()
    prompt = json.dumps([each for each in model.requests if "tools" in each][-1])
    assert ("Her word is quince" in prompt, "question 0" in prompt) == (True, False)
    await team.mention("ana", "reset", thread)
    model.will("Hello.")
    await team.mention("ana", "so?", thread)
    assert "quince" not in model.prompt
