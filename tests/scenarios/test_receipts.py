"""Changing a reminder's time from the card that confirms it."""

from tests.fakes.model import uses
from tests.scenarios.test_reminders import dues


async def test_only_its_owner_changes_the_time_from_a_receipt_in_a_channel(team, model):
    model.will(uses("set_reminder", when="tomorrow 3pm", text="tea"), "Set.")
    receipt, _ = team.thread(await team.mention("ana", "remind me of tea"))
    assert not await team.click("ben", receipt, "Change time")
    form = await team.click("ana", receipt, "Change time")
    assert form.values == {"When": "2027-02-11 15:00", "Text": "tea"}
    await team.submit("ana", form, When="tomorrow 4pm")
    assert await dues(team) == ["02-11 07:00Z"]
    (changed,) = team.asides("ana")
    assert ("16:00" in changed.text, changed.buttons) == (True, ["Undo", "Change time"])


async def test_a_commands_receipt_has_the_button_until_it_is_undone(team):
    await team.command("ana", "remind tomorrow 3pm tea")
    form = await team.click("ana", team.asides("ana")[-1], "Change time")
    await team.submit("ana", form, When="in 1 hour")
    assert await dues(team) == ["02-10 02:00Z"]
    await team.click("ana", team.asides("ana")[-1], "Undo")
    assert await dues(team) == ["02-11 06:00Z"]
    assert team.asides("ana")[-1].buttons == []
