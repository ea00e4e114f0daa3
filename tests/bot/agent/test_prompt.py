"""What the model is sent, and what becomes of odd answers."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.agent.shortening import shortened_result, size_of
from bot.chat.places import Place
from integrations.mail.importing import import_mail
from tests.fakes.model import Stream, call, calls, uses
from tests.integrations.mail.services import NOON, letter

MAIL = {"to": ["kim@example.com"], "subject": "Hi", "body": "Hello."}


def offered(model):
    tools = (each["function"] for each in model.requests[-1]["tools"])
    return {each["name"]: set(each["parameters"]["properties"]) for each in tools}


async def test_after_fifteen_searches_history_is_lean_and_the_last_can_be_acted_on(team, model):
    ana = await team.person("ana")
    for number in range(20):
        mail = letter(f"Weekly newsletter number {number}", body="Read all about it. " * 30)
        await import_mail(team.app.store, ana.id, mail, NOON)
    for number in range(15):
        model.will(uses("search_email", query="newsletter"), "I found twenty.")
        await team.dm("ana", f"find the newsletters, take {number}")
        await team.wait(minutes=1)
    found = [each["id"] for each in model.results[-1]["messages"]]

    def trash(_):
        return calls(*(call("delete_email", id=m["id"]) for m in model.results[-1]["messages"]))

    model.will(trash)
    await team.dm("ana", "trash those")
    assert len(model.prompt) < 20_000
    waiting = await team.app.actions.waiting_for(ana.id)
    assert sorted(each.arguments["id"] for each in waiting) == sorted(found)
    assert len(found) == 20


@given(st.lists(st.text(max_size=400), max_size=30), st.integers(300, 5000))
def test_a_shortened_result_keeps_whole_items_with_their_ids(texts, size):
    items = [{"id": f"m{n}", "subject": text} for n, text in enumerate(texts)]
    short = shortened_result({"messages": items}, size)
    kept = [each["id"] for each in short["messages"] if isinstance(each, dict)]
    assert kept == [each["id"] for each in items[: len(kept)]]
    assert size_of(short) <= size
    assert len(kept) == len(items) or "left out" in short["messages"][-1]


async def test_a_scheduled_task_starts_clean(team, model):
    model.will(uses("schedule_task", when="in 1 hour", text="Say hello"), "Scheduled.", "Hello.")
    await team.dm("ana", "the password is swordfish; greet me in an hour")
    await team.click("ana", team.dms("ana")[0], "Approve")
    await team.wait(hours=1)
    assert len(model.requests[-1]["messages"]) == 2


async def test_what_cant_work_here_is_not_offered(team, model):
    model.will("Hello.", "Hello.")
    await team.dm("ana", "hi")
    tools = offered(model)
    assert not {"query_database", "make_chart", "copy_events", "read_document"} & set(tools)
    assert not {"calendar", "video"} & tools["create_event"]
    files = team.app.toolbox.library(Place.direct((await team.person("ana")).id))
    await files.add("sales.csv", b"a,b\n1,2\n", team.clock())
    await team.dm("ana", "hi")
    assert {"query_database", "read_document"} <= set(offered(model))
    assert "attachments" in offered(model)["send_email"] - tools["send_email"]


async def test_the_model_is_told_the_place_its_readers_and_the_accounts(team, model):
    model.will("Hello.", "Hello.")
    await team.mention("ana", "hi")
    assert "Channel slack:#C1. The team reads. Their mail: built-in" in model.prompt
    await team.dm("ana", "hi")
    assert "Only they can read" in model.prompt
    assert model.requests[0]["messages"][0] == model.requests[1]["messages"][0]


async def test_reasoning_and_written_calls_never_reach_the_chat(team, model):
    written = json.dumps({"name": "send_email", "arguments": MAIL})
    model.will(f"<think>They want mail.</think><tool_call>{written}</tool_call>")
    await team.dm("ana", "mail Kim")
    (card,) = team.dms("ana")
    assert "Approve" in card.buttons
    assert "<" not in card.text.replace("<ana", "")


@pytest.mark.parametrize(
    ("second", "words"), [("It has gone.", "It has gone."), ("", "Send email: Sent.")]
)
async def test_an_empty_answer_after_a_write_gets_another_try_and_then_a_line(
    team, model, second, words
):
    model.will(uses("send_email", **MAIL), "", second)
    await team.dm("ana", "mail Kim")
    await team.click("ana", team.dms("ana")[0], "Approve")
    assert words in team.dms("ana")[-1].text
    assert "try again" not in team.dms("ana")[-1].text


async def test_an_error_inside_a_stream_is_tried_again(team, model):
    model.will(Stream([{"error": {"code": "tool_use_failed", "message": "No"}}]), "Hello.")
    await team.dm("ana", "hi")
    assert [each.text for each in team.dms("ana")] == ["Hello."]


async def test_a_colleagues_address_is_no_outside_text(team, model):
    reminder = uses("set_reminder", when="in 1 hour", text="Write to Ben")
    model.will(uses("find_person", name="Ben"), reminder, "Set.")
    await team.dm("ana", "find Ben's address, and remind me to write")
    assert team.dms("ana")[-1].text == "Set."


@pytest.mark.parametrize(
    ("said", "start", "taken"),
    [
        ("dentist Friday at 3pm", "2023-10-13T15:00", False),
        ("dentist at 9am", "2027-02-10T08:00", False),
        ("log yesterday's dentist, at 3pm", "2027-02-09T15:00", True),
        ("I saw the dentist on January 12 at 3pm, add it", "2027-01-12T15:00", True),
        ("지난주 금요일 3시 치과 일정 넣어줘", "2027-02-05T15:00", True),
        ("dentist 2023-10-13 15:00", "2023-10-13T15:00", True),
    ],
)
async def test_a_past_event_goes_back_to_the_model_unless_its_day_was_named(
    team, model, said, start, taken
):
    model.will(uses("create_event", title="Dentist", start=start), *([] if taken else ["When?"]))
    await team.dm("ana", said)
    assert bool(team.dms("ana")[0].buttons) == taken
    assert taken or "it is now Wednesday 2027-02-10" in model.results[0]["error"]
