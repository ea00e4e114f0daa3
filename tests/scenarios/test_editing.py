"""Mending a draft where it is: Edit, a reason, Approve all, and Undo."""

from tests.fakes.model import uses

MAIL = {"to": ["kim@example.com"], "subject": "Report", "body": "The report\nis ready."}
MEETING = {"title": "Sync", "start": "2027-02-11T14:00"}


async def card_for(team, model, tool, **arguments):
    model.will(uses(tool, **arguments))
    thread = await team.mention("ana", "do it")
    return thread, team.thread(thread)[-1]


async def test_an_edit_needs_its_own_approval_and_the_model_learns_of_it(team, model, smtp):
    thread, stale = await card_for(team, model, "send_email", **MAIL)
    form = await team.click("ana", stale, "Edit")
    assert {label: text for label, text in form.values.items() if text} == {
        "To": "kim@example.com",
        "Subject": "Report",
        "Body": MAIL["body"],
    }
    await team.restart()
    await team.submit("ana", form, Subject="Q4 report", Cc="lee@example.com; jo@example.com")
    await team.click("ana", stale, "Approve")
    assert smtp.mails == []

    (card,) = team.thread(thread)
    assert "Q4 report" in card.text
    model.will("Sent.")
    await team.click("ana", card, "Approve")
    (mail,) = smtp.mails
    assert (mail["Subject"], mail["Cc"]) == ("Q4 report", "lee@example.com, jo@example.com")
    changes = {"subject": "Q4 report", "cc": ["lee@example.com", "jo@example.com"]}
    assert model.results[0]["asker_changed_arguments_to"] == changes


async def test_a_bad_value_is_named_and_what_was_typed_is_kept(team, model):
    thread, card = await card_for(team, model, "send_email", **MAIL)
    await team.submit("ana", await team.click("ana", card, "Edit"), To="kim@", Body="My long text")
    form_error, form = await team.reopen("ana")
    assert form_error.startswith("To: “kim@” is not one email address")
    assert (form.values["To"], form.values["Body"]) == ("kim@", "My long text")
    assert team.thread(thread)[0].text == card.text

    await team.submit("ana", form, To="lee@example.com")
    assert "lee@example.com" in team.thread(thread)[0].text
    assert "My long text" in team.thread(thread)[0].text


async def test_times_are_edited_on_the_askers_clock(team, model):
    thread, card = await card_for(team, model, "create_event", **MEETING, description="Agenda")
    form = await team.click("ana", card, "Edit")
    assert [each for each in form.values if each != "Add teammates"][:5] == [
        "Title",
        "Start",
        "End",
        "Attendees",
        "Location",
    ]
    assert "Description" in form.values or "Description" in form.note
    assert (form.values["Start"], form.values["End"]) == ("2027-02-11 14:00", "2027-02-11 15:00")
    await team.submit("ana", form, End="2027-02-11 13:00")
    form_error, form = await team.reopen("ana")
    assert "end must come after the start" in form_error

    picked = team.chat.name == "slack"  # which has a picker, where others take a length too
    await team.submit("ana", form, End="2027-02-11 16:00" if picked else "2 hours")
    form = await team.click("ana", team.thread(thread)[0], "Edit")
    await team.submit("ana", form, Start="2027-02-11 16:00")
    model.will("Booked.")
    await team.click("ana", team.thread(thread)[0], "Approve")
    (event,) = await team.events("ana")
    assert (event["start"][11:], event["end"][11:16]) == ("16:00:00+09:00", "18:00")
    assert event["description"] == "Agenda"


async def test_a_whole_day_is_edited_by_its_last_day(team, model):
    thread, card = await card_for(team, model, "create_event", title="Off", start="2027-02-11")
    form = await team.click("ana", card, "Edit")
    assert form.values["End"] == "2027-02-11"
    await team.submit("ana", form, End="2027-02-12")
    assert "End: Friday 2027-02-12, all day" in team.thread(thread)[0].text


async def test_text_too_long_for_an_input_is_left_as_it_is(team, model, smtp):
    body = "A long line of the draft.\n" * 500
    thread, card = await card_for(team, model, "send_email", **MAIL | {"body": body})
    form = await team.click("ana", card, "Edit")
    assert "Body" not in form.values
    assert "To change Body, " in form.note
    await team.submit("ana", form, Subject="Shorter")
    attached, card = team.thread(thread)
    assert "Subject: Shorter" in attached.text
    model.will("Sent.")
    await team.click("ana", card, "Approve")
    assert smtp.mails[0].get_content().splitlines() == body.splitlines()


async def test_only_the_asker_gets_the_form(team, model):
    _, card = await card_for(team, model, "send_email", **MAIL)
    assert await team.click("ben", card, "Edit") is None
    assert "Only Ana" in team.asides("ben")[0].text


async def test_a_form_that_outlives_its_card_changes_nothing(team, model):
    thread, card = await card_for(team, model, "send_email", **MAIL)
    form = await team.click("ana", card, "Edit")
    await team.wait(hours=25)
    await team.submit("ana", form, Subject="Late")
    assert "expired" in team.asides("ana")[0].text
    assert team.thread(thread)[0].buttons == []


async def test_a_denial_can_carry_a_reason(team, model, smtp):
    thread, card = await card_for(team, model, "send_email", **MAIL)
    form = await team.click("ana", card, "Deny with reason")
    model.will("I'll wait.")
    await team.submit("ana", form, **{"Why not?": "Not before Friday"})
    assert (model.results[0]["status"], model.results[0]["reason"]) == (
        "denied",
        "Not before Friday",
    )
    assert "Not before Friday" in team.thread(thread)[0].text
    assert smtp.mails == []


async def test_a_created_event_can_be_undone_and_the_model_knows(team, model):
    thread, card = await card_for(team, model, "create_event", **MEETING)
    model.will("Booked.", "No.")
    await team.click("ana", card, "Approve")
    done = team.thread(thread)[0]
    await team.click("ben", done, "Undo")
    assert len(await team.events("ana")) == 1
    await team.click("ana", done, "Undo")
    assert await team.events("ana") == []
    assert "Undone by Ana" in team.thread(thread)[0].text
    await team.mention("ana", "is it still on?", thread)
    assert model.results[0]["status"] == "undone"


async def test_what_ran_without_a_card_can_be_undone_in_place(team):
    await team.command("ana", "remind in 5 minutes stretch")
    await team.click("ana", team.asides("ana")[0], "Undo")
    await team.wait(minutes=10)
    (receipt,) = team.asides("ana")
    assert "Undone" in receipt.text
    assert team.dms("ana") == []


async def test_an_update_shows_before_and_after_in_private(team, model):
    thread, card = await card_for(team, model, "create_event", **MEETING)
    model.will("Booked.")
    await team.click("ana", card, "Approve")
    model.will(uses("update_event", id=model.results[0]["id"], start="2027-02-12T09:00"), "Moved.")
    await team.mention("ana", "move it", thread)
    (card,) = team.dms("ana")
    assert "Title: Sync" in card.text
    assert "Start (before): Thursday 2027-02-11 14:00" in card.text
    assert "End (after): Friday 2027-02-12 10:00" in card.text
    await team.click("ana", card, "Approve")
    assert [event["start"][:10] for event in await team.events("ana")] == ["2027-02-12"]


async def test_recipients_outside_the_team_are_flagged(team, model):
    await team.restart(NODBOT_TEAM_DOMAINS="team.test, @Partner.test")
    inside = ["ben@team.test", "jo@eu.team.test", "al@partner.test"]
    _, card = await card_for(team, model, "send_email", **MAIL, cc=[*inside, "x@notteam.test"])
    assert "Outside the team: kim@example.com, x@notteam.test\n" in card.text
    _, card = await card_for(team, model, "send_email", **MAIL | {"to": inside})
    assert "Outside" not in card.text
