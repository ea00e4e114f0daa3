"""Reminders stay right when the clock is wrong or the platform is out of reach."""

from bot.chat.platform import Unavailable
from integrations.store import tables


async def test_reminders_and_nudges_recover_from_a_clock_that_was_ahead(team):
    await team.command("ana", "remind every day at 11am stretch")
    await team.command("ana", "remind in 30 minutes call")
    await team.command("ben", "nudges meetings 10")
    await team.wait(days=365)
    assert len(team.dms("ana")) == 2
    await team.wait(days=-365)
    (nudge,) = await team.rows(tables.nudges)
    assert (nudge.due_at - team.clock()).days == 0
    for text in "call", "stretch":
        await team.wait(minutes=30)
        assert team.dms("ana")[-1].text.startswith(f"⏰ Reminder: {text}")

    await team.wait(days=365)
    await team.stop()
    team.clock.advance(days=-365)
    await team.restart()
    await team.wait(days=1)
    assert team.dms("ana")[-1].text.startswith("⏰ Reminder: stretch")
    assert len(team.dms("ana")) == 6


async def test_a_clock_that_is_behind_repeats_nothing(team):
    await team.command("ana", "remind in 5 minutes stretch")
    for days in 1, -365, 365:
        await team.wait(days=days)
    assert len(team.dms("ana")) == 1


async def test_lateness_counts_to_delivery(team, monkeypatch):
    async def refused(*_):
        raise Unavailable("token_revoked")

    await team.command("ana", "remind in 5 minutes stretch")
    with monkeypatch.context() as outage:
        outage.setattr(team.app.people.platforms[team.chat.name], "post", refused)
        await team.wait(minutes=7)
    await team.wait(hours=4, minutes=58)
    (reminder,) = team.dms("ana")
    assert "5 hours late" in reminder.text
