"""When Nodbot speaks, what it remembers, and who gets to see it."""

import asyncio

import pytest

from integrations.store.tables import inbox, reminders
from tests.fakes.model import Refusal, Stream, call, calls, stalls, uses
from tools import Context, Effect, tool


def texts(messages):
    return [message.text for message in messages]


async def test_a_mention_gets_one_answer_in_a_thread(team, model):
    model.will("Hello, Ana.")
    thread = await team.mention("ana", "hello")
    assert texts(team.thread(thread)) == ["Hello, Ana."]
    (request,) = model.requests
    heading, _, words = request["messages"][-1]["content"].split("\n")
    assert heading.startswith("[Ana")
    assert heading.endswith("| Asia/Seoul | English | Wednesday 2027-02-10 10:00]")
    assert words == "hello"


async def test_each_thread_and_direct_message_has_its_own_memory(team, model):
    model.will("a", "b", "c", "d")
    await team.mention("ana", "apples")
    await team.dm("ana", "bananas")
    await team.dm("ben", "cherries")
    await team.restart()
    await team.dm("ana", "dates")
    assert [fruit in model.prompt for fruit in ("apples", "bananas", "cherries")] == [0, 1, 0]
    assert texts(team.dms("ana")) == ["b", "d"]


async def test_follow_ups_are_answered_until_a_second_person_writes(team, model):
    model.will("one", "two")
    thread = await team.mention("ana", "hello")
    await team.say("ana", "and then?", thread)
    await team.say("ana", f"{team.chat.tag('ben')} look at this", thread)
    await team.say("ben", "I prefer Friday", thread)
    await team.say("ana", "fine by me", thread)
    assert texts(team.thread(thread)) == ["one", "two"]

    model.will("three")
    await team.mention("ana", "what did we agree?", thread)
    bens = next(m["content"] for m in model.requests[-1]["messages"] if "Friday" in m["content"])
    assert bens.startswith("[Ben")
    assert "@Ben" in model.prompt


async def test_talk_that_is_not_for_nodbot_is_not_even_stored(team):
    thread = await team.say("ana", "lunch?")
    await team.say("ben", "yes", thread)
    assert await team.rows(inbox) == []


async def test_mentioned_midway_it_reads_the_thread(team, model):
    thread = await team.say("ana", "when shall we meet?")
    for number in range(20):
        await team.say("ben", f"option {number}", thread)
    model.will("Twenty options.")
    await team.mention("ana", "summarise this", thread)
    said = [m["content"].split("\n")[-1] for m in model.requests[0]["messages"][1:]]
    assert said == ["when shall we meet?", *(f"option {n}" for n in range(20)), "summarise this"]


async def test_a_private_tool_moves_the_turn_to_direct_messages(team, model):
    await team.command("ana", "remind in 2 hours call the clinic")
    model.will(uses("list_reminders"), "You need to call the clinic.")
    thread = await team.mention("ana", "what are my reminders?")
    (pointer,) = team.thread(thread)
    assert "direct messages" in pointer.text
    assert team.dms("ana")[-1].text == "You need to call the clinic."

    for who in ("ben", "ana"):
        model.will("I can't say.")
        await team.mention(who, "what was that?", thread)
        assert "clinic" not in model.prompt
    model.will("The clinic.")
    await team.dm("ana", "which one was it?")
    assert "clinic" in model.prompt


async def test_cards_after_a_private_read_stay_private(team, model):
    model.will(
        uses("list_events", start="2027-02-10", end="2027-02-11"),
        uses("create_event", title="Dentist", start="2027-02-10T16:00"),
        "Booked.",
    )
    thread = await team.mention("ana", "fit the dentist in")
    await team.click("ana", team.dms("ana")[0], "Approve")
    assert len(team.thread(thread)) == 1
    assert team.dms("ana")[-1].text == "Booked."


async def test_reads_run_side_by_side(team, model):
    both_started = asyncio.Barrier(2)

    @tool(category="test", effect=Effect.READ)
    async def meet(ctx: Context, name: str) -> str:
        """Wait for the other."""
        await both_started.wait()
        return name

    await team.restart(meet)
    model.will(calls(call("meet", name="a"), call("meet", name="b")), "Met.")
    await team.dm("ana", "go")
    assert model.results == ["a", "b"]


async def test_a_stalled_model_holds_up_only_its_own_conversation(team, model, smtp):
    model.will(uses("send_email", to=["kim@example.com"], subject="Hi", body="Hi"))
    thread = await team.mention("ana", "mail kim")
    (card,) = team.thread(thread)
    model.will(stalls(), "Hello, Ben.")
    await team.chat.mention("ana", "think hard", thread)
    await model.until(lambda: len(model.requests) == 2)

    await team.chat.dm("ben", "hello")
    await team.chat.click("ana", card, "Approve")
    await team.chat.command("ana", "help")
    await smtp.until(lambda: smtp.mails)
    await team.chat.until(lambda: "Hello, Ben." in texts(team.dms("ben")) and team.asides("ana"))


async def test_a_turn_cut_short_goes_on_with_no_second_reminder(team, model):
    model.will(uses("set_reminder", when="in 1 hour", text="stretch"), stalls(), "It is set.")
    await team.chat.dm("ana", "remind me")
    await model.until(lambda: len(model.requests) == 2)
    await team.restart()
    assert len(await team.rows(reminders)) == 1
    receipt, answer = team.dms("ana")
    assert "Wednesday 2027-02-10 11:00 (Asia/Seoul, UTC+09:00)" in receipt.text
    assert answer.text == "It is set."


async def test_the_step_limit_ends_in_an_honest_answer(team, model):
    model.will(*[uses("calculate", expression="1+1")] * 8)
    await team.dm("ana", "loop")
    (answer,) = team.dms("ana")
    assert "stopped before finishing" in answer.text
    assert "NODBOT_MAX_STEPS" in answer.text


@pytest.mark.parametrize(
    ("fault", "sentence"),
    [
        (Refusal(500), "isn't reachable"),
        (Refusal(429, "insufficient_quota"), "out of quota"),
        (Refusal(429, "slow down"), "too many requests"),
        (Refusal(401), "OPENAI_API_KEY"),
        (Stream([{"content": "Half an ans"}], finish=None), "isn't reachable"),
        (Stream([{"error": {"message": "upstream died", "code": 502}}]), "isn't reachable"),
        (Stream([]), "gave no answer"),
    ],
)
async def test_a_failing_model_gets_one_sentence_and_the_chat_goes_on(team, model, fault, sentence):
    model.will(fault, "Back again.")
    await team.dm("ana", "hello")
    await team.dm("ana", "hello?")
    apology, answer = team.dms("ana")
    assert sentence in apology.text
    assert answer.text == "Back again."


async def test_a_slow_model_or_tool_is_given_up_on(team, model):
    @tool(category="test", effect=Effect.READ)
    async def dawdle(ctx: Context) -> None:
        """Never end."""
        await asyncio.Event().wait()

    await team.restart(dawdle, NODBOT_TOOL_SECONDS="0.01")
    model.will(uses("dawdle"), "It timed out.")
    await team.dm("ana", "go")
    assert "NODBOT_TOOL_SECONDS" in model.results[0]["error"]

    await team.restart(NODBOT_MODEL_SECONDS="0.2")
    model.will(stalls())
    await team.dm("ana", "go")
    assert "took too long" in team.dms("ana")[-1].text
    model.script.clear()


async def test_limits_are_named_when_passed(team, model):
    await team.restart(NODBOT_MAX_MESSAGE_CHARS="10", NODBOT_TURNS_PER_MINUTE="1")
    model.will("one", "two")
    for text in ("x" * 11, "first", "second"):
        await team.dm("ana", text)
    await team.wait(seconds=61)
    await team.dm("ana", "third")
    too_long, _, too_fast, last = texts(team.dms("ana"))
    assert "NODBOT_MAX_MESSAGE_CHARS" in too_long
    assert "NODBOT_TURNS_PER_MINUTE" in too_fast
    assert last == "two"


async def test_with_no_model_commands_still_work(team, monkeypatch):
    monkeypatch.setattr("integrations.llm.local.process.installed", lambda: False)
    await team.restart(OPENAI_API_KEY="", OPENAI_BASE_URL="")
    await team.dm("ana", "hello")
    await team.command("ana", "help")
    assert "OPENAI_API_KEY" in team.dms("ana")[0].text
    assert "/nod remind" in team.asides("ana")[0].text


async def test_a_long_answer_arrives_whole_and_pings_nobody(team, model):
    count = 80 if team.chat.name == "slack" else 40  # short of what goes as a file
    lines = [f"{n} <!channel> <!here> @everyone <@&42> " + "word " * 20 for n in range(count)]
    model.will("\n\n".join(f"Line {line}" for line in lines))
    thread = await team.mention("ana", "go on")
    shown = "\n".join(texts(team.thread(thread)))
    assert len(team.thread(thread)) >= 3
    assert [int(line.split()[1]) for line in shown.splitlines() if line] == list(range(count))
