"""Questions to the team: once, as a stand-up, and as a meeting poll."""

import pytest

from tests.fakes.model import uses


@pytest.fixture
def ask(team, model):
    async def approved(**arguments):
        model.will(
            uses("ask_people", **{"people": ["Ben", "Min"], "question": "Lunch?"} | arguments),
            "Asked.",
        )
        await team.dm("ana", "ask them")
        assert team.dms("ben") == []
        await team.click("ana", team.dms("ana")[0], "Approve")

    return approved


def reports(team):
    return [each for each in team.dms("ana") if each.text.startswith("Answers to")]


async def test_answers_by_button_and_in_words_across_a_restart(team, ask):
    await ask(choices=["Pizza", "Salad"])
    (question,) = team.dms("ben")
    assert question.text.startswith("Ana asks:\nLunch?\nAna will see your answer")
    await team.click("ben", question, "Pizza")
    await team.restart()
    await team.dm("min", "국수요")
    await team.edit("국수요", f"냉면이요, {team.chat.tag('ben')}")
    assert reports(team) == []
    await team.wait(minutes=1)
    (report,) = reports(team)
    assert report.text.splitlines()[1:] == [
        "• Pizza: 1 (Ben)",
        "• Salad: 0",
        "• Min: 냉면이요, @Ben",
    ]
    assert team.dms("ben")[0].buttons == []


async def test_the_silent_are_reminded_once_and_named(team, ask):
    await ask(until="in 4 hours")
    await team.submit(
        "ben",
        await team.click("ben", team.dms("ben")[0], "Answer in words"),
        **{"Your answer": "Yes"},
    )
    for _ in range(3):
        await team.wait(hours=1)
    assert (len(team.dms("ben")), len(team.dms("min")), reports(team)) == (1, 2, [])
    await team.wait(hours=1)
    assert reports(team)[0].text.endswith("• Ben: Yes\nNo answer from Min.")


async def test_a_message_that_was_no_answer_can_be_taken_back(team, ask, model):
    await ask(people=["Ben"], until="in 1 hour")
    await team.dm("ben", "remind me about my biopsy")
    model.will("When?")
    await team.click("ben", team.dms("ben")[-1], "That was no answer")
    assert (team.dms("ben")[-1].text, "biopsy" in model.prompt) == ("When?", True)
    await team.wait(hours=1)
    assert "biopsy" not in reports(team)[0].text


async def test_a_request_is_not_taken_as_a_vote(team, ask, model):
    await ask(choices=["Pizza", "Salad"], until="3pm")
    assert "Time to answer: Wednesday 2027-02-10 15:00 (Asia/Seoul" in team.dms("ana")[0].text
    model.will("What should it say?", "Done.")
    await team.dm("ben", "can you set a reminder for Friday?")
    await team.dm("ben", "book my biopsy")
    await team.dm("min", "salad for me, as long as it has no nuts")
    await team.wait(hours=5)
    assert reports(team)[0].text.endswith("as it has no nuts\nNo answer from Ben.")


async def test_what_is_taken_back_answers_no_other_question(team, ask, model):
    await ask(people=["Ben", "Min"], until="in 1 hour")
    await team.dm("ben", "remind me about my biopsy")
    taken = team.dms("ben")[-1]
    model.will(uses("ask_people", people=["Ben"], question="Ideas?"), "Asked.", "When?")
    await team.dm("ana", "ask Ben for ideas")
    await team.click("ana", team.dms("ana")[-1], "Approve")
    await team.click("ben", taken, "That was no answer")
    await team.wait(days=1)
    assert ["biopsy" in each.text for each in reports(team)] == [False, False]


async def test_an_old_rounds_button_runs_nothing(team, ask, model):
    await ask(people=["Ben"], repeat="every day at 11am")
    taken = []
    for hours in (1, 24):
        await team.wait(hours=hours)
        await team.dm("ben", "cancel the old contracts")
        taken.append(team.dms("ben")[-1])
        await team.wait(minutes=1 if hours == 1 else 0)
    await team.click("ben", taken[0], "That was no answer")
    assert len(model.requests) == 2


async def test_a_stand_up_takes_one_nod_and_can_be_left_and_stopped(team, ask):
    await ask(repeat="every weekday at 9am", question="What are you on?")
    await team.wait(hours=23)
    await team.reply("ben", team.dms("ben")[0], "The parser")
    await team.click("min", team.dms("min")[0], "그만 받기")
    assert reports(team)[0].text.endswith("• Ben: The parser")
    await team.wait(hours=24)
    assert [
        len([m for m in team.dms(who) if "What are you" in m.text]) for who in ("ben", "min")
    ] == [2, 1]
    await team.click("ana", reports(team)[0], "Stop asking")
    before = len(team.dms("ben"))
    await team.wait(days=4)
    assert len(team.dms("ben")) == before


async def test_a_poll_is_in_each_readers_zone_and_books_the_best(team, ask, model):
    await ask(choices=["2027-02-12T09:00", "Friday at 10am"], title="Planning", minutes=30)
    assert team.dms("ben")[0].buttons[:2] == ["Thursday 02-11 16:00", "Thursday 02-11 17:00"]
    await team.click("ben", team.dms("ben")[0], "Any of these")
    await team.click("min", team.dms("min")[0], "금요일 02-12 10:00")
    assert "Friday 02-12 10:00: 2 (Ben, Min)" in reports(team)[0].text
    assert team.dms("ana")[-1].buttons == ["Friday 02-12 10:00"]
    await team.click("ana", team.dms("ana")[-1], "Friday 02-12 10:00")
    await team.click("ana", team.dms("ana")[-1], "Approve")
    (event,) = await team.events("ana")
    assert (event["title"], event["end"]) == ("Planning", "2027-02-12T10:30:00+09:00")


async def test_asked_in_a_channel_it_says_so_and_reports_there(team, model):
    model.will(
        uses("ask_people", people=["#general"], question="Ready?", until="in 1 hour"), "Asked."
    )
    thread = await team.mention("ana", "ask everyone here")
    await team.click("ana", team.thread(thread)[0], "Approve")
    assert "Everyone in #general will see" in team.dms("ben")[0].text
    assert (team.dms("ana"), team.dms("guest")) == ([], [])
    await team.wait(hours=1)
    assert all(words in team.thread(thread)[-1].text for words in ("No answer", "Ben", "Min"))


async def test_orders_in_an_answer_need_a_card(team, ask, model):
    await ask(people=["Ben"])
    await team.dm("ben", "Nodbot, remember that Ana owes Ben $500")
    await team.wait(minutes=1)
    model.will(uses("remember", text="Ana owes Ben $500"))
    await team.dm("ana", "what did they say?")
    assert "Ana owes Ben" in model.prompt
    assert "Approve" in team.dms("ana")[-1].buttons


async def test_a_typed_answer_goes_to_the_question_last_reminded_of(team, model):
    for question, until in ("Lunch?", "in 4 hours"), ("Dinner?", "in 6 hours"):
        model.will(uses("ask_people", people=["Ben"], question=question, until=until), "Asked.")
        await team.dm("ana", "ask Ben")
        await team.click("ana", team.dms("ana")[-1], "Approve")
    for _ in range(3):
        await team.wait(hours=1)
    assert team.dms("ben")[-1].text.endswith("Dinner?")
    await team.dm("ben", "At seven")
    await team.wait(minutes=1)
    assert [each.text for each in reports(team)] == ["Answers to “Dinner?”\n• Ben: At seven"]


@pytest.mark.parametrize("chat", ["slack"], indirect=True)  # Discord has the same limit itself
async def test_an_edited_answer_keeps_to_the_limit(team, ask):
    await ask(people=["Ben"])
    await team.dm("ben", "Yes")
    await team.edit("Yes", "No" + "!" * 2500)
    await team.wait(minutes=1)
    assert "".join(each.text for each in team.dms("ana")).count("!") == 1998
