"""Requests as busy people make them: several at once, for someone else, and corrected."""

from tests.fakes.model import call, calls, uses
from tests.scenarios.test_delegates import load

REVIEW = "UID:a\nSUMMARY:Review\nDTSTART:20270211T020000Z\nDURATION:PT1H"


async def test_all_channels_are_read_in_one_call_and_private_ones_in_private(team, model):
    secret = await team.private_channel("board", "ana", "ben")
    await team.say("ben", "We buy Globex", channel=secret)
    await team.say("ben", "Lunch is here")
    model.will(*[uses("read_channel", channel="all"), "Caught up."] * 2)
    await team.mention("ana", "what did I miss?")
    assert ("Lunch is here" in model.prompt, "Globex" in model.prompt) == (True, False)
    await team.dm("ana", "what did I miss?")
    said = {each["text"]: each["channel"] for each in model.results[-1]["messages"]}
    assert (said["We buy Globex"], said["Lunch is here"]) == ("#board", "#general")


async def test_a_teammate_is_found_by_a_given_name_and_not_inside_another(team, chat):
    if chat.name == "slack":
        chat.users["min"]["profile"]["display_name"] = "이하은"
    else:
        chat.env.backend.get_member(chat.guild.id, chat.people["min"].id).nick = "이하은"
    found = await team.read("ana", "find_free_slots", people=["하은 님"], start="next week")
    assert [found["people"][1][each] for each in ("name", "zone")] == ["이하은", "Asia/Seoul"]
    assert await team.app.people.platforms[chat.name].members_called("en") == []


async def test_free_time_can_be_asked_about_with_no_buttons(team):
    await load(team, "min", REVIEW)
    asked = {"people": ["Min"], "start": "2027-02-11", "buttons": False}
    busy = (await team.read("ana", "find_free_slots", **asked))["people"][1]["busy"]
    await team.wait(seconds=1)
    assert busy == [{"start": "2027-02-11T11:00:00+09:00", "end": "2027-02-11T12:00:00+09:00"}]
    assert team.dms("ana") == []


async def test_a_delegates_pick_goes_in_the_owners_calendar(team, model):
    await team.command("min", "delegate Ana")
    model.will(uses("find_free_slots", people=[], start="2027-02-11", owner="Min"), "Pick one.")
    await team.dm("ana", "find Min half an hour tomorrow")
    choices = next(each for each in team.dms("ana") if each.buttons)
    await team.click("ana", choices, choices.buttons[0])
    await team.click("ana", team.dms("ana")[-1], "Approve")
    assert (len(await team.events("min")), await team.events("ana")) == (1, [])


async def test_a_compromise_gives_the_local_time_and_spares_a_day_off(team, model):
    found = await team.read(
        "ana", "find_free_slots", people=["Ben"], start="2027-02-11", minutes=180
    )
    assert "08:00–11:00: outside the hours of Ana (08:00 for them)" in found["note"]
    model.will(uses("set_out_of_office", start="2027-02-11"), "Enjoy.")
    await team.dm("min", "I am off tomorrow")
    await team.click("min", team.dms("min")[-1], team.dms("min")[-1].buttons[0])
    found = await team.read("ana", "find_free_slots", people=["Min"], start="2027-02-11")
    assert (found["least_bad"], "Min: out of office" in found["note"]) == ([], True)


async def test_a_clash_says_that_the_same_card_changes_it(team, model):
    await load(team, "ana", REVIEW)
    (review,) = await team.events("ana")
    focus = call("create_event", title="Focus", start=review["start"])
    model.will(calls(focus, call("update_event", id=review["id"], start="2027-02-11T15:00")))
    await team.dm("ana", "move the review, and block that hour")
    assert "which this card changes" in team.dms("ana")[-1].text
    model.will(calls(focus, call("update_event", id=review["id"], start="some day")))
    await team.dm("ana", "or move it to some day")
    card = team.dms("ana")[-1].text
    assert ("Review" in card, "which this card changes" in card) == (True, False)


async def test_an_address_in_a_reason_for_denying_is_no_guess(team, model):
    mail = {"subject": "Invoice", "body": "Please pay."}
    model.will(*(uses("send_email", to=to, **mail) for to in ("a@example.com", "ap@example.com")))
    await team.dm("ana", "send it to a@example.com")
    form = await team.click("ana", team.dms("ana")[-1], "Deny with reason")
    await team.submit("ana", form, **{"Why not?": "it is ap@example.com"})
    assert ("To: ap@" in team.dms("ana")[-1].text, "guess" in team.dms("ana")[-1].text) == (
        True,
        False,
    )


async def test_a_card_that_runs_out_says_so_once(team, model):
    notes = (call("send_email", to="a@example.com", subject=each, body="Hi") for each in "AB")
    model.will(calls(*notes))
    await team.dm("ana", "write to a@example.com twice")
    await team.wait(days=1)
    assert ["ran out" in each.text for each in team.dms("ana")] == [False, True]


async def test_cards_name_a_reminder_and_a_choice_in_words(team, model):
    await team.command("min", "remind 내일 오전 9시 경비 정산")
    await team.receive("min")
    (mail,) = await team.inbox("min")
    tidy = call("organize_email", ids=[mail["id"]], action="mark_read")
    model.will(uses("search_email"), calls(tidy, call("cancel_reminder", id=1)))
    await team.dm("min", "메일 읽음 처리하고 알림 취소해 줘")
    card = team.dms("min")[-1].text
    assert ("경비 정산" in card, "읽음으로 표시" in card, "mark_read" in card) == (
        True,
        True,
        False,
    )


async def test_a_channel_called_everyone_is_not_this_one(team):
    await team.say("ben", "Over here", channel=await team.private_channel("everyone", "ana", "ben"))
    found = await team.read("ana", "read_channel", channel="#everyone")
    assert [each["text"] for each in found["messages"]] == ["Over here"]


async def test_newsletters_crowd_out_no_mail_and_no_namesake_a_teammate(team):
    await team.receive("ana", "Contract")
    await team.receive("ana", "Sale", List_Unsubscribe="<https://shop.example/u>")
    for bulk, subject in (False, "Contract"), (True, "Sale"):
        (mail,) = (await team.read("ana", "search_email", bulk=bulk))["messages"]
        assert mail["subject"] == subject
    assert "Minsu" not in str(await team.read("ana", "find_person", name="Min"))


async def test_a_card_names_its_one_zone_once(team, model):
    await load(team, "ana", REVIEW)
    (review,) = await team.events("ana")
    model.will(uses("update_event", id=review["id"], start="2027-02-11T15:00"))
    await team.dm("ana", "move the review to 3pm")
    assert team.dms("ana")[-1].text.partition("Waiting")[0].count("Asia/Seoul") == 1
