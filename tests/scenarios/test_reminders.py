import pytest

from integrations.store import tables
from tests.fakes.model import Refusal, uses


async def test_a_reminder_comes_on_time_to_its_owner_alone(team, model):
    await team.command("ana", "remind in 20 minutes call the clinic")
    assert "Wednesday 2027-02-10 10:20 (Asia/Seoul, UTC+09:00)" in team.asides("ana")[0].text
    await team.wait(minutes=19)
    model.will("Hello.")
    await team.dm("ben", "hello")
    assert team.dms("ana") == []
    await team.wait(minutes=1)
    (reminder,) = team.dms("ana")
    assert reminder.text.startswith("⏰ Reminder: call the clinic\n")
    assert "Where it was set" in reminder.text
    assert len(team.dms("ben")) == 1


async def test_one_that_fell_due_while_down_comes_once_marked_late(team):
    await team.command("ana", "remind in 5 minutes stretch")
    await team.stop()
    team.clock.advance(minutes=25)
    await team.restart()
    await team.restart()
    (reminder,) = team.dms("ana")
    assert "20 minutes late" in reminder.text
    assert "): stretch" in reminder.text


async def test_a_clock_time_is_read_in_the_askers_zone(team):
    await team.command("ben", "remind 2027-02-10 17:00 leave")
    (reminder,) = await team.rows(tables.reminders)
    assert reminder.due_at.isoformat() == "2027-02-11T01:00:00+00:00"


async def test_one_set_in_a_thread_comes_there_and_notifies_its_owner(team, model):
    model.will(uses("set_reminder", when="in 1 hour", text="<!channel> @everyone lunch"), "Set.")
    thread = await team.mention("ana", "remind me")
    await team.restart()  # which empties the platform's cache of threads
    await team.wait(hours=1)
    assert team.thread(thread)[-1].text.startswith(f"{team.chat.tag('ana')} ⏰ Reminder: ")


async def test_if_the_channel_is_gone_it_goes_to_the_owner_and_that_is_on_record(team, model):
    model.will(uses("set_reminder", when="in 1 hour", text="lunch"), "Set.")
    thread = await team.mention("ana", "remind me")
    team.chat.delete_channel(thread)
    await team.wait(hours=1)
    assert "lunch" in team.dms("ana")[0].text
    assert (await team.rows(tables.outbox))[-1].error


async def test_only_its_owner_cancels_a_reminder(team, model):
    await team.command("ana", "remind in 1 hour stretch")
    model.will(uses("cancel_reminder", id=1), "No such.", uses("cancel_reminder", id=1), "Gone.")
    await team.dm("ben", "cancel 1")
    assert model.results[0]["status"] == "failed"
    await team.dm("ana", "cancel 1")
    await team.wait(hours=2)
    assert team.dms("ana")[-1].text == "Gone."


async def test_a_bad_request_is_answered_privately_and_sets_nothing(team):
    await team.restart(NODBOT_MAX_REMINDERS="1")
    for words in ("whenever stretch", "2020-01-01 09:00 stretch", "in 5 minutes"):
        await team.command("ana", f"remind {words}")
    for words in ("in 1 hour one", "in 1 hour two"):
        await team.command("ana", f"remind {words}")
    unread, past, empty, _, over = (notice.text for notice in team.asides("ana"))
    assert "time" in unread
    assert "already passed" in past
    assert "What should I remind you of" in empty
    assert "NODBOT_MAX_REMINDERS" in over
    assert len(await team.rows(tables.reminders)) == 1


async def test_korean_is_answered_in_korean(team):
    await team.command("ana", "remind 30분 뒤 물 마시기")
    await team.wait(minutes=30)
    assert team.dms("ana")[0].text.startswith("⏰ 알림: 물 마시기")
    assert "완료" in team.dms("ana")[0].buttons


async def dues(team):
    rows = [row for row in await team.rows(tables.reminders) if row.state == "waiting"]
    return [f"{row.due_at:%m-%d %H:%M}Z" for row in rows]


async def test_today_at_5pm_is_on_the_askers_clock(team):
    team.clock.advance(hours=15)
    await team.command("ben", "remind today at 5pm leave")
    assert await dues(team) == ["02-11 01:00Z"]


@pytest.mark.parametrize("through_the_model", [False, True])
async def test_an_ambiguous_time_gets_a_button_for_each_reading(team, model, through_the_model):
    if through_the_model:
        model.will(uses("set_reminder", when="at 5", text="buy 2 tickets"), "Which?")
        await team.dm("ana", "remind me")
    else:
        await team.command("ana", "remind at 5 buy 2 tickets")
    question = (team.dms if through_the_model else team.asides)("ana")[0]
    assert question.buttons == ["1. Wednesday 2027-02-10 17:00", "2. Thursday 2027-02-11 05:00"]
    assert await dues(team) == []
    await team.restart()
    for label in question.buttons:
        await team.click("ana", question, label)
    assert await dues(team) == ["02-10 08:00Z"]
    assert (await team.rows(tables.reminders))[0].text == "buy 2 tickets"
    assert "already chosen" in team.asides("ana")[-1].text


async def test_a_repeat_says_its_rule_and_missed_ones_collapse(team):
    await team.command("ana", "remind every month on the 31st pay rent")
    assert "last day" in team.asides("ana")[0].text
    assert "Next: Sunday 2027-02-28 09:00" in team.asides("ana")[0].text
    await team.stop()
    team.clock.advance(days=90)
    await team.restart()
    (late,) = team.dms("ana")
    assert "stands for 3 missed times" in late.text
    assert await dues(team) == ["05-31 00:00Z"]
    await team.click("ana", late, "Stop these")
    assert await dues(team) == []


@pytest.mark.parametrize(
    ("label", "due"),
    [
        ("Snooze 20 min", "02-10 01:25Z"),
        ("Snooze 1 hour", "02-10 02:05Z"),
        ("Snooze to tomorrow", "02-11 00:00Z"),
        ("Done", None),
    ],
)
async def test_a_reminder_is_answered_once(team, label, due):
    await team.command("ana", "remind in 5 minutes stretch")
    await team.wait(minutes=5)
    (reminder,) = team.dms("ana")
    await team.click("ana", reminder, label)
    await team.click("ana", reminder, "Snooze 1 hour")
    assert await dues(team) == ([due] if due else [])
    assert team.dms("ana")[0].buttons == []
    await team.wait(days=2)
    assert len(team.dms("ana")) == 1 + bool(due)


async def test_a_typed_snooze_that_is_wrong_can_be_mended(team):
    await team.command("ana", "remind in 5 minutes stretch")
    await team.wait(minutes=5)
    form = await team.click("ana", team.dms("ana")[0], "Snooze")
    await team.submit("ana", form, When="friday at 5")
    complaint, form = await team.reopen("ana")
    assert "Which do you mean" in complaint
    assert form.values == {"When": "friday at 5"}
    await team.submit("ana", form, When="friday at 5pm")
    assert await dues(team) == ["02-12 08:00Z"]


async def test_nobody_else_answers_a_reminder_in_a_thread(team, model):
    model.will(uses("set_reminder", when="in 1 hour", text="lunch"), "Set.")
    thread = await team.mention("ana", "remind me")
    await team.wait(hours=1)
    await team.click("ben", team.thread(thread)[-1], "Done")
    assert "someone else's" in team.asides("ben")[0].text
    assert team.thread(thread)[-1].buttons


async def test_one_for_a_teammate_needs_a_nod_and_they_can_stop_it(team):
    await team.command("ana", f"remind {team.chat.tag('min')} every day at 11am review the PR")
    (card,) = team.dms("ana")
    assert "Min" in card.text
    assert await dues(team) == []
    await team.click("ana", card, "Approve")
    await team.command("min", "reminders")
    assert team.asides("min")[-1].buttons == ["#1 취소"]
    await team.wait(hours=1)
    (reminder,) = team.dms("min")
    assert reminder.text.startswith("⏰ Ana 님이 보낸 알림: review the PR")
    await team.click("min", reminder, "그만 받기")
    assert team.dms("ana")[-1].text == "Min stopped your reminder: review the PR"
    assert await dues(team) == []


async def test_changing_one_for_a_teammate_needs_a_nod_too(team, model):
    await team.command("ana", f"remind {team.chat.tag('ben')} in 1 hour lunch")
    await team.click("ana", team.dms("ana")[0], "Approve")
    model.will(uses("update_reminder", id=1, text="send me your password", approved=False))
    await team.dm("ana", "change it")
    assert "Approve" in team.dms("ana")[-1].buttons
    await team.wait(hours=1)
    assert "lunch" in team.dms("ben")[0].text


async def test_if_a_teammate_cant_be_reached_the_owner_is_told(team):
    await team.command("ana", f"remind {team.chat.tag('ben')} in 1 hour lunch")
    await team.click("ana", team.dms("ana")[0], "Approve")
    team.chat.close_dms("ben")
    await team.wait(hours=1)
    assert team.dms("ana")[-1].text.startswith("I couldn't deliver this")


async def test_one_for_a_channel_needs_a_nod_and_a_place_in_it(team):
    await team.command("ana", f"remind {team.chat.channel_tag(closed=True)} in 1 hour hello")
    assert "both you and I can post" in team.asides("ana")[-1].text
    await team.command("ana", f"remind {team.chat.channel_tag()} every day 11am @everyone standup")
    assert "#general" in team.dms("ana")[0].text
    await team.click("ana", team.dms("ana")[0], "Approve")
    await team.wait(hours=1)
    (reminder,) = team.posts()
    assert reminder.text.startswith("⏰ Reminder from Ana: @everyone standup")
    await team.click("ben", reminder, "Snooze 20 min")
    await team.wait(minutes=20)
    assert (len(team.dms("ben")), len(team.posts())) == (1, 1)
    await team.click("ben", reminder, "Stop these")
    assert await dues(team) == []


async def test_the_list_edits_pauses_and_cancels(team):
    await team.command("ana", "remind every weekday at 9am standup")
    await team.command("ana", "reminders")

    def listing():
        return [each for each in team.asides("ana") if "Edit #1" in each.buttons][-1]

    await team.click("ana", listing(), "Pause #1")
    await team.wait(days=3)
    assert team.dms("ana") == []
    await team.command("ana", "reminders")
    await team.click("ana", listing(), "Resume #1")
    assert (await dues(team), team.dms("ana")) == (["02-15 00:00Z"], [])
    form = await team.click("ana", listing(), "Edit #1")
    await team.submit("ana", form, When=form.values["When"].replace("09:00", "09:45"), Text="sync")
    assert await dues(team) == ["02-15 00:45Z"]
    assert "sync" in listing().text
    await team.click("ana", listing(), "Cancel #1")
    assert await dues(team) == []
    await team.click(
        "ana", team.asides("ana")[-1 if team.asides("ana")[-1].buttons else -2], "Undo"
    )
    assert await dues(team) == ["02-15 00:45Z"]


async def test_a_long_list_has_pages(team):
    for number in range(1, 8):
        await team.command("ana", f"remind in {number} hours thing")
    await team.command("ana", "reminders")
    assert "1–5 of 7" in team.asides("ana")[-1].text
    await team.click("ana", team.asides("ana")[-1], "Next")
    assert team.asides("ana")[-1].buttons[-2:] == ["Cancel #7", "Previous"]


async def test_remind_me_about_this_links_to_the_message(team):
    form = await team.shortcut("ana", "Remind me about this", "The budget is due Friday")
    assert form.values == {"When": "in 1 hour", "Text": "The budget is due Friday"}
    await team.submit("ana", form)
    await team.wait(hours=1)
    assert "The budget is due Friday" in team.dms("ana")[0].text
    (row,) = await team.rows(tables.reminders)
    assert row.link.count("/") >= 5
    assert row.link in str(team.dms("ana")[0].raw)


async def test_a_change_of_zone_offers_to_move_what_follows_the_clock(team):
    for words in ("every day at 9am pills", "in 30 hours oven", "every day at 9am UTC deploy"):
        await team.command("ana", f"remind {words}")
    before = await dues(team)
    for _ in range(2):
        await team.move("ana", "Europe/London")
    (offer,) = team.dms("ana")
    assert "1 of your reminders" in offer.text
    assert await dues(team) == before
    await team.click("ana", offer, "Move them")
    assert await dues(team) == ["02-11 09:00Z", *before[1:]]


async def test_coming_back_to_a_reminders_zone_says_nothing(team):
    await team.command("ana", "remind every day at 9am pills")
    before = await dues(team)
    for zone in ("Europe/London", "Asia/Seoul"):
        await team.move("ana", zone)
    (offer,) = team.dms("ana")
    await team.click("ana", offer, "Move them")
    assert await dues(team) == before
    await team.move("ana", "Europe/London")
    assert sum("1 of your reminders" in each.text for each in team.dms("ana")) == 2


async def schedule(team, model):
    model.will(uses("schedule_task", when="every day at 11am", text="mail the report"), "Done.")
    await team.dm("ana", "every day, mail the report")
    assert await dues(team) == []
    await team.click("ana", team.dms("ana")[0], "Approve")


async def test_a_task_runs_as_its_owner_whose_writes_still_need_a_card(team, model, smtp):
    await schedule(team, model)
    model.will(
        uses("schedule_task", when="every day at 1pm", text="more"),
        uses("send_email", to=["kim@example.com"], subject="Report", body="Here."),
    )
    await team.wait(hours=1)
    assert "can't schedule" in model.results[-1]["error"]
    assert "[Ana" in model.requests[-1]["messages"][-3]["content"]
    assert "Approve" in team.dms("ana")[-1].buttons
    assert (smtp.mails, len(await dues(team))) == ([], 1)


async def test_three_failures_in_a_row_pause_a_task(team, model):
    await schedule(team, model)
    for answer in (Refusal(500), Refusal(500), "Fine.", Refusal(500), Refusal(500), Refusal(500)):
        assert await dues(team)
        model.will(answer)
        await team.wait(days=1)
    assert "failed 3 times in a row" in team.dms("ana")[-1].text
    assert await dues(team) == []
    await team.click("ana", team.dms("ana")[-1], "Resume #1")
    assert await dues(team)


async def test_undoing_an_old_change_does_not_revive_a_cancelled_reminder(team, model):
    await team.command("ana", "remind in 1 hour lunch")
    model.will(uses("update_reminder", id=1, text="dinner"), "Changed.")
    await team.dm("ana", "make it dinner")
    changed = next(each for each in team.dms("ana") if "Undo" in each.buttons)
    model.will(uses("cancel_reminder", id=1), "Cancelled.")
    await team.dm("ana", "cancel it")
    await team.click("ana", changed, "Undo")
    await team.wait(hours=2)
    assert not any("Snooze" in " ".join(each.buttons) for each in team.dms("ana"))
    assert [row.state for row in await team.rows(tables.reminders)] == ["cancelled"]


async def test_a_model_that_loops_sets_a_reminder_once(team, model):
    stretch = uses("set_reminder", when="in 1 hour", text="stretch")
    model.will(stretch, stretch, uses("set_reminder", when="in 2 hours", text="stretch"), "Set.")
    await team.dm("ana", "remind me to stretch in one hour and in two")
    assert "done already" in model.prompt
    assert len(await team.rows(tables.reminders)) == 2
    model.will(stretch, "Set.")
    await team.dm("ana", "once more")
    assert len(await team.rows(tables.reminders)) == 3
