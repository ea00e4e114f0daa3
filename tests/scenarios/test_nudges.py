from tests.fakes.model import uses


async def book(team, model, tool, **event):
    model.will(uses(tool, **event), "Done.")
    await team.dm("ana", "do it")
    await team.click("ana", team.dms("ana")[-1], "Approve")


def notes(team):
    return [each.text for each in team.dms("ana") if each.text.startswith("📅")]


async def test_a_note_follows_its_meeting_and_comes_once(team, model):
    await book(team, model, "create_event", title="Sync", start="2027-02-10T10:22")
    await team.command("ana", "nudges meetings 10")
    await team.wait(minutes=10)
    (event,) = await team.events("ana")
    await book(team, model, "update_event", id=event["id"], start="2027-02-10T10:33")
    for minutes in (2, 5, 5):
        await team.wait(minutes=minutes)
    assert notes(team) == []
    await team.wait(minutes=1)
    await team.restart()
    await team.wait(minutes=6)
    assert notes(team) == ["📅 In 10 min: Sync\nWednesday 2027-02-10 10:33 (Asia/Seoul, UTC+09:00)"]


async def test_the_agenda_comes_on_working_days_until_it_is_turned_off(team, model):
    await book(team, model, "create_event", title="Sync", start="2027-02-11T15:00")
    before = len(team.dms("ana"))
    await team.command("ana", "nudges")
    await team.click("ana", team.asides("ana")[-1], "Agenda at 08:30")
    await team.wait(hours=22, minutes=30)
    for _ in range(3):
        await team.wait(days=1)
    thursday, friday = team.dms("ana")[before:]
    assert ("15:00–16:00 Sync" in thursday.text, "no events" in friday.text) == (True, True)
    assert all(
        "built-in" in each.text and "/nod connect" in each.text for each in (thursday, friday)
    )
    await team.command("ana", "nudges off")
    await team.wait(days=1)
    assert len(team.dms("ana")) == before + 2
